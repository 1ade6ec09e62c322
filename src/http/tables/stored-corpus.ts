import type { StoredCorpus } from '../../files/stored-corpus.ts';
import { listMetadataFields } from '../../services/documents/metadata.ts';
import { scanDocumentKeys } from '../../services/documents/key-scans.ts';
import type { CorpusView } from '../../services/runtime/corpus-view.ts';

/** Gives the rules of an import access to the corpus `name`. Without `view`, it does not exist yet. */
export function toStoredCorpus(name: string, view: CorpusView | undefined): StoredCorpus {
  return {
    name,
    documentCount: view?.corpus.documentCount ?? 0,
    hasGeneratedKeys: view?.corpus.hasGeneratedKeys ?? false,
    listDateFields: async () =>
      (view ? await listMetadataFields(view) : [])
        .filter(({ type }) => type === 'DATE_TIME')
        .map((field) => field.name),
    async *readDocuments(includeText) {
      if (view) yield* scanDocumentKeys(view, includeText);
    },
  };
}

import { requireResult } from '../common/graphql-operation.ts';
import type { StoredCorpus } from '../files/stored-corpus.ts';
import type { Client } from './client.ts';
import type { CorpusOutline } from './corpus.ts';
import { parseTrailer, readExportLines } from './export-stream.ts';
import { MetadataTypesDocument } from './generated/operations.ts';

/** Reads the corpus `name` through the API, for the rules of an import. `outline` is null if it does not exist. */
export function createStoredCorpus(client: Client, name: string, outline: CorpusOutline | null): StoredCorpus {
  return {
    name,
    documentCount: outline?.documentCount ?? 0,
    hasGeneratedKeys: outline?.hasGeneratedKeys ?? false,
    async listDateFields() {
      const { metadataFields } = requireResult((await client.graphql(MetadataTypesDocument, { corpus: name })).corpus);
      return metadataFields.filter(({ type }) => type === 'DATE_TIME').map((field) => field.name);
    },
    async *readDocuments(includeText) {
      for await (const lines of readExportLines(client, name, { text: String(includeText) }, 'keys')) {
        for (const line of lines) if (parseTrailer(line) === undefined) yield JSON.parse(line);
      }
    },
  };
}

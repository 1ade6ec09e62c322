import { UserError } from '../common/errors.ts';
import type { StoredCorpus } from '../files/stored-corpus.ts';
import type { Client } from './client.ts';
import { requireResult } from './corpus.ts';
import { MetadataTypesDocument, StoredDocumentsDocument } from './generated/operations.ts';

const KEY_PAGE_SIZE = 50_000;
const TEXT_PAGE_SIZE = 5000;

/** Reads the corpus `name` through the API, for the rules of an import. */
export function createStoredCorpus(client: Client, name: string, documentCount: number): StoredCorpus {
  return {
    name,
    documentCount,
    async listDateFields() {
      const { metadataFields } = requireResult((await client.graphql(MetadataTypesDocument, { corpus: name })).corpus);
      return metadataFields.filter(({ type }) => type === 'DATE_TIME').map((field) => field.name);
    },
    async *readDocuments(includeText) {
      let first = includeText ? TEXT_PAGE_SIZE : KEY_PAGE_SIZE;
      let after: string | null = null;
      for (let hasNextPage = true; hasNextPage;) {
        try {
          const variables: { corpus: string; first: number; after: string | null; includeText: boolean } = {
            corpus: name,
            first,
            after,
            includeText,
          };
          const { nodes, pageInfo } = requireResult(
            (await client.graphql(StoredDocumentsDocument, variables)).corpus,
          ).documents;
          ({ hasNextPage, endCursor: after } = pageInfo);
          yield nodes;
        } catch (error) {
          // The server's limits on a page and on a response are configurable, and a text can have megabytes.
          if (!(error instanceof UserError && error.code === 'LIMIT_EXCEEDED' && first > 1)) throw error;
          first = Math.ceil(first / 10);
        }
      }
    },
  };
}

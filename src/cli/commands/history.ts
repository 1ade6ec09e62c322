import { createBadInputError } from '../../common/errors.ts';
import { collectPages, requireResult } from '../../common/graphql-operation.ts';
import type { Client } from '../client.ts';
import { requireCorpus, requireGrouping } from '../corpus.ts';
import { ChangesDocument } from '../generated/operations.ts';
import { type Format, printColumns, toGroupListCell } from '../output.ts';
import { DOCUMENT_PAGE_SIZE, toDocumentTextCell } from '../predictions.ts';
import { listVersions } from '../versions.ts';

interface HistoryOptions {
  changes?: boolean;
  since?: number;
  first?: number;
  format: Format;
}

export async function printHistory(
  client: Client,
  corpus: string,
  grouping: string,
  { changes, since, first = Infinity, format }: HistoryOptions,
): Promise<void> {
  if (since !== undefined && !changes) throw createBadInputError('--since requires --changes.');
  requireGrouping(await requireCorpus(client, corpus), grouping);
  if (!changes) {
    return printColumns(format, await listVersions(client, corpus, grouping, first), {
      revision: ({ revision }) => revision,
      createdAt: ({ createdAt }) => (format === 'table' ? createdAt.replace(/\.\d+/, '') : createdAt),
      operation: ({ operation }) => operation,
      changedDocuments: ({ changedDocumentCount }) => changedDocumentCount,
      changedTitles: ({ changedTitleCount }) => changedTitleCount,
    });
  }
  const variables = { corpus, grouping, since, isSnippet: format === 'table' };
  const rows = await collectPages(first, DOCUMENT_PAGE_SIZE, async (paging) => {
    const data = await client.graphql(ChangesDocument, { ...variables, ...paging });
    return requireResult(data.corpus?.grouping?.changes);
  });
  await printColumns(format, rows, {
    key: ({ document }) => document.key,
    before: ({ before }) => toGroupListCell(format, before),
    after: ({ after }) => toGroupListCell(format, after),
    text: ({ document }) => toDocumentTextCell(format, document),
  });
}

import { collectPages } from '../../common/graphql-operation.ts';
import type { Client } from '../client.ts';
import { CorporaDocument } from '../generated/operations.ts';
import { type Format, printColumns } from '../output.ts';

export async function listCorpora(client: Client, { format }: { format: Format }): Promise<void> {
  const corpora = await collectPages(Infinity, 100, async (paging) => {
    return (await client.graphql(CorporaDocument, paging)).corpora;
  });
  await printColumns(format, corpora, {
    corpus: ({ name }) => name,
    documents: ({ documentCount }) => documentCount,
    runs: ({ runs }) => runs.totalCount,
    labelSchemes: ({ labelSchemes }) => labelSchemes.map(({ name }) => name).join(', '),
  });
}

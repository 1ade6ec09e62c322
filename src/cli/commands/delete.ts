import { quoteText } from '../../common/errors.ts';
import { formatCount } from '../../common/text-format.ts';
import type { Client } from '../client.ts';
import { confirmDeletion } from '../confirm.ts';
import { requireCorpus } from '../corpus.ts';
import { DeleteCorpusDocument } from '../generated/operations.ts';
import { printLine } from '../terminal.ts';

export async function deleteCorpus(client: Client, corpus: string, options: { yes?: boolean }): Promise<void> {
  const { documentCount } = await requireCorpus(client, corpus);
  await confirmDeletion(`the corpus ${quoteText(corpus)} (${formatCount(documentCount, 'document')})`, options);
  await client.graphql(DeleteCorpusDocument, { corpus });
  printLine(`Deleted ${quoteText(corpus)}.`);
}

import { quoteText } from '../../common/errors.ts';
import type { Client } from '../client.ts';
import { confirmDeletion } from '../confirm.ts';
import { requireCorpus, requireGrouping } from '../corpus.ts';
import { DeleteRunDocument } from '../generated/operations.ts';
import { printLine } from '../terminal.ts';

export async function deleteRun(
  client: Client,
  corpus: string,
  run: string,
  options: { yes?: boolean },
): Promise<void> {
  requireGrouping(await requireCorpus(client, corpus), run, 'ClusteringRun');
  const subject = `the run ${quoteText(run)} of ${quoteText(corpus)}`;
  await confirmDeletion(subject, options);
  await client.graphql(DeleteRunDocument, { corpus, run });
  printLine(`Deleted ${subject}.`);
}

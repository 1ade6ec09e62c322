import { quoteText, UserError } from '../../common/errors.ts';
import { formatCount } from '../../common/text-format.ts';
import type { Client } from '../client.ts';
import { requireCorpus, requireGrouping } from '../corpus.ts';
import { RevertGroupingDocument } from '../generated/operations.ts';
import { type Format, printOutcome } from '../output.ts';
import { listVersions } from '../versions.ts';

export async function revertGrouping(
  client: Client,
  corpus: string,
  grouping: string,
  { to, format }: { to?: number; format: Format },
): Promise<void> {
  requireGrouping(await requireCorpus(client, corpus), grouping);
  const [current, previous] = await listVersions(client, corpus, grouping, 2);
  const restoredRevision = to ?? previous?.revision;
  if (restoredRevision === undefined) {
    throw new UserError('NOT_FOUND', `${quoteText(grouping)} has no earlier version to revert to.`);
  }
  const data = await client.graphql(RevertGroupingDocument, { corpus, grouping, revision: restoredRevision });
  const { revision, history } = data.revertGrouping;
  const isChanged = revision !== current.revision;
  const changedDocuments = isChanged ? history.nodes[0].changedDocumentCount : 0;
  const changedTitles = isChanged ? history.nodes[0].changedTitleCount : 0;
  const summary = isChanged
    ? `Reverted ${quoteText(grouping)} to revision ${restoredRevision}, which changed ` +
      `${formatCount(changedDocuments, 'document')} and ${formatCount(changedTitles, 'title')}. ` +
      `It is now at revision ${revision}.`
    : `${quoteText(grouping)} already equals its version at revision ${restoredRevision}.`;
  await printOutcome(format, summary, { grouping, restoredRevision, revision, changedDocuments, changedTitles });
}

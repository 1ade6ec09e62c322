import { createBadInputError, formatQuotedList, quoteText } from '../../common/errors.ts';
import { formatGroupName } from '../../common/run-format.ts';
import { formatCount } from '../../common/text-format.ts';
import type { Client } from '../client.ts';
import { requireCorpus, requireGrouping, resolveGroupName } from '../corpus.ts';
import { MergeGroupsDocument } from '../generated/operations.ts';
import { type Format, printOutcome } from '../output.ts';

export async function mergeGroups(
  client: Client,
  corpus: string,
  grouping: string,
  namesOrTitles: string[],
  options: { into: string; format: Format },
): Promise<void> {
  requireGrouping(await requireCorpus(client, corpus), grouping);
  const [into, ...names] = await Array.fromAsync([options.into, ...namesOrTitles], (nameOrTitle) =>
    resolveGroupName(client, corpus, grouping, nameOrTitle),
  );
  const groups = [...new Set(names)].filter((name) => name !== into);
  if (groups.length === 0) {
    throw createBadInputError(`Expected a group other than --into, but got only ${quoteText(into)}.`);
  }
  const target = (await client.graphql(MergeGroupsDocument, { corpus, grouping, groups, into })).mergeGroups;
  const { title, size } = target;
  const summary =
    `Merged ${formatQuotedList(groups)} into ${quoteText(formatGroupName(target))}, ` +
    `which now has ${formatCount(size, 'document')}.`;
  const { revision } = target.grouping;
  await printOutcome(options.format, summary, { grouping, group: into, title, size, merged: groups, revision });
}

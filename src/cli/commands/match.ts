import { createBadInputError, quoteText } from '../../common/errors.ts';
import { collectPages, getPageSize, requireResult } from '../../common/graphql-operation.ts';
import { formatGroupName } from '../../common/run-format.ts';
import { formatCount, formatInteger } from '../../common/text-format.ts';
import type { Client } from '../client.ts';
import { listGroups, requireCorpus, requireGrouping } from '../corpus.ts';
import {
  CopyTitlesDocument,
  CounterpartsDocument,
  type GroupFragment,
  type MatchedGroupFragment,
} from '../generated/operations.ts';
import { type Format, printColumns, toGroupCell, toWordListCell } from '../output.ts';
import { printToStderr } from '../terminal.ts';

interface MatchOptions {
  against: string;
  copyTitles?: boolean;
  terms: number;
  format: Format;
}

interface Row {
  status: 'continued' | 'new' | 'gone';
  /** The cluster whose terms the row shows. */
  described: MatchedGroupFragment;
  current?: GroupFragment;
  previous?: GroupFragment;
}

export async function printMatches(client: Client, corpus: string, run: string, options: MatchOptions): Promise<void> {
  const { against, format } = options;
  const outline = await requireCorpus(client, corpus);
  for (const name of [run, against]) requireGrouping(outline, name);
  if (run === against) throw createBadInputError(`Expected --against to differ from ${quoteText(run)}.`);
  if (options.copyTitles) await copyTitles(client, corpus, against, run);

  const clusters = await listClusters(client, corpus, run, against, options);
  const previousClusters = await listClusters(client, corpus, against, run, options);
  const continued = clusters.filter(({ counterpart }) => counterpart);
  const added = clusters.filter(({ counterpart }) => !counterpart);
  const gone = previousClusters.filter(({ counterpart }) => !counterpart);
  const rows = [
    ...continued.map((current): Row => ({
      status: 'continued',
      described: current,
      current,
      previous: current.counterpart!.group,
    })),
    ...added.map((current): Row => ({ status: 'new', described: current, current })),
    ...gone.map((previous): Row => ({ status: 'gone', described: previous, previous })),
  ];
  printToStderr(
    `${quoteText(run)} against ${quoteText(against)}: ${formatInteger(continued.length)} continued, ` +
      `${formatInteger(added.length)} new, ${formatInteger(gone.length)} gone.`,
  );

  const isTable = format === 'table';
  // A table has the title beside the name, to leave room for the keywords.
  const toNameCell = (group: GroupFragment | undefined): string | null =>
    group ? (isTable ? formatGroupName(group) : toGroupCell(format, group.name)) : null;
  await printColumns(format, rows, {
    status: ({ status }) => status,
    cluster: ({ current }) => toNameCell(current),
    ...(!isTable && { title: ({ current }) => current?.title ?? null }),
    size: ({ current }) => current?.size ?? null,
    previous: ({ previous }) => toNameCell(previous),
    ...(!isTable && { previousTitle: ({ previous }) => previous?.title ?? null }),
    previousSize: ({ previous }) => previous?.size ?? null,
    overlap: ({ described }) => described.counterpart?.jaccardIndex ?? null,
    similarity: ({ described }) => (described.counterpart ?? described.nearestGroups.at(0))?.similarity ?? null,
    nearest: ({ described }) => (described.counterpart ? null : toNameCell(described.nearestGroups.at(0)?.group)),
    keywords: ({ described }) => toWordListCell(format, described.keywords),
    ...(!isTable && {
      terms: ({ described }) => toWordListCell(format, described.terms?.nodes.map(({ term }) => term.text) ?? []),
    }),
  });
}

/** Returns the groups of `grouping` other than noise, largest first, with their counterparts in `other`. */
async function listClusters(
  client: Client,
  corpus: string,
  grouping: string,
  other: string,
  { terms: termCount, format }: MatchOptions,
): Promise<MatchedGroupFragment[]> {
  const variables = { corpus, grouping, other, termCount, hasTerms: format !== 'table' };
  const groups = await collectPages(Infinity, getPageSize(2 * termCount), async (paging) => {
    const data = await client.graphql(CounterpartsDocument, { ...variables, ...paging });
    return requireResult(data.corpus?.grouping).groups;
  });
  return groups.filter(({ isNoise }) => !isNoise);
}

async function copyTitles(client: Client, corpus: string, from: string, to: string): Promise<void> {
  const countTitles = async (): Promise<number> =>
    (await listGroups(client, corpus, to)).filter(({ title }) => title !== null).length;
  const previousCount = await countTitles();
  await client.graphql(CopyTitlesDocument, { corpus, from, to });
  printToStderr(`Copied ${formatCount((await countTitles()) - previousCount, 'title')} to ${quoteText(to)}.`);
}

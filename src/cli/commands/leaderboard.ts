import { createBadInputError } from '../../common/errors.ts';
import { countClusters } from '../../common/run-format.ts';
import { appendItems, requireResult } from '../../common/graphql-operation.ts';
import { fetchAdvantage, fetchLeaderboard, fetchSettings, type RankingVariables } from '../../common/shared-queries.ts';
import { RUN_METRICS } from '../../metrics/groupings/run-metrics.ts';
import type { Client } from '../client.ts';
import { listGroups, requireCorpus, resolveGrouping } from '../corpus.ts';
import { printExcludedCount, resolveWhere, type SelectionOptions } from '../filters.ts';
import type {
  AdvantageFragment,
  DocumentFilter,
  EntryFragment as Entry,
  MultiLabelPolicy,
  NoisePolicy,
} from '../generated/operations.ts';
import { createParamsColumn, type Format, printColumns, toMarkedNameCell } from '../output.ts';
import { getScoreHeading, isAgreementMetric, parseRanking, type RankingOptions } from '../run-ranking.ts';
import { printToStderr } from '../terminal.ts';

interface LeaderboardOptions extends RankingOptions, SelectionOptions {
  settings?: boolean;
  first?: number;
  noise: NoisePolicy;
  multiLabel: MultiLabelPolicy;
  commonDocuments?: boolean;
  lead?: boolean;
  format: Format;
}

export async function printLeaderboard(client: Client, corpusName: string, options: LeaderboardOptions): Promise<void> {
  const { against, noise, multiLabel, commonDocuments, format } = options;
  const ranking = parseRanking(options);
  const corpus = await requireCorpus(client, corpusName);
  const where = await resolveWhere(client, corpus, options);
  const variables = { corpus: corpusName, against, ...ranking, where, noise, multiLabel, commonDocuments };

  const { rankedBy, entries } = await fetchLeaderboard(client, variables, options.settings ? Infinity : options.first);
  const heading = getScoreHeading(rankedBy, ranking);
  if (ranking.rankBy?.metric !== 'LOGGED' && isAgreementMetric(rankedBy)) {
    await printExcludedCount(client, corpus, resolveGrouping(corpus, against, '--against').name, where);
  } else if (options.lead) {
    throw createBadInputError(`--lead requires labels or --against, but the runs are ranked by ${heading}.`);
  }
  if (entries.length === 0) printToStderr('There are no runs to rank. "corpuscope import-runs" adds some.');
  if (options.settings) {
    return printSettings(client, variables, entries, heading, options);
  }

  const leads = options.lead ? await fetchLeads(client, entries, variables) : undefined;
  const getParamsCell = createParamsColumn(
    format,
    entries.map(({ run }) => run),
  );
  await printColumns(format, entries, {
    rank: ({ rank }) => rank,
    run: ({ run, isPartial }) => toMarkedNameCell(format, run.name, { ...run, isPartial }),
    [heading]: ({ score }) => score,
    ...(rankedBy === 'QUALITY' && { separability: ({ separability }) => separability }),
    coverage: ({ coverage }) => coverage,
    noiseRatio: ({ noiseRatio }) => noiseRatio,
    clusters: ({ run }) => countClusters(run),
    ...(leads && {
      lead: (entry) => leads.get(entry)?.difference.estimate ?? null,
      leadLow: (entry) => leads.get(entry)?.difference.low ?? null,
      leadHigh: (entry) => leads.get(entry)?.difference.high ?? null,
      pValue: (entry) => leads.get(entry)?.pValue ?? null,
    }),
    unassigned: ({ run }) => run.unassignedCount,
    params: ({ run }) => getParamsCell(run),
    ...(format !== 'table' && { isPartial: ({ isPartial }) => isPartial, isEdited: ({ run }) => run.isEdited }),
  });
}

/** `entries` is the complete leaderboard for the same `variables`. */
async function printSettings(
  client: Client,
  variables: RankingVariables,
  entries: Entry[],
  heading: string,
  { first = entries.length, format }: LeaderboardOptions,
): Promise<void> {
  const settings = await fetchSettings(client, variables, first, true);
  const entryIndexes = new Map(entries.map(({ run }, index) => [run.name, index]));
  const listEntries = (runs: { name: string }[]): Entry[] =>
    runs
      .map(({ name }) => requireResult(entryIndexes.get(name)))
      .sort((a, b) => a - b)
      .map((index) => entries[index]);
  await printColumns(format, settings, {
    algorithm: ({ algorithm }) => algorithm,
    params: createParamsColumn(format, settings),
    runs: ({ runs }) => runs.length,
    [heading]: ({ meanScore }) => meanScore,
    ...(heading === RUN_METRICS.QUALITY.field && { separability: ({ meanSeparability }) => meanSeparability }),
    standardDeviation: ({ standardDeviation }) => standardDeviation,
    stability: ({ stability }) => stability ?? null,
    unassigned: ({ runs }) => Math.max(...listEntries(runs).map(({ run }) => run.unassignedCount)),
    bestRun: ({ runs, isPartial }) =>
      toMarkedNameCell(format, listEntries(runs)[0].run.name, { ...runs[0], isPartial }),
    ...(format !== 'table' && { isPartial: ({ isPartial }) => isPartial, isEdited: ({ runs }) => runs[0].isEdited }),
  });
}

/** Returns the first run's advantage over each other run. Each is a separate request, to stay within the query timeout. */
async function fetchLeads(
  client: Client,
  [best, ...others]: Entry[],
  variables: RankingVariables,
): Promise<Map<Entry, AdvantageFragment | null>> {
  const where = variables.commonDocuments ? await selectCommonDocuments(client, variables) : variables.where;
  const leads = new Map<Entry, AdvantageFragment | null>();
  for (const entry of others) {
    leads.set(entry, await fetchAdvantage(client, { ...variables, where, run: best.run.name, over: entry.run.name }));
  }
  return leads;
}

/** Returns the filter for the documents on which a leaderboard with `commonDocuments` scores every run. */
async function selectCommonDocuments(client: Client, variables: RankingVariables): Promise<DocumentFilter> {
  const { corpus, where, noise } = variables;
  const runs = (await fetchLeaderboard(client, variables)).entries.map(({ run }) => run);
  const noisyRuns = noise === 'EXCLUDE' ? runs.filter(({ noiseCount }) => noiseCount > 0) : [];
  const noiseClusters = await Array.fromAsync(noisyRuns, async ({ name: grouping }) => {
    const clusters = await listGroups(client, corpus, grouping);
    return { grouping, groups: clusters.filter(({ isNoise }) => isNoise).map(({ name }) => name) };
  });
  return {
    ...where,
    inGroups: appendItems(
      where?.inGroups,
      runs.map(({ name }) => ({ grouping: name })),
    ),
    notInGroups: appendItems(where?.notInGroups, noiseClusters),
  };
}

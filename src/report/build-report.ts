import { createBadInputError, quoteText, UserError } from '../common/errors.ts';
import type { GraphqlClient } from '../common/graphql-operation.ts';
import { formatCount } from '../common/text-format.ts';
import { QUALITY_CHART_TITLE, renderClusterCountSection } from './cluster-count-section.ts';
import { renderClustersSection } from './clusters-section.ts';
import { renderContingencySection } from './contingency-section.ts';
import { CorpusReader, fetchOverview, type ReportOptions } from './corpus-reader.ts';
import { DISPLAY_LIMITS } from './display-limits.ts';
import { renderDuplicatesNote } from './duplicates-note.ts';
import { renderName } from './format.ts';
import type { GroupingFragment } from './generated/operations.ts';
import { type Content, html, renderOmissionNote, renderSection } from './html.ts';
import { type LeaderboardRow, renderAdvantage, renderLeaderboardSection } from './leaderboard-section.ts';
import { renderPage } from './page.ts';
import { createRanking, type Ranking } from './ranking.ts';
import { renderSettingsSection } from './settings-section.ts';
import { renderSimilaritySection } from './similarity-section.ts';
import { renderFrequentTermsSection, renderGroupTermsSection } from './terms-section.ts';
import { renderTrendSection } from './trend-section.ts';

/** A resample of a table with thousands of groups is slow. Fewer give a wider t quantile, and a valid interval. */
const MANY_GROUPS = { minCount: 1000, resamples: 30 };

/** Builds one self-contained HTML page about a corpus, using only the public API. */
export async function buildReport(client: GraphqlClient, options: ReportOptions): Promise<string> {
  const overview = await fetchOverview(client, options.corpus);
  const stopLists = options.termFilter?.excludeStopWordLanguages ?? overview.analyzer.defaultStopWordLanguages;
  const termFilter = { ...options.termFilter, excludeStopWordLanguages: stopLists };
  const reader = new CorpusReader(client, { ...options, termFilter });
  const findGrouping = async (name: string | undefined): Promise<GroupingFragment | undefined> => {
    const grouping = overview.groupings.find((candidate) => candidate.name === name);
    return grouping && reader.restrictGrouping(grouping);
  };
  const sections: Content[] = [options.where && (await buildSelectionNote(reader, options))];

  const hasRuns = overview.groupings.some(({ kind }) => kind === 'ClusteringRun');
  if (!hasRuns && options.trend !== undefined) {
    throw createBadInputError(`--trend requires a run, but ${quoteText(overview.name)} has none.`);
  }
  const givenReference = await findGrouping(options.against ?? overview.defaultScheme?.name);
  const reference = givenReference && givenReference.groupCount > 1 ? givenReference : undefined;
  const ranking = hasRuns ? createRanking(await reader.fetchLeaderboard(), options.rankBy, givenReference) : undefined;
  // The leaderboard is empty if the only run is the reference.
  const run =
    ranking &&
    (await findGrouping(
      options.run ?? ranking.entries.find(({ isPartial }) => !isPartial)?.run.name ?? options.against,
    ));

  if (overview.termCount > 0) {
    const scheme = reference?.kind === 'LabelScheme' ? reference.name : overview.defaultScheme?.name;
    sections.push(await buildDuplicatesNote(reader, scheme));
  }
  if (ranking && run) {
    sections.push(await buildRunSections(reader, ranking, run, reference, await findGrouping(options.trend)));
    sections.push(await buildLeaderboardSections(reader, ranking, run, options));
    sections.push(await buildSweepSections(reader, ranking, run));
  }
  if (overview.termCount === 0) sections.push(renderOmissionNote('The corpus has no terms.'));
  else if (reference && reference.name !== run?.name) {
    const build = async (): Promise<Content> =>
      renderGroupTermsSection(reference, await reader.fetchGroupTerms(reference.name));
    sections.push(await buildOptionalSection('Top terms', build));
  } else if (!run) sections.push(renderFrequentTermsSection(await reader.fetchFrequentTerms()));
  if (!hasRuns) sections.push(renderOmissionNote('The corpus has no clustering runs, so there is no leaderboard.'));
  return renderPage(overview, sections);
}

async function buildSelectionNote(reader: CorpusReader, { whereText }: ReportOptions): Promise<Content> {
  const count = await reader.countSelectedDocuments();
  if (count === 0) throw createBadInputError(`No document passes ${whereText}.`);
  return renderOmissionNote(
    `This page covers the ${formatCount(count, 'document')} selected by ${whereText}. `,
    'Where runs are compared, their numbers of clusters, noise and unassigned documents are of the whole corpus.',
  );
}

function buildDuplicatesNote(reader: CorpusReader, scheme: string | undefined): Promise<Content> {
  return reader
    .fetchDuplicateSummary(scheme)
    .then(renderDuplicatesNote, (error: unknown) =>
      renderOmissionNote(`The count of duplicates is omitted. ${getLimitMessage(error)}`),
    );
}

/** Returns the message of an error that only means that one request was too expensive. Rethrows any other error. */
function getLimitMessage(error: unknown): string {
  if (error instanceof UserError && ['TIMEOUT', 'LIMIT_EXCEEDED'].includes(error.code)) return error.message;
  throw error;
}

/** If `build` exceeds a limit of the server, returns a section called `title` that gives the reason. */
function buildOptionalSection(title: string, build: () => Promise<Content>): Promise<Content> {
  return build().catch((error: unknown) =>
    renderSection(title, renderOmissionNote(`This section is omitted. ${getLimitMessage(error)}`)),
  );
}

async function buildLeaderboardSections(
  reader: CorpusReader,
  ranking: Ranking,
  run: GroupingFragment,
  { noise }: ReportOptions,
): Promise<Content> {
  const { entries } = ranking;
  if (entries.length === 0) return renderOmissionNote(html`There is no run to score against ${renderName(run.name)}.`);
  const rows: LeaderboardRow[] = entries
    .filter((entry, index) => index < DISPLAY_LIMITS.leaderboardRuns || entry.run.name === run.name)
    .map((entry) => ({ ...entry, interval: null, isSelected: entry.run.name === run.name }));
  const notes = ranking.reference && (await addUncertainty(reader, rows, ranking.reference));
  const buildSettings = async (): Promise<Content> => renderSettingsSection(await reader.fetchSettings(), ranking);
  return [
    renderLeaderboardSection(rows, ranking, noise ?? 'AS_CLUSTER', notes),
    entries.length > 1 && (await buildOptionalSection('Settings', buildSettings)),
  ];
}

/** Sets each row's `interval`, and returns the paragraph that compares the first two rows. */
async function addUncertainty(
  reader: CorpusReader,
  rows: LeaderboardRow[],
  reference: GroupingFragment,
): Promise<Content> {
  const bootstrap = reference.groupCount > MANY_GROUPS.minCount ? { resamples: MANY_GROUPS.resamples } : {};
  const notes: Content[] = [];
  try {
    for (const row of rows) row.interval = await reader.fetchInterval(row.run.name, bootstrap);
  } catch (error) {
    notes.push(renderOmissionNote(`The remaining intervals are omitted. ${getLimitMessage(error)}`));
  }
  if (rows.length < 2 || rows[1].isPartial) return notes;
  const [best, second] = rows.map(({ run }) => run.name);
  try {
    const advantage = await reader.fetchAdvantage(best, second, bootstrap);
    notes.push(advantage && renderAdvantage(best, second, advantage));
  } catch (error) {
    notes.push(renderOmissionNote(`The test of the best run’s lead is omitted. ${getLimitMessage(error)}`));
  }
  return notes;
}

/** Builds the sections about the selected `run`. */
async function buildRunSections(
  reader: CorpusReader,
  ranking: Ranking,
  run: GroupingFragment,
  reference: GroupingFragment | undefined,
  trendScheme: GroupingFragment | undefined,
): Promise<Content> {
  const buildClusters = async (): Promise<Content> => {
    const clusters = await reader.fetchClusters(run);
    const buildTrend = async (scheme: GroupingFragment): Promise<Content> =>
      renderTrendSection(scheme, await reader.fetchPeriods(scheme.name, run), clusters);
    return [
      renderClustersSection(run, clusters, ranking),
      trendScheme && (await buildOptionalSection('Trend', () => buildTrend(trendScheme))),
    ];
  };
  const buildContingency = async (grouping: GroupingFragment): Promise<Content> =>
    renderContingencySection(await reader.fetchContingency(run), run, grouping);
  return [
    await buildOptionalSection('Clusters', buildClusters),
    reference &&
      reference.name !== run.name &&
      (await buildOptionalSection('Contingency table', () => buildContingency(reference))),
  ];
}

/** Builds the sections that compare the runs with each other. */
async function buildSweepSections(reader: CorpusReader, ranking: Ranking, run: GroupingFragment): Promise<Content> {
  const { entries } = ranking;
  if (entries.length < 2) return null;
  const names = entries.slice(0, DISPLAY_LIMITS.similarityRuns).map((entry) => entry.run.name);
  const buildSimilarity = async (): Promise<Content> =>
    renderSimilaritySection(await reader.fetchSimilarity(names), entries.length);
  const buildQuality = async (): Promise<Content> =>
    entries.length > DISPLAY_LIMITS.qualityRuns
      ? renderOmissionNote(
          `The chart of quality is omitted for over ${DISPLAY_LIMITS.qualityRuns} runs. “--metric quality” plots it.`,
        )
      : renderClusterCountSection(createRanking(await reader.fetchQualityLeaderboard()), run.name);
  return [
    renderClusterCountSection(ranking, run.name),
    !ranking.isByQuality && (await buildOptionalSection(QUALITY_CHART_TITLE, buildQuality)),
    await buildOptionalSection('Similarity of the runs', buildSimilarity),
  ];
}

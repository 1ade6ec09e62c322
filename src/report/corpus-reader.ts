import { quoteText, UserError } from '../common/errors.ts';
import type { RunScore } from '../common/generated/operations.ts';
import {
  collectPages,
  DEFAULT_DUPLICATE_THRESHOLD,
  getPageSize,
  type GraphqlClient,
  requireResult,
} from '../common/graphql-operation.ts';
import {
  countDocuments,
  countDuplicates,
  fetchAdvantage,
  fetchGroupDescriptions,
  fetchLeaderboard,
  fetchSettings,
  type Leaderboard,
  selectUnassigned,
} from '../common/shared-queries.ts';
import { DISPLAY_LIMITS, MIN_REGROUPING_FRACTION } from './display-limits.ts';
import type { DuplicateSummary } from './duplicates-note.ts';
import * as api from './generated/operations.ts';

export interface ReportOptions {
  corpus: string;
  /** The reference grouping. Default: the default scheme. */
  against?: string;
  orderBy?: api.AgreementScore;
  rankBy?: RunScore;
  /** The run to describe. Default: the first on the leaderboard. */
  run?: string;
  /** The label scheme over which to plot the clusters of `run`. */
  trend?: string;
  /** The number of passages for each cluster. Default: 0, so that the page contains no document text. */
  exampleCount?: number;
  where?: api.DocumentFilter;
  /** How the page names `where`. */
  whereText?: string;
  /** Without `excludeStopWordLanguages`, the analyzer's default stop lists apply. */
  termFilter?: api.TermFilter;
  noise?: api.NoisePolicy;
  /** Default: EXCLUDE. */
  multiLabel?: api.MultiLabelPolicy;
}

/** The number of largest clusters among which the heatmap's columns are chosen. */
const MAX_MATRIX_COLUMNS = 10_000;

export async function fetchOverview(client: GraphqlClient, name: string): Promise<api.OverviewFragment> {
  const { corpus } = await client.graphql(api.OverviewDocument, { corpus: name });
  if (corpus) return corpus;
  throw new UserError('NOT_FOUND', `There is no corpus ${quoteText(name)}.`);
}

/** Fetches the report's data from the API, in requests of bounded size. */
export class CorpusReader {
  readonly #client: GraphqlClient;
  readonly #variables: ReportOptions;

  constructor(client: GraphqlClient, options: ReportOptions) {
    this.#client = client;
    this.#variables = { ...options, multiLabel: options.multiLabel ?? 'EXCLUDE' };
  }

  countSelectedDocuments(): Promise<number> {
    return countDocuments(this.#client, this.#variables.corpus, this.#variables.where);
  }

  /** Counts the sets that have a document that passes `where`, and those of them that span `scheme`. */
  async fetchDuplicateSummary(scheme: string | undefined): Promise<DuplicateSummary> {
    const { corpus, where } = this.#variables;
    const variables = { corpus, where, threshold: where?.deduplicate ?? DEFAULT_DUPLICATE_THRESHOLD };
    const counts = await countDuplicates(this.#client, variables);
    const conflicts =
      scheme === undefined
        ? undefined
        : { scheme, ...(await countDuplicates(this.#client, { ...variables, spanning: scheme })) };
    return { ...counts, threshold: variables.threshold, conflicts };
  }

  /** Returns `grouping` with the counts of the documents that pass `where`. */
  async restrictGrouping(grouping: api.GroupingFragment): Promise<api.GroupingFragment> {
    const { corpus, where } = this.#variables;
    if (!where) return grouping;
    const groups = await fetchGroupDescriptions(this.#client, { corpus, grouping: grouping.name, where });
    const unassignedCount = await countDocuments(this.#client, corpus, selectUnassigned(where, grouping.name));
    const documentCount = (await this.countSelectedDocuments()) - unassignedCount;
    return { ...grouping, groupCount: groups.length, documentCount, unassignedCount };
  }

  fetchLeaderboard(): Promise<Leaderboard> {
    return fetchLeaderboard(this.#client, this.#variables);
  }

  fetchQualityLeaderboard(): Promise<Leaderboard> {
    const { corpus, where, noise } = this.#variables;
    return fetchLeaderboard(this.#client, { corpus, where, noise, rankBy: { metric: 'QUALITY' } });
  }

  /** Stability compares each pair of a setting's runs, so it is fetched only for a bounded number of pairs. */
  async fetchSettings(): Promise<api.SettingFragment[]> {
    const settings = await fetchSettings(this.#client, this.#variables, DISPLAY_LIMITS.settings, false);
    const pairCount = settings.reduce((sum, { runs }) => sum + (runs.length * (runs.length - 1)) / 2, 0);
    if (pairCount === 0 || pairCount > DISPLAY_LIMITS.stabilityPairs) return settings;
    return fetchSettings(this.#client, this.#variables, DISPLAY_LIMITS.settings, true);
  }

  async fetchInterval(run: string, bootstrap: api.BootstrapInput): Promise<api.IntervalFragment | null> {
    const data = await this.#client.graphql(api.IntervalDocument, { ...this.#variables, run, bootstrap });
    return requireResult(data.corpus?.run?.compare).confidenceInterval;
  }

  fetchAdvantage(run: string, over: string, bootstrap: api.BootstrapInput): Promise<api.AdvantageFragment | null> {
    return fetchAdvantage(this.#client, { ...this.#variables, run, over, bootstrap });
  }

  /** Fetches one more split and merge than are displayed, so that the page can tell whether it omits any. */
  async fetchContingency(run: api.GroupingFragment): Promise<api.ContingencyFragment> {
    const data = await this.#client.graphql(api.ContingencyDocument, {
      ...this.#variables,
      run: run.name,
      minShare: MIN_REGROUPING_FRACTION,
      regroupingCount: DISPLAY_LIMITS.regroupings + 1,
      maxRows: DISPLAY_LIMITS.heatmapRows,
      maxColumns: Math.min(MAX_MATRIX_COLUMNS, run.groupCount),
    });
    return requireResult(data.corpus?.run?.compare);
  }

  async fetchSimilarity(names: string[]): Promise<api.SimilarityFragment> {
    const data = await this.#client.graphql(api.SimilarityDocument, { ...this.#variables, names });
    return requireResult(data.corpus?.similarity);
  }

  /** Each cluster has either `keywords` or `terms`. */
  fetchClusters(run: api.GroupingFragment): Promise<api.GroupDescriptionFragment[]> {
    const { keywordClusters, keywordsPerCluster: count } = DISPLAY_LIMITS;
    const words =
      run.groupCount > keywordClusters ? { termCount: count, hasSurfaceForms: true } : { keywordCount: count };
    const details = { ...words, hasScores: true, passageCount: this.#variables.exampleCount };
    return fetchGroupDescriptions(this.#client, { ...this.#variables, grouping: run.name, ...details });
  }

  /** Fetches the labels of `scheme` in name order, each with its documents' distribution over the clusters of `run`. */
  async fetchPeriods(scheme: string, run: api.GroupingFragment): Promise<api.PeriodFragment[]> {
    const variables = { ...this.#variables, scheme, run: run.name, clusterCount: run.groupCount };
    const periods = await collectPages(Infinity, getPageSize(run.groupCount), async (paging) => {
      const data = await this.#client.graphql(api.TrendDocument, { ...variables, ...paging });
      return requireResult(data.corpus?.grouping).groups;
    });
    return periods.filter(({ distribution }) => !variables.where || distribution?.documentCount);
  }

  fetchGroupTerms(grouping: string): Promise<api.GroupDescriptionFragment[]> {
    const { labels, termsPerGroup: termCount } = DISPLAY_LIMITS;
    return fetchGroupDescriptions(
      this.#client,
      { ...this.#variables, grouping, termCount, hasSurfaceForms: true },
      labels,
    );
  }

  async fetchFrequentTerms(): Promise<api.FrequentTermFragment[]> {
    const first = DISPLAY_LIMITS.frequentTerms;
    const data = await this.#client.graphql(api.FrequentTermsDocument, { ...this.#variables, first });
    return requireResult(data.corpus?.terms).nodes;
  }
}

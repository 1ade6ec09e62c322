import { quoteText, UserError } from '../common/errors.ts';
import { collectPages, type Operation } from '../common/graphql-operation.ts';
import { DISPLAY_LIMITS, MIN_REGROUPING_FRACTION } from './display-limits.ts';
import * as api from './generated/operations.ts';

/** Runs a GraphQL operation and returns its data, or throws its first error. */
export type RunQuery = <Data, Variables>(
  operation: Operation<Data, Variables>,
  variables: NoInfer<Variables>,
) => Promise<Data>;

export interface ReportOptions {
  corpus: string;
  /** The reference grouping. Default: the default scheme. */
  against?: string;
  orderBy?: api.AgreementScore;
  rankBy?: api.RunScore;
  /** The run to describe. Default: the first on the leaderboard. */
  run?: string;
  /** The label scheme over which to plot the clusters of `run`. */
  trend?: string;
  /** The number of passages for each cluster. Default: 0, so that the page contains no document text. */
  exampleCount?: number;
  termFilter?: api.TermFilter;
  noise?: api.NoisePolicy;
  /** Default: EXCLUDE. */
  multiLabel?: api.MultiLabelPolicy;
}

const PAGE_SIZE = 500;
/** Bounds the estimated cost of a request for a list of lists. */
const MAX_ITEMS_PER_PAGE = 200_000;
/** The number of largest clusters among which the heatmap's columns are chosen. */
const MAX_MATRIX_COLUMNS = 10_000;

function getPageSize(itemsPerNode: number): number {
  return Math.min(PAGE_SIZE, Math.ceil(MAX_ITEMS_PER_PAGE / itemsPerNode));
}

function requireResult<Result>(result: Result | null | undefined): Result {
  if (result != null) return result;
  throw new UserError('CONFLICT', 'The corpus or a grouping was deleted or renamed while the report was being built.');
}

/** Fetches the report's data from the API, in requests of bounded size. */
export class CorpusReader {
  readonly #runQuery: RunQuery;
  readonly #variables: ReportOptions;

  constructor(runQuery: RunQuery, options: ReportOptions) {
    this.#runQuery = runQuery;
    this.#variables = { ...options, multiLabel: options.multiLabel ?? 'EXCLUDE' };
  }

  async fetchOverview(): Promise<api.OverviewFragment> {
    const { corpus } = await this.#runQuery(api.OverviewDocument, this.#variables);
    if (corpus) return corpus;
    throw new UserError('NOT_FOUND', `There is no corpus ${quoteText(this.#variables.corpus)}.`);
  }

  async fetchLeaderboard(): Promise<{ rankedBy: string; entries: api.EntryFragment[] }> {
    let rankedBy!: string;
    const entries = await collectPages(Infinity, PAGE_SIZE, async (paging) => {
      const data = await this.#runQuery(api.LeaderboardDocument, { ...this.#variables, ...paging });
      const page = requireResult(data.corpus?.leaderboard);
      rankedBy = page.rankedBy;
      return page;
    });
    return { rankedBy, entries };
  }

  async fetchSettings(): Promise<api.SettingFragment[]> {
    const data = await this.#runQuery(api.SettingsDocument, { ...this.#variables, first: DISPLAY_LIMITS.settings });
    return requireResult(data.corpus?.settings);
  }

  async fetchInterval(run: string): Promise<api.IntervalFragment | null> {
    const data = await this.#runQuery(api.IntervalDocument, { ...this.#variables, run });
    return requireResult(data.corpus?.run?.compare).confidenceInterval;
  }

  async fetchAdvantage(run: string, over: string): Promise<api.AdvantageFragment | null> {
    const data = await this.#runQuery(api.AdvantageDocument, { ...this.#variables, run, over });
    return requireResult(data.corpus?.run).advantage;
  }

  /** Fetches one more split and merge than are displayed, so that the page can tell whether it omits any. */
  async fetchContingency(run: api.GroupingFragment): Promise<api.ContingencyFragment> {
    const data = await this.#runQuery(api.ContingencyDocument, {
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
    const data = await this.#runQuery(api.SimilarityDocument, { ...this.#variables, names });
    return requireResult(data.corpus?.similarity);
  }

  fetchClusters(run: string): Promise<api.ClusterFragment[]> {
    const { exampleCount = 0 } = this.#variables;
    const variables = {
      ...this.#variables,
      run,
      termCount: DISPLAY_LIMITS.termsPerGroup,
      hasExamples: exampleCount > 0,
    };
    return collectPages(Infinity, getPageSize(exampleCount), async (paging) => {
      const data = await this.#runQuery(api.ClustersDocument, { ...variables, ...paging });
      return requireResult(data.corpus?.run).groups;
    });
  }

  /** Fetches the labels of `scheme` in name order, each with its documents' distribution over the clusters of `run`. */
  fetchPeriods(scheme: string, run: api.GroupingFragment): Promise<api.PeriodFragment[]> {
    const variables = { ...this.#variables, scheme, run: run.name, clusterCount: run.groupCount };
    return collectPages(Infinity, getPageSize(run.groupCount), async (paging) => {
      const data = await this.#runQuery(api.TrendDocument, { ...variables, ...paging });
      return requireResult(data.corpus?.grouping).groups;
    });
  }

  async fetchGroupTerms(grouping: string): Promise<api.GroupTermsFragment[]> {
    const { labels: first, termsPerGroup: termCount } = DISPLAY_LIMITS;
    const data = await this.#runQuery(api.GroupTermsDocument, { ...this.#variables, grouping, termCount, first });
    return requireResult(data.corpus?.grouping).groups.nodes;
  }

  async fetchFrequentTerms(): Promise<api.FrequentTermFragment[]> {
    const first = DISPLAY_LIMITS.frequentTerms;
    const data = await this.#runQuery(api.FrequentTermsDocument, { ...this.#variables, first });
    return requireResult(data.corpus?.terms).nodes;
  }
}

// The registry of the scores that rank runs without a reference. The leaderboard, the cost model, the command line and
// the report all read it.
import { computeStableSum } from '../entropy.ts';
import type { Direction } from '../order.ts';

/** A score for each listed run. Null if it has none. */
export type RunScores = (number | null)[];

export type RunMeasure = 'quality' | 'likelihoodGain' | 'coherence';

/** A predicate on the group sizes of a run in scope. */
export type SizeTest = (groupSizes: Float64Array) => boolean;

/** The measurements that run metrics are computed from. The services implement it. */
interface RunMeasurements {
  /** Measures each run alone. A run whose group sizes in scope satisfy `isExcluded` scores null. */
  measureEach(measure: RunMeasure, isExcluded?: SizeTest): Promise<RunScores>;
  /** Each run's mean agreement with the others. An excluded run scores null, and affects no other. */
  measureConsensus(isExcluded: SizeTest): Promise<RunScores>;
  readLoggedMetric(name: string): RunScores;
}

export interface RunMetricEntry {
  /** The name in camel case, as `--metric` takes it and a column shows it. */
  readonly field: string;
  /** The direction that puts the best score first, unless the request gives one. */
  readonly direction: Direction;
  /** Sentences that tell the reader of a report what the score measures. */
  readonly description: string;
  /** The estimated cost of a ranking by it, in values of the response. */
  readonly cost: number;
  /** Whether `RunScore.name` is required. Otherwise it is rejected. */
  readonly needsName: boolean;
  readonly compute: (runs: RunMeasurements, name: string) => Promise<RunScores> | RunScores;
}

const MAX_LARGEST_GROUP_FRACTION = 0.9;
const MIN_GROUP_SIZE = 5;

const JUNK_DESCRIPTION =
  'A run has no score if over 90% of its documents are in one group, or over half in groups of fewer than five.';

export const RUN_METRICS = {
  QUALITY: {
    field: 'quality',
    direction: 'DESC',
    description:
      'Quality is likelihood gain times the square of separability: how much better a cluster predicts its documents’ ' +
      'terms than the corpus does, and the fraction of documents whose terms lead back to their own cluster. ' +
      `It needs no labels. It is an empirical rule, weakest where the intended grouping is coarser than the topics. ${JUNK_DESCRIPTION}`,
    cost: 5000,
    needsName: false,
    compute: (runs) => runs.measureEach('quality', isJunkPartition),
  },
  CONSENSUS: {
    field: 'consensus',
    direction: 'DESC',
    description:
      'Consensus is a run’s mean adjusted Rand index with the other runs. It needs no labels, and favours the middle ' +
      'of the range that was swept. A run with over 90% of its documents in one group has no score.',
    cost: 5000,
    needsName: false,
    compute: (runs) => runs.measureConsensus(isDegeneratePartition),
  },
  LIKELIHOOD_GAIN: {
    field: 'likelihoodGain',
    direction: 'DESC',
    description:
      'Likelihood gain, in bits, is how much better a cluster predicts its documents’ terms than the corpus does. ' +
      'It needs no labels, and favours more clusters.',
    cost: 5000,
    needsName: false,
    compute: (runs) => runs.measureEach('likelihoodGain'),
  },
  COHERENCE: {
    field: 'coherence',
    direction: 'DESC',
    description:
      'Coherence is the mean normalized pointwise mutual information of each cluster’s top terms. ' +
      `It needs no labels, but is a weak guide to the best run. ${JUNK_DESCRIPTION}`,
    cost: 10_000,
    needsName: false,
    compute: (runs) => runs.measureEach('coherence', isJunkPartition),
  },
  LOGGED: {
    field: 'logged',
    direction: 'DESC',
    description: 'The values were stored with the runs.',
    cost: 500,
    needsName: true,
    compute: (runs, name) => runs.readLoggedMetric(name),
  },
} as const satisfies Record<string, RunMetricEntry>;

export type RunMetric = keyof typeof RUN_METRICS;

/** The metric of a ranking that has no reference and names none. */
export const DEFAULT_RUN_METRIC: RunMetric = 'QUALITY';

export function isRunMetric(metric: string): metric is RunMetric {
  return Object.hasOwn(RUN_METRICS, metric);
}

/** Whether a run with these group sizes, noise included, is empty or has almost all documents in one group. */
function isDegeneratePartition(groupSizes: Float64Array): boolean {
  const documentCount = computeStableSum(groupSizes);
  return documentCount === 0 || groupSizes.some((size) => size / documentCount > MAX_LARGEST_GROUP_FRACTION);
}

/** Whether a run is degenerate, or has most documents in tiny groups, which inflate coherence and likelihood gain. */
function isJunkPartition(groupSizes: Float64Array): boolean {
  const tinyGroupSizes = groupSizes.filter((size) => size < MIN_GROUP_SIZE);
  return isDegeneratePartition(groupSizes) || 2 * computeStableSum(tinyGroupSizes) > computeStableSum(groupSizes);
}

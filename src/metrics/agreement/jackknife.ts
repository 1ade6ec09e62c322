import { computeStudentQuantile, computeStudentTail } from '../distributions.ts';
import { computeStableSum } from '../entropy.ts';
import { clampToRange, getMetricEntry, scoreAgreement, type AgreementScore, type Range } from './agreement-metrics.ts';
import { createContingency, replaceCounts, type Contingency } from './contingency.ts';
import { checkNumber } from '../validation.ts';
import { createSubsampler } from './subsample.ts';
import { computeSampleDeviation } from './summary.ts';

/** Null selects the default. */
export interface ResamplingOptions {
  /** The confidence level, in (0, 1). Default: 0.95. */
  readonly confidence?: number | null;
  /** The number of subsamples, at least 2. Default: 200. */
  readonly resamples?: number | null;
  /** An integer that determines the subsamples. Default: 0. */
  readonly seed?: number | null;
}

export type ResolvedResamplingOptions = { readonly [Name in keyof ResamplingOptions]-?: number };

export interface ConfidenceInterval {
  readonly estimate: number;
  readonly standardError: number;
  readonly low: number;
  readonly high: number;
}

/** Applies the defaults. Throws `BAD_USER_INPUT` if a value is out of range. */
export function resolveResamplingOptions(options?: ResamplingOptions | null): ResolvedResamplingOptions {
  const confidence = options?.confidence ?? 0.95;
  const resamples = options?.resamples ?? 200;
  const seed = options?.seed ?? 0;
  checkNumber('confidence', confidence, confidence > 0 && confidence < 1, 'above 0 and below 1, such as 0.95');
  checkNumber('resamples', resamples, Number.isInteger(resamples) && resamples >= 2, '2 or more');
  checkNumber('seed', seed, Number.isInteger(seed), 'an integer');
  return { confidence, resamples, seed };
}

/**
 * Estimates a confidence interval for the mean of a score over corpora with the same number of documents, by a seeded
 * delete-d jackknife. On a sparse table, that mean differs from the score of an infinite corpus.
 *
 * @param contingency - A table from `contingencyOfLabels`.
 * @param score - The metric and its parameters, as for `scoreAgreement`.
 * @param options - `confidence` (default 0.95), `resamples` (default 200) and `seed` (default 0).
 * @returns The score, its standard error and the interval's bounds, or null if the table is empty.
 * @throws {UserError} `BAD_USER_INPUT` if `score` is invalid or an option is out of range.
 * @example
 * const table = contingencyOfLabels(labels, clusters);
 * const { low, high } = confidenceInterval(table, { metric: 'ADJUSTED_RAND_INDEX' }, { seed: 1 });
 */
export function confidenceInterval(
  contingency: Contingency,
  score: AgreementScore,
  options?: ResamplingOptions | null,
): ConfidenceInterval | null {
  const resolved = resolveResamplingOptions(options);
  if (scoreAgreement(contingency, score) === null) return null;
  const computeStatistic = (counts: Float64Array): number => scoreWithCounts(contingency, counts, score);
  return runJackknife(contingency.table.counts, computeStatistic, getMetricEntry(score).range, resolved).interval;
}

/** Scores `contingency` with its cell counts replaced by `counts`, of which at least one must be above 0. */
export function scoreWithCounts(contingency: Contingency, counts: Float64Array, score: AgreementScore): number {
  return scoreAgreement(createContingency(replaceCounts(contingency.table, counts), contingency), score)!;
}

/**
 * The delete-d jackknife, with d = ⌈N/10⌉. Returns estimate ± t·standard error, clamped to `range`, and the two-sided
 * p-value for a true value of 0. A bootstrap would underestimate the standard error on sparse tables, where the
 * documents that it duplicates count as agreement.
 */
export function runJackknife(
  counts: Float64Array,
  computeStatistic: (counts: Float64Array) => number,
  range: Range,
  { confidence, resamples, seed }: ResolvedResamplingOptions,
): { interval: ConfidenceInterval; pValue: number } {
  const estimate = computeStatistic(counts);
  const documentCount = computeStableSum(counts);
  if (documentCount === 1)
    return { interval: { estimate, standardError: 0, low: estimate, high: estimate }, pValue: 1 };

  const deleteCount = Math.ceil(documentCount / 10);
  const drawSubsample = createSubsampler(counts, deleteCount, seed);
  const replicates = Array.from({ length: resamples }, () => computeStatistic(drawSubsample()));
  const standardError = computeSampleDeviation(replicates)! * Math.sqrt((documentCount - deleteCount) / deleteCount);
  // The variance is estimated from `resamples` replicates of `documentCount` observations; the smaller number limits it.
  const degreesOfFreedom = Math.min(resamples, documentCount) - 1;
  const margin = -computeStudentQuantile((1 - confidence) / 2, degreesOfFreedom) * standardError;
  const [low, high] = [estimate - margin, estimate + margin].map((bound) => clampToRange(bound, range));
  const pValue = estimate === 0 ? 1 : computeStudentTail(estimate / standardError, degreesOfFreedom);
  return { interval: { estimate, standardError, low, high }, pValue };
}

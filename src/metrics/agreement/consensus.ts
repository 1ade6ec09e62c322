import { computeStableSum } from '../entropy.ts';
import { computeMean } from './summary.ts';

/** A run whose largest group contains more than this fraction of its documents has failed to cluster them. */
const MAX_LARGEST_GROUP_FRACTION = 0.9;

export interface Consensus {
  /** Parallel to the runs. Null for a run that has no other run to be compared with. */
  readonly scores: (number | null)[];
  /** The number of distinct partitions among the runs. */
  readonly distinctRunCount: number;
}

/** Whether a run with these group sizes, noise included, is empty or has almost all documents in one group. */
export function isDegeneratePartition(groupSizes: Float64Array): boolean {
  const documentCount = computeStableSum(groupSizes);
  return documentCount === 0 || groupSizes.some((size) => size / documentCount > MAX_LARGEST_GROUP_FRACTION);
}

/**
 * Each run's mean agreement with the other runs. Identical runs count once, and are not compared with each other, so
 * that storing a run twice does not raise its score. The caller excludes degenerate runs, which agree with each other.
 *
 * @param agreements - A symmetric matrix of adjusted Rand indexes.
 * @param areIdentical - Whether two runs, by index, are the same partition of the same documents.
 */
export function computeConsensus(
  agreements: readonly (readonly (number | null)[])[],
  areIdentical: (left: number, right: number) => boolean,
): Consensus {
  const distinctRuns: number[] = [];
  const representatives = agreements.map((_, run) => {
    const duplicate = distinctRuns.find((other) => areIdentical(other, run));
    if (duplicate === undefined) distinctRuns.push(run);
    return duplicate ?? run;
  });
  const scores = representatives.map((run) =>
    computeMean(distinctRuns.filter((other) => other !== run).map((other) => agreements[run][other])),
  );
  return { scores, distinctRunCount: distinctRuns.length };
}

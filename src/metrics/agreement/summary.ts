import { computeStableSum } from '../entropy.ts';
import { getTieTolerance, type Direction } from '../order.ts';

export interface Ranked {
  /** The index in the `scores` argument. */
  readonly index: number;
  readonly rank: number;
}

/** Whether two scores are equal within `getTieTolerance`. */
export function areTied(left: number | null, right: number | null): boolean {
  if (left === null || right === null) return left === right;
  return Math.abs(left - right) <= Math.max(getTieTolerance(left), getTieTolerance(right));
}

/**
 * Sorts best first, then the scores that `areDemoted` marks, then nulls. Tied scores get the same rank (1, 1, 3) and keep
 * their input order.
 */
export function rankScores(
  scores: readonly (number | null)[],
  direction: Direction,
  areDemoted: readonly boolean[] = [],
): Ranked[] {
  const sign = direction === 'ASC' ? 1 : -1;
  const tiers = scores.map((score, index) => (score === null ? 2 : areDemoted[index] ? 1 : 0));
  const keys = scores.map((score) => sign * (score ?? 0));
  const order = [...scores.keys()].sort((left, right) => tiers[left] - tiers[right] || keys[left] - keys[right]);
  let rank = 1;
  const ranked = order.map((index, sortedIndex) => {
    const previous = order[Math.max(0, sortedIndex - 1)];
    if (tiers[index] !== tiers[previous] || !areTied(scores[index], scores[previous])) rank = sortedIndex + 1;
    return { index, rank };
  });
  return ranked.sort((left, right) => left.rank - right.rank || left.index - right.index);
}

/** The mean of the non-null `scores`, or null if there is none. */
export function computeMean(scores: readonly (number | null)[]): number | null {
  const values = scores.filter((score) => score !== null);
  // Sums offsets from the first value, so that the mean of equal values is exact.
  return values.length === 0
    ? null
    : values[0] + computeStableSum(values.map((value) => value - values[0])) / values.length;
}

/** The sample standard deviation (n − 1) of the non-null `scores`, or null if there are fewer than two. */
export function computeSampleDeviation(scores: readonly (number | null)[]): number | null {
  const values = scores.filter((score) => score !== null);
  if (values.length < 2) return null;
  const mean = computeMean(values)!;
  return Math.sqrt(computeStableSum(values.map((value) => (value - mean) ** 2)) / (values.length - 1));
}

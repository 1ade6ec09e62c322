import { forEachRangeInSteps, type Steps } from '../../common/steps.ts';
import { StableSum, computeStableSum } from '../entropy.ts';
import { computeLnRatio, computeWeightedLnRatio } from './logarithm.ts';
import { convertScore, resolveOptions, type TermScoreOptions } from './options.ts';
import { TopK, type CompareIds } from './top-k.ts';

/** A group's occurrences of each of its terms, by ascending term id. No count is 0. */
export interface Vocabulary {
  readonly terms: ArrayLike<number>;
  readonly counts: ArrayLike<number>;
}

/**
 * The smoothed term distributions P and Q of two groups, over the union of their terms. Empty if either group has no
 * tokens.
 */
export interface VocabularyPair {
  readonly terms: Int32Array;
  readonly p: Float64Array;
  readonly q: Float64Array;
}

export interface Contribution {
  readonly term: number;
  readonly probability: number;
  readonly otherProbability: number;
  /** In nats. */
  readonly jensenShannon: number;
}

const TERMS_PER_STEP = 1 << 15;

/** Each divergence is the sum of `computeSummand` over the terms, in nats, and lies in [0, `maxValue`]. */
const DIVERGENCES = {
  kl: { computeSummand: (p: number, q: number): number => computeWeightedLnRatio(p, p, q), maxValue: Infinity },
  symmetricKl: {
    computeSummand: (p: number, q: number): number => ((p - q) * computeLnRatio(p, q)) / 2,
    maxValue: Infinity,
  },
  crossEntropy: {
    computeSummand: (p: number, q: number): number => computeWeightedLnRatio(p, 1, q),
    maxValue: Infinity,
  },
  jensenShannon: { computeSummand: computeJensenShannonSummand, maxValue: Math.LN2 },
};

export type DivergenceMetric = keyof typeof DIVERGENCES;

function computeJensenShannonSummand(p: number, q: number): number {
  return Math.max(0, (computeWeightedLnRatio(p, 2 * p, p + q) + computeWeightedLnRatio(q, 2 * q, p + q)) / 2);
}

export function pairVocabularies(left: Vocabulary, right: Vocabulary, options: TermScoreOptions = {}): VocabularyPair {
  const { smoothing } = resolveOptions(options);
  const maxLength = left.terms.length > 0 && right.terms.length > 0 ? left.terms.length + right.terms.length : 0;
  const terms = new Int32Array(maxLength);
  const p = new Float64Array(maxLength);
  const q = new Float64Array(maxLength);
  let length = 0;
  for (let leftIndex = 0, rightIndex = 0; leftIndex + rightIndex < maxLength; length++) {
    const term = Math.min(left.terms[leftIndex] ?? Infinity, right.terms[rightIndex] ?? Infinity);
    terms[length] = term;
    p[length] = smoothing + (left.terms[leftIndex] === term ? left.counts[leftIndex++] : 0);
    q[length] = smoothing + (right.terms[rightIndex] === term ? right.counts[rightIndex++] : 0);
  }
  return {
    terms: terms.slice(0, length),
    p: normalizeCounts(p.subarray(0, length)),
    q: normalizeCounts(q.subarray(0, length)),
  };
}

function normalizeCounts(counts: Float64Array): Float64Array {
  const total = computeStableSum(counts);
  return counts.map((count) => count / total);
}

/** The value of `metric`, or null if it is infinite or either group has no tokens. */
export function scoreDivergence(
  metric: DivergenceMetric,
  { p, q }: VocabularyPair,
  options: TermScoreOptions = {},
): number | null {
  if (p.length === 0) return null;
  const { computeSummand, maxValue } = DIVERGENCES[metric];
  const sum = new StableSum();
  for (let index = 0; index < p.length; index++) sum.add(computeSummand(p[index], q[index]));
  return convertScore(Math.min(maxValue, Math.max(0, sum.value)), true, resolveOptions(options));
}

/** The top `limit` terms by contribution to the Jensen–Shannon divergence, then by text. */
export function* listTopContributionsInSteps(
  { terms, p, q }: VocabularyPair,
  compareText: CompareIds,
  limit: number = Infinity,
): Steps<Contribution[]> {
  const top = new TopK('DESC', limit, terms.length);
  yield* forEachRangeInSteps(terms.length, TERMS_PER_STEP, (start, end) => {
    for (let index = start; index < end; index++) top.add(index, computeJensenShannonSummand(p[index], q[index]));
  });
  return Array.from(yield* top.getSortedIds((left, right) => compareText(terms[left], terms[right])), (index) => ({
    term: terms[index],
    probability: p[index],
    otherProbability: q[index],
    jensenShannon: computeJensenShannonSummand(p[index], q[index]),
  }));
}

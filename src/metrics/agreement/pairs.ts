import type { Contingency } from './contingency.ts';
import { toWeightedContingency, divideOrZero, type WeightedContingency } from './weighted-contingency.ts';

/** Counts of unordered pairs of documents. They are exact up to 2^53, that is for 134 million documents. */
export interface PairCounts {
  readonly togetherInBoth: number;
  readonly togetherInReferenceOnly: number;
  readonly togetherInCandidateOnly: number;
  readonly apartInBoth: number;
}

export function computePairCounts(contingency: Contingency): PairCounts {
  return countPairs(toWeightedContingency(contingency));
}

function countPairs({ documentCount, table, reference, candidate }: WeightedContingency): PairCounts {
  // Multiplicities can be ignored: only singletons have one above 1, and a singleton contains no pair.
  const inBoth = countPairsWithinGroups(table.counts);
  const inReference = countPairsWithinGroups(reference.sizes);
  const inCandidate = countPairsWithinGroups(candidate.sizes);
  return {
    togetherInBoth: inBoth,
    togetherInReferenceOnly: inReference - inBoth,
    togetherInCandidateOnly: inCandidate - inBoth,
    apartInBoth: (documentCount * Math.max(0, documentCount - 1)) / 2 - inReference - (inCandidate - inBoth),
  };
}

function countPairsWithinGroups(sizes: Float64Array): number {
  let pairs = 0;
  for (let index = 0; index < sizes.length; index++) pairs += (sizes[index] * (sizes[index] - 1)) / 2;
  return pairs;
}

export function computeRandIndex(contingency: WeightedContingency): number {
  const pairs = countPairs(contingency);
  const agreed = pairs.togetherInBoth + pairs.apartInBoth;
  return divideOrZero(agreed, agreed + pairs.togetherInReferenceOnly + pairs.togetherInCandidateOnly);
}

/**
 * Hubert and Arabie (1985). Uses BigInt, because the products nearly cancel and exceed 2^53 from about 14,000
 * documents.
 */
export function computeAdjustedRandIndex(contingency: WeightedContingency): number {
  const pairs = countPairs(contingency);
  const a = BigInt(pairs.togetherInBoth);
  const b = BigInt(pairs.togetherInReferenceOnly);
  const c = BigInt(pairs.togetherInCandidateOnly);
  const d = BigInt(pairs.apartInBoth);
  return divideOrZero(2 * Number(a * d - b * c), Number((a + b) * (b + d) + (a + c) * (c + d)));
}

export function computeFowlkesMallows(contingency: WeightedContingency): number {
  const { togetherInBoth: both, togetherInReferenceOnly, togetherInCandidateOnly } = countPairs(contingency);
  return divideOrZero(both, Math.sqrt((both + togetherInReferenceOnly) * (both + togetherInCandidateOnly)));
}

export function computeJaccardIndex(contingency: WeightedContingency): number {
  const { togetherInBoth: both, togetherInReferenceOnly, togetherInCandidateOnly } = countPairs(contingency);
  return divideOrZero(both, both + togetherInReferenceOnly + togetherInCandidateOnly);
}

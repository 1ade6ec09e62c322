import { convertFromNats, StableSum, type InformationUnit } from '../entropy.ts';
import type { Contingency } from './contingency.ts';
import { memoize } from './memoize.ts';
import type { AverageMethod, ResolvedOptions } from './options.ts';
import { toWeightedContingency, divideOrZero, type WeightedContingency } from './weighted-contingency.ts';

/**
 * The three components of the joint entropy, in nats. Every other entropy is a sum of them, which avoids cancellation
 * and gives exact zeros for independent, nested and identical partitions.
 */
interface Information {
  /** I(C;K) */
  readonly mutual: number;
  /** H(C|K) */
  readonly referenceOnly: number;
  /** H(K|C) */
  readonly candidateOnly: number;
}

const decomposeJointEntropy = memoize((contingency: WeightedContingency): Information => {
  const { documentCount, table, multiplicities, reference, candidate } = contingency;
  const mutual = new StableSum();
  const referenceOnly = new StableSum();
  const candidateOnly = new StableSum();
  for (let row = 0; row < table.rowCount; row++) {
    const rowSize = reference.sizes[row];
    for (let cellIndex = table.offsets[row], end = table.offsets[row + 1]; cellIndex < end; cellIndex++) {
      const count = table.counts[cellIndex];
      const columnSize = candidate.sizes[table.columns[cellIndex]];
      const documents = count * multiplicities[cellIndex];
      mutual.add(documents * Math.log((count * documentCount) / (rowSize * columnSize)));
      referenceOnly.add(documents * Math.log(columnSize / count));
      candidateOnly.add(documents * Math.log(rowSize / count));
    }
  }
  return {
    mutual: Math.max(0, mutual.value / documentCount),
    referenceOnly: referenceOnly.value / documentCount,
    candidateOnly: candidateOnly.value / documentCount,
  };
});

export interface Entropies {
  readonly referenceEntropy: number;
  readonly candidateEntropy: number;
  readonly jointEntropy: number;
  readonly referenceGivenCandidateEntropy: number;
  readonly candidateGivenReferenceEntropy: number;
}

/** The marginal, joint and conditional entropies in `unit`, or null if the table is empty. */
export function computeEntropies(contingency: Contingency, unit?: InformationUnit | null): Entropies | null {
  if (contingency.documentCount === 0) return null;
  const { mutual, referenceOnly, candidateOnly } = decomposeJointEntropy(toWeightedContingency(contingency));
  const convertToUnit = (nats: number): number => convertFromNats(nats, unit ?? undefined);
  return {
    referenceEntropy: convertToUnit(mutual + referenceOnly),
    candidateEntropy: convertToUnit(mutual + candidateOnly),
    jointEntropy: convertToUnit(mutual + referenceOnly + candidateOnly),
    referenceGivenCandidateEntropy: convertToUnit(referenceOnly),
    candidateGivenReferenceEntropy: convertToUnit(candidateOnly),
  };
}

export function computeMutualInformation(contingency: WeightedContingency): number {
  return decomposeJointEntropy(contingency).mutual;
}

export function computeVariationOfInformation(contingency: WeightedContingency): number {
  const { referenceOnly, candidateOnly } = decomposeJointEntropy(contingency);
  return referenceOnly + candidateOnly;
}

export function computeHomogeneity(contingency: WeightedContingency, { normalization }: ResolvedOptions): number {
  const { mutual, referenceOnly, candidateOnly } = decomposeJointEntropy(contingency);
  return computeExplainedFraction(normalization === 'JOINT' ? mutual + candidateOnly : mutual, referenceOnly);
}

export function computeCompleteness(contingency: WeightedContingency, { normalization }: ResolvedOptions): number {
  const { mutual, referenceOnly, candidateOnly } = decomposeJointEntropy(contingency);
  return computeExplainedFraction(normalization === 'JOINT' ? mutual + referenceOnly : mutual, candidateOnly);
}

/** Rosenberg and Hirschberg (2007). */
export function computeVMeasure(contingency: WeightedContingency, options: ResolvedOptions): number {
  const { beta } = options;
  const h = computeHomogeneity(contingency, options);
  const c = computeCompleteness(contingency, options);
  return beta === 0 ? h : divideOrZero((1 + beta) * h * c, beta * h + c);
}

export function computeNormalizedMutualInformation(
  contingency: WeightedContingency,
  { average }: ResolvedOptions,
): number {
  const { mutual } = decomposeJointEntropy(contingency);
  return divideOrZero(mutual, mutual + computeUnsharedEntropy(contingency, average));
}

/** average(H(C), H(K)) − I, rearranged to avoid the subtraction. */
export function computeUnsharedEntropy(contingency: WeightedContingency, average: AverageMethod): number {
  const { mutual, referenceOnly: c, candidateOnly: k } = decomposeJointEntropy(contingency);
  switch (average) {
    case 'ARITHMETIC':
      return (c + k) / 2;
    case 'GEOMETRIC':
      return divideOrZero(mutual * (c + k) + c * k, Math.sqrt((mutual + c) * (mutual + k)) + mutual);
    case 'MIN':
      return Math.min(c, k);
    case 'MAX':
      return Math.max(c, k);
  }
}

function computeExplainedFraction(explained: number, unexplained: number): number {
  return unexplained === 0 ? 1 : explained / (explained + unexplained);
}

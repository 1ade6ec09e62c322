// Information measures of a term against all groups, in nats. Each sum visits only the groups that contain the term.
import { computeTermChi2 } from './chi-square.ts';
import { computeLnRatio, computeWeightedLnRatio } from './logarithm.ts';
import { computeOdds, type TermTable } from './table.ts';

export function computeIdf({ documentCount, documentFrequencies }: TermTable, term: number): number {
  return computeLnRatio(documentCount, documentFrequencies[term]);
}

/** H(C|t). */
export function computeTermEntropy({ byTerm, labelFrequencies }: TermTable, term: number): number {
  const { offsets, counts } = byTerm;
  const frequency = labelFrequencies[term];
  let sum = 0;
  for (let cellIndex = offsets[term], end = offsets[term + 1]; cellIndex < end; cellIndex++) {
    sum += counts[cellIndex] * computeLnRatio(frequency, counts[cellIndex]);
  }
  return sum / frequency;
}

/** KL(P(c|t) ‖ P(c)). */
export function computeKlDivergence(
  { byTerm, groupSizes, labelCount, labelFrequencies }: TermTable,
  term: number,
): number {
  const { offsets, columns, counts } = byTerm;
  const frequency = labelFrequencies[term];
  let sum = 0;
  for (let cellIndex = offsets[term], end = offsets[term + 1]; cellIndex < end; cellIndex++) {
    sum +=
      counts[cellIndex] * computeLnRatio(counts[cellIndex] * labelCount, frequency * groupSizes[columns[cellIndex]]);
  }
  return Math.max(0, sum / frequency);
}

export function computeExpectedCrossEntropy(table: TermTable, term: number): number {
  return (table.labelFrequencies[term] / table.labelCount) * computeKlDivergence(table, term);
}

/**
 * P(t)·KL(P(c|t) ‖ P(c)) + P(¬t)·KL(P(c|¬t) ‖ P(c)). This equals H(C) − H(C|T), but avoids that difference's
 * cancellation for rare terms. The second summand is [Σ C_c·ln(C_c/n_c) − (M − m)·ln P(¬t)]/M, where C_c = n_c in
 * groups that lack the term.
 */
export function computeInformationGain(table: TermTable, term: number): number {
  const present = computeExpectedCrossEntropy(table, term);
  if (present === 0) return 0;
  const { byTerm, groupSizes, labelCount, labelFrequencies, groupEntropy } = table;
  const { offsets, columns, counts } = byTerm;
  const rest = labelCount - labelFrequencies[term];
  let absent = -computeWeightedLnRatio(rest, rest, labelCount);
  for (let cellIndex = offsets[term], end = offsets[term + 1]; cellIndex < end; cellIndex++) {
    const size = groupSizes[columns[cellIndex]];
    absent += computeWeightedLnRatio(size - counts[cellIndex], size - counts[cellIndex], size);
  }
  return Math.min(groupEntropy, present + Math.max(0, absent / labelCount));
}

/** An upper bound on the information gain of `term` that costs one logarithm. */
export function computeInformationGainBound(table: TermTable, term: number): number {
  return boundGainByPhiSquared(
    table.labelFrequencies[term] / table.labelCount,
    computeTermChi2(table, term) / table.labelCount,
  );
}

/**
 * An upper bound on the information gain of terms with m = `frequency`. φ² is largest for a term that is entirely
 * inside the smallest group.
 */
export function computeInformationGainCeiling(table: TermTable, frequency: number): number {
  const { labelCount, groupSizes, groupsBySize } = table;
  if (frequency === 0 || frequency >= labelCount) return 0;
  const phiSquared = computeOdds(frequency, labelCount) / computeOdds(groupSizes[groupsBySize[0]], labelCount);
  return Math.min(computePresenceEntropy(table, frequency), boundGainByPhiSquared(frequency / labelCount, phiSquared));
}

/** Bounds the gain by P(t) and φ² = χ²/M: each of its two KL divergences is at most ln(1 + the χ² divergence). */
function boundGainByPhiSquared(probability: number, phiSquared: number): number {
  return probability * (Math.log1p((phiSquared * (1 - probability)) / probability) + phiSquared);
}

/** H(T) of a term with m = `frequency`. */
export function computePresenceEntropy({ labelCount }: TermTable, frequency: number): number {
  const rest = labelCount - frequency;
  return (
    (computeWeightedLnRatio(frequency, labelCount, frequency) + computeWeightedLnRatio(rest, labelCount, rest)) /
    labelCount
  );
}

export function computeGainRatio(table: TermTable, term: number): number {
  return computeClampedRatio(
    computeInformationGain(table, term),
    computePresenceEntropy(table, table.labelFrequencies[term]),
  );
}

export function computeSymmetricUncertainty(table: TermTable, term: number): number {
  const entropies = table.groupEntropy + computePresenceEntropy(table, table.labelFrequencies[term]);
  return computeClampedRatio(2 * computeInformationGain(table, term), entropies);
}

function computeClampedRatio(numerator: number, denominator: number): number {
  return denominator === 0 ? 0 : Math.min(1, numerator / denominator);
}

// χ² of a term against all groups. The contribution of the groups that lack the term is computed in closed form.
import { computeChi2Tail } from '../distributions.ts';
import { computeChi2, createEmpty2x2, fill2x2 } from './contingency-2x2.ts';
import { isAbsentFromSomeGroup, findNextAbsentRank, computeOdds, computeOddsWeight, type TermTable } from './table.ts';

const cells = createEmpty2x2();

export function computeChi2Max(table: TermTable, term: number, positiveOnly: boolean): number {
  const { documentCount, groupSizes, groupsBySize } = table;
  const { offsets, columns, counts } = table.byTerm;
  const frequency = table.documentFrequencies[term];
  let best = 0;
  for (let cellIndex = offsets[term], end = offsets[term + 1]; cellIndex < end; cellIndex++) {
    fill2x2(cells, counts[cellIndex], frequency, groupSizes[columns[cellIndex]], documentCount);
    best = Math.max(best, computeChi2(cells, positiveOnly));
  }
  if (positiveOnly || !isAbsentFromSomeGroup(table, term)) return best;
  const largestAbsentGroup = groupsBySize[findNextAbsentRank(table, term, groupsBySize.length - 1, -1)];
  return Math.max(best, computeChi2(fill2x2(cells, 0, frequency, groupSizes[largestAbsentGroup], documentCount)));
}

export function computeChi2Avg(table: TermTable, term: number, positiveOnly: boolean): number {
  const { documentCount, groupSizes } = table;
  const { offsets, columns, counts } = table.byTerm;
  const frequency = table.documentFrequencies[term];
  let sum = 0;
  for (let cellIndex = offsets[term], end = offsets[term + 1]; cellIndex < end; cellIndex++) {
    const size = groupSizes[columns[cellIndex]];
    sum += size * computeChi2(fill2x2(cells, counts[cellIndex], frequency, size, documentCount), positiveOnly);
  }
  if (!positiveOnly && isAbsentFromSomeGroup(table, term)) {
    sum += documentCount * computeOdds(frequency, documentCount) * sumAbsentGroupOddsWeights(table, term);
  }
  return sum / table.labelCount;
}

/**
 * The sum of `computeOddsWeight` over the groups that lack `term`. The prefix sum ends at the largest such group,
 * because subtracting a much larger group's weight would lose precision.
 */
function sumAbsentGroupOddsWeights(table: TermTable, term: number): number {
  const { documentCount, groupSizes, groupsBySize } = table;
  const { offsets, columns } = table.byTerm;
  const rank = findNextAbsentRank(table, term, groupsBySize.length - 1, -1);
  const largestAbsentGroup = groupsBySize[rank];
  let weight = table.cumulativeOddsWeights[rank];
  for (let cellIndex = offsets[term], end = offsets[term + 1]; cellIndex < end; cellIndex++) {
    const size = groupSizes[columns[cellIndex]];
    if ((size - groupSizes[largestAbsentGroup] || columns[cellIndex] - largestAbsentGroup) < 0)
      weight -= computeOddsWeight(size, documentCount);
  }
  return weight;
}

/**
 * An upper bound on χ² with any group, for terms with df ≤ `frequency`. The maximum is reached by a term that is
 * entirely inside the smallest group or entirely outside the largest.
 */
export function computeChi2Ceiling({ documentCount, groupSizes, groupsBySize }: TermTable, frequency: number): number {
  if (frequency >= documentCount) return Infinity;
  const inside = 1 / computeOdds(groupSizes[groupsBySize[0]], documentCount);
  const outside = computeOdds(groupSizes[groupsBySize[groupsBySize.length - 1]], documentCount);
  return documentCount * computeOdds(frequency, documentCount) * Math.max(inside, outside);
}

/** Pearson's χ² of the 2×K table: Σ (A_c·M − n_c·m)²/n_c over m(M − m). */
export function computeTermChi2({ byTerm, groupSizes, labelCount, labelFrequencies }: TermTable, term: number): number {
  const { offsets, columns, counts } = byTerm;
  const frequency = labelFrequencies[term];
  if (frequency === labelCount) return 0;
  let sum = 0;
  let absentSize = labelCount;
  for (let cellIndex = offsets[term], end = offsets[term + 1]; cellIndex < end; cellIndex++) {
    const size = groupSizes[columns[cellIndex]];
    const deviation = counts[cellIndex] * labelCount - size * frequency;
    sum += (deviation * deviation) / size;
    absentSize -= size;
  }
  return (sum + absentSize * frequency * frequency) / (frequency * (labelCount - frequency));
}

/**
 * The p-value of `computeTermChi2`. Null without a grouping, or if documents have several labels, because the table's
 * columns are then not independent.
 */
export function computeTermPValue(table: TermTable, term: number): number | null {
  if (table.labelCount !== table.documentCount) return null;
  return computeChi2Tail(computeTermChi2(table, term), table.groupsBySize.length - 1);
}

// The mean and the maximum of a term's PMI with each group (Yang and Pedersen 1997), in nats.
import { createEmpty2x2, fill2x2, computePmi } from './contingency-2x2.ts';
import { computeLnRatio } from './logarithm.ts';
import { isAbsentFromSomeGroup, findNextAbsentRank, type TermTable } from './table.ts';

const cells = createEmpty2x2();

function computeGroupPmi(
  table: TermTable,
  term: number,
  sharedCount: number,
  groupSize: number,
  smoothing: number,
): number {
  return computePmi(
    fill2x2(cells, sharedCount, table.documentFrequencies[term], groupSize, table.documentCount),
    smoothing,
  );
}

/**
 * Returns a function that computes Σ P(c)·pmi for a term. With `smoothing`, the sum has a closed form if A = 0 in every
 * group, and each group that contains the term adds P(c)·ln((A + smoothing)/smoothing).
 */
export function createMiAvgScorer(table: TermTable, smoothing: number): (term: number) => number {
  const { groupSizes, groupsBySize, labelCount } = table;
  const { offsets, columns, counts } = table.byTerm;
  const minSize = groupSizes[groupsBySize[0]];
  let sizeCorrection = 0;
  for (const [size, probability] of table.probabilitiesBySize) {
    sizeCorrection += probability * computeLnRatio(minSize + 2 * smoothing, size + 2 * smoothing);
  }
  return (term) => {
    const hasAbsentGroup = isAbsentFromSomeGroup(table, term);
    if (hasAbsentGroup && smoothing === 0) return -Infinity;
    let sum = 0;
    for (let cellIndex = offsets[term], end = offsets[term + 1]; cellIndex < end; cellIndex++) {
      const size = groupSizes[columns[cellIndex]];
      sum +=
        size *
        (hasAbsentGroup
          ? computeLnRatio(counts[cellIndex] + smoothing, smoothing)
          : computeGroupPmi(table, term, counts[cellIndex], size, smoothing));
    }
    return (
      sum / labelCount + (hasAbsentGroup ? computeGroupPmi(table, term, 0, minSize, smoothing) + sizeCorrection : 0)
    );
  };
}

export function computeMiMax(table: TermTable, term: number, weighted: boolean, smoothing: number): number {
  const { offsets, columns, counts } = table.byTerm;
  let best = -Infinity;
  for (let cellIndex = offsets[term], end = offsets[term + 1]; cellIndex < end; cellIndex++) {
    best = Math.max(best, computeWeightedPmi(table, term, counts[cellIndex], columns[cellIndex], weighted, smoothing));
  }
  if (smoothing === 0 || !isAbsentFromSomeGroup(table, term)) return best;
  const peak = weighted ? findPeakRank(table, term, smoothing) : 0;
  for (const rank of [findNextAbsentRank(table, term, peak, 1), findNextAbsentRank(table, term, peak - 1, -1)]) {
    if (rank >= 0)
      best = Math.max(best, computeWeightedPmi(table, term, 0, table.groupsBySize[rank], weighted, smoothing));
  }
  return best;
}

function computeWeightedPmi(
  table: TermTable,
  term: number,
  sharedCount: number,
  group: number,
  weighted: boolean,
  smoothing: number,
): number {
  const size = table.groupSizes[group];
  return (weighted ? size / table.labelCount : 1) * computeGroupPmi(table, term, sharedCount, size, smoothing);
}

/** For A = 0, n_c·pmi is concave in n_c. Returns the first size rank at which its slope is negative, or K. */
function findPeakRank(table: TermTable, term: number, smoothing: number): number {
  let low = 0;
  let high = table.groupsBySize.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    const size = table.groupSizes[table.groupsBySize[middle]];
    if (computeGroupPmi(table, term, 0, size, smoothing) < size / (size + 2 * smoothing)) high = middle;
    else low = middle + 1;
  }
  return low;
}

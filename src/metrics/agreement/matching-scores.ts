import { getCount } from '../../collections/sparse-table.ts';
import { StableSum } from '../entropy.ts';
import { solveLinearAssignment } from './linear-assignment.ts';
import { memoize } from './memoize.ts';
import { countGroups, divideOrZero, getSizeHistogram, type WeightedContingency } from './weighted-contingency.ts';

/** A cell's weight is its count divided by this function's result. */
type CellDivisor = (rowSize: number, columnSize: number) => number;

export const computeAccuracy = memoize((contingency: WeightedContingency): number => {
  return sumMatchedWeights(contingency, () => 1) / contingency.documentCount;
});

/** Gagolewski's normalised clustering accuracy. */
export const computeNormalizedAccuracy = memoize((contingency: WeightedContingency): number => {
  const recallSum = sumMatchedWeights(contingency, (rowSize) => rowSize);
  return divideOrZero(recallSum - 1, countGroups(contingency.reference) - 1);
});

/** Rezaei and Fränti (2016). Its definition requires the optimal matching, so it ignores `columnByRow`. */
export const computePairSetsIndex = memoize((contingency: WeightedContingency): number => {
  const total = sumOptimalWeights(contingency, Math.max);
  const expected = sumSortedSizeMinima(contingency) / contingency.documentCount;
  const maxGroupCount = Math.max(countGroups(contingency.reference), countGroups(contingency.candidate));
  return Math.max(0, divideOrZero(total - expected, maxGroupCount - expected));
});

/** The sum of the cell weights on the matching by name if there is one, else on the optimal matching. */
function sumMatchedWeights(contingency: WeightedContingency, getDivisor: CellDivisor): number {
  const { table, reference, candidate, columnByRow } = contingency;
  if (!columnByRow) return sumOptimalWeights(contingency, getDivisor);
  const total = new StableSum();
  columnByRow.forEach((column, row) => {
    const count = getCount(table, row, column);
    if (count > 0) total.add(count / getDivisor(reference.sizes[row], candidate.sizes[column]));
  });
  return total.value;
}

/** The largest sum of cell weights on a one-to-one matching of groups. */
function sumOptimalWeights({ table, reference, candidate }: WeightedContingency, getDivisor: CellDivisor): number {
  const { rowCount, offsets, columns, counts } = table;
  const weights = new Float64Array(counts.length);
  for (let row = 0; row < rowCount; row++) {
    for (let cellIndex = offsets[row], end = offsets[row + 1]; cellIndex < end; cellIndex++) {
      weights[cellIndex] = counts[cellIndex] / getDivisor(reference.sizes[row], candidate.sizes[columns[cellIndex]]);
    }
  }
  const total = new StableSum();
  let row = 0;
  for (const cellIndex of solveLinearAssignment(table, weights)) {
    while (offsets[row + 1] <= cellIndex) row++;
    total.add(
      weights[cellIndex] * Math.min(reference.multiplicities[row], candidate.multiplicities[columns[cellIndex]]),
    );
  }
  return total.value;
}

/** Σ min(a_i, b_i) over the group sizes of both sides, each sorted descending. */
function sumSortedSizeMinima({ reference, candidate }: WeightedContingency): number {
  const rows = getSizeHistogram(reference);
  const columns = getSizeHistogram(candidate);
  let sum = 0;
  for (let r = 0, c = 0, rowsUsed = 0, columnsUsed = 0; r < rows.length && c < columns.length;) {
    const pairCount = Math.min(rows[r][1] - rowsUsed, columns[c][1] - columnsUsed);
    sum += pairCount * Math.min(rows[r][0], columns[c][0]);
    rowsUsed += pairCount;
    columnsUsed += pairCount;
    if (rowsUsed === rows[r][1]) [r, rowsUsed] = [r + 1, 0];
    if (columnsUsed === columns[c][1]) [c, columnsUsed] = [c + 1, 0];
  }
  return sum;
}

import { StableSum } from '../entropy.ts';
import { transposeTable } from '../../collections/sparse-operations.ts';
import type { SparseTable } from '../../collections/sparse-table.ts';
import { memoize } from './memoize.ts';
import type { WeightedContingency, PartitionSizes } from './weighted-contingency.ts';

export function computePurity({ documentCount, table, candidate }: WeightedContingency): number {
  return sumRowMaxima(transposeTable(table), candidate) / documentCount;
}

export function computeInversePurity({ documentCount, table, reference }: WeightedContingency): number {
  return sumRowMaxima(table, reference) / documentCount;
}

function sumRowMaxima({ rowCount, offsets, counts }: SparseTable, rows: PartitionSizes): number {
  let sum = 0;
  for (let row = 0; row < rowCount; row++) {
    let maxCount = 0;
    for (let cellIndex = offsets[row], end = offsets[row + 1]; cellIndex < end; cellIndex++)
      maxCount = Math.max(maxCount, counts[cellIndex]);
    sum += maxCount * rows.multiplicities[row];
  }
  return sum;
}

/** Bagga and Baldwin (1998): each document's precision and recall, averaged. */
const computeBCubed = memoize((contingency: WeightedContingency): { precision: number; recall: number } => {
  const { documentCount, table, multiplicities, reference, candidate } = contingency;
  const precision = new StableSum();
  const recall = new StableSum();
  for (let row = 0; row < table.rowCount; row++) {
    for (let cellIndex = table.offsets[row], end = table.offsets[row + 1]; cellIndex < end; cellIndex++) {
      const square = multiplicities[cellIndex] * table.counts[cellIndex] * table.counts[cellIndex];
      precision.add(square / candidate.sizes[table.columns[cellIndex]]);
      recall.add(square / reference.sizes[row]);
    }
  }
  return { precision: precision.value / documentCount, recall: recall.value / documentCount };
});

export function computeBCubedPrecision(contingency: WeightedContingency): number {
  return computeBCubed(contingency).precision;
}

export function computeBCubedRecall(contingency: WeightedContingency): number {
  return computeBCubed(contingency).recall;
}

export function computeBCubedF1(contingency: WeightedContingency): number {
  const { precision, recall } = computeBCubed(contingency);
  return (2 * precision * recall) / (precision + recall);
}

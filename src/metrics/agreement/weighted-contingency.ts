import { sumCells } from '../../collections/sparse-operations.ts';
import { getColumnTotals, getRowTotals, toCells, type SparseTable } from '../../collections/sparse-table.ts';
import { getMargins, NO_NOISE, sumCounts, type Contingency } from './contingency.ts';
import { memoize } from './memoize.ts';

/** Entry `i` represents `multiplicities[i]` groups of `sizes[i]` documents each. An empty group has multiplicity 0. */
export interface PartitionSizes {
  readonly sizes: Float64Array;
  readonly multiplicities: Float64Array;
}

/**
 * The input of every agreement metric: a contingency table whose cells and groups have multiplicities. Equivalent noise
 * singletons are stored once, so the cost of a score does not depend on the number of noise documents.
 */
export interface WeightedContingency {
  readonly documentCount: number;
  readonly table: SparseTable;
  /** The number of identical cells that each stored cell represents. */
  readonly multiplicities: Float64Array;
  readonly reference: PartitionSizes;
  readonly candidate: PartitionSizes;
  /** As in `Contingency`. Rows and columns keep their indexes; those of singletons follow them. */
  readonly columnByRow: Int32Array | null;
}

/** Shared by small tables, for which allocating the multiplicities would take longer than scoring. */
const ONES = new Float64Array(2 ** 12).fill(1);

export const toWeightedContingency = memoize((contingency: Contingency): WeightedContingency => {
  const { table, documentCount, noise, noiseRow, noiseColumn, columnByRow } = contingency;
  if (noise === 'AS_SINGLETONS' && (noiseRow !== NO_NOISE || noiseColumn !== NO_NOISE))
    return splitNoiseIntoSingletons(contingency);
  const cellCount = table.counts.length;
  const multiplicities = cellCount <= ONES.length ? ONES.subarray(0, cellCount) : new Float64Array(cellCount).fill(1);
  return {
    documentCount,
    table,
    multiplicities,
    reference: toPartitionSizes(getRowTotals(table)),
    candidate: toPartitionSizes(getColumnTotals(table)),
    columnByRow,
  };
});

export function countGroups({ multiplicities }: PartitionSizes): number {
  return sumCounts(multiplicities);
}

/** The number of groups of each size, by descending size. */
export const getSizeHistogram = memoize(
  ({ sizes, multiplicities }: PartitionSizes): (readonly [size: number, groups: number])[] => {
    const groups = new Map<number, number>();
    for (let group = 0; group < sizes.length; group++) {
      if (multiplicities[group] > 0) groups.set(sizes[group], (groups.get(sizes[group]) ?? 0) + multiplicities[group]);
    }
    return [...groups].sort(([left], [right]) => right - left);
  },
);

/** Whether both sides are the same partition up to renaming, that is each group has exactly one non-zero cell. */
export function areIdentical({ multiplicities, reference, candidate }: WeightedContingency): boolean {
  const groupCount = countGroups(reference);
  return groupCount === countGroups(candidate) && groupCount === sumCounts(multiplicities);
}

/** Division with the convention that a score whose denominator is 0 is 0. */
export function divideOrZero(numerator: number, denominator: number): number {
  return denominator === 0 ? 0 : numerator / denominator;
}

function toPartitionSizes(sizes: Float64Array): PartitionSizes {
  const multiplicities = new Float64Array(sizes.length);
  for (let group = 0; group < sizes.length; group++) if (sizes[group] > 0) multiplicities[group] = 1;
  return { sizes, multiplicities };
}

/** Copies `sizes`, padded with empty groups to `length`, and sets the size of `noiseGroup` to 0. */
function padPartition(sizes: Float64Array, noiseGroup: number, length: number): PartitionSizes {
  const padded = new Float64Array(length);
  padded.set(sizes);
  if (noiseGroup !== NO_NOISE) padded[noiseGroup] = 0;
  return toPartitionSizes(padded);
}

function addSingletons({ sizes, multiplicities }: PartitionSizes, group: number, count: number): number {
  sizes[group] = 1;
  multiplicities[group] = count;
  return group;
}

/** Replaces each cell of a noise group by a new group of size 1 whose multiplicity is the cell's count. */
function splitNoiseIntoSingletons({
  table,
  documentCount,
  noiseRow,
  noiseColumn,
  columnByRow,
}: Contingency): WeightedContingency {
  const { rowSizes, columnSizes } = getMargins(table);
  const groupCount = table.rowCount + table.columnCount;
  const reference = padPartition(rowSizes, noiseRow, groupCount);
  const candidate = padPartition(columnSizes, noiseColumn, groupCount);

  const { rows } = toCells(table);
  const columns = table.columns.slice();
  const counts = table.counts.slice();
  for (let index = 0; index < counts.length; index++) {
    const row = rows[index];
    const column = columns[index];
    if (row === noiseRow) rows[index] = addSingletons(reference, table.rowCount + column, counts[index]);
    if (column === noiseColumn) columns[index] = addSingletons(candidate, table.columnCount + row, counts[index]);
    if (row === noiseRow || column === noiseColumn) counts[index] = 1;
  }

  const split = sumCells([{ rows, columns, counts }], groupCount, groupCount);
  const splitRows = toCells(split).rows;
  const multiplicities = new Float64Array(splitRows.length);
  for (let index = 0; index < multiplicities.length; index++) {
    multiplicities[index] = Math.max(
      reference.multiplicities[splitRows[index]],
      candidate.multiplicities[split.columns[index]],
    );
  }
  return { documentCount, table: split, multiplicities, reference, candidate, columnByRow };
}

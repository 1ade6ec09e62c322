import { toCells, type SparseTable } from '../../collections/sparse-table.ts';
import { solveLinearAssignment } from './linear-assignment.ts';
import { getMargins, type Contingency } from './contingency.ts';
import { memoize } from './memoize.ts';

export interface ContingencyCell {
  readonly row: number;
  readonly column: number;
  readonly count: number;
  /** count / the column's total */
  readonly precision: number;
  /** count / the row's total */
  readonly recall: number;
}

/** Indexes into the cell arrays of a contingency table. `getCell` reads one cell. */
export type CellList = Int32Array;

export const getCellRows = memoize((table: SparseTable): Int32Array => toCells(table).rows);

export function getCell({ table }: Contingency, cellIndex: number): ContingencyCell {
  const { rowSizes, columnSizes } = getMargins(table);
  const row = getCellRows(table)[cellIndex];
  const column = table.columns[cellIndex];
  const count = table.counts[cellIndex];
  return { row, column, count, precision: count / columnSizes[column], recall: count / rowSizes[row] };
}

/** The non-zero cells of the table, or of one `row` or `column`, by descending count, then by row and column. */
export function listCells(
  { table }: Contingency,
  { row, column }: { readonly row?: number | null; readonly column?: number | null } = {},
): CellList {
  if (row == null && column == null) return listAllCells(table);
  if (row != null && row >= table.rowCount) return new Int32Array(0);
  const [start, end] = row == null ? [0, table.counts.length] : [table.offsets[row], table.offsets[row + 1]];
  const cellIndexes: number[] = [];
  for (let cellIndex = start; cellIndex < end; cellIndex++)
    if (column == null || table.columns[cellIndex] === column) cellIndexes.push(cellIndex);
  return sortBySizeDescending(cellIndexes, table.counts);
}

/**
 * The non-zero cells of the table's matching, by descending count: those of equal names for `BY_NAME`, else those of
 * the one-to-one matching with the most documents. Noise is matched only under `AS_CLUSTER`.
 */
export const listMatches = memoize(({ table, noise, noiseRow, noiseColumn, columnByRow }: Contingency): CellList => {
  const rows = getCellRows(table);
  if (columnByRow)
    return listAllCells(table).filter((cellIndex) => columnByRow[rows[cellIndex]] === table.columns[cellIndex]);
  const weights =
    noise === 'AS_SINGLETONS'
      ? table.counts.map((count, cellIndex) =>
          rows[cellIndex] === noiseRow || table.columns[cellIndex] === noiseColumn ? 0 : count,
        )
      : table.counts;
  return sortBySizeDescending(solveLinearAssignment(table, weights), table.counts);
});

const listAllCells = memoize(({ counts }: SparseTable): CellList => {
  return sortBySizeDescending(
    new Int32Array(counts.length).map((_, cellIndex) => cellIndex),
    counts,
  );
});

/**
 * Stable sort of `indexes` by descending `sizes[index]`. It is a counting sort, because N documents allow at most √(2N)
 * distinct sizes.
 */
export function sortBySizeDescending(indexes: Int32Array | readonly number[], sizes: Float64Array): Int32Array {
  const nextOffsets = new Map<number, number>();
  for (const index of indexes) nextOffsets.set(sizes[index], (nextOffsets.get(sizes[index]) ?? 0) + 1);
  let start = 0;
  for (const [size, count] of [...nextOffsets].sort(([left], [right]) => right - left)) {
    nextOffsets.set(size, start);
    start += count;
  }
  const sorted = new Int32Array(indexes.length);
  for (const index of indexes) {
    const offset = nextOffsets.get(sizes[index])!;
    sorted[offset] = index;
    nextOffsets.set(sizes[index], offset + 1);
  }
  return sorted;
}

/** The indexes of the non-empty groups, by descending size. */
export function listGroupsBySize(sizes: Float64Array): Int32Array {
  return sortBySizeDescending(
    [...sizes.keys()].filter((group) => sizes[group] > 0),
    sizes,
  );
}

/** Cells in any order. A cell may repeat, and a count may be negative. */
export interface Cells {
  readonly rows: Int32Array;
  readonly columns: Int32Array;
  readonly counts: Float64Array;
}

/**
 * Counts in compressed sparse row format: the cells of row `r` are at `offsets[r]` up to `offsets[r + 1]`, by
 * ascending column, and none is 0. Rows and columns may be empty.
 */
export interface SparseTable {
  readonly rowCount: number;
  readonly columnCount: number;
  readonly offsets: Int32Array;
  readonly columns: Int32Array;
  readonly counts: Float64Array;
}

export function allocateCells(length: number): Cells {
  return { rows: new Int32Array(length), columns: new Int32Array(length), counts: new Float64Array(length) };
}

export function toCells(table: SparseTable): Cells {
  const { offsets, columns, counts } = table;
  const rows = new Int32Array(columns.length);
  for (let row = 0; row < table.rowCount; row++) {
    for (let index = offsets[row], end = offsets[row + 1]; index < end; index++) rows[index] = row;
  }
  return { rows, columns, counts };
}

export function getCount(table: SparseTable, row: number, column: number): number {
  if (row >= table.rowCount) return 0;
  const index = findCellIndex(table, row, column);
  return index < table.offsets[row + 1] && table.columns[index] === column ? table.counts[index] : 0;
}

/** Returns the index at which a cell is stored, or would be inserted. */
function findCellIndex({ offsets, columns }: SparseTable, row: number, column: number): number {
  return findLowerBound(columns, column, offsets[row], offsets[row + 1]);
}

/** Returns the first index in `[start, end)` at which the ascending `values` are at least `value`, or else `end`. */
export function findLowerBound(
  values: Int32Array,
  value: number,
  start: number = 0,
  end: number = values.length,
): number {
  let low = start;
  for (let high = end; low < high;) {
    const middle = (low + high) >>> 1;
    if (values[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The columns in which a row has a count. */
export function getRowColumns(table: SparseTable, row: number): Int32Array {
  return row < table.rowCount ? table.columns.subarray(table.offsets[row], table.offsets[row + 1]) : new Int32Array(0);
}

/** A row's counts, in the order of `getRowColumns`. */
export function getRowCounts({ offsets, counts }: SparseTable, row: number): Float64Array {
  return counts.subarray(offsets[row], offsets[row + 1]);
}

export function getRowTotals({ rowCount, offsets, counts }: SparseTable): Float64Array {
  const totals = new Float64Array(rowCount);
  for (let row = 0; row < rowCount; row++) {
    for (let index = offsets[row], end = offsets[row + 1]; index < end; index++) totals[row] += counts[index];
  }
  return totals;
}

export function getColumnTotals({ columnCount, columns, counts }: SparseTable): Float64Array {
  const totals = new Float64Array(columnCount);
  for (let index = 0; index < columns.length; index++) totals[columns[index]] += counts[index];
  return totals;
}

export function getByteSize(table: SparseTable): number {
  return table.offsets.byteLength + table.columns.byteLength + table.counts.byteLength;
}

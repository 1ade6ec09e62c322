// Builds sparse tables from cells and from other tables. Each `…InSteps` function is resumable.
import { forEachRangeInSteps, runToCompletion, type Steps } from '../common/steps.ts';
import { findLowerBound, getRowColumns, getRowCounts, type Cells, type SparseTable } from './sparse-table.ts';

const CELLS_PER_STEP = 1 << 17;
const CELLS_PER_CACHE_BLOCK = 1 << 14;
/** A row that is sparser than this is sorted by comparisons instead of through a bitmap of its columns. */
const MAX_BITMAP_WORDS_PER_CELL = 32;

/** Returns the sum of `parts`, in about linear time in their cells and in `rowCount + columnCount`. */
export function sumCells(parts: readonly Cells[], rowCount: number, columnCount: number): SparseTable {
  return runToCompletion(sumCellsInSteps(parts, rowCount, columnCount));
}

export function* sumCellsInSteps(parts: readonly Cells[], rowCount: number, columnCount: number): Steps<SparseTable> {
  return yield* sortAndMergeRowsInSteps(yield* groupByRowInSteps(parts, rowCount, columnCount));
}

/** Returns the sum of two tables with equal dimensions. */
export function* addTablesInSteps(left: SparseTable, right: SparseTable): Steps<SparseTable> {
  const offsets = new Int32Array(left.rowCount + 1);
  const columns = new Int32Array(left.columns.length + right.columns.length);
  const sum = { ...left, offsets, columns, counts: new Float64Array(columns.length) };
  yield* forEachRowRangeInSteps(left, (start, end) => {
    for (let row = start; row < end; row++) addRow(left, right, sum, row);
  });
  return truncateCells(sum);
}

/** Returns a table whose row `i` is row `rows[i]` of `table`. */
export function selectRows(table: SparseTable, rows: Int32Array): SparseTable {
  return runToCompletion(selectRowsInSteps(table, rows));
}

export function* selectRowsInSteps(table: SparseTable, rows: Int32Array): Steps<SparseTable> {
  const offsets = new Int32Array(rows.length + 1);
  rows.forEach((row, i) => (offsets[i + 1] = offsets[i] + table.offsets[row + 1] - table.offsets[row]));
  const columns = new Int32Array(offsets[rows.length]);
  const counts = new Float64Array(columns.length);
  const selected = { rowCount: rows.length, columnCount: table.columnCount, offsets, columns, counts };
  yield* forEachRowRangeInSteps(selected, (start, end) => {
    for (let index = start; index < end; index++) {
      columns.set(getRowColumns(table, rows[index]), offsets[index]);
      counts.set(getRowCounts(table, rows[index]), offsets[index]);
    }
  });
  return selected;
}

export function transposeTable(table: SparseTable): SparseTable {
  return runToCompletion(transposeInSteps(table));
}

/** Fills the result one range of its rows at a time, so that the writes stay within the CPU cache. */
export function* transposeInSteps(table: SparseTable): Steps<SparseTable> {
  const { rowCount, offsets, columns, counts } = table;
  const transposed = yield* allocateTableInSteps([columns], table.columnCount, rowCount);
  const { columns: targetColumns, counts: targetCounts } = transposed;
  const [nextSource, nextTarget] = [offsets.slice(), transposed.offsets.slice()];
  const copyColumns = (_: number, endColumn: number): void => {
    for (let row = 0; row < rowCount; row++) {
      let index = nextSource[row];
      for (const rowEnd = offsets[row + 1]; index < rowEnd && columns[index] < endColumn; index++) {
        const target = nextTarget[columns[index]]++;
        targetColumns[target] = row;
        targetCounts[target] = counts[index];
      }
      nextSource[row] = index;
    }
  };
  // Each range visits every row, so it must have more cells than there are rows to keep the time linear.
  yield* forEachRowRangeInSteps(transposed, copyColumns, Math.max(CELLS_PER_CACHE_BLOCK, 2 * rowCount));
  return transposed;
}

/** A step does not split a row, so it may exceed `cellsPerStep` by one row's cells. */
export function* forEachRowRangeInSteps(
  { rowCount, offsets }: SparseTable,
  visit: (start: number, end: number) => void,
  cellsPerStep: number = CELLS_PER_STEP,
): Steps<void> {
  for (let start = 0, end = 0; start < rowCount; start = end) {
    if (start > 0) yield;
    end = findLowerBound(offsets, offsets[start] + cellsPerStep, start + 1, rowCount);
    visit(start, end);
  }
}

/** Returns a table whose cells have the row indexes in `parts`, with only its offsets filled. */
function* allocateTableInSteps(
  parts: readonly Int32Array[],
  rowCount: number,
  columnCount: number,
): Steps<SparseTable> {
  const offsets = new Int32Array(rowCount + 1);
  for (const rows of parts) {
    if (parts.length > 1) yield;
    yield* forEachRangeInSteps(rows.length, CELLS_PER_STEP, (start, end) => countRowCells(rows, start, end, offsets));
  }
  for (let row = 0; row < rowCount; row++) offsets[row + 1] += offsets[row];
  const [columns, counts] = [new Int32Array(offsets[rowCount]), new Float64Array(offsets[rowCount])];
  return { rowCount, columnCount, offsets, columns, counts };
}

function countRowCells(rows: Int32Array, start: number, end: number, offsets: Int32Array): void {
  for (let index = start; index < end; index++) offsets[rows[index] + 1]++;
}

/** A counting sort. The cells of each row of the result are unsorted, and may repeat. */
function* groupByRowInSteps(parts: readonly Cells[], rowCount: number, columnCount: number): Steps<SparseTable> {
  const table = yield* allocateTableInSteps(
    parts.map(({ rows }) => rows),
    rowCount,
    columnCount,
  );
  const next = table.offsets.slice();
  for (const part of parts) {
    if (parts.length > 1) yield;
    yield* forEachRangeInSteps(part.rows.length, CELLS_PER_STEP, (start, end) =>
      scatterCells(part, start, end, table, next),
    );
  }
  return table;
}

/** `next` is the index in `table` of each row's next cell. */
function scatterCells(cells: Cells, start: number, end: number, table: SparseTable, next: Int32Array): void {
  const { rows, columns, counts } = cells;
  const { columns: targetColumns, counts: targetCounts } = table;
  for (let index = start; index < end; index++) {
    const target = next[rows[index]]++;
    targetColumns[target] = columns[index];
    targetCounts[target] = counts[index];
  }
}

/** Sorts each row by column, sums repeated cells and removes zeros. It overwrites the cells of `table`. */
function* sortAndMergeRowsInSteps(table: SparseTable): Steps<SparseTable> {
  const { offsets, columns, counts, columnCount } = table;
  const merged = new Int32Array(offsets.length);
  // Both are all 0 between rows.
  const [sums, bitmap] = [new Float64Array(columnCount), new Int32Array(Math.ceil(columnCount / 32))];
  yield* forEachRowRangeInSteps(table, (startRow, endRow) => {
    for (let row = startRow; row < endRow; row++) {
      const [start, end] = [offsets[row], offsets[row + 1]];
      addToSums(columns, counts, start, end, sums);
      let sortedEnd = end;
      if (bitmap.length <= MAX_BITMAP_WORDS_PER_CELL * (end - start))
        sortedEnd = sortDistinct(columns, start, end, bitmap);
      else if (end - start > 1) columns.subarray(start, end).sort();
      merged[row + 1] = takeSums(table, start, sortedEnd, merged[row], sums);
    }
  });
  return truncateCells({ ...table, offsets: merged });
}

function addToSums(columns: Int32Array, counts: Float64Array, start: number, end: number, sums: Float64Array): void {
  for (let index = start; index < end; index++) sums[columns[index]] += counts[index];
}

/** Overwrites `values` from `start` with the distinct ones in `[start, end)`, ascending, and returns where they end. */
function sortDistinct(values: Int32Array, start: number, end: number, bitmap: Int32Array): number {
  for (let index = start; index < end; index++) bitmap[values[index] >> 5] |= 1 << (values[index] & 31);
  let target = start;
  for (let word = 0; word < bitmap.length; word++) {
    for (let bits = bitmap[word]; bits !== 0; bits &= bits - 1)
      values[target++] = 32 * word + 31 - Math.clz32(bits & -bits);
    bitmap[word] = 0;
  }
  return target;
}

/** Moves the nonzero `sums` of the columns in `[start, end)` to the cells from `target`, and returns where they end. */
function takeSums(
  { columns, counts }: SparseTable,
  start: number,
  end: number,
  target: number,
  sums: Float64Array,
): number {
  for (let index = start; index < end; index++) {
    const column = columns[index];
    if (sums[column] === 0) continue;
    columns[target] = column;
    counts[target++] = sums[column];
    sums[column] = 0;
  }
  return target;
}

/** Writes `row` of `sum`, whose earlier rows must be complete. */
function addRow(left: SparseTable, right: SparseTable, sum: SparseTable, row: number): void {
  const [leftEnd, rightEnd] = [left.offsets[row + 1], right.offsets[row + 1]];
  let target = sum.offsets[row];
  for (let i = left.offsets[row], j = right.offsets[row]; i < leftEnd || j < rightEnd;) {
    const leftColumn = i < leftEnd ? left.columns[i] : sum.columnCount;
    const rightColumn = j < rightEnd ? right.columns[j] : sum.columnCount;
    const column = Math.min(leftColumn, rightColumn);
    const count = (leftColumn === column ? left.counts[i++] : 0) + (rightColumn === column ? right.counts[j++] : 0);
    if (count === 0) continue;
    sum.columns[target] = column;
    sum.counts[target++] = count;
  }
  sum.offsets[row + 1] = target;
}

/** Frees the capacity beyond the last row. */
function truncateCells(table: SparseTable): SparseTable {
  const { rowCount, offsets, columns, counts } = table;
  const length = offsets[rowCount];
  return length === columns.length
    ? table
    : { ...table, columns: columns.slice(0, length), counts: counts.slice(0, length) };
}

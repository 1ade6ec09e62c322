// Builds sparse tables from cells and from other tables. Each `…InSteps` function is resumable.
import { forEachRange, runToCompletion, type Steps } from '../common/steps.ts';
import { findLowerBound, getRowColumns, getRowCounts, type Cells, type SparseTable } from './sparse-table.ts';

const CELLS_PER_STEP = 1 << 17;
const CELLS_PER_CACHE_BLOCK = 1 << 14;

/** Returns the sum of `parts`, in time linear in their cells and in `rowCount + columnCount`. */
export function sumCells(parts: readonly Cells[], rowCount: number, columnCount: number): SparseTable {
  return runToCompletion(sumCellsInSteps(parts, rowCount, columnCount));
}

export function* sumCellsInSteps(parts: readonly Cells[], rowCount: number, columnCount: number): Steps<SparseTable> {
  const byColumn = yield* sortByColumn(parts, rowCount, columnCount);
  return yield* mergeDuplicates(yield* transposeUnsorted(byColumn));
}

/** Returns the sum of two tables with equal dimensions. */
export function* addTablesInSteps(left: SparseTable, right: SparseTable): Steps<SparseTable> {
  const offsets = new Int32Array(left.rowCount + 1);
  const columns = new Int32Array(left.columns.length + right.columns.length);
  const sum = { ...left, offsets, columns, counts: new Float64Array(columns.length) };
  yield* forEachRowRange(left, (start, end) => {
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
  yield* forEachRowRange(selected, (start, end) => {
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
  const transposed = yield* allocateTranspose([columns], rowCount, table.columnCount);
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
  yield* forEachRowRange(transposed, copyColumns, Math.max(CELLS_PER_CACHE_BLOCK, 2 * rowCount));
  return transposed;
}

/** Returns a table that shares the arrays of `cells`, or undefined unless they are nonzero, distinct and sorted. */
export function* wrapSortedCells(cells: Cells, rowCount: number, columnCount: number): Steps<SparseTable | undefined> {
  const { rows, columns, counts } = cells;
  for (let start = 0; start < rows.length; start += CELLS_PER_STEP) {
    if (start > 0) yield;
    if (!isSortedRange(cells, start, Math.min(rows.length, start + CELLS_PER_STEP))) return undefined;
  }
  const offsets = new Int32Array(rowCount + 1);
  for (let row = 1; row <= rowCount; row++) offsets[row] = findLowerBound(rows, row, offsets[row - 1]);
  return { rowCount, columnCount, offsets, columns, counts };
}

/** A step does not split a row, so it may exceed `cellsPerStep` by one row's cells. */
export function* forEachRowRange(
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

/** Returns the transpose of a table whose cells have the given column indexes, with only its offsets filled. */
function* allocateTranspose(parts: readonly Int32Array[], rowCount: number, columnCount: number): Steps<SparseTable> {
  const offsets = new Int32Array(columnCount + 1);
  for (const columns of parts) {
    if (parts.length > 1) yield;
    yield* forEachRange(columns.length, CELLS_PER_STEP, (start, end) => {
      for (let index = start; index < end; index++) offsets[columns[index] + 1]++;
    });
  }
  for (let column = 0; column < columnCount; column++) offsets[column + 1] += offsets[column];
  const [columns, counts] = [new Int32Array(offsets[columnCount]), new Float64Array(offsets[columnCount])];
  return { rowCount: columnCount, columnCount: rowCount, offsets, columns, counts };
}

/** A counting sort. The result is the transposed table, but its rows are unsorted and may contain duplicates. */
function* sortByColumn(parts: readonly Cells[], rowCount: number, columnCount: number): Steps<SparseTable> {
  const sorted = yield* allocateTranspose(
    parts.map(({ columns }) => columns),
    rowCount,
    columnCount,
  );
  const { columns: targetColumns, counts: targetCounts } = sorted;
  const next = sorted.offsets.slice();
  for (const { rows, columns, counts } of parts) {
    if (parts.length > 1) yield;
    yield* forEachRange(columns.length, CELLS_PER_STEP, (start, end) => {
      for (let index = start; index < end; index++) {
        const target = next[columns[index]]++;
        targetColumns[target] = rows[index];
        targetCounts[target] = counts[index];
      }
    });
  }
  return sorted;
}

/** Unlike `transposeInSteps`, it accepts rows whose cells are in any order. */
function* transposeUnsorted(table: SparseTable): Steps<SparseTable> {
  const { offsets, columns, counts } = table;
  const transposed = yield* allocateTranspose([columns], table.rowCount, table.columnCount);
  const { columns: targetColumns, counts: targetCounts } = transposed;
  const next = transposed.offsets.slice();
  yield* forEachRowRange(table, (start, end) => {
    for (let row = start; row < end; row++) {
      for (let index = offsets[row], rowEnd = offsets[row + 1]; index < rowEnd; index++) {
        const target = next[columns[index]]++;
        targetColumns[target] = row;
        targetCounts[target] = counts[index];
      }
    }
  });
  return transposed;
}

/** Sums adjacent cells with the same column and removes zeros. It overwrites the cells of `table`. */
function* mergeDuplicates(table: SparseTable): Steps<SparseTable> {
  const { offsets, columns, counts } = table;
  const mergedOffsets = new Int32Array(offsets.length);
  yield* forEachRowRange(table, (start, end) => {
    for (let row = start, target = mergedOffsets[start]; row < end; row++) {
      for (let index = offsets[row], rowEnd = offsets[row + 1]; index < rowEnd;) {
        const column = columns[index];
        let count = 0;
        while (index < rowEnd && columns[index] === column) count += counts[index++];
        if (count === 0) continue;
        columns[target] = column;
        counts[target++] = count;
      }
      mergedOffsets[row + 1] = target;
    }
  });
  return truncateCells({ ...table, offsets: mergedOffsets });
}

/** Whether each cell in `[start, end)` is nonzero and follows the previous cell in row-major order. */
function isSortedRange({ rows, columns, counts }: Cells, start: number, end: number): boolean {
  for (let index = start; index < end; index++) {
    if (counts[index] === 0) return false;
    if (index > 0 && (rows[index] - rows[index - 1] || columns[index] - columns[index - 1]) <= 0) return false;
  }
  return true;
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

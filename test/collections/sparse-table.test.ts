import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import {
  addTablesInSteps,
  selectRows,
  sumCells,
  sumCellsInSteps,
  transposeInSteps,
  transposeTable,
} from '../../src/collections/sparse-operations.ts';
import { getCount, toCells } from '../../src/collections/sparse-table.ts';

const [ROWS, COLUMNS] = [4, 6];
const cellLists = fc.array(fc.tuple(fc.nat(ROWS - 1), fc.nat(COLUMNS - 1), fc.integer({ min: -2, max: 2 })), {
  maxLength: 30,
});

function createTable(...lists: number[][][]) {
  const parts = lists.map((cells) => ({
    rows: Int32Array.from(cells, (cell) => cell[0]),
    columns: Int32Array.from(cells, (cell) => cell[1]),
    counts: Float64Array.from(cells, (cell) => cell[2]),
  }));
  return sumCells(parts, ROWS, COLUMNS);
}

function createDenseMatrix(rowCount: number, columnCount: number, getValue: (row: number, column: number) => number) {
  return Array.from({ length: rowCount }, (_, row) =>
    Array.from({ length: columnCount }, (_, column) => getValue(row, column)),
  );
}

function runSteps<T>(steps: Generator<void, T>) {
  for (let stepCount = 1; ; stepCount++) {
    const { done, value } = steps.next();
    if (done) return { table: value, stepCount };
  }
}

test('sums, transposes and selected rows equal those of a dense matrix, and contain no zero', async () => {
  const property = fc.property(cellLists, cellLists, (left, right) => {
    const expected = createDenseMatrix(ROWS, COLUMNS, (row, column) =>
      [...left, ...right].reduce((sum, cell) => sum + (cell[0] === row && cell[1] === column ? cell[2] : 0), 0),
    );
    const added = runSteps(addTablesInSteps(createTable(left), createTable(right))).table;
    for (const table of [createTable(left, right), added]) {
      const [transposed, selected] = [transposeTable(table), selectRows(table, Int32Array.of(3, 0))];
      expect(createDenseMatrix(ROWS, COLUMNS, (row, column) => getCount(table, row, column))).toEqual(expected);
      expect(createDenseMatrix(ROWS, COLUMNS, (row, column) => getCount(transposed, column, row))).toEqual(expected);
      expect(createDenseMatrix(2, COLUMNS, (row, column) => getCount(selected, row, column))).toEqual([
        expected[3],
        expected[0],
      ]);
      expect(table.counts).toHaveLength(expected.flat().filter(Boolean).length);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test('the cells of a sum are sorted, distinct and nonzero, in dense and in very sparse rows', async () => {
  const property = fc.property(cellLists, fc.constantFrom(1, 31, 200, 20_000), (list, stride) => {
    const [rows, columns, counts] = [0, 1, 2].map((field) => list.map((cell) => cell[field]));
    const cells = {
      rows: Int32Array.from(rows),
      columns: Int32Array.from(columns, (column) => stride * column),
      counts: Float64Array.from(counts),
    };
    const sum = toCells(sumCells([cells], ROWS, stride * COLUMNS));
    const expected = createDenseMatrix(ROWS, COLUMNS, (row, column) =>
      list.reduce((total, cell) => total + (cell[0] === row && cell[1] === column ? cell[2] : 0), 0),
    ).flatMap((values, row) => values.map((count, column) => [row, stride * column, count]));
    const actual = Array.from(sum.rows, (row, index) => [row, sum.columns[index], sum.counts[index]]);
    expect(actual).toEqual(expected.filter((cell) => cell[2] !== 0));
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a large table is summed, transposed and added in several steps', () => {
  const [rowCount, columnCount] = [301, 1000];
  // The sizes are coprime, so each cell occurs exactly twice, with the count `row + 1`.
  const indexes = new Int32Array(2 * rowCount * columnCount).map((_, index) => index);
  const rows = indexes.map((index) => index % rowCount);
  const cells = {
    rows,
    columns: indexes.map((index) => index % columnCount),
    counts: Float64Array.from(rows, (row) => row + 1),
  };
  const sum = runSteps(sumCellsInSteps([cells], rowCount, columnCount));
  const transposed = runSteps(transposeInSteps(sum.table));
  const doubled = runSteps(addTablesInSteps(sum.table, sum.table));

  const isCorrect = ([row, column]: number[]) =>
    getCount(transposed.table, column, row) === 2 * (row + 1) && getCount(doubled.table, row, column) === 4 * (row + 1);
  expect(indexes.every((index) => isCorrect([index % rowCount, index % columnCount]))).toBe(true);
  for (const { table, stepCount } of [sum, transposed, doubled]) {
    expect(table.counts.length).toBe(rowCount * columnCount);
    expect(stepCount).toBeGreaterThan(2);
  }
});

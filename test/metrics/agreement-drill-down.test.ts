import { describe, expect, test } from '@jest/globals';
import { randomInt, randomLcg } from 'd3-random';
import * as fc from 'fast-check';
import {
  getCell,
  listCells,
  listMatches,
  buildMatrix,
  listMerges,
  scoreAgreement,
  listSplits,
  listSuspectTiers,
} from '../../src/metrics/agreement/index.ts';
import { contingencyOfLabels } from '../../src/metrics/index.ts';
import {
  comparisons,
  buildContingency,
  buildDenseContingency,
  assertProperty,
  compareNaively,
  expectedError,
} from './agreement-tables.ts';

const readCells = (contingency, list) => Array.from(list, (cellIndex) => getCell(contingency, cellIndex));
const sum = (values) => values.reduce((total, value) => total + value, 0);
const toIndexedCell = ({ reference, candidate, count, precision, recall }) => ({
  row: Number(reference),
  column: Number(candidate),
  count,
  precision,
  recall,
});
const fractions = fc.constantFrom(0, 0.2, 0.25, 0.5, 0.8, 1);

test('cells equal the naive reference, for the table, a row, a column or both', async () => {
  const groups = fc.option(fc.nat(9), { freq: 2 });
  await assertProperty(
    [comparisons, groups, groups],
    (comparison, row, column) => {
      const contingency = buildContingency(comparison);
      const expected = compareNaively(comparison)
        .cells.map(toIndexedCell)
        .filter((cell) => cell.row === (row ?? cell.row) && cell.column === (column ?? cell.column));
      expect(readCells(contingency, listCells(contingency, { row, column }))).toEqual(expected);
    },
    300,
  );
});

describe('matches', () => {
  test('are one to one, in the order of cells, and cover as many documents as the naive matching', async () => {
    await assertProperty(
      [comparisons],
      (comparison) => {
        const contingency = buildContingency(comparison);
        const cellIndexes = listMatches(contingency);
        const matches = readCells(contingency, cellIndexes);
        expect(cellIndexes).toEqual(listCells(contingency).filter((cellIndex) => cellIndexes.includes(cellIndex)));
        expect(new Set(matches.map((cell) => cell.row)).size).toBe(matches.length);
        expect(new Set(matches.map((cell) => cell.column)).size).toBe(matches.length);
        expect(sum(matches.map((cell) => cell.count))).toBe(compareNaively(comparison).matchedCount());
        const noiseCells = matches.filter(
          (cell) => cell.row === comparison.referenceNoise || cell.column === comparison.candidateNoise,
        );
        if (comparison.noise !== 'AS_CLUSTER') expect(noiseCells).toEqual([]);
      },
      500,
    );
  });

  test('omit the largest cell if that gains one document in billions', () => {
    const contingency = buildDenseContingency([
      [2e9 - 1, 1e9],
      [1e9, 0],
    ]);
    expect(readCells(contingency, listMatches(contingency))).toMatchObject([
      { row: 0, column: 1 },
      { row: 1, column: 0 },
    ]);
  });

  test('find a gain of one document at the end of a long, shuffled chain of ties', () => {
    // Row i overlaps columns i and i + 1 equally. The last row overlaps only its own column, and column 0 only row 0.
    const length = 20_000;
    const shuffled = Array.from({ length }, (_, i) => (i * 7919) % length);
    const pairs = shuffled.flatMap((i) =>
      i + 1 < length
        ? [
            [i, i + 1],
            [i, i],
          ]
        : [[i, i]],
    );
    const contingency = contingencyOfLabels(
      pairs.map(([row]) => row),
      pairs.map(([, column]) => column),
    );
    expect(listMatches(contingency)).toHaveLength(length);
  });

  test('find a planted optimum among near ties', () => {
    // No cell exceeds its row's value plus its column's, and the diagonal attains that bound, so it is optimal by
    // duality.
    const draw = randomInt.source(randomLcg(0.25));
    const size = 200;
    const [rowValues, columnValues] = [0, 1].map(() => Array.from({ length: size }, draw(3, 1000)));
    const slack = draw(1, 3);
    const counts = rowValues.map((u, row) => columnValues.map((v, column) => u + v - (row === column ? 0 : slack())));
    const accuracy = scoreAgreement(buildDenseContingency(counts), { metric: 'ACCURACY' });
    expect(accuracy).toBe((sum(rowValues) + sum(columnValues)) / sum(counts.flat()));
  });
});

describe('matrix', () => {
  test('shows the largest groups, with complete totals and the matches on its diagonal', async () => {
    await assertProperty(
      [comparisons, fc.nat(9), fc.nat(9)],
      (comparison, maxRows, maxColumns) => {
        const contingency = buildContingency(comparison);
        const cells = compareNaively(comparison).cells.map(toIndexedCell);
        const getTotal = (side, group) => sum(cells.filter((cell) => cell[side] === group).map((cell) => cell.count));
        const sortBySize = (side, groups) =>
          [...new Set(groups)].sort((a, b) => getTotal(side, b) - getTotal(side, a) || a - b);
        const listLargestGroups = (side, limit) =>
          sortBySize(
            side,
            cells.map((cell) => cell[side]),
          ).slice(0, limit);
        const getCellCount = (row, column) =>
          cells.find((cell) => cell.row === row && cell.column === column)?.count ?? 0;

        const { rows, columns, ...numbers } = buildMatrix(contingency, { maxRows, maxColumns });
        expect(rows.length <= columns.length ? rows : sortBySize('row', rows)).toEqual(
          listLargestGroups('row', maxRows),
        );
        expect(sortBySize('column', columns)).toEqual(listLargestGroups('column', maxColumns));
        expect(numbers).toEqual({
          counts: rows.map((row) => columns.map((column) => getCellCount(row, column))),
          rowTotals: rows.map((row) => getTotal('row', row)),
          columnTotals: columns.map((column) => getTotal('column', column)),
        });
        for (const { row, column } of readCells(contingency, listMatches(contingency))) {
          if (rows.includes(row) && columns.includes(column)) expect(rows.indexOf(row)).toBe(columns.indexOf(column));
        }
      },
      300,
    );
  });

  test('puts equal names on its diagonal under BY_NAME matching, even where their cell is 0', () => {
    const contingency = contingencyOfLabels('aaabb', 'bbbaa', { matching: 'BY_NAME' });
    expect(buildMatrix(contingency, { maxRows: 2, maxColumns: 2 }).counts).toEqual([
      [0, 3],
      [2, 0],
    ]);
  });

  test('rejects more than a million cells, but accepts large limits on a small table', () => {
    const labels = Array.from({ length: 1001 }, (_, i) => i);
    const limits = { maxRows: 5000, maxColumns: 5000 };
    expect(() => buildMatrix(contingencyOfLabels(labels, labels), limits)).toThrow(
      expectedError('at most 1000000 cells, but got 1001 × 1001', 'LIMIT_EXCEEDED'),
    );
    expect(buildMatrix(buildDenseContingency([[3]]), limits).counts).toEqual([[3]]);
  });
});

test('splits and merges equal the naive reference', async () => {
  await assertProperty(
    [comparisons, fractions, fc.nat(6)],
    (comparison, minShare, first) => {
      const contingency = buildContingency(comparison);
      const naive = compareNaively(comparison);
      const expected = (list) =>
        list.slice(0, first).map(({ size, parts }) => ({ size, parts: parts.map(toIndexedCell) }));
      expect(listSplits(contingency, { minShare, first })).toEqual(expected(naive.splits(minShare)));
      expect(listMerges(contingency, { minShare, first })).toEqual(expected(naive.merges(minShare)));
    },
    300,
  );
});

test('the tiers of suspects, each in corpus order, equal the naive suspected mislabels', async () => {
  await assertProperty(
    [comparisons, fractions, fc.nat(4), fc.nat(20)],
    (comparison, minShare, minSupport, first) => {
      const tiers = listSuspectTiers(buildContingency(comparison), { minShare, minSupport, first });
      const suspects = tiers.flatMap(({ share, support, cells }) =>
        comparison.reference.flatMap((label, document) =>
          cells
            .filter(({ row, column }) => row === label && column === comparison.candidate[document])
            .map(({ row, column, suggestedRow }) => ({
              document,
              label: `${row}`,
              cluster: `${column}`,
              suggestedLabel: `${suggestedRow}`,
              share,
              support,
            })),
        ),
      );
      const expected = compareNaively(comparison).suspectedMislabels(minShare, minSupport);
      expect(suspects.slice(0, first)).toEqual(expected.slice(0, first));
      expect(sum(tiers.flatMap(({ cells }) => cells.map((cell) => cell.count)))).toBe(suspects.length);
    },
    500,
  );
});

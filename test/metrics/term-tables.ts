import { expect } from '@jest/globals';
import { sumCells, transposeTable } from '../../src/collections/sparse-operations.ts';
import { createTermTable, withOccurrences } from '../../src/metrics/terms/index.ts';

/** Converts a dense matrix of counts. */
function toSparseTable(dense: number[][], columnCount: number) {
  const countCells = dense.flatMap((counts, row) => counts.map((count, column) => [row, column, count]));
  const part = {
    rows: Int32Array.from(countCells, (cell) => cell[0]),
    columns: Int32Array.from(countCells, (cell) => cell[1]),
    counts: Float64Array.from(countCells, (cell) => cell[2]),
  };
  return sumCells([part], dense.length, columnCount);
}

const sum = (counts) => counts.reduce((total, count) => total + count, 0);

/** Builds a table from each term's document count in each group. By default, each document has one group. */
export function buildTableFromCounts(
  groupSizes: number[],
  counts: number[][],
  documentCount = sum(groupSizes),
  frequencies = counts.map(sum),
) {
  const byTerm = toSparseTable(counts, groupSizes.length);
  const documentFrequencies = Float64Array.from(frequencies);
  return createTermTable({ documentCount, groupSizes, documentFrequencies, byTerm, byGroup: transposeTable(byTerm) });
}

/** Builds a table for `texts` and `groups`, which may include some that no document has. */
export function buildTableFromDocuments(documents, texts: string[], groups: string[]) {
  const members = groups.map((group) => documents.filter((document) => document.groups.includes(group)));
  const countDocuments = (text, subset) => subset.filter(({ tokens }) => tokens.includes(text)).length;
  const listTokens = (subset) => subset.flatMap(({ tokens }) => tokens);
  const countOccurrences = (text, subset) => listTokens(subset).filter((token) => token === text).length;
  const countCells = (count) => texts.map((text) => members.map((subset) => count(text, subset)));
  const countTotals = (count) => texts.map((text) => count(text, documents));
  const sizes = members.map((subset) => subset.length);
  return withOccurrences(
    buildTableFromCounts(sizes, countCells(countDocuments), documents.length, countTotals(countDocuments)),
    {
      byTerm: toSparseTable(countCells(countOccurrences), groups.length),
      termTotals: Float64Array.from(countTotals(countOccurrences)),
      groupTotals: Float64Array.from(members, (subset) => listTokens(subset).length),
      total: listTokens(documents).length,
    },
  );
}

/** Asserts equality within 1e-10: relative, or absolute below `floor`. Pass a `floor` of 0 for tail probabilities. */
export function expectClose(label: string, actual, expected, floor = 1) {
  const isClose =
    typeof actual === 'number' &&
    typeof expected === 'number' &&
    Math.abs(actual - expected) <= 1e-10 * Math.max(floor, Math.abs(expected));
  if (!isClose) expect({ [label]: actual }).toEqual({ [label]: expected });
}

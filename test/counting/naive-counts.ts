// Compares every method of a count engine with nested loops over the model of a revision.
import { expect } from '@jest/globals';
import { randomLcg } from 'd3-random';
import type { Cells } from '../../src/collections/sparse-table.ts';
import { ALL_DOCUMENTS } from '../../src/store/catalog.ts';
import type { CountEngine, PositionCondition } from '../../src/store/counting/count-engine.ts';
import type { ReadContext } from '../../src/store/read-context.ts';
import { CODE_COUNT, VOCABULARY_SIZE, type ModelDocument, type Revision } from './store-fixture.ts';

export function createGenerator(seed: number) {
  const random = randomLcg(seed);
  const nextInt = (end: number) => Math.floor(random() * end);
  const nextTerm = () => Math.floor(random() ** 2 * VOCABULARY_SIZE);
  const nextDocument = (): ModelDocument =>
    new Map(Array.from({ length: nextInt(9) }, () => [nextTerm(), 1 + nextInt(3)]));
  return {
    createDocuments: (positions: Iterable<number>) =>
      new Map(Array.from(positions, (position) => [position, nextDocument()])),
    createCodes: (positions: Iterable<number>) =>
      new Map(Array.from(positions, (position) => [position, nextInt(CODE_COUNT)])),
  };
}

export function listRange(start: number, end: number, step = 1) {
  return Array.from({ length: Math.ceil((end - start) / step) }, (_, index) => start + index * step);
}

type Counts = Record<string, number>;

function sumEntries(entries: Iterable<readonly [key: readonly number[], count: number]>): Counts {
  const counts: Counts = {};
  for (const [key, count] of entries) if (count !== 0) counts[key.join()] = (counts[key.join()] ?? 0) + count;
  return counts;
}

export async function sumParts(parts: AsyncIterable<Cells> | Cells[]) {
  return sumEntries(
    (await Array.fromAsync(parts)).flatMap(({ rows, columns, counts }) =>
      Array.from(rows, (row, index) => [[row, columns[index]], counts[index]] as const),
    ),
  );
}

export function countTermsNaively(
  { documents, codes }: Revision,
  grouping: number,
  getCount: (occurrences: number) => number = () => 1,
  getRows: (code: number, position: number) => number[] = (code) => [code],
) {
  return sumEntries(
    [...codes.get(grouping)!].flatMap(([position, code]) =>
      getRows(code, position).flatMap((row) =>
        Array.from(documents.get(position)!, ([term, occurrences]) => [[row, term], getCount(occurrences)] as const),
      ),
    ),
  );
}

export async function expectNaiveCounts(
  engine: CountEngine,
  context: ReadContext,
  revision: Revision,
  selection?: number[],
) {
  const within = selection && Int32Array.from(selection);
  const selected = new Set(selection ?? revision.documents.keys());
  const documents = [...revision.documents].filter(([position]) => selected.has(position)).sort(([a], [b]) => a - b);
  const getCode = (grouping: number, position: number) => revision.codes.get(grouping)!.get(position) ?? 0;
  const countCodesNaively = (numbers: number[]) =>
    sumEntries(
      documents
        .map(([position]) => [numbers.map((number) => getCode(number, position)), 1] as const)
        .filter(([codes]) => !codes.includes(0)),
    );
  const { groupings } = revision.entry;
  const numbers = groupings.slice(0, 3).map(({ number }) => number);
  const grouping = numbers[0];

  for (const number of [ALL_DOCUMENTS, grouping]) {
    for (const measure of ['documents', 'repeats'] as const) {
      const getCount = (occurrences: number) => (measure === 'documents' ? 1 : occurrences - 1);
      expect(await sumParts(engine.countTerms(context, { grouping: number, measure }, within))).toEqual(
        countTermsNaively(revision, number, getCount, (code, position) => (selected.has(position) ? [code] : [])),
      );
    }
  }
  const rowsByCode: Record<number, number[]> = { 1: [0, 1], 2: [0, 1, 5], 4: [5] };
  const expansion = { codes: Int32Array.of(1, 1, 2, 2, 2, 4), rows: Int32Array.of(0, 1, 0, 1, 5, 5) };
  expect(await sumParts(engine.countTerms(context, { grouping, measure: 'documents', expansion }, within))).toEqual(
    countTermsNaively(
      revision,
      grouping,
      undefined,
      (code, position) => (selected.has(position) && rowsByCode[code]) || [],
    ),
  );

  for (const axes of [[ALL_DOCUMENTS], [grouping], numbers.slice(0, 2), numbers, [grouping, grouping]]) {
    const width = axes.length + 1;
    const words = (await Array.fromAsync(engine.countCodes(context, axes, within))).flatMap((part) => [...part]);
    const records = listRange(0, words.length, width).map((start) => words.slice(start, start + width));
    expect(sumEntries(records.map((record) => [record.slice(0, -1), record.at(-1)!]))).toEqual(countCodesNaively(axes));
  }

  const batches = groupings.map((first, index) => ({ first, others: groupings.toSpliced(index, 1).reverse() }));
  const batchIndexes = [];
  for await (const { batchIndex, tables } of engine.countPairs(context, batches, within)) {
    const { first, others } = batches[batchIndex];
    batchIndexes.push(batchIndex);
    expect(await Promise.all(tables.map((cells) => sumParts([cells])))).toEqual(
      others.map(({ number }) => countCodesNaively([first.number, number])),
    );
  }
  expect(batchIndexes.sort((a, b) => a - b)).toEqual([...batches.keys()]);

  // DuckDB intersects bitmaps for few pairs, and joins the postings for many.
  for (const termSets of [
    [
      [0, 1],
      [1, 0],
      [2, 39],
    ],
    [[0, 1, 2, 2], [2, 1, 30], listRange(5, 20), [7], []],
  ]) {
    const pairs = listRange(0, VOCABULARY_SIZE)
      .flatMap((b) => listRange(0, b).map((a) => [a, b]))
      .filter((pair) => termSets.some((terms) => pair.every((term) => terms.includes(term))));
    expect(await sumParts(engine.countCooccurrences(context, termSets, within))).toEqual(
      sumEntries(pairs.map(([a, b]) => [[a, b], documents.filter(([, terms]) => terms.has(a) && terms.has(b)).length])),
    );
  }

  expect(await sumParts(engine.listMembers(context, grouping, within))).toEqual(
    sumEntries(
      documents.map(([position]) => [[getCode(grouping, position), position], Math.sign(getCode(grouping, position))]),
    ),
  );

  for (const terms of [[9, 3], listRange(10, 30).reverse()]) {
    expect(await sumParts(engine.listPostings(context, terms, within))).toEqual(
      sumEntries(
        documents.flatMap(([position, document]) =>
          terms.map((term, row) => [[row, position], Number(document.has(term))] as const),
        ),
      ),
    );
  }

  const vectors = (await Array.fromAsync(engine.listTermVectors(context, within))).flatMap(
    ({ positions, offsets, terms }) =>
      Array.from(positions, (position, i) => [position, ...terms.slice(offsets[i], offsets[i + 1]).sort()]),
  );
  const hasTerms = (vector: number[]) => vector.length > 1;
  expect(vectors.filter(hasTerms).sort(([a], [b]) => a - b)).toEqual(
    documents.map(([position, terms]) => [position, ...Int32Array.from(terms.keys()).sort()]).filter(hasTerms),
  );

  const conditions: PositionCondition[] = [
    { kind: 'codes', grouping: ALL_DOCUMENTS },
    { kind: 'codes', grouping },
    ...[[], [2, 5], listRange(3, 30)].map((codes) => ({ kind: 'codes' as const, grouping, codes })),
    ...(['all', 'any'] as const).flatMap((match) =>
      [[3], [0, 1, 1], listRange(20, 35)].map((terms) => ({ kind: 'terms' as const, match, terms })),
    ),
  ];
  for (const condition of conditions) {
    const matching = documents.filter(([position, document]) => {
      if (condition.kind === 'terms') {
        return condition.terms[condition.match === 'all' ? 'every' : 'some']((term) => document.has(term));
      }
      const code = getCode(condition.grouping, position);
      return condition.codes?.includes(code) ?? code > 0;
    });
    expect([...(await engine.selectPositions(context, condition, within))]).toEqual(
      matching.map(([position]) => position),
    );
  }
}

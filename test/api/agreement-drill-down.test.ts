import { beforeAll, describe, expect, test } from '@jest/globals';
import { computeNaiveComparison } from '../reference/agreement.ts';
import { useServer } from '../support/use-server.ts';
import { createCorpusWithRuns, parseGroups } from './agreement-corpus.ts';

const server = useServer();

// Cluster  -1  2  9  10
// Label a   .  4  5   .
// Label b   1  .  4   .
// Label c   3  1  .   2
const LABELS = 'c a a a a a a a a a b b b b b  c  c  c  c  c  . a';
const CLUSTERS = '2 9 9 9 9 9 2 2 2 2 9 9 9 9 -1 -1 -1 -1 10 10 2 .';

const CELL = 'reference { name } candidate { name } count precision recall documents { nodes { key } }';
const listKeys = ({ nodes }) => nodes.map(({ key }) => Number(key));
const flattenCell = ({ reference, candidate, documents, ...numbers }) => ({
  reference: reference.name,
  candidate: candidate.name,
  documents: listKeys(documents),
  ...numbers,
});
const compareNaively = (noise) =>
  computeNaiveComparison(parseGroups(LABELS), parseGroups(CLUSTERS), { noise, candidateNoise: '-1' });

let corpus;
beforeAll(async () => {
  corpus = await createCorpusWithRuns(server, LABELS, {
    run: { clusters: CLUSTERS, params: { k: 3, init: { method: 'random', tries: 2 }, seed: 0 } },
    next: {
      clusters: CLUSTERS.replace('2 9 9', '2 2 9'),
      params: { init: { tries: 2, method: 'random' }, k: 4, tol: 0.1 },
    },
  });
});

describe.each(['AS_CLUSTER', 'AS_SINGLETONS', 'EXCLUDE'])('with noise %s', (noise) => {
  const compare = (fields) => corpus.queryComparison('run', fields, `noise: ${noise}`);

  test('cells list their documents, largest first and then by name', async () => {
    expect((await compare(`cells { nodes { ${CELL} } }`)).cells.nodes.map(flattenCell)).toEqual(
      compareNaively(noise).cells,
    );
  });

  test('matches are optimal, not greedy, and the other documents are mismatched', async () => {
    const { matches, mismatchedDocuments } = await compare(
      `matches { nodes { ${CELL} } } mismatchedDocuments { nodes { key } }`,
    );
    const [third, mismatched] = {
      AS_CLUSTER: ['c -1', [0, 1, 2, 3, 4, 5, 14, 18, 19]],
      AS_SINGLETONS: ['c 10', [0, 1, 2, 3, 4, 5, 14, 15, 16, 17]],
      EXCLUDE: ['c 10', [0, 1, 2, 3, 4, 5]],
    }[noise];
    expect(matches.nodes.map(({ reference, candidate }) => `${reference.name} ${candidate.name}`)).toEqual([
      'a 2',
      'b 9',
      third,
    ]);
    expect(listKeys(mismatchedDocuments)).toEqual(mismatched);
  });

  test.each([0.2, 0.4, 0.5])('splits and merges with parts of at least %f', async (minShare) => {
    const result = await compare(
      ['splits', 'merges'].map((field) => `${field}(minShare: ${minShare}) { size parts { ${CELL} } }`).join(),
    );
    for (const field of ['splits', 'merges']) {
      expect(result[field].map(({ size, parts }) => ({ size, parts: parts.map(flattenCell) }))).toEqual(
        compareNaively(noise)[field](minShare),
      );
    }
  });

  test('suspected mislabels exclude noise', async () => {
    const { suspectedMislabels } = await compare(`suspectedMislabels(minShare: 0.5, minSupport: 3) {
      document { key } label { name } suggestedLabel { name } cluster { name } share support }`);
    const describeSuspect = (key, label, cluster, share, support) => ({
      document: { key: `${key}` },
      label: { name: label },
      suggestedLabel: { name: 'a' },
      cluster: { name: cluster },
      share,
      support,
    });
    expect(suspectedMislabels).toEqual([
      describeSuspect(0, 'c', '2', 0.8, 4),
      ...[10, 11, 12, 13].map((key) => describeSuspect(key, 'b', '9', 5 / 9, 5)),
    ]);
  });
});

test('suspects with equal share and support are in corpus order, across cells and up to a limit', async () => {
  const tiedCorpus = await createCorpusWithRuns(server, 'a a a a a a a a b b b b b b b b c a d c', {
    run: '0 0 0 0 0 0 0 0 1 1 1 1 1 1 1 1 1 1 0 0',
  });
  const { suspectedMislabels } = await tiedCorpus.queryComparison(
    'run',
    'suspectedMislabels(first: 3) { document { key } }',
  );
  expect(suspectedMislabels.map(({ document }) => document.key)).toEqual(['16', '17', '18']);
});

test('cells of one group, of one pair, and of a pair with no documents', async () => {
  const counts = async (args) =>
    (await corpus.queryComparison('run', `cells(${args}) { nodes { count } }`)).cells.nodes.map(({ count }) => count);
  expect(await counts('reference: "c"')).toEqual([3, 2, 1]);
  expect(await counts('candidate: "9"')).toEqual([5, 4]);
  expect(await counts('reference: "a", candidate: "2"')).toEqual([4]);
  expect(await counts('reference: "a", candidate: "10"')).toEqual([]);
});

test('equal cells are ordered by the numeric value of their names, and pages neither repeat nor skip one', async () => {
  const equalCorpus = await createCorpusWithRuns(server, 'a a a a a', { run: '10 2 x 1 -3' });
  const page = async (after) =>
    (
      await equalCorpus.queryComparison(
        'run',
        `cells(first: 3, after: ${JSON.stringify(after)}) { totalCount nodes { candidate { name } } pageInfo { endCursor hasNextPage } }`,
      )
    ).cells;
  const first = await page(null);
  const second = await page(first.pageInfo.endCursor);
  expect([...first.nodes, ...second.nodes].map(({ candidate }) => candidate.name)).toEqual(['-3', '1', '2', '10', 'x']);
  expect([first.totalCount, first.pageInfo.hasNextPage, second.pageInfo.hasNextPage]).toEqual([5, true, false]);
});

test('a filter applies to the documents of cells and for the mismatched ones', async () => {
  const fields = `cells { nodes { ${CELL} } } mismatchedDocuments { nodes { key } }`;
  const { cells, mismatchedDocuments } = await corpus.queryComparison(
    'run',
    fields,
    'where: { keys: ["1", "2", "3", "6", "10"] }',
  );
  expect(cells.nodes.map((cell) => flattenCell(cell).documents)).toEqual([[1, 2, 3], [6], [10]]);
  expect(listKeys(mismatchedDocuments)).toEqual([6, 10]);
});

test('the documents of a cell exclude those with several labels', async () => {
  const multiLabelCorpus = await createCorpusWithRuns(server, 'a a+b b a', { run: '0 0 1 0' });
  const { cells } = await multiLabelCorpus.queryComparison('run', `cells { nodes { ${CELL} } }`, 'multiLabel: EXCLUDE');
  expect(cells.nodes.map((cell) => flattenCell(cell).documents)).toEqual([[0, 3], [2]]);
});

test('the matrix has its matches on the diagonal, and totals that include the omitted groups', async () => {
  const matrix = async (args) => {
    const result = await corpus.queryComparison(
      'run',
      `matrix(${args}) { rows { name } columns { name } counts rowTotals columnTotals }`,
    );
    const { rows, columns, ...numbers } = result.matrix;
    return { rows: rows.map(({ name }) => name), columns: columns.map(({ name }) => name), ...numbers };
  };
  expect(await matrix('maxRows: 50')).toEqual({
    rows: ['a', 'c', 'b'],
    columns: ['2', '-1', '9', '10'],
    counts: [
      [4, 0, 5, 0],
      [1, 3, 0, 2],
      [0, 1, 4, 0],
    ],
    rowTotals: [9, 6, 5],
    columnTotals: [5, 4, 9, 2],
  });
  expect(await matrix('maxRows: 1, maxColumns: 2')).toEqual({
    rows: ['a'],
    columns: ['2', '9'],
    counts: [[4, 5]],
    rowTotals: [9],
    columnTotals: [5, 9],
  });
});

test('between two runs: the documents that moved and the params that changed', async () => {
  const fields = 'mismatchedDocuments { nodes { key } } paramChanges { name reference candidate }';
  const { mismatchedDocuments, paramChanges } = await corpus.queryComparison('next', fields, 'against: "run"');
  expect(listKeys(mismatchedDocuments)).toEqual([1]);
  expect(paramChanges).toEqual([
    { name: 'k', reference: 3, candidate: 4 },
    { name: 'seed', reference: 0, candidate: null },
    { name: 'tol', reference: null, candidate: 0.1 },
  ]);
  expect(await corpus.queryComparison('next', 'paramChanges { name }')).toEqual({ paramChanges: [] });
});

test('a table of hundreds of groups on each side is matched in a worker, with the same results', async () => {
  // Each label has two documents in its own cluster and one in the next.
  const documents = Array.from({ length: 900 }, (_, index) => index);
  const run = documents.map((index) => Math.floor((index + 1) / 3)).join(' ');
  const wideCorpus = await createCorpusWithRuns(server, documents.map((index) => Math.floor(index / 3)).join(' '), {
    run,
  });
  const result = await wideCorpus.queryComparison(
    'run',
    'accuracy matches { totalCount } mismatchedDocuments(first: 900) { nodes { key } }',
  );
  expect(result).toMatchObject({ accuracy: 2 / 3, matches: { totalCount: 300 } });
  expect(listKeys(result.mismatchedDocuments)).toEqual(documents.filter((index) => index % 3 === 2));
});

test.each(
  [
    ['cells(reference: "d") { totalCount }', /"d"/, 'NOT_FOUND'],
    ['cells(candidate: "a") { totalCount }', /"a"/, 'NOT_FOUND'],
    ['cells(first: -1) { totalCount }', /first/],
    ['matrix(maxRows: -1) { counts }', /maxRows.*-1/],
    ['matrix(maxColumns: -1) { counts }', /maxColumns.*-1/],
    ['splits(minShare: 20) { size }', /minShare.*from 0 to 1.*20/],
    ['merges(first: -1) { size }', /first/],
    ['suspectedMislabels(minShare: -0.1) { share }', /minShare/],
    ['suspectedMislabels(minSupport: -1) { share }', /minSupport/],
  ].map(([fields, message, code]) => ({ fields, message, code })),
)('$fields is rejected', ({ fields, message, code }) =>
  corpus.expectError(`run(name: "run") { compare { ${fields} } }`, message, code),
);

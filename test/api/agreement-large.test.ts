// Regression tests for faults that users of other tools have reported on large inputs. Storing the documents dominates
// the run time.
import { expect, test } from '@jest/globals';
import { useServer } from '../support/use-server.ts';
import { expectCloseTo } from './agreement-corpus.ts';

const server = useServer();

/** Two runs over `length` empty documents, sent by the streaming routes. */
async function compareLarge(length, getDocumentGroups, fields) {
  const post = async (route, body) => {
    const headers = { 'content-type': 'application/x-ndjson' };
    const response = await fetch(`${server.url}/corpora/${length}/${route}`, { method: 'POST', headers, body });
    expect(await response.json()).not.toHaveProperty('errors');
  };
  await post('documents', '{"text":""}\n'.repeat(length));
  const header = JSON.stringify({ groupings: ['c', 'k'].map((name) => ({ kind: 'run', name })) });
  await post(
    'groupings',
    [header, ...Array.from({ length }, (_, index) => `{"groups":["${getDocumentGroups(index).join('","')}"]}`)].join(
      '\n',
    ),
  );
  const { corpus } = await server.graphql(
    `{ corpus(name: "${length}") { run(name: "k") { compare(against: "c") { ${fields} } } } }`,
  );
  return corpus.run.compare;
}

test('pair counts do not overflow at 100,000 documents', async () => {
  const scores = await compareLarge(
    100_000,
    (index) => [index < 50_000 ? 0 : 1, index % 2],
    `adjustedRandIndex fowlkesMallows pairCounts { togetherInBoth togetherInReferenceOnly togetherInCandidateOnly apartInBoth }`,
  );
  expect(scores).toMatchObject(expectCloseTo({ adjustedRandIndex: -1 / 99998, fowlkesMallows: 24999 / 49999 }, 15));
  expect(Object.values(scores.pairCounts)).toEqual([1_249_950_000, 1.25e9, 1.25e9, 1.25e9]);
});

test('AMI of a million documents in 8,000 and 7,000 groups', async () => {
  const scores = await compareLarge(
    1_000_000,
    (index) => [index % 8000, index % 7000],
    'adjustedMutualInformation accuracy',
  );
  // A cell has 17 or 18 documents, and every column has several of 18 to choose from.
  expect(scores).toEqual(expectCloseTo({ adjustedMutualInformation: 0.5878536, accuracy: (7000 * 18) / 1e6 }, 7));
}, 600_000);

test('a table with enough cells to be processed in workers', async () => {
  // Each of the 450 × 450 cells has one document.
  const result = await compareLarge(
    450 ** 2,
    (index) => [index % 450, Math.floor(index / 450)],
    `vMeasure jointEntropy cells(first: 1) { totalCount nodes { count } } splits(minShare: 0, first: 1) { size }
    merges { size } suspectedMislabels(minShare: 0, minSupport: 1, first: 1) { document { key } }`,
  );
  expect(result).toEqual({
    vMeasure: 0,
    jointEntropy: expect.closeTo(Math.log2(450 ** 2), 9),
    cells: { totalCount: 450 ** 2, nodes: [{ count: 1 }] },
    splits: [{ size: 450 }],
    merges: [],
    suspectedMislabels: [{ document: { key: '1' } }],
  });
}, 600_000);

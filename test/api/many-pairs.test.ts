// A similarity matrix is counted in batches, not pair by pair.
import { expect, test } from '@jest/globals';
import { randomInt, randomLcg } from 'd3-random';
import { getStatementCount } from '../http/support.ts';
import { useServer } from '../support/use-server.ts';

const server = useServer();
const DOCUMENT_COUNT = 13_000;

/** The Rand index, from the definition's counts of pairs. */
function computeRandIndex(one: (number | null)[], other: (number | null)[], isSelected: (i: number) => boolean) {
  const both = [...one.keys()].filter((i) => isSelected(i) && one[i] !== null && other[i] !== null);
  const countPairs = (n: number) => (n * (n - 1)) / 2;
  const countPairsTogether = (getKey: (i: number) => unknown) =>
    [...Map.groupBy(both, getKey).values()].reduce((sum, { length }) => sum + countPairs(length), 0);
  const disagreementCount =
    countPairsTogether((i) => one[i]) +
    countPairsTogether((i) => other[i]) -
    2 * countPairsTogether((i) => one[i]! * 100 + other[i]!);
  return 1 - disagreementCount / countPairs(both.length);
}

test('every pair is correct across blocks, with partial runs, a filter and a deletion, in few statements', async () => {
  const createGenerator = randomInt.source(randomLcg(0.5));
  const runs = Array.from({ length: 36 }, (_, run) =>
    // The first run has one cluster, whose count would overflow a counter. Others omit whole blocks.
    Array.from({ length: DOCUMENT_COUNT }, (_, i) =>
      run % 5 === 1 && i < 5000 ? null : createGenerator(1 + (run % 7))(),
    ),
  );
  await server.graphql(
    `mutation ($documents: [DocumentInput!]!) {
      createCorpus(name: "c") { name }
      addDocuments(corpus: "c", documents: $documents) { added }
    }`,
    { documents: runs[0].map((_, i) => ({ text: i % 3 === 0 ? 'third' : '' })) },
  );
  const lines = [
    { groupings: runs.map((_, run) => ({ kind: 'run', name: `r${run}` })) },
    ...runs[0].map((_, i) => ({ groups: runs.map((clusters) => clusters[i]) })),
  ];
  await fetch(`${server.url}/corpora/c/groupings`, {
    method: 'POST',
    body: lines.map((line) => JSON.stringify(line)).join('\n'),
  });

  async function expectScores(where: object | null, isSelected: (i: number) => boolean) {
    const { corpus } = await server.graphql(
      'query ($where: DocumentFilter) { corpus(name: "c") { similarity(score: { metric: RAND_INDEX }, where: $where) { scores } } }',
      { where },
    );
    for (const i of [0, 1, 6, 31, 35]) {
      for (const j of [0, 2, 11, 32, 34])
        expect(corpus.similarity.scores[i][j]).toBeCloseTo(computeRandIndex(runs[i], runs[j], isSelected), 12);
    }
  }

  const initialCount = await getStatementCount(server);
  await expectScores(null, () => true);
  expect((await getStatementCount(server)) - initialCount).toBeLessThan(100);
  await expectScores({ containing: ['third'] }, (i) => i % 3 === 0);
  await server.graphql('mutation { deleteDocuments(corpus: "c", keys: [0, 7, 9000]) { deleted } }');
  await expectScores(null, (i) => ![0, 7, 9000].includes(i));
});

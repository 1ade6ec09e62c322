import { expect, test } from '@jest/globals';
import { computeNaiveComparison } from '../reference/agreement.ts';
import { useServer } from '../support/use-server.ts';
import { createCorpusWithRuns, expectCloseTo, parseGroups } from './agreement-corpus.ts';

// No table fits, so each is loaded on demand, one at a time.
const server = useServer({ env: { WORKING_MEMORY_BYTES: '1300' } });

test('every field of a leaderboard resolves when no contingency table fits in working memory', async () => {
  // Each label has 10 documents, spread over `spread` clusters.
  const generateGroups = (spread) =>
    Array.from({ length: 50 }, (_, index) => (index + (Math.floor(index / 5) % spread)) % 5).join(' ');
  const labels = generateGroups(1);
  const runs = { x: generateGroups(3), y: generateGroups(4), z: generateGroups(5) };
  const corpus = await createCorpusWithRuns(server, labels, runs);
  const { leaderboard } = await corpus.query(`leaderboard { nodes { score run { name } comparison {
    accuracy jointEntropy confidenceInterval(bootstrap: { resamples: 2 }) { estimate } matrix { rowTotals }
    cells(first: 25) { nodes { documents { totalCount } } } mismatchedDocuments { totalCount } } } }`);

  const expectedNodes = Object.entries(runs).map(([name, clusters]) => {
    const naive = computeNaiveComparison(parseGroups(labels), parseGroups(clusters));
    const { accuracy, jointEntropy, adjustedMutualInformation: score } = naive.scores();
    const comparison = {
      accuracy,
      jointEntropy,
      confidenceInterval: { estimate: score },
      matrix: { rowTotals: [10, 10, 10, 10, 10] },
      cells: { nodes: naive.cells.map(({ count }) => ({ documents: { totalCount: count } })) },
      mismatchedDocuments: { totalCount: 50 - naive.matchedCount() },
    };
    return { score, run: { name }, comparison };
  });
  expect(leaderboard.nodes).toEqual(expectCloseTo(expectedNodes));
});

import { expect, test } from '@jest/globals';
import { computeNaiveComparison } from '../reference/agreement.ts';
import { useServer } from '../support/use-server.ts';
import { createCorpusWithRuns, expectCloseTo, parseGroups, repeatGroups } from './agreement-corpus.ts';

// No table fits, so each is loaded on demand, one at a time.
const server = useServer({ env: { WORKING_MEMORY_BYTES: '500' } });

test('every field of a leaderboard resolves when no contingency table fits in working memory', async () => {
  const labels = repeatGroups('a a a b b b c c c', 6);
  const runs = {
    x: repeatGroups('0 0 0 1 1 1 2 2 0', 6),
    y: repeatGroups('0 0 1 1 1 2 2 2 0', 6),
    z: repeatGroups('0 1 2 0 1 2 0 1 1', 6),
  };
  const corpus = await createCorpusWithRuns(server, labels, runs);
  const { leaderboard } = await corpus.query(`leaderboard { nodes { score run { name } comparison {
    accuracy jointEntropy confidenceInterval(bootstrap: { resamples: 2 }) { estimate } matrix { rowTotals }
    cells { nodes { documents { totalCount } } } mismatchedDocuments { totalCount } } } }`);

  const expectedNodes = Object.entries(runs).map(([name, clusters]) => {
    const naive = computeNaiveComparison(parseGroups(labels), parseGroups(clusters));
    const { accuracy, jointEntropy, adjustedMutualInformation: score } = naive.scores();
    const comparison = {
      accuracy,
      jointEntropy,
      confidenceInterval: { estimate: score },
      matrix: { rowTotals: [18, 18, 18] },
      cells: { nodes: naive.cells.map(({ count }) => ({ documents: { totalCount: count } })) },
      mismatchedDocuments: { totalCount: 54 - naive.matchedCount() },
    };
    return { score, run: { name }, comparison };
  });
  expect(leaderboard.nodes).toEqual(expectCloseTo(expectedNodes));
});

// The agreement of runs with each other.
import { hash } from 'node:crypto';
import { enforceLimit } from '../../common/limits.ts';
import {
  checkAgreementScore,
  computeMean,
  isSymmetricScore,
  type AgreementScore,
} from '../../metrics/agreement/index.ts';
import type { GroupingRecord } from '../../store/catalog.ts';
import { CACHE_KEYS, type ScoreMatrix } from '../runtime/cache-keys.ts';
import type { CorpusView } from '../runtime/corpus-view.ts';
import { runCooperatively } from '../runtime/scheduler.ts';
import type { ComparisonScope } from './comparison-scope.ts';
import { scoreBatches } from './contingency.ts';

export interface SimilarityMatrix {
  readonly view: CorpusView;
  readonly runs: readonly GroupingRecord[];
  readonly scores: (number | null)[][];
  readonly meanScores: (number | null)[];
}

export async function computeSimilarityMatrix(
  view: CorpusView,
  runs: readonly GroupingRecord[],
  score: AgreementScore,
  scope: ComparisonScope,
): Promise<SimilarityMatrix> {
  const [{ scores }] = await computeScoreMatrices(view, [runs], score, scope);
  const computeColumnMean = (column: number): number | null =>
    computeMean(scores.map((row) => row[column]).toSpliced(column, 1));
  const meanScores = await Promise.all(
    runs.map((_, column) => runCooperatively(view.signal, () => computeColumnMean(column))),
  );
  return { view, runs, scores, meanScores };
}

/** Scores all pairs within each of the disjoint `runLists`, which are counted together to share statements. */
export async function computeScoreMatrices(
  view: CorpusView,
  runLists: readonly (readonly GroupingRecord[])[],
  score: AgreementScore,
  scope: ComparisonScope,
): Promise<ScoreMatrix[]> {
  checkAgreementScore(score);
  for (const { length } of runLists) {
    enforceLimit(view.limits, 'similarityRuns', length, 'The number of runs to compare with each other');
  }
  const inputs = runLists.map((runs) => runs.map(({ number, run }) => [number, run?.noise]));
  const key = CACHE_KEYS.scoreMatrices(
    hash('sha256', JSON.stringify([inputs, score, scope.noise, scope.multiLabel]), 'base64url'),
    scope.scored.key,
  );
  const numbers = runLists.flat().map(({ number }) => number);
  const version = view.getVersion(scope.scored.getDependencies(numbers, false));
  const matrices = view.findCachedValue(key, version) ?? (await scoreAllPairs(view, runLists, score, scope));
  view.setCacheEntry(key, version, matrices);
  return matrices;
}

async function scoreAllPairs(
  view: CorpusView,
  runLists: readonly (readonly GroupingRecord[])[],
  score: AgreementScore,
  scope: ComparisonScope,
): Promise<ScoreMatrix[]> {
  const matrices = runLists.map((runs) => ({
    scores: runs.map(() => runs.map((): number | null => null)),
    documentCounts: runs.map(() => new Float64Array(runs.length)),
  }));
  const slots = new Map(
    runLists.flatMap((runs, listIndex) => runs.map(({ number }, index) => [number, { ...matrices[listIndex], index }])),
  );
  const batches = runLists.flatMap((runs) => runs.map((first, index) => ({ first, others: runs.slice(index) })));
  const isSymmetric = isSymmetricScore(score);
  await scoreBatches(view, batches, { score, scope, includesReverse: !isSymmetric }, (result) => {
    const { scores, documentCounts, index: row } = slots.get(result.reference.number)!;
    const column = slots.get(result.candidate.number)!.index;
    scores[row][column] = result.score;
    if (isSymmetric) scores[column][row] = result.score;
    documentCounts[row][column] = documentCounts[column][row] = result.documentCount;
  });
  return matrices;
}

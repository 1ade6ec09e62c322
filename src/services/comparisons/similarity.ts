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
import type { SharedContext } from '../runtime/corpus-reader.ts';
import type { CorpusView } from '../runtime/corpus-view.ts';
import { defineDerivedValue } from '../runtime/derived-value.ts';
import { runCooperatively } from '../runtime/scheduler.ts';
import type { ComparisonScope } from './comparison-scope.ts';
import { scoreBatches } from './contingency.ts';

export interface SimilarityMatrix {
  readonly view: CorpusView;
  readonly runs: readonly GroupingRecord[];
  readonly scores: (number | null)[][];
  readonly meanScores: (number | null)[];
}

/** `scores[i][j]` scores run `j` against run `i` as the reference, on `documentCounts[i][j]` documents. */
export interface ScoreMatrix {
  readonly scores: (number | null)[][];
  readonly documentCounts: Float64Array[];
}

interface ScoreMatrixArgs {
  readonly runLists: readonly (readonly GroupingRecord[])[];
  readonly score: AgreementScore;
  readonly scope: ComparisonScope;
}

const scoreMatrices = defineDerivedValue<ScoreMatrixArgs, ScoreMatrix[]>({
  name: 'score-matrices',
  getKey: ({ runLists, score, scope }) => {
    const numbers = runLists.map((runs) => runs.map(({ number }) => number));
    return hash(
      'sha256',
      JSON.stringify([numbers, score, scope.noise, scope.multiLabel, scope.scored.key]),
      'base64url',
    );
  },
  getInputs: ({ runLists, scope }) =>
    scope.scored.getDependencies(
      runLists.flat().map(({ number }) => number),
      false,
    ),
  getByteSize: (matrices) =>
    matrices.reduce((bytes, { scores: { length } }) => bytes + 32 * length ** 2 + 300 * length, 0),
  compute: scoreAllPairs,
});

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
  return scoreMatrices.get(view, { runLists, score, scope });
}

async function scoreAllPairs(
  shared: SharedContext,
  { runLists, score, scope }: ScoreMatrixArgs,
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
  await scoreBatches(shared, batches, { score, scope, includesReverse: !isSymmetric }, (result) => {
    const { scores, documentCounts, index: row } = slots.get(result.reference.number)!;
    const column = slots.get(result.candidate.number)!.index;
    scores[row][column] = result.score;
    if (isSymmetric) scores[column][row] = result.score;
    documentCounts[row][column] = documentCounts[column][row] = result.documentCount;
  });
  return matrices;
}

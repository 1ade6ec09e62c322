// The agreement of runs with each other. Each cell is kept once it is scored, until one of its two runs changes.
import { hash } from 'node:crypto';
import { enforceLimit } from '../../common/limits.ts';
import type { Steps } from '../../common/steps.ts';
import {
  checkAgreementScore,
  computeMean,
  isSymmetricScore,
  type AgreementScore,
} from '../../metrics/agreement/index.ts';
import type { GroupingRecord } from '../../store/catalog.ts';
import type { GroupingBatch } from '../counts/pairs.ts';
import type { SharedContext } from '../runtime/corpus-reader.ts';
import type { CorpusView } from '../runtime/corpus-view.ts';
import { defineDerivedValue, defineMutableValue } from '../runtime/derived-value.ts';
import { runSteps } from '../runtime/run-steps.ts';
import { runCooperatively } from '../runtime/scheduler.ts';
import type { ComparisonScope } from './comparison-scope.ts';
import { getScoreKey, scoreBatches, type OrderedPair, type PairScore, type ScoreSpec } from './contingency.ts';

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

interface ScoreMatrixArgs extends ScoreSpec {
  readonly runLists: readonly (readonly GroupingRecord[])[];
}

/** The cells of one reference, by the candidate's number. */
type ScoreRow = Map<number, PairScore & { readonly candidateRevision: number }>;

const BYTES_PER_CELL = 120;

/** A cache entry for each cell would take six times the memory. */
const getScoreRow = defineMutableValue<ScoreSpec & { reference: GroupingRecord }, ScoreRow>({
  name: 'score-row',
  getKey: (args) => `${args.reference.number}/${getScoreKey(args)}`,
  getInputs: ({ reference, scope }) => scope.scored.getDependencies([reference.number], false),
  getByteSize: ({ size }) => BYTES_PER_CELL * size,
  create: () => new Map(),
});

/** Assembled from the rows. It is a value of its own so that concurrent requests score the missing cells once. */
const scoreMatrices = defineDerivedValue<ScoreMatrixArgs, ScoreMatrix[]>({
  name: 'score-matrices',
  getKey: (args) => {
    const numbers = args.runLists.map((runs) => runs.map(({ number }) => number));
    return `${hash('sha256', JSON.stringify(numbers), 'base64url')}/${getScoreKey(args)}`;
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

async function scoreAllPairs(shared: SharedContext, { runLists, ...spec }: ScoreMatrixArgs): Promise<ScoreMatrix[]> {
  const isSymmetric = isSymmetricScore(spec.score);
  const loadRows = (): Map<number, ScoreRow> =>
    new Map(runLists.flat().map((reference) => [reference.number, getScoreRow(shared, { ...spec, reference })]));
  const cachedRows = loadRows();
  // Copies, since a request on another snapshot may replace a cell in the meantime.
  const rows = new Map<number, ScoreRow>();
  for (const [number, row] of cachedRows) rows.set(number, await runCooperatively(shared.signal, () => new Map(row)));
  // A symmetric score always has the older run as its reference, so that its rounding does not depend on the request.
  const listOrders = (left: GroupingRecord, right: GroupingRecord): OrderedPair[] => {
    const [older, newer] = left.number < right.number ? [left, right] : [right, left];
    const pair = { reference: older, candidate: newer };
    return isSymmetric || older === newer ? [pair] : [pair, { reference: newer, candidate: older }];
  };
  const findCell = (reference: GroupingRecord, candidate: GroupingRecord): PairScore | undefined => {
    if (isSymmetric && reference.number > candidate.number) return findCell(candidate, reference);
    const cell = rows.get(reference.number)!.get(candidate.number);
    return cell?.candidateRevision === candidate.revision ? cell : undefined;
  };

  const batches: GroupingBatch[] = [];
  for (const runs of runLists) {
    const steps = listMissingBatchesInSteps(runs, (left, right) => !findCell(left, right) || !findCell(right, left));
    batches.push(...(await runSteps(shared.signal, steps)));
  }
  try {
    for await (const { reference, candidate, score, documentCount } of scoreBatches(
      shared,
      batches,
      spec,
      listOrders,
    )) {
      const cell = { score, documentCount, candidateRevision: candidate.revision };
      for (const target of [rows, cachedRows]) target.get(reference.number)!.set(candidate.number, cell);
    }
  } finally {
    // The cache measures a row when it is requested.
    loadRows();
  }
  return Promise.all(runLists.map((runs) => runSteps(shared.signal, assembleMatrixInSteps(runs, findCell))));
}

/** Lists each missing pair once. The runs that lack most cells come first, so one changed run makes one batch. */
function* listMissingBatchesInSteps(
  runs: readonly GroupingRecord[],
  isMissing: (left: GroupingRecord, right: GroupingRecord) => boolean,
): Steps<GroupingBatch[]> {
  const candidates: GroupingBatch[] = [];
  for (const first of runs.toSorted((left, right) => left.number - right.number)) {
    candidates.push({ first, others: runs.filter((other) => isMissing(first, other)) });
    yield;
  }
  const listed = new Set<GroupingRecord>();
  const batches: GroupingBatch[] = [];
  for (const { first, others } of candidates.sort((left, right) => right.others.length - left.others.length)) {
    const remaining = others.filter((other) => !listed.has(other));
    if (remaining.length > 0) batches.push({ first, others: remaining });
    listed.add(first);
    yield;
  }
  return batches;
}

function* assembleMatrixInSteps(
  runs: readonly GroupingRecord[],
  findCell: (reference: GroupingRecord, candidate: GroupingRecord) => PairScore | undefined,
): Steps<ScoreMatrix> {
  const matrix: ScoreMatrix = { scores: [], documentCounts: [] };
  for (const reference of runs) {
    const cells = runs.map((candidate) => findCell(reference, candidate)!);
    matrix.scores.push(cells.map(({ score }) => score));
    matrix.documentCounts.push(new Float64Array(cells.map(({ documentCount }) => documentCount)));
    yield;
  }
  return matrix;
}

// Converts counts by code to contingency tables by group index, and runs metrics on them.
import { sumCellsInSteps } from '../../collections/sparse-operations.ts';
import type { Cells } from '../../collections/sparse-table.ts';
import { createBadInputError, quoteText } from '../../common/errors.ts';
import {
  AGREEMENT_METRICS,
  createContingency,
  type AgreementScore,
  type Contingency,
} from '../../metrics/agreement/index.ts';
import { computeStableSum } from '../../metrics/entropy.ts';
import type { GroupingRecord } from '../../store/catalog.ts';
import { iteratePairCells, swapAxes, type GroupingBatch } from '../counts/pairs.ts';
import { loadGroupIndex, type GroupIndex } from '../groupings/group-index.ts';
import type { CorpusReader, SharedContext } from '../runtime/corpus-reader.ts';
import { runSteps } from '../runtime/run-steps.ts';
import { runCooperatively } from '../runtime/scheduler.ts';
import * as workerTasks from '../runtime/worker-tasks.ts';
import type { ComparisonScope } from './comparison-scope.ts';

type Tasks = typeof workerTasks;
type Policies = Pick<ComparisonScope, 'noise' | 'multiLabel'>;

export interface ScoreSpec {
  readonly score: AgreementScore;
  readonly scope: ComparisonScope;
}

export interface OrderedPair {
  readonly reference: GroupingRecord;
  readonly candidate: GroupingRecord;
}

export interface PairScore {
  readonly score: number | null;
  readonly documentCount: number;
}

const tasks: Tasks = workerTasks;

/** A linear pass over more cells than this runs in a worker thread. */
const MAX_MAIN_THREAD_CELLS = 200_000;
/** A matching or an expected mutual information over more pairs of groups than this runs in a worker thread. */
const MAX_MAIN_THREAD_GROUP_PAIRS = 40_000;

/** `cells` are by code. `columnByRow` selects matching by name. */
export async function buildContingency(
  { signal }: CorpusReader,
  cells: Cells,
  reference: GroupIndex,
  candidate: GroupIndex,
  policies: Policies,
  columnByRow?: Int32Array,
): Promise<Contingency> {
  const { indexes, counts } = toGroupIndexes(
    [reference, candidate],
    [cells.rows, cells.columns],
    cells.counts,
    policies,
  );
  const table = await runSteps(
    signal,
    sumCellsInSteps([{ rows: indexes[0], columns: indexes[1], counts }], reference.count, candidate.count),
  );
  return createContingency(table, {
    noise: policies.noise,
    noiseRow: reference.noise?.index,
    noiseColumn: candidate.noise?.index,
    columnByRow,
  });
}

/**
 * Maps each side's column of codes to group indexes. Cells of documents with several labels are dropped or rejected,
 * according to `multiLabel`. Documents that are excluded as noise are never rejected.
 */
export function toGroupIndexes(
  sides: readonly GroupIndex[],
  codes: readonly Int32Array[],
  counts: Float64Array,
  { noise, multiLabel }: Policies,
): { indexes: Int32Array[]; counts: Float64Array } {
  const indexes = sides.map(({ indexByCode }, side) => mapCodes(codes[side], indexByCode));
  const multiLabelSides = sides.filter(({ grouping }) => grouping.isMultiLabel);
  if (multiLabelSides.length === 0) return { indexes, counts };

  const isSingleLabel = (cell: number): boolean => indexes.every((side) => side[cell] >= 0);
  const excludedIndexes = sides.map((groups) => (noise === 'EXCLUDE' ? groups.noise?.index : undefined));
  const isExcludedNoise = (cell: number): boolean =>
    indexes.some((side, index) => side[cell] === excludedIndexes[index]);
  const multiLabelCount = computeStableSum(counts.filter((_, cell) => !isSingleLabel(cell) && !isExcludedNoise(cell)));
  if (multiLabelCount > 0 && multiLabel === 'REFUSE') {
    const names = [...new Set(multiLabelSides.map(({ grouping }) => quoteText(grouping.name)))].join(' or ');
    throw createBadInputError(
      `${multiLabelCount} of the documents ${multiLabelCount === 1 ? 'has' : 'have'} several labels in ${names}, ` +
        'but agreement scores require one label per document. Pass `multiLabel: EXCLUDE` to exclude them.',
    );
  }
  return {
    indexes: indexes.map((side) => side.filter((_, cell) => isSingleLabel(cell))),
    counts: counts.filter((_, cell) => isSingleLabel(cell)),
  };
}

/** Whether a superlinear metric on this table must run in a worker thread. */
export function hasManyGroupPairs({ table }: Contingency): boolean {
  return table.rowCount * table.columnCount > MAX_MAIN_THREAD_GROUP_PAIRS;
}

export function hasManyCells({ table }: Contingency): boolean {
  return table.counts.length > MAX_MAIN_THREAD_CELLS;
}

/** Runs `task` in a worker thread if `usesWorker`, else in a time slice of the main thread. `args` must be valid. */
export function runTask<Task extends keyof Tasks>(
  { workers, signal }: CorpusReader,
  usesWorker: boolean,
  task: Task,
  ...args: Parameters<Tasks[Task]>[0]
): Promise<ReturnType<Tasks[Task]>> {
  if (usesWorker) return workers.run(signal, task, ...args);
  return runCooperatively(signal, () => (tasks[task] as (args: unknown) => never)(args));
}

/** `score` must have passed `checkAgreementScore`. */
export function scoreContingency(
  reader: CorpusReader,
  contingency: Contingency,
  score: AgreementScore,
): Promise<number | null> {
  const usesWorker = (AGREEMENT_METRICS[score.metric].isCostly ? hasManyGroupPairs : hasManyCells)(contingency);
  return runTask(reader, usesWorker, 'scoreAgreement', contingency, score);
}

/** Identifies a score and its documents in cache keys. */
export function getScoreKey({ score, scope }: ScoreSpec): string {
  return `${JSON.stringify(score)}/${scope.noise}/${scope.multiLabel}/${scope.scored.key}`;
}

/**
 * Scores each pair of `batches`, in any order, once for each result of `listOrders`. Each table is dropped once it is
 * scored, so memory does not grow with the number of pairs.
 */
export async function* scoreBatches(
  shared: SharedContext,
  batches: readonly GroupingBatch[],
  { score, scope }: ScoreSpec,
  listOrders: (first: GroupingRecord, other: GroupingRecord) => OrderedPair[],
): AsyncGenerator<OrderedPair & PairScore> {
  const groupings = new Set<GroupingRecord>();
  for (const { first, others } of batches) for (const other of others) groupings.add(first).add(other);
  const loaded = await Promise.all(Array.from(groupings, (grouping) => loadGroupIndex(shared, grouping)));
  const groupIndexes = new Map(loaded.map((groups) => [groups.grouping.number, groups]));
  for await (const { first, other, cells } of iteratePairCells(shared, batches, scope.scored)) {
    for (const { reference, candidate } of listOrders(first, other)) {
      const sides = [groupIndexes.get(reference.number)!, groupIndexes.get(candidate.number)!] as const;
      const contingency = await buildContingency(
        shared,
        reference === first ? cells : swapAxes(cells),
        ...sides,
        scope,
      );
      const { documentCount } = contingency;
      yield { reference, candidate, documentCount, score: await scoreContingency(shared, contingency, score) };
    }
  }
}

function mapCodes(codes: Int32Array, indexByCode: Int32Array): Int32Array {
  const indexes = new Int32Array(codes.length);
  for (let cell = 0; cell < codes.length; cell++) indexes[cell] = indexByCode[codes[cell]];
  return indexes;
}

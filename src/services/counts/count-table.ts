// Turns the cells that the count engine yields into a cached sparse table, and updates it after writes.
import {
  intersectPositions,
  subtractPositions,
  unionPositions,
  type PositionList,
} from '../../collections/position-list.ts';
import { addTablesInSteps, sumCellsInSteps } from '../../collections/sparse-operations.ts';
import { getByteSize, toCells, type Cells, type SparseTable } from '../../collections/sparse-table.ts';
import { enforceCellLimit } from '../../store/counting/cell-limit.ts';
import type { ReadContext } from '../../store/read-context.ts';
import { getPostingCount } from '../../store/scan-batches.ts';
import type { CorpusReader, SharedContext } from '../runtime/corpus-reader.ts';
import { runSteps } from '../runtime/run-steps.ts';
import { defineCount, type UpdateBase } from './count-cache.ts';
import { getFilterPositionsOrAll, type Filter } from './filter.ts';

export interface TableShape {
  readonly rowCount: number;
  readonly columnCount: number;
}

export interface CountTableSpec extends TableShape {
  readonly key: string;
  readonly groupings: readonly number[];
  readonly readsVectors: boolean;
  /** Whether the unfiltered table is likely to be the first that is requested after a restart. */
  readonly isLongLived?: boolean;
  /** Whether `countCells` depends on the snapshot's codebook, and so cannot count a later revision. */
  readonly readsCodebook?: boolean;
  /** Counts at the revision of `store`, which for an incremental update is not that of `shared`. */
  readonly countCells: (
    shared: SharedContext,
    store: ReadContext,
    within: PositionList | undefined,
  ) => AsyncIterable<Cells>;
}

interface CountTableArgs {
  readonly spec: CountTableSpec;
  readonly filter: Filter;
}

/** `positions` are the documents that were counted, which an incremental update needs. Undefined means all. */
interface FilteredTable {
  readonly table: SparseTable;
  readonly positions: PositionList | undefined;
}

/** Parts are summed whenever they contain this many cells, and twice as many as the previous sum. */
const MAX_PENDING_CELLS = 1 << 20;

export const countTables = defineCount<CountTableArgs, FilteredTable>({
  name: 'count-table',
  getKey: ({ spec, filter }) => `${spec.key}/${filter.key}`,
  getInputs: ({ spec, filter }) => filter.getDependencies(spec.groupings, spec.readsVectors),
  getByteSize: ({ table, positions }) => getByteSize(table) + (positions?.buffer.byteLength ?? 0),
  estimateWork: ({ corpus }, { spec }) => 2 * corpus.documentCount + (spec.readsVectors ? getPostingCount(corpus) : 0),
  isLongLived: ({ spec, filter }) => spec.isLongLived === true && filter.conditions.length === 0,
  count: async (shared, { spec, filter }) => {
    const positions = await getFilterPositionsOrAll(shared, filter);
    return { table: await sumParts(shared, spec.countCells(shared, shared.store, positions), spec), positions };
  },
  update: updateTable,
});

export async function getCountTable(reader: CorpusReader, filter: Filter, spec: CountTableSpec): Promise<SparseTable> {
  return resizeTable((await countTables.get(reader, { spec, filter })).table, spec);
}

/** Throws LIMIT_EXCEEDED as soon as a partial sum has more cells than fit the working memory. */
export async function sumParts(
  { signal, limits }: CorpusReader,
  parts: AsyncIterable<Cells>,
  { rowCount, columnCount }: TableShape,
): Promise<SparseTable> {
  let pending: Cells[] = [];
  let pendingCellCount = 0;
  const sumPending = async (): Promise<SparseTable> => {
    const table = await runSteps(signal, sumCellsInSteps(pending, rowCount, columnCount));
    enforceCellLimit(limits, table.columns.length);
    return table;
  };
  for await (const part of parts) {
    if (pendingCellCount > Math.max(MAX_PENDING_CELLS, 2 * (pending[0]?.rows.length ?? 0))) {
      pending = [toCells(await sumPending())];
      pendingCellCount = pending[0].rows.length;
    }
    pending.push(part);
    pendingCellCount += part.rows.length;
  }
  return sumPending();
}

/** Subtracts the counts of the `changed` documents at the revision of `other`, and adds their current counts. */
async function updateTable(
  shared: SharedContext,
  { spec, filter }: CountTableArgs,
  { value: previous, other, changed }: UpdateBase<FilteredTable>,
): Promise<FilteredTable | undefined> {
  if (spec.readsCodebook && other.revision > shared.corpus.revision) return undefined;
  const positions = await getFilterPositionsOrAll(shared, filter);
  // The documents that leave or enter the filter without having changed must be counted too.
  const selectCounted = (own: PositionList | undefined, others: PositionList | undefined): PositionList => {
    const counted = intersectPositions(changed, own);
    return filter.isLocal
      ? counted
      : unionPositions([counted, subtractPositions(subtractPositions(own!, others!), changed)]);
  };
  const [removed, added] = await Promise.all([
    Array.fromAsync(spec.countCells(shared, other, selectCounted(previous.positions, positions))),
    Array.fromAsync(spec.countCells(shared, shared.store, selectCounted(positions, previous.positions))),
  ]);
  const negated = removed.map((cells) => ({ ...cells, counts: cells.counts.map((count) => -count) }));
  const rowCount = Math.max(spec.rowCount, previous.table.rowCount);
  const columnCount = Math.max(spec.columnCount, previous.table.columnCount);
  const difference = await runSteps(shared.signal, sumCellsInSteps([...negated, ...added], rowCount, columnCount));
  const table = await runSteps(shared.signal, addTablesInSteps(resizeTable(previous.table, difference), difference));
  return { table, positions };
}

/** A table of another revision may have more or fewer rows and columns. Those that differ are empty. */
function resizeTable(table: SparseTable, { rowCount, columnCount }: TableShape): SparseTable {
  if (table.rowCount === rowCount) return { ...table, columnCount };
  const offsets = new Int32Array(rowCount + 1).fill(table.columns.length);
  offsets.set(table.offsets.subarray(0, rowCount + 1));
  return { ...table, offsets, rowCount, columnCount };
}

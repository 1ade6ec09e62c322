// The contingency tables of pairs of groupings, counted singly or in batches.
import pLimit from 'p-limit';
import { sumCellsInSteps } from '../../collections/sparse-operations.ts';
import { getByteSize, toCells, type Cells } from '../../collections/sparse-table.ts';
import type { GroupingRecord } from '../../store/catalog.ts';
import type { CorpusReader, SharedContext } from '../runtime/corpus-reader.ts';
import { runSteps } from '../runtime/run-steps.ts';
import { shouldYield, yieldToEventLoop } from '../runtime/scheduler.ts';
import { countTables } from './count-table.ts';
import { getFilterPositionsOrAll, type Filter } from './filter.ts';
import { createCodeTableSpec, getContingencyCounts, getDocumentCounts } from './tables.ts';

/** These keep one request's tables from evicting everything else from the cache. */
const MAX_CACHED_PAIRS = 20_000;
const MAX_CACHE_FRACTION = 1 / 4;
const CONCURRENT_PAIR_COUNTS = 6;

export interface GroupingBatch {
  readonly first: GroupingRecord;
  readonly others: readonly GroupingRecord[];
}

export interface PairCells {
  readonly first: GroupingRecord;
  readonly other: GroupingRecord;
  /** The codes of `first` × those of `other`, in any order. */
  readonly cells: Cells;
}

/** Returns the codes of `rows` × those of `columns`. A grouping against itself needs only its sizes. */
export async function getPairCells(
  reader: CorpusReader,
  rows: GroupingRecord,
  columns: GroupingRecord,
  filter: Filter,
): Promise<Cells> {
  if (rows.number > columns.number) return swapAxes(await getPairCells(reader, columns, rows, filter));
  if (rows.number < columns.number) return toCells(await getContingencyCounts(reader, rows, columns, filter));
  const sizes = Float64Array.from(await getDocumentCounts(reader, rows, filter));
  const codes = Int32Array.from(sizes.keys()).filter((code) => sizes[code] > 0);
  return { rows: codes, columns: codes, counts: sizes.filter((size) => size > 0) };
}

/** Yields every pair of `batches` once, in any order. The pairs that the cache lacks are counted a batch at a time. */
export async function* iteratePairCells(
  shared: SharedContext,
  batches: readonly GroupingBatch[],
  filter: Filter,
): AsyncGenerator<PairCells> {
  const { corpus, countEngine, limits, signal, store } = shared;
  const isCached = batches.reduce((sum, { others }) => sum + others.length, 0) <= MAX_CACHED_PAIRS;
  // Only a table that is counted singly is stored and updated incrementally, which gains more than one batch does.
  const isBatched = batches.length > 1 || !shared.countStore.shouldStore(2 * corpus.documentCount, false);

  const missing: GroupingBatch[] = [];
  for (const { first, others } of batches) {
    if (shouldYield()) await yieldToEventLoop(signal);
    const isMissing = (other: GroupingRecord): boolean => {
      if (!isBatched || other.number === first.number) return false;
      const spec = first.number < other.number ? createCodeTableSpec(first, other) : createCodeTableSpec(other, first);
      return !isCached || !countTables.find(shared, { spec, filter });
    };
    const { batched, single } = Object.groupBy(others, (other) => (isMissing(other) ? 'batched' : 'single'));
    if (batched) missing.push({ first, others: batched });
    yield* countSingly(shared, first, single ?? [], filter);
  }
  if (missing.length === 0) return;

  let cachedBytes = 0;
  const positions = await getFilterPositionsOrAll(shared, filter);
  for await (const { batchIndex, tables } of countEngine.countPairs(store, missing, positions)) {
    const { first, others } = missing[batchIndex];
    for (const [index, cells] of tables.entries()) {
      const other = others[index];
      if (isCached && cachedBytes < MAX_CACHE_FRACTION * limits.cacheBytes) {
        const [ordered, rows, columns] =
          first.number < other.number ? [cells, first, other] : [swapAxes(cells), other, first];
        const table = await runSteps(signal, sumCellsInSteps([ordered], rows.codeCount, columns.codeCount));
        countTables.set(shared, { spec: createCodeTableSpec(rows, columns), filter }, { table, positions });
        cachedBytes += getByteSize(table) + (positions?.byteLength ?? 0);
      }
      yield { first, other, cells };
    }
  }
}

async function* countSingly(
  reader: CorpusReader,
  first: GroupingRecord,
  others: readonly GroupingRecord[],
  filter: Filter,
): AsyncGenerator<PairCells> {
  const limiter = pLimit(CONCURRENT_PAIR_COUNTS);
  for (let start = 0; start < others.length; start += 4 * CONCURRENT_PAIR_COUNTS) {
    if (shouldYield()) await yieldToEventLoop(reader.signal);
    yield* await limiter.map(others.slice(start, start + 4 * CONCURRENT_PAIR_COUNTS), async (other) => ({
      first,
      other,
      cells: await getPairCells(reader, first, other, filter),
    }));
  }
}

export function swapAxes({ rows, columns, counts }: Cells): Cells {
  return { rows: columns, columns: rows, counts };
}

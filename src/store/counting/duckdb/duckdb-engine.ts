import { addAbortListener } from 'node:events';
import type { PositionList } from '../../../collections/position-list.ts';
import type { Cells } from '../../../collections/sparse-table.ts';
import { UserError } from '../../../common/errors.ts';
import type { CatalogEntry, CorpusRecord } from '../../catalog.ts';
import type { ReadContext } from '../../read-context.ts';
import { BLOCK_SIZE, createPostingCostFunction, getPostingCount, splitIntoBatches } from '../../scan-batches.ts';
import { getMaxCellCount } from '../cell-limit.ts';
import type {
  CountEngine,
  CountFeed,
  GroupingShape,
  PairBatch,
  PairBatchCounts,
  PositionCondition,
  TermCountSpec,
  TermVectorBlock,
} from '../count-engine.ts';
import { CopyFeed } from './copy-feed.ts';
import type { CopyRegistry } from './copy-registry.ts';
import * as queries from './count-queries.ts';

/** A statement that scans more rows than this may take longer than a tenth of a second. */
const LONG_STATEMENT_WORK = 5_000_000;
/** Small counts justify the copy once their work totals this multiple of `minWork`, as in a leaderboard of many runs. */
const MIN_TOTAL_WORK_FACTOR = 10;
const POSTINGS_PER_VECTOR_BLOCK = 1_000_000;
const MAX_CELLS_PER_PAIR_STATEMENT = 2_000_000;
/** Counted while the caller processes a batch. A quarter of a statement's time is its join's build, on one thread. */
const CONCURRENT_PAIR_BATCHES = 2;

type Query<T> = (scan: queries.Scan) => Promise<T>;

/**
 * Counts in the DuckDB copy of a corpus. `fallback` counts whatever the copy cannot: a revision that it lacks, a
 * statement that fails, and less work than `minWork`, for which loading or updating the copy is not worth the time.
 */
export class DuckDbEngine implements CountEngine {
  duckDbCountTotal: number = 0;
  readonly #copies: CopyRegistry;
  readonly #fallback: CountEngine;
  readonly #minWork: number;
  /** The work of the counts that each revision has requested while the copy lacked it. */
  readonly #uncopiedWork: WeakMap<CorpusRecord, number> = new WeakMap();

  constructor(copies: CopyRegistry, fallback: CountEngine, minWork: number) {
    this.#copies = copies;
    this.#fallback = fallback;
    this.#minWork = minWork;
  }

  async *countTerms(context: ReadContext, spec: TermCountSpec, within?: PositionList): AsyncGenerator<Cells> {
    const work = estimatePostingWork(context, within);
    const cells = await this.#tryQuery(context, within, work, (scan) => queries.countTerms(scan, spec));
    yield* cells ? [cells] : this.#fallback.countTerms(context, spec, within);
  }

  async *countCodes(
    context: ReadContext,
    groupings: readonly number[],
    within?: PositionList,
  ): AsyncGenerator<Int32Array> {
    const work = groupings.length * estimateCodeWork(context, within);
    const records = await this.#tryQuery(context, within, work, (scan) => queries.countCodes(scan, groupings));
    yield* records ? [records] : this.#fallback.countCodes(context, groupings, within);
  }

  async *countPairs(
    context: ReadContext,
    batches: readonly PairBatch[],
    within?: PositionList,
  ): AsyncGenerator<PairBatchCounts> {
    const pairCount = batches.reduce((sum, { others }) => sum + others.length, 0);
    const work = 2 * pairCount * estimateCodeWork(context, within);
    const startCount = (batchIndex: number): Promise<Cells[] | undefined> => {
      const counting = this.#tryCountPairs(context, batches[batchIndex], within, work);
      // The rejection is handled when the result is awaited, unless the caller has stopped by then.
      counting.catch(() => {});
      return counting;
    };
    const pending = batches.slice(0, CONCURRENT_PAIR_BATCHES).map((_, batchIndex) => startCount(batchIndex));
    for (let batchIndex = 0; batchIndex < batches.length; batchIndex++) {
      const tables = await pending.shift();
      if (!tables) {
        for await (const counts of this.#fallback.countPairs(context, batches.slice(batchIndex), within)) {
          yield { ...counts, batchIndex: batchIndex + counts.batchIndex };
        }
        return;
      }
      const nextIndex = batchIndex + CONCURRENT_PAIR_BATCHES;
      if (nextIndex < batches.length) pending.push(startCount(nextIndex));
      yield { batchIndex, tables };
    }
  }

  async *countCooccurrences(
    context: ReadContext,
    termSets: readonly (readonly number[])[],
    within?: PositionList,
  ): AsyncGenerator<Cells> {
    const work = estimatePostingWork(context, within);
    const cells = await this.#tryQuery(context, within, work, (scan) => queries.countCooccurrences(scan, termSets));
    yield* cells ? [cells] : this.#fallback.countCooccurrences(context, termSets, within);
  }

  async *listMembers(context: ReadContext, grouping: number, within?: PositionList): AsyncGenerator<Cells> {
    const work = estimateCodeWork(context, within);
    const cells = await this.#tryQuery(context, within, work, (scan) => queries.listMembers(scan, grouping));
    yield* cells ? [cells] : this.#fallback.listMembers(context, grouping, within);
  }

  async *listPostings(context: ReadContext, terms: readonly number[], within?: PositionList): AsyncGenerator<Cells> {
    const work = estimatePostingWork(context, within);
    const cells = await this.#tryQuery(context, within, work, (scan) => queries.listPostings(scan, terms));
    yield* cells ? [cells] : this.#fallback.listPostings(context, terms, within);
  }

  async *listTermVectors(context: ReadContext, within?: PositionList): AsyncGenerator<TermVectorBlock> {
    const { corpus } = context;
    const work = estimatePostingWork(context, within);
    const batches = splitIntoBatches(corpus, within, createPostingCostFunction(corpus), POSTINGS_PER_VECTOR_BLOCK);
    for (const { blocks, positions } of batches) {
      const [start, end] = [blocks[0] * BLOCK_SIZE, Math.min(corpus.nextPosition, (blocks.at(-1)! + 1) * BLOCK_SIZE)];
      const block = await this.#tryQuery(context, positions, work, (scan) => queries.listTermVectors(scan, start, end));
      const listPositions = (): PositionList => positions ?? new Int32Array(end - start).map((_, i) => start + i);
      yield* block ? [block] : this.#fallback.listTermVectors(context, listPositions());
    }
  }

  async selectPositions(
    context: ReadContext,
    condition: PositionCondition,
    within?: PositionList,
  ): Promise<PositionList> {
    const work = (condition.kind === 'terms' ? estimatePostingWork : estimateCodeWork)(context, within);
    const positions = await this.#tryQuery(context, within, work, (scan) => queries.selectPositions(scan, condition));
    return positions ?? this.#fallback.selectPositions(context, condition, within);
  }

  openFeed(base: CatalogEntry): CountFeed {
    return new CopyFeed(this.#copies.getCopy(base.corpus.id), base, this.#minWork);
  }

  async runMaintenance(getOldestRevision: (corpusId: number) => number | undefined): Promise<void> {
    await this.#copies.collectGarbage(getOldestRevision);
  }

  getMemoryUsage(): Promise<{ memoryBytes: number; spilledBytes: number }> {
    return this.#copies.getMemoryUsage();
  }

  close(): Promise<void> {
    return this.#copies.close();
  }

  #shouldCopy(corpus: CorpusRecord, work: number): boolean {
    const totalWork = (this.#uncopiedWork.get(corpus) ?? 0) + work;
    this.#uncopiedWork.set(corpus, totalWork);
    return work >= this.#minWork || totalWork >= MIN_TOTAL_WORK_FACTOR * this.#minWork;
  }

  /** Splits a batch so that each statement's result is bounded, unless one table alone exceeds the bound. */
  async #tryCountPairs(
    context: ReadContext,
    { first, others }: PairBatch,
    within: PositionList | undefined,
    work: number,
  ): Promise<Cells[] | undefined> {
    const maxCellCount = Math.min(MAX_CELLS_PER_PAIR_STATEMENT, getMaxCellCount(this.#copies.limits));
    const documentCount = within?.length ?? context.corpus.documentCount;
    const chunks: GroupingShape[][] = [];
    let cellCount = Infinity;
    for (const other of others) {
      const tableCellCount = Math.min(documentCount, first.codeCount * other.codeCount);
      if (cellCount + tableCellCount > maxCellCount) [chunks[chunks.length], cellCount] = [[], 0];
      chunks.at(-1)!.push(other);
      cellCount += tableCellCount;
    }
    const tables: Cells[] = [];
    for (const chunk of chunks) {
      const batch = { first, others: chunk };
      const counted = await this.#tryQuery(context, within, work, (scan) => queries.countPairs(scan, batch));
      if (!counted) return undefined;
      tables.push(...counted);
    }
    return tables;
  }

  /** Returns undefined if the fallback must count instead. After a first error, it retries on a rebuilt copy. */
  async #tryQuery<T>(
    context: ReadContext,
    within: PositionList | undefined,
    work: number,
    query: Query<T>,
  ): Promise<T | undefined> {
    const { corpus, signal, acquireLease } = context;
    const { limits } = this.#copies;
    const copy = this.#copies.getCopy(corpus.id);
    if (context.revision !== corpus.revision || corpus.nextPosition === 0) return undefined;
    for (let attempt = 0; attempt < 2; attempt++) {
      if (!copy.hasRevision(corpus) && acquireLease && this.#shouldCopy(corpus, work)) {
        context.assertReadable();
        await waitUnlessAborted(copy.synchronize(acquireLease()), signal);
      }
      using pin = copy.pin(corpus);
      if (!pin) break;
      const { instance, catalog } = pin.attachment;
      try {
        return await context.limiter(async () => {
          using session = await instance.connect(signal, work > LONG_STATEMENT_WORK);
          this.duckDbCountTotal++;
          return await query({ session, catalog, corpus, limits, within });
        });
      } catch (error) {
        if (signal.aborted || error instanceof UserError) throw error;
        if (!(await copy.file.handleCountFailure(error, pin.attachment))) break;
      }
    }
    return undefined;
  }
}

/** The number of postings that a statement reads. */
function estimatePostingWork({ corpus }: ReadContext, within: PositionList | undefined): number {
  const fraction = within ? within.length / Math.max(1, corpus.documentCount) : 1;
  return fraction * (getPostingCount(corpus) + corpus.documentCount);
}

/** The number of codes that a statement reads for one grouping. PostgreSQL reads whole blocks. */
function estimateCodeWork({ corpus }: ReadContext, within: PositionList | undefined): number {
  return Math.min(corpus.nextPosition, (within?.length ?? Infinity) * BLOCK_SIZE);
}

async function waitUnlessAborted(promise: Promise<void>, signal: AbortSignal): Promise<void> {
  const aborted = Promise.withResolvers<never>();
  using _listener = addAbortListener(signal, () => aborted.reject(signal.reason));
  await Promise.race([promise, aborted.promise]);
}

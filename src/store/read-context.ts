import type { CatalogEntry, CorpusRecord } from './catalog.ts';
import type { Database, Engine } from './database.ts';
import type { PositionList } from '../collections/position-list.ts';
import { splitIntoBatches, type ScanBatch, type CostFunction } from './scan-batches.ts';
import { raw, sql, type Sql } from './sql.ts';

/**
 * The maximum work of one statement. PGlite has one connection and cannot cancel a statement, so its limit is about
 * 0.15 s. Citus distributes one statement over its workers.
 */
const MAX_STATEMENT_WORK: Record<Engine, number> = { embedded: 800_000, postgres: 1_600_000, citus: 12_000_000 };
const MIN_BULK_WORK = 20_000;

/** Access to one corpus as it was at one revision. */
export interface ReadContext {
  readonly database: Database;
  readonly corpus: CorpusRecord;
  readonly revision: number;
  readonly signal: AbortSignal;
  /** Limits one request's concurrent statements, so that it cannot fill a queue that all requests share. */
  readonly limiter: Limiter;
  /** Throws if the revision's rows may have been garbage-collected. */
  readonly assertReadable: () => void;
  /** Keeps `revision` readable after the request has ended. Absent if the revision has no lease to extend. */
  readonly acquireLease?: () => RevisionLease;
}

/** Runs `task` once fewer than a maximum number of tasks are running. */
export type Limiter = <T>(task: () => Promise<T>) => Promise<T>;

/** Prevents garbage collection of the revision of `entry` until it is disposed. */
export interface RevisionLease extends Disposable {
  readonly entry: CatalogEntry;
  /** Throws if the lease has expired. */
  readonly assertReadable: () => void;
}

/** Restricts a versioned table to the rows of one corpus at one revision. */
export function buildVisibilityCondition(
  { corpus, revision }: Pick<ReadContext, 'corpus' | 'revision'>,
  table?: string,
): Sql {
  const prefix = raw(table ? `${table}.` : '');
  return sql`${prefix}corpus_id = ${corpus.id} AND ${prefix}since <= ${revision} AND ${prefix}until > ${revision}`;
}

/** A statement with much `work` waits in the database's bulk queue. */
export async function runQuery<Row>(context: ReadContext, buildStatement: () => Sql, work: number = 0): Promise<Row[]> {
  const run = (): Promise<Row[]> => {
    context.signal.throwIfAborted();
    return context.database.query<Row>(buildStatement(), context.signal);
  };
  const rows = await context.limiter(() => (work < MIN_BULK_WORK ? run() : context.database.enqueueBulkQuery(run)));
  context.assertReadable();
  return rows;
}

export function planScanBatches(
  context: ReadContext,
  within: PositionList | undefined,
  getCost: CostFunction,
): ScanBatch[] {
  return splitIntoBatches(context.corpus, within, getCost, MAX_STATEMENT_WORK[context.database.engine]);
}

/** Yields the rows of one statement for each batch, in order. Later statements run while the caller processes earlier rows. */
export async function* scanBatches<Row>(
  context: ReadContext,
  batches: readonly ScanBatch[],
  buildStatement: (batch: ScanBatch) => Sql,
): AsyncGenerator<Row[]> {
  const running: Promise<Row[]>[] = [];
  for (const batch of batches) {
    const rows = runQuery<Row>(context, () => buildStatement(batch), batch.work);
    // A rejection is thrown when its rows are awaited below.
    rows.catch(() => {});
    running.push(rows);
    if (running.length > context.database.bulkConcurrency) yield await running.shift()!;
  }
  for (const rows of running) yield await rows;
}

import { addAbortListener } from 'node:events';
import { setImmediate as nextTick } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import { PrismaPg } from '@prisma/adapter-pg';
import pLimit, { type LimitFunction } from 'p-limit';
import type pg from 'pg';
import { createEmbeddedPool, ServerConnector } from './connection-pool.ts';
import { throwDatabaseError } from './database-error.ts';
import type { EmbeddedEngine } from './embedded/engine.ts';
import { PrismaClient, type Prisma } from './generated/client.ts';
import type { Sql } from './sql.ts';

export type Engine = 'embedded' | 'postgres' | 'citus';
export type Query = <Row>(statement: Sql) => Promise<Row[]>;

const MAX_READER_CONNECTIONS = 10;
const MAX_WRITER_CONNECTIONS = 8;
const MAX_IDLE_WAIT_MS = 60;
/** A statement that is aborted after this long may have been waiting on a dead connection. */
const SUSPECT_STATEMENT_MS = 1000;

/** Access to PGlite or a PostgreSQL server: raw SQL through `pg`, and Prisma's client, on one pool. */
export class Database {
  engine: Engine;
  statementCount: number = 0;
  readonly #embedded: EmbeddedEngine | undefined;
  readonly #connector: ServerConnector | undefined;
  readonly #pool: pg.Pool;
  /** Writers keep a connection for as long as they hold a lock, so they must not exhaust the readers' pool. */
  readonly #writerPool: pg.Pool | undefined;
  /** Queues writers ahead of `#writerPool`, whose checkout timeout is shorter than a long write. */
  readonly #writerLimiter: LimitFunction = pLimit(MAX_WRITER_CONNECTIONS);
  readonly #bulkLimiter: LimitFunction;
  readonly #prisma: PrismaClient;

  constructor(source: EmbeddedEngine | ServerConnector) {
    if (source instanceof ServerConnector) {
      this.engine = 'postgres';
      this.#connector = source;
      this.#pool = source.createPool(MAX_READER_CONNECTIONS);
      this.#writerPool = source.createPool(MAX_WRITER_CONNECTIONS);
    } else {
      this.engine = 'embedded';
      this.#embedded = source;
      this.#pool = createEmbeddedPool(() => source.createSocket());
    }
    for (const pool of [this.#pool, this.#writerPool]) {
      pool?.on('connect', (client) =>
        (client as pg.Client).connection.on('readyForQuery', () => this.statementCount++),
      );
    }
    this.#bulkLimiter = pLimit(this.#embedded ? 1 : 4);
    this.#prisma = new PrismaClient({
      adapter: new PrismaPg(this.#pool, { schema: this.#connector?.schema }),
      transactionOptions: { maxWait: 120_000, timeout: 120_000 },
    });
  }

  /**
   * On a server, aborting `signal` cancels the statement and rejects with `signal.reason`. PGlite cannot cancel a
   * statement, so there `signal` has no effect.
   */
  readonly query = <Row>(statement: Sql, signal?: AbortSignal): Promise<Row[]> =>
    this.#withClient(signal, (client) => createQuery(client)<Row>(statement));

  /** The schema that contains the tables on a server. */
  get schema(): string | undefined {
    return this.#connector?.schema;
  }

  get bulkConcurrency(): number {
    return this.#bulkLimiter.concurrency;
  }

  get hasBulkWork(): boolean {
    return this.#bulkLimiter.activeCount + this.#bulkLimiter.pendingCount > 0;
  }

  /** Limits how many long statements run at once, which bounds the wait of a short one. */
  async enqueueBulkQuery<T>(run: () => Promise<T>): Promise<T> {
    const result = await this.#bulkLimiter(async () => {
      if (this.#embedded) await this.#waitForIdle();
      return run();
    });
    // Let the next statement start first, so that the database works while the caller processes this result.
    if (this.#embedded && this.hasBulkWork) await nextTick().then(() => nextTick());
    return result;
  }

  /** Call before a long statement that bypasses `enqueueBulkQuery`, so that pending short statements run first. */
  async yieldToShortQueries(): Promise<void> {
    if (this.#embedded && this.#isBusy) await this.#waitForIdle();
  }

  /** `work` must end any transaction that it starts, also when it fails. */
  withConnection<T>(work: (query: Query) => Promise<T>): Promise<T> {
    return this.#withClient(undefined, (client) => work(createQuery(client)));
  }

  withPrisma<T>(work: (prisma: PrismaClient) => Promise<T>): Promise<T> {
    return work(this.#prisma).catch(throwDatabaseError);
  }

  runTransaction<T>(
    work: (prisma: Prisma.TransactionClient) => Promise<T>,
    isolationLevel?: Prisma.TransactionIsolationLevel,
  ): Promise<T> {
    return this.withPrisma((prisma) => prisma.$transaction(work, { isolationLevel }));
  }

  /** Advisory locks span a whole database, so the key depends on the schema too. */
  getLockKey(name: string): number {
    return crc32(name, crc32(this.#connector?.schema ?? '')) | 0;
  }

  /** Runs `work` on a dedicated server connection, and then releases the advisory locks that it took. */
  withWriterConnection<T>(work: (query: Query) => Promise<T>): Promise<T> {
    return this.#writerLimiter(async () => {
      const client = await this.#writerPool!.connect().catch(throwDatabaseError);
      try {
        return await work(createQuery(client));
      } finally {
        const unlockError = await client.query('SELECT pg_advisory_unlock_all()').then(
          () => undefined,
          (error: Error) => error,
        );
        client.release(unlockError);
      }
    });
  }

  async close(): Promise<void> {
    await this.#prisma.$disconnect();
    await Promise.all([this.#pool.end(), this.#writerPool?.end()]);
    await this.#embedded?.close();
  }

  get #isBusy(): boolean {
    return this.#pool.idleCount < this.#pool.totalCount || this.#pool.waitingCount > 0;
  }

  /**
   * Waits until the pool is idle, for at most `MAX_IDLE_WAIT_MS`. Otherwise every statement of a write would wait for
   * another bulk query.
   */
  async #waitForIdle(): Promise<void> {
    const deadline = performance.now() + MAX_IDLE_WAIT_MS;
    await nextTick();
    while (this.#isBusy && performance.now() < deadline) {
      await new Promise((resolve) => this.#pool.once('release', resolve));
      await nextTick();
    }
  }

  async #withClient<T>(signal: AbortSignal | undefined, work: (client: pg.PoolClient) => Promise<T>): Promise<T> {
    const connector = this.#connector;
    const checkout = this.#pool.connect().catch(throwDatabaseError);
    if (!signal || !connector) {
      const client = await checkout;
      return work(client).finally(() => client.release());
    }

    const { promise: aborted, reject } = Promise.withResolvers<never>();
    using _abortListener = addAbortListener(signal, () => reject(signal.reason));
    const result = checkout.then(async (client) => {
      if (signal.aborted) {
        client.release();
        throw signal.reason;
      }
      const startedAt = performance.now();
      try {
        return await Promise.race([work(client), aborted]);
      } finally {
        // Discarding the client closes its connection, which makes the server cancel the statement.
        client.release(signal.aborted);
        if (signal.aborted && performance.now() - startedAt > SUSPECT_STATEMENT_MS) connector.closeIdleConnections();
      }
    });
    return await Promise.race([result, aborted]);
  }
}

/** For a string of several statements, the query resolves to the rows of the last one. */
export function createQuery(client: pg.ClientBase | pg.Pool): Query {
  return async ({ text, values }) => [await client.query(text, values).catch(throwDatabaseError)].flat().at(-1)!.rows;
}

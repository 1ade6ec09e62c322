import pLimit, { type LimitFunction } from 'p-limit';
import type { Logger } from 'pino';
import { quoteText, UserError } from '../../common/errors.ts';
import { LIMITS } from '../../common/limits.ts';
import { acquireAdvisoryLock, findLockHolder } from '../../store/advisory-lock.ts';
import type { Database, Query } from '../../store/database.ts';

/** The wait for a lock is split into attempts of this length, so that an aborted signal is detected between them. */
const ATTEMPT_MS = 2000;

interface WriterQueue {
  readonly limiter: LimitFunction;
  writerCount: number;
}

/** Allows one writer per corpus name: a queue within this process, and an advisory lock across servers. */
export class WriterLocks {
  readonly #database: Database;
  readonly #timeoutMs: number;
  readonly #log: Logger;
  readonly #queuesByName: Map<string, WriterQueue> = new Map();

  constructor(database: Database, timeoutMs: number, log: Logger) {
    this.#database = database;
    this.#timeoutMs = timeoutMs;
    this.#log = log;
  }

  /**
   * `work` gets the connection that holds the lock, so a writer that loses its lock can write no further.
   * Throws `TIMEOUT` if another server holds the lock past the timeout, which starts with this call.
   */
  withLock<T>(name: string, signal: AbortSignal, work: (query: Query) => Promise<T>): Promise<T> {
    const deadline = performance.now() + this.#timeoutMs;
    return this.#enqueue(name, async (query) => {
      signal.throwIfAborted();
      while (!(await this.#acquire(query, name, Math.min(ATTEMPT_MS, deadline - performance.now())))) {
        signal.throwIfAborted();
        if (performance.now() >= deadline) throw await this.#reportTimeout(query, name);
      }
      return work(query);
    });
  }

  /** Does nothing if the lock is held. */
  async tryWithLock(name: string, work: (query: Query) => Promise<void>): Promise<void> {
    if (this.#queuesByName.has(name)) return;
    await this.#enqueue(name, async (query) => {
      if (await this.#acquire(query, name, 0)) await work(query);
    });
  }

  async #enqueue<T>(name: string, work: (query: Query) => Promise<T>): Promise<T> {
    const database = this.#database;
    const queue = this.#queuesByName.getOrInsertComputed(name, () => ({ limiter: pLimit(1), writerCount: 0 }));
    queue.writerCount++;
    try {
      return await queue.limiter(() =>
        database.engine === 'embedded' ? work(database.query) : database.withWriterConnection(work),
      );
    } finally {
      if (--queue.writerCount === 0) this.#queuesByName.delete(name);
    }
  }

  async #acquire(query: Query, name: string, timeoutMs: number): Promise<boolean> {
    if (this.#database.engine === 'embedded') return true;
    return acquireAdvisoryLock(query, this.#database.getLockKey(name), Math.max(1, Math.ceil(timeoutMs)));
  }

  async #reportTimeout(query: Query, name: string): Promise<UserError> {
    const holder = await findLockHolder(query, this.#database.getLockKey(name));
    this.#log.warn({ corpus: name, holder, timeoutMs: this.#timeoutMs }, 'timed out waiting for the write lock');
    return new UserError(
      'TIMEOUT',
      `Timed out after ${this.#timeoutMs} ms (${LIMITS.lockTimeoutMs.setting}) waiting for another server's write to ` +
        `corpus ${quoteText(name)}. Nothing was stored.`,
    );
  }
}

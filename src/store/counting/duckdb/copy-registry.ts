import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Logger } from 'pino';
import type { Limits } from '../../../common/limits.ts';
import type { Database } from '../../database.ts';
import { sql, toIntArray } from '../../sql.ts';
import type { CopyDirectory } from './copy-directory.ts';
import type { CopyEnvironment } from './copy-file.ts';
import { CorpusCopy } from './corpus-copy.ts';
import { Instance } from './instance.ts';

/** An attached copy has two file descriptors and about 3 MB that DuckDB cannot evict. */
const ATTACHMENT_LIMIT = { min: 8, max: 100, memoryBytesEach: 16 * 2 ** 20 };
/** If no attached copy becomes idle for this long, as during many slow uploads, one more is attached. */
const IDLE_COPY_TIMEOUT_MS = 2000;
const IDLE_COPY_POLL_MS = 10;

/** The copies of all corpora, and the DuckDB instance that they share, which is loaded on first use. */
export class CopyRegistry implements CopyEnvironment {
  readonly database: Database;
  readonly directory: CopyDirectory;
  readonly limits: Limits;
  readonly log: Logger;
  readonly #controller: AbortController = new AbortController();
  readonly signal: AbortSignal = this.#controller.signal;
  readonly #copies: Map<number, CorpusCopy> = new Map();
  readonly #withDetachLock: LimitFunction = pLimit(1);
  #opening: Promise<Instance> | undefined;
  #instance: Instance | undefined;

  constructor(database: Database, directory: CopyDirectory, limits: Limits, log: Logger) {
    this.database = database;
    this.directory = directory;
    this.limits = limits;
    this.log = log;
    setMaxListeners(0, this.signal);
  }

  getCopy(corpusId: number): CorpusCopy {
    return this.#copies.getOrInsertComputed(corpusId, () => new CorpusCopy(corpusId, this));
  }

  async getInstance(): Promise<Instance> {
    this.signal.throwIfAborted();
    this.#opening ??= Instance.open(this.directory.acquireSlot(), this.limits.duckdbMemoryBytes);
    try {
      return (this.#instance = await this.#opening);
    } catch (error) {
      this.#opening = undefined;
      throw error;
    }
  }

  async checkInstance(instance: Instance): Promise<void> {
    try {
      await instance.execute('SELECT 1');
    } catch {
      if (this.#instance !== instance) return;
      this.#instance = this.#opening = undefined;
      for (const copy of this.#copies.values()) copy.file.forgetInstance(instance);
      instance.close();
    }
  }

  /** Detaches the least recently used of the idle copies, if too many are attached. */
  reserveAttachment(register: () => void): Promise<void> {
    const { min, max, memoryBytesEach } = ATTACHMENT_LIMIT;
    const maxAttachedCount = Math.max(min, Math.min(max, Math.floor(this.limits.duckdbMemoryBytes / memoryBytesEach)));
    return this.#withDetachLock(async () => {
      const deadline = performance.now() + IDLE_COPY_TIMEOUT_MS;
      for (;;) {
        this.signal.throwIfAborted();
        const attached = [...this.#copies.values()].filter(({ file }) => file.attachment);
        if (attached.length < maxAttachedCount) return register();
        const [oldest] = attached.filter(({ isIdle }) => isIdle).sort((a, b) => a.usedAt - b.usedAt);
        if (oldest) await oldest.detach();
        else if (performance.now() < deadline) await sleep(IDLE_COPY_POLL_MS);
        else return register();
      }
    });
  }

  async getMemoryUsage(): Promise<{ memoryBytes: number; spilledBytes: number }> {
    try {
      using session = await this.#instance?.connect();
      const columns = await session?.queryColumns<[Float64Array, Float64Array]>(
        'SELECT sum(memory_usage_bytes)::DOUBLE, sum(temporary_storage_bytes)::DOUBLE FROM duckdb_memory()',
      );
      if (columns) return { memoryBytes: columns[0][0], spilledBytes: columns[1][0] };
    } catch (error) {
      this.log.warn({ err: error }, "cannot read DuckDB's memory usage");
    }
    return { memoryBytes: 0, spilledBytes: 0 };
  }

  /** Deletes the copies of deleted corpora, and the superseded rows of the others. */
  async collectGarbage(getOldestRevision: (corpusId: number) => number | undefined): Promise<void> {
    for (const corpusId of await this.#listDeletedCorpora()) {
      await this.#copies.get(corpusId)?.file.discard();
      this.#copies.delete(corpusId);
      this.directory.deleteFiles(corpusId, 'all slots');
    }
    for (const [corpusId, copy] of this.#copies) {
      if (copy.isDeleted && !copy.file.exists()) this.#copies.delete(corpusId);
      else await copy.purge(getOldestRevision(corpusId) ?? Infinity);
    }
    this.directory.deleteAbandonedSlots();
  }

  /** Waits for the feeds of finished writes, and interrupts rebuilds. */
  async close(): Promise<void> {
    const copies = [...this.#copies.values()];
    await Promise.all(copies.filter((copy) => !copy.isSynchronizing).map((copy) => copy.waitForFeeds(Infinity)));
    this.#controller.abort();
    await Promise.all(copies.map((copy) => copy.waitForFeeds(Infinity).then(() => copy.waitForLock())));
    this.#instance?.close();
    this.directory.close();
  }

  /** A corpus without a name has been deleted, unless its first revision is still being written. */
  async #listDeletedCorpora(): Promise<number[]> {
    const corpusIds = this.directory.listCorpusIds();
    if (corpusIds.length === 0) return [];
    const live = await this.database.query<{ id: number }>(sql`
      SELECT id FROM corpus WHERE id = ANY(${toIntArray(corpusIds)}) AND (name IS NOT NULL OR revision = 0)`);
    return [...new Set(corpusIds).difference(new Set(live.map(({ id }) => id)))];
  }
}

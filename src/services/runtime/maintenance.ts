import pLimit, { type LimitFunction } from 'p-limit';
import type { Logger } from 'pino';
import type { Query } from '../../store/database.ts';
import { vacuumIfDue } from '../../store/embedded/vacuum.ts';
import {
  collectGarbage,
  findGarbageCollectionCandidates,
  rollBackStagedRows,
  type GarbageCollectionCandidate,
} from '../../store/garbage-collection.ts';
import { Staging } from '../../store/staging.ts';
import type { ReadServices } from './corpus-reader.ts';
import type { WriterLocks } from './writer-locks.ts';

const INTERVAL_MS = 5000;
const CLOSE_TIMEOUT_MS = 5000;

interface MaintenanceDependencies extends ReadServices {
  readonly writerLocks: WriterLocks;
  readonly log: Logger;
}

/** Background work: lease renewal, garbage collection and vacuum. A step that fails is logged and retried later. */
export class Maintenance {
  readonly #dependencies: MaintenanceDependencies;
  readonly #timer: NodeJS.Timeout;
  readonly #queue: LimitFunction = pLimit(1);
  /** The embedded database has no garbage unless this process has written. */
  #isDirty: boolean = true;
  #isRunning: boolean = false;
  #closeDeadline: number = Infinity;

  constructor(dependencies: MaintenanceDependencies) {
    this.#dependencies = dependencies;
    this.#timer = setInterval(() => {
      dependencies.snapshots.renewLeases().catch(this.#logFailure);
      if (this.#isRunning) return;
      this.#isRunning = true;
      void this.#enqueue(() => this.#runMaintenance()).then(() => (this.#isRunning = false));
    }, INTERVAL_MS).unref();
  }

  markDirty(): void {
    this.#isDirty = true;
  }

  /** Runs one last pass, since a command's private server exits before the first interval. */
  async close(): Promise<void> {
    clearInterval(this.#timer);
    this.#closeDeadline = performance.now() + CLOSE_TIMEOUT_MS;
    await this.#enqueue(() => (this.#isEmbedded ? this.#runMaintenance() : this.#maintainCounts()));
  }

  get #isEmbedded(): boolean {
    return this.#dependencies.database.engine === 'embedded';
  }

  #enqueue(work: () => Promise<void>): Promise<void> {
    return this.#queue(async () => (performance.now() < this.#closeDeadline ? work() : undefined)).catch(
      this.#logFailure,
    );
  }

  async #runMaintenance(): Promise<void> {
    const mayHaveGarbage = this.#isDirty || !this.#isEmbedded;
    this.#isDirty = false;
    for (const corpus of mayHaveGarbage ? await findGarbageCollectionCandidates(this.#dependencies.database) : []) {
      this.markDirty();
      await this.#collectCorpus(corpus).catch(this.#logFailure);
    }
    await this.#maintainCounts().catch(this.#logFailure);
    if (mayHaveGarbage && this.#isEmbedded) await vacuumIfDue(this.#query);
  }

  async #maintainCounts(): Promise<void> {
    const { countEngine, countStore, snapshots } = this.#dependencies;
    await countEngine.runMaintenance((corpusId) => snapshots.getOldestRevisionInUse(corpusId));
    await countStore.flush();
  }

  async #collectCorpus(corpus: GarbageCollectionCandidate): Promise<void> {
    if (corpus.writerLockName !== null) await this.#rollBackIfAbandoned(corpus.id, corpus.writerLockName);
    if (corpus.revision === 0) return;
    // On a shared database, other servers may be reading older revisions.
    const oldestInUse = this.#isEmbedded ? this.#dependencies.snapshots.getOldestRevisionInUse(corpus.id) : undefined;
    await collectGarbage(this.#query, corpus, oldestInUse);
  }

  async #rollBackIfAbandoned(corpusId: number, lockName: string): Promise<void> {
    const { database, writerLocks } = this.#dependencies;
    await writerLocks.tryWithLock(lockName, async (query) => {
      // Check again: usually the lock is free because the write has just been published.
      const corpus = (await findGarbageCollectionCandidates(database)).find(({ id }) => id === corpusId);
      if (corpus?.writerLockName !== lockName) return;
      const staging = new Staging(database, query, lockName, corpus);
      await rollBackStagedRows(staging);
      await staging.releaseToken();
    });
  }

  readonly #query: Query = (statement) => {
    const { database } = this.#dependencies;
    if (performance.now() > this.#closeDeadline) throw new DOMException('The server is shutting down.', 'AbortError');
    return database.enqueueBulkQuery(() => database.query(statement));
  };

  readonly #logFailure = (error: unknown): void => {
    this.markDirty();
    this.#dependencies.log.warn({ err: error }, 'maintenance failed and will be retried');
  };
}

import { UserError } from '../../common/errors.ts';
import type { Limits } from '../../common/limits.ts';
import type { CorpusRecord } from '../../store/catalog.ts';
import type { CountDependencies } from '../../store/change-log.ts';
import type { CountEngine } from '../../store/counting/count-engine.ts';
import type { CountStore } from '../../store/counting/count-store.ts';
import type { Database } from '../../store/database.ts';
import type { Limiter, ReadContext } from '../../store/read-context.ts';
import type { Cache } from './cache.ts';
import type { Snapshot, SnapshotRegistry } from './snapshot-registry.ts';
import type { WorkerPool } from './worker-pool.ts';

/** The parts of the runtime that reading needs. */
export interface ReadServices {
  readonly database: Database;
  readonly countEngine: CountEngine;
  readonly countStore: CountStore;
  readonly cache: Cache;
  readonly snapshots: SnapshotRegistry;
  readonly workers: WorkerPool;
  readonly limits: Limits;
}

/** Reads one snapshot of a corpus through the cache, and retains the snapshot until it is disposed. */
export class CorpusReader implements Disposable {
  readonly snapshot: Snapshot;
  readonly corpus: CorpusRecord;
  readonly signal: AbortSignal;
  readonly limits: Limits;
  readonly workers: WorkerPool;
  /** For derived-value.ts. */
  readonly cache: Cache;
  /** For the functions of src/store. */
  readonly store: ReadContext;
  readonly #services: ReadServices;
  #isDisposed: boolean = false;

  /** `snapshot` must already be retained by the caller. */
  constructor(services: ReadServices, snapshot: Snapshot, signal: AbortSignal, limiter: Limiter) {
    const { database, snapshots } = services;
    const { corpus } = snapshot;
    this.#services = services;
    this.snapshot = snapshots.retain(snapshot);
    this.corpus = corpus;
    this.signal = signal;
    this.limits = services.limits;
    this.workers = services.workers;
    this.cache = services.cache;
    this.store = {
      database,
      corpus,
      revision: corpus.revision,
      signal,
      limiter,
      assertReadable: () => this.#assertReadable(),
      acquireLease: () => ({
        entry: snapshots.retain(snapshot),
        assertReadable: () => snapshots.assertSnapshotReadable(snapshot),
        [Symbol.dispose]: () => snapshots.release(snapshot),
      }),
    };
  }

  /** Returns the latest revision that changed any of the dependencies. */
  getVersion({ groupings, documents }: CountDependencies): number {
    const { documentsRevision } = this.corpus;
    return groupings.reduce(
      (latest, number) => Math.max(latest, this.snapshot.groupingsByNumber.get(number)?.revision ?? documentsRevision),
      documents ? documentsRevision : 0,
    );
  }

  /** The caller must dispose the result. */
  openSharedContext(signal: AbortSignal): SharedContext {
    this.#assertReadable();
    return new SharedContext(this.#services, this.snapshot, signal, this.store.limiter);
  }

  [Symbol.dispose](): void {
    if (!this.#isDisposed) this.#services.snapshots.release(this.snapshot);
    this.#isDisposed = true;
  }

  /** Garbage collection may delete the rows of a snapshot that is no longer retained. */
  #assertReadable(): void {
    if (this.#isDisposed) throw new UserError('TIMEOUT', 'The request has ended.');
    this.#services.snapshots.assertSnapshotReadable(this.snapshot);
  }
}

/**
 * The context of a computation that several requests may wait for. It has its own signal and no state of any request.
 * Only this type has the count engine, so a count cannot run on one request's reader by mistake.
 */
export class SharedContext extends CorpusReader {
  readonly countEngine: CountEngine;
  readonly countStore: CountStore;

  constructor(services: ReadServices, snapshot: Snapshot, signal: AbortSignal, limiter: Limiter) {
    super(services, snapshot, signal, limiter);
    this.countEngine = services.countEngine;
    this.countStore = services.countStore;
  }
}

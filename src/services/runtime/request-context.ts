import { setMaxListeners } from 'node:events';
import pLimit, { type LimitFunction } from 'p-limit';
import { UserError } from '../../common/errors.ts';
import { LIMITS, type Limits } from '../../common/limits.ts';
import type { Limiter } from '../../store/read-context.ts';
import { compareNames } from '../name-ordering.ts';
import { createNotFoundError } from '../name-validation.ts';
import { CorpusView } from './corpus-view.ts';
import type { Runtime } from './runtime.ts';
import type { Snapshot } from './snapshot-registry.ts';
import { RequestMemory } from './working-memory.ts';

/** The state of one request. It reads each corpus at one revision, until it writes. */
export class RequestContext implements Disposable {
  readonly runtime: Runtime;
  readonly signal: AbortSignal;
  readonly #views: Map<string | number, Promise<CorpusView | undefined>> = new Map();
  readonly #resources: DisposableStack = new DisposableStack();
  readonly #memory: RequestMemory;
  /** Bounds this request's queued statements, so that they cannot delay all those of other requests. */
  readonly #limiter: Limiter;
  #deadline: { start: () => void; stop: () => void } | undefined;

  constructor(runtime: Runtime, signal: AbortSignal) {
    this.runtime = runtime;
    this.signal = signal;
    this.#memory = this.#resources.use(new RequestMemory(runtime.workingMemory, signal));
    // Most requests run no statement, and creating the queue would be 3% of their time.
    let limiter: LimitFunction | undefined;
    this.#limiter = (task) => (limiter ??= pLimit(runtime.database.bulkConcurrency + 1))(task);
    setMaxListeners(0, signal);
  }

  get limits(): Limits {
    return this.runtime.limits;
  }

  /** Starts the timer for `QUERY_TIMEOUT_MS`. `onTimeout` must abort `signal`. */
  setDeadline(onTimeout: (error: UserError) => void): void {
    const { queryMs } = this.limits;
    const expire = (): void =>
      onTimeout(new UserError('TIMEOUT', `The query took more than ${queryMs} ms (${LIMITS.queryMs.setting}).`));
    let timer: NodeJS.Timeout | undefined;
    this.#deadline = { start: () => (timer = setTimeout(expire, queryMs)), stop: () => clearTimeout(timer) };
    this.#deadline.start();
  }

  /** Suspends the timeout during `write`, which then runs until it ends or the client disconnects. */
  async runWithoutDeadline<T>(write: () => Promise<T>): Promise<T> {
    this.#deadline?.stop();
    try {
      return await write();
    } finally {
      if (!this.#resources.disposed) this.#deadline?.start();
    }
  }

  findCorpus(nameOrId: string | number): Promise<CorpusView | undefined> {
    return this.#views.getOrInsertComputed(nameOrId, async () => {
      const snapshot = await this.runtime.snapshots.acquire(nameOrId, this.signal);
      if (!snapshot) return undefined;
      const view = this.createView(snapshot);
      this.runtime.snapshots.release(snapshot);
      return typeof nameOrId === 'number' ? view : this.#views.getOrInsert(view.corpus.id, Promise.resolve(view));
    });
  }

  async requireCorpus(name: string): Promise<CorpusView> {
    const view = await this.findCorpus(name);
    if (view) return view;
    const knownNames = (await this.listCorpora()).map((corpus) => corpus.name);
    throw createNotFoundError('corpus', name, knownNames);
  }

  /** Sorted by name. */
  async listCorpora(): Promise<{ id: number; name: string }[]> {
    return (await this.runtime.snapshots.list(this.signal)).sort((a, b) => compareNames(a.name, b.name));
  }

  /** Returns a view that retains `snapshot` until the request ends. */
  createView(snapshot: Snapshot): CorpusView {
    const view = new CorpusView(this.runtime, snapshot, this.#memory, this.#limiter);
    if (this.#resources.disposed) view[Symbol.dispose]();
    else this.#resources.use(view);
    return view;
  }

  /** Makes later look-ups read the latest revisions. */
  clearViews(): void {
    this.#views.clear();
  }

  [Symbol.dispose](): void {
    this.#deadline?.stop();
    this.#resources.dispose();
  }
}

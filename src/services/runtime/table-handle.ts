import pLimit, { type LimitFunction } from 'p-limit';
import type { Steps } from '../../common/steps.ts';
import type { CorpusView } from './corpus-view.ts';
import { runSteps } from './run-steps.ts';
import { runCooperatively } from './scheduler.ts';

interface TableSource<T> {
  /** Unique among the tables of one revision. */
  readonly id: string;
  /** The memory to reserve while the table is loaded and used. */
  readonly estimateBytes: () => number;
  readonly getByteSize: (table: T) => number;
  readonly load: () => Promise<T>;
}

/** Unless `isRetained`, the result must not refer to `table`, since the working memory no longer accounts for it. */
export type TableCallback<T, Result> = (table: T, isRetained: boolean) => Result;

/**
 * One request's access to a large table, within the budget of the working memory. If the table fits, the request
 * retains it until it ends. Otherwise the table is dropped when its last callback returns, and loaded again on demand.
 */
export class TableHandle<T> {
  readonly #view: CorpusView;
  readonly #source: TableSource<T>;
  #table: Promise<T> | undefined;
  #reservation: Disposable | undefined;
  #isRetained: boolean = false;
  #userCount: number = 0;
  #stepQueue: LimitFunction | undefined;

  constructor(view: CorpusView, source: TableSource<T>) {
    this.#view = view;
    this.#source = source;
  }

  /** Whether the table is loaded or being loaded. */
  get isActive(): boolean {
    return this.#table !== undefined;
  }

  /** Keeps the table until the result of `callback` settles. It must not await a reservation, which could deadlock. */
  use<Result>(callback: TableCallback<T, Result>): Promise<Result> {
    return this.#withTable((table) => runCooperatively(this.#view.signal, () => callback(table, this.#isRetained)));
  }

  /** Like `use`, for a resumable computation. They run one at a time, since each may allocate as much as a table's row. */
  useInSteps<Result>(callback: TableCallback<T, Steps<Result>>): Promise<Result> {
    const { signal } = this.#view;
    return this.#withTable((table) =>
      (this.#stepQueue ??= pLimit(1))(() => {
        signal.throwIfAborted();
        return runSteps(signal, callback(table, this.#isRetained));
      }),
    );
  }

  async #withTable<Result>(work: (table: T) => Promise<Result>): Promise<Result> {
    this.#userCount++;
    try {
      return await work(await (this.#table ??= this.#load()));
    } finally {
      if (--this.#userCount === 0) {
        if (!this.#isRetained) this.#table = undefined;
        this.#reservation?.[Symbol.dispose]();
      }
    }
  }

  async #load(): Promise<T> {
    const { memory, corpus } = this.#view;
    const { id, estimateBytes, getByteSize, load } = this.#source;
    const bytes = estimateBytes();
    if (bytes > 0) this.#reservation = await memory.reserve(bytes);
    const table = await load();
    this.#isRetained = memory.tryRetain(`${corpus.revisionId}/${id}`, getByteSize(table));
    if (this.#isRetained) this.#reservation?.[Symbol.dispose]();
    return table;
  }
}

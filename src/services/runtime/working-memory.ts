// Bounds the memory of the tables that requests are loading or using, whether or not the cache also contains them.
import pLimit, { type LimitFunction } from 'p-limit';

interface Waiter {
  readonly bytes: number;
  readonly resolve: () => void;
}

/** Half of the budget is for tables that are being loaded, and half for those that requests retain until they end. */
export class WorkingMemory {
  /** How often a table did not fit, so that its request had to release it after use. */
  unretainedCount: number = 0;
  readonly #capacity: number;
  readonly #waiters: Set<Waiter> = new Set();
  readonly #retained: Map<string, { bytes: number; retainerCount: number }> = new Map();
  #reservedBytes: number = 0;
  #retainedBytes: number = 0;

  constructor(maxBytes: number) {
    this.#capacity = maxBytes / 2;
  }

  get bytes(): number {
    return this.#reservedBytes + this.#retainedBytes;
  }

  /** Waits until `bytes` are free. A reservation that exceeds the capacity is granted when there is no other. */
  async reserve(bytes: number, signal: AbortSignal): Promise<Disposable> {
    signal.throwIfAborted();
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    const waiter = { bytes: Math.ceil(Math.min(bytes, this.#capacity)), resolve };
    const onAbort = (): void => {
      if (!this.#waiters.delete(waiter)) return;
      reject(signal.reason);
      this.#grantReservations();
    };
    signal.addEventListener('abort', onAbort);
    this.#waiters.add(waiter);
    this.#grantReservations();
    await promise.finally(() => signal.removeEventListener('abort', onAbort));
    return createDisposable(() => {
      this.#reservedBytes -= waiter.bytes;
      this.#grantReservations();
    });
  }

  /** Returns undefined if the table does not fit. Requests that retain the same `id` are charged for it once. */
  tryRetain(id: string, bytes: number): Disposable | undefined {
    if (!this.#retained.has(id)) {
      if (this.#retainedBytes + bytes > this.#capacity) {
        this.unretainedCount++;
        return undefined;
      }
      this.#retainedBytes += bytes;
    }
    const table = this.#retained.getOrInsert(id, { bytes, retainerCount: 0 });
    table.retainerCount++;
    return createDisposable(() => {
      if (--table.retainerCount > 0) return;
      this.#retained.delete(id);
      this.#retainedBytes -= table.bytes;
    });
  }

  #grantReservations(): void {
    for (const waiter of this.#waiters) {
      if (this.#reservedBytes > 0 && this.#reservedBytes + waiter.bytes > this.#capacity) return;
      this.#waiters.delete(waiter);
      this.#reservedBytes += waiter.bytes;
      waiter.resolve();
    }
  }
}

/** One request's use of the working memory. */
export class RequestMemory implements Disposable {
  readonly signal: AbortSignal;
  readonly #memory: WorkingMemory;
  readonly #retained: DisposableStack = new DisposableStack();
  #queue: LimitFunction | undefined;

  constructor(memory: WorkingMemory, signal: AbortSignal) {
    this.#memory = memory;
    this.signal = signal;
  }

  /** A request waits for one reservation at a time, so requests alternate however many tables each needs. */
  reserve(bytes: number): Promise<Disposable> {
    return (this.#queue ??= pLimit(1))(() => this.#memory.reserve(bytes, this.signal));
  }

  /** Returns whether the request may keep the table until it ends. */
  tryRetain(id: string, bytes: number): boolean {
    return !this.#retained.disposed && this.#retained.use(this.#memory.tryRetain(id, bytes)) !== undefined;
  }

  [Symbol.dispose](): void {
    this.#retained.dispose();
  }
}

function createDisposable(onDispose: () => void): Disposable {
  const stack = new DisposableStack();
  stack.defer(onDispose);
  return stack;
}

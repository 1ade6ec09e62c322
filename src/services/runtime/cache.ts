import { LRUCache } from 'lru-cache';
import type { StoredCount } from '../../store/counting/count-store.ts';

export interface CacheEntry<T> extends StoredCount<T> {
  /** Increases whenever an input of the value changes. */
  readonly version: number;
}

interface Computation {
  readonly controller: AbortController;
  readonly ids: string[];
  /** A value for each of `ids`. */
  values?: Promise<unknown[]>;
  waiterCount: number;
}

const ENTRY_OVERHEAD_BYTES = 600;
/** A value is small if it takes at most this fraction of the cache. */
const MAX_SMALL_VALUE_FRACTION = 1 / 4096;
/** Large values are evicted first while the small ones total at most this fraction of the cache. */
const RESERVED_SMALL_FRACTION = 1 / 4;

/**
 * An LRU cache that is bounded in bytes, keeps one version of each value, and never expires one by time. Small values
 * have their own order, so that a series of large tables does not evict the scores that were computed from them.
 */
export class Cache {
  readonly #maxBytes: number;
  readonly #smallEntries: LRUCache<string, CacheEntry<unknown>>;
  readonly #largeEntries: LRUCache<string, CacheEntry<unknown>>;
  readonly #inFlight: Map<string, { computation: Computation; index: number }> = new Map();

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
    this.#smallEntries = new LRUCache({ maxSize: maxBytes });
    this.#largeEntries = new LRUCache({ maxSize: maxBytes });
  }

  get bytes(): number {
    return this.#smallEntries.calculatedSize + this.#largeEntries.calculatedSize;
  }

  get(namespace: string, key: string): CacheEntry<unknown> | undefined {
    const id = `${namespace}/${key}`;
    return this.#smallEntries.get(id) ?? this.#largeEntries.get(id);
  }

  /** Does nothing if the cache has a later version than `entry`. */
  set(namespace: string, key: string, entry: CacheEntry<unknown>, valueBytes: number): void {
    if ((this.get(namespace, key)?.version ?? -1) > entry.version) return;
    const id = `${namespace}/${key}`;
    const size = Math.ceil(valueBytes) + id.length + ENTRY_OVERHEAD_BYTES;
    const [small, large] = [this.#smallEntries, this.#largeEntries];
    const [target, other] = size <= MAX_SMALL_VALUE_FRACTION * this.#maxBytes ? [small, large] : [large, small];
    other.delete(id);
    target.set(id, entry, { size });
    while (this.bytes > this.#maxBytes) {
      const evictsSmall = small.calculatedSize > RESERVED_SMALL_FRACTION * this.#maxBytes || large.size <= 1;
      (evictsSmall ? small : large).pop();
    }
  }

  deleteNamespace(namespace: string): void {
    for (const entries of [this.#smallEntries, this.#largeEntries]) {
      for (const id of Array.from(entries.keys())) if (id.startsWith(`${namespace}/`)) entries.delete(id);
    }
  }

  /**
   * Returns a value for each of `items`. `compute` gets those whose id no other caller is computing. A caller whose
   * `signal` aborts is rejected at once. The signal of `compute` aborts only when its last caller is rejected.
   */
  async coalesce<Item, T>(
    items: readonly Item[],
    getId: (item: Item) => string,
    signal: AbortSignal,
    compute: (batch: Item[], signal: AbortSignal) => Promise<T[]>,
  ): Promise<T[]> {
    signal.throwIfAborted();
    const started: Computation = { controller: new AbortController(), ids: [], waiterCount: 0 };
    const batch: Item[] = [];
    const slots = items.map((item) =>
      this.#inFlight.getOrInsertComputed(getId(item), (id) => {
        batch.push(item);
        return { computation: started, index: started.ids.push(id) - 1 };
      }),
    );
    const computations = [...new Set(slots.map(({ computation }) => computation))];
    const { promise: aborted, reject } = Promise.withResolvers<never>();
    const onAbort = (): void => reject(signal.reason);
    signal.addEventListener('abort', onAbort);
    for (const computation of computations) computation.waiterCount++;
    try {
      if (batch.length > 0) started.values = compute(batch, started.controller.signal);
      const results = await Promise.race([Promise.all(computations.map(({ values }) => values!)), aborted]);
      const valuesByComputation = new Map(computations.map((computation, index) => [computation, results[index]]));
      return slots.map(({ computation, index }) => valuesByComputation.get(computation)![index] as T);
    } catch (error) {
      for (const { controller, waiterCount } of computations) if (waiterCount === 1) controller.abort(error);
      throw error;
    } finally {
      signal.removeEventListener('abort', onAbort);
      for (const computation of computations) {
        if (--computation.waiterCount === 0) for (const id of computation.ids) this.#inFlight.delete(id);
      }
    }
  }
}

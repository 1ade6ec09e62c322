import { LRUCache } from 'lru-cache';

export interface CacheEntry<T> {
  readonly value: T;
  /** Increases whenever an input of the value changes. */
  readonly version: number;
  /** The latest corpus revision at which the value is known to be correct. */
  validAt: number;
}

/** Identifies one value of a corpus. cache-keys.ts defines all of them. */
export interface CacheKey<T> {
  readonly type: CacheValueType<T>;
  readonly id: string;
}

/** One type of cached value. The cache stores untyped handles, which these maps resolve to typed values. */
export class CacheValueType<T> {
  readonly entries: WeakMap<object, CacheEntry<T>> = new WeakMap();
  readonly results: WeakMap<object, Promise<T>> = new WeakMap();
  readonly getByteSize: (value: T) => number;

  constructor(getByteSize: (value: T) => number) {
    this.getByteSize = getByteSize;
  }
}

interface Computation {
  readonly controller: AbortController;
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
  readonly #smallHandles: LRUCache<string, object>;
  readonly #largeHandles: LRUCache<string, object>;
  readonly #inFlight: Map<string, Computation> = new Map();

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
    this.#smallHandles = new LRUCache({ maxSize: maxBytes });
    this.#largeHandles = new LRUCache({ maxSize: maxBytes });
  }

  get bytes(): number {
    return this.#smallHandles.calculatedSize + this.#largeHandles.calculatedSize;
  }

  get<T>(namespace: string, key: CacheKey<T>): CacheEntry<T> | undefined {
    const id = `${namespace}/${key.id}`;
    const handle = this.#smallHandles.get(id) ?? this.#largeHandles.get(id);
    return handle && key.type.entries.get(handle);
  }

  /** Does nothing if the cache has a later version than `entry`. */
  set<T>(namespace: string, key: CacheKey<T>, entry: CacheEntry<T>): void {
    if ((this.get(namespace, key)?.version ?? -1) > entry.version) return;
    const id = `${namespace}/${key.id}`;
    const handle = {};
    key.type.entries.set(handle, entry);
    const size = Math.ceil(key.type.getByteSize(entry.value)) + id.length + ENTRY_OVERHEAD_BYTES;
    const [small, large] = [this.#smallHandles, this.#largeHandles];
    const [target, other] = size <= MAX_SMALL_VALUE_FRACTION * this.#maxBytes ? [small, large] : [large, small];
    other.delete(id);
    target.set(id, handle, { size });
    while (this.bytes > this.#maxBytes) {
      const evictsSmall = small.calculatedSize > RESERVED_SMALL_FRACTION * this.#maxBytes || large.size <= 1;
      (evictsSmall ? small : large).pop();
    }
  }

  deleteNamespace(namespace: string): void {
    for (const handles of [this.#smallHandles, this.#largeHandles]) {
      for (const id of Array.from(handles.keys())) if (id.startsWith(`${namespace}/`)) handles.delete(id);
    }
  }

  /**
   * Runs `compute` once for all concurrent callers with the same `namespace` and `key`. A caller whose `signal` aborts
   * is rejected at once. The signal of `compute` aborts only when that has happened to every caller.
   */
  async coalesce<T>(
    namespace: string,
    key: CacheKey<T>,
    signal: AbortSignal,
    compute: (signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    signal.throwIfAborted();
    const id = `${namespace}/${key.id}`;
    const computation = this.#inFlight.getOrInsert(id, { controller: new AbortController(), waiterCount: 0 });
    const { promise: aborted, reject } = Promise.withResolvers<never>();
    const onAbort = (): void => reject(signal.reason);
    signal.addEventListener('abort', onAbort);
    computation.waiterCount++;
    try {
      const result = key.type.results.getOrInsertComputed(computation, () => compute(computation.controller.signal));
      return await Promise.race([result, aborted]);
    } finally {
      signal.removeEventListener('abort', onAbort);
      if (--computation.waiterCount === 0) {
        this.#inFlight.delete(id);
        if (signal.aborted) computation.controller.abort(signal.reason);
      }
    }
  }
}

// The one way to cache a value that is computed from a corpus. CONTRIBUTING.md has an example.
import { setMaxListeners } from 'node:events';
import type { CountDependencies } from '../../store/change-log.ts';
import type { CacheEntry } from './cache.ts';
import type { CorpusReader, SharedContext } from './corpus-reader.ts';
import { CorpusView, memoizePerRequest } from './corpus-view.ts';
import { TableHandle } from './table-handle.ts';

export interface ValueDeclaration<Args, T> {
  /** Unique among all declarations. */
  readonly name: string;
  /** Identifies the value within a corpus. Term ids and the analyzer are valid only for one `corpus.indexRevision`. */
  readonly getKey: (args: Args, reader: CorpusReader) => string | number;
  /** A write to any of these makes the value stale. */
  readonly getInputs: (args: Args) => CountDependencies;
  readonly getByteSize: (value: T) => number;
  /** The working memory to reserve for the computation, including the values that it gets. */
  readonly estimatePeakBytes?: (reader: CorpusReader, args: Args) => number;
  /** The default is to cache every value. */
  readonly shouldCache?: (value: T, args: Args) => boolean;
}

/** A computation may outlive the request that started it, so it must read through `shared`, never through a view. */
type Computation<Args, T> =
  /** `previous` is another version of the value, if the cache has one. */
  | { readonly compute: (shared: SharedContext, args: Args, previous: CacheEntry<T> | undefined) => Promise<T> }
  /** Yields the value for each of `batch` with its index, in any order. Each is cached at once, so an abort loses none. */
  | { readonly computeBatch: (shared: SharedContext, batch: readonly Args[]) => AsyncIterable<[number, T]> };

export const DOCUMENT_INPUTS: CountDependencies = { groupings: [], documents: true };
export const NO_INPUTS: CountDependencies = { groupings: [], documents: false };

const declaredNames = new Set<string>();

export function defineDerivedValue<Args, T>(
  declaration: ValueDeclaration<Args, T> & Computation<Args, T>,
): DerivedValue<Args, T> {
  return new DerivedValue(declaration);
}

/** For a value that is created without I/O and then grows. Each call of the result measures it again. */
export function defineMutableValue<Args, T>(
  declaration: ValueDeclaration<Args, T> & { readonly create: (reader: CorpusReader, args: Args) => T },
): (reader: CorpusReader, args: Args) => T {
  const { create } = declaration;
  const values = defineDerivedValue<Args, T>({ ...declaration, compute: async (shared, args) => create(shared, args) });
  return (reader, args) => values.set(reader, args, values.find(reader, args) ?? create(reader, args));
}

/** Concurrent requests share one computation, which is aborted when the last of them is. `T` excludes undefined. */
export class DerivedValue<Args, T> {
  readonly #declaration: ValueDeclaration<Args, T> & Computation<Args, T>;

  constructor(declaration: ValueDeclaration<Args, T> & Computation<Args, T>) {
    if (declaredNames.has(declaration.name)) throw new TypeError(`The name ${declaration.name} is declared twice.`);
    declaredNames.add(declaration.name);
    this.#declaration = declaration;
  }

  /** Returns the request's handle, which reserves working memory for the value and retains it if it fits. */
  readonly open: (view: CorpusView, args: Args) => TableHandle<T> = memoizePerRequest(
    (view, args: Args) =>
      new TableHandle(view, {
        id: this.getId(view, args),
        estimateBytes: () => this.estimatePeakBytes(view, args),
        getByteSize: this.#declaration.getByteSize,
        load: async () => this.find(view, args) ?? (await this.#load(view, [args]))[0],
      }),
    (view, args) => this.#declaration.getKey(args, view),
  );

  async get(reader: CorpusReader, args: Args): Promise<T> {
    return this.find(reader, args) ?? (await this.getMany(reader, [args]))[0];
  }

  /** The values that are neither cached nor in progress are computed as one batch, or else one after another. */
  async getMany(reader: CorpusReader, argsList: readonly Args[]): Promise<T[]> {
    const bytes = argsList.reduce((peak, args) => Math.max(peak, this.estimatePeakBytes(reader, args)), 0);
    // The reservation for a shared computation covers the values that it gets, which could otherwise deadlock.
    using _reservation = bytes > 0 && reader instanceof CorpusView ? await reader.memory.reserve(bytes) : undefined;
    return await this.#load(reader, argsList);
  }

  /** Returns 0 if the value is cached. */
  estimatePeakBytes(reader: CorpusReader, args: Args): number {
    const { estimatePeakBytes } = this.#declaration;
    return estimatePeakBytes && this.find(reader, args) === undefined ? estimatePeakBytes(reader, args) : 0;
  }

  /** Returns whichever version the cache has. */
  findEntry(reader: CorpusReader, args: Args): CacheEntry<T> | undefined {
    return reader.cache.get(reader.snapshot.lineage, this.getId(reader, args)) as CacheEntry<T> | undefined;
  }

  /** Returns the value only if it is cached and current. */
  find(reader: CorpusReader, args: Args): T | undefined {
    const entry = this.findEntry(reader, args);
    if (!entry || entry.version !== this.#getVersion(reader, args)) return undefined;
    entry.validAt = Math.max(entry.validAt, reader.corpus.revision);
    return entry.value;
  }

  /** Caches and returns a value that the caller has anyway, as a write does. */
  set(reader: CorpusReader, args: Args, value: T): T {
    const { cache, corpus, snapshot } = reader;
    if (this.#declaration.shouldCache?.(value, args) === false) return value;
    const entry = { value, corpus, version: this.#getVersion(reader, args), validAt: corpus.revision };
    cache.set(snapshot.lineage, this.getId(reader, args), entry, this.#declaration.getByteSize(value));
    return value;
  }

  getId(reader: CorpusReader, args: Args): string {
    return `${this.#declaration.name}/${this.#declaration.getKey(args, reader)}`;
  }

  #getVersion(reader: CorpusReader, args: Args): number {
    return reader.getVersion(this.#declaration.getInputs(args));
  }

  async #load(reader: CorpusReader, argsList: readonly Args[]): Promise<T[]> {
    const cached = argsList.map((args) => this.find(reader, args));
    const missing = argsList.filter((_, index) => cached[index] === undefined);
    const { lineage } = reader.snapshot;
    const getId = (args: Args): string => `${lineage}@${this.#getVersion(reader, args)}/${this.getId(reader, args)}`;
    const computed = await reader.cache.coalesce(missing, getId, reader.signal, async (batch, signal) => {
      setMaxListeners(0, signal);
      using shared = reader.openSharedContext(signal);
      const declaration = this.#declaration;
      const values: T[] = [];
      if ('compute' in declaration) {
        for (const args of batch)
          values.push(this.set(shared, args, await declaration.compute(shared, args, this.findEntry(shared, args))));
      } else {
        for await (const [index, value] of declaration.computeBatch(shared, batch))
          values[index] = this.set(shared, batch[index], value);
      }
      return values;
    });
    let computedCount = 0;
    return cached.map((value) => (value === undefined ? computed[computedCount++] : value));
  }
}

import type { Limiter } from '../../store/read-context.ts';
import { CorpusReader, type ReadServices } from './corpus-reader.ts';
import type { Snapshot } from './snapshot-registry.ts';
import type { RequestMemory } from './working-memory.ts';

/** The reader that belongs to one request. Values are memoized for it, and its tables count against `memory`. */
export class CorpusView extends CorpusReader {
  readonly memory: RequestMemory;
  /** The entries of each `RequestMemo`, by its index. A `WeakMap` for each memo would slow down garbage collection. */
  readonly memoEntries: Map<unknown, unknown>[] = [];

  constructor(services: ReadServices, snapshot: Snapshot, memory: RequestMemory, limiter: Limiter) {
    super(services, snapshot, memory.signal, limiter);
    this.memory = memory;
  }
}

/** Returns the result of the first call of `compute` for `view` and `key`. An object as `key` is compared by identity. */
export type RequestMemo<T> = (view: CorpusView, key: string | number | object, compute: () => T) => T;

let memoCount = 0;

/** Creates a memo whose entries last as long as their view. */
export function createRequestMemo<T>(): RequestMemo<T> {
  const index = memoCount++;
  return (view, key, compute) => (view.memoEntries[index] ??= new Map()).getOrInsertComputed(key, compute) as T;
}

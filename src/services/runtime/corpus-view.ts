import type { Limiter } from '../../store/read-context.ts';
import { CorpusReader, type ReadServices } from './corpus-reader.ts';
import type { Snapshot } from './snapshot-registry.ts';
import type { RequestMemory } from './working-memory.ts';

/** The reader that belongs to one request. Values are memoized for it, and its tables count against `memory`. */
export class CorpusView extends CorpusReader {
  readonly memory: RequestMemory;
  /** The entries of each `memoizePerRequest`, by its index. A `WeakMap` for each memo would slow down garbage collection. */
  readonly memoEntries: Map<unknown, unknown>[] = [];

  constructor(services: ReadServices, snapshot: Snapshot, memory: RequestMemory, limiter: Limiter) {
    super(services, snapshot, memory.signal, limiter);
    this.memory = memory;
  }
}

let memoCount = 0;

/**
 * Calls `create` once for each view and key, which by default is the first argument after the view. It is for the state
 * of a request, such as a batch loader or a resolved argument. What other requests could use is a derived value.
 */
export function memoizePerRequest<Args extends unknown[], T>(
  create: (view: CorpusView, ...args: Args) => T,
  getKey: (view: CorpusView, ...args: NoInfer<Args>) => unknown = (_, ...args) => args[0],
): (view: CorpusView, ...args: Args) => T {
  const index = memoCount++;
  return (view, ...args) =>
    (view.memoEntries[index] ??= new Map()).getOrInsertComputed(getKey(view, ...args), () =>
      create(view, ...args),
    ) as T;
}

// Gets a count from the cache, else by updating a cached or stored count of another revision, else by counting.
import type { PositionList } from '../../collections/position-list.ts';
import { getChangedPositions, type CountDependencies } from '../../store/change-log.ts';
import type { StoredCount } from '../../store/counting/count-store.ts';
import type { ReadContext } from '../../store/read-context.ts';
import type { CacheEntry } from '../runtime/cache.ts';
import type { CorpusReader, SharedContext } from '../runtime/corpus-reader.ts';
import { defineDerivedValue, type DerivedValue, type ValueDeclaration } from '../runtime/derived-value.ts';

/** An updated count is stored again after this many revisions, long before the change log forgets them. */
const REVISIONS_PER_STORED_COUNT = 100;

interface CountDeclaration<Args, T> extends ValueDeclaration<Args, T> {
  /** The approximate number of array elements that `count` reads. */
  readonly estimateWork: (reader: CorpusReader, args: Args) => number;
  /** See `CountStore.shouldStore`. */
  readonly isLongLived?: (args: Args) => boolean;
  readonly count: (shared: SharedContext, args: Args) => Promise<T>;
  /** Returns undefined if it cannot derive the count from `base`. */
  readonly update: (shared: SharedContext, args: Args, base: UpdateBase<T>) => Promise<T | undefined>;
}

/** `value` is the count at the revision of `other`, and `changed` are all documents that differ there. */
export interface UpdateBase<T> {
  readonly value: T;
  readonly other: ReadContext;
  readonly changed: PositionList;
}

/** Defines a derived value that is updated after small writes, and stored for a restart if it is slow to count. */
export function defineCount<Args, T>(declaration: CountDeclaration<Args, T>): DerivedValue<Args, T> {
  const { name, getKey, getInputs, getByteSize, estimateWork, isLongLived, count, update } = declaration;
  const compute = async (shared: SharedContext, args: Args, previous: CacheEntry<T> | undefined): Promise<T> => {
    const { corpus, countStore, store } = shared;
    const [key, inputs, work] = [`${name}/${getKey(args, shared)}`, getInputs(args), estimateWork(shared, args)];
    const isStored = countStore.shouldStore(work, isLongLived?.(args) ?? false);
    const stored = isStored && !previous ? await countStore.load<T>(store, key) : undefined;
    if (stored && stored.validAt >= shared.getVersion(inputs)) return stored.value;
    const base = previous ?? stored;
    const updated = base && (await applyIncrementalUpdate(shared, inputs, base, (from) => update(shared, args, from)));
    const value = updated ?? (await count(shared, args));
    const isStoreDue = !updated || getStoragePeriod(corpus.revision) > getStoragePeriod(base.corpus.revision);
    // Reading a count that is large for its work is no faster than recounting.
    if (isStored && isStoreDue && getByteSize(value) < 8 * work) countStore.save(corpus, key, value);
    return value;
  };
  return defineDerivedValue({ ...declaration, compute });
}

function getStoragePeriod(revision: number): number {
  return Math.floor(revision / REVISIONS_PER_STORED_COUNT);
}

/** `base` may be later than the revision of `shared`, for a request that began before the latest write. */
async function applyIncrementalUpdate<T>(
  shared: SharedContext,
  inputs: CountDependencies,
  base: StoredCount<T>,
  update: (base: UpdateBase<T>) => Promise<T | undefined>,
): Promise<T | undefined> {
  const { corpus, countStore, store } = shared;
  const revision = base.validAt;
  const isAhead = revision > corpus.revision;
  const otherCorpus = isAhead || revision === base.corpus.revision ? base.corpus : corpus;
  const other = { ...store, corpus: otherCorpus, revision, acquireLease: undefined };
  const findChanged = (): Promise<PositionList | undefined> =>
    isAhead ? getChangedPositions(other, corpus.revision, inputs) : getChangedPositions(store, revision, inputs);

  const changed = await findChanged();
  if (!changed || !countStore.shouldUpdate(changed.length, corpus.documentCount)) return undefined;
  if (changed.length === 0) return base.value;
  const value = await update({ value: base.value, other, changed });
  // An earlier `revision` has no lease. Garbage collection clears the change log before it deletes rows, so an intact
  // log proves that `update` saw all of them.
  return isAhead || (await findChanged()) ? value : undefined;
}

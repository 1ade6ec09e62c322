// Gets a count from the cache, else by updating a cached or stored count of another revision, else by counting.
import type { PositionList } from '../../collections/position-list.ts';
import { getChangedPositions, type CountDependencies } from '../../store/change-log.ts';
import type { ReadContext } from '../../store/read-context.ts';
import type { CachedCount } from '../runtime/cache-keys.ts';
import type { CacheKey } from '../runtime/cache.ts';
import type { CorpusReader, SharedContext } from '../runtime/corpus-reader.ts';

/** An updated count is stored again after this many revisions, long before the change log forgets them. */
const REVISIONS_PER_STORED_COUNT = 100;

export interface CountSpec<T> {
  readonly key: CacheKey<CachedCount<T>>;
  readonly dependencies: CountDependencies;
  /** The approximate number of array elements that `count` reads. */
  readonly work: number;
  /** See `CountEngine.selectCountStore`. */
  readonly isLongLived?: boolean;
  readonly count: (shared: SharedContext) => Promise<T>;
  /**
   * Derives the count from `value`, which is at the revision of `other`. `changed` are all documents that differ.
   * Returns undefined if it cannot.
   */
  readonly update: (
    shared: SharedContext,
    value: T,
    other: ReadContext,
    changed: PositionList,
  ) => Promise<T | undefined>;
}

export async function getOrComputeCount<T>(reader: CorpusReader, spec: CountSpec<T>): Promise<T> {
  const version = reader.getVersion(spec.dependencies);
  const { value } = await reader.getOrCompute(spec.key, version, async (shared, previous) => {
    const { corpus, countEngine, store } = shared;
    const countStore = countEngine.selectCountStore(spec.work, spec.isLongLived ?? false);
    const stored = previous ? undefined : await countStore?.load(store, spec.key.id);
    if (stored && stored.revision >= version) return { value: stored.value as T, corpus };

    const base =
      previous?.value ??
      (stored && {
        value: stored.value as T,
        corpus: { ...corpus, revision: stored.revision, revisionId: stored.revisionId },
      });
    const updated = base && (await applyIncrementalUpdate(shared, spec, base, previous?.validAt ?? stored!.revision));
    const count = { value: updated ?? (await spec.count(shared)), corpus };
    const isStoreDue = !updated || getStoragePeriod(corpus.revision) > getStoragePeriod(base.corpus.revision);
    // Reading a count that is large for its work is no faster than recounting.
    if (isStoreDue && spec.key.type.getByteSize(count) < 8 * spec.work)
      countStore?.save(corpus, spec.key.id, count.value);
    return count;
  });
  return value;
}

function getStoragePeriod(revision: number): number {
  return Math.floor(revision / REVISIONS_PER_STORED_COUNT);
}

/** `revision` may be later than that of `shared`, for a request that began before the latest write. */
async function applyIncrementalUpdate<T>(
  shared: SharedContext,
  spec: CountSpec<T>,
  base: CachedCount<T>,
  revision: number,
): Promise<T | undefined> {
  const { corpus, countEngine, store } = shared;
  const isAhead = revision > corpus.revision;
  const otherCorpus = isAhead || revision === base.corpus.revision ? base.corpus : corpus;
  const other = { ...store, corpus: otherCorpus, revision, acquireLease: undefined };
  const findChanged = (): Promise<PositionList | undefined> =>
    isAhead
      ? getChangedPositions(other, corpus.revision, spec.dependencies)
      : getChangedPositions(store, revision, spec.dependencies);

  const changed = await findChanged();
  if (!changed || changed.length > Math.ceil(countEngine.maxIncrementalFraction * corpus.documentCount))
    return undefined;
  if (changed.length === 0) return base.value;
  const value = await spec.update(shared, base.value, other, changed);
  // An earlier `revision` has no lease. Garbage collection clears the change log before it deletes rows, so an intact
  // log proves that `update` saw all of them.
  return isAhead || (await findChanged()) ? value : undefined;
}

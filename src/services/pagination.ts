/** A range of indexes in an ordered list. */
export interface PageRange {
  readonly offset: number;
  readonly length: number;
}

export interface PageResult<Item> {
  readonly items: readonly Item[];
  /** Returns the length of the complete list, which may cost more to compute than the items. */
  readonly countAll: () => number;
}

/** A page of a ranking that was computed only as far as needed. Cursors use `ranking` to detect that it has changed. */
export interface RankedPageResult<Item> extends PageResult<Item> {
  readonly ranking: {
    /** The stable ids of the items, from rank 0 to at least the end of the page. */
    readonly ids: Int32Array;
    /** The latest revision that changed an input of the ranking. */
    readonly version: number;
  };
}

/** Calls `createItem` only for the keys in the range. */
export function createPageResult<Key, Item>(
  keys: ArrayLike<Key>,
  { offset, length }: PageRange,
  createItem: (key: Key) => Item,
): PageResult<Item> {
  const totalCount = keys.length;
  const itemCount = Math.max(0, Math.min(length, totalCount - offset));
  const items = Array.from({ length: itemCount }, (_, index) => createItem(keys[offset + index]));
  return { items, countAll: () => totalCount };
}

/** For `countAll`. Unlike a closure created by the caller, the result does not retain the caller's variables. */
export function createConstantFunction(value: number): () => number {
  return () => value;
}

// Builds the pages of connections. A cursor is `<list id>.<payload>`: list-identity.ts checks the list id, and the
// payload locates an item in a way that makes it impossible to repeat or skip items without an error.
import { crc32 } from 'node:zlib';
import type { PositionList } from '../collections/position-list.ts';
import { findLowerBound } from '../collections/sparse-table.ts';
import { createBadInputError, quoteText, UserError } from '../common/errors.ts';
import type { Document } from '../services/documents/document.ts';
import { createPageResult, type PageResult, type PageRange, type RankedPageResult } from '../services/pagination.ts';
import type { CorpusView } from '../services/runtime/corpus-view.ts';

export interface PageArguments {
  readonly first: number;
  readonly after?: string | null;
}

export interface Connection<Item> extends PageResult<Item> {
  readonly offset: number;
  /** `index` is relative to the page. */
  readonly getCursorPayload: (index: number) => unknown;
}

/** A page as the resolvers of its connection type receive it. */
export interface BoundConnection<Item> extends Connection<Item> {
  readonly getListId: () => string;
}

interface RankedRange extends PageRange {
  /** The checksum of the ranking that `after` came from. */
  readonly expectedChecksum?: number;
}

export type SortKey = readonly [number, string];

export const CURSOR_SEPARATOR = '.';

/** Returns the ranks that a page of a ranked list covers. */
export function getPageRange({ first, after }: PageArguments): RankedRange {
  if (after == null) return { offset: 0, length: first };
  const [rank, expectedChecksum] = decodeCursor(after, isRankPayload);
  return { offset: rank + 1, length: first, expectedChecksum };
}

/**
 * Returns a page of a ranking that is too costly to compute in full. Throws CONFLICT if its version, or the ids up to
 * the cursor, have changed. The ids matter because a restored database reuses version numbers.
 */
export function createRankedPage<Item>(result: RankedPageResult<Item>, range: RankedRange): Connection<Item> {
  const { ids, version } = result.ranking;
  let checksum = 0;
  let checkedCount = Infinity;
  return toRankedConnection(result, range, (rank) => {
    if (rank + 1 < checkedCount) [checksum, checkedCount] = [crc32(String(version)), 0];
    if (rank >= checkedCount) checksum = crc32(ids.subarray(checkedCount, rank + 1), checksum);
    checkedCount = rank + 1;
    return checksum;
  });
}

/**
 * Returns a page of the ranking `keys`. Throws CONFLICT if its items or their order have changed since `after`.
 * `getItemId` must identify an item across revisions, as a name or a position does and an array index does not.
 */
export function createListPage<Key, Item>(
  keys: ArrayLike<Key>,
  args: PageArguments,
  createItem: (key: Key) => Item,
  getItemId: (key: Key) => number | string,
): Connection<Item> {
  const range = getPageRange(args);
  let checksum: number | undefined;
  const getChecksum = (): number => (checksum ??= crc32(Array.from(keys, (key) => getItemId(key)).join('\0')));
  return toRankedConnection(createPageResult(keys, range, createItem), range, getChecksum);
}

/** The cursor is a document's position, so paging continues after any write. */
export function createDocumentPage(
  view: CorpusView,
  positions: PositionList,
  { first, after }: PageArguments,
): Connection<Document> {
  const offset = findLowerBound(positions, (decodeIndexCursor(after) ?? -1) + 1);
  const result = createPageResult(positions, { offset, length: first }, (position) => ({ view, position }));
  return { ...result, offset, getCursorPayload: (index) => positions[offset + index] };
}

/** The cursor is an item's sort key, so paging continues after any write. Use it only for keys that identify an item. */
export function createSortedPage<Item>(
  items: readonly Item[],
  { first, after }: PageArguments,
  getSortKey: (item: Item) => SortKey,
  compareKeys: (a: SortKey, b: SortKey) => number,
): Connection<Item> {
  const sorted = items.toSorted((a, b) => compareKeys(getSortKey(a), getSortKey(b)));
  const lastKey = after == null ? undefined : decodeCursor(after, isSortKey);
  const offset = lastKey ? sorted.findLastIndex((item) => compareKeys(getSortKey(item), lastKey) <= 0) + 1 : 0;
  const result = createPageResult(sorted, { offset, length: first }, (item) => item);
  return { ...result, offset, getCursorPayload: (index) => getSortKey(sorted[offset + index]) };
}

/** Returns the integer in a cursor of `createKeyedPage`. */
export function decodeIndexCursor(after: string | null | undefined): number | undefined {
  return after == null ? undefined : decodeCursor(after, isIndex);
}

/** For a list that is sorted by a unique integer, and paged by its source. Paging continues after any write. */
export function createKeyedPage<Item>(
  { items, offset, totalCount }: { items: readonly Item[]; offset: number; totalCount: number },
  getKey: (item: Item) => number,
): Connection<Item> {
  return { items, offset, countAll: () => totalCount, getCursorPayload: (index) => getKey(items[index]) };
}

export const connectionResolvers = {
  nodes: <Item>({ items }: Connection<Item>) => items,
  edges: <Item>(page: BoundConnection<Item>) =>
    page.items.map((node, index) => ({ node, cursor: () => encodeCursor(page, index) })),
  totalCount: <Item>(page: Connection<Item>) => page.countAll(),
  // graphql-js calls a function property only if the query selects its field.
  pageInfo: <Item>(page: BoundConnection<Item>) => ({
    hasPreviousPage: () => page.offset > 0 && page.countAll() > 0,
    hasNextPage: () => page.offset + page.items.length < page.countAll(),
    startCursor: () => encodeCursor(page, 0),
    endCursor: () => encodeCursor(page, page.items.length - 1),
  }),
};

export function createInvalidCursorError(cursor: string): UserError {
  return createBadInputError(
    'Expected `after` to be a cursor from an earlier page of this list, with the same parent and arguments, ' +
      `but got ${quoteText(cursor)}.`,
  );
}

function toRankedConnection<Item>(
  result: PageResult<Item>,
  { offset, expectedChecksum }: RankedRange,
  getChecksum: (rank: number) => number,
): Connection<Item> {
  if (expectedChecksum !== undefined && expectedChecksum !== getChecksum(offset - 1)) {
    throw new UserError(
      'CONFLICT',
      'A write has changed this list since the cursor in `after` was issued. Start again from the first page.',
    );
  }
  return { ...result, offset, getCursorPayload: (index) => [offset + index, getChecksum(offset + index)] };
}

function encodeCursor({ items, getListId, getCursorPayload }: BoundConnection<unknown>, index: number): string | null {
  if (items.length === 0) return null;
  return getListId() + CURSOR_SEPARATOR + Buffer.from(JSON.stringify(getCursorPayload(index))).toString('base64url');
}

function decodeCursor<Payload>(cursor: string, isValid: (payload: unknown) => payload is Payload): Payload {
  let payload: unknown;
  try {
    payload = JSON.parse(Buffer.from(cursor.slice(cursor.indexOf(CURSOR_SEPARATOR) + 1), 'base64url').toString());
  } catch {
    throw createInvalidCursorError(cursor);
  }
  if (!isValid(payload)) throw createInvalidCursorError(cursor);
  return payload;
}

function isIndex(payload: unknown): payload is number {
  return Number.isSafeInteger(payload) && (payload as number) >= 0;
}

function isRankPayload(payload: unknown): payload is [rank: number, checksum: number] {
  return Array.isArray(payload) && isIndex(payload[0]) && isIndex(payload[1]);
}

function isSortKey(payload: unknown): payload is SortKey {
  return Array.isArray(payload) && typeof payload[0] === 'number' && typeof payload[1] === 'string';
}

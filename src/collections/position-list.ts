// Set operations on ascending lists of positions.
import { findLowerBound } from './sparse-table.ts';

/** Ascending positions of documents. Where a list is optional, its absence means every document. */
export type PositionList = Int32Array;

/** If `other` is undefined, it contains every document. */
export function intersectPositions(positions: PositionList, other: PositionList | undefined): PositionList {
  if (!other) return positions;
  return positions.length <= other.length
    ? filterByMembership(positions, other, true)
    : filterByMembership(other, positions, true);
}

export function subtractPositions(positions: PositionList, other: PositionList): PositionList {
  return filterByMembership(positions, other, false);
}

/** `lists` must be disjoint. */
export function unionPositions(lists: readonly PositionList[]): PositionList {
  if (lists.length === 1) return lists[0];
  const all = new Int32Array(lists.reduce((length, list) => length + list.length, 0));
  let offset = 0;
  for (const list of lists) {
    all.set(list, offset);
    offset += list.length;
  }
  return all.sort();
}

/** Like `unionPositions`, for lists that may overlap. */
export function mergePositions(lists: readonly PositionList[]): PositionList {
  if (lists.length === 1) return lists[0];
  return unionPositions(lists).filter((position, index, all) => index === 0 || position !== all[index - 1]);
}

/** Returns a copy of at most `size` of `positions`, at even intervals. */
export function samplePositions(positions: PositionList, size: number): PositionList {
  const length = Math.min(size, positions.length);
  return Int32Array.from({ length }, (_, index) => positions[Math.floor((index * positions.length) / length)]);
}

export function createPositionRange(length: number): PositionList {
  const positions = new Int32Array(length);
  for (let position = 0; position < length; position++) positions[position] = position;
  return positions;
}

function filterByMembership(positions: PositionList, other: PositionList, keepShared: boolean): PositionList {
  const kept = new Int32Array(positions.length);
  const useBinarySearch = positions.length * 16 < other.length;
  let length = 0;
  for (let i = 0, offset = 0; i < positions.length; i++) {
    if (useBinarySearch) offset = findLowerBound(other, positions[i], offset);
    else while (offset < other.length && other[offset] < positions[i]) offset++;
    if ((offset < other.length && other[offset] === positions[i]) === keepShared) kept[length++] = positions[i];
  }
  return kept.slice(0, length);
}

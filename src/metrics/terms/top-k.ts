import quickselect from 'quickselect';
import { sortIndexesInSteps } from '../../collections/partial-sort.ts';
import { forEachRangeInSteps, type Steps } from '../../common/steps.ts';
import { getTieTolerance, type Direction } from '../order.ts';

export type CompareIds = (left: number, right: number) => number;

const KEYS_PER_STEP = 1 << 15;

/**
 * Selects the top `limit` of a stream of scored ids. The result is a prefix of the complete order for every `limit`.
 */
export class TopK {
  /** An id whose score (negated for `ASC`) is below this value cannot be in the top `limit`. */
  cutoff: number;
  readonly #sign: number;
  readonly #limit: number;
  readonly #maxIdCount: number;
  readonly #ids: number[] = [];
  readonly #keys: number[] = [];
  #capacity: number;

  /** `maxIdCount` is an upper bound on the number of calls to `add`. */
  constructor(direction: Direction, limit: number, maxIdCount: number) {
    this.cutoff = limit === 0 ? Infinity : -Infinity;
    this.#sign = direction === 'DESC' ? 1 : -1;
    this.#limit = limit;
    this.#maxIdCount = maxIdCount;
    this.#capacity = 2 * limit;
  }

  /** Non-finite scores sort last in either direction. */
  add(id: number, score: number): void {
    const key = Number.isFinite(score) ? this.#sign * score : -Infinity;
    if (key < this.cutoff) return;
    this.#keys.push(key);
    if (this.#ids.push(id) > this.#capacity) this.#raiseCutoff();
  }

  *getSortedIds(compareTies: CompareIds): Steps<Int32Array> {
    const ids = this.#ids;
    const tieClasses = yield* assignTieClassesInSteps(this.#keys);
    const compare: CompareIds = (left, right) =>
      tieClasses[right] - tieClasses[left] || compareTies(ids[left], ids[right]);
    return (yield* sortIndexesInSteps(ids.length, this.#limit, compare)).map((index) => ids[index]);
  }

  /**
   * Discards the ids that cannot be in the top `limit`. Ties are transitive, so the cutoff allows for a chain of
   * `maxIdCount` scores that are each within the tie tolerance of the next.
   */
  #raiseCutoff(): void {
    const ids = this.#ids;
    const keys = this.#keys;
    const partitioned = keys.slice();
    quickselect(partitioned, keys.length - this.#limit);
    const lastKey = partitioned[keys.length - this.#limit];
    this.cutoff = lastKey - 2 * this.#maxIdCount * getTieTolerance(lastKey);
    let keptCount = 0;
    for (let index = 0; index < ids.length; index++) {
      if (keys[index] < this.cutoff) continue;
      ids[keptCount] = ids[index];
      keys[keptCount++] = keys[index];
    }
    ids.length = keys.length = keptCount;
    this.#capacity = 2 * keptCount;
  }
}

/** Maps each key to an integer that increases with the key and is equal for tied keys. */
function* assignTieClassesInSteps(keys: readonly number[]): Steps<Int32Array> {
  const distinctKeys = new Set<number>();
  yield* forEachRangeInSteps(keys.length, KEYS_PER_STEP, (start, end) => {
    for (let index = start; index < end; index++) distinctKeys.add(keys[index]);
  });
  const sorted = new Float64Array(distinctKeys).sort();
  const classMinima: number[] = [];
  for (let index = 1; index < sorted.length; index++) {
    if (sorted[index] - sorted[index - 1] > getTieTolerance(sorted[index])) classMinima.push(sorted[index]);
  }
  const tieClasses = new Int32Array(keys.length);
  yield* forEachRangeInSteps(keys.length, KEYS_PER_STEP, (start, end) => {
    for (let index = start; index < end; index++) {
      let low = 0;
      let high = classMinima.length;
      while (low < high) {
        const middle = (low + high) >>> 1;
        if (classMinima[middle] <= keys[index]) low = middle + 1;
        else high = middle;
      }
      tieClasses[index] = low;
    }
  });
  return tieClasses;
}

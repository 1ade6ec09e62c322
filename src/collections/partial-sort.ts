// A merge sort that is resumable, and that discards all but the first items as early as it can.
import quickselect from 'quickselect';
import { forEachRangeInSteps, type Steps } from '../common/steps.ts';

type Comparator = (left: number, right: number) => number;

const ITEMS_PER_STEP = 8192;

/** Returns the first `limit` of the indexes in `[0, length)` in the order of `compare`, which must be a total order. */
export function* sortIndexesInSteps(length: number, limit: number, compare: Comparator): Steps<Int32Array> {
  let runs: Int32Array[] = [];
  yield* forEachRangeInSteps(length, ITEMS_PER_STEP, (start, end) => {
    const run: number[] = [];
    for (let index = start; index < end; index++) run.push(index);
    if (run.length > limit) {
      quickselect(run, limit, 0, run.length - 1, compare);
      run.length = limit;
    }
    runs.push(new Int32Array(run.sort(compare)));
  });
  while (runs.length > 1) {
    const merged = runs.length % 2 === 1 ? [runs.pop()!] : [];
    while (runs.length > 0) merged.push(yield* mergeRunsInSteps(runs.pop()!, runs.pop()!, limit, compare));
    runs = merged;
  }
  return runs[0] ?? new Int32Array(0);
}

function* mergeRunsInSteps(left: Int32Array, right: Int32Array, limit: number, compare: Comparator): Steps<Int32Array> {
  const merged = new Int32Array(Math.min(limit, left.length + right.length));
  let [leftIndex, rightIndex] = [0, 0];
  yield;
  yield* forEachRangeInSteps(merged.length, ITEMS_PER_STEP, (start, end) => {
    for (let index = start; index < end; index++) {
      const isLeftNext =
        rightIndex === right.length || (leftIndex < left.length && compare(left[leftIndex], right[rightIndex]) <= 0);
      merged[index] = isLeftNext ? left[leftIndex++] : right[rightIndex++];
    }
  });
  return merged;
}

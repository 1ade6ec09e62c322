import { ensureCapacity } from '../collections/code-units.ts';
import { forEachRangeInSteps, type Steps } from '../common/steps.ts';

const RANGES_PER_STEP = 10_000;

/** A half-open range of a text, in UTF-16 code units. */
export interface TextRange {
  start: number;
  end: number;
}

/** A reusable list of half-open ranges. Range `index` is `[bounds[2 * index], bounds[2 * index + 1])`. */
export class RangeList {
  bounds: Int32Array = new Int32Array(0);
  count: number = 0;

  push(start: number, end: number): void {
    const offset = 2 * this.count++;
    if (offset + 2 > this.bounds.length) this.bounds = ensureCapacity(this.bounds, offset + 2);
    this.bounds[offset] = start;
    this.bounds[offset + 1] = end;
  }

  /** Replaces the list with those of the first `count` ranges of `source` whose length is within the inclusive limits. */
  copyByLength(source: Int32Array, count: number, minLength: number, maxLength: number): void {
    const bounds = (this.bounds = ensureCapacity(this.bounds, 2 * count));
    let offset = 0;
    for (let index = 0; index < 2 * count; index += 2) {
      const start = (bounds[offset] = source[index]);
      const end = (bounds[offset + 1] = source[index + 1]);
      if (end - start >= minLength && end - start <= maxLength) offset += 2;
    }
    this.count = offset >> 1;
  }
}

/** Returns `text` with a space for each code unit in one of the ranges, so that its offsets stay the same. */
export function* blankRangesInSteps(text: string, rangeLists: readonly RangeList[]): Steps<string> {
  if (rangeLists.every(({ count }) => count === 0)) return text;
  const bytes = Buffer.from(text, 'utf16le');
  const units = new Uint16Array(bytes.buffer, bytes.byteOffset, text.length);
  for (const { bounds, count } of rangeLists) {
    yield* forEachRangeInSteps(count, RANGES_PER_STEP, (start, end) => {
      for (let index = start; index < end; index++) units.fill(0x20, bounds[2 * index], bounds[2 * index + 1]);
    });
  }
  return bytes.toString('utf16le');
}

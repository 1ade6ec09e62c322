import { findLowerBound } from '../collections/sparse-table.ts';
import { RangeList, type TextRange } from './range-list.ts';

/**
 * Maps offsets in a converted text to its source. The converted text is a sequence of segments, each of which comes
 * from one range of the source. In a segment that kept its length, the code units correspond one to one.
 */
export class OffsetMap {
  readonly #sourceRanges: RangeList = new RangeList();
  readonly #outputRanges: RangeList = new RangeList();
  #outputLength: number = 0;

  /** Appends a segment of `length` code units that was converted from `[sourceStart, sourceEnd)`. */
  addSegment(sourceStart: number, sourceEnd: number, length: number): void {
    if (length === 0) return;
    this.#sourceRanges.push(sourceStart, sourceEnd);
    this.#outputRanges.push(this.#outputLength, (this.#outputLength += length));
  }

  /** Returns the range of the source that the code unit at `offset` was converted from. */
  getSourceRange(offset: number): TextRange {
    const { bounds, count } = this.#outputRanges;
    const endIndex = findLowerBound(bounds, offset + 1, 0, 2 * count);
    const start = this.#sourceRanges.bounds[endIndex - 1];
    const end = this.#sourceRanges.bounds[endIndex];
    if (end - start !== bounds[endIndex] - bounds[endIndex - 1]) return { start, end };
    const sourceOffset = start + offset - bounds[endIndex - 1];
    return { start: sourceOffset, end: sourceOffset + 1 };
  }
}

/** Maps a non-empty range of a converted text to its source. Without `offsets`, the two are the same. */
export function toSourceRange(offsets: OffsetMap | undefined, range: TextRange): TextRange {
  if (!offsets) return range;
  return { start: offsets.getSourceRange(range.start).start, end: offsets.getSourceRange(range.end - 1).end };
}

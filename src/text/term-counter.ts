import { ensureCapacity } from '../collections/code-units.ts';

/** The terms of a document. Most occur once, so only the others have a count. */
export interface TermVector {
  /** The distinct term ids. Those that occur more than once come first. */
  terms: Int32Array;
  /** The number of occurrences minus 1, for the terms that occur more than once. */
  repeats: Int32Array;
}

/** In array elements. Small vectors are views of a common slab, because an `ArrayBuffer` is slow to allocate. */
const SLAB_LENGTH = 2 ** 16;

/** Counts the term ids of one document at a time. */
export class TermCounter {
  /** By term id. All are 0 between documents. */
  #counts: Int32Array = new Int32Array(0);
  #distinctIds: Int32Array = new Int32Array(0);
  #distinctCount: number = 0;
  #slab: Int32Array = new Int32Array(0);
  #slabOffset: number = 0;

  /** Counts the first `idCount` of `ids`, which are less than `vocabularySize`. */
  addIds(ids: Int32Array, idCount: number, vocabularySize: number): void {
    let distinctCount = this.#distinctCount;
    const counts = (this.#counts = ensureCapacity(this.#counts, vocabularySize));
    const distinctIds = (this.#distinctIds = ensureCapacity(this.#distinctIds, distinctCount + idCount));
    // Branchless: every id is written, and the length advances only if its count was 0.
    for (let index = 0; index < idCount; index++) {
      const id = ids[index];
      distinctIds[distinctCount] = id;
      distinctCount += (counts[id]++ - 1) >>> 31;
    }
    this.#distinctCount = distinctCount;
  }

  /** Returns the vector of the ids that were added, and resets the counter. Later calls do not modify the result. */
  takeVector(): TermVector {
    const counts = this.#counts;
    const distinctIds = this.#distinctIds;
    const distinctCount = this.#distinctCount;
    if (this.#slabOffset + 2 * distinctCount > this.#slab.length) {
      this.#slab = new Int32Array(Math.max(SLAB_LENGTH, 2 * distinctCount));
      this.#slabOffset = 0;
    }
    const slab = this.#slab;
    const termsStart = this.#slabOffset;
    const repeatsStart = termsStart + distinctCount;

    // Branchless: every id is written to both ends of the free range, and one end advances.
    let repeatedCount = 0;
    for (let index = 0; index < distinctCount; index++) {
      const id = distinctIds[index];
      slab[termsStart + repeatedCount] = slab[repeatsStart - 1 - index + repeatedCount] = id;
      slab[repeatsStart + repeatedCount] = counts[id] - 1;
      repeatedCount += (1 - counts[id]) >>> 31;
      counts[id] = 0;
    }
    this.#distinctCount = 0;
    this.#slabOffset = repeatsStart + repeatedCount;
    const vector = {
      terms: slab.subarray(termsStart, repeatsStart),
      repeats: slab.subarray(repeatsStart, this.#slabOffset),
    };
    // Release the buffers that grew for a large document.
    if (slab.length > SLAB_LENGTH) {
      this.#slab = new Int32Array(0);
      this.#distinctIds = new Int32Array(0);
      this.#slabOffset = 0;
    }
    return vector;
  }
}

// Term vectors in the form that the similarity join needs: the shortest document and the rarest term come first.
import { forEachRangeInSteps, type Steps } from '../../common/steps.ts';

/** The distinct terms of `positions[i]` are `terms[offsets[i]]` up to `terms[offsets[i + 1]]`, in any order. */
export interface TermVectors {
  readonly positions: Int32Array;
  readonly offsets: Int32Array;
  readonly terms: Int32Array;
}

/** A document's ordinal is its rank by length, and a term's rank is by document frequency. Both ascend. */
export interface JoinOrder {
  /** By ordinal. */
  readonly positions: Int32Array;
  /** By position. */
  readonly ordinals: Int32Array;
  /** By position. */
  readonly lengths: Int32Array;
  /** By term id. */
  readonly termRanks: Int32Array;
  /** No two documents share a term of lower rank. */
  readonly firstSharedRank: number;
}

export const SIGNATURE_WORDS = 4;
const DOCUMENTS_PER_STEP = 256;

/** The documents with the ordinals from `start` up to `end`. Its arrays are indexed by `ordinal - start`. */
export class VectorPartition {
  readonly order: JoinOrder;
  readonly start: number;
  readonly size: number;
  /** The ascending term ranks of document `i` are `ranks[offsets[i]]` up to `ranks[offsets[i + 1]]`. */
  readonly offsets: Int32Array;
  readonly ranks: Int32Array;
  /** Each term flips one of a document's 128 bits, so two documents differ in at least as many terms as bits. */
  readonly signatures: Int32Array;
  /** Equal for equal sets of terms. */
  readonly hashes: Int32Array;

  constructor(order: JoinOrder, start: number, end: number) {
    this.order = order;
    this.start = start;
    this.size = end - start;
    this.offsets = new Int32Array(this.size + 1);
    for (let index = 0; index < this.size; index++) {
      this.offsets[index + 1] = this.offsets[index] + order.lengths[order.positions[start + index]];
    }
    this.ranks = new Int32Array(this.offsets[this.size]);
    this.signatures = new Int32Array(SIGNATURE_WORDS * this.size);
    this.hashes = new Int32Array(this.size);
  }

  /** Every document of `vectors` that has a term must belong to this partition. */
  addVectorsInSteps(vectors: TermVectors): Steps<void> {
    return forEachRangeInSteps(vectors.positions.length, DOCUMENTS_PER_STEP, (start, end) => {
      for (let index = start; index < end; index++) this.#addVector(vectors, index);
    });
  }

  #addVector({ positions, offsets, terms }: TermVectors, index: number): void {
    if (offsets[index] === offsets[index + 1]) return;
    const { ranks, signatures } = this;
    const { ordinals, termRanks } = this.order;
    const document = ordinals[positions[index]] - this.start;
    let target = this.offsets[document];
    let hash = 0;
    for (let offset = offsets[index]; offset < offsets[index + 1]; offset++) {
      const rank = (ranks[target++] = termRanks[terms[offset]]);
      const mixed = Math.imul(rank + 1, 0x9e3779b1);
      signatures[SIGNATURE_WORDS * document + (mixed >>> 30)] ^= 1 << (mixed >>> 25);
      hash = (hash + Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b)) | 0;
    }
    this.hashes[document] = hash >> 1;
    ranks.subarray(this.offsets[document], target).sort();
  }
}

/** Adds `vectors` to the `lengths` by position and the `frequencies` by term id. */
export function countVectors(
  { positions, offsets, terms }: TermVectors,
  lengths: Int32Array,
  frequencies: Int32Array,
): void {
  for (let index = 0; index < positions.length; index++)
    lengths[positions[index]] = offsets[index + 1] - offsets[index];
  for (let offset = 0; offset < offsets[positions.length]; offset++) frequencies[terms[offset]]++;
}

export function* createJoinOrderInSteps(lengths: Int32Array, frequencies: Int32Array): Steps<JoinOrder> {
  const ordinals = rankByValue(lengths);
  yield;
  const positions = new Int32Array(ordinals.length);
  for (let position = 0; position < ordinals.length; position++) positions[ordinals[position]] = position;
  yield;
  let firstSharedRank = 0;
  for (let term = 0; term < frequencies.length; term++) if (frequencies[term] < 2) firstSharedRank++;
  return { positions, ordinals, lengths, termRanks: rankByValue(frequencies), firstSharedRank };
}

/** Returns the rank of each of the non-negative `values` in ascending order, with ties in index order. */
export function rankByValue(values: Int32Array): Int32Array {
  let maxValue = 0;
  for (let index = 0; index < values.length; index++) maxValue = Math.max(maxValue, values[index]);
  const nextRanks = new Int32Array(maxValue + 2);
  for (let index = 0; index < values.length; index++) nextRanks[values[index] + 1]++;
  for (let value = 0; value <= maxValue; value++) nextRanks[value + 1] += nextRanks[value];
  const ranks = new Int32Array(values.length);
  for (let index = 0; index < values.length; index++) ranks[index] = nextRanks[values[index]]++;
  return ranks;
}

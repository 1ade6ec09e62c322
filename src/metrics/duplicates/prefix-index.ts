// An exact Jaccard similarity join by prefix filtering. Documents of n and m terms are linked only if they share at
// least t / (1 + t) × (n + m) terms, so their rarest common term is near the start of both.
import type { Steps } from '../../common/steps.ts';
import type { DisjointSets } from './disjoint-sets.ts';
import { SIGNATURE_WORDS, type VectorPartition } from './vector-partition.ts';

/** Loosens the filters by more than any rounding error. The final test is exact. */
const EPSILON = 1e-7;
const WORK_PER_STEP = 1 << 14;

// The fields of an entry of a posting list.
const DOCUMENT = 0;
const LENGTH = 1;
/** The number of the document's terms from this one on. */
const REMAINING = 2;
/** The next entry that is not known to have expired. */
const NEXT = 3;
/** The entries up to this one have expired or are in the same set as this one. */
const RUN_END = 4;
const ENTRY_WORDS = 5;

/** The posting lists of the prefixes of one partition. Documents must probe it in ascending order of length. */
export class PrefixIndex {
  readonly #partition: VectorPartition;
  readonly #sets: DisjointSets;
  readonly #threshold: number;
  readonly #overlapRatio: number;
  /** Each term's list starts with a sentinel entry at `listStarts[rank]`, and is filled up to `listEnds[rank]`. */
  readonly #listStarts: Int32Array;
  readonly #listEnds: Int32Array;
  #entries: Int32Array = new Int32Array(0);
  /** The ordinal of the last document that was compared with each indexed one. */
  readonly #lastProbes: Int32Array;
  #work: number = 0;

  /** Links are recorded in `sets`, whose items are ordinals. */
  constructor(partition: VectorPartition, threshold: number, sets: DisjointSets) {
    this.#partition = partition;
    this.#sets = sets;
    this.#threshold = threshold;
    this.#overlapRatio = threshold / (1 + threshold);
    this.#listStarts = new Int32Array(partition.order.termRanks.length);
    this.#listEnds = new Int32Array(partition.order.termRanks.length);
    this.#lastProbes = new Int32Array(partition.size).fill(-1);
  }

  /** Links each document of `probes` to the shorter indexed ones. The first call must pass the index's own partition. */
  *linkDocumentsInSteps(probes: VectorPartition): Steps<void> {
    const isOwn = probes === this.#partition;
    if (isOwn) yield* this.#allocateListsInSteps();
    const { offsets, hashes, start } = probes;
    const documentsByHash = new Map<number, number>();
    for (let document = 0, previousLength = 0; document < probes.size; document++) {
      const length = offsets[document + 1] - offsets[document];
      if (length !== previousLength) documentsByHash.clear();
      previousLength = length;
      // A copy has the links of its original, so it is neither probed nor indexed.
      const original = documentsByHash.getOrInsert(hashes[document], document);
      if (
        original !== document &&
        countOverlap(probes, document, length, probes, original, length, length) === length
      ) {
        this.#sets.mergeSets(start + original, start + document);
      } else {
        this.#probeLists(probes, document, length);
        if (isOwn) this.#appendEntries(document, length);
      }
      if ((this.#work += length) < WORK_PER_STEP) continue;
      this.#work = 0;
      yield;
    }
  }

  #getMinOverlap(length: number, otherLength: number): number {
    return Math.ceil(this.#overlapRatio * (length + otherLength) - EPSILON);
  }

  /** Only documents at least as long probe for this one, which bounds the prefix that must be indexed. */
  #getIndexedLength(length: number): number {
    return length - this.#getMinOverlap(length, length) + 1;
  }

  *#allocateListsInSteps(): Steps<void> {
    const { offsets, ranks, size, order } = this.#partition;
    const entryCounts = this.#listEnds;
    for (let document = 0; document < size; document++) {
      const end = offsets[document] + this.#getIndexedLength(offsets[document + 1] - offsets[document]);
      for (let offset = offsets[document]; offset < end; offset++) entryCounts[ranks[offset]]++;
      if (document % WORK_PER_STEP === 0) yield;
    }
    // The empty lists share the sentinel at 0.
    let wordCount = ENTRY_WORDS;
    for (let rank = order.firstSharedRank; rank < entryCounts.length; rank++) {
      if (entryCounts[rank] === 0) continue;
      this.#listStarts[rank] = wordCount;
      wordCount += ENTRY_WORDS * (1 + entryCounts[rank]);
    }
    this.#entries = new Int32Array(wordCount);
    for (let rank = 0; rank < entryCounts.length; rank++) {
      const sentinel = this.#listStarts[rank];
      this.#listEnds[rank] = this.#entries[sentinel + NEXT] = sentinel + ENTRY_WORDS;
    }
  }

  #appendEntries(document: number, length: number): void {
    const { offsets, ranks, order } = this.#partition;
    const entries = this.#entries;
    for (let index = 0, indexedLength = this.#getIndexedLength(length); index < indexedLength; index++) {
      const rank = ranks[offsets[document] + index];
      if (rank < order.firstSharedRank) continue;
      const entry = this.#listEnds[rank];
      entries[entry + DOCUMENT] = document;
      entries[entry + LENGTH] = length;
      entries[entry + REMAINING] = length - index;
      entries[entry + RUN_END] = entry;
      entries[entry + NEXT] = this.#listEnds[rank] = entry + ENTRY_WORDS;
    }
  }

  #probeLists(probes: VectorPartition, document: number, length: number): void {
    const end = probes.offsets[document + 1];
    for (let remaining = length; remaining >= this.#threshold * length - EPSILON; remaining--) {
      const rank = probes.ranks[end - remaining];
      if (rank >= probes.order.firstSharedRank) this.#scanList(rank, probes, document, length, remaining);
    }
  }

  /** `remaining` counts the terms of the probe from `rank` on. It bounds the overlap if `rank` is the first in common. */
  #scanList(rank: number, probes: VectorPartition, document: number, length: number, remaining: number): void {
    const entries = this.#entries;
    const sets = this.#sets;
    const indexed = this.#partition;
    const ordinal = probes.start + document;
    const listEnd = this.#listEnds[rank];
    let root = sets.findRoot(ordinal);
    let previous = this.#listStarts[rank];
    let runStart = -1;
    for (let entry = entries[previous + NEXT]; entry < listEnd; entry = entries[previous + NEXT]) {
      this.#work++;
      const minOverlap = this.#getMinOverlap(length, entries[entry + LENGTH]);
      // The later entries are at least as long.
      if (remaining < minOverlap) return;
      // The later probes are at least as long, so the entry has expired.
      if (entries[entry + REMAINING] < minOverlap) {
        entries[previous + NEXT] = entries[entry + NEXT];
        continue;
      }
      const other = entries[entry + DOCUMENT];
      // Skipping runs of the probe's own set keeps the time linear in the number of near-copies of one text.
      if (sets.findRoot(indexed.start + other) === root) {
        if (runStart < 0) runStart = entry;
        previous = entries[runStart + RUN_END] = entries[entry + RUN_END];
        continue;
      }
      if (this.#isLinked(probes, document, length, remaining, entry, minOverlap)) {
        root = sets.mergeSets(root, indexed.start + other);
      } else {
        runStart = -1;
        previous = entry;
      }
    }
  }

  #isLinked(
    probes: VectorPartition,
    document: number,
    length: number,
    remaining: number,
    entry: number,
    minOverlap: number,
  ): boolean {
    const [entries, indexed] = [this.#entries, this.#partition];
    const other = entries[entry + DOCUMENT];
    const lengthSum = length + entries[entry + LENGTH];
    let differenceCount = 0;
    for (let word = 0; word < SIGNATURE_WORDS; word++) {
      differenceCount += countBits(
        probes.signatures[SIGNATURE_WORDS * document + word] ^ indexed.signatures[SIGNATURE_WORDS * other + word],
      );
    }
    if (differenceCount > lengthSum - 2 * minOverlap || this.#lastProbes[other] === probes.start + document)
      return false;
    this.#lastProbes[other] = probes.start + document;
    this.#work += remaining;
    const overlap = countOverlap(probes, document, remaining, indexed, other, entries[entry + REMAINING], minOverlap);
    return overlap / (lengthSum - overlap) >= this.#threshold;
  }
}

/** Counts the terms that the last `leftCount` and `rightCount` of two documents share. Returns 0 below `minOverlap`. */
function countOverlap(
  left: VectorPartition,
  leftDocument: number,
  leftCount: number,
  right: VectorPartition,
  rightDocument: number,
  rightCount: number,
  minOverlap: number,
): number {
  const leftEnd = left.offsets[leftDocument + 1];
  const rightEnd = right.offsets[rightDocument + 1];
  let overlap = 0;
  while (leftCount > 0 && rightCount > 0) {
    const difference = left.ranks[leftEnd - leftCount] - right.ranks[rightEnd - rightCount];
    if (difference <= 0) leftCount--;
    if (difference >= 0) rightCount--;
    if (difference === 0) overlap++;
    else if (overlap + Math.min(leftCount, rightCount) < minOverlap) return 0;
  }
  return overlap;
}

function countBits(word: number): number {
  word -= (word >>> 1) & 0x55555555;
  word = (word & 0x33333333) + ((word >>> 2) & 0x33333333);
  return Math.imul((word + (word >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

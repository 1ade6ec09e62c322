// Finds the connected components of the documents whose sets of terms have a Jaccard index of at least a threshold.
import type { Steps } from '../../common/steps.ts';
import { DisjointSets } from './disjoint-sets.ts';
import { PrefixIndex } from './prefix-index.ts';
import {
  countVectors,
  createJoinOrderInSteps,
  rankByValue,
  VectorPartition,
  type JoinOrder,
  type TermVectors,
} from './vector-partition.ts';

/** Set `i` is `positions[offsets[i]]` up to `positions[offsets[i + 1]]`. Larger sets come first, then earlier ones. */
export interface DuplicateSets {
  readonly offsets: Int32Array;
  /** They ascend within a set. */
  readonly positions: Int32Array;
}

export interface VectorSource {
  readonly positionCount: number;
  readonly vocabularySize: number;
  /** If the join needs more memory than this, it reads the vectors several times. */
  readonly maxBytes: number;
  /** Yields the vectors of the ascending positions `within`, or of all documents. */
  readonly readVectors: (within?: Int32Array) => AsyncIterable<TermVectors>;
  readonly runSteps: <Result>(steps: Steps<Result>) => Promise<Result>;
}

/** Two copies of the vectors, and index entries for up to a third of the postings. */
const BYTES_PER_POSTING = 15;
const BYTES_PER_DOCUMENT = 80;

export function estimateJoinBytes(documentCount: number, postingCount: number): number {
  return BYTES_PER_DOCUMENT * documentCount + BYTES_PER_POSTING * postingCount;
}

/** `threshold` is from 0.5 to 1. */
export async function findDuplicateSets(source: VectorSource, threshold: number): Promise<DuplicateSets> {
  const { maxBytes, readVectors, runSteps } = source;
  const [lengths, frequencies] = [new Int32Array(source.positionCount), new Int32Array(source.vocabularySize)];
  let blocks: TermVectors[] = [];
  let bytes = 0;
  for await (const block of readVectors()) {
    countVectors(block, lengths, frequencies);
    bytes += estimateJoinBytes(block.positions.length, block.terms.length);
    if (bytes <= maxBytes) blocks.push(block);
    else blocks = [];
  }
  const order = await runSteps(createJoinOrderInSteps(lengths, frequencies));
  const loadPartition = async ({ start, end }: OrdinalRange): Promise<VectorPartition> => {
    const partition = new VectorPartition(order, start, end);
    const vectors = bytes <= maxBytes ? blocks.splice(0) : readVectors(order.positions.slice(start, end).sort());
    for await (const block of vectors) await runSteps(partition.addVectorsInSteps(block));
    return partition;
  };

  const sets = new DisjointSets(lengths.length);
  const ranges = splitOrdinals(order, maxBytes);
  const getLength = (ordinal: number): number => lengths[order.positions[ordinal]];
  for (const [rangeIndex, range] of ranges.entries()) {
    const partition = await loadPartition(range);
    const index = new PrefixIndex(partition, threshold, sets);
    await runSteps(index.linkDocumentsInSteps(partition));
    for (const later of ranges.slice(rangeIndex + 1)) {
      if (getLength(range.end - 1) / getLength(later.start) < threshold) break;
      await runSteps(index.linkDocumentsInSteps(await loadPartition(later)));
    }
  }
  return runSteps(collectSetsInSteps(order, sets));
}

interface OrdinalRange {
  readonly start: number;
  end: number;
}

/** Splits the documents that have terms into ranges whose join takes at most `maxBytes`, or that have one document. */
function splitOrdinals({ positions, lengths }: JoinOrder, maxBytes: number): OrdinalRange[] {
  const ranges: OrdinalRange[] = [];
  for (let ordinal = 0, rangeBytes = 0; ordinal < positions.length; ordinal++) {
    const length = lengths[positions[ordinal]];
    if (length === 0) continue;
    const bytes = estimateJoinBytes(1, length);
    if (ranges.length === 0 || (rangeBytes += bytes) > maxBytes) {
      ranges.push({ start: ordinal, end: ordinal });
      rangeBytes = bytes;
    }
    ranges.at(-1)!.end++;
  }
  return ranges;
}

function* collectSetsInSteps({ ordinals }: JoinOrder, sets: DisjointSets): Steps<DuplicateSets> {
  const roots = ordinals.map((ordinal) => sets.findRoot(ordinal));
  const sizesByRoot = new Int32Array(roots.length);
  for (let position = 0; position < roots.length; position++) sizesByRoot[roots[position]]++;
  yield;
  // The sets are numbered by their first position. `nextOffsets` first marks the roots that have a number.
  const nextOffsets = new Int32Array(roots.length);
  const setRoots = roots.filter((root) => sizesByRoot[root] > 1 && nextOffsets[root]++ === 0);
  const ranks = rankByValue(setRoots.map((root) => roots.length - sizesByRoot[root]));
  yield;
  const offsets = new Int32Array(setRoots.length + 1);
  setRoots.forEach((root, index) => (offsets[ranks[index] + 1] = sizesByRoot[root]));
  for (let rank = 0; rank < setRoots.length; rank++) offsets[rank + 1] += offsets[rank];
  setRoots.forEach((root, index) => (nextOffsets[root] = offsets[ranks[index]]));
  const positions = new Int32Array(offsets[setRoots.length]);
  for (let position = 0; position < roots.length; position++) {
    if (sizesByRoot[roots[position]] > 1) positions[nextOffsets[roots[position]]++] = position;
  }
  return { offsets, positions };
}

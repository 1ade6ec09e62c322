import type { PositionList } from '../collections/position-list.ts';
import { findLowerBound } from '../collections/sparse-table.ts';
import type { CorpusRecord } from './catalog.ts';
import { toIntArray, sql, type Sql } from './sql.ts';

const BLOCK_SIZE_LOG2 = 12;
export const BLOCK_SIZE = 1 << BLOCK_SIZE_LOG2;

/** The part of a corpus that one PostgreSQL statement reads. */
export interface ScanBatch {
  readonly blocks: readonly number[];
  /** If absent, `blocks` are consecutive and all their documents are included. */
  readonly positions?: PositionList;
  readonly work: number;
}

/** Returns the cost of one document of `block`, in units of one aggregated array element. */
export type CostFunction = (block: number) => number;

/** Returns the blocks in which `corpus` has had documents. */
export function listBlockIndexes({ nextPosition }: { readonly nextPosition: number }): number[] {
  return Array.from({ length: Math.ceil(nextPosition / BLOCK_SIZE) }, (_, block) => block);
}

export function getBlockIndex(position: number): number {
  return position >> BLOCK_SIZE_LOG2;
}

export function getBlockIndexes(positions: Iterable<number>): number[] {
  const blocks = new Set<number>();
  for (const position of positions) blocks.add(getBlockIndex(position));
  return [...blocks];
}

/** An estimate, once documents have been replaced or deleted. */
export function getPostingCount(corpus: CorpusRecord): number {
  return corpus.blockPostings.reduce((sum, postingCount) => sum + postingCount, 0);
}

/** Fetching a document's row costs as much as 15 elements, and each of its postings costs `postingCost`. */
export function createPostingCostFunction(corpus: CorpusRecord, postingCost: number = 1): CostFunction {
  return (block) => 15 + (postingCost * (corpus.blockPostings[block] ?? 0)) / getBlockLength(corpus, block);
}

/** Merges and splits blocks into batches that each cost at most about `maxWork`. */
export function splitIntoBatches(
  corpus: CorpusRecord,
  within: PositionList | undefined,
  getCost: CostFunction,
  maxWork: number,
): ScanBatch[] {
  const batches: ScanBatch[] = [];
  let open = { blocks: [] as number[], start: 0, work: 0 };
  const closeBatch = (end: number): void => {
    if (open.blocks.length > 0) batches.push({ ...open, positions: within?.subarray(open.start, end) });
    open = { blocks: [], start: end, work: 0 };
  };

  let end = 0;
  for (let block = 0; block * BLOCK_SIZE < corpus.nextPosition; block++) {
    const start = end;
    end = within ? findLowerBound(within, (block + 1) * BLOCK_SIZE) : start + getBlockLength(corpus, block);
    if (end === start) continue;
    const work = (end - start) * getCost(block);
    if (open.work + work > maxWork) closeBatch(start);
    if (work <= maxWork) {
      open.blocks.push(block);
      open.work += work;
      continue;
    }
    const positions = within?.subarray(start, end) ?? Int32Array.from({ length: end - start }, (_, i) => start + i);
    const length = Math.ceil(positions.length / Math.ceil(work / maxWork));
    for (let offset = 0; offset < positions.length; offset += length) {
      const part = positions.subarray(offset, offset + length);
      batches.push({ blocks: [block], positions: part, work: part.length * getCost(block) });
    }
    open.start = end;
  }
  closeBatch(end);
  return batches;
}

/** Restricts a table with one row for each document to a batch. */
export function buildRowCondition({ blocks, positions }: Omit<ScanBatch, 'work'>): Sql {
  const inRange = positions
    ? sql`position = ANY(${toIntArray(positions)})`
    : sql`position >= ${blocks[0] * BLOCK_SIZE} AND position < ${(blocks.at(-1)! + 1) * BLOCK_SIZE}`;
  return sql`${inRange} AND block = ANY(${toIntArray(blocks)})`;
}

/** Restricts a `position` column that was generated from the batch's blocks to the batch's positions. */
export function buildBitmapCondition({ blocks, positions }: ScanBatch): Sql {
  if (!positions) return sql`true`;
  const first = blocks[0] * BLOCK_SIZE;
  const mask = Buffer.alloc(((blocks.at(-1)! + 1) * BLOCK_SIZE - first) / 8);
  for (const position of positions) mask[(position - first) >> 3] |= 1 << (position & 7);
  return sql`get_bit(${mask}::bytea, position - ${first}::int) = 1`;
}

function getBlockLength(corpus: CorpusRecord, block: number): number {
  return Math.min(BLOCK_SIZE, corpus.nextPosition - block * BLOCK_SIZE);
}

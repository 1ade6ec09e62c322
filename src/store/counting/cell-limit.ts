import { createLimitError, type Limits } from '../../common/limits.ts';

/** A column index and a count, in the table and in its transpose. */
const BYTES_PER_CELL = 24;

export function getMaxCellCount(limits: Limits): number {
  return Math.floor(limits.workingMemoryBytes / BYTES_PER_CELL);
}

/** Throws LIMIT_EXCEEDED if a count matrix with `cellCount` nonzero cells does not fit `limits.workingMemoryBytes`. */
export function enforceCellLimit(limits: Limits, cellCount: number): void {
  if (cellCount <= getMaxCellCount(limits)) return;
  throw createLimitError(
    limits,
    'workingMemoryBytes',
    `The size in bytes of a count matrix with at least ${cellCount.toLocaleString('en')} cells`,
    'Restrict the documents with `where`, or use a grouping with fewer groups.',
  );
}

import { randomBinomial, randomLcg } from 'd3-random';
import { findLowerBound } from '../../collections/sparse-table.ts';

/** One binomial variate takes about as long as deleting this many documents one by one. */
const DELETIONS_PER_BINOMIAL = 4;

/**
 * Returns a function that deletes `deleteCount` documents, uniformly at random and without replacement, and returns
 * the remaining count of each cell. The sequence of results depends only on the arguments.
 *
 * Where cells are large, each document is first deleted independently, at the cost of one binomial variate per cell.
 * Uniformly chosen documents are then deleted or restored until the total is exact. Both steps treat all documents
 * alike, so every subset of `deleteCount` documents is equally likely.
 */
export function createSubsampler(counts: Float64Array, deleteCount: number, seed: number): () => Float64Array {
  const random = randomLcg(seed >>> 0);
  const createBinomial = randomBinomial.source(random);
  let documentCount = 0;
  const cellEnds = Int32Array.from(counts, (count) => (documentCount += count));
  const usesBinomials = deleteCount > DELETIONS_PER_BINOMIAL * counts.length;

  return () => {
    const remaining = counts.slice();
    let pendingDeletions = deleteCount;
    for (let cellIndex = 0; usesBinomials && cellIndex < counts.length; cellIndex++) {
      const deleted = createBinomial(counts[cellIndex], deleteCount / documentCount)();
      remaining[cellIndex] -= deleted;
      pendingDeletions -= deleted;
    }
    while (pendingDeletions !== 0) {
      const document = Math.floor(random() * documentCount);
      const cellIndex = findLowerBound(cellEnds, document + 1);
      // The last `remaining[cellIndex]` documents of a cell represent those that are not deleted.
      const isRemaining = cellEnds[cellIndex] - document <= remaining[cellIndex];
      if (isRemaining !== pendingDeletions > 0) continue;
      remaining[cellIndex] -= Math.sign(pendingDeletions);
      pendingDeletions -= Math.sign(pendingDeletions);
    }
    return remaining;
  };
}

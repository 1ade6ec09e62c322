import { getCount, type SparseTable } from '../../collections/sparse-table.ts';
import { computeNpmi } from '../terms/contingency-2x2.ts';

/** The top terms of one group, and the number of documents in scope that contain each. */
export interface TopTerms {
  readonly terms: Int32Array;
  readonly documentFrequencies: Float64Array;
}

/**
 * Returns the mean NPMI of all pairs of the terms, or NaN if there is no pair. `cooccurrences` has the number of
 * documents that contain both terms of a pair, in the row of the lower id.
 */
export function computeCoherence(
  { terms, documentFrequencies }: TopTerms,
  cooccurrences: SparseTable,
  documentCount: number,
): number {
  let sum = 0;
  for (let first = 0; first < terms.length; first++) {
    for (let second = 0; second < first; second++) {
      const a = getCount(cooccurrences, Math.min(terms[first], terms[second]), Math.max(terms[first], terms[second]));
      const b = documentFrequencies[first] - a;
      const c = documentFrequencies[second] - a;
      if (a < documentCount) sum += computeNpmi({ a, b, c, d: documentCount - a - b - c });
    }
  }
  return sum / ((terms.length * (terms.length - 1)) / 2);
}

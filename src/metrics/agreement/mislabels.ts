import { transposeTable } from '../../collections/sparse-operations.ts';
import type { SparseTable } from '../../collections/sparse-table.ts';
import { removeNoise, type Contingency } from './contingency.ts';
import { checkNonNegative, checkFraction } from '../validation.ts';

/** The documents with label `row` in cluster `column`, whose majority label is `suggestedRow`. */
interface SuspectCell {
  readonly row: number;
  readonly column: number;
  readonly count: number;
  readonly suggestedRow: number;
}

/** Cells with equal `share` and `support`. The caller orders their documents by position. */
export interface SuspectTier {
  /**
   * The fraction (`share`) and the number (`support`) of the cluster's labelled documents that have the suggested
   * label.
   */
  readonly share: number;
  readonly support: number;
  readonly cells: SuspectCell[];
}

export interface MislabelOptions {
  readonly minShare: number;
  readonly minSupport: number;
  /** The number of documents requested. The last tier is not truncated, so the tiers may contain more. */
  readonly first: number;
}

interface Majority {
  readonly column: number;
  readonly row: number;
  readonly share: number;
  readonly support: number;
}

/** Throws `BAD_USER_INPUT` if an option is out of range. */
export function checkMislabelOptions({ minShare, minSupport, first }: MislabelOptions): void {
  checkFraction('minShare', minShare);
  checkNonNegative('minSupport', minSupport);
  checkNonNegative('first', first);
}

/** The cells of suspected mislabels, by descending `share`, then `support`. Noise is excluded under every policy. */
export function listSuspectTiers(contingency: Contingency, options: MislabelOptions): SuspectTier[] {
  const { minShare, minSupport, first } = options;
  const clusters = transposeTable(removeNoise(contingency));
  const majorities = findMajorityLabels(clusters)
    .filter(({ share, support }) => share >= minShare && support >= minSupport)
    .toArray()
    .sort((left, right) => right.share - left.share || right.support - left.support);

  const tiers: SuspectTier[] = [];
  let documentCount = 0;
  for (const { column, row: suggestedRow, share, support } of majorities) {
    let tier = tiers.at(-1);
    if (tier?.share !== share || tier.support !== support) {
      if (documentCount >= first) break;
      tiers.push((tier = { share, support, cells: [] }));
    }
    for (let cellIndex = clusters.offsets[column]; cellIndex < clusters.offsets[column + 1]; cellIndex++) {
      if (clusters.columns[cellIndex] === suggestedRow) continue;
      tier.cells.push({ row: clusters.columns[cellIndex], column, count: clusters.counts[cellIndex], suggestedRow });
      documentCount += clusters.counts[cellIndex];
    }
  }
  return tiers;
}

/** The most frequent label of each cluster that has several labels. Ties go to the lowest row index. */
function* findMajorityLabels({ rowCount, offsets, columns: labels, counts }: SparseTable): Generator<Majority> {
  for (let column = 0; column < rowCount; column++) {
    if (offsets[column + 1] - offsets[column] < 2) continue;
    let majorityCell = offsets[column];
    let size = 0;
    for (let cellIndex = offsets[column]; cellIndex < offsets[column + 1]; cellIndex++) {
      size += counts[cellIndex];
      if (counts[cellIndex] > counts[majorityCell]) majorityCell = cellIndex;
    }
    yield { column, row: labels[majorityCell], share: counts[majorityCell] / size, support: counts[majorityCell] };
  }
}

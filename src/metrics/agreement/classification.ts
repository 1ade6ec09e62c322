// Scores that treat the candidate as a classifier of the reference's labels. They require `BY_NAME` matching.
import { getCount } from '../../collections/sparse-table.ts';
import { computeStableSum } from '../entropy.ts';
import { UNMATCHED, type Contingency } from './contingency.ts';
import { memoize } from './memoize.ts';
import { countGroups, toWeightedContingency } from './weighted-contingency.ts';

/** The scores of one name. At least one of `row` and `column` is not null. */
export interface LabelScore {
  /** The reference group with this name, or null if the table has no document in it. */
  readonly row: number | null;
  /** The candidate group with this name, or null if the table has no document in it. */
  readonly column: number | null;
  /** The number of documents with this name in the reference. */
  readonly support: number;
  /** Null if `column` is null. */
  readonly precision: number | null;
  /** Null if `row` is null. */
  readonly recall: number | null;
  readonly f1: number;
}

interface LabelCounts {
  readonly row: number | null;
  readonly column: number | null;
  readonly rowSize: number;
  readonly columnSize: number;
  readonly matchedCount: number;
}

/**
 * Computes Cohen's κ, as scikit-learn's `cohen_kappa_score` does.
 *
 * @param contingency - A table from `contingencyOfLabels` with `matching: 'BY_NAME'`.
 * @returns κ in [−1, 1]; null for `OPTIMAL` matching, for an empty table, and if chance agreement is 1.
 * @example
 * computeCohenKappa(contingencyOfLabels(['a', 'a', 'b', 'b'], ['a', 'a', 'a', 'b'], { matching: 'BY_NAME' })); // 0.5
 */
export function computeCohenKappa(contingency: Contingency): number | null {
  if (!contingency.columnByRow) return null;
  // Both agreements are scaled by N², so that they are integers: exact for up to 94 million documents.
  const { documentCount } = contingency;
  const labels = countByLabel(contingency);
  const observed = documentCount * computeStableSum(labels.map(({ matchedCount }) => matchedCount));
  const expected = computeStableSum(labels.map(({ rowSize, columnSize }) => rowSize * columnSize));
  return expected === documentCount ** 2 ? null : (observed - expected) / (documentCount ** 2 - expected);
}

/**
 * Computes the unweighted mean of F1 over the union of both sides' labels, as scikit-learn's
 * `f1_score(average="macro")` does. Under `AS_SINGLETONS`, each noise document counts as a label whose F1 is 0.
 *
 * @param contingency - A table from `contingencyOfLabels` with `matching: 'BY_NAME'`.
 * @returns The mean in [0, 1]; null for `OPTIMAL` matching and for an empty table.
 * @example
 * computeMacroF1(contingencyOfLabels(['a', 'a', 'b', 'b'], ['a', 'a', 'a', 'b'], { matching: 'BY_NAME' })); // 0.7333…
 */
export function computeMacroF1(contingency: Contingency): number | null {
  if (!contingency.columnByRow || contingency.documentCount === 0) return null;
  const { reference, candidate } = toWeightedContingency(contingency);
  const commonLabels = countByLabel(contingency).filter(({ row, column }) => row !== null && column !== null);
  const labelCount = countGroups(reference) + countGroups(candidate) - commonLabels.length;
  return computeStableSum(commonLabels.map(computeF1)) / labelCount;
}

/**
 * The scores of each name on either side, by descending support, then in row order, then in column order. Empty for
 * `OPTIMAL` matching. Noise that is scored as singletons has no entry.
 */
export function listLabelScores(contingency: Contingency): LabelScore[] {
  return countByLabel(contingency)
    .map((counts) => ({
      row: counts.row,
      column: counts.column,
      support: counts.rowSize,
      precision: counts.column === null ? null : counts.matchedCount / counts.columnSize,
      recall: counts.row === null ? null : counts.matchedCount / counts.rowSize,
      f1: computeF1(counts),
    }))
    .sort((left, right) => right.support - left.support);
}

function computeF1({ matchedCount, rowSize, columnSize }: LabelCounts): number {
  return (2 * matchedCount) / (rowSize + columnSize);
}

/** One entry for each non-empty row, followed by one for each non-empty column that no such row matches. */
const countByLabel = memoize((contingency: Contingency): LabelCounts[] => {
  const { table, columnByRow } = contingency;
  if (!columnByRow) return [];
  const { reference, candidate } = toWeightedContingency(contingency);
  const labels: LabelCounts[] = [];
  const unmatchedColumnSizes = candidate.sizes.slice(0, table.columnCount);
  columnByRow.forEach((column, row) => {
    const rowSize = reference.sizes[row];
    if (rowSize === 0) return;
    const columnSize = column === UNMATCHED ? 0 : candidate.sizes[column];
    if (columnSize > 0) unmatchedColumnSizes[column] = 0;
    const matchedCount = getCount(table, row, column);
    labels.push({ row, column: columnSize > 0 ? column : null, rowSize, columnSize, matchedCount });
  });
  unmatchedColumnSizes.forEach((columnSize, column) => {
    if (columnSize > 0) labels.push({ row: null, column, rowSize: 0, columnSize, matchedCount: 0 });
  });
  return labels;
});

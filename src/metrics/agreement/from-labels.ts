import { sumCells } from '../../collections/sparse-operations.ts';
import { allocateCells } from '../../collections/sparse-table.ts';
import { createBadInputError } from '../../common/errors.ts';
import {
  computeNoiseRatio,
  createContingency,
  matchGroupsByName,
  type Contingency,
  type GroupMatching,
  type NoisePolicy,
} from './contingency.ts';
import { resolveChoice } from '../validation.ts';

export interface LabelOptions<Label> {
  /** How documents with `noiseLabel` are scored. Default: `AS_CLUSTER`. */
  readonly noise?: NoisePolicy;
  /** The label that marks noise on either side, such as -1. Default: no label is noise. */
  readonly noiseLabel?: Label;
  /** The matching of groups that `ACCURACY`, `NORMALIZED_ACCURACY`, κ and macro F1 use. Default: `OPTIMAL`. */
  readonly matching?: GroupMatching;
}

export interface LabelledContingency<Label> extends Contingency {
  /** The label of each row, in order of first appearance. */
  readonly rowLabels: Label[];
  /** The label of each column, in order of first appearance. */
  readonly columnLabels: Label[];
  /** The fraction of documents that are noise on either side, before any is excluded. Null if there are none. */
  readonly noiseRatio: number | null;
}

/**
 * Builds the contingency table of two groupings of the same documents. Documents whose label is null or undefined on
 * either side are omitted. Labels are compared as `Map` keys are.
 *
 * @param reference - Each document's reference label.
 * @param candidate - Each document's cluster or predicted label.
 * @param options - `noise`, `noiseLabel` and `matching`.
 * @throws {UserError} `BAD_USER_INPUT` if the lists differ in length, or `noise` or `matching` is unknown.
 * @example
 * const table = contingencyOfLabels(['a', 'a', 'b', 'b'], [0, 0, -1, -1], { noise: 'AS_SINGLETONS', noiseLabel: -1 });
 * table.noiseRatio; // 0.5
 */
export function contingencyOfLabels<Label>(
  reference: ArrayLike<Label | null | undefined>,
  candidate: ArrayLike<Label | null | undefined>,
  { noise, noiseLabel, matching }: LabelOptions<Label> = {},
): LabelledContingency<Label> {
  if (reference.length !== candidate.length) {
    throw createBadInputError(
      `Expected two lists of equal length, but got ${reference.length} reference and ${candidate.length} candidate labels.`,
    );
  }
  const matchesByName = resolveChoice('matching', matching, ['OPTIMAL', 'BY_NAME']) === 'BY_NAME';
  const rowByLabel = new Map<Label, number>();
  const columnByLabel = new Map<Label, number>();
  const { rows, columns, counts } = allocateCells(reference.length);
  let cellCount = 0;
  for (let index = 0; index < reference.length; index++) {
    const rowLabel = reference[index];
    const columnLabel = candidate[index];
    if (rowLabel == null || columnLabel == null) continue;
    rows[cellCount] = rowByLabel.getOrInsert(rowLabel, rowByLabel.size);
    columns[cellCount++] = columnByLabel.getOrInsert(columnLabel, columnByLabel.size);
  }
  const cells = {
    rows: rows.subarray(0, cellCount),
    columns: columns.subarray(0, cellCount),
    counts: counts.subarray(0, cellCount).fill(1),
  };
  const [rowLabels, columnLabels] = [[...rowByLabel.keys()], [...columnByLabel.keys()]];
  const noiseGroups =
    noiseLabel === undefined
      ? {}
      : { noiseRow: rowByLabel.get(noiseLabel), noiseColumn: columnByLabel.get(noiseLabel) };
  const contingency = createContingency(sumCells([cells], rowLabels.length, columnLabels.length), {
    noise,
    ...noiseGroups,
    columnByRow: matchesByName ? matchGroupsByName(rowLabels, columnLabels) : null,
  });
  return { ...contingency, rowLabels, columnLabels, noiseRatio: computeNoiseRatio(cells, noiseGroups) };
}

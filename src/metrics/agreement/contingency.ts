import { getColumnTotals, getRowTotals, type Cells, type SparseTable } from '../../collections/sparse-table.ts';
import { memoize } from './memoize.ts';
import { resolveChoice } from '../validation.ts';

export type NoisePolicy = 'AS_CLUSTER' | 'AS_SINGLETONS' | 'EXCLUDE';
export type GroupMatching = 'BY_NAME' | 'OPTIMAL';

/** The value of `noiseRow` or `noiseColumn` for a side that has no noise group. */
export const NO_NOISE = -1;
/** The value in `columnByRow` for a row that has no matching column. */
export const UNMATCHED = -1;

export interface ContingencyOptions {
  readonly noise?: NoisePolicy | null;
  /** The index of the reference's noise group, if any. */
  readonly noiseRow?: number | null;
  /** The index of the candidate's noise group, if any. */
  readonly noiseColumn?: number | null;
  /** The result of `matchGroupsByName`, which selects `BY_NAME` matching. Default: `OPTIMAL` matching. */
  readonly columnByRow?: Int32Array | null;
}

/** A candidate grouping against a reference grouping. It is structured-cloneable, so it can be sent to a worker. */
export interface Contingency {
  /** Rows are reference groups and columns are candidate groups. Noise is one group, unless it is excluded. */
  readonly table: SparseTable;
  readonly noise: NoisePolicy;
  readonly noiseRow: number;
  readonly noiseColumn: number;
  /** For `BY_NAME` matching, each row's column or `UNMATCHED`. Null for `OPTIMAL` matching. */
  readonly columnByRow: Int32Array | null;
  readonly documentCount: number;
}

export function createContingency(counts: SparseTable, options: ContingencyOptions = {}): Contingency {
  const noise = resolveNoisePolicy(options.noise);
  const noiseRow = resolveNoiseIndex(options.noiseRow, counts.rowCount);
  const noiseColumn = resolveNoiseIndex(options.noiseColumn, counts.columnCount);
  const table = noise === 'EXCLUDE' ? removeNoise({ table: counts, noiseRow, noiseColumn }) : counts;
  // Noise documents that are scored as singletons have no group name to match by.
  const columnByRow = options.columnByRow?.map((column, row) =>
    noise === 'AS_SINGLETONS' && (row === noiseRow || column === noiseColumn) ? UNMATCHED : column,
  );
  const documentCount = sumCounts(table.counts);
  return { table, noise, noiseRow, noiseColumn, columnByRow: columnByRow ?? null, documentCount };
}

/** Integer counts need no compensated summation. */
export function sumCounts(counts: Float64Array): number {
  let sum = 0;
  for (let index = 0; index < counts.length; index++) sum += counts[index];
  return sum;
}

export function resolveNoisePolicy(noise: NoisePolicy | null | undefined): NoisePolicy {
  return resolveChoice('noise', noise, ['AS_CLUSTER', 'AS_SINGLETONS', 'EXCLUDE']);
}

function resolveNoiseIndex(index: number | null | undefined, groupCount: number): number {
  return index != null && index < groupCount ? index : NO_NOISE;
}

/** For each of `rowNames`, the index of the equal name in `columnNames`, or `UNMATCHED`. */
export function matchGroupsByName<Name>(rowNames: readonly Name[], columnNames: readonly Name[]): Int32Array {
  const columnByName = new Map(columnNames.map((name, column) => [name, column]));
  return Int32Array.from(rowNames, (name) => columnByName.get(name) ?? UNMATCHED);
}

/** The fraction of the documents in `cells` that are in `noiseRow` or `noiseColumn`, or null if there are none. */
export function computeNoiseRatio(
  { rows, columns, counts }: Cells,
  { noiseRow, noiseColumn }: Pick<ContingencyOptions, 'noiseRow' | 'noiseColumn'>,
): number | null {
  let total = 0;
  let noiseCount = 0;
  for (let cellIndex = 0; cellIndex < counts.length; cellIndex++) {
    total += counts[cellIndex];
    if (rows[cellIndex] === noiseRow || columns[cellIndex] === noiseColumn) noiseCount += counts[cellIndex];
  }
  return total === 0 ? null : noiseCount / total;
}

/** `table` without the cells of the noise row and the noise column. */
export function removeNoise(source: Pick<Contingency, 'table' | 'noiseRow' | 'noiseColumn'>): SparseTable {
  const { table, noiseRow, noiseColumn } = source;
  if (noiseRow === NO_NOISE && noiseColumn === NO_NOISE) return table;
  const counts = table.counts.slice();
  for (let cellIndex = 0; cellIndex < counts.length; cellIndex++) {
    if (table.columns[cellIndex] === noiseColumn) counts[cellIndex] = 0;
  }
  if (noiseRow !== NO_NOISE) counts.fill(0, table.offsets[noiseRow], table.offsets[noiseRow + 1]);
  return replaceCounts(table, counts);
}

/** A copy of `table` with `newCounts` in its cells. Cells whose new count is 0 are removed. */
export function replaceCounts(table: SparseTable, newCounts: Float64Array): SparseTable {
  const offsets = new Int32Array(table.rowCount + 1);
  const columns = new Int32Array(newCounts.length);
  const counts = new Float64Array(newCounts.length);
  let cellCount = 0;
  for (let row = 0; row < table.rowCount; row++) {
    for (let cellIndex = table.offsets[row], end = table.offsets[row + 1]; cellIndex < end; cellIndex++) {
      if (newCounts[cellIndex] === 0) continue;
      columns[cellCount] = table.columns[cellIndex];
      counts[cellCount++] = newCounts[cellIndex];
    }
    offsets[row + 1] = cellCount;
  }
  return { ...table, offsets, columns: columns.subarray(0, cellCount), counts: counts.subarray(0, cellCount) };
}

export interface Margins {
  readonly rowSizes: Float64Array;
  readonly columnSizes: Float64Array;
}

export const getMargins = memoize((table: SparseTable): Margins => {
  return { rowSizes: getRowTotals(table), columnSizes: getColumnTotals(table) };
});

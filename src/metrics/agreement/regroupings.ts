import { getCell, listGroupsBySize, sortBySizeDescending, getCellRows, type ContingencyCell } from './cells.ts';
import { getMargins, type Contingency } from './contingency.ts';
import { checkNonNegative, checkFraction } from '../validation.ts';

/** A group of one side that overlaps several groups of the other side. */
export interface Regrouping {
  /** The group's total in the table, including documents outside `parts`. */
  readonly size: number;
  /** Largest first. */
  readonly parts: ContingencyCell[];
}

export interface RegroupingOptions {
  /** The minimum fraction of the group that a cell must contain to be a part. */
  readonly minShare: number;
  readonly first: number;
}

/** Throws `BAD_USER_INPUT` if an option is out of range. */
export function checkRegroupingOptions({ minShare, first }: RegroupingOptions): void {
  checkFraction('minShare', minShare);
  checkNonNegative('first', first);
}

/** Reference groups that the candidate splits, largest first. */
export function listSplits(contingency: Contingency, options: RegroupingOptions): Regrouping[] {
  const { table } = contingency;
  return listRegroupings(contingency, getCellRows(table), getMargins(table).rowSizes, options);
}

/** Candidate groups that merge reference groups, largest first. */
export function listMerges(contingency: Contingency, options: RegroupingOptions): Regrouping[] {
  const { table } = contingency;
  return listRegroupings(contingency, table.columns, getMargins(table).columnSizes, options);
}

function listRegroupings(
  contingency: Contingency,
  cellGroups: Int32Array,
  sizes: Float64Array,
  { minShare, first }: RegroupingOptions,
): Regrouping[] {
  const { counts } = contingency.table;
  const isPart = (cellIndex: number): boolean => counts[cellIndex] / sizes[cellGroups[cellIndex]] >= minShare;
  const partCounts = new Int32Array(sizes.length);
  for (let cellIndex = 0; cellIndex < counts.length; cellIndex++)
    if (isPart(cellIndex)) partCounts[cellGroups[cellIndex]]++;

  const listedGroups = listGroupsBySize(sizes.map((size, group) => (partCounts[group] > 1 ? size : 0))).subarray(
    0,
    first,
  );
  const partsByGroup = new Map<number, number[]>(Array.from(listedGroups, (group) => [group, []]));
  for (let cellIndex = 0; cellIndex < counts.length; cellIndex++)
    if (isPart(cellIndex)) partsByGroup.get(cellGroups[cellIndex])?.push(cellIndex);
  return Array.from(partsByGroup, ([group, parts]) => ({
    size: sizes[group],
    parts: Array.from(sortBySizeDescending(parts, counts), (cellIndex) => getCell(contingency, cellIndex)),
  }));
}

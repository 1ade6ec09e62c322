import { UserError } from '../../common/errors.ts';
import { getCount } from '../../collections/sparse-table.ts';
import { listGroupsBySize, listMatches, getCellRows, type CellList } from './cells.ts';
import { getMargins, type Contingency } from './contingency.ts';
import { checkNonNegative } from '../validation.ts';

/** Not configurable, because `cells` pages through a table of any size. */
const MAX_MATRIX_CELLS = 1_000_000;

export interface ContingencyMatrix {
  readonly rows: number[];
  readonly columns: number[];
  readonly counts: number[][];
  /** Totals over the complete table, including the groups beyond `maxRows` and `maxColumns`. */
  readonly rowTotals: number[];
  readonly columnTotals: number[];
}

/**
 * The largest groups of each side as a dense matrix, with matched groups on the diagonal. Rows are ordered by
 * descending size; if there are more rows than columns, the rows on the diagonal come first. `matches` is the result of
 * `listMatches`, if the caller has it already.
 */
export function buildMatrix(
  contingency: Contingency,
  { maxRows, maxColumns }: { readonly maxRows: number; readonly maxColumns: number },
  matches?: CellList,
): ContingencyMatrix {
  checkNonNegative('maxRows', maxRows);
  checkNonNegative('maxColumns', maxColumns);
  const { table } = contingency;
  const { rowSizes, columnSizes } = getMargins(table);
  const shownRows = new Set(listGroupsBySize(rowSizes).subarray(0, maxRows));
  const shownColumns = new Set(listGroupsBySize(columnSizes).subarray(0, maxColumns));
  checkCellCount(shownRows.size, shownColumns.size);

  const matchedPairs: IteratorObject<[number, number]> =
    contingency.columnByRow?.entries() ?? listMatchedPairs(contingency, matches);
  const columnByRow = new Map(matchedPairs.filter(([row, column]) => shownRows.has(row) && shownColumns.has(column)));
  const [rows, columns] = alignOnDiagonal(shownRows, shownColumns, columnByRow);
  return {
    rows,
    columns,
    counts: rows.map((row) => columns.map((column) => getCount(table, row, column))),
    rowTotals: rows.map((row) => rowSizes[row]),
    columnTotals: columns.map((column) => columnSizes[column]),
  };
}

function listMatchedPairs(
  contingency: Contingency,
  matches: CellList = listMatches(contingency),
): IteratorObject<[row: number, column: number]> {
  const cellRows = getCellRows(contingency.table);
  return matches.values().map((cellIndex) => [cellRows[cellIndex], contingency.table.columns[cellIndex]]);
}

function alignOnDiagonal(
  rows: Set<number>,
  columns: Set<number>,
  columnByRow: Map<number, number>,
): [number[], number[]] {
  const unmatchedColumns = columns.difference(new Set(columnByRow.values())).values();
  const diagonal = new Map<number, number>();
  for (const row of rows) {
    const column = columnByRow.get(row) ?? unmatchedColumns.next().value;
    if (column !== undefined) diagonal.set(row, column);
  }
  return [
    [...diagonal.keys(), ...[...rows].filter((row) => !diagonal.has(row))],
    [...diagonal.values(), ...unmatchedColumns],
  ];
}

function checkCellCount(rowCount: number, columnCount: number): void {
  if (rowCount * columnCount <= MAX_MATRIX_CELLS) return;
  throw new UserError(
    'LIMIT_EXCEEDED',
    `Expected a matrix of at most ${MAX_MATRIX_CELLS} cells, but got ${rowCount} × ${columnCount}. ` +
      'Lower `maxRows` or `maxColumns`, or page through `cells`.',
  );
}

import { getKnownNames, normalizeName } from './columns.ts';
import { isMissingNumber, parsePlainNumber } from './numbers.ts';
import { isBlank, type ReadOptions, type Row } from './table.ts';

/** The number of non-empty rows that are searched for the header. */
export const HEADER_SEARCH_ROW_COUNT = 30;

export interface HeaderLocation {
  /** The table's first row, below any title rows. */
  row: Row;
  isHeader: boolean;
  /** The number of its cells that are default column names or were named in flags. */
  knownNameCount: number;
  /** The number of non-empty rows below `row` that are part of the header too. */
  extraRowCount?: number;
}

/** Finds the first row of the table among `rows`, the first non-empty rows of a file. */
export function locateHeader(rows: readonly Row[], options: ReadOptions): HeaderLocation {
  const header = findFirstRow(rows, options);
  if (header.isHeader)
    header.extraRowCount = countExtraHeaderRows(header.row, rows.slice(rows.indexOf(header.row) + 1));
  return header;
}

function findFirstRow(rows: readonly Row[], options: ReadOptions): HeaderLocation {
  if (options.header === false) return { row: rows[0], isHeader: false, knownNameCount: 0 };

  const names = getKnownNames(options);
  let best: HeaderLocation | undefined;
  for (const [index, row] of rows.entries()) {
    const knownNameCount = row.cells.filter((cell) => isHeading(cell) && names.has(normalizeName(cell))).length;
    // Group names that span several columns leave empty cells in a row of full width.
    const isBelowGroupNames = knownNameCount > 1 && index === 1 && rows[0].cells.some(isBlank) && !best;
    if (
      knownNameCount > (best?.knownNameCount ?? 0) &&
      (isBelowGroupNames || areTitleRows(rows.slice(0, index), row))
    ) {
      best = { row, isHeader: true, knownNameCount };
    }
  }
  if (best) return best;

  const wideRows = rows.filter((row) => getRowWidth(row) > 1);
  const row = wideRows.length * 2 > rows.length ? wideRows[0] : rows[0];
  return { row, isHeader: options.header ?? !isNumericData(row), knownNameCount: 0 };
}

/**
 * Counts the extra header rows that Qualtrics writes: the questions, followed by their import ids. A
 * workbook has only the questions. `rows` are the first rows below `header`.
 */
function countExtraHeaderRows(header: Row, rows: readonly Row[]): number {
  const isImportId = (cell: unknown): boolean => typeof cell === 'string' && cell.startsWith('{"ImportId":');
  const importIdIndex = rows.slice(0, 2).findIndex(({ cells }) => cells.some(isImportId));
  if (importIdIndex >= 0) return importIdIndex + 1;
  return rows[0]?.cells[header.cells.indexOf('ResponseId')] === 'Response ID' ? 1 : 0;
}

/**
 * NumPy writes no header, whereas pandas writes column numbers such as `0,1,2`. A row of several numbers is therefore
 * a header only if they are distinct non-negative integers.
 */
function isNumericData({ cells }: Row): boolean {
  if (cells.length === 1) return !isHeading(cells[0]);
  if (cells.some((cell) => isHeading(cell) || isBlank(cell))) return false;
  return new Set(cells).size < cells.length || cells.some((cell) => /^-|e[+-]|n/i.test(String(cell)));
}

export function isHeading(cell: unknown): cell is string {
  return typeof cell === 'string' && parsePlainNumber(cell.trim()) === undefined && !isMissingNumber(cell.trim());
}

/**
 * Title rows are narrower than the header, or separated from it by an empty row. This prevents a data row with the
 * label "text" from being selected as the header.
 */
function areTitleRows(rows: readonly Row[], header: Row): boolean {
  const isSeparated = rows.length > 0 && rows.at(-1)!.number < header.number - 1;
  const maxWidth = Math.max(getRowWidth(header) - 1, isSeparated ? 2 : 0);
  return rows.every((row) => getRowWidth(row) <= maxWidth);
}

/** The number of cells up to the last non-empty one. */
export function getRowWidth({ cells }: Row): number {
  return cells.findLastIndex((cell) => !isBlank(cell)) + 1;
}

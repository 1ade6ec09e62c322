import { inferColumnTypes } from './column-types.ts';
import { LINES_FORMAT_HINT } from './columns.ts';
import { assignExportRoles, isExportedCsv, unescapeFormula } from './export-csv-format.ts';
import type { HeaderLocation } from './header.ts';
import { hasColumnSum, isTotalsRow } from './totals-row.ts';
import {
  type Column,
  EmptyTableError,
  createRowError,
  formatRowLocation,
  isBlank,
  type ReadOptions,
  type Row,
  type Table,
} from './table.ts';

/** A worksheet or a delimited file: untyped cells in rows of equal width. */
interface Grid {
  name: string;
  format: string;
  options: ReadOptions;
  delimiter?: string;
  header: HeaderLocation;
  /** Yields the non-empty rows, starting with `header.row`. */
  readRows: () => AsyncIterable<Row[]> | Iterable<Row[]>;
}

/** The name that pandas gives to a column without a heading. */
const UNNAMED_HEADING = /^Unnamed: \d+$/;
/** Estimated heap overhead of a cached cell, and of a cached row. */
const OBJECT_BYTES = 48;

/** Reads the whole grid once, to validate its rows and to infer its column types. */
export async function createGridTable(grid: Grid): Promise<Table> {
  const { name, options, delimiter, header } = grid;
  const columns = createColumns(header);
  const isExported = isExportedCsv(columns);
  const validateWidth = createWidthValidator(grid, columns);

  const { extraRowCount = 0 } = header;
  const headerRowCount = header.isHeader ? 1 + extraRowCount : 0;

  async function* readRows(): AsyncGenerator<Row[]> {
    let skipCount = headerRowCount;
    for await (let batch of grid.readRows()) {
      if (skipCount > 0) [batch, skipCount] = [batch.slice(skipCount), skipCount - batch.length];
      if (isExported) batch = batch.map(({ number, cells }) => ({ number, cells: cells.map(unescapeCell) }));
      if (batch.length > 0) yield batch;
    }
  }

  let rowCount = 0;
  let lastRow: Row | undefined;
  let cacheBytes = options.rowCache?.remainingBytes ?? -1;
  const cachedBatches: Row[][] = [];
  async function* readFirstPass(): AsyncGenerator<Row[]> {
    for await (const batch of readRows()) {
      batch.forEach(validateWidth);
      rowCount += batch.length;
      lastRow = batch.at(-1);
      if (cacheBytes >= 0) cacheBytes -= estimateBytes(batch);
      if (cacheBytes >= 0) cachedBatches.push(batch);
      else cachedBatches.length = 0;
      yield batch;
    }
  }
  async function* readCachedRows(): AsyncGenerator<Row[]> {
    for (const [index, batch] of cachedBatches.entries()) {
      yield batch;
      options.onProgress?.(name, (index + 1) / cachedBatches.length);
    }
  }

  const locateRow = (rowNumber: number): string => formatRowLocation(name, rowNumber);
  const table: Table = {
    name,
    format: '',
    columns,
    isTyped: false,
    options,
    delimiter,
    readRows: readFirstPass,
    locateRow,
  };
  await inferColumnTypes(table);
  if (!lastRow) throw new EmptyTableError(name);
  const { number: lastRowNumber } = lastRow;
  if (isTotalsRow(lastRow) && (await hasColumnSum(lastRow, readRows()))) {
    async function* readDataRows(): AsyncGenerator<Row[]> {
      for await (const batch of grid.readRows()) yield batch.filter(({ number }) => number < lastRowNumber);
    }
    return createGridTable({
      ...grid,
      format: `${grid.format}, totals in row ${lastRowNumber} skipped`,
      readRows: readDataRows,
    });
  }
  if (cacheBytes >= 0) options.rowCache!.remainingBytes = cacheBytes;

  const notes = [grid.format, header.isHeader ? `header in row ${header.row.number}` : 'no header'];
  if (extraRowCount > 0) notes.push(`header rows of Qualtrics skipped: ${extraRowCount}`);
  // Skipped rows are reported, because they offset document indexes from the row indexes of the user's arrays.
  const emptyRowCount = lastRow.number - header.row.number + 1 - headerRowCount - rowCount;
  if (emptyRowCount > 0) notes.push(`empty rows skipped: ${emptyRowCount}`);
  const warnings = isTotalsRow(lastRow)
    ? [`row ${lastRow.number} looks like a totals row, but is read as data; if it is one, delete it from the file`]
    : [];
  return { ...table, format: notes.join(', '), warnings, readRows: cacheBytes >= 0 ? readCachedRows : readRows };
}

function createColumns({ row, isHeader }: HeaderLocation): Column[] {
  const columns = row.cells.map((cell, index): Column => {
    const heading = isHeader && typeof cell !== 'object' ? String(cell as string | number | boolean).trim() : '';
    const isNamed = heading !== '' && !UNNAMED_HEADING.test(heading);
    return { name: isNamed ? heading : String(index + 1), isNamed };
  });
  if (isExportedCsv(columns)) for (const column of columns) column.name = unescapeFormula(column.name);
  assignExportRoles(columns);
  return columns;
}

function createWidthValidator({ name, header, delimiter }: Grid, columns: readonly Column[]): (row: Row) => void {
  const width = columns.length;
  const minWidth = header.isHeader ? columns.findLastIndex(({ isNamed }) => isNamed) + 1 : width;
  return ({ number, cells }) => {
    if (cells.length >= minWidth && (cells.length <= width || cells.slice(width).every(isBlank))) return;
    const reference = header.isHeader ? 'the header' : 'the first row';
    const hint = delimiter && header.knownNameCount === 0 ? ` ${LINES_FORMAT_HINT}` : '';
    const expected = `${width} ${width === 1 ? 'cell' : 'cells'}`;
    throw createRowError(name, number, `expected ${expected}, as in ${reference}, but found ${cells.length}.${hint}`);
  };
}

function estimateBytes(batch: readonly Row[]): number {
  let bytes = 0;
  for (const { cells } of batch) {
    bytes += 2 * OBJECT_BYTES;
    for (const cell of cells) bytes += OBJECT_BYTES + (typeof cell === 'string' ? cell.length : 0);
  }
  return bytes;
}

function unescapeCell(cell: unknown): unknown {
  return typeof cell === 'string' ? unescapeFormula(cell) : cell;
}

import readWorkbook from 'read-excel-file/universal';
import { createBadInputError, formatQuotedList, quoteText } from '../common/errors.ts';
import { formatDate } from './dates.ts';
import { runDecoder } from './file-error.ts';
import { createGridTable } from './grid.ts';
import { getRowWidth, HEADER_SEARCH_ROW_COUNT, type HeaderLocation, locateHeader } from './header.ts';
import { EmptyTableError, generateBatchRanges, isBlank, type ReadOptions, type Row, type Table } from './table.ts';
import { parseJsonNumber } from './numbers.ts';
import { inspectSheets, type SheetDetails } from './workbook-xml.ts';
import type { ZipArchive } from './zip.ts';

/** A sheet that contains data. */
interface Sheet {
  name: string;
  rows: Row[];
  header: HeaderLocation;
  mergedRanges: SheetDetails['mergedRanges'];
}

export async function readXlsx(archive: ZipArchive, options: ReadOptions): Promise<Table> {
  const { name } = archive;
  const sheets = await readSheets(archive, options);
  const sheet = selectSheet(name, sheets, options.sheet);
  const rows = sheet.rows.slice(sheet.rows.indexOf(sheet.header.row));
  const notes = [`sheet ${quoteText(sheet.name)} of a workbook`];
  if (sheets.length > 1 && options.sheet === undefined) notes.push(`sheets of notes skipped: ${sheets.length - 1}`);
  const filledCellCount = fillMergedCells(sheet);
  if (filledCellCount > 0) notes.push(`merged cells filled: ${filledCellCount}`);
  return createGridTable({
    name,
    format: notes.join(', '),
    options: { ...options, rowCache: undefined },
    header: sheet.header,
    *readRows() {
      for (const [start, end] of generateBatchRanges(rows.length)) {
        yield rows.slice(start, end);
        options.onProgress?.(name, end / rows.length);
      }
    },
  });
}

async function readSheets(archive: ZipArchive, options: ReadOptions): Promise<Sheet[]> {
  const details = await inspectSheets(archive, options.limits);
  const sheets = await runDecoder(`${archive.name} is a truncated or invalid xlsx workbook`, () =>
    readWorkbook(archive.bytes.buffer, { trim: false, parseNumber: parseJsonNumber }),
  );
  return sheets.flatMap(({ sheet: name, data }, sheetIndex) => {
    // A chart sheet has no `data`.
    if (!Array.isArray(data)) return [];
    const { invalidCells, mergedRanges } = details[sheetIndex];
    const grid = data.map((cells) => cells.map(toCell));
    let width = grid[0]?.length ?? 0;
    for (const { rowNumber, columnIndex, cell } of invalidCells) {
      if (cell.errorValue && options.missing?.includes(cell.errorValue)) continue;
      (grid[rowNumber - 1] ??= [])[columnIndex] = cell;
      width = Math.max(width, columnIndex + 1);
    }
    const rows = grid.flatMap((cells, index) => {
      if (cells.every(isBlank)) return [];
      const paddedCells =
        invalidCells.length > 0 ? Array.from({ length: width }, (_, column) => cells[column] ?? null) : cells;
      return { number: index + 1, cells: paddedCells };
    });
    if (rows.length === 0) return [];
    return { name, rows, header: locateHeader(rows.slice(0, HEADER_SEARCH_ROW_COUNT), options), mergedRanges };
  });
}

function toCell(value: unknown): unknown {
  if (!(value instanceof Date)) return value;
  // A time is stored as a fraction of a day, which read-excel-file rounds down: 23:30:00 can become 23:29:59.999.
  return formatDate(value.getUTCMilliseconds() === 999 ? new Date(value.getTime() + 1) : value);
}

/** Copies the value of each merged range below the header to the other rows of that range. Returns the number of copies. */
function fillMergedCells({ rows, header, mergedRanges }: Sheet): number {
  if (mergedRanges.length === 0) return 0;
  const cellsByRowNumber = new Map(rows.map(({ number, cells }) => [number, cells]));
  let filledCellCount = 0;
  for (const { firstRowNumber, lastRowNumber, columnIndex } of mergedRanges) {
    const value = cellsByRowNumber.get(firstRowNumber)?.[columnIndex];
    if (isBlank(value) || firstRowNumber < header.row.number + (header.isHeader ? 1 : 0)) continue;
    for (let rowNumber = firstRowNumber + 1; rowNumber <= lastRowNumber; rowNumber++) {
      const cells = cellsByRowNumber.get(rowNumber);
      if (!cells) continue;
      cells[columnIndex] = value;
      filledCellCount++;
    }
  }
  return filledCellCount;
}

function selectSheet(fileName: string, sheets: Sheet[], requestedName: string | undefined): Sheet {
  if (sheets.length === 0) throw new EmptyTableError(fileName);
  const hasKnownHeader = sheets.some(({ header }) => header.knownNameCount > 0);
  const isNotes = ({ header, rows }: Sheet): boolean =>
    hasKnownHeader && header.knownNameCount === 0 && rows.every((row) => getRowWidth(row) === 1);
  const matches = sheets.filter((sheet) =>
    requestedName === undefined ? !isNotes(sheet) : sheet.name === requestedName,
  );
  if (matches.length === 1) return matches[0];
  const problem = requestedName === undefined ? 'several sheets' : `no sheet ${quoteText(requestedName)}`;
  const names = formatQuotedList(
    sheets.map(({ name }) => name),
    50,
  );
  throw createBadInputError(`${fileName} has ${problem} with data. Select one with --sheet: ${names}.`);
}

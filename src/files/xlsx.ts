import { createBadInputError, formatQuotedList, quoteText } from '../common/errors.ts';
import { createGridTable } from './grid.ts';
import { getRowWidth, HEADER_SEARCH_ROW_COUNT, type HeaderLocation, locateHeader } from './header.ts';
import {
  EmptyTableError,
  generateBatchRanges,
  InvalidCell,
  isBlank,
  type ReadOptions,
  type Row,
  type Table,
} from './table.ts';
import { readWorksheets, type Worksheet } from './workbook-xml.ts';
import type { ZipArchive } from './zip.ts';

/** A sheet that contains data. */
interface Sheet {
  name: string;
  rows: Row[];
  header: HeaderLocation;
  mergedRanges: Worksheet['mergedRanges'];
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
  const toCell = (cell: unknown): unknown =>
    cell instanceof InvalidCell && options.missing?.includes(cell.errorValue!) ? null : (cell ?? null);
  return (await readWorksheets(archive, options.limits)).flatMap(
    ({ name, rows: sparseRows, columnCount, mergedRanges }) => {
      for (const row of sparseRows)
        row.cells = Array.from({ length: columnCount }, (_, index) => toCell(row.cells[index]));
      const rows = sparseRows.filter(({ cells }) => !cells.every(isBlank));
      if (rows.length === 0) return [];
      return { name, rows, header: locateHeader(rows.slice(0, HEADER_SEARCH_ROW_COUNT), options), mergedRanges };
    },
  );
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

// Extracts from a workbook's XML what read-excel-file does not report: its size, merged ranges and invalid cells.
import { createLimitError, type Limits } from '../common/limits.ts';
import { InvalidCell } from './table.ts';
import type { ZipArchive } from './zip.ts';

export interface SheetDetails {
  /** Error values, and formulas that have no stored result. */
  invalidCells: { rowNumber: number; columnIndex: number; cell: InvalidCell }[];
  /** The first column of each merged range. */
  mergedRanges: { firstRowNumber: number; lastRowNumber: number; columnIndex: number }[];
}

const PREFIX = String.raw`(?:\w{1,16}:)?`;
/** A cell that is not an empty element: its attributes, column letters, row number, formula and stored value. */
const CELL = new RegExp(
  String.raw`<${PREFIX}c(\s[^<>]{0,200}?\br=["']([A-Z]+)(\d+)["'][^<>]*)(?<!/)>\s*` +
    String.raw`(<${PREFIX}f\b[^<>]*(?:/>|>[^<]*</${PREFIX}f>))?\s*(?:<${PREFIX}(v|is)\b[^<>]*>([^<]*))?`,
  'g',
);
const MERGED_RANGE = new RegExp(String.raw`<${PREFIX}mergeCell\s[^<>]{0,200}?\bref=["']([A-Z]+)(\d+):[A-Z]+(\d+)`, 'g');
const SHEET_ELEMENT = new RegExp(String.raw`<${PREFIX}sheet\s(?:[^<>"]|"[^<"]*")*>`, 'g');
const RELATIONSHIP_ELEMENT = new RegExp(String.raw`<${PREFIX}Relationship\s[^<>]*>`, 'g');

/**
 * Returns the details of each sheet, in workbook order. Enforces `limits.workbookCells`, because read-excel-file
 * allocates every cell up to the last row and column that have a value.
 */
export async function inspectSheets(archive: ZipArchive, limits: Limits): Promise<SheetDetails[]> {
  const entries = await archive.extractEntries((path) => /\.(xml|rels)$/.test(path) && !/sharedStrings/.test(path));
  const readXml = (path: string): string => new TextDecoder().decode(entries[path]);
  const workbookXml = readXml('xl/workbook.xml');
  const targets = new Map(
    readXml('xl/_rels/workbook.xml.rels')
      .match(RELATIONSHIP_ELEMENT)
      ?.map((element) => [getAttribute(element, 'Id'), getAttribute(element, 'Target')]),
  );
  // XlsxWriter, which pandas uses, stores 0 as the result of every formula and requests a recalculation.
  const hasPlaceholderResults = /\bfullCalcOnLoad=["'](1|true)/.test(workbookXml);

  let cellCount = 0;
  return (workbookXml.match(SHEET_ELEMENT) ?? []).map((element) => {
    const target = targets.get(getAttribute(element, 'id')) ?? '';
    const xml = readXml(target.startsWith('/') ? target.slice(1) : `xl/${target}`);
    const { invalidCells, lastColumn, lastRowNumber } = inspectCells(xml, hasPlaceholderResults);
    const mergedRanges = Array.from(xml.matchAll(MERGED_RANGE), ([, letters, firstRow, lastRow]) => ({
      firstRowNumber: Number(firstRow),
      lastRowNumber: Math.min(Number(lastRow), lastRowNumber),
      columnIndex: toColumnIndex(letters),
    }));
    const mergedCellCount = mergedRanges.reduce(
      (sum, range) => sum + Math.max(0, range.lastRowNumber - range.firstRowNumber),
      0,
    );
    cellCount += Math.max(lastRowNumber * (toColumnIndex(lastColumn) + 1), mergedCellCount);
    if (cellCount > limits.workbookCells) {
      const subject = `The number of cells in ${archive.name}, which extends to ${lastColumn}${lastRowNumber},`;
      throw createLimitError(limits, 'workbookCells', subject, 'Clear stray cells, or save it as CSV.');
    }
    return { invalidCells, mergedRanges };
  });
}

function inspectCells(
  xml: string,
  hasPlaceholderResults: boolean,
): Pick<SheetDetails, 'invalidCells'> & { lastColumn: string; lastRowNumber: number } {
  const invalidCells = [];
  let lastColumn = '';
  let lastRowNumber = 0;
  for (const [, attributes, letters, digits, formula, valueTag, value] of xml.matchAll(CELL)) {
    if (letters.length > lastColumn.length || (letters.length === lastColumn.length && letters > lastColumn)) {
      lastColumn = letters;
    }
    const rowNumber = Number(digits);
    lastRowNumber = Math.max(lastRowNumber, rowNumber);
    const type = formula || value?.startsWith('#') ? getAttribute(attributes, 't') : undefined;
    // A formula of type "str" can have the empty string as its result.
    const hasResult = value
      ? !(hasPlaceholderResults && value === '0')
      : valueTag === 'is' || (valueTag && type === 'str');
    if (type === 'e' || (formula && !hasResult)) {
      const cell = new InvalidCell(letters + digits, (type === 'e' && value) || undefined);
      invalidCells.push({ rowNumber, columnIndex: toColumnIndex(letters), cell });
    }
  }
  return { invalidCells, lastColumn, lastRowNumber };
}

function getAttribute(element: string, name: string): string | undefined {
  return new RegExp(String.raw`[\s:]${name}=["']([^"']*)`).exec(element)?.[1];
}

function toColumnIndex(letters: string): number {
  return letters.split('').reduce((number, letter) => number * 26 + letter.charCodeAt(0) - 64, 0) - 1;
}

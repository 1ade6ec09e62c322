// Reads the sheets of an xlsx workbook from its XML parts (ECMA-376, SpreadsheetML).
import { isUtf8 } from 'node:buffer';
import { posix } from 'node:path';
import { Parser } from 'htmlparser2';
import { createBadInputError, type UserError } from '../common/errors.ts';
import { createLimitError, type Limits } from '../common/limits.ts';
import type { Row } from './table.ts';
import {
  type CellContext,
  type CellElement,
  classifyNumberFormat,
  convertCell,
  decodeEscapes,
} from './workbook-cells.ts';
import type { ZipArchive } from './zip.ts';

export interface Worksheet {
  name: string;
  /** The rows that have a value. Their `cells` are sparse. */
  rows: Row[];
  columnCount: number;
  /** The first column of each merged range. */
  mergedRanges: { firstRowNumber: number; lastRowNumber: number; columnIndex: number }[];
}

/** Names have no namespace prefix. `text` is the element's own text, without phonetic guides. */
interface XmlHandlers {
  onOpen?: (name: string, attributes: Record<string, string | undefined>) => void;
  onClose?: (name: string, text: string) => void;
}

const CHUNK_BYTES = 2 ** 20;

export async function readWorksheets(archive: ZipArchive, limits: Limits): Promise<Worksheet[]> {
  const parts = new Map<string | undefined, { type: string; path: string }>();
  await parseXml(archive, 'xl/_rels/workbook.xml.rels', {
    onOpen(name, { Id, Type = '', Target = '' }) {
      if (name === 'Relationship')
        parts.set(Id, { type: posix.basename(Type), path: posix.resolve('/xl', Target).slice(1) });
    },
  });
  const context: CellContext = { sharedStrings: [], styles: [], is1904: false, hasPlaceholderResults: false };
  const sheets: { name: string; path: string }[] = [];
  await parseXml(archive, 'xl/workbook.xml', {
    onOpen(name, attributes) {
      if (name === 'workbookPr') context.is1904 ||= isTrue(attributes.date1904);
      // XlsxWriter, which pandas uses, stores 0 as the result of every formula and requests a recalculation.
      if (name === 'calcPr') context.hasPlaceholderResults = isTrue(attributes.fullCalcOnLoad);
      if (name !== 'sheet') return;
      const part = parts.get(Object.entries(attributes).find(([key]) => key.endsWith(':id'))?.[1]);
      if (part?.type === 'worksheet') sheets.push({ name: decodeEscapes(attributes.name ?? ''), path: part.path });
    },
  });
  for (const { type, path } of parts.values()) {
    if (type === 'sharedStrings') context.sharedStrings = await readSharedStrings(archive, path);
    if (type === 'styles') context.styles = await readStyles(archive, path);
  }

  let cellCount = 0;
  return Array.fromAsync(sheets, async ({ name, path }) => {
    const previousCellCount = cellCount;
    const sheet = await readWorksheet(archive, path, context, (sheetCellCount, lastAddress) => {
      cellCount = Math.max(cellCount, previousCellCount + sheetCellCount);
      if (cellCount <= limits.workbookCells) return;
      const subject = `The number of cells in ${archive.name}, which extends to ${lastAddress},`;
      throw createLimitError(limits, 'workbookCells', subject, 'Clear stray cells, or save it as CSV.');
    });
    return { name, ...sheet };
  });
}

async function readSharedStrings(archive: ZipArchive, path: string): Promise<string[]> {
  const strings: string[] = [];
  let runs = '';
  await parseXml(archive, path, {
    onClose(name, text) {
      if (name === 't') runs += text;
      if (name !== 'si') return;
      strings.push(decodeEscapes(runs));
      runs = '';
    },
  });
  return strings;
}

async function readStyles(archive: ZipArchive, path: string): Promise<CellContext['styles']> {
  const formatCodes = new Map<string, string | undefined>();
  const styles: CellContext['styles'] = [];
  let section = '';
  await parseXml(archive, path, {
    onOpen(name, { numFmtId = '0', formatCode }) {
      if (['numFmts', 'cellXfs', 'cellStyleXfs', 'dxfs'].includes(name)) section = name;
      if (name === 'numFmt' && section === 'numFmts') formatCodes.set(numFmtId, formatCode);
      if (name === 'xf' && section === 'cellXfs')
        styles.push(classifyNumberFormat(Number(numFmtId), formatCodes.get(numFmtId)));
    },
  });
  return styles;
}

/** Calls `checkSize` with the number of cells that the sheet needs so far. */
async function readWorksheet(
  archive: ZipArchive,
  path: string,
  context: CellContext,
  checkSize: (cellCount: number, address: string) => void,
): Promise<Omit<Worksheet, 'name'>> {
  const rows: Row[] = [];
  const mergedRanges: Worksheet['mergedRanges'] = [];
  let row: Row = { number: 0, cells: [] };
  let cell: CellElement | undefined;
  let [columnIndex, columnCount, mergedCellCount] = [-1, 0, 0];
  await parseXml(archive, path, {
    onOpen(name, { r, t, s, ref }) {
      // A row or a cell without the attribute `r` follows the previous one.
      if (name === 'c') {
        columnIndex = r ? toColumnIndex(r) : columnIndex + 1;
        cell = {
          address: r ?? `R${row.number}C${columnIndex + 1}`,
          type: t,
          styleIndex: Number(s ?? 0),
          value: undefined,
          hasFormula: false,
        };
      } else if (name === 'row') {
        [row, columnIndex] = [{ number: Number(r) || row.number + 1, cells: [] }, -1];
      } else if (name === 'mergeCell' && ref) {
        const [firstRowNumber, lastInRange = firstRowNumber] = ref.match(/\d+/g)?.map(Number) ?? [0];
        const lastRowNumber = Math.min(lastInRange, rows.at(-1)?.number ?? 0);
        mergedRanges.push({ firstRowNumber, lastRowNumber, columnIndex: toColumnIndex(ref) });
        checkSize((mergedCellCount += Math.max(0, lastRowNumber - firstRowNumber)), ref);
      }
    },
    onClose(name, text) {
      if (name === 'row' && row.cells.length > 0) rows.push(row);
      if (!cell) return;
      if (name === 'f') cell.hasFormula = true;
      else if (name === 'v' || name === 't') cell.value = (cell.value ?? '') + text;
      else if (name === 'c') {
        const value = convertCell(cell, context);
        if (value === undefined)
          throw createInvalidPartError(archive, path, `has an invalid value in cell ${cell.address}`);
        if (value !== null) {
          columnCount = Math.max(columnCount, columnIndex + 1);
          checkSize(row.number * columnCount, cell.address);
          row.cells[columnIndex] = value;
        }
        cell = undefined;
      }
    },
  });
  return { rows, columnCount, mergedRanges };
}

async function parseXml(archive: ZipArchive, path: string, { onOpen, onClose }: XmlHandlers): Promise<void> {
  const bytes = await archive.readEntry(path);
  if (!isUtf8(bytes)) throw createInvalidPartError(archive, path, 'is not UTF-8');
  const removePrefix = (name: string): string => name.slice(name.indexOf(':') + 1);
  let text = '';
  let depth = 0;
  let isPhonetic = false;
  const parser = new Parser(
    {
      onopentag(name, attributes) {
        [text, name] = ['', removePrefix(name)];
        depth++;
        isPhonetic ||= name === 'rPh';
        onOpen?.(name, attributes);
      },
      ontext(part) {
        if (!isPhonetic) text += part;
      },
      onclosetag(name) {
        name = removePrefix(name);
        depth--;
        isPhonetic &&= name !== 'rPh';
        onClose?.(name, text);
      },
    },
    { xmlMode: true },
  );
  const decoder = new TextDecoder();
  for (let start = 0, end; start < bytes.length; start = end) {
    end = start + CHUNK_BYTES + (bytes[start + CHUNK_BYTES - 1] === 0x0d ? 1 : 0);
    // XML normalizes line endings, and htmlparser2 does not.
    parser.write(decoder.decode(bytes.subarray(start, end), { stream: true }).replace(/\r\n?/g, '\n'));
  }
  // The parser would close the open elements without an error.
  if (depth > 0) throw createInvalidPartError(archive, path, 'ends inside an element');
}

function createInvalidPartError({ name }: ZipArchive, path: string, problem: string): UserError {
  return createBadInputError(`${name} is a truncated or invalid xlsx workbook: ${path} ${problem}.`);
}

function isTrue(attribute: string | undefined): boolean {
  return attribute === '1' || attribute === 'true';
}

/** Reads the column letters at the start of an address such as `AB12`. */
function toColumnIndex(address: string): number {
  let number = 0;
  for (let index = 0; address.charCodeAt(index) >= 65; index++) number = number * 26 + (address.charCodeAt(index) & 31);
  return number - 1;
}

// Prints rows as an aligned table, CSV or JSON.
import stringWidth from 'string-width';
import { stringifyJsonLosslessly } from '../common/lossless-json.ts';
import { createParamsSummarizer, listRunMarks, type RunFlags } from '../common/run-format.ts';
import { truncateEnd } from '../common/text-format.ts';
import { formatNames } from '../files/export-csv-format.ts';
import { type CsvCell, formatCsvHeader, formatCsvRows } from '../files/write-csv.ts';
import { escapeControlCharacters, printData, printJson, printLine } from './terminal.ts';

export type Format = 'table' | 'csv' | 'json';

/** A list or an object keeps its structure in JSON, and is a JSON string in CSV. In a table, a list is comma-separated. */
type Cell = CsvCell | boolean | object;
type Rows = readonly (readonly Cell[])[];

/** The maximum length of a document's text in a table. */
const MAX_TABLE_TEXT_LENGTH = 60;
/** The column that is omitted if a terminal has no room for it. */
const OPTIONAL_HEADING = 'passage';
/** The columns that are truncated further, in this order, to fit a terminal. */
const TRUNCATABLE_HEADINGS = [OPTIONAL_HEADING, 'text', 'params', 'keywords'];
const MIN_TRUNCATED_WIDTH = 30;

/** Prints one row for each of `items`. `columns` maps each heading to the function that computes its cell. */
export function printColumns<Item>(
  format: Format,
  items: readonly Item[],
  columns: Record<string, (item: Item) => Cell>,
): Promise<void> {
  const rows = items.map((item) => Object.values(columns).map((getCell) => getCell(item)));
  return printRows(format, Object.keys(columns), rows);
}

export async function printRows(format: Format, headings: readonly string[], rows: Rows): Promise<void> {
  if (format === 'table') return printLine(formatTable(headings, rows));
  if (format === 'csv') return printData([formatCsvHeader(headings), formatCsvRows(rows.map(toCsvRow))]);
  printJson(rows.map((row) => Object.fromEntries(headings.map((heading, index) => [heading, row[index]]))));
}

/** Prints one row for each of `scores`. A table shows only those of `mainScores`, in that order, if that is given. */
export function printScores(
  format: Format,
  scores: Record<string, number | null | undefined>,
  mainScores: string[] | undefined,
): Promise<void> {
  const names = format === 'table' && mainScores ? mainScores.filter((name) => name in scores) : Object.keys(scores);
  // The scores have different units, so a table formats each by itself.
  const toCell = (value: number | null): Cell =>
    format === 'table' && value !== null ? createNumberFormatter([value])(value) : value;
  return printRows(
    format,
    ['metric', 'value'],
    names.map((name) => [name, toCell(scores[name] ?? null)]),
  );
}

/** Returns the cell for a list of terms or keywords: a list in JSON, and otherwise comma-separated. */
export function toWordListCell(format: Format, words: string[]): Cell {
  return format === 'csv' ? words.join(', ') : words;
}

/** Prints what a write did: `summary` for people, or `fields` as one CSV row or one JSON object. */
export async function printOutcome(format: Format, summary: string, fields: Record<string, Cell>): Promise<void> {
  if (format === 'table') return printLine(summary);
  if (format === 'json') return printJson(fields);
  return printRows(format, Object.keys(fields), [Object.values(fields)]);
}

/** Returns the cell for a document's groups. In CSV it is encoded so that the import commands read them back. */
export function toGroupListCell(format: Format, names: string[]): Cell {
  return format === 'csv' ? formatNames(names, undefined) : names;
}

/** Returns the cell for a group name. In CSV it is encoded so that the import commands read back the same name. */
export function toGroupCell(format: Format, name: string): string {
  return format === 'csv' ? formatNames([name], undefined) : name;
}

/** Returns the cell for a run's name, which a table follows by its marks. The other formats have columns for those. */
export function toMarkedNameCell(format: Format, name: string, flags: RunFlags): string {
  const marks = format === 'table' ? listRunMarks(flags) : [];
  return marks.length > 0 ? `${name} (${marks.join(', ')})` : name;
}

/** Returns the cell for a document's text, which is truncated in a table. */
export function toTextCell(format: Format, text: string): string {
  return format === 'table' ? truncateEnd(text, MAX_TABLE_TEXT_LENGTH) : text;
}

/** Returns the function that computes the `params` cell of one of `runs`: a summary in a table. */
export function createParamsColumn<Run extends { algorithm: string | null; params: unknown }>(
  format: Format,
  runs: readonly Run[],
): (run: Run) => Cell {
  if (format !== 'table') return ({ params }) => params as object | null;
  const summarizeParams = createParamsSummarizer(runs);
  return (run) => summarizeParams(run) || null;
}

function toCsvRow(row: readonly Cell[]): CsvCell[] {
  return row.map((cell) =>
    typeof cell === 'string' || typeof cell === 'number' || cell === null ? cell : stringifyJsonLosslessly(cell),
  );
}

/** Aligns columns by display width, in which a Chinese character occupies two terminal columns. */
function formatTable(headings: readonly string[], rows: Rows): string {
  const getCells = (index: number): Cell[] => rows.map((row) => row[index]);
  const columns = new Map(headings.map((heading, index) => [index, formatColumn(heading, getCells(index))]));
  // Only a terminal has `columns`. A wrapped line would break the alignment.
  const getExcess = (): number => stringWidth(joinColumns(columns, 0)) - (process.stdout.columns || Infinity);
  for (const heading of TRUNCATABLE_HEADINGS) {
    const index = headings.lastIndexOf(heading);
    if (index < 0 || getExcess() <= 0) continue;
    const [paddedHeading, ...texts] = columns.get(index)!;
    const maxWidth = stringWidth(paddedHeading) - getExcess();
    const cells = texts.map((text) => truncateToWidth(text.trimEnd(), Math.max(MIN_TRUNCATED_WIDTH, maxWidth)));
    if (heading === OPTIONAL_HEADING && maxWidth < MIN_TRUNCATED_WIDTH) columns.delete(index);
    else columns.set(index, formatColumn(heading, cells));
  }
  return Array.from({ length: rows.length + 1 }, (_, lineIndex) => joinColumns(columns, lineIndex).trimEnd()).join(
    '\n',
  );
}

function joinColumns(columns: Map<number, string[]>, lineIndex: number): string {
  return Array.from(columns.values(), (lines) => lines[lineIndex]).join('  ');
}

function truncateToWidth(text: string, maxWidth: number): string {
  if (stringWidth(text) <= maxWidth) return text;
  let width = 0;
  return `${Array.from(text)
    .filter((character) => (width += stringWidth(character)) < maxWidth)
    .join('')}…`;
}

function formatColumn(heading: string, cells: readonly Cell[]): string[] {
  const numbers = cells.filter((cell) => typeof cell === 'number');
  const formatNumber = createNumberFormatter(numbers);
  const formatCell = (cell: Cell): string => {
    if (cell === null) return '-';
    if (typeof cell === 'number') return formatNumber(cell);
    if (Array.isArray(cell)) return cell.join(', ') || '-';
    return typeof cell === 'string' ? cell : stringifyJsonLosslessly(cell);
  };
  const texts = [heading, ...cells.map(formatCell)].map(escapeControlCharacters);
  const widths = texts.map((text) => stringWidth(text));
  const columnWidth = widths.reduce((a, b) => Math.max(a, b));
  return texts.map((text, index) => {
    const padding = ' '.repeat(columnWidth - widths[index]);
    return numbers.length > 0 ? padding + text : text + padding;
  });
}

/** Chooses one notation for all of a column's `numbers`, so that their digits align. */
function createNumberFormatter(numbers: readonly number[]): (value: number) => string {
  if (numbers.every(Number.isInteger)) return String;
  return numbers.every((value) => Math.abs(value) < 0.001)
    ? (value) => value.toExponential(3)
    : (value) => (value > 0 && value < 0.00005 ? '<0.0001' : value.toFixed(4));
}

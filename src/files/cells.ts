// Converts cells to texts, names and metadata, according to their column's type.
import { createBadInputError, quoteText, type UserError } from '../common/errors.ts';
import { isUnsafeNumber } from '../common/lossless-json.ts';
import { getListPath, suggestPath } from './field-paths.ts';
import { parseJsonList, isPythonList, parsePythonList } from './list-literals.ts';
import { isMissingNumber, toIntegerDigits } from './numbers.ts';
import { type Column, InvalidCell, isBlank, type Table } from './table.ts';

export function describeValue(value: unknown): string {
  if (typeof value === 'string') return quoteText(value);
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  return Array.isArray(value) ? 'a list' : 'an object';
}

export function describeColumn({ name, isNamed }: Column): string {
  return `column ${isNamed ? quoteText(name) : name}`;
}

/** Formats a flag with its value, quoted for a shell if necessary. */
export function formatColumnFlag(flag: string, { name }: Pick<Column, 'name'>): string {
  return `${flag} ${/^[\p{L}\p{N}_.-]+$/u.test(name) ? name : `'${name.replaceAll("'", `'\\''`)}'`}`;
}

/** Suggests the path to a string inside `cell`, if it is a list or an object. */
export function describeNestedField(flag: string, column: Column, cell: unknown): string | undefined {
  const path = typeof cell === 'object' && !(cell instanceof InvalidCell) ? suggestPath(column.name, cell) : undefined;
  return path && `For a nested field, use a path such as ${formatColumnFlag(flag, { name: path })}.`;
}

/** An error about one cell. `mapRows` prefixes it with the file and the row. */
export function createCellError(column: Column, expected: string, cell: unknown, advice?: string): UserError {
  const problem = `expected ${expected} in ${describeColumn(column)}, but found ${describeValue(cell)}.`;
  return createBadInputError(advice ? `${problem} ${advice}` : problem);
}

function createInvalidCellError(column: Column, { address, errorValue }: InvalidCell): UserError {
  const problem = errorValue
    ? `contains the error ${errorValue}. Correct it, or pass --missing '${errorValue}' to read it as empty.`
    : 'is a formula with no stored result. If it is a formula, open the workbook in a spreadsheet and save it. ' +
      'If it is text that starts with "=", write it as a string cell or use CSV.';
  return createBadInputError(`cell ${address} in ${describeColumn(column)} ${problem}`);
}

function isEmptyCell(cell: unknown, { missingValues }: Column): boolean {
  if (cell == null) return true;
  return (
    missingValues !== undefined &&
    (typeof cell === 'string' || typeof cell === 'number') &&
    missingValues.has(String(cell).trim())
  );
}

function isMissingCell(cell: unknown, column: Column): boolean {
  return (
    isEmptyCell(cell, column) ||
    (column.hasMissingNumbers === true && typeof cell === 'string' && isMissingNumber(cell.trim()))
  );
}

export function readTextCell(cell: unknown, column: Column): string {
  if (isEmptyCell(cell, column)) return '';
  if (typeof cell === 'string') return cell;
  if (typeof cell === 'number' || typeof cell === 'boolean') return String(cell);
  if (cell instanceof InvalidCell) throw createInvalidCellError(column, cell);
  if (Array.isArray(cell) && getListPath(column.name)) return cell.map((item) => readTextCell(item, column)).join('\n');
  throw createCellError(column, 'a text', cell, describeNestedField('--text', column, cell));
}

/** Reads any cell, without an error, for comparison with keys and texts. Returns `''` unless it is a string or a number. */
export function readComparableCell(cell: unknown, column: Column): string {
  if (typeof cell !== 'string' && typeof cell !== 'number') return '';
  const text = String(cell).trim();
  return column.hasIntegerNotations ? toIntegerDigits(text) : text;
}

/** Reads a key, label or cluster. Returns it trimmed, or `''` for a missing value. */
export function readNameCell(cell: unknown, column: Column): string {
  if (typeof cell === 'number' && isUnsafeNumber(cell)) {
    const advice = 'A float past 2^53 may have lost digits, so save the column as text.';
    throw createCellError(column, 'an exact value', cell, advice);
  }
  if (typeof cell === 'object' && cell !== null && !(cell instanceof InvalidCell)) {
    throw createCellError(column, 'a string or a number', cell);
  }
  const name = isMissingCell(cell, column) ? '' : readTextCell(cell, column).trim();
  return column.hasIntegerNotations ? toIntegerDigits(name) : name;
}

/** Reads the distinct labels or clusters of a cell. */
export function readNameListCell(cell: unknown, column: Column, table: Table, separator?: string | false): string[] {
  let items = cell;
  if (typeof cell === 'string' && !isMissingCell(cell, column)) {
    const text = cell.trim();
    const exactNames = table.isTyped ? undefined : parseJsonList(text);
    if (exactNames) return removeDuplicates(exactNames);
    if (column.hasListLiterals && isPythonList(text)) items = parsePythonList(text);
    else if (separator) items = cell.split(separator);
  }
  if (Array.isArray(items)) return removeDuplicates(items.map((item) => readGroupName(item, column)));
  const name = readGroupName(cell, column);
  return name === '' ? [] : [name];
}

/** Normalizes to NFC, so that two encodings of an accented letter do not produce two groups. */
function readGroupName(cell: unknown, column: Column): string {
  const name = readNameCell(cell, column);
  return column.role || column.isInteger ? name : name.normalize();
}

function removeDuplicates(names: string[]): string[] {
  return [...new Set(names)].filter((name) => name !== '');
}

/** Returns `undefined` for a missing value. */
export function readMetadataCell(cell: unknown, column: Column, table: Table): unknown {
  // A null inside a `metadata` object is a value, unlike a null field of the record.
  if (column.role === 'metadata') return cell;
  if (cell instanceof InvalidCell) {
    if (cell.errorValue === undefined) throw createInvalidCellError(column, cell);
    return undefined;
  }
  if (isMissingCell(cell, column) || (!table.isTyped && isBlank(cell))) return undefined;
  return typeof cell === 'string' && column.convertMetadata ? column.convertMetadata(cell) : cell;
}

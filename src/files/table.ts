import { createBadInputError, UserError } from '../common/errors.ts';
import { createLimitError, type Limits } from '../common/limits.ts';

export type DecimalMark = '.' | ',';
export type DateOrder = 'dmy' | 'mdy';
export type InputFormat = 'csv' | 'json' | 'lines' | 'fasttext';

/** How the cells of a column are converted. `inferColumnTypes` derives it from all of the column's values. */
export interface ColumnType {
  /** The values of `--missing` that occur in the column. They are read as empty cells. */
  missingValues?: ReadonlySet<string>;
  /** `NA` and the other `MISSING_NUMBERS` are read as empty cells, except as the text of a document. */
  hasMissingNumbers?: boolean;
  /** Every value is an integer, possibly in a float notation such as `1.0`. */
  isInteger?: boolean;
  /** `isInteger`, and some values must be converted to plain digits. */
  hasIntegerNotations?: boolean;
  /** Set if every value is a number and some have a fraction: one such value. */
  fractionSample?: string;
  /** Some value is too long to be a label or a cluster. */
  isFreeText?: boolean;
  /** Cells in Python's list notation are lists of names. */
  hasListLiterals?: boolean;
  /** Every value is a date, and is stored in ISO 8601. */
  isDate?: boolean;
  /** Set if the values are dates that are kept as text for lack of `--date-order`: one such value. */
  ambiguousDateSample?: string;
  /** Converts a string cell to a metadata value. Without it, the string is stored unchanged. */
  convertMetadata?: (text: string) => string | number;
  /** Summary lines about conversions, by the usage of the column that they apply to. */
  notes?: Record<'all' | 'names' | 'metadata', string[]>;
}

export interface Column extends ColumnType {
  /** The trimmed heading, or the 1-based column number if there is none. */
  name: string;
  isNamed: boolean;
  /** The role that the file format assigns, as a `labels` object does to its fields. Such values are never converted. */
  role?: 'labels' | 'metadata' | 'runs' | 'revision';
}

export interface Row {
  /** 1-based, counting the header and empty rows, as in a spreadsheet. */
  number: number;
  /** A JSON value or an `InvalidCell` for each column; `undefined` if a record lacks the field. */
  cells: unknown[];
}

/** A workbook cell that has no usable value. */
export class InvalidCell {
  readonly address: string;
  /** An error value such as `#N/A`, or `undefined` for a formula that has no stored result. */
  readonly errorValue: string | undefined;

  constructor(address: string, errorValue?: string) {
    this.address = address;
    this.errorValue = errorValue;
  }

  toJSON(): string {
    return this.errorValue ?? '(formula)';
  }
}

/** The common representation of all input formats. */
export interface Table {
  name: string;
  /** Describes the detected format, for the summary. */
  format: string;
  /** Grows during `readRows` if a later record has a new field. */
  columns: Column[];
  /** True for JSON and Parquet, where a string never stands for a number. */
  isTyped: boolean;
  options: ReadOptions;
  /** The field delimiter of a delimited text file. */
  delimiter?: string;
  /** A Parquet footer describes pandas' default index 0, 1, 2. It is a column only with `includesDefaultIndex`. */
  hasDefaultIndex?: boolean;
  /** Set by `inferColumnTypes`. */
  hasColumnTypes?: boolean;
  /** Summary lines about the whole table. */
  warnings?: string[];
  /** Yields the rows in batches. Each call starts from the first row. */
  readRows: () => AsyncIterable<Row[]>;
  /** Formats a row's location for an error message. */
  locateRow: (rowNumber: number) => string;
  /** Adds a column for a nested field such as `data.text`, if some record has that field. */
  addNestedColumn?: (path: string) => Promise<void>;
}

export interface ReadOptions {
  limits: Limits;
  inputFormat?: InputFormat;
  /** By default, the first row below any title rows is the header. */
  header?: boolean;
  /** Column names from flags. They help to distinguish the header from title rows. */
  expectedNames?: readonly string[];
  /** The key column's name, or `false` for no keys. */
  key?: string | false;
  /** Also read the default index 0, 1, 2 that pandas describes in a Parquet footer. */
  includesDefaultIndex?: boolean;
  encoding?: string;
  delimiter?: string;
  quote?: boolean;
  sheet?: string;
  missing?: readonly string[];
  dateOrder?: DateOrder;
  decimal?: DecimalMark;
  /** Memory, shared by all tables, for keeping parsed rows so that a later pass need not parse them again. */
  rowCache?: { remainingBytes: number };
  /** Called with the fraction of a file that the current pass has read. */
  onProgress?: (name: string, fraction: number) => void;
}

const BATCH_ROW_COUNT = 2048;

export function formatRowLocation(name: string, rowNumber: number): string {
  return `${name}, row ${rowNumber}`;
}

export function createRowError(name: string, rowNumber: number, cause: string): UserError {
  return createBadInputError(`${formatRowLocation(name, rowNumber)}: ${cause}`);
}

export function createRowLengthError(name: string, rowNumber: number, limits: Limits): UserError {
  const subject = `${formatRowLocation(name, rowNumber)}: the row length in characters`;
  return createLimitError(limits, 'rowCharacters', subject);
}

export class EmptyTableError extends UserError {
  constructor(name: string) {
    super('BAD_USER_INPUT', `${name} contains no data rows.`);
  }
}

export function isBlank(cell: unknown): boolean {
  return cell == null || (typeof cell === 'string' && cell.trim() === '');
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Splits `rowCount` rows into half-open index ranges of one batch each. */
export function* generateBatchRanges(rowCount: number): Generator<[start: number, end: number]> {
  for (let start = 0; start < rowCount; start += BATCH_ROW_COUNT) {
    yield [start, Math.min(rowCount, start + BATCH_ROW_COUNT)];
  }
}

/** Consumes an iterable for its side effects. */
export async function drainIterable(items: AsyncIterable<unknown>): Promise<void> {
  for await (const _ of items);
}

export async function readFirstItem<Item>(items: AsyncIterable<Item>): Promise<Item | undefined> {
  for await (const item of items) return item;
  return undefined;
}

import { createBadInputError, quoteText } from '../common/errors.ts';
import { isIsoDateTime } from '../common/iso-date-time.ts';
import { createCellError, describeColumn, readMetadataCell, readTextCell } from './cells.ts';
import { createColumnError, findDefaultColumn, findNamedColumns, TEXT_NAMES } from './columns.ts';
import type { DateParser } from './date-formats.ts';
import { METADATA_HEADING } from './export-csv-format.ts';
import { createKeyReader, findIndexColumn, findKeyColumn, type KeyOption, KeySet, readRowIndex } from './keys.ts';
import type { SeparatorOption } from './label-checks.ts';
import { mapRows } from './map-rows.ts';
import { isMissingNumber } from './numbers.ts';
import { parsePythonJson } from './python-json.ts';
import {
  createLabelSource,
  createOneHotSources,
  getSchemeName,
  type GroupingSource,
  isLabelColumn,
  type OneHotOption,
  requireDistinctNames,
} from './schemes.ts';
import { type Column, isObject, type Table } from './table.ts';

export interface DocumentOptions {
  key?: KeyOption;
  text?: string[];
  label?: string[];
  oneHot?: OneHotOption[];
  labelSeparator?: SeparatorOption;
  dateFormat?: DateFormatOption[];
}

/** A value of `--date-format COLUMN=FORMAT`. */
export interface DateFormatOption {
  column: string;
  format: string;
}

/** The API's `DocumentInput`. */
export interface DocumentRecord {
  key: string | undefined;
  text: string;
  labels: { scheme: string; names: string[] }[] | undefined;
  metadata: Record<string, unknown> | undefined;
}

/** The role of each column of a table in an import of documents. */
export interface DocumentPlan {
  table: Table;
  keyColumn: Column | undefined;
  /** The key column is an unnamed index that no flag selected, so a stored document with that key may be another one. */
  isIndexKey: boolean;
  /** Without `keyColumn`, the keys are the values of the table's default index. */
  usesDefaultIndex?: boolean;
  textColumns: Column[];
  dateFormats: Map<Column, { format: string; parse: DateParser }>;
  /** A function, because a later record can add a label column. */
  getSchemes: () => GroupingSource[];
  /** The first number and the first string of each metadata column that has had a value so far. */
  metadataSamples: Map<Column, { number?: number; text?: string }>;
}

export async function planDocuments(tables: readonly Table[], options: DocumentOptions): Promise<DocumentPlan[]> {
  const namedKeyColumns = await Array.fromAsync(tables, (table) => findKeyColumn(table, options.key));
  const keylessTables = tables.filter((_, index) => !namedKeyColumns[index]);
  const usesIndexes = options.key === undefined && (await hasDistinctIndexes(keylessTables));
  const plans = [];
  for (const [index, table] of tables.entries()) {
    const keyColumn = namedKeyColumns[index] ?? (usesIndexes ? findIndexColumn(table) : undefined);
    const textColumns = await findTextColumns(table, options.text);
    const labelColumns = options.label && (await findNamedColumns(table, options.label, '--label'));
    const oneHotSources = await createOneHotSources(table, options.oneHot);
    const usedColumns = new Set([keyColumn, ...textColumns, ...oneHotSources.flatMap(({ columns }) => columns)]);
    const sourcesByColumn = new Map<Column, GroupingSource>();
    const getSchemes = (): GroupingSource[] => {
      const columns =
        labelColumns ?? table.columns.filter((column) => isLabelColumn(column) && !usedColumns.has(column));
      const sources = columns.map((column) =>
        sourcesByColumn.getOrInsertComputed(column, () =>
          createLabelSource(table, column, getSchemeName(column), options.labelSeparator),
        ),
      );
      return requireDistinctNames(table, [...sources, ...oneHotSources], '--label');
    };
    const dateFormats = await findDateFormats(table, options.dateFormat);
    const labelledColumns = getSchemes().flatMap(({ columns }) => columns);
    const otherColumn = dateFormats
      .keys()
      .find((column) => usedColumns.has(column) || labelledColumns.includes(column));
    if (otherColumn) {
      throw createBadInputError(
        `--date-format applies to metadata, but ${describeColumn(otherColumn)} is a key, a text or a label.`,
      );
    }
    const isIndexKey = keyColumn !== namedKeyColumns[index];
    plans.push({ table, keyColumn, isIndexKey, textColumns, dateFormats, getSchemes, metadataSamples: new Map() });
  }
  return plans;
}

/** Index columns are keys only if their values are distinct across all `tables`. */
async function hasDistinctIndexes(tables: readonly Table[]): Promise<boolean> {
  const seenKeys = new KeySet();
  for (const table of tables) if (findIndexColumn(table) && !(await readRowIndex(table, seenKeys))) return false;
  return true;
}

async function findDateFormats(table: Table, options: DateFormatOption[] = []): Promise<DocumentPlan['dateFormats']> {
  const dateFormats: DocumentPlan['dateFormats'] = new Map();
  for (const { column: name, format } of options) {
    const [column] = await findNamedColumns(table, [name], '--date-format');
    dateFormats.set(column, { format, parse: (await import('./date-formats.ts')).createDateParser(format) });
  }
  return dateFormats;
}

async function findTextColumns(table: Table, names: string[] | undefined): Promise<Column[]> {
  if (names) return findNamedColumns(table, names, '--text');
  const column = await findDefaultColumn(table, TEXT_NAMES, '--text');
  if (!column) throw await createColumnError(table, 'has no column named "text"', '--text');
  return [column];
}

/** Converts the rows of any format to documents. If `seenKeys` is given, a duplicate key is an error. */
export function readDocuments(plan: DocumentPlan, seenKeys?: KeySet): AsyncGenerator<DocumentRecord[]> {
  const { table, keyColumn } = plan;
  const textReader = createTextReader(plan);
  function createReader(): (cells: unknown[], rowNumber: number) => DocumentRecord {
    const schemes = plan.getSchemes();
    const readKey = keyColumn && createKeyReader(table, keyColumn, seenKeys);
    const readMetadata = createMetadataReader(plan, schemes);
    return (cells, rowNumber) => {
      let labels: DocumentRecord['labels'];
      for (const { name, readNames } of schemes) {
        const names = readNames(cells);
        if (names) (labels ??= []).push({ scheme: name, names });
      }
      const key = readKey?.(cells) ?? (plan.usesDefaultIndex ? String(rowNumber - 1) : undefined);
      return { key, text: textReader.read(cells, rowNumber), labels, metadata: readMetadata(cells) };
    };
  }
  return mapRows(table, createReader, () => {
    textReader.finish();
    for (const scheme of plan.getSchemes()) scheme.finish?.();
  });
}

/** R's jsonlite omits the field of an `NA`, so a record without it has an empty text, provided that most records have it. */
function createTextReader({ table, textColumns }: DocumentPlan): {
  read: (cells: unknown[], rowNumber: number) => string;
  finish: () => void;
} {
  const indexes = textColumns.map((column) => table.columns.indexOf(column));
  let rowCount = 0;
  let missingCount = 0;
  let firstMissingRowNumber = 0;
  return {
    read(cells, rowNumber) {
      rowCount++;
      if (table.isTyped && indexes.every((index) => cells[index] === undefined)) {
        missingCount++;
        firstMissingRowNumber ||= rowNumber;
      }
      if (textColumns.length === 1) return readTextCell(cells[indexes[0]], textColumns[0]);
      return textColumns.map((column, index) => readTextCell(cells[indexes[index]], column)).join('\n');
    },
    finish() {
      if (missingCount === 0 || missingCount * 2 < rowCount) return;
      throw createBadInputError(
        `${table.locateRow(firstMissingRowNumber)}: the field ${quoteText(textColumns[0].name)} is missing, as in ` +
          `${missingCount} of ${rowCount} rows. Select the text with --text; for an empty text, use "" or null.`,
      );
    },
  };
}

function createMetadataReader(
  { table, keyColumn, textColumns, dateFormats, metadataSamples }: DocumentPlan,
  schemes: readonly GroupingSource[],
): (cells: unknown[]) => DocumentRecord['metadata'] {
  const usedColumns = new Set([keyColumn, ...textColumns, ...schemes.flatMap(({ columns }) => columns)]);
  const names = new Set<string>();
  const fields = table.columns.flatMap((column, index) => {
    if (usedColumns.has(column) || column.role === 'runs' || column.role === 'revision') return [];
    const name = names.has(column.name) ? `${column.name} (${index + 1})` : column.name;
    names.add(name);
    return [{ column, index, name, dateFormat: dateFormats.get(column) }];
  });
  return (cells) => {
    const entries: [string, unknown][] = [];
    for (const { column, index, name, dateFormat } of fields) {
      let value = readMetadataCell(cells[index], column, table);
      if (dateFormat && value != null) value = readDateCell(cells[index], column, dateFormat);
      if (value === undefined) continue;
      const samples = metadataSamples.getOrInsertComputed(column, () => ({}));
      if (typeof value === 'number') samples.number ??= value;
      if (typeof value === 'string') samples.text ??= value;
      if (name === METADATA_HEADING) entries.push(...Object.entries(parseMetadataObject(value, column)));
      else entries.push([name, value]);
    }
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  };
}

function readDateCell(
  cell: unknown,
  column: Column,
  { format, parse }: { format: string; parse: DateParser },
): string | undefined {
  const text = readTextCell(cell, column).trim();
  if (text === '' || isMissingNumber(text)) return undefined;
  // A spreadsheet converts some cells of a column to dates, and leaves the others as text.
  const date = parse(text) ?? (isIsoDateTime(text) ? text : undefined);
  if (date === undefined) throw createCellError(column, `a date in the format ${quoteText(format)}`, cell);
  return date;
}

function parseMetadataObject(cell: unknown, column: Column): Record<string, unknown> {
  try {
    const metadata = typeof cell === 'string' ? parsePythonJson(cell) : cell;
    if (isObject(metadata)) return metadata;
  } catch (error) {
    if ((error as Error).name !== 'SyntaxError') throw error;
  }
  throw createCellError(column, 'a JSON object', cell);
}

import { createBadInputError, quoteText } from '../common/errors.ts';
import { createCellError, readMetadataCell, readTextCell } from './cells.ts';
import { createColumnError, findDefaultColumn, findNamedColumns, TEXT_NAMES } from './columns.ts';
import { METADATA_HEADING } from './export-csv-format.ts';
import { createKeyReader, findKeyColumns, type KeyOption, type KeySet } from './keys.ts';
import { mapRows } from './map-rows.ts';
import { parsePythonJson } from './python-json.ts';
import {
  createColumnSource,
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
  labelSeparator?: string;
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
  textColumns: Column[];
  /** A function, because a later record can add a label column. */
  getSchemes: () => GroupingSource[];
  /** The first number and the first string of each metadata column that has had a value so far. */
  metadataSamples: Map<Column, { number?: number; text?: string }>;
}

export async function planDocuments(tables: readonly Table[], options: DocumentOptions): Promise<DocumentPlan[]> {
  const keyColumns = await findKeyColumns(tables, options.key);
  const plans = [];
  for (const [index, table] of tables.entries()) {
    const keyColumn = keyColumns[index];
    const textColumns = await findTextColumns(table, options.text);
    const labelColumns = options.label && (await findNamedColumns(table, options.label, '--label'));
    const oneHotSources = await createOneHotSources(table, options.oneHot);
    const usedColumns = new Set([keyColumn, ...textColumns, ...oneHotSources.flatMap(({ columns }) => columns)]);
    const getSchemes = (): GroupingSource[] => {
      const columns =
        labelColumns ?? table.columns.filter((column) => isLabelColumn(column) && !usedColumns.has(column));
      const sources = columns.map((column) =>
        createColumnSource(table, column, getSchemeName(column), options.labelSeparator),
      );
      return requireDistinctNames(table, [...sources, ...oneHotSources], '--label');
    };
    plans.push({ table, keyColumn, textColumns, getSchemes, metadataSamples: new Map() });
  }
  return plans;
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
  return mapRows(table, () => {
    const schemes = plan.getSchemes();
    const readKey = keyColumn && createKeyReader(table, keyColumn, seenKeys);
    const readText = createTextReader(plan);
    const readMetadata = createMetadataReader(plan, schemes);
    return (cells) => {
      let labels: DocumentRecord['labels'];
      for (const { name, readNames } of schemes) {
        const names = readNames(cells);
        if (names) (labels ??= []).push({ scheme: name, names });
      }
      return { key: readKey?.(cells), text: readText(cells), labels, metadata: readMetadata(cells) };
    };
  });
}

function createTextReader({ table, textColumns }: DocumentPlan): (cells: unknown[]) => string {
  const indexes = textColumns.map((column) => table.columns.indexOf(column));
  return (cells) => {
    if (table.isTyped && indexes.every((index) => cells[index] === undefined)) {
      const field = quoteText(textColumns[0].name);
      throw createBadInputError(`the field ${field} is missing. For an empty text, use "" or null.`);
    }
    if (textColumns.length === 1) return readTextCell(cells[indexes[0]], textColumns[0]);
    return textColumns.map((column, index) => readTextCell(cells[indexes[index]], column)).join('\n');
  };
}

function createMetadataReader(
  { table, keyColumn, textColumns, metadataSamples }: DocumentPlan,
  schemes: readonly GroupingSource[],
): (cells: unknown[]) => DocumentRecord['metadata'] {
  const usedColumns = new Set([keyColumn, ...textColumns, ...schemes.flatMap(({ columns }) => columns)]);
  const names = new Set<string>();
  const fields = table.columns.flatMap((column, index) => {
    if (usedColumns.has(column) || column.role === 'runs') return [];
    const name = names.has(column.name) ? `${column.name} (${index + 1})` : column.name;
    names.add(name);
    return [{ column, index, name }];
  });
  return (cells) => {
    const entries: [string, unknown][] = [];
    for (const { column, index, name } of fields) {
      const value = readMetadataCell(cells[index], column, table);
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

function parseMetadataObject(cell: unknown, column: Column): Record<string, unknown> {
  try {
    const metadata = typeof cell === 'string' ? parsePythonJson(cell) : cell;
    if (isObject(metadata)) return metadata;
  } catch (error) {
    if ((error as Error).name !== 'SyntaxError') throw error;
  }
  throw createCellError(column, 'a JSON object', cell);
}

import { createBadInputError, formatQuotedList, type UserError } from '../common/errors.ts';
import { createLimitError } from '../common/limits.ts';
import { describeValue } from './cells.ts';
import { normalizeName } from './columns.ts';
import { REVISION_HEADING } from './export-csv-format.ts';
import { extractField } from './field-paths.ts';
import {
  type Column,
  EmptyTableError,
  createRowError,
  formatRowLocation,
  isObject,
  readFirstItem,
  type ReadOptions,
  type Row,
  type Table,
} from './table.ts';

export interface NumberedValue {
  number: number;
  value: unknown;
}

type NestedRole = 'labels' | 'metadata';

/**
 * Creates a table of JSON values: objects, whose fields are the columns, or scalars, which form one column. The fields
 * of a `labels` or `metadata` object are columns too. Only the first batch is read in advance.
 */
export async function createRecordTable(
  name: string,
  format: string,
  options: ReadOptions,
  readValues: () => AsyncIterable<NumberedValue[]>,
): Promise<Table> {
  const columns: Column[] = [];
  const columnIndexes = { top: new Map<string, number>(), labels: new Map(), metadata: new Map() };
  const nestedRoles = new Map<string, NestedRole | undefined>();
  const nestedColumns: { path: string[]; index: number }[] = [];
  let isScalar: boolean | undefined;

  function getColumnIndex(field: string, role?: NestedRole): number {
    return columnIndexes[role ?? 'top'].getOrInsertComputed(field, () => {
      const heading = role ? field : field.trim();
      const isNamed = heading !== '';
      const name = isNamed ? heading : String(columns.length + 1);
      return columns.push({ name, isNamed, role: role ?? (name === REVISION_HEADING ? 'revision' : undefined) }) - 1;
    });
  }

  function toCells(record: Record<string, unknown>): unknown[] {
    const cells = [];
    for (const { path, index } of nestedColumns) cells[index] = extractField(record, path);
    for (const field in record) {
      const value = record[field];
      const role = typeof value === 'object' ? nestedRoles.getOrInsertComputed(field, getNestedRole) : undefined;
      const nested = role === 'labels' ? toLabelsByScheme(value) : value;
      if (role && isObject(nested)) for (const key in nested) cells[getColumnIndex(key, role)] = nested[key];
      else if (!role || value !== null || columnIndexes.top.has(field)) cells[getColumnIndex(field)] = value;
    }
    return cells;
  }

  function toRow({ number, value }: NumberedValue): Row {
    isScalar ??= typeof value !== 'object' || value === null;
    if (isScalar) return { number, cells: [value] };
    if (!isObject(value)) throw createRowError(name, number, `expected an object, but found ${describeValue(value)}.`);
    const cells = toCells(value);
    // The time per row is proportional to the number of columns.
    if (columns.length > options.limits.fileFields) {
      const advice = 'Move fields whose names are data, such as word counts, into one nested object.';
      throw createLimitError(options.limits, 'fileFields', `The number of distinct fields in ${name}`, advice);
    }
    return { number, cells };
  }

  async function* readRows(): AsyncGenerator<Row[]> {
    for await (const batch of readValues()) if (batch.length > 0) yield batch.map(toRow);
  }

  async function addNestedColumn(field: string): Promise<void> {
    const path = field.split('.');
    for await (const batch of readValues()) {
      if (batch.every(({ value }) => extractField(value, path) === undefined)) continue;
      nestedColumns.push({ path, index: getColumnIndex(field) });
      table.hasColumnTypes = false;
      return;
    }
  }

  if (!(await readFirstItem(readRows()))) throw new EmptyTableError(name);
  if (isScalar) columns.push({ name: '1', isNamed: false });
  const locateRow = (rowNumber: number): string => formatRowLocation(name, rowNumber);
  const table: Table = { name, format, columns, isTyped: true, options, readRows, locateRow, addNestedColumn };
  return table;
}

export function createSingleObjectError(name: string, keys: readonly string[]): UserError {
  return createBadInputError(
    `${name} is one JSON object, not a list of records. Its keys are ${formatQuotedList(keys, 20)}. ` +
      'Save the records as a JSON array or as JSON Lines; in pandas, use to_json(path, orient="records").',
  );
}

function getNestedRole(field: string): NestedRole | undefined {
  const name = normalizeName(field);
  return name === 'labels' || name === 'metadata' ? name : undefined;
}

/** Converts the API's `[{scheme, names}]` to `{scheme: names}`, and returns any other value unchanged. */
function toLabelsByScheme(labels: unknown): unknown {
  const isApiList =
    Array.isArray(labels) && labels.length > 0 && labels.every((entry) => isObject(entry) && 'names' in entry);
  return isApiList ? Object.fromEntries(labels.map(({ scheme, names }) => [scheme ?? 'label', names])) : labels;
}

import { createBadInputError, quoteText } from '../common/errors.ts';
import { createCellError, describeColumn, readNameCell } from './cells.ts';
import { findDefaultColumn, findNamedColumns, KEY_NAMES } from './columns.ts';
import { METADATA_HEADING } from './export-csv-format.ts';
import type { Column, Table } from './table.ts';

/** A column's name, `false` for no keys, or `undefined` for the default column. */
export type KeyOption = string | false | undefined;

/** The name under which pandas stores an unnamed index in Parquet. */
export const PANDAS_INDEX_NAME = '__index_level_0__';

/** How Excel writes an integer of 12 or more digits to CSV: rounded to six significant digits. */
const ROUNDED_INTEGER = /^\s*\d([.,]\d{1,5})?E\+(1[1-9]|[2-9]\d)\s*$/;

/** A set of keys. It is sharded because one Set is limited to 2^24 entries, and stores integers without a string. */
export class KeySet {
  readonly #shards = new Map<number, Set<string | number>>();

  /** Returns whether `key` is new. */
  add(key: string): boolean {
    const shard = this.#shards.getOrInsertComputed(
      (key.charCodeAt(key.length - 1) ^ key.charCodeAt(key.length >> 1)) & 63,
      () => new Set(),
    );
    const integer = Number(key) | 0;
    return shard.size < shard.add(String(integer) === key ? integer : key).size;
  }
}

/** Finds the row index that pandas or R saves: an unnamed first column, or `PANDAS_INDEX_NAME`. */
export function findIndexColumn({ columns }: Table): Column | undefined {
  const isFirstUnnamed = columns.length > 1 && !columns[0].isNamed && columns[1].isNamed;
  return isFirstUnnamed ? columns[0] : columns.find(({ name }) => name === PANDAS_INDEX_NAME);
}

/** Finds each table's key column. An index column is the fallback, if its values are distinct across all `tables`. */
export async function findKeyColumns(tables: readonly Table[], option: KeyOption): Promise<(Column | undefined)[]> {
  const keyColumns = [];
  for (const table of tables) {
    if (option === false) keyColumns.push(undefined);
    else if (option === undefined) keyColumns.push(await findDefaultColumn(table, KEY_NAMES, '--key'));
    else keyColumns.push(...(await findNamedColumns(table, [option], '--key')));
  }
  if (option !== undefined) return keyColumns;

  const indexColumns = keyColumns.map((column, index) => (column ? undefined : findIndexColumn(tables[index])));
  if (!(await hasDistinctValues(tables, indexColumns))) return keyColumns;
  return keyColumns.map((column, index) => column ?? indexColumns[index]);
}

async function hasDistinctValues(tables: readonly Table[], columns: (Column | undefined)[]): Promise<boolean> {
  const keys = new KeySet();
  for (const [tableIndex, table] of tables.entries()) {
    const column = columns[tableIndex];
    if (!column) continue;
    const columnIndex = table.columns.indexOf(column);
    for await (const batch of table.readRows()) {
      for (const { cells } of batch) {
        const key = readNameCell(cells[columnIndex], column);
        if (key === '' || !keys.add(key)) return false;
      }
    }
  }
  return true;
}

/**
 * Creates a function that reads a row's key. Strings in a typed table or in a `documents` export are not converted.
 * If `seenKeys` is given, a duplicate key is an error.
 */
export function createKeyReader(table: Table, column: Column, seenKeys?: KeySet): (cells: unknown[]) => string {
  const index = table.columns.indexOf(column);
  const isExact = table.isTyped || table.columns.some(({ name }) => name === METADATA_HEADING);
  return (cells) => {
    const cell = cells[index];
    const key = isExact && typeof cell === 'string' ? cell : readNameCell(cell, column);
    if (key === '') {
      throw createBadInputError(`the key in ${describeColumn(column)} is missing. Fill it in, or pass --no-key.`);
    }
    if (!isExact && typeof cell === 'string' && ROUNDED_INTEGER.test(cell)) {
      const advice = 'A spreadsheet has rounded it; format the column as text and save the file again.';
      throw createCellError(column, 'an exact key', cell, advice);
    }
    if (seenKeys?.add(key) === false) {
      throw createBadInputError(`duplicate key ${quoteText(key)} in ${describeColumn(column)}.`);
    }
    return key;
  };
}

import { createBadInputError, quoteText } from '../common/errors.ts';
import { createCellError, describeColumn, readComparableCell, readNameCell } from './cells.ts';
import { findDefaultColumn, findNamedColumns, KEY_NAMES } from './columns.ts';
import { METADATA_HEADING } from './export-csv-format.ts';
import type { Column, Table } from './table.ts';

/** A column's name, `false` for no keys, or `undefined` for the default column. */
export type KeyOption = string | false | undefined;

/** An index column of pandas or R that has a distinct value in each row. */
export interface RowIndex {
  column: Column;
  rowCount: number;
  /** 0 or 1 if the values count up from it, so that they are row numbers. */
  firstRowNumber: number | undefined;
}

/** The name under which pandas stores an unnamed index in Parquet. */
export const PANDAS_INDEX_NAME = '__index_level_0__';

/** How Excel writes an integer of 12 or more digits to CSV: rounded to six significant digits. */
const ROUNDED_INTEGER = /^\s*\d([.,]\d{1,5})?E\+(1[1-9]|[2-9]\d)\s*$/;

/** A set of keys. It is sharded because one Set is limited to 2^24 entries, and stores integers without a string. */
export class KeySet {
  readonly #shards = new Map<number, Set<string | number>>();

  /** Returns whether `key` is new. */
  add(key: string): boolean {
    const shard = this.#getShard(key);
    return shard.size < shard.add(toSetEntry(key)).size;
  }

  has(key: string): boolean {
    return this.#getShard(key).has(toSetEntry(key));
  }

  #getShard(key: string): Set<string | number> {
    const shardIndex = (key.charCodeAt(key.length - 1) ^ key.charCodeAt(key.length >> 1)) & 63;
    return this.#shards.getOrInsertComputed(shardIndex, () => new Set());
  }
}

function toSetEntry(key: string): string | number {
  const integer = Number(key) | 0;
  return String(integer) === key ? integer : key;
}

/** Finds the row index that pandas or R saves: an unnamed first column, or `PANDAS_INDEX_NAME`. */
export function findIndexColumn({ columns }: Table): Column | undefined {
  const isFirstUnnamed = columns.length > 1 && !columns[0].isNamed && columns[1].isNamed;
  return isFirstUnnamed ? columns[0] : columns.find(({ name }) => name === PANDAS_INDEX_NAME);
}

/** Finds the column that `option` names, or else the column with a default key name. */
export async function findKeyColumn(table: Table, option: KeyOption): Promise<Column | undefined> {
  if (option === false) return undefined;
  if (option === undefined) return findDefaultColumn(table, KEY_NAMES, '--key');
  return (await findNamedColumns(table, [option], '--key'))[0];
}

/** Returns `undefined` if `table` has no index column, or if one of its values is empty, repeated or in `seenKeys`. */
export async function readRowIndex(table: Table, seenKeys: KeySet = new KeySet()): Promise<RowIndex | undefined> {
  const column = findIndexColumn(table);
  if (!column) return undefined;
  const columnIndex = table.columns.indexOf(column);
  let rowCount = 0;
  let firstRowNumber: number | undefined;
  for await (const batch of table.readRows()) {
    for (const { cells } of batch) {
      const key = readNameCell(cells[columnIndex], column);
      if (key === '' || !seenKeys.add(key)) return undefined;
      if (rowCount === 0 && (key === '0' || key === '1')) firstRowNumber = Number(key);
      if (firstRowNumber !== undefined && key !== String(firstRowNumber + rowCount)) firstRowNumber = undefined;
      rowCount++;
    }
  }
  return { column, rowCount, firstRowNumber };
}

/** Returns those of `columns` that have a distinct value in each of at least two rows. It stops reading when none is left. */
export async function findDistinctColumns(table: Table, columns: readonly Column[]): Promise<Column[]> {
  let candidates = columns.map((column) => ({ column, index: table.columns.indexOf(column), values: new KeySet() }));
  let rowCount = 0;
  for await (const batch of table.readRows()) {
    rowCount += batch.length;
    candidates = candidates.filter(({ column, index, values }) =>
      batch.every(({ cells }) => {
        const value = readComparableCell(cells[index], column);
        return value !== '' && values.add(value);
      }),
    );
    if (candidates.length === 0) break;
  }
  return rowCount > 1 ? candidates.map(({ column }) => column) : [];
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

// Maps columns to label schemes and runs.
import { createBadInputError, quoteText } from '../common/errors.ts';
import { createCellError, readNameCell, readNameListCell } from './cells.ts';
import { findNamedColumns, hasName, LABEL_NAMES, normalizeName } from './columns.ts';
import type { Column, Table } from './table.ts';

/** The source of a label scheme or a run: one column, or one indicator column for each label. */
export interface GroupingSource {
  name: string;
  columns: Column[];
  /** Returns a row's labels or clusters, or `undefined` if the record lacks the field. */
  readNames: (cells: unknown[]) => string[] | undefined;
}

/** A value of `--one-hot SCHEME=COLUMN,COLUMN`. */
export interface OneHotOption {
  scheme: string;
  columns: string[];
}

export function isLabelColumn(column: Column): boolean {
  return column.role === 'labels' || hasName(column, LABEL_NAMES);
}

export function createColumnSource(table: Table, column: Column, name: string, separator?: string): GroupingSource {
  const index = table.columns.indexOf(column);
  return {
    name,
    columns: [column],
    readNames: (cells) =>
      cells[index] === undefined ? undefined : readNameListCell(cells[index], column, table, separator),
  };
}

/** The column's name in lower case, unless a `labels` object or one of `existingNames` determines the spelling. */
export function getSchemeName(column: Column, existingNames: readonly string[] = []): string {
  if (column.role === 'labels' || existingNames.includes(column.name)) return column.name;
  const name = normalizeName(column.name);
  return existingNames.find((existingName) => normalizeName(existingName) === name) ?? name;
}

export async function createOneHotSources(
  table: Table,
  options: readonly OneHotOption[] = [],
): Promise<GroupingSource[]> {
  const sources: GroupingSource[] = [];
  for (const { scheme, columns: columnNames } of options) {
    const columns = [...new Set(await findNamedColumns(table, columnNames, '--one-hot'))];
    const indexes = columns.map((column) => table.columns.indexOf(column));
    const readNames = (cells: unknown[]): string[] =>
      columns.filter((column, index) => readIndicator(cells[indexes[index]], column)).map(({ name }) => name);
    sources.push({ name: scheme, columns, readNames });
  }
  return sources;
}

function readIndicator(cell: unknown, column: Column): boolean {
  const text = readNameCell(cell, column);
  if (/^(1(\.0+)?|true)$/i.test(text)) return true;
  if (/^(0(\.0+)?|false|)$/i.test(text)) return false;
  throw createCellError(column, '0, 1, true or false', cell);
}

/** Returns `sources`, or throws an error that suggests `flag` if two have the same name. */
export function requireDistinctNames(table: Table, sources: GroupingSource[], flag: string): GroupingSource[] {
  const names = new Set<string>();
  for (const { name } of sources) {
    if (names.has(name)) {
      throw createBadInputError(`${table.name} has two columns for ${quoteText(name)}. Select one with ${flag}.`);
    }
    names.add(name);
  }
  return sources;
}

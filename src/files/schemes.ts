// Maps columns to label schemes and runs.
import { createBadInputError, quoteText } from '../common/errors.ts';
import { createCellError, describeNestedField, readNameCell, readNameListCell } from './cells.ts';
import { findNamedColumns, hasName, LABEL_NAMES, normalizeName } from './columns.ts';
import { getListPath } from './field-paths.ts';
import { LabelColumnCheck, parseIndicatorVector, type SeparatorOption } from './label-checks.ts';
import { type Column, InvalidCell, isBlank, isObject, type Table } from './table.ts';

/** The source of a label scheme or a run: one column, or one indicator column for each label. */
export interface GroupingSource {
  name: string;
  columns: Column[];
  /** Returns a row's labels or clusters, or `undefined` if the record lacks the field. */
  readNames: (cells: unknown[]) => string[] | undefined;
  /** Called after the last row. Throws if the column as a whole is invalid. */
  finish?: () => void;
}

/** A value of `--one-hot SCHEME=COLUMN,COLUMN`. */
export interface OneHotOption {
  scheme: string;
  columns: string[];
}

export function isLabelColumn(column: Column): boolean {
  return column.role === 'labels' || hasName(column, LABEL_NAMES);
}

export function createRunSource(table: Table, column: Column, name: string): GroupingSource {
  const index = table.columns.indexOf(column);
  return {
    name,
    columns: [column],
    readNames: (cells) => (cells[index] === undefined ? undefined : readNameListCell(cells[index], column, table)),
  };
}

/** `storedLabels` are those of the existing scheme. Each is one label, whatever it contains. */
export function createLabelSource(
  table: Table,
  column: Column,
  name: string,
  separator: SeparatorOption,
  storedLabels?: Iterable<string>,
): GroupingSource {
  const index = table.columns.indexOf(column);
  // A `labels` object has exact names, and so has the CSV of `documents` until someone edits it for a stored scheme.
  const isExact = column.role === 'labels' && (table.isTyped || !storedLabels);
  const check = new LabelColumnCheck(column, separator ?? (isExact ? false : undefined), storedLabels);
  function readNames(cells: unknown[]): string[] | undefined {
    const cell = cells[index];
    if (cell === undefined) return undefined;
    if (Array.isArray(cell) ? cell.some(isObject) : isObject(cell) && !(cell instanceof InvalidCell)) {
      throw createCellError(
        column,
        'a string or a number',
        [cell].flat().find(isObject),
        describeNestedField('--label', column, cell),
      );
    }
    const names = readNameListCell(cell, column, table, separator);
    check.addCell(cell, names);
    return names;
  }
  return { name, columns: [column], readNames, finish: () => check.finish(table.name) };
}

/** The column's name in lower case, unless a `labels` object or one of `existingNames` determines the spelling. */
export function getSchemeName(column: Column, existingNames: readonly string[] = []): string {
  if (column.role === 'labels' || existingNames.includes(column.name)) return column.name;
  const name = normalizeName(getListPath(column.name) ?? column.name);
  return existingNames.find((existingName) => normalizeName(existingName) === name) ?? name;
}

export async function createOneHotSources(
  table: Table,
  options: readonly OneHotOption[] = [],
): Promise<GroupingSource[]> {
  const sources: GroupingSource[] = [];
  for (const { scheme, columns: columnNames } of options) {
    const vectorColumn = table.columns.find((column) => hasName(column, [normalizeName(scheme)]));
    if (vectorColumn && !table.columns.some((column) => hasName(column, columnNames.map(normalizeName)))) {
      sources.push(createVectorSource(table, vectorColumn, scheme, columnNames));
      continue;
    }
    const columns = [...new Set(await findNamedColumns(table, columnNames, '--one-hot'))];
    const indexes = columns.map((column) => table.columns.indexOf(column));
    const readNames = (cells: unknown[]): string[] =>
      columns.filter((column, index) => readIndicator(cells[indexes[index]], column)).map(({ name }) => name);
    sources.push({ name: scheme, columns, readNames });
  }
  return sources;
}

/** Reads a column of 0/1 vectors that have one item for each of `labels`. */
function createVectorSource(table: Table, column: Column, name: string, labels: readonly string[]): GroupingSource {
  const index = table.columns.indexOf(column);
  function readNames(cells: unknown[]): string[] | undefined {
    const cell = cells[index];
    if (isBlank(cell)) return cell === undefined ? undefined : [];
    const vector = parseIndicatorVector(cell);
    if (vector?.length !== labels.length) {
      throw createCellError(column, `a list of ${labels.length} values 0 or 1, one for each name in --one-hot,`, cell);
    }
    return labels.filter((_, labelIndex) => vector[labelIndex]);
  }
  return { name, columns: [column], readNames };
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

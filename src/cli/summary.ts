// The summary that the import commands print for each file.
import { formatQuotedList, quoteText } from '../common/errors.ts';
import { isIsoDateTime } from '../common/iso-date-time.ts';
import type { Column, Table } from '../files/table.ts';

const MAX_LISTED_COLUMNS = 12;
const MAX_LISTED_NOTES = 20;
/** A number with an optional currency symbol or unit. Accountants write a negative one as `(8.5)` or `8.5-`. */
const NUMBER_WITH_UNIT = /^[-(]?(\p{Sc}\s?)?-?\d[\d.,]*(\s?[%\p{Sc}]|\s\p{L}{1,3})?[-)]?$/u;
const DATE_HEADING = /(^|[^a-z])(date|day|time|created|updated)|日期/i;
/** In March 1973. */
const MIN_EPOCH_SECONDS = 1e8;

type Role = 'key' | 'text' | 'labels' | 'runs' | 'metadata' | 'omitted';

/**
 * Describes a table's format, the columns of each role, and the conversions applied to them.
 * A string in `roles` is printed in place of a list of columns. `extraNotes` adds lines about single columns.
 */
export function describeTable(
  table: Table,
  roles: Partial<Record<Role, readonly Column[] | string>>,
  extraNotes?: (column: Column) => string[],
): string {
  const roleLines = [];
  const noteLines = [];
  for (const [role, columns] of Object.entries(roles)) {
    if (columns.length === 0) continue;
    roleLines.push(`${`${role}:`.padEnd(10)}${typeof columns === 'string' ? columns : formatColumns(columns)}`);
    if (typeof columns === 'string' || role === 'omitted') continue;
    for (const column of columns) {
      const { all = [], names = [], metadata = [] } = column.notes ?? {};
      const roleNotes =
        role === 'metadata' ? [...metadata, ...(extraNotes?.(column) ?? [])] : role === 'text' ? [] : names;
      for (const note of [...all, ...roleNotes]) noteLines.push(`${formatColumns([column])}: ${note}`);
    }
  }
  const omittedNotes = noteLines.splice(MAX_LISTED_NOTES);
  if (omittedNotes.length > 0) noteLines.push(`and ${omittedNotes.length} more notes about columns`);
  const lines = [...roleLines, ...noteLines, ...(table.warnings ?? [])];
  return [`${table.name}: ${table.format}`, ...lines].join('\n  ');
}

export function findUnusedColumns(table: Table, usedColumns: readonly (Column | undefined)[]): Column[] {
  return table.columns.filter(
    (column) => column.isNamed && column.role !== 'revision' && !usedColumns.includes(column),
  );
}

/** Warns about values of a metadata column that filters will not match, given its first number and its first string. */
export function describeMetadataSamples(
  column: Column,
  { number, text }: { number?: number; text?: string },
): string[] {
  const consequence = 'numeric filters do not match strings';
  if (number !== undefined && text !== undefined) {
    return [`contains both numbers (${number}) and strings (${quoteText(text)}); ${consequence}`];
  }
  if (text !== undefined && NUMBER_WITH_UNIT.test(text.normalize('NFKC')) && !column.notes?.metadata.length) {
    return [`values such as ${quoteText(text)} are stored as strings; ${consequence}`];
  }
  if (!DATE_HEADING.test(column.name) || column.isDate || column.notes?.metadata.length) return [];
  if (text !== undefined && /\d\d.+\d\d:\d\d|\d{4}/.test(text) && !isIsoDateTime(text)) {
    return [`values such as ${quoteText(text)} are stored as strings; to read them as dates, pass --date-format`];
  }
  if (number !== undefined && number > MIN_EPOCH_SECONDS) {
    return [`${number} is stored as a number; to read it as a date, pass --date-format with epoch-s or epoch-ms`];
  }
  // Spreadsheets count days from 1900, so this range is the years 1954 to 2119.
  if (number !== undefined && number > 20_000 && number < 80_000) {
    return [`${number} is stored as a number; if it is a spreadsheet's serial date, format the column as dates`];
  }
  return [];
}

/** Warns about labels that are probably misspellings of each other, such as "Fruit" and "fruit.". */
export function describeSimilarLabels(scheme: string, labels: Iterable<string>): string | undefined {
  const similarLabels = Map.groupBy(labels, (label) =>
    label
      .normalize('NFKC')
      .toLowerCase()
      .replace(/\s+/g, ' ')
      .replace(/[.。]$/, ''),
  )
    .values()
    .find((spellings) => spellings.length > 1);
  return (
    similarLabels &&
    `  ${quoteText(scheme)}: ${formatQuotedList(similarLabels)} differ only in case, width or punctuation, but are separate labels`
  );
}

function formatColumns(columns: readonly Column[]): string {
  const names = columns
    .slice(0, MAX_LISTED_COLUMNS)
    .map(({ name, isNamed }) => (isNamed || !/^\d+$/.test(name) ? quoteText(name) : `column ${name}`));
  const omittedCount = columns.length - names.length;
  return names.join(', ') + (omittedCount > 0 ? ` and ${omittedCount} more` : '');
}

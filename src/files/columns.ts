// Finds columns by their default names or by the names in flags.
import { createBadInputError, quoteText, type UserError } from '../common/errors.ts';
import { describeNestedField } from './cells.ts';
import { type Column, drainIterable, isBlank, readFirstItem, type ReadOptions, type Table } from './table.ts';

export const TEXT_NAMES = ['text'];
/** In order of precedence. */
export const KEY_NAMES = ['key', 'id'];
export const LABEL_NAMES = ['label', 'labels', 'category', 'class'];
const DEFAULT_NAMES = [...TEXT_NAMES, ...KEY_NAMES, ...LABEL_NAMES];

export const LINES_FORMAT_HINT = 'If each line is one document, pass --input-format lines.';

const MAX_LISTED_COLUMNS = 40;
const MAX_SAMPLE_LENGTH = 50;

export function normalizeName(name: string): string {
  return name.trim().toLowerCase();
}

/** The normalized default names and the names in flags. */
export function getKnownNames({ expectedNames = [] }: ReadOptions): Set<string> {
  return new Set([...DEFAULT_NAMES, ...expectedNames.map(normalizeName)]);
}

/** Whether a top-level column has one of the normalized `names`. */
export function hasName(column: Column, names: readonly string[]): boolean {
  return column.role !== 'labels' && column.role !== 'metadata' && names.includes(normalizeName(column.name));
}

/** Finds the column with the first of `names` that the table has. `flag` is suggested if the name is ambiguous. */
export async function findDefaultColumn(
  table: Table,
  names: readonly string[],
  flag: string,
): Promise<Column | undefined> {
  for (const name of names) {
    const matches = table.columns.filter((column) => !column.role && hasName(column, [name]));
    if (matches.length > 1) {
      throw await createColumnError(table, `has ${matches.length} columns named ${quoteText(name)}`, flag);
    }
    if (matches.length === 1) return matches[0];
  }
  return undefined;
}

/** Resolves the values of `flag`: by exact name, in any letter case, by column number, or as a nested field's path. */
export async function findNamedColumns(table: Table, names: readonly string[], flag: string): Promise<Column[]> {
  const columns = [];
  for (const name of names) {
    if (name.includes('.') && matchColumns(table, name).length === 0) await table.addNestedColumn?.(name);
    // The field may first appear in a later record.
    if (table.isTyped && matchColumns(table, name).length === 0) await drainIterable(table.readRows());
    const matches = matchColumns(table, name);
    if (matches.length !== 1) {
      const problem = matches.length === 0 ? 'no column' : `${matches.length} columns named`;
      throw await createColumnError(table, `has ${problem} ${quoteText(name)}`, flag);
    }
    columns.push(matches[0]);
  }
  return columns;
}

function matchColumns({ columns }: Table, name: string): Column[] {
  const predicates: ((column: Column, index: number) => boolean)[] = [
    (column) => column.name === name && !column.role,
    (column) => column.name === name,
    (column) => normalizeName(column.name) === normalizeName(name),
    (_, index) => String(index + 1) === name,
  ];
  const matches = predicates.map((predicate) => columns.filter(predicate)).find(({ length }) => length > 0) ?? [];
  return matches.filter(({ role }) => role !== 'revision');
}

/** An error that states `problem`, names the `flag` that selects a column, and lists the columns with a sample value. */
export async function createColumnError(table: Table, problem: string, flag: string): Promise<UserError> {
  const { columns } = table;
  const rows = (await readFirstItem(table.readRows())) ?? [];
  const hints = new Set([`Select with ${flag} COLUMN, by name or number.`]);
  let pathHint: string | undefined;
  const lines = columns.slice(0, MAX_LISTED_COLUMNS).map((column, index) => {
    const sample = rows.map(({ cells }) => cells[index]).find((cell) => !isBlank(cell));
    pathHint ??= describeNestedField(flag, column, sample);
    const json = sample === undefined ? '(empty)' : JSON.stringify(sample);
    const preview = json.length > MAX_SAMPLE_LENGTH ? `${json.slice(0, MAX_SAMPLE_LENGTH)}…` : json;
    return `  ${index + 1}. ${quoteText(column.name)}: ${preview}`;
  });
  if (pathHint) hints.add(pathHint);
  if (columns.length > MAX_LISTED_COLUMNS) lines.push(`  and ${columns.length - MAX_LISTED_COLUMNS} more`);
  if (!table.isTyped && !columns.some((column) => hasName(column, DEFAULT_NAMES))) {
    if (columns.some(({ isNamed }) => isNamed)) hints.add('If the first row is data, add --no-header.');
    if (table.delimiter && flag === '--text') hints.add(LINES_FORMAT_HINT);
  }
  return createBadInputError(`${table.name} ${problem}. ${[...hints].join(' ')} Its columns are:\n${lines.join('\n')}`);
}

import { createBadInputError, formatQuotedList, quoteText } from '../common/errors.ts';
import { describeColumn, formatColumnFlag } from './cells.ts';
import { inferColumnTypes } from './column-types.ts';
import { createColumnError, findNamedColumns, hasName, KEY_NAMES, normalizeName, TEXT_NAMES } from './columns.ts';
import { METADATA_HEADING, NON_RUN_HEADINGS } from './export-csv-format.ts';
import {
  createKeyReader,
  findDistinctColumns,
  findIndexColumn,
  findKeyColumn,
  type KeyOption,
  readRowIndex,
  type RowIndex,
} from './keys.ts';
import type { SeparatorOption } from './label-checks.ts';
import { mapRows } from './map-rows.ts';
import {
  createLabelSource,
  createOneHotSources,
  createRunSource,
  getSchemeName,
  type GroupingSource,
  isLabelColumn,
  type OneHotOption,
  requireDistinctNames,
} from './schemes.ts';
import type { Column, Table } from './table.ts';

/** How the rows of a table are matched to documents. */
interface RowMatching {
  /** Without one, rows are matched by position. */
  keyColumn: Column | undefined;
  /** The index that stands in for a key column. It is `keyColumn`, unless its values are row numbers. */
  index: RowIndex | undefined;
  /** `--no-key` was given. */
  ignoresKeys: boolean;
}

/** The key column of a table, and the columns that contain runs or label schemes. */
export interface GroupingPlan extends RowMatching {
  table: Table;
  kind: 'run' | 'labels';
  groupings: GroupingSource[];
  /** The stored groupings that the import edits in place. */
  editedNames: readonly string[];
}

/** One document's line in the body of the groupings route. */
export interface AssignmentRecord {
  key: string | undefined;
  groups: (string | string[] | null)[];
}

export interface RunOptions {
  key?: KeyOption;
  run?: string[];
  name?: string;
}

export interface LabelOptions {
  key?: KeyOption;
  label?: string[];
  name?: string;
  oneHot?: OneHotOption[];
  labelSeparator?: SeparatorOption;
}

/** Several numbers in one cell, from a file whose columns are aligned with spaces. */
const NUMBER_SEQUENCE = /^-?\d[\d.e+-]*(\s+-?\d[\d.e+-]*)+$/;

/** `appendedRuns` are the stored runs that may be edited. If some columns have their names, only those are selected by default. */
export async function planRuns(
  table: Table,
  options: RunOptions,
  appendedRuns: readonly string[] = [],
): Promise<GroupingPlan> {
  const matching = await planRowMatching(table, options.key);
  const columns = options.run
    ? await findNamedColumns(table, options.run, '--run')
    : findDefaultRunColumns(table, matching.keyColumn, appendedRuns);
  if (!options.run) await rejectDistinctColumns(table, columns, matching, options);
  const { name } = options;
  if (columns.length === 0) throw await createColumnError(table, 'has no column of clusters', '--run');
  if (name !== undefined && columns.length > 1 && columns.some(({ isNamed }) => isNamed)) {
    throw await createColumnError(
      table,
      `has ${columns.length} columns of clusters, but --name names one run`,
      '--run',
    );
  }
  if (name === undefined && columns.length === 1 && !columns[0].isNamed) {
    throw createBadInputError(`The clusters in ${table.name} have no heading. Name the run with --name.`);
  }
  const runs = columns.map((column) =>
    createRunSource(table, column, name && columns.length > 1 ? `${name}-${column.name}` : (name ?? column.name)),
  );
  return {
    table,
    kind: 'run',
    ...matching,
    groupings: requireDistinctNames(table, runs, '--run'),
    editedNames: appendedRuns,
  };
}

function findDefaultRunColumns(table: Table, keyColumn: Column | undefined, appendedRuns: readonly string[]): Column[] {
  const candidates = findCandidateColumns(table, keyColumn);
  const existingColumns = candidates.filter(({ name, role }) => role !== 'labels' && appendedRuns.includes(name));
  if (existingColumns.length > 0) return existingColumns;
  const exportedColumns = candidates.filter(({ role, name }) => role === 'runs' && !NON_RUN_HEADINGS.includes(name));
  if (exportedColumns.length > 0) return exportedColumns;

  const columns = candidates.filter(({ role }) => !role);
  const invalidColumn =
    columns.find(({ fractionSample }) => fractionSample) ??
    columns.find((column) => column.isFreeText || hasName(column, ['document']));
  if (!invalidColumn) return columns;
  const { fractionSample } = invalidColumn;
  const flags = columns
    .filter(({ isInteger }) => isInteger)
    .slice(0, 5)
    .map((column) => formatColumnFlag('--run', column));
  const selection = `the columns of clusters with ${flags.join(' ') || '--run COLUMN'}.`;
  throw createBadInputError(
    `${table.name}: ${describeColumn(invalidColumn)} ` +
      (fractionSample || hasName(invalidColumn, ['document'])
        ? `contains ${fractionSample ? `fractions such as ${fractionSample}` : 'texts'}, not clusters. Select ${selection}`
        : `is a run only with ${formatColumnFlag('--run', invalidColumn)}, because its values look like texts, not clusters. ` +
          `If they are texts, select ${selection}`),
  );
}

/** If no column is named as the key, one whose values are all distinct is more likely the key than a run. */
async function rejectDistinctColumns(
  table: Table,
  columns: readonly Column[],
  { keyColumn, index }: RowMatching,
  { name }: RunOptions,
): Promise<void> {
  const hasNamedKey = keyColumn && !index;
  // The only column is the run if there are keys, or if `--name` refers to it.
  if (hasNamedKey || (columns.length === 1 && (keyColumn || name !== undefined || !columns[0].isNamed))) return;
  const [column] = await findDistinctColumns(table, columns);
  if (!column) return;
  throw createBadInputError(
    `${table.name}: ${describeColumn(column)} has a different value in every row. If these are the documents' keys, ` +
      `pass ${formatColumnFlag('--key', column)}. Otherwise select each column of clusters with --run.`,
  );
}

/** A column that is named after one of `existingSchemes` is selected by default. */
export async function planLabels(
  table: Table,
  options: LabelOptions,
  existingSchemes: readonly string[],
  listStoredLabels?: (scheme: string) => Promise<Iterable<string>>,
): Promise<GroupingPlan> {
  const matching = await planRowMatching(table, options.key);
  const { keyColumn } = matching;
  if (!keyColumn && !matching.index && !matching.ignoresKeys) {
    const problem = 'has no key column (if it has one row for each document, in corpus order, pass --no-key)';
    throw await createColumnError(table, problem, '--key');
  }
  const oneHotSources = await createOneHotSources(table, options.oneHot);
  const oneHotColumns = oneHotSources.flatMap(({ columns }) => columns);
  const candidates = findCandidateColumns(table, keyColumn).filter((column) => !oneHotColumns.includes(column));
  let columns = options.label
    ? await findNamedColumns(table, options.label, '--label')
    : candidates.filter((column) => isLabelColumn(column) || hasName(column, existingSchemes.map(normalizeName)));
  if (columns.length + oneHotSources.length === 0) {
    if (candidates.length !== 1 || candidates[0].role) {
      throw await createColumnError(
        table,
        'has no column with a default label name or the name of a scheme',
        '--label',
      );
    }
    columns = candidates;
  }
  if (options.name !== undefined && columns.length !== 1) {
    const problem = `has ${columns.length} columns of labels, but --name names one scheme`;
    throw await createColumnError(table, problem, '--label');
  }
  const sources = await Array.fromAsync(columns, async (column) => {
    const name =
      options.name ??
      (column.isNamed ? getSchemeName(column, existingSchemes) : `${table.columns.indexOf(column) + 1}`);
    const storedLabels = existingSchemes.includes(name) ? await listStoredLabels?.(name) : undefined;
    return createLabelSource(table, column, name, options.labelSeparator, storedLabels);
  });
  const groupings = requireDistinctNames(table, [...sources, ...oneHotSources], '--label');
  return { table, kind: 'labels', ...matching, groupings, editedNames: existingSchemes };
}

async function planRowMatching(table: Table, option: KeyOption): Promise<RowMatching> {
  // The request lists the groupings before the first row, so every column must be known.
  await inferColumnTypes(table);
  const namedColumn = await findKeyColumn(table, option);
  const index = namedColumn || option === false ? undefined : await readRowIndex(table);
  const keyColumn = namedColumn ?? (index?.firstRowNumber === undefined ? index?.column : undefined);
  return { keyColumn, index, ignoresKeys: option === false };
}

/** The columns that can contain a grouping. Unnamed columns qualify only if no column has a heading. */
function findCandidateColumns(table: Table, keyColumn: Column | undefined): Column[] {
  const otherColumns = table.columns.filter((column) => column !== keyColumn && column.role !== 'revision');
  if (!table.columns.some(({ isNamed }) => isNamed)) return otherColumns;
  const indexColumn = findIndexColumn(table);
  return otherColumns.filter(
    (column) =>
      column.isNamed &&
      column !== indexColumn &&
      column.name !== METADATA_HEADING &&
      (column.role || !hasName(column, [...TEXT_NAMES, ...KEY_NAMES])),
  );
}

/** Converts the rows of any format to assignments. */
export function readAssignments(plan: GroupingPlan): AsyncGenerator<AssignmentRecord[]> {
  const { table, keyColumn, kind, groupings, editedNames } = plan;
  const readKey = keyColumn && createKeyReader(table, keyColumn);
  const isSingleColumn = table.columns.length === 1;
  const readRow = (cells: unknown[]): AssignmentRecord => ({
    key: readKey?.(cells),
    groups: groupings.map(({ name, columns: [column], readNames }) => {
      const recordNames = readNames(cells);
      // A misspelled or omitted field must not delete stored assignments.
      if (!recordNames && table.isTyped && editedNames.includes(name)) {
        throw createBadInputError(
          `the field ${quoteText(column.name)} is missing. To remove the document from ${quoteText(name)}, use null.`,
        );
      }
      const names = recordNames ?? [];
      if (kind === 'labels') return names.length > 1 ? names : (names[0] ?? null);
      if (names.length > 1 || (isSingleColumn && NUMBER_SEQUENCE.test(names[0]))) {
        const advice = isSingleColumn ? ' Separate columns with a comma, a tab or a single space.' : '';
        const problem = `expected one cluster in ${describeColumn(column)}, but found ${formatQuotedList(names)}.`;
        throw createBadInputError(problem + advice);
      }
      return names[0] ?? null;
    }),
  });
  return mapRows(
    table,
    () => readRow,
    () => groupings.forEach(({ finish }) => finish?.()),
  );
}

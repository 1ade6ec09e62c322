import { createBadInputError, quoteText } from '../../common/errors.ts';
import { formatCount, formatInteger } from '../../common/text-format.ts';
import { createCellError, readNameListCell, readTextCell } from '../../files/cells.ts';
import { findNamedColumns } from '../../files/columns.ts';
import { unescapeFormula } from '../../files/export-csv-format.ts';
import { mapRows } from '../../files/map-rows.ts';
import { openTable } from '../../files/open-table.ts';
import { readRevisionId } from '../../files/revision-column.ts';
import type { Table } from '../../files/table.ts';
import { getCorpusPath } from '../client.ts';
import { connectToServer, type ConnectOptions } from '../connect.ts';
import { requireCorpus, requireGrouping } from '../corpus.ts';
import {
  describeBase,
  describeEdits,
  type EditFlags,
  type EditResult,
  formatEditQuery,
  locateConflicts,
} from '../edits.ts';
import { type FileFlags, InputReader, locateServerError, toJsonLines } from '../input-reader.ts';
import { printLine } from '../terminal.ts';

interface ImportTitlesOptions extends ConnectOptions, FileFlags, EditFlags {
  run: string;
  cluster: string;
  title: string;
}

interface TitleRecord {
  group: string;
  title: string | null;
}

export async function importTitles(corpus: string, file: string, options: ImportTitlesOptions): Promise<void> {
  const { run, dryRun, force, maxChanges } = options;
  const table = await openTable(file, new InputReader(options, [options.cluster, options.title]).options);
  const readRow = await createTitleReader(table, options);
  const records = await readTitles(table, readRow);
  const query = formatEditQuery({ grouping: run, base: await readRevisionId(table), dryRun, force, maxChanges });

  await using connection = await connectToServer(options);
  const { client } = connection;
  requireGrouping(await requireCorpus(client, corpus), run);
  const result = await client
    .upload<EditResult & { base?: string }>('POST', getCorpusPath(corpus, 'titles') + query, [toJsonLines(records)])
    .catch(async (error: unknown) => {
      throw await locateServerError(await locateConflicts(error, table, (cells) => readRow(cells).group), [table], 0);
    });

  if (dryRun) printLine('Dry run: stored nothing. The import would have this result:');
  const counts = `${quoteText(run)}: set ${formatCount(result.changed, 'title')}, cleared ${formatInteger(result.removed)}.`;
  printLine([...describeBase(result.base), counts, ...describeEdits(result)].join('\n'));
}

async function createTitleReader(
  table: Table,
  options: ImportTitlesOptions,
): Promise<(cells: unknown[]) => TitleRecord> {
  const [nameColumn] = await findNamedColumns(table, [options.cluster], '--cluster');
  const [titleColumn] = await findNamedColumns(table, [options.title], '--title');
  const [nameIndex, titleIndex] = [nameColumn, titleColumn].map((column) => table.columns.indexOf(column));
  const unescapeCell = (cell: unknown): unknown =>
    typeof cell === 'string' && !table.isTyped ? unescapeFormula(cell) : cell;
  return (cells) => {
    const names = readNameListCell(unescapeCell(cells[nameIndex]), nameColumn, table);
    if (names.length !== 1) throw createCellError(nameColumn, 'one cluster', cells[nameIndex] ?? '');
    // A misspelled or omitted field must not delete a stored title.
    if (table.isTyped && cells[titleIndex] === undefined) {
      throw createBadInputError(`the field ${quoteText(titleColumn.name)} is missing. To clear a title, use null.`);
    }
    return { group: names[0], title: readTextCell(unescapeCell(cells[titleIndex]), titleColumn).trim() || null };
  };
}

async function readTitles(table: Table, readRow: (cells: unknown[]) => TitleRecord): Promise<TitleRecord[]> {
  const groups = new Set<string>();
  function readDistinctRow(cells: unknown[]): TitleRecord {
    const record = readRow(cells);
    if (groups.has(record.group)) throw createBadInputError(`duplicate cluster ${quoteText(record.group)}.`);
    groups.add(record.group);
    return record;
  }
  return (await Array.fromAsync(mapRows(table, () => readDistinctRow))).flat();
}

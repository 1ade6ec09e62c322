import { createBadInputError, quoteText } from '../../common/errors.ts';
import { formatCount, formatInteger } from '../../common/text-format.ts';
import { createCellError, readNameListCell, readTextCell } from '../../files/cells.ts';
import { findNamedColumns } from '../../files/columns.ts';
import { unescapeFormula } from '../../files/export-csv-format.ts';
import { mapRows } from '../../files/map-rows.ts';
import { openTable } from '../../files/open-table.ts';
import { drainIterable, type Table } from '../../files/table.ts';
import { connectToServer, type ConnectOptions } from '../connect.ts';
import { listGroups, requireCorpus, requireGrouping } from '../corpus.ts';
import { SetTitlesDocument } from '../generated/operations.ts';
import { type FileFlags, InputReader } from '../input-reader.ts';
import { printLine } from '../terminal.ts';

interface ImportTitlesOptions extends ConnectOptions, FileFlags {
  run: string;
  cluster: string;
  title: string;
}

type Titles = Map<string, string | null>;

export async function importTitles(corpus: string, file: string, options: ImportTitlesOptions): Promise<void> {
  const { run } = options;
  const table = await openTable(file, new InputReader(options, [options.cluster, options.title]).options);

  await using connection = await connectToServer(options);
  const { client } = connection;
  requireGrouping(await requireCorpus(client, corpus), run);
  const storedTitles: Titles = new Map((await listGroups(client, corpus, run)).map(({ name, title }) => [name, title]));
  const changes = [...(await readTitles(table, storedTitles, options))].filter(
    ([name, title]) => title !== storedTitles.get(name),
  );
  const groups = changes.map(([name]) => name);
  const titles = changes.map(([, title]) => title);
  if (changes.length > 0) await client.graphql(SetTitlesDocument, { corpus, grouping: run, groups, titles });

  const clearedCount = titles.filter((title) => title === null).length;
  const setCount = titles.length - clearedCount;
  printLine(`${quoteText(run)}: set ${formatCount(setCount, 'title')}, cleared ${formatInteger(clearedCount)}.`);
}

/** Returns the title of each cluster in `table`. Throws on a cluster that is repeated or not in `storedTitles`. */
async function readTitles(table: Table, storedTitles: Titles, options: ImportTitlesOptions): Promise<Titles> {
  const [nameColumn] = await findNamedColumns(table, [options.cluster], '--cluster');
  const [titleColumn] = await findNamedColumns(table, [options.title], '--title');
  const [nameIndex, titleIndex] = [nameColumn, titleColumn].map((column) => table.columns.indexOf(column));
  const unescapeCell = (cell: unknown): unknown =>
    typeof cell === 'string' && !table.isTyped ? unescapeFormula(cell) : cell;

  const titles: Titles = new Map();
  const readRow = (cells: unknown[]): void => {
    const names = readNameListCell(unescapeCell(cells[nameIndex]), nameColumn, table, undefined);
    if (names.length !== 1) throw createCellError(nameColumn, 'one cluster', cells[nameIndex] ?? '');
    const [name] = names;
    if (!storedTitles.has(name)) {
      throw createBadInputError(`${quoteText(options.run)} has no cluster ${quoteText(name)}.`);
    }
    if (titles.has(name)) throw createBadInputError(`duplicate cluster ${quoteText(name)}.`);
    titles.set(name, readTextCell(unescapeCell(cells[titleIndex]), titleColumn).trim() || null);
  };
  await drainIterable(mapRows(table, () => readRow));
  return titles;
}

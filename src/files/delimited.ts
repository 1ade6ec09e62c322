import { quoteText, UserError } from '../common/errors.ts';
import { LINES_FORMAT_HINT } from './columns.ts';
import { type DelimitedSource, detectDelimiter, detectLayout, type Layout } from './delimited-layout.ts';
import { type Dialect, parseRows, QuotingError } from './delimited-rows.ts';
import { createGridTable } from './grid.ts';
import type { Input } from './input.ts';
import { createRowError, drainIterable, type ReadOptions, type Row, type Table } from './table.ts';
import { readText } from './text.ts';

/** Called during the first pass for each cell that contains a line break. */
type MultilineCellHandler = (cell: string, rowNumber: number, columnIndex: number) => void;

export async function readDelimited(input: Input, head: string, options: ReadOptions): Promise<Table> {
  const source = { input, head, options };
  const delimiter = options.delimiter ?? (await detectDelimiter(source));
  const isQuotingOptional = delimiter === '\t' && options.quote === undefined;
  const readUnquoted = (): Promise<Table> => readWithDialect(source, { delimiter, quoting: 'off' });
  if (options.quote === false) return readUnquoted();

  let multilineRowNumber: number | undefined;
  let mayContainRows = false;
  const table = await readWithDialect(
    source,
    { delimiter, quoting: 'strict' },
    isQuotingOptional
      ? (cell, rowNumber) => {
          multilineRowNumber ??= rowNumber;
          mayContainRows ||= cell.includes('\t');
        }
      : undefined,
  ).catch(returnBadInput);
  if (table instanceof UserError) return readIrregularQuotes(source, delimiter, isQuotingOptional, table);
  if (multilineRowNumber !== undefined && table.columns.length === 1)
    return reportJoinedLines(table, multilineRowNumber);
  // Two stray quotation marks in different rows of a TSV file parse as one cell, but then each line is also a valid row.
  const unquotedTable = mayContainRows ? await readUnquoted().catch(returnBadInput) : table;
  return unquotedTable instanceof UserError ? table : unquotedTable;
}

/** Reads a file that failed to parse as RFC 4180 with `error`. Each failed attempt stops at its first invalid row. */
async function readIrregularQuotes(
  source: DelimitedSource,
  delimiter: string,
  isQuotingOptional: boolean,
  error: UserError,
): Promise<Table> {
  // R quotes its headings.
  if (source.head.startsWith('"')) {
    const table = await readWithDialect(source, { delimiter, quoting: 'backslash' }).catch(returnBadInput);
    if (!(table instanceof UserError)) return table;
  }
  if (isQuotingOptional) {
    const table = await readWithDialect(source, { delimiter, quoting: 'off' }).catch(returnBadInput);
    // Without quoting, any row with a line break fails, so the first error is more precise unless it is about quoting.
    if (table instanceof UserError) throw error instanceof QuotingError ? table : error;
    return table;
  }
  if (!(error instanceof QuotingError && error.isInsideCell)) throw error;
  // The lenient parser keeps the opening quote of an incorrectly closed cell. If that cell also contains a line break,
  // it has consumed other rows.
  return readWithDialect(source, { delimiter, quoting: 'lenient' }, (cell, rowNumber, columnIndex) => {
    if (cell.startsWith('"'))
      throw new QuotingError(source.input.name, rowNumber, columnIndex, 'CSV_INVALID_CLOSING_QUOTE');
  });
}

function returnBadInput(error: unknown): UserError {
  if (error instanceof UserError && error.code === 'BAD_USER_INPUT') return error;
  throw error;
}

/** In a single column, a multi-line cell cannot be distinguished from two stray quotation marks in plain text. */
function reportJoinedLines(table: Table, rowNumber: number): Table {
  const { name, columns, options } = table;
  const problem = 'quotation marks join several lines into one cell';
  if (!(options.inputFormat === 'csv' || /\.[ct]sv(\.gz)?$/i.test(name) || /^text$/i.test(columns[0].name))) {
    throw createRowError(name, rowNumber, `${problem}. ${LINES_FORMAT_HINT} If the cell is quoted, pass --quote on.`);
  }
  table.warnings!.push(`in row ${rowNumber}, ${problem}; if they are text, pass --quote off`);
  return table;
}

async function readWithDialect(
  source: DelimitedSource,
  dialect: Dialect,
  onMultilineCell?: MultilineCellHandler,
): Promise<Table> {
  const layout = await detectLayout(source, dialect, readText(source.input, source.options));
  if (layout instanceof UserError) throw layout;
  let hasNa = false;
  const table = await createDelimitedTable(source, layout, ({ number, cells }) => {
    hasNa ||= cells.includes('NA');
    if (!onMultilineCell) return;
    for (const [index, cell] of (cells as string[]).entries()) {
      if (cell.includes('\n') || cell.includes('\r')) onMultilineCell(cell, number, index);
    }
  });
  const mayBeFromR = hasNa && layout.header.isHeader && dialect.quoting !== 'off' && source.head.startsWith('"');
  return (mayBeFromR && (await readWithUnquotedNa(source, layout))) || table;
}

/**
 * R quotes every string, so an unquoted `NA` is missing in a column whose heading and other values are all quoted.
 * Returns `undefined` if no column has such a value.
 */
async function readWithUnquotedNa(source: DelimitedSource, layout: Layout): Promise<Table | undefined> {
  const { input, options } = source;
  const naIndexes = new Set<number>();
  const unquotedIndexes = new Set<number>();
  const inspectCell: Dialect['mapCell'] = (cell, index, isQuoted) => {
    if (!isQuoted && cell !== '') (cell === 'NA' ? naIndexes : unquotedIndexes).add(index);
    return cell;
  };
  const dialect = { ...layout.dialect, mapCell: inspectCell };
  await drainIterable(parseRows(input.name, readText(input, options), dialect, options.limits, layout.start));
  const indexes = naIndexes.difference(unquotedIndexes);
  if (indexes.size === 0) return undefined;

  const mapCell: Dialect['mapCell'] = (cell, index, isQuoted) =>
    !isQuoted && cell === 'NA' && indexes.has(index) ? null : cell;
  const table = await createDelimitedTable(source, { ...layout, dialect: { ...dialect, mapCell } });
  for (const index of indexes) table.columns[index]?.notes!.all.push('unquoted NA is read as missing');
  return table;
}

/** Calls `inspectRow` for each row of the first pass. */
async function createDelimitedTable(
  { input, options }: DelimitedSource,
  { dialect, header, start }: Layout,
  inspectRow?: (row: Row) => void,
): Promise<Table> {
  const { name } = input;
  const { delimiter, quoting } = dialect;
  const isSingleColumn = header.row.cells.length === 1;

  async function* readRows(): AsyncGenerator<Row[]> {
    for await (const batch of parseRows(name, readText(input, options), dialect, options.limits, start)) {
      if (inspectRow) batch.forEach(inspectRow);
      yield isSingleColumn ? batch : batch.filter(({ cells }) => cells.length > 1 || cells[0] !== '');
    }
    inspectRow = undefined;
  }

  const structure = isSingleColumn ? 'one column of text' : `text separated by ${quoteText(delimiter)}`;
  const format = `${structure}, ${quoting === 'off' ? 'quotation marks read as text' : 'with quoting'}`;
  return createGridTable({ name, format, options, delimiter, header, readRows });
}

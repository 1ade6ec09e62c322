// Detects the delimiter and the header of a delimited file from its first rows.
import { UserError } from '../common/errors.ts';
import { type DelimitedRow, type Dialect, parseRows, QuotingError, type StartPosition } from './delimited-rows.ts';
import { HEADER_SEARCH_ROW_COUNT, type HeaderLocation, isHeading, locateHeader } from './header.ts';
import type { Input } from './input.ts';
import { EmptyTableError, isBlank, type ReadOptions } from './table.ts';

export interface DelimitedSource {
  input: Input;
  /** The start of the file's text. */
  head: string;
  options: ReadOptions;
}

/** The structure of a file's first rows in one dialect. */
export interface Layout {
  dialect: Dialect;
  header: HeaderLocation;
  start: StartPosition;
  /** The fraction of rows that are as wide as the header; 0 for a single column. */
  regularity: number;
}

/** In tie-breaking order: prose contains commas more often than semicolons, and those more often than tabs. */
const DELIMITERS = ['\t', ';', ','];
const TOKEN = String.raw`(?:"(?:[^"]|(?<=\\)")*"|-?\d[\d.e+-]*|NA|NaN|nan|TRUE|FALSE)`;
/** A row from R's `write.table` or NumPy's `savetxt`. */
const SPACE_SEPARATED_ROW = new RegExp(`^${TOKEN}(?: ${TOKEN})+$`);

/** Selects the delimiter that gives the most known headings, then the most regular rows. A single column gives a tab. */
export async function detectDelimiter(source: DelimitedSource): Promise<string> {
  if (await isSpaceSeparated(source)) return ' ';
  const layouts: Layout[] = [];
  for (const delimiter of DELIMITERS) {
    for (const quoting of [hasBackslashQuotes(source.head) ? 'backslash' : 'lenient', 'off'] as const) {
      if (quoting === 'off' && delimiter !== '\t' && source.options.quote !== false) continue;
      const layout = await detectLayout(source, { delimiter, quoting }, [source.head]);
      if (!(layout instanceof UserError)) layouts.push(layout);
    }
  }
  const best = layouts
    .filter(({ header, regularity }) => header.knownNameCount > 0 || regularity > 0.5)
    .sort((a, b) => b.header.knownNameCount - a.header.knownNameCount || b.regularity - a.regularity)
    .at(0);
  return best?.dialect.delimiter ?? '\t';
}

/** Whether `head` is quoted as by R's `write.table`: a `\"` is followed by text, so it cannot be `""` or end a cell. */
function hasBackslashQuotes(head: string): boolean {
  return head.startsWith('"') && /\\"[^",;\t\r\n]/.test(head);
}

/** Spaces are delimiters only between numbers and quoted strings, so prose is never split. */
async function isSpaceSeparated(source: DelimitedSource): Promise<boolean> {
  const lines = source.head.trim().split(/\r?\n/, 5);
  if (!lines.slice(lines.length > 1 ? 1 : 0).every((line) => SPACE_SEPARATED_ROW.test(line))) return false;
  const layout = await detectLayout(
    source,
    { delimiter: ' ', quoting: hasBackslashQuotes(source.head) ? 'backslash' : 'strict' },
    [source.head],
  );
  return !(layout instanceof UserError) && layout.regularity === 1;
}

/** Parses the first rows of `chunks`. Returns an error, without throwing it, if no row can be parsed in `dialect`. */
export async function detectLayout(
  source: DelimitedSource,
  dialect: Dialect,
  chunks: AsyncIterable<string> | string[],
): Promise<Layout | UserError> {
  const { input, head, options } = source;
  const rows: DelimitedRow[] = [];
  let failure: UserError = new EmptyTableError(input.name);
  try {
    for await (const batch of parseRows(input.name, splitChunks(chunks), dialect, options.limits)) {
      rows.push(...batch.slice(0, HEADER_SEARCH_ROW_COUNT - rows.length));
      if (rows.length === HEADER_SEARCH_ROW_COUNT) break;
    }
  } catch (error) {
    if (!(error instanceof QuotingError)) throw error;
    failure = error;
  }
  if (rows.length === 0) return failure;

  if (isMissingRowNameHeading(source, rows)) rows[0].cells.unshift('');
  const header = locateHeader(rows, options);
  // Only NumPy writes an unquoted number in the first row of a space-separated file, and it writes no header.
  if (dialect.delimiter === ' ' && !head.startsWith('"') && !header.row.cells.some(isHeading)) {
    header.isHeader = options.header ?? false;
  }
  const [, ...otherCells] = header.row.cells as string[];
  const hasSpaces = !otherCells.every(isBlank) && otherCells.every((cell) => cell === '' || cell[0] === ' ');
  if (hasSpaces && header.isHeader && !dialect.hasSpaceAfterDelimiter) {
    return detectLayout(source, { ...dialect, hasSpaceAfterDelimiter: true }, [head]);
  }

  const headerIndex = rows.findIndex((row) => row === header.row);
  const width = header.row.cells.length;
  const regularRows = rows.slice(headerIndex).filter(({ cells }) => width > 1 && cells.length === width);
  const start = { line: headerIndex === 0 ? 1 : rows[headerIndex - 1].lastLine + 1, rowNumber: header.row.number };
  return { dialect, header, start, regularity: regularRows.length / (rows.length - headerIndex) };
}

/** R quotes the headings and the row names, and its header is one cell shorter than every other row. */
function isMissingRowNameHeading({ head, options }: DelimitedSource, [first, ...others]: DelimitedRow[]): boolean {
  return (
    options.header !== false &&
    /^"[^\n]*"\r?\n"/.test(head) &&
    others.length > 0 &&
    others.every(({ cells }) => cells.length === first.cells.length + 1) &&
    // Otherwise the first row is a title, and the second is the header.
    locateHeader([others[0]], options).knownNameCount === 0
  );
}

/** Small chunks let the caller stop after a few rows. */
async function* splitChunks(chunks: AsyncIterable<string> | string[]): AsyncGenerator<string> {
  for await (const chunk of chunks) for (const [part] of chunk.matchAll(/.{1,4096}/gsu)) yield part;
}

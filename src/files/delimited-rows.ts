import { type CsvError, type Options, Parser } from 'csv-parse';
import { UserError } from '../common/errors.ts';
import type { Limits } from '../common/limits.ts';
import { createRowLengthError, formatRowLocation, isBlank, type Row } from './table.ts';

export interface Dialect {
  delimiter: string;
  /**
   * `lenient` also accepts a quotation mark inside an unquoted cell, as in `a 5" disk`. `backslash` is how R's
   * `write.table` quotes: a quotation mark is `\"`, and any other backslash is text.
   */
  quoting: 'strict' | 'lenient' | 'backslash' | 'off';
  hasSpaceAfterDelimiter?: boolean;
  /** Replaces each cell. The parser is several times slower with it. */
  mapCell?: (cell: string, columnIndex: number, isQuoted: boolean) => string | null;
}

/** Where parsing starts: the 1-based line, and the row number to give to the first row. */
export interface StartPosition {
  line: number;
  rowNumber?: number;
}

export interface DelimitedRow extends Row {
  /** The 1-based line on which the row ends. */
  lastLine: number;
}

export class QuotingError extends UserError {
  readonly isInsideCell: boolean;

  constructor(name: string, rowNumber: number, columnIndex: number, code: CsvError['code']) {
    const isInsideCell = code === 'INVALID_OPENING_QUOTE';
    const cause = isInsideCell
      ? `an unquoted cell in column ${columnIndex + 1} contains a quotation mark.`
      : `a quoted cell in column ${columnIndex + 1} is not closed before the next delimiter or the end of the file.`;
    const advice = 'If quotation marks are text, pass --quote off.';
    super('BAD_USER_INPUT', `${formatRowLocation(name, rowNumber)}: ${cause} ${advice}`);
    this.isInsideCell = isInsideCell;
  }
}

/** Collects rows with their numbers. The parser's `info` option would copy its whole state for each row. */
class RowParser extends Parser {
  rows: DelimitedRow[] = [];

  get rowNumber(): number {
    return this.info.records + this.info.empty_lines;
  }

  override push(cells: (string | null)[] | null): boolean {
    // In a single-column file, `""` on its own line is an empty cell, not an empty row.
    if (cells && (cells.some((cell) => cell === null || !isBlank(cell)) || (cells.length === 1 && cells[0] === ''))) {
      this.rows.push({ number: this.rowNumber, cells, lastLine: this.info.lines });
    }
    return true;
  }
}

/**
 * Yields the non-empty rows in batches. Use `start` to skip title rows: the parser creates an Error for each row whose
 * width differs from that of its first row, which makes it ten times slower.
 */
export async function* parseRows(
  name: string,
  chunks: AsyncIterable<string>,
  dialect: Dialect,
  limits: Limits,
  start: StartPosition = { line: 1 },
): AsyncGenerator<DelimitedRow[]> {
  const parser = new RowParser({
    ...toParserOptions(dialect),
    from_line: start.line,
    max_record_size: limits.rowCharacters,
  });
  // Errors are received through the callbacks of `write` and `end`.
  parser.on('error', () => {});
  let rowOffset = start.rowNumber === undefined ? 0 : undefined;

  async function* parseChunk(chunk?: string): AsyncGenerator<DelimitedRow[]> {
    const error = await new Promise<unknown>((resolve) =>
      chunk === undefined ? parser.end(resolve) : parser.write(chunk, resolve),
    );
    const rows = parser.rows.splice(0);
    if (rows.length > 0) rowOffset ??= start.rowNumber! - rows[0].number;
    for (const row of rows) row.number += rowOffset!;
    yield rows;
    if (!error) return;
    const { code, index } = error as CsvError;
    const rowNumber = rowOffset === undefined ? start.rowNumber! : parser.rowNumber + rowOffset + 1;
    if (code === 'CSV_MAX_RECORD_SIZE') throw createRowLengthError(name, rowNumber, limits);
    throw code?.includes('QUOTE') ? new QuotingError(name, rowNumber, index as number, code) : error;
  }

  for await (const chunk of dialect.quoting === 'backslash' ? doubleEscapedQuotes(chunks) : chunks)
    yield* parseChunk(chunk);
  yield* parseChunk();
}

/** The parser's own `escape` option would also drop the backslashes that are text. */
async function* doubleEscapedQuotes(chunks: AsyncIterable<string>): AsyncGenerator<string> {
  let suffix = '';
  for await (const chunk of chunks) {
    const text = (suffix + chunk).replaceAll('\\"', '""');
    suffix = text.endsWith('\\') ? '\\' : '';
    yield text.slice(0, text.length - suffix.length);
  }
  yield suffix;
}

function toParserOptions({ delimiter, quoting, hasSpaceAfterDelimiter, mapCell }: Dialect): Options {
  return {
    delimiter: hasSpaceAfterDelimiter ? [`${delimiter} `, delimiter] : delimiter,
    record_delimiter: ['\r\n', '\n', '\r'],
    quote: quoting === 'off' ? false : '"',
    relax_quotes: quoting === 'lenient',
    relax_column_count: true,
    skip_empty_lines: true,
    cast: mapCell && ((cell, context) => mapCell(cell, context.index, context.quoting)),
  };
}

import { getBOMEncoding, normalizeEncoding } from '@exodus/bytes/encoding-lite.js';
import { createBadInputError, quoteText } from '../common/errors.ts';
import { type Input, readBytes } from './input.ts';
import { createRowLengthError, type ReadOptions } from './table.ts';

type Decoder = InstanceType<typeof TextDecoder>;

const MIN_HEAD_LENGTH = 2 ** 16;
const ENCODING_HINT = "Pass the file's encoding, such as --encoding gb18030 or --encoding windows-1252.";

/** Names that Python and Windows use, and the Encoding Standard lacks. */
const ENCODING_ALIASES = new Map(
  Object.entries({
    cp932: 'shift_jis',
    cp936: 'gbk',
    cp949: 'euc-kr',
    cp950: 'big5',
    euc_kr: 'euc-kr',
    euc_jp: 'euc-jp',
    'latin-1': 'latin1',
    'utf-8-sig': 'utf-8',
  }),
);

/** Decodes by the byte-order mark, else by `options.encoding`, else as UTF-8. Invalid bytes are an error. */
export async function* readText(input: Input, options: ReadOptions): AsyncGenerator<string> {
  let decoder: Decoder | undefined;
  function decode(bytes?: Buffer): string {
    try {
      return decoder!.decode(bytes, { stream: bytes !== undefined });
    } catch {
      throw createBadInputError(`${input.name} is not valid ${decoder!.encoding.toUpperCase()}. ${ENCODING_HINT}`);
    }
  }
  for await (const bytes of readBytes(input, options)) {
    decoder ??= await createDecoder(getBOMEncoding(bytes) ?? options.encoding ?? 'utf-8');
    yield decode(bytes);
  }
  if (decoder) decode();
}

async function createDecoder(name: string): Promise<Decoder> {
  const encoding = normalizeEncoding(ENCODING_ALIASES.get(name.toLowerCase()) ?? name);
  if (!encoding || encoding === 'replacement') {
    throw createBadInputError(`${quoteText(name)} is not a known encoding. ${ENCODING_HINT}`);
  }
  // Node's decoders of legacy multi-byte encodings lack characters that the Encoding Standard has.
  const library = encoding === 'utf-8' ? globalThis : await import('@exodus/bytes/encoding.js');
  return new library.TextDecoder(encoding, { fatal: true });
}

/** Reads the start of the text, for format detection. */
export async function readHead(input: Input, options: ReadOptions): Promise<string> {
  let head = '';
  for await (const chunk of readText(input, options)) {
    head += chunk;
    if (head.length > MIN_HEAD_LENGTH) break;
  }
  return head;
}

/** Yields batches of lines, each with the number of its first line. Lines end in LF, CRLF or CR. */
export async function* readLines(input: Input, options: ReadOptions): AsyncGenerator<[number, string[]]> {
  let lineNumber = 1;
  let partialLine = '';
  let isAfterCarriageReturn = false;
  for await (let chunk of readText(input, options)) {
    if (isAfterCarriageReturn && chunk.startsWith('\n')) chunk = chunk.slice(1);
    isAfterCarriageReturn = chunk.endsWith('\r');
    const lines = chunk.includes('\r') ? chunk.split(/\r\n?|\n/) : chunk.split('\n');
    lines[0] = partialLine + lines[0];
    partialLine = lines.pop()!;
    if (lines.length > 0) yield [lineNumber, lines];
    lineNumber += lines.length;
    if (partialLine.length > options.limits.rowCharacters) {
      throw createRowLengthError(input.name, lineNumber, options.limits);
    }
  }
  if (partialLine !== '') yield [lineNumber, [partialLine]];
}

/** Yields batches of the non-blank lines, each converted by `convertLine`. */
export async function* mapLines<Item>(
  input: Input,
  options: ReadOptions,
  convertLine: (line: string, lineNumber: number) => Item,
): AsyncGenerator<Item[]> {
  for await (const [firstLineNumber, lines] of readLines(input, options)) {
    const batch = [];
    for (const [index, line] of lines.entries()) {
      if (line.trim() !== '') batch.push(convertLine(line, firstLineNumber + index));
    }
    if (batch.length > 0) yield batch;
  }
}

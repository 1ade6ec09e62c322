import { Tokenizer, TokenizerError, TokenParser, TokenParserError, TokenType } from '@streamparser/json';
import type { Input } from './input.ts';
import { parseJsonNumber } from './numbers.ts';
import { replaceNonFiniteLiterals } from './python-json.ts';
import { createRecordTable, type NumberedValue } from './records.ts';
import { createRowError, createRowLengthError, type ReadOptions, type Table } from './table.ts';
import { readText } from './text.ts';

const MAX_LISTED_KEYS = 1000;

class LosslessTokenizer extends Tokenizer {
  constructor() {
    super();
    // The tokenizer decodes a string in pieces, and its own decoder drops a U+FEFF at the start of each.
    Reflect.get(this, 'bufferedString').decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
  }

  protected override parseNumber(source: string): number {
    return parseJsonNumber(source) as number;
  }
}

function isSyntaxError(error: unknown): error is Error {
  return error instanceof TokenizerError || error instanceof TokenParserError;
}

export function readJsonArray(input: Input, options: ReadOptions): Promise<Table> {
  return createRecordTable(input.name, 'a JSON array', options, async function* () {
    const batch: NumberedValue[] = [];
    let valueCount = 0;
    let pendingLength = 0;
    const tokenizer = new LosslessTokenizer();
    const parser = new TokenParser({ paths: ['$.*'], keepStack: false });
    tokenizer.onToken = (token) => parser.write(token);
    parser.onValue = ({ value }) => batch.push({ number: ++valueCount, value });
    const createSyntaxError = (cause: string): Error =>
      createRowError(input.name, valueCount + 1, `expected one JSON array. ${cause}`);
    try {
      for await (const chunk of replaceNonFiniteLiterals(readText(input, options))) {
        tokenizer.write(chunk);
        pendingLength = batch.length > 0 ? 0 : pendingLength + chunk.length;
        if (pendingLength > options.limits.rowCharacters) {
          throw createRowLengthError(input.name, valueCount + 1, options.limits);
        }
        yield batch.splice(0);
      }
      if (!parser.isEnded) throw createSyntaxError('The file ends before the array is closed.');
      tokenizer.end();
    } catch (error) {
      throw isSyntaxError(error) ? createSyntaxError(error.message) : error;
    }
  });
}

/** Returns the first top-level keys if the file is a single JSON object, without building the object in memory. */
export async function readObjectKeys(input: Input, options: ReadOptions): Promise<string[] | undefined> {
  const keys: string[] = [];
  let depth = 0;
  let rootCount = 0;
  let previousValue: unknown;
  let pendingLength = 0;
  const tokenizer = new Tokenizer();
  tokenizer.onToken = ({ token, value }) => {
    if (depth === 0) rootCount++;
    if (token === TokenType.LEFT_BRACE || token === TokenType.LEFT_BRACKET) depth++;
    if (token === TokenType.RIGHT_BRACE || token === TokenType.RIGHT_BRACKET) depth--;
    if (token === TokenType.COLON && depth === 1 && keys.length < MAX_LISTED_KEYS) keys.push(String(previousValue));
    previousValue = value;
    pendingLength = 0;
  };
  try {
    for await (const chunk of replaceNonFiniteLiterals(readText(input, options))) {
      pendingLength += chunk.length;
      tokenizer.write(chunk);
      if (rootCount > 1 || pendingLength > options.limits.rowCharacters) return undefined;
    }
  } catch (error) {
    if (isSyntaxError(error)) return undefined;
    throw error;
  }
  return depth === 0 && keys.length > 0 ? keys : undefined;
}

import { UserError } from '../common/errors.ts';
import { getKnownNames, normalizeName } from './columns.ts';
import type { Input } from './input.ts';
import { parsePythonJson } from './python-json.ts';
import { createRecordTable, createSingleObjectError, type NumberedValue } from './records.ts';
import { createRowError, isObject, type ReadOptions, type Table } from './table.ts';
import { mapLines } from './text.ts';

export async function readJsonLines(input: Input, options: ReadOptions): Promise<Table> {
  function parseLine(line: string, number: number): NumberedValue {
    try {
      return { number, value: parsePythonJson(line) };
    } catch (error) {
      if (!(error instanceof UserError) && (error as Error).name !== 'SyntaxError') throw error;
      throw createRowError(input.name, number, `expected one JSON value on each line. ${(error as Error).message}`);
    }
  }
  const readValues = (): AsyncGenerator<NumberedValue[]> => mapLines(input, options, parseLine);

  const firstValues: unknown[] = [];
  try {
    for await (const batch of readValues())
      if (firstValues.push(...batch.slice(0, 2).map(({ value }) => value)) > 1) break;
  } catch (error) {
    // The file may be one object that is formatted over several lines.
    const keys = error instanceof UserError && (await (await import('./json-array.ts')).readObjectKeys(input, options));
    throw keys ? createSingleObjectError(input.name, keys) : error;
  }
  const [value] = firstValues;
  if (firstValues.length === 1 && isObject(value) && !isRecord(value, options)) {
    throw createSingleObjectError(input.name, Object.keys(value));
  }
  return createRecordTable(input.name, 'JSON Lines', options, readValues);
}

/** Distinguishes a file's only record from an object that wraps columns or lists of records. */
function isRecord(object: Record<string, unknown>, options: ReadOptions): boolean {
  const knownNames = getKnownNames(options);
  const scalarFields = Object.keys(object).filter((field) => typeof object[field] !== 'object' || !object[field]);
  return (
    scalarFields.length === Object.keys(object).length ||
    scalarFields.some((field) => knownNames.has(normalizeName(field))) ||
    knownNames.values().some((name) => name.includes('.'))
  );
}

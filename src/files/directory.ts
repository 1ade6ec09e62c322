import { readdirSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { text } from 'node:stream/consumers';
import { createBadInputError } from '../common/errors.ts';
import { toFileError } from './file-error.ts';
import { openInput } from './input.ts';
import { readPartitions, type TableOpener } from './partitions.ts';
import type { ReadOptions, Row, Table } from './table.ts';
import { readText } from './text.ts';

const MAX_OPEN_FILES = 32;
const TABLE_EXTENSION = /\.(([ct]sv|jsonl?|ndjson)(\.gz)?|parquet|xlsx)$/i;

/** Reads a directory of table files as one table, and any other directory as one document for each file. */
export async function readDirectory(directory: string, options: ReadOptions, openTable: TableOpener): Promise<Table> {
  const paths = listFiles(directory);
  // Spark and Hive write markers such as _SUCCESS and directories such as _temporary.
  const dataPaths = paths.filter((path) => !path.some((name) => name.startsWith('_') && !name.includes('=')));
  const isTableFile = (path: string[]): boolean => TABLE_EXTENSION.test(path.at(-1)!);
  const tablePaths = dataPaths.filter(isTableFile);
  const isPartitioned = tablePaths.length > 0 && dataPaths.every((path) => path.length === 1 || isTableFile(path));
  const table = isPartitioned
    ? await readPartitions(directory, tablePaths, options, openTable)
    : readTextFiles(
        directory,
        paths.filter((path) => path.length > 1),
        options,
      );
  const skippedCount = isPartitioned
    ? dataPaths.length - tablePaths.length
    : paths.filter((path) => path.length === 1).length;
  if (skippedCount > 0) table.format += `, other files skipped: ${skippedCount}`;
  return table;
}

/** Each file is a document. Its relative path is the key, and its top-level directory is the label. */
function readTextFiles(directory: string, paths: string[][], options: ReadOptions): Table {
  if (paths.length === 0) {
    throw createBadInputError(
      `Expected ${directory} to contain table files, or one subdirectory of text files for each label, but found neither.`,
    );
  }
  const fileOptions = { ...options, onProgress: undefined };
  const locateRow = (rowNumber: number): string => join(directory, ...paths[rowNumber - 1]);

  async function readRow(path: string[], number: number): Promise<Row> {
    const content = await text(readText(await openInput(locateRow(number)), fileOptions));
    return { number, cells: [path.join('/'), content, path[0]] };
  }

  return {
    name: directory,
    format: 'a subdirectory of text files for each label',
    columns: ['key', 'text', 'label'].map((name) => ({ name, isNamed: true })),
    isTyped: true,
    hasColumnTypes: true,
    options,
    locateRow,
    async *readRows() {
      for (let start = 0; start < paths.length; start += MAX_OPEN_FILES) {
        const batch = paths.slice(start, start + MAX_OPEN_FILES);
        yield await Promise.all(batch.map((path, offset) => readRow(path, start + offset + 1)));
        options.onProgress?.(directory, (start + batch.length) / paths.length);
      }
    },
  };
}

/** Lists the relative paths of all files that are not hidden, sorted, and split into segments. */
function listFiles(directory: string): string[][] {
  try {
    return readdirSync(directory, { recursive: true, encoding: 'utf8' })
      .sort()
      .map((path) => path.split(sep))
      .filter((path) => !path.some((name) => name.startsWith('.')) && statSync(join(directory, ...path)).isFile());
  } catch (error) {
    throw toFileError(`Cannot read ${(error as NodeJS.ErrnoException).path ?? directory}`, error);
  }
}

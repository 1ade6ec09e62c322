// A data set that Spark, DuckDB or Arrow wrote as several files, possibly in `column=value` directories.
import { join } from 'node:path';
import { unescape } from 'node:querystring';
import { createBadInputError } from '../common/errors.ts';
import { formatCount } from '../common/text-format.ts';
import { inferColumnTypes } from './column-types.ts';
import { parsePlainNumber } from './numbers.ts';
import { type Column, EmptyTableError, type ReadOptions, type Row, type Table } from './table.ts';

export type TableOpener = (path: string, options: ReadOptions) => Promise<Table>;

interface Partition {
  table: Table;
  /** The column names and values in the file's path. */
  pathValues: [name: string, value: string | null][];
}

/** A row's number is `partitionIndex * PARTITION_STRIDE + ` its number within the file. */
const PARTITION_STRIDE = 2 ** 32;
const HIVE_NULL = '__HIVE_DEFAULT_PARTITION__';

/** Concatenates the files at `paths`, matching their columns by name. */
export async function readPartitions(
  directory: string,
  paths: string[][],
  options: ReadOptions,
  openTable: TableOpener,
): Promise<Table> {
  const partitions = await openPartitions(directory, paths, options, openTable);
  const { isTyped, format, delimiter } = partitions[0].table;
  const otherFormat = partitions.find(({ table }) => table.isTyped !== isTyped)?.table;
  if (otherFormat) {
    throw createBadInputError(
      `Expected the files in ${directory} to have one format, but found ${partitions[0].table.name} and ${otherFormat.name}.`,
    );
  }

  const columns: Column[] = [];
  const columnIndexes = new Map<string, number>();
  function getColumnIndexes(sourceColumns: readonly Column[]): number[] {
    const occurrences = new Map<string, number>();
    return sourceColumns.map(({ name, isNamed, role }) => {
      const id = `${role}:${name}`;
      occurrences.set(id, (occurrences.get(id) ?? 0) + 1);
      return columnIndexes.getOrInsertComputed(
        `${occurrences.get(id)}:${id}`,
        () => columns.push({ name, isNamed, role }) - 1,
      );
    });
  }
  const getPathIndexes = ({ pathValues }: Partition): number[] =>
    getColumnIndexes(pathValues.map(([name]) => ({ name, isNamed: true })));
  for (const partition of partitions) {
    getColumnIndexes(partition.table.columns);
    getPathIndexes(partition);
  }

  async function* readRows(): AsyncGenerator<Row[]> {
    for (const [partitionIndex, partition] of partitions.entries()) {
      const pathCells: unknown[] = [];
      for (const [index, columnIndex] of getPathIndexes(partition).entries()) {
        const value = partition.pathValues[index][1];
        const number = isTyped && value ? parsePlainNumber(value) : undefined;
        pathCells[columnIndex] = String(number) === value ? number : value;
      }
      for await (const batch of partition.table.readRows()) {
        const indexes = getColumnIndexes(partition.table.columns);
        yield batch.map((row) => {
          const cells = pathCells.slice();
          for (const [index, columnIndex] of indexes.entries()) {
            if (row.cells[index] !== undefined) cells[columnIndex] = row.cells[index];
          }
          return { number: partitionIndex * PARTITION_STRIDE + row.number, cells };
        });
      }
    }
  }

  const table: Table = {
    name: directory,
    format: `${formatCount(partitions.length, 'file')} of ${format}`,
    columns,
    isTyped,
    options,
    delimiter,
    warnings: partitions.flatMap(({ table: { name, warnings = [] } }) =>
      warnings.map((warning) => `${name}: ${warning}`),
    ),
    readRows,
    async addNestedColumn(path) {
      for (const partition of partitions) {
        await partition.table.addNestedColumn?.(path);
        getColumnIndexes(partition.table.columns);
      }
      if (isTyped) table.hasColumnTypes = false;
    },
    locateRow: (rowNumber) =>
      partitions[Math.floor(rowNumber / PARTITION_STRIDE)].table.locateRow(rowNumber % PARTITION_STRIDE),
  };
  if (!isTyped) await inferColumnTypes(table);
  return table;
}

/** Skips empty files, which Spark writes for empty partitions. */
async function openPartitions(
  directory: string,
  paths: string[][],
  options: ReadOptions,
  openTable: TableOpener,
): Promise<Partition[]> {
  const partitions: Partition[] = [];
  for (const path of paths) {
    const pathValues = path.slice(0, -1).flatMap((segment): Partition['pathValues'] => {
      const [, name, value] = /^([^=]+)=(.*)$/s.exec(segment) ?? [];
      return name ? [[unescape(name), value === HIVE_NULL ? null : unescape(value)]] : [];
    });
    try {
      partitions.push({ table: await openTable(join(directory, ...path), options), pathValues });
    } catch (error) {
      if (!(error instanceof EmptyTableError)) throw error;
    }
  }
  if (partitions.length === 0) throw new EmptyTableError(directory);
  return partitions;
}

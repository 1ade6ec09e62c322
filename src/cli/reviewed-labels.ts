// Reads the files of `mislabels --reviewed`.
import { createBadInputError, quoteText } from '../common/errors.ts';
import { planLabels, readAssignments } from '../files/groupings.ts';
import { openTable } from '../files/open-table.ts';
import type { Table } from '../files/table.ts';
import { type FileFlags, InputReader } from './input-reader.ts';

export function openReviewedTables(options: FileFlags & { reviewed?: string[] }): Promise<Table[]> {
  return Array.fromAsync(options.reviewed ?? [], (path) => openTable(path, new InputReader(options).options));
}

/** Returns, for each document key in `tables`, the labels of `scheme` that they show for it. */
export async function readReviewedLabels(tables: Table[], scheme: string): Promise<Map<string, Set<string>>> {
  const labelsByKey = new Map<string, Set<string>>();
  for (const table of tables) {
    const headings = table.columns.map(({ name }) => name);
    if (!headings.includes('key') || !headings.includes(scheme)) {
      throw createBadInputError(
        `Expected --reviewed ${table.name} to have the columns "key" and ${quoteText(scheme)}, as mislabels writes them.`,
      );
    }
    for await (const records of readAssignments(
      await planLabels(table, { label: [scheme], labelSeparator: false }, [scheme]),
    )) {
      for (const { key, groups } of records) {
        for (const label of [groups[0] ?? []].flat()) labelsByKey.getOrInsert(key!, new Set()).add(label);
      }
    }
  }
  return labelsByKey;
}

import { createBadInputError, quoteText } from '../common/errors.ts';
import { readComparableCell } from './cells.ts';
import { REVISION_HEADING } from './export-csv-format.ts';
import type { Table } from './table.ts';

/** Returns the revision id that `table` was written from, if it has one. A row that someone added may lack it. */
export async function readRevisionId(table: Table): Promise<string | undefined> {
  const columns = [...table.columns.entries()].filter(([, { role }]) => role === 'revision');
  if (columns.length === 0) return undefined;
  let revisionId: string | undefined;
  for await (const batch of table.readRows()) {
    for (const { number, cells } of batch) {
      for (const [index, column] of columns) {
        const value = readComparableCell(cells[index], column);
        revisionId ||= value;
        if (value === '' || value === revisionId) continue;
        throw createBadInputError(
          `${table.locateRow(number)}: expected ${quoteText(revisionId)} in column ${quoteText(REVISION_HEADING)}, as in the ` +
            `rows above, but found ${quoteText(value)}. Import each sheet separately, or delete the column to apply every cell.`,
        );
      }
    }
  }
  return revisionId || undefined;
}

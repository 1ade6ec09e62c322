import { quoteText, UserError } from '../common/errors.ts';
import { describeColumn } from './cells.ts';
import { dependsOnColumnTypes, inferColumnTypes } from './column-types.ts';
import type { Table } from './table.ts';

/**
 * Converts a table's rows in batches. `createReader` is called again whenever the table has gained a column. `finish`
 * is called after the last row, for the checks that depend on all rows.
 */
export async function* mapRows<Item>(
  table: Table,
  createReader: () => (cells: unknown[], rowNumber: number) => Item,
  finish?: () => void,
): AsyncGenerator<Item[]> {
  let columnCount = table.columns.length;
  let readRow = createReader();
  for await (const batch of table.readRows()) {
    if (!table.hasColumnTypes && dependsOnColumnTypes(table, batch)) await inferColumnTypes(table);
    if (table.columns.length > columnCount) [columnCount, readRow] = [table.columns.length, createReader()];
    yield batch.map(({ number, cells }) => {
      try {
        return readRow(cells, number);
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        throw new UserError(error.code, `${table.locateRow(number)}: ${error.message}`);
      }
    });
  }
  finish?.();
}

/**
 * Prefixes `error` with the location of the row at `rowIndex` in the concatenation of `tables`, and with the column
 * whose value it quotes. The tables are read again, so that an import need not retain its rows.
 */
export async function locateError(error: UserError, tables: readonly Table[], rowIndex: number): Promise<unknown> {
  for (const table of tables) {
    for await (const batch of table.readRows()) {
      const row = batch[rowIndex];
      rowIndex -= batch.length;
      if (!row) continue;
      const quotedColumns = table.columns.filter((_, index) =>
        [row.cells[index]]
          .flat()
          .some(
            (cell) =>
              (typeof cell === 'string' || typeof cell === 'number') &&
              error.message.includes(quoteText(String(cell).trim())),
          ),
      );
      const column = quotedColumns.length === 1 ? `, ${describeColumn(quotedColumns[0])}` : '';
      return new UserError(error.code, `${table.locateRow(row.number)}${column}: ${error.message}`);
    }
  }
  return error;
}

// Recognizes the row of totals at the end of a spreadsheet.
import { parseFormattedNumber } from './numbers.ts';
import { isBlank, type Row } from './table.ts';

const TOTALS_HEADING = /^\s*((grand )?totals?|sum|合计|总计):?\s*$/i;
const RELATIVE_TOLERANCE = 1e-9;

export function isTotalsRow({ cells }: Row): boolean {
  const firstCell = cells.find((cell) => !isBlank(cell));
  return cells.length > 1 && typeof firstCell === 'string' && TOTALS_HEADING.test(firstCell);
}

/** Whether `totalsRow` has only its heading and numbers, one of which is the sum of at least two numbers above it. */
export async function hasColumnSum(totalsRow: Row, batches: AsyncIterable<Row[]>): Promise<boolean> {
  const totals = totalsRow.cells.flatMap((cell, index) => {
    const total = toNumber(cell);
    return total === undefined ? [] : { index, total, sum: 0, addendCount: 0 };
  });
  if (totalsRow.cells.filter((cell) => !isBlank(cell)).length !== totals.length + 1) return false;
  for await (const batch of batches) {
    for (const { number, cells } of batch) {
      for (const column of number < totalsRow.number ? totals : []) {
        const value = toNumber(cells[column.index]) ?? 0;
        column.sum += value;
        if (value !== 0) column.addendCount++;
      }
    }
  }
  return totals.some(
    ({ total, sum, addendCount }) => addendCount > 1 && Math.abs(sum - total) <= RELATIVE_TOLERANCE * Math.abs(total),
  );
}

function toNumber(cell: unknown): number | undefined {
  if (typeof cell !== 'string') return typeof cell === 'number' ? cell : undefined;
  return parseFormattedNumber(cell.trim(), '.') ?? parseFormattedNumber(cell.trim(), ',');
}

import { stringify } from 'csv-stringify/sync';
import { escapeFormula } from './export-csv-format.ts';

export type CsvCell = string | number | null;

/** Without a byte-order mark, Excel reads a CSV file in the system's legacy encoding. */
export function formatCsvHeader(headings: readonly string[]): string {
  return `\ufeff${formatCsvRows([headings])}`;
}

export function formatCsvRows(rows: readonly (readonly CsvCell[])[]): string {
  return stringify(rows as CsvCell[][], { cast: { string: escapeFormula }, quoted_match: /[\r\t;]/ });
}

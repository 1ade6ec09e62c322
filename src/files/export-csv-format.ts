// The conventions of the CSV files that Corpuscope writes, for writing and reading, so that they round-trip.
import { isIntegerText, isMissingNumber, parsePlainNumber, toIntegerDigits } from './numbers.ts';
import type { Column } from './table.ts';

/** In the output of `documents`, label schemes precede this column and runs follow it. */
export const METADATA_HEADING = 'metadata (JSON)';
/** The last column of a sheet for editing. It identifies the revision that the sheet was written from. */
export const REVISION_HEADING = 'corpuscope revision';
/** Columns that follow `METADATA_HEADING` but are not runs. */
export const NON_RUN_HEADINGS = ['tokens', 'clusterTitle'];

/** Leading apostrophes match too, so that escaping is reversible for a text that already looks escaped. */
const FORMULA = /^'*[\t\r\n]|^'*\s*[=+\-@＝＋－＠]/;

/** Prefixes an apostrophe if a spreadsheet would evaluate `text` as a formula. */
export function escapeFormula(text: string): string {
  return FORMULA.test(text) && parsePlainNumber(text) === undefined ? `'${text}` : text;
}

export function unescapeFormula(text: string): string {
  return text.startsWith("'") && FORMULA.test(text) ? text.slice(1) : text;
}

/** Checks only the first column, because users delete others in a spreadsheet. */
export function isExportedCsv(columns: readonly Column[]): boolean {
  return columns[0].name === 'key';
}

/** Sets the role of the revision column, and of the label and run columns if `columns` are those of `documents`. */
export function assignExportRoles(columns: readonly Column[]): void {
  const metadataIndex = columns.findIndex(({ name }) => name === METADATA_HEADING);
  if (metadataIndex >= 0 && isExportedCsv(columns) && columns[1].name === 'text') {
    for (const column of columns.slice(2, metadataIndex)) column.role = 'labels';
    for (const column of columns.slice(metadataIndex + 1)) column.role = 'runs';
  }
  for (const column of columns) if (column.name.toLowerCase() === REVISION_HEADING) column.role = 'revision';
}

/** Formats labels or clusters as one cell: unescaped if an import reads them back unchanged, and otherwise as a JSON list. */
export function formatNames(names: readonly string[], separator: string | undefined): string {
  const isUnambiguous = (name: string): boolean =>
    name === name.trim().normalize() &&
    !/^\[[\s'"\d\]-]/.test(name) &&
    !isMissingNumber(name) &&
    !(isIntegerText(name) && toIntegerDigits(name) !== name) &&
    !(separator && name.includes(separator));
  return (separator || names.length < 2) && names.every(isUnambiguous) ? names.join(separator) : JSON.stringify(names);
}

// The revision column of a CSV for editing. With it, an import applies only the cells that were edited.
import { REVISION_HEADING } from '../files/export-csv-format.ts';
import type { CorpusOutline } from './corpus.ts';
import { type Format, printRows } from './output.ts';

/** Returns the last entry for the `columns` of `printColumns`. Read `corpus` before the rows, so that it is not newer. */
export function getRevisionColumn(format: Format, { revisionId }: CorpusOutline): Record<string, () => string> {
  return format === 'csv' ? { [REVISION_HEADING]: () => revisionId } : {};
}

/** Like `printRows`, with the revision column. */
export function printSheet(
  format: Format,
  corpus: CorpusOutline,
  headings: readonly string[],
  rows: Parameters<typeof printRows>[2],
): Promise<void> {
  const column = getRevisionColumn(format, corpus);
  const cells = Object.values(column).map((getCell) => getCell());
  return printRows(
    format,
    [...headings, ...Object.keys(column)],
    rows.map((row) => [...row, ...cells]),
  );
}

// The revision column of a CSV for editing. With it, an import applies only the cells that were edited.
import { quoteText, UserError } from '../common/errors.ts';
import { REVISION_HEADING } from '../files/export-csv-format.ts';
import type { Client } from './client.ts';
import { type CorpusOutline, requireCorpus, requireGrouping } from './corpus.ts';
import { type Format, printRows } from './output.ts';

/** `corpus` was read before the rows, which have an editable column for each of `groupings`. */
export interface SheetSource {
  client: Client;
  corpus: CorpusOutline;
  groupings: string[];
}

/**
 * Returns the last entry for the `columns` of `printColumns`. Call it after reading the rows. It throws if one of
 * `groupings` has changed since `corpus` was read, because an import would take the changed values for edits.
 */
export async function createRevisionColumn(
  format: Format,
  { client, corpus, groupings }: SheetSource,
): Promise<Record<string, () => string>> {
  if (format !== 'csv') return {};
  const current = await requireCorpus(client, corpus.name);
  for (const name of groupings) {
    if (requireGrouping(current, name).revision === requireGrouping(corpus, name).revision) continue;
    throw new UserError('CONFLICT', `${quoteText(name)} changed while its rows were read. Run the command again.`);
  }
  return { [REVISION_HEADING]: () => corpus.revisionId };
}

/** Like `printRows`, with the revision column. */
export async function printSheet(
  format: Format,
  source: SheetSource,
  headings: readonly string[],
  rows: Parameters<typeof printRows>[2],
): Promise<void> {
  const column = await createRevisionColumn(format, source);
  const cells = Object.values(column).map((getCell) => getCell());
  return printRows(
    format,
    [...headings, ...Object.keys(column)],
    rows.map((row) => [...row, ...cells]),
  );
}

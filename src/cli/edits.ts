// What `import-labels`, `import-runs --append` and `import-titles` share. The server decides which cells were edited.
import { quoteText, UserError } from '../common/errors.ts';
import { formatCount, formatInteger } from '../common/text-format.ts';
import { REVISION_HEADING } from '../files/export-csv-format.ts';
import { KeySet } from '../files/keys.ts';
import { mapRows } from '../files/map-rows.ts';
import type { StoredCorpus } from '../files/stored-corpus.ts';
import { drainIterable, type Table } from '../files/table.ts';

export interface EditFlags {
  dryRun?: boolean;
  force?: boolean;
  maxChanges?: number;
}

type Value = string[] | string | null;

/** The server's summary of the edits to one grouping. `changes` is present in a dry run. */
export interface EditResult {
  changed: number;
  removed: number;
  skipped: number;
  changes?: { key?: string; group?: string; before: Value; after: Value }[];
}

const MAX_LISTED_ROWS = 100;

/** An entry in the server's list of conflicts, with the quoted key or group name. It also matches quoted user text. */
const CONFLICT_ENTRY = /[:;] (?:document|group) ("(?:[^"\\]|\\.)*") had |"(?:[^"\\]|\\.)*"/g;

/** Returns the query string of the groupings or the titles route. `base` is the sheet's revision id. */
export function formatEditQuery(parameters: EditFlags & { base: string | undefined; grouping?: string }): string {
  const entries = Object.entries(parameters).filter(([, value]) => value !== undefined);
  return `?${new URLSearchParams(entries.map(([name, value]) => [name, String(value)])).toString()}`;
}

/** Returns the summary lines that follow a grouping's counts: the changes of a dry run, and the skipped cells. */
export function describeEdits({ changed, removed, skipped, changes }: EditResult): string[] {
  const formatValue = (value: Value): string => [value ?? []].flat().map(quoteText).join(' + ') || 'none';
  const lines = (changes ?? []).map(
    ({ key, group, before, after }) => `  ${quoteText(key ?? group!)}: ${formatValue(before)} -> ${formatValue(after)}`,
  );
  const omittedCount = changes ? changed + removed - changes.length : 0;
  if (omittedCount > 0) lines.push(`  and ${formatInteger(omittedCount)} more; --max-changes sets the limit`);
  if (skipped > 0) {
    lines.push(
      `  Skipped ${formatCount(skipped, 'unedited cell')} whose stored value has changed since the sheet was written. ` +
        `To apply every cell, delete the column ${quoteText(REVISION_HEADING)}.`,
    );
  }
  return lines;
}

/** `base` is the response's field of that name. */
export function describeBase(base: string | undefined): string[] {
  return base === 'otherCorpus' ? ['The sheet is from another corpus, so every cell applies.'] : [];
}

/**
 * If `error` lists conflicting edits, returns it with each on its own line, after the location of its row.
 * `readId` reads the key or the group name of a row.
 */
export async function locateConflicts(
  error: unknown,
  table: Table,
  readId: (cells: unknown[]) => string | undefined,
): Promise<unknown> {
  if (!(error instanceof UserError) || error.code !== 'CONFLICT') return error;
  const quotedIds = Array.from(error.message.matchAll(CONFLICT_ENTRY), ([, quotedId]) => quotedId).filter(Boolean);
  if (quotedIds.length === 0) return error;
  const locations = new Map<string, string | undefined>(quotedIds.map((quotedId) => [quotedId, undefined]));
  function locateRow(cells: unknown[], rowNumber: number): void {
    const quotedId = quoteText(readId(cells) ?? '');
    if (locations.has(quotedId)) locations.set(quotedId, `${table.locateRow(rowNumber)}: `);
  }
  await drainIterable(mapRows(table, () => locateRow));
  const message = error.message.replace(CONFLICT_ENTRY, (entry, quotedId?: string) =>
    quotedId ? `${entry[0]}\n  ${locations.get(quotedId) ?? ''}${entry.slice(2)}` : entry,
  );
  return new UserError('CONFLICT', `${message}\nCorrect those rows, or pass --force to store this file's edits.`);
}

/** Lists the rows of a sheet whose keys `corpus` lacks. History keeps no keys, so a deleted key looks like a mistyped one. */
export async function describeUnknownRows(
  table: Table,
  corpus: StoredCorpus,
  readKey: (cells: unknown[]) => string | undefined,
): Promise<string> {
  const keys = new KeySet();
  for await (const documents of corpus.readDocuments(false)) for (const { key } of documents) keys.add(key);
  const rowNumbers: number[] = [];
  function checkRow(cells: unknown[], rowNumber: number): void {
    if (!keys.has(readKey(cells)!)) rowNumbers.push(rowNumber);
  }
  await drainIterable(mapRows(table, () => checkRow));
  const list = rowNumbers.slice(0, MAX_LISTED_ROWS).join(', ') + (rowNumbers.length > MAX_LISTED_ROWS ? ', …' : '');
  return (
    ' A document may have been deleted since the sheet was written; if so, delete its row and import the sheet again. ' +
    `Rows with an unknown key: ${list}.`
  );
}

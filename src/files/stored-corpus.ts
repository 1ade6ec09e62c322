// The rules that compare an import of documents with the corpus that it adds to.
import { createBadInputError, quoteText } from '../common/errors.ts';
import { formatCount } from '../common/text-format.ts';
import { describeColumn } from './cells.ts';
import type { DocumentPlan } from './documents.ts';

/** What the rules of an import read from the stored corpus. A corpus that does not exist yet has no documents. */
export interface StoredCorpus {
  name: string;
  documentCount: number;
  /** Some documents were added without keys. */
  hasGeneratedKeys: boolean;
  /** The metadata fields whose type is `DATE_TIME`. */
  listDateFields: () => Promise<string[]>;
  /** Yields the documents in corpus order. `text` is required only with `includeText`. */
  readDocuments: (includeText: boolean) => AsyncIterable<{ key: string; text?: string }[]>;
}

/** Without keys, duplicates cannot be detected, so adding to a non-empty corpus requires `--append`. */
export function rejectKeylessAppend(plans: readonly DocumentPlan[], corpus: StoredCorpus): void {
  const keylessPlan = plans.find(({ keyColumn }) => !keyColumn);
  if (!keylessPlan || corpus.documentCount === 0) return;
  throw createBadInputError(
    `${quoteText(corpus.name)} has ${formatCount(corpus.documentCount, 'document')} already, and ${keylessPlan.table.name} ` +
      'has no keys to detect duplicates by. Pass --append to add its documents anyway, or select a column with --key.',
  );
}

/**
 * Throws if ambiguous dates would be stored as text in a field that has dates, in the corpus or in another of `plans`.
 * Call it after the last row has been read, when every column has its type, and before the write is committed.
 */
export async function rejectAmbiguousDates(plans: readonly DocumentPlan[], corpus?: StoredCorpus): Promise<void> {
  const fields = plans.flatMap(({ table, metadataSamples, dateFormats }) =>
    [...metadataSamples.keys()].filter((column) => !dateFormats.has(column)).map((column) => ({ table, column })),
  );
  const ambiguousFields = fields.filter(({ column }) => column.ambiguousDateSample !== undefined);
  if (ambiguousFields.length === 0) return;
  const dateFields = new Set(corpus?.documentCount ? await corpus.listDateFields() : []);
  for (const { column } of fields) if (column.isDate) dateFields.add(column.name);
  const field = ambiguousFields.find(({ column }) => dateFields.has(column.name));
  if (!field) return;
  throw createBadInputError(
    `${field.table.name}: the date ${quoteText(field.column.ambiguousDateSample!)} in ${describeColumn(field.column)} is ` +
      'ambiguous, and other documents have dates in that field. Pass --date-order dmy or --date-order mdy.',
  );
}

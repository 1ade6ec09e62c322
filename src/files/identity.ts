// A row reaches a document by a key that the user gave, or by position if there is one row for each document and
// nothing in the table contradicts that. Anything else is an error.
import { hash } from 'node:crypto';
import { createBadInputError, quoteText, type UserError } from '../common/errors.ts';
import { formatCount, formatInteger } from '../common/text-format.ts';
import { describeColumn, formatColumnFlag, readComparableCell } from './cells.ts';
import { hasName, TEXT_NAMES } from './columns.ts';
import { type AssignmentRecord, type GroupingPlan, readAssignments } from './groupings.ts';
import { KeySet } from './keys.ts';
import type { StoredCorpus } from './stored-corpus.ts';
import type { Column } from './table.ts';

/** The hashes of one field of the documents, in corpus order. */
class HashList {
  readonly hashes: number[] = [];
  /** Independent of the order of the values. */
  checksum = 0;
  #sortedHashes: Float64Array | undefined;

  add(text: string): void {
    const textHash = hashText(text);
    this.hashes.push(textHash);
    this.checksum = addToChecksum(this.checksum, textHash);
  }

  includes(textHash: number): boolean {
    const hashes = (this.#sortedHashes ??= Float64Array.from(this.hashes).sort());
    let [low, high] = [0, hashes.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (hashes[middle] < textHash) low = middle + 1;
      else high = middle;
    }
    return hashes[low] === textHash;
  }
}

/** BERTopic's table has the texts in the column `Document`. */
const DOCUMENT_TEXT_NAMES = [...TEXT_NAMES, 'document'];
const HASH_BITS = 52;

/** Like `readAssignments`, but a table without keys must have one row for each document. */
export async function* readCountedAssignments(
  plan: GroupingPlan,
  corpus: StoredCorpus,
): AsyncGenerator<AssignmentRecord[]> {
  let rowCount = 0;
  for await (const batch of readAssignments(plan)) {
    rowCount += batch.length;
    // Excess rows are counted for the error, but not yielded.
    if (plan.keyColumn || rowCount <= corpus.documentCount) yield batch;
  }
  if (!plan.keyColumn && rowCount !== corpus.documentCount) throw createRowCountError(plan, corpus, rowCount);
}

function createRowCountError({ table }: GroupingPlan, corpus: StoredCorpus, rowCount: number): UserError {
  const hasHeader = table.columns.some(({ isNamed }) => isNamed);
  const isOffByHeader = !table.isTyped && rowCount === corpus.documentCount + (hasHeader ? -1 : 1);
  const headerAdvice = hasHeader
    ? 'If its first row is data, pass --no-header. '
    : 'If its first row is a header, pass --header. ';
  return createBadInputError(
    `${table.name} has ${formatCount(rowCount, 'row')} and no keys, but ${quoteText(corpus.name)} has ` +
      `${formatCount(corpus.documentCount, 'document')}. ${isOffByHeader ? headerAdvice : ''}Select a key column with --key.`,
  );
}

/**
 * Throws if a row would reach another document than its own. Call it before the write starts. It reads the corpus only
 * if the table has a column to compare with it.
 */
export async function checkRowIdentity(plan: GroupingPlan, corpus: StoredCorpus): Promise<void> {
  const { table, keyColumn, index, groupings } = plan;
  if (keyColumn && keyColumn !== index?.column) return;
  if (index?.firstRowNumber !== undefined) await checkRowNumbers(plan, corpus);

  const usedColumns = new Set([index?.column, ...groupings.flatMap(({ columns }) => columns)]);
  const otherColumns = table.columns.filter(
    (column) => !usedColumns.has(column) && !column.role && !column.fractionSample,
  );
  const textColumns = otherColumns.filter((column) => hasName(column, DOCUMENT_TEXT_NAMES));
  // A generated key is a position in the imported file, whereas an index is a position in the original frame.
  const needsConfirmation = keyColumn !== undefined && corpus.hasGeneratedKeys;
  if (needsConfirmation && textColumns.length === 0) throw createGeneratedKeysError(plan, corpus);
  if ((keyColumn ? textColumns : otherColumns).length === 0) return;

  const [keys, texts, keyedTexts] = [new HashList(), new HashList(), new HashList()];
  for await (const documents of corpus.readDocuments(
    textColumns.length > 0 || otherColumns.some(({ isInteger }) => !isInteger),
  )) {
    for (const { key, text = '' } of documents) {
      texts.add(text);
      if (keyColumn) keyedTexts.add(`${key}\n${text.trim()}`);
      else keys.add(key);
    }
  }
  const confirmations = await Array.fromAsync(textColumns, (column) =>
    checkTextColumn(plan, column, texts, keyedTexts),
  );
  if (needsConfirmation && !confirmations.includes(true)) throw createGeneratedKeysError(plan, corpus);
  if (!keyColumn) await rejectReorderedColumns(plan, otherColumns, keys, texts);
}

function createGeneratedKeysError({ table, keyColumn }: GroupingPlan, corpus: StoredCorpus): UserError {
  return createBadInputError(
    `${table.name} has an unnamed index, but ${quoteText(corpus.name)} has generated keys, so the index may name other ` +
      `documents. If its values are the documents' keys, pass ${formatColumnFlag('--key', keyColumn!)}. If there is ` +
      'one row for each document, in corpus order, pass --no-key.',
  );
}

/** An index of 0 to n-1 or 1 to n may be the row numbers of another table, in which rows were dropped or reordered. */
async function checkRowNumbers({ table, index }: GroupingPlan, corpus: StoredCorpus): Promise<void> {
  const { column, rowCount, firstRowNumber: first = 0 } = index!;
  const createError = (cause: string): UserError =>
    createBadInputError(
      `The index of ${table.name} is the row numbers ${first} to ${formatInteger(first + rowCount - 1)}, but ${cause}. ` +
        `If they are the documents' keys, pass ${formatColumnFlag('--key', column)}. Otherwise save the keys in a ` +
        'column, or pass --no-key with one row for each document, in corpus order.',
    );
  if (rowCount !== corpus.documentCount) {
    throw createError(`${quoteText(corpus.name)} has ${formatCount(corpus.documentCount, 'document')}`);
  }
  const rowNumbers = Array.from({ length: rowCount }, (_, rowIndex) => String(first + rowIndex));
  const mismatch = await findIndexMismatch(rowNumbers, corpus);
  if (mismatch)
    throw createError(`the document at row number ${first + mismatch.rowIndex} has the key ${quoteText(mismatch.key)}`);
}

/** Finds the first document whose key is the value of another row of an index that has one value for each document. */
export async function findIndexMismatch(
  indexValues: readonly string[],
  corpus: StoredCorpus,
): Promise<{ rowIndex: number; key: string } | undefined> {
  const values = new KeySet();
  for (const value of indexValues) values.add(value);
  let rowIndex = 0;
  let mismatch;
  // R numbers rows from 1, whereas generated keys start at 0.
  let isOffsetByOne = true;
  for await (const documents of corpus.readDocuments(false)) {
    for (const { key } of documents) {
      isOffsetByOne &&= key === String(rowIndex) && indexValues[rowIndex] === String(rowIndex + 1);
      if (key !== indexValues[rowIndex] && values.has(key)) mismatch ??= { rowIndex, key };
      if (mismatch && !isOffsetByOne) return mismatch;
      rowIndex++;
    }
  }
  return undefined;
}

/**
 * A text may differ from its document's, as after cleaning, unless it is the text of another document. Returns whether
 * most rows have their document's text.
 */
async function checkTextColumn(
  { table, keyColumn }: GroupingPlan,
  column: Column,
  texts: HashList,
  keyedTexts: HashList,
): Promise<boolean> {
  const [textIndex, keyIndex] = [table.columns.indexOf(column), table.columns.indexOf(keyColumn!)];
  let rowIndex = -1;
  let ownTextCount = 0;
  for await (const batch of table.readRows()) {
    for (const { number, cells } of batch) {
      rowIndex++;
      const text = readComparableCell(cells[textIndex], column);
      const textHash = hashText(text);
      const isOwnText = keyColumn
        ? keyedTexts.includes(hashText(`${readComparableCell(cells[keyIndex], keyColumn)}\n${text}`))
        : textHash === texts.hashes[rowIndex];
      if (isOwnText && text !== '') ownTextCount++;
      if (isOwnText || text === '' || !texts.includes(textHash)) continue;
      const cause = keyColumn
        ? "the index is not the documents' keys. If the rows are in corpus order, pass --no-key"
        : 'the rows are not in corpus order. If they are, remove that column';
      throw createBadInputError(
        `${table.locateRow(number)}: ${quoteText(text)} in ${describeColumn(column)} is the text of another document, ` +
          `so ${cause}; otherwise select a key column with --key.`,
      );
    }
  }
  return ownTextCount * 2 > rowIndex + 1;
}

/** Throws if a column, whatever its name, contains exactly the corpus's keys or texts in another order. */
async function rejectReorderedColumns(
  { table, ignoresKeys }: GroupingPlan,
  columns: readonly Column[],
  keys: HashList,
  texts: HashList,
): Promise<void> {
  const comparisons = columns.map((column) => ({
    column,
    cellIndex: table.columns.indexOf(column),
    checksum: 0,
    /** By field, the number of the first row whose value is not its document's. */
    mismatches: new Map<HashList, number>(),
  }));
  const fields = ignoresKeys ? [texts] : [keys, texts];
  let rowIndex = 0;
  for await (const batch of table.readRows()) {
    for (const { number, cells } of batch) {
      for (const comparison of comparisons) {
        const cellHash = hashText(readComparableCell(cells[comparison.cellIndex], comparison.column));
        comparison.checksum = addToChecksum(comparison.checksum, cellHash);
        for (const field of fields) {
          if (cellHash !== field.hashes[rowIndex]) comparison.mismatches.getOrInsert(field, number);
        }
      }
      rowIndex++;
    }
  }
  for (const { column, checksum, mismatches } of comparisons) {
    for (const [field, rowNumber] of mismatches) {
      if (checksum !== field.checksum) continue;
      const [content, advice] =
        field === keys
          ? ['keys', `Pass ${formatColumnFlag('--key', column)}, or --no-key if the rows are in corpus order.`]
          : ['texts', 'Select a key column with --key.'];
      throw createBadInputError(
        `${table.locateRow(rowNumber)}: ${describeColumn(column)} has the documents' ${content} in another order. ${advice}`,
      );
    }
  }
}

/** Ignores surrounding white space and the style of line endings, which a spreadsheet may change. */
function hashText(text: string): number {
  return Number.parseInt(hash('sha1', text.trim().replaceAll('\r\n', '\n')).slice(0, HASH_BITS / 4), 16);
}

function addToChecksum(checksum: number, textHash: number): number {
  return (checksum + textHash) % 2 ** HASH_BITS;
}

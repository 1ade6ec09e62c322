// Validates incoming documents, and stages them in batches of bounded size.
import {
  attachLineNumber,
  formatQuotedList,
  runWithLineNumber,
  UserError,
  type SourceLine,
} from '../../common/errors.ts';
import { enforceLimit, type Limits } from '../../common/limits.ts';
import { readDocuments, stageDocuments, type DocumentRow } from '../../store/documents.ts';
import { findPositions } from '../documents/keys.ts';
import { toStorableObject, type JsonObject } from '../json.ts';
import { checkName, toStorable } from '../name-validation.ts';
import { shouldYield, yieldToEventLoop } from '../runtime/scheduler.ts';
import { deriveLabels } from './derived-labels.ts';
import { createDuplicateKeysError } from './key-allocator.ts';
import type { WriteTransaction } from './write-transaction.ts';

export type DuplicatePolicy = 'REFUSE' | 'SKIP' | 'REPLACE';

export interface DocumentInput extends SourceLine {
  readonly key?: string | null;
  readonly text: string;
  /** If undefined, a replaced document keeps its metadata. */
  readonly metadata?: unknown;
  /** The size of its line in a streamed body, which includes its labels. */
  readonly byteLength?: number;
}

export interface DocumentChanges {
  added: number;
  replaced: number;
  skipped: number;
  deleted: number;
}

export type Batches<Item> = Iterable<readonly Item[]> | AsyncIterable<readonly Item[]>;

interface ValidatedDocument<Input extends DocumentInput = DocumentInput> {
  readonly input: Input;
  readonly text: string;
  readonly metadata: JsonObject | null;
  readonly metadataJson: string | null;
  /** The position of the stored document with the same key, if there is one. */
  storedPosition: number | undefined;
}

/** In bytes of a streamed body, or else in characters of text and metadata. */
const MAX_BATCH_SIZE = 1_000_000;
export const MAX_BATCH_DOCUMENTS = 10_000;

/** Stages `inputs` and updates the derived schemes. `assignGroups` is called for each added or replaced document. */
export async function writeDocuments<Input extends DocumentInput>(
  write: WriteTransaction,
  inputs: Batches<Input>,
  onDuplicate: DuplicatePolicy,
  assignGroups: (input: Input, position: number) => void | Promise<void>,
): Promise<DocumentChanges> {
  const { view, keys } = write;
  const changes = { added: 0, replaced: 0, skipped: 0, deleted: 0 };
  const derivedSchemes = await Promise.all(
    write.groupings.filter(({ source }) => source).map((scheme) => write.editGrouping(scheme)),
  );

  for await (const batch of validateInBatches(inputs, view.limits, view.signal)) {
    await findStoredPositions(write, batch, onDuplicate);
    const rows: DocumentRow[] = [];
    const replacedPositions: number[] = [];
    const rowsKeepingMetadata = new Map<number, DocumentRow & SourceLine>();
    for (const { input, text, metadata, metadataJson, storedPosition } of batch) {
      const isNew = storedPosition === undefined;
      changes[isNew ? 'added' : onDuplicate === 'SKIP' ? 'skipped' : 'replaced']++;
      if (!isNew && onDuplicate === 'SKIP') continue;
      const position = storedPosition ?? write.allocatePosition();
      if (!isNew) replacedPositions.push(position);
      else if (input.key != null) keys.nextKey++;
      const key = input.key ?? keys.generateKey(position);
      const row = { position, key: typeof key === 'string' ? key : await key, text, metadataJson };
      if (!isNew && input.metadata === undefined) {
        rowsKeepingMetadata.set(position, { ...row, line: input.line });
      } else {
        rows.push(row);
        for (const scheme of derivedSchemes)
          scheme.assignGroups(position, deriveLabels(scheme.record.source!, metadata));
      }
      try {
        const pending = assignGroups(input, position);
        if (pending) await pending;
      } catch (error) {
        throw attachLineNumber(error, input.line);
      }
      if (shouldYield()) await yieldToEventLoop(view.signal);
    }
    if (rows.length + rowsKeepingMetadata.size === 0) continue;

    view.signal.throwIfAborted();
    await write.supersedeDocuments(Int32Array.from(replacedPositions).sort());
    if (rows.length > 0) await stageDocuments(write.staging, rows);
    if (rowsKeepingMetadata.size > 0) await stageWithStoredMetadata(write, rowsKeepingMetadata);
    await write.indexDocuments([...rows, ...rowsKeepingMetadata.values()]);
  }
  return changes;
}

async function* validateInBatches<Input extends DocumentInput>(
  inputs: Batches<Input>,
  limits: Limits,
  signal: AbortSignal,
): AsyncGenerator<ValidatedDocument<Input>[]> {
  let batch: ValidatedDocument<Input>[] = [];
  let batchSize = 0;
  for await (const received of inputs) {
    for (const input of received) {
      const document = runWithLineNumber(input, () => validateDocument(input, limits));
      batchSize += input.byteLength ?? document.text.length + (document.metadataJson?.length ?? 0);
      if (batch.push(document) < MAX_BATCH_DOCUMENTS && batchSize < MAX_BATCH_SIZE) continue;
      yield batch;
      batch = [];
      batchSize = 0;
    }
    // The next statement of the write is sent only when the event loop receives the previous one's response.
    await yieldToEventLoop(signal);
  }
  if (batch.length > 0) yield batch;
}

function validateDocument<Input extends DocumentInput>(input: Input, limits: Limits): ValidatedDocument<Input> {
  if (input.key != null) checkName('A document key', input.key);
  const text = toStorable(input.text);
  const metadata = toStorableObject('`metadata`', input.metadata);
  const metadataJson = metadata && JSON.stringify(metadata);
  enforceDocumentSize(limits, text, metadataJson);
  return { input, text, metadata, metadataJson, storedPosition: undefined };
}

function enforceDocumentSize(limits: Limits, text: string, metadataJson: string | null): void {
  const json = metadataJson ?? '';
  // A UTF-16 code unit takes at most three bytes in UTF-8.
  if (3 * (text.length + json.length) <= limits.documentBytes) return;
  enforceLimit(
    limits,
    'documentBytes',
    Buffer.byteLength(text) + Buffer.byteLength(json),
    "A document's size in bytes",
  );
}

/** Sets `storedPosition`. Throws for a key that the write repeats, and with REFUSE for one that is stored. */
async function findStoredPositions(
  write: WriteTransaction,
  batch: readonly ValidatedDocument[],
  onDuplicate: DuplicatePolicy,
): Promise<void> {
  const keyed = batch.filter(({ input }) => input.key != null);
  if (keyed.length === 0) return;
  const keys = keyed.map(({ input }) => input.key!);
  const duplicateIndexes = await write.keys.registerKeys(keys);
  if (duplicateIndexes.length > 0) {
    const error = createDuplicateKeysError(duplicateIndexes.map((index) => keys[index]));
    throw attachLineNumber(error, keyed[duplicateIndexes[0]].input.line);
  }

  const positions = await findPositions(write.view, keys);
  positions.forEach((position, index) => {
    if (position >= 0) keyed[index].storedPosition = position;
  });
  const conflicts = onDuplicate === 'REFUSE' ? keyed.filter(({ storedPosition }) => storedPosition !== undefined) : [];
  if (conflicts.length === 0) return;
  const message = `The corpus already has documents with these keys: ${formatQuotedList(conflicts.map(({ input }) => input.key!))}. Choose to skip or replace duplicates.`;
  throw attachLineNumber(new UserError('CONFLICT', message), conflicts[0].input.line);
}

/** The stored metadata does not count towards a batch's size, so it is staged as it is read. */
async function stageWithStoredMetadata(
  { view, staging }: WriteTransaction,
  rowsByPosition: ReadonlyMap<number, DocumentRow & SourceLine>,
): Promise<void> {
  for await (const stored of readDocuments(view.store, ['metadata'], Int32Array.from(rowsByPosition.keys()).sort())) {
    const rows = stored.map(({ position, metadata }) => {
      const row = { ...rowsByPosition.get(position)!, metadataJson: metadata && JSON.stringify(metadata) };
      runWithLineNumber(row, () => enforceDocumentSize(view.limits, row.text, row.metadataJson));
      return row;
    });
    await stageDocuments(staging, rows);
  }
}

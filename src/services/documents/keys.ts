// Resolves document keys to positions.
import { StringTable } from '../../collections/string-table.ts';
import { formatQuotedList, UserError } from '../../common/errors.ts';
import { findKeys, readKeys } from '../../store/documents.ts';
import { isStorable } from '../name-validation.ts';
import type { SharedContext } from '../runtime/corpus-reader.ts';
import { memoizePerRequest, type CorpusView } from '../runtime/corpus-view.ts';
import { defineDerivedValue, DOCUMENT_INPUTS } from '../runtime/derived-value.ts';
import { shouldYield, yieldToEventLoop } from '../runtime/scheduler.ts';

/** `positions[id]` is the position of the document whose key has that id in `keys`. */
interface KeyIndex {
  readonly keys: StringTable;
  readonly positions: Int32Array;
}

/** Reading all keys costs about as much as looking up this fraction of them. */
const FULL_READ_THRESHOLD = 1 / 8;
const MAX_REPORTED_KEYS = 5;

const keyIndexes = defineDerivedValue<void, KeyIndex>({
  name: 'key-index',
  getKey: () => '',
  getInputs: () => DOCUMENT_INPUTS,
  getByteSize: ({ keys, positions }) => keys.byteSize + positions.byteLength,
  compute: readKeyIndex,
});
const getLookupState = memoizePerRequest((): { keyCount: number; index?: Promise<KeyIndex> } => ({ keyCount: 0 }));

/** Returns the position of each key, or −1 for a key that the corpus lacks. */
export async function findPositions(view: CorpusView, keys: readonly string[]): Promise<Int32Array> {
  const { documentCount } = view.corpus;
  const positions = new Int32Array(keys.length).fill(-1);
  if (documentCount === 0) return positions;

  const state = getLookupState(view);
  state.keyCount += keys.length;
  const hasFewKeys = state.keyCount < 100 + documentCount * FULL_READ_THRESHOLD;
  if (hasFewKeys && !keyIndexes.find(view)) {
    const positionsByKey = await findKeys(view.store, keys.filter(isStorable));
    return positions.map((_, index) => positionsByKey.get(keys[index]) ?? -1);
  }
  const keyIndex = await (state.index ??= keyIndexes.get(view));
  for (let index = 0; index < keys.length; index++) {
    positions[index] = keyIndex.positions[keyIndex.keys.find(keys[index])] ?? -1;
    if (index % 1024 === 0 && shouldYield()) await yieldToEventLoop(view.signal);
  }
  return positions;
}

/** Like `findPositions`, but throws NOT_FOUND if the corpus lacks any key. */
export async function requirePositions(view: CorpusView, keys: readonly string[]): Promise<Int32Array> {
  const positions = await findPositions(view, keys);
  const unknownKeys = keys.filter((_, index) => positions[index] < 0);
  if (unknownKeys.length > 0) throw createUnknownKeysError(unknownKeys, unknownKeys.length, keys.length);
  return positions;
}

export function createUnknownKeysError(examples: readonly string[], unknownCount: number, keyCount: number): UserError {
  const list = formatQuotedList(examples.slice(0, MAX_REPORTED_KEYS)) + (unknownCount > MAX_REPORTED_KEYS ? ', …' : '');
  return new UserError('NOT_FOUND', `The corpus has no document for ${unknownCount} of the ${keyCount} keys: ${list}.`);
}

async function readKeyIndex({ store, corpus }: SharedContext): Promise<KeyIndex> {
  const keyIndex = { keys: new StringTable(), positions: new Int32Array(corpus.documentCount) };
  for await (const { keys, positions } of readKeys(store)) {
    keys.forEach((key, index) => (keyIndex.positions[keyIndex.keys.add(key)] = positions[index]));
  }
  return keyIndex;
}

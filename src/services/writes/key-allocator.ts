import { StringTable } from '../../collections/string-table.ts';
import { createBadInputError, formatQuotedList, type UserError } from '../../common/errors.ts';
import { rekeyDocument } from '../../store/documents.ts';
import type { Staging } from '../../store/staging.ts';
import { findPositions } from '../documents/keys.ts';
import type { CorpusView } from '../runtime/corpus-view.ts';

const CANDIDATES_PER_LOOKUP = 256;
/** In `#generatedPositions`, marks a key that the client supplied. */
const EXPLICIT = -1;

export function createDuplicateKeysError(keys: readonly string[]): UserError {
  return createBadInputError(`Duplicate document keys in the request: ${formatQuotedList([...new Set(keys)])}.`);
}

/** Keeps the explicit and generated keys of one write distinct. */
export class KeyAllocator {
  /** The next candidate for a generated key. Every new document advances it, so that a generated key is a row index. */
  nextKey: number;
  /** Whether this write or an earlier one has generated a key. */
  hasGeneratedKeys: boolean;
  readonly #view: CorpusView;
  readonly #staging: Staging;
  #keyTable: StringTable | undefined;
  /** By id in `#keys`: the position of the document for which the key was generated, or `EXPLICIT`. */
  readonly #generatedPositions: number[] = [];
  /** The candidates of the latest look-up that are keys of stored documents. It covered those below `end`. */
  #stored: { keys: Set<string>; end: number };

  constructor(view: CorpusView, staging: Staging) {
    this.nextKey = view.corpus.nextKey;
    this.hasGeneratedKeys = view.corpus.hasGeneratedKeys;
    this.#view = view;
    this.#staging = staging;
    this.#stored = { keys: new Set(), end: view.corpus.documentCount > 0 ? 0 : Infinity };
  }

  /**
   * Returns the indexes of those `keys` that were registered before. If one of `keys` was generated for an earlier
   * document of this write, that document gets another key.
   */
  async registerKeys(keys: readonly string[]): Promise<number[]> {
    const duplicateIndexes: number[] = [];
    const displacedPositions: number[] = [];
    keys.forEach((key, index) => {
      const id = this.#keys.add(key);
      const position = this.#generatedPositions[id] as number | undefined;
      this.#generatedPositions[id] = EXPLICIT;
      if (position === EXPLICIT) duplicateIndexes.push(index);
      else if (position !== undefined) displacedPositions.push(position);
    });
    for (const position of displacedPositions) {
      await rekeyDocument(this.#staging, position, await this.generateKey(position));
    }
    return duplicateIndexes;
  }

  /** Returns the next unused integer as the key for `position`. The result is a promise only if a look-up is needed. */
  generateKey(position: number): string | Promise<string> {
    while (this.nextKey < this.#stored.end) {
      const key = String(this.nextKey++);
      if (this.#stored.keys.has(key)) continue;
      const id = this.#keys.add(key);
      if (id < this.#generatedPositions.length) continue;
      this.#generatedPositions[id] = position;
      this.hasGeneratedKeys = true;
      return key;
    }
    return this.#lookUpCandidates().then(() => this.generateKey(position));
  }

  get #keys(): StringTable {
    return (this.#keyTable ??= new StringTable());
  }

  async #lookUpCandidates(): Promise<void> {
    const length = Math.min(CANDIDATES_PER_LOOKUP, 8 + this.#keys.size) * (this.#stored.keys.size > 0 ? 16 : 1);
    const keys = Array.from({ length }, (_, index) => String(this.nextKey + index));
    const positions = await findPositions(this.#view, keys);
    this.#stored = { keys: new Set(keys.filter((_, index) => positions[index] >= 0)), end: this.nextKey + length };
  }
}

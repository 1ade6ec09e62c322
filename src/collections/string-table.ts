import { randomInt } from 'node:crypto';
import { CodeUnits, PADDING_LENGTH, ensureCapacity } from './code-units.ts';

/** Random in each process, so that input cannot be crafted to collide. */
const HASH_SEED = randomInt(2 ** 30);

/** A slot is three integers: the low and high halves of a key, and the id plus 1, or 0 if the slot is empty. */
const SLOT_LENGTH = 3;
const MIN_SLOT_COUNT = 16;
const MAX_LOAD_FACTOR = 0.7;
/** The number of slots that one lookup migrates while the table is being resized. */
const MIGRATION_SLOT_COUNT = 64;

/** The high half of a key whose low half is a hash. No packed string has this value. */
const HASHED_KEY = -1;
/** For each string length from 0 to 8, four masks that select the string's code units from four pairs. */
const PAIR_MASKS = Int32Array.from({ length: 4 * (PADDING_LENGTH + 1) }, (_, index) => {
  const remainingLength = (index >> 2) - 2 * (index & 3);
  return remainingLength >= 2 ? -1 : remainingLength === 1 ? 0xffff : 0;
});

/** The string argument of `add` or `find`. All tables share this buffer. */
const argumentUnits = new CodeUnits();

/** FNV-1a. */
function hashUnits(units: Uint16Array, start: number, end: number): number {
  let hash = HASH_SEED;
  for (let index = start; index < end; index++) hash = Math.imul(hash ^ units[index], 0x01000193);
  return hash;
}

/** Returns the index of the first slot to probe for a key: the top `32 - shift` bits of a multiplicative hash. */
function getBucketIndex(low: number, high: number, shift: number): number {
  const mixed = Math.imul(low ^ HASH_SEED, 0x85ebca6b);
  return Math.imul(mixed ^ (mixed >>> 15) ^ Math.imul(high, 0xc2b2ae35), 0x9e3779b1) >>> shift;
}

/** Maps code units to the order of their code points, in which surrogates follow U+FFFF. */
function getCodePointRank(unit: number): number {
  return unit >= 0xd800 && unit < 0xe000 ? unit + 0x10000 : unit;
}

/**
 * An append-only set of strings with consecutive ids from 0. It is stored in typed arrays, because a `Map` is limited
 * to 2^24 entries and allocates a heap object for each.
 */
export class StringTable {
  #size: number = 0;
  readonly #pool: CodeUnits = new CodeUnits();
  /** String `id` is the range `[offsets[id], offsets[id + 1])` of the pool. */
  #offsets: Uint32Array = new Uint32Array(16);
  /** Open addressing with linear probing, over `2 ** (32 - shift)` slots. */
  #slots: Int32Array = new Int32Array(SLOT_LENGTH * MIN_SLOT_COUNT);
  #shift: number = 32 - Math.log2(MIN_SLOT_COUNT);
  /** During a resize, the previous slots. They are migrated incrementally, so that no call rehashes the entire table. */
  #oldSlots: Int32Array | undefined;
  #migrationOffset: number = 0;

  get size(): number {
    return this.#size;
  }

  get byteSize(): number {
    const slotBytes = this.#slots.byteLength + (this.#oldSlots?.byteLength ?? 0);
    return this.#pool.array.byteLength + this.#offsets.byteLength + slotBytes;
  }

  /** Returns the id of `text`, and adds it if it is new. */
  add(text: string): number {
    argumentUnits.write(text);
    return this.addUnits(argumentUnits, 0, text.length);
  }

  /** Like `add`, for the range `[start, end)` of `units`. */
  addUnits(units: CodeUnits, start: number, end: number): number {
    return this.#lookUp(units, start, end, true);
  }

  /** Returns the id of `text`, or −1. */
  find(text: string): number {
    argumentUnits.write(text);
    return this.findUnits(argumentUnits, 0, text.length);
  }

  /** Like `find`, for the range `[start, end)` of `units`. */
  findUnits(units: CodeUnits, start: number, end: number): number {
    return this.#lookUp(units, start, end, false);
  }

  at(id: number): string {
    if (!(id >= 0 && id < this.#size)) throw new RangeError(`Expected an id below ${this.#size}, but got ${id}.`);
    return this.#pool.read(this.#offsets[id], this.#offsets[id + 1]);
  }

  /** Copies string `id` to `offset` of `target`, and returns the end offset of the copy. */
  copyTo(id: number, target: CodeUnits, offset: number): number {
    return target.copy(this.#pool.array, this.#offsets[id], this.#offsets[id + 1], offset);
  }

  /** Removes the strings whose id is `size` or greater, and releases their memory. */
  truncate(size: number): void {
    if (size >= this.#size) return;
    this.#size = size;
    this.#pool.truncate(this.#offsets[size]);
    this.#offsets = this.#offsets.slice(0, size + 1);
    this.#migrateSlots(Infinity);
    this.#startResize(32 - Math.ceil(Math.log2(Math.max(MIN_SLOT_COUNT, size / MAX_LOAD_FACTOR))));
    this.#migrateSlots(Infinity);
  }

  /** Compares two strings by code point. */
  compare(idA: number, idB: number): number {
    const pool = this.#pool.array;
    const startA = this.#offsets[idA];
    const startB = this.#offsets[idB];
    const lengthA = this.#offsets[idA + 1] - startA;
    const lengthB = this.#offsets[idB + 1] - startB;
    for (let index = 0; index < lengthA && index < lengthB; index++) {
      const unitA = pool[startA + index];
      const unitB = pool[startB + index];
      if (unitA !== unitB) return getCodePointRank(unitA) - getCodePointRank(unitB);
    }
    return lengthA - lengthB;
  }

  startsWith(id: number, prefix: string): boolean {
    const start = this.#offsets[id];
    return start + prefix.length <= this.#offsets[id + 1] && this.#matchesAt(start, prefix);
  }

  includes(id: number, substring: string): boolean {
    const lastStart = this.#offsets[id + 1] - substring.length;
    for (let start = this.#offsets[id]; start <= lastStart; start++) if (this.#matchesAt(start, substring)) return true;
    return false;
  }

  #matchesAt(start: number, text: string): boolean {
    const pool = this.#pool.array;
    for (let index = 0; index < text.length; index++) if (pool[start + index] !== text.charCodeAt(index)) return false;
    return true;
  }

  /**
   * A string of up to eight ASCII characters, as 90% of English words are, is packed into its key. It is then found
   * without a loop over its characters or a read of the pool, which saves a third of the tokenization time.
   */
  #lookUp(units: CodeUnits, start: number, end: number, shouldAdd: boolean): number {
    const length = end - start;
    let low = 0;
    let high = HASHED_KEY;
    if (length <= PADDING_LENGTH) {
      const { view } = units;
      const pair0 = view.getInt32(2 * start, true) & PAIR_MASKS[4 * length];
      const pair1 = view.getInt32(2 * start + 4, true) & PAIR_MASKS[4 * length + 1];
      const pair2 = view.getInt32(2 * start + 8, true) & PAIR_MASKS[4 * length + 2];
      const pair3 = view.getInt32(2 * start + 12, true) & PAIR_MASKS[4 * length + 3];
      if (((pair0 | pair1 | pair2 | pair3) & 0xff80ff80) === 0) {
        // Seven bits for each character. The length is in bits 14, 15, 30 and 31.
        low = pair0 | (pair1 << 7) | ((length & 3) << 14) | ((length >> 2) << 30);
        high = pair2 | (pair3 << 7);
      }
    }
    if (high === HASHED_KEY) low = hashUnits(units.array, start, end);

    // Most lookups end at the first slot.
    const slots = this.#slots;
    const offset = SLOT_LENGTH * getBucketIndex(low, high, this.#shift);
    const id = slots[offset + 2] - 1;
    if (slots[offset] === low && slots[offset + 1] === high && high !== HASHED_KEY && id >= 0) return id;
    return this.#lookUpKey(low, high, units, start, end, shouldAdd);
  }

  #lookUpKey(low: number, high: number, units: CodeUnits, start: number, end: number, shouldAdd: boolean): number {
    const slots = this.#slots;
    const offset = this.#probe(slots, this.#shift, low, high, units.array, start, end);
    let id = slots[offset + 2] - 1;
    if (id >= 0) return id;

    const oldSlots = this.#oldSlots;
    if (oldSlots) id = oldSlots[this.#probe(oldSlots, this.#shift + 1, low, high, units.array, start, end) + 2] - 1;
    if (id < 0 && shouldAdd) {
      id = this.#append(units.array, start, end);
      slots[offset] = low;
      slots[offset + 1] = high;
      slots[offset + 2] = id + 1;
    }
    if (oldSlots) this.#migrateSlots(MIGRATION_SLOT_COUNT);
    else if (SLOT_LENGTH * this.#size > MAX_LOAD_FACTOR * slots.length) this.#startResize(this.#shift - 1);
    return id;
  }

  /** Returns the offset in `slots` of the slot of a string, or of the empty slot that ends its probe sequence. */
  #probe(
    slots: Int32Array,
    shift: number,
    low: number,
    high: number,
    units: Uint16Array,
    start: number,
    end: number,
  ): number {
    let offset = SLOT_LENGTH * getBucketIndex(low, high, shift);
    for (let id; (id = slots[offset + 2] - 1) >= 0;) {
      const hasKey = slots[offset] === low && slots[offset + 1] === high;
      if (hasKey && (high !== HASHED_KEY || this.#equals(id, units, start, end))) break;
      if ((offset += SLOT_LENGTH) === slots.length) offset = 0;
    }
    return offset;
  }

  #equals(id: number, units: Uint16Array, start: number, end: number): boolean {
    const pool = this.#pool.array;
    let offset = this.#offsets[id];
    if (this.#offsets[id + 1] - offset !== end - start) return false;
    for (let index = start; index < end; index++) if (pool[offset++] !== units[index]) return false;
    return true;
  }

  #append(units: Uint16Array, start: number, end: number): number {
    const id = this.#size++;
    if (id + 2 > this.#offsets.length) this.#offsets = ensureCapacity(this.#offsets, id + 2);
    this.#offsets[id + 1] = this.#pool.copy(units, start, end, this.#offsets[id]);
    return id;
  }

  #startResize(shift: number): void {
    this.#oldSlots = this.#slots;
    this.#migrationOffset = 0;
    this.#slots = new Int32Array(SLOT_LENGTH * 2 ** (32 - shift));
    this.#shift = shift;
  }

  /** Copies up to `slotCount` more of the old slots, except those of removed strings. */
  #migrateSlots(slotCount: number): void {
    const oldSlots = this.#oldSlots;
    if (!oldSlots) return;
    const slots = this.#slots;
    const end = Math.min(oldSlots.length, this.#migrationOffset + SLOT_LENGTH * slotCount);
    for (let source = this.#migrationOffset; source < end; source += SLOT_LENGTH) {
      if (oldSlots[source + 2] === 0 || oldSlots[source + 2] > this.#size) continue;
      let target = SLOT_LENGTH * getBucketIndex(oldSlots[source], oldSlots[source + 1], this.#shift);
      while (slots[target + 2] !== 0) if ((target += SLOT_LENGTH) === slots.length) target = 0;
      for (let index = 0; index < SLOT_LENGTH; index++) slots[target + index] = oldSlots[source + index];
    }
    this.#migrationOffset = end;
    if (end === oldSlots.length) this.#oldSlots = undefined;
  }
}

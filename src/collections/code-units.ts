// Text is stored as UTF-16 code units in typed arrays, so that a word can be looked up without allocating a string.

type GrowableArray = Uint16Array | Int32Array | Uint32Array;

/** Returns `array` if it has at least `length` elements, and otherwise a longer copy. */
export function ensureCapacity<T extends GrowableArray>(array: T, length: number): T {
  if (length <= array.length) return array;
  const copy = new (array.constructor as new (length: number) => T)(Math.max(length, Math.ceil(array.length * 1.5)));
  copy.set(array);
  return copy;
}

/** The number of code units that may be read from `CodeUnits.view` beyond the written length. */
export const PADDING_LENGTH = 8;

/** A growable array of code units. */
export class CodeUnits {
  array: Uint16Array = new Uint16Array(PADDING_LENGTH);
  view: DataView = new DataView(this.array.buffer);
  #bytes: Buffer = Buffer.from(this.array.buffer);

  /** Writes `text` at offset 0. */
  write(text: string): void {
    this.#reserve(text.length);
    this.#bytes.write(text, 'utf16le');
  }

  /** Copies the short range `[start, end)` of `source` to `offset`, and returns the end offset of the copy. */
  copy(source: Uint16Array, start: number, end: number, offset: number): number {
    this.#reserve(offset + end - start);
    const target = this.array;
    for (let index = start; index < end; index++) target[offset++] = source[index];
    return offset;
  }

  read(start: number, end: number): string {
    return this.#bytes.toString('utf16le', 2 * start, 2 * end);
  }

  /** Discards the code units from `length` on, and releases their memory if they are most of the array. */
  truncate(length: number): void {
    if (2 * (length + PADDING_LENGTH) < this.array.length) this.#setArray(this.array.slice(0, length + PADDING_LENGTH));
  }

  #reserve(length: number): void {
    const capacity = length + PADDING_LENGTH;
    if (capacity > this.array.length) this.#setArray(ensureCapacity(this.array, capacity));
  }

  #setArray(array: Uint16Array): void {
    this.array = array;
    this.view = new DataView(array.buffer);
    this.#bytes = Buffer.from(array.buffer);
  }
}

/** Returns a string with memory of its own. A slice retains the entire string that it was taken from. */
export function copyString(text: string): string {
  return Buffer.from(text, 'utf16le').toString('utf16le');
}

// The stored form of a version's earlier codes. Each is the varint `2 × code + hasPosition`, followed by the varint of
// its position unless that follows the previous one. A run of under 64 clusters thus takes one byte a document.
import type { CodePatch } from '../groupings/code-patch.ts';

const MAX_ENTRY_BYTES = 10;

export class AssignmentEncoder {
  #bytes: Buffer = Buffer.alloc(0);
  #length: number = 0;
  #nextPosition: number = 0;

  add(position: number, code: number): void {
    if (this.#length + MAX_ENTRY_BYTES > this.#bytes.length) {
      this.#bytes = Buffer.concat([this.#bytes], 2 * this.#bytes.length + MAX_ENTRY_BYTES);
    }
    const hasPosition = position !== this.#nextPosition;
    this.#writeVarint(2 * code + (hasPosition ? 1 : 0));
    if (hasPosition) this.#writeVarint(position);
    this.#nextPosition = position + 1;
  }

  toBuffer(): Buffer {
    return this.#bytes.subarray(0, this.#length);
  }

  #writeVarint(value: number): void {
    for (; value > 0x7f; value >>>= 7) this.#bytes[this.#length++] = value | 0x80;
    this.#bytes[this.#length++] = value;
  }
}

/** Copies the encoded codes to the positions that `patch` does not have yet. */
export function decodeAssignments(bytes: Uint8Array, patch: CodePatch): void {
  let index = 0;
  const readVarint = (): number => {
    let value = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = bytes[index++];
      value |= (byte & 0x7f) << shift;
      if (!(byte & 0x80)) return value;
    }
  };
  for (let position = 0; index < bytes.length; position++) {
    const entry = readVarint();
    if (entry & 1) position = readVarint();
    patch.setIfUnchanged(position, entry >>> 1);
  }
}

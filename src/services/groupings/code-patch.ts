import { BLOCK_SIZE, getBlockIndex } from '../../store/scan-batches.ts';

/** In a `CodePatch`, marks a position that keeps its code. */
export const UNCHANGED = -1;

/** Codes for some positions, by block. */
export class CodePatch {
  readonly blocks: Map<number, Int32Array> = new Map();
  /** The block that was written last. Positions usually arrive in order. */
  #currentIndex: number = -1;
  #currentCodes: Int32Array | undefined;

  set(position: number, code: number): void {
    this.#getBlock(position)[position % BLOCK_SIZE] = code;
  }

  setIfUnchanged(position: number, code: number): void {
    const codes = this.#getBlock(position);
    if (codes[position % BLOCK_SIZE] === UNCHANGED) codes[position % BLOCK_SIZE] = code;
  }

  /** Removes and yields the blocks with `indexes`, or all blocks. No position of those blocks may be set afterwards. */
  *takeBlocks(indexes: Iterable<number> = this.blocks.keys()): Generator<[index: number, codes: Int32Array]> {
    for (const index of indexes) {
      const codes = this.blocks.get(index);
      this.blocks.delete(index);
      if (codes) yield [index, codes];
    }
  }

  #getBlock(position: number): Int32Array {
    const block = getBlockIndex(position);
    if (block !== this.#currentIndex) {
      this.#currentIndex = block;
      this.#currentCodes = this.blocks.getOrInsertComputed(block, () => new Int32Array(BLOCK_SIZE).fill(UNCHANGED));
    }
    return this.#currentCodes!;
  }
}

import type { GroupingRecord } from '../../store/catalog.ts';
import { BLOCK_SIZE, getBlockIndex } from '../../store/scan-batches.ts';
import { createEmptyCodebook, getLabelSizes, type Codebook } from '../groupings/codebook.ts';
import { checkName } from '../name-validation.ts';

/** In a `CodePatch`, marks a position that keeps its code. */
const UNCHANGED = -1;

/** An integer stands for its decimal digits. */
type GroupName = string | number;
/** The groups of one document in one grouping: one group, several labels, or none. */
export type GroupNames = GroupName | readonly GroupName[] | null;

/** New codes for some positions, by block. */
class CodePatch {
  readonly blocks: Map<number, Int32Array> = new Map();
  /** The block that was written last. Positions usually arrive in order. */
  #currentIndex: number = -1;
  #currentCodes: Int32Array | undefined;

  set(position: number, code: number): void {
    const block = getBlockIndex(position);
    if (block !== this.#currentIndex) {
      this.#currentIndex = block;
      this.#currentCodes = this.blocks.getOrInsertComputed(block, () => new Int32Array(BLOCK_SIZE).fill(UNCHANGED));
    }
    this.#currentCodes![position % BLOCK_SIZE] = code;
  }

  /** Removes and yields the blocks with `indexes`, or all blocks. No position of those blocks may be set afterwards. */
  *takeBlocks(indexes: Iterable<number> = this.blocks.keys()): Generator<[index: number, codes: Int32Array]> {
    for (const index of indexes) {
      const codes = this.blocks.get(index);
      this.blocks.delete(index);
      if (codes) yield [index, codes];
    }
  }
}

/** The changes that one write makes to a grouping. They stay in memory until they are staged. */
export class GroupingChangeSet {
  /** Its counts are those before the write. */
  readonly record: GroupingRecord;
  /** Whether the grouping has no stored rows. */
  readonly isNew: boolean;
  readonly codebook: Codebook;
  readonly patch: CodePatch = new CodePatch();
  /** The blocks of the codebook that must be rewritten. */
  readonly dirtyCodebookBlocks: Set<number> = new Set();
  /** Set by staging: the number of documents that got different groups, and the number that lost all of theirs. */
  changedCount: number = 0;
  removedCount: number = 0;
  /** An integer is also listed under its digits. */
  #codesByName: Map<GroupName, number> | undefined;
  #codesBySet: Map<string, number> | undefined;

  /** `stored` is copied. Without it, the grouping is new. */
  constructor(record: GroupingRecord, stored?: Codebook) {
    const { names, sizes, sets, titles } = stored ?? createEmptyCodebook();
    this.record = record;
    this.isNew = !stored;
    this.codebook = { names: names.slice(), sizes: sizes.slice(), sets: new Map(sets), titles: new Map(titles) };
    if (this.isNew) this.dirtyCodebookBlocks.add(0);
  }

  get hasChanges(): boolean {
    return this.dirtyCodebookBlocks.size + this.changedCount + this.removedCount > 0;
  }

  assignGroups(position: number, names: GroupNames): void {
    if (names === null) this.patch.set(position, 0);
    else if (typeof names !== 'object') this.patch.set(position, this.getOrCreateCode(names));
    else this.patch.set(position, this.getOrCreateSetCode(names.map((name) => this.getOrCreateCode(name))));
  }

  getOrCreateCode(name: GroupName): number {
    const codes = this.#getCodesByName();
    let code = codes.get(name);
    if (code === undefined) {
      code =
        typeof name === 'number'
          ? this.getOrCreateCode(String(name))
          : this.#addCode(checkName(this.record.run ? 'A cluster name' : 'A label', name));
      codes.set(name, code);
    }
    return code;
  }

  /** Returns the code that stands for all of `labels`. */
  getOrCreateSetCode(labels: readonly number[]): number {
    const set = labels.length < 2 ? labels : [...new Set(labels)].sort((a, b) => a - b);
    if (set.length < 2) return set[0] ?? 0;
    const { sets } = this.codebook;
    this.#codesBySet ??= new Map(sets.entries().map(([code, members]) => [members.join(), code]));
    return this.#codesBySet.getOrInsertComputed(set.join(), () => {
      const code = this.#addCode('');
      sets.set(code, set);
      return code;
    });
  }

  /** No label with documents may have `name`. An empty label that has it loses its name. */
  renameLabel(code: number, name: string): void {
    const emptyCode = this.#getCodesByName().get(checkName('A label', name));
    if (emptyCode !== undefined) this.#editCode(emptyCode).names[emptyCode] = '';
    this.#editCode(code).names[code] = name;
    this.#codesByName = undefined;
  }

  setTitle(code: number, title: string | null): void {
    if (title === null) this.#editCode(code).titles.delete(code);
    else this.#editCode(code).titles.set(code, title);
  }

  /** Copies the patch `newCodes` into the stored `codes` of `block`, updates the sizes, and returns whether any changed. */
  applyPatch(block: number, codes: Int32Array, newCodes: Int32Array, onChange: (position: number) => void): boolean {
    const { sizes } = this.codebook;
    let hasChanged = false;
    for (let offset = 0; offset < BLOCK_SIZE; offset++) {
      const oldCode = codes[offset];
      const code = newCodes[offset];
      if (code === UNCHANGED || code === oldCode) continue;
      codes[offset] = code;
      hasChanged = true;
      if (code === 0) this.removedCount++;
      else this.changedCount++;
      if (this.isNew) {
        // Its whole codebook is dirty already, and it has no cached counts to update.
        sizes[code]++;
        continue;
      }
      this.addToSize(oldCode, -1);
      this.addToSize(code, 1);
      onChange(block * BLOCK_SIZE + offset);
    }
    return hasChanged;
  }

  addToSize(code: number, delta: number): void {
    if (code !== 0) this.#editCode(code).sizes[code] += delta;
  }

  /** Call once the sizes are final. Clears the titles of empty groups, and returns the record with its new counts. */
  finish(): GroupingRecord {
    const { names, sizes, sets, titles } = this.codebook;
    const { run } = this.record;
    const labelSizes = getLabelSizes(this.codebook, sizes);
    for (const code of titles.keys()) if (labelSizes[code] === 0) this.setTitle(code, null);
    return {
      ...this.record,
      documentCount: sizes.reduce((sum, size) => sum + size),
      groupCount: labelSizes.reduce((count, size) => count + Math.sign(size), 0),
      codeCount: names.length,
      isMultiLabel: sets.keys().some((code) => sizes[code] > 0),
      run: run && { ...run, noiseCount: run.noise === null ? 0 : (sizes[names.indexOf(run.noise)] ?? 0) },
    };
  }

  #getCodesByName(): Map<GroupName, number> {
    if (!this.#codesByName) {
      this.#codesByName = new Map(this.codebook.names.map((name, code) => [name, code]));
      this.#codesByName.delete('');
    }
    return this.#codesByName;
  }

  #addCode(name: string): number {
    const code = this.codebook.names.push(name) - 1;
    this.#editCode(code).sizes.push(0);
    return code;
  }

  #editCode(code: number): Codebook {
    this.dirtyCodebookBlocks.add(getBlockIndex(code));
    return this.codebook;
  }
}

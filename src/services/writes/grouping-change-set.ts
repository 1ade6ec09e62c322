import type { GroupingRecord, RunRecord } from '../../store/catalog.ts';
import { BLOCK_SIZE, getBlockIndex } from '../../store/scan-batches.ts';
import { CodePatch, UNCHANGED } from '../groupings/code-patch.ts';
import { createEmptyCodebook, getCodesContainingLabels, getLabelSizes, type Codebook } from '../groupings/codebook.ts';
import { AssignmentEncoder } from '../history/assignment-encoding.ts';
import { checkName } from '../name-validation.ts';

/** An integer stands for its decimal digits. */
type GroupName = string | number;
/** The groups of one document in one grouping: one group, several labels, or none. */
export type GroupNames = GroupName | readonly GroupName[] | null;

export interface StoredGrouping {
  readonly record: GroupingRecord;
  readonly codebook: Codebook;
}

/** The changes that one write makes to a grouping. They stay in memory until they are staged. */
export class GroupingChangeSet {
  /** Its counts are those before the write. */
  readonly record: GroupingRecord;
  /** The grouping before the write, unless the write creates it. */
  readonly previous: StoredGrouping | undefined;
  /** Whether it starts without documents, because the grouping is created or replaced. */
  readonly isNew: boolean;
  readonly codebook: Codebook;
  readonly patch: CodePatch = new CodePatch();
  /** The blocks of the codebook that must be rewritten. */
  readonly dirtyCodebookBlocks: Set<number> = new Set();
  /** For the history: the codes and names that the write overwrites. */
  readonly previousCodes: AssignmentEncoder = new AssignmentEncoder();
  readonly renamedCodes: [code: number, name: string][] = [];
  /** The number of documents that got different groups, and the number that lost all of theirs. */
  changedCount: number = 0;
  removedCount: number = 0;
  /** An integer is also listed under its digits. */
  #codesByName: Map<GroupName, number> | undefined;
  #codesBySet: Map<string, number> | undefined;
  #run: RunRecord | undefined;
  #hasReassigned: boolean = false;

  constructor(record: GroupingRecord, previous?: StoredGrouping, isNew: boolean = !previous) {
    const { names, sizes, sets, titles } = isNew ? createEmptyCodebook() : previous!.codebook;
    this.record = record;
    this.previous = previous;
    this.isNew = isNew;
    this.codebook = { names: names.slice(), sizes: sizes.slice(), sets: new Map(sets), titles: new Map(titles) };
    if (this.isNew) this.dirtyCodebookBlocks.add(0);
  }

  get isReplacement(): boolean {
    return this.isNew && this.previous !== undefined;
  }

  /** If true, the changes may still cancel out. */
  get mayHaveChanges(): boolean {
    return this.dirtyCodebookBlocks.size > 0 || this.#run !== undefined;
  }

  /** Sets the attributes of a run. That includes `isEdited`, whatever the write reassigns. */
  setRun(run: RunRecord): void {
    this.#run = run;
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
    if (emptyCode !== undefined) this.#setName(emptyCode, '');
    this.#setName(code, name);
    for (const renamed of getCodesContainingLabels(this.codebook, [code]))
      this.changedCount += this.codebook.sizes[renamed];
    this.#codesByName = undefined;
  }

  setTitle(code: number, title: string | null): void {
    if (title === (this.codebook.titles.get(code) ?? null)) return;
    if (title === null) this.#editCode(code).titles.delete(code);
    else this.#editCode(code).titles.set(code, title);
  }

  /**
   * Copies the patch `newCodes` into the stored `codes` of `block`, updates the sizes, and returns whether any changed.
   * `nextPosition` is that of the corpus before the write: a revert keeps the codes that documents were added with.
   */
  applyPatch(
    block: number,
    codes: Int32Array,
    newCodes: Int32Array,
    nextPosition: number,
    onChange: (position: number) => void,
  ): boolean {
    const { sizes } = this.codebook;
    let changedCount = 0;
    let removedCount = 0;
    for (let offset = 0; offset < BLOCK_SIZE; offset++) {
      const oldCode = codes[offset];
      const code = newCodes[offset];
      if (code === UNCHANGED || code === oldCode) continue;
      codes[offset] = code;
      if (code === 0) removedCount++;
      else changedCount++;
      if (this.isNew) {
        // Its whole codebook is dirty already, and it has no cached counts to update.
        sizes[code]++;
        continue;
      }
      const position = block * BLOCK_SIZE + offset;
      if (oldCode !== 0) {
        this.#editCode(oldCode).sizes[oldCode]--;
        this.#hasReassigned = true;
      }
      if (code !== 0) this.#editCode(code).sizes[code]++;
      if (position < nextPosition) this.previousCodes.add(position, oldCode);
      onChange(position);
    }
    // The changes of a replacement are counted against the run that it replaces.
    if (!this.isReplacement) {
      this.changedCount += changedCount;
      this.removedCount += removedCount;
    }
    return changedCount + removedCount > 0;
  }

  /** Accounts for `count` documents with `code` that the write deletes. */
  removeDocuments(code: number, count: number): void {
    this.#editCode(code).sizes[code] -= count;
    this.removedCount += count;
  }

  /** Call once the sizes are final. Clears the titles of empty groups, and returns the record with its new counts. */
  finish(): GroupingRecord {
    const { names, sizes, sets, titles } = this.codebook;
    const stored = this.record.run;
    const run = this.#run ?? (stored && { ...stored, isEdited: stored.isEdited || this.#hasReassigned });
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

  #setName(code: number, name: string): void {
    this.renamedCodes.push([code, this.codebook.names[code]]);
    this.#editCode(code).names[code] = name;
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

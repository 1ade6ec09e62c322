// Reconstructs a grouping as it was at a revision, from its current state and the reverse deltas since.
import { createBadInputError, quoteText, UserError } from '../../common/errors.ts';
import { LIMITS } from '../../common/limits.ts';
import { readCodeBlocks, readGroupingBlocks } from '../../store/assignments.ts';
import { ALL_DOCUMENTS, type GroupingRecord } from '../../store/catalog.ts';
import { findOldestVersion, readDeltas, type ReverseDelta, type VersionedRunAttributes } from '../../store/history.ts';
import { BLOCK_SIZE, getBlockIndex, listBlockIndexes } from '../../store/scan-batches.ts';
import { CodePatch, UNCHANGED } from '../groupings/code-patch.ts';
import { getTitlesByName, type Codebook } from '../groupings/codebook.ts';
import { loadCodebook } from '../groupings/load-codebook.ts';
import type { CorpusReader } from '../runtime/corpus-reader.ts';
import { shouldYield, yieldToEventLoop } from '../runtime/scheduler.ts';
import { decodeAssignments } from './assignment-encoding.ts';
import { joinGroupNames, listGroupKeys, type GroupKey } from './group-key.ts';

/**
 * `compare` gives the state at the revision: a document that was added since has no group, and a grouping that was
 * created since is empty. `restore` leaves such a document the labels that it was added with, and rejects such a grouping.
 */
type Purpose = 'compare' | 'restore';

export type DocumentVisitor = (position: number, pastKey: GroupKey, currentKey: GroupKey) => void;

/** Throws unless `revision`, the value of the argument `argumentName`, is one that the corpus has had. */
export function checkRevision({ corpus }: CorpusReader, argumentName: string, revision: number): number {
  if (revision < 0) throw createBadInputError(`Expected \`${argumentName}\` to be 0 or more, but got ${revision}.`);
  if (revision <= corpus.revision) return revision;
  throw new UserError(
    'NOT_FOUND',
    `Expected \`${argumentName}\` to be at most ${corpus.revision}, the corpus's current revision, but got ${revision}.`,
  );
}

export class PastVersion {
  /** Whether the run has been replaced since, so that its cluster names may denote other clusters. */
  isReplaced: boolean = false;
  readonly #reader: CorpusReader;
  readonly #grouping: GroupingRecord;
  readonly #purpose: Purpose;
  readonly #currentKeys: readonly GroupKey[];
  #codebook: Pick<Codebook, 'names' | 'sets'>;
  #keys: readonly GroupKey[];
  #titles: Map<string, string>;
  #run: VersionedRunAttributes | undefined;
  readonly #changedTitles: Map<string, string | null> = new Map();
  readonly #patch: CodePatch = new CodePatch();
  /** Whether a document that `#patch` omits had no group, instead of its current one. */
  #isPatchComplete: boolean = false;
  /** Oldest first. A name applies to the documents that existed when it was changed. */
  readonly #renamesByCode: Map<number, { name: string; nextPosition: number }[]> = new Map();
  /** The documents from this position on were added since, and have no group. */
  #nextPosition: number = Infinity;

  private constructor(reader: CorpusReader, grouping: GroupingRecord, codebook: Codebook, purpose: Purpose) {
    this.#reader = reader;
    this.#grouping = grouping;
    this.#purpose = purpose;
    this.#codebook = codebook;
    this.#keys = this.#currentKeys = listGroupKeys(codebook);
    this.#titles = getTitlesByName(codebook);
  }

  /** Throws NOT_FOUND if the version that was current at `revision` is no longer kept. */
  static async load(
    reader: CorpusReader,
    grouping: GroupingRecord,
    revision: number,
    purpose: Purpose,
  ): Promise<PastVersion> {
    const version = new PastVersion(reader, grouping, await loadCodebook(reader, grouping), purpose);
    const reason = await version.#undoVersionsAfter(revision);
    if (!reason) return version;
    const oldest = await findOldestVersion(reader.store, grouping);
    const cause = reason === 'pruned' ? `is no longer kept (${LIMITS.historyBytes.setting})` : 'did not exist yet';
    throw new UserError(
      'NOT_FOUND',
      `${quoteText(grouping.name)} at revision ${revision} ${cause}. Its oldest version is that of revision ${oldest}.`,
    );
  }

  /** Null for a label scheme. */
  get run(): VersionedRunAttributes | null {
    return this.#run ?? this.#grouping.run;
  }

  getTitle(group: string): string | null {
    const title = this.#changedTitles.get(group);
    return title === undefined ? (this.#titles.get(group) ?? null) : title;
  }

  /** Returns a function from the position and current code of a document in `block` to its past groups. */
  createKeyReader(block: number): (position: number, currentCode: number) => GroupKey {
    const codes = this.#patch.blocks.get(block);
    return (position, currentCode) => {
      if (position >= this.#nextPosition) return '';
      const patched = codes ? codes[position % BLOCK_SIZE] : UNCHANGED;
      const code = patched !== UNCHANGED ? patched : this.#isPatchComplete ? 0 : currentCode;
      return this.#renamesByCode.size === 0 ? this.#keys[code] : this.#getKeyBeforeRenames(code, position);
    };
  }

  /** Visits, in corpus order, the existing documents whose groups differ from their current ones. */
  visitChangedDocuments(visit: DocumentVisitor): Promise<void> {
    const firstNewBlock = Number.isFinite(this.#nextPosition) ? getBlockIndex(this.#nextPosition) : Infinity;
    const mayAllDiffer = this.#isPatchComplete || this.#renamesByCode.size > 0;
    const blocks = listBlockIndexes(this.#reader.corpus).filter(
      (block) => mayAllDiffer || block >= firstNewBlock || this.#patch.blocks.has(block),
    );
    return this.#visitDocuments(blocks, (pastKey, currentKey) => pastKey !== currentKey, visit);
  }

  /** Visits, in corpus order, the existing documents that had a group. */
  visitAssignedDocuments(visit: DocumentVisitor): Promise<void> {
    return this.#visitDocuments(listBlockIndexes(this.#reader.corpus), (pastKey) => pastKey !== '', visit);
  }

  async #visitDocuments(
    blocks: readonly number[],
    isSelected: (pastKey: GroupKey, currentKey: GroupKey) => boolean,
    visit: DocumentVisitor,
  ): Promise<void> {
    const { store, corpus, signal } = this.#reader;
    const hasDeletions = corpus.documentCount < corpus.nextPosition;
    for await (const [block, codes] of readGroupingBlocks(store, this.#grouping.number, blocks)) {
      const getPastKey = this.createKeyReader(block);
      let existing: Int32Array | undefined;
      for (let offset = 0, position = block * BLOCK_SIZE; offset < BLOCK_SIZE; offset++, position++) {
        const pastKey = getPastKey(position, codes[offset]);
        const currentKey = this.#currentKeys[codes[offset]];
        if (!isSelected(pastKey, currentKey)) continue;
        if (hasDeletions && currentKey === '') {
          existing ??= (await readCodeBlocks(store, [{ grouping: ALL_DOCUMENTS, block }]))[0];
          if (existing[offset] === 0) continue;
        }
        visit(position, pastKey, currentKey);
      }
      if (shouldYield()) await yieldToEventLoop(signal);
    }
  }

  /** Reads the deltas oldest first, so the first that has a value decides it. Returns why it failed, if it did. */
  async #undoVersionsAfter(revision: number): Promise<'pruned' | 'not created' | undefined> {
    let lastRevision = revision;
    for await (const rows of readDeltas(this.#reader.store, this.#grouping, revision)) {
      for (const { delta, assignments } of rows) {
        if (!delta) return 'pruned';
        if (delta.isCreation && this.#purpose === 'restore') return 'not created';
        decodeAssignments(assignments!, this.#patch);
        this.#addDelta(delta);
        if (this.#isPatchComplete) return undefined;
        if (shouldYield()) await yieldToEventLoop(this.#reader.signal);
      }
      lastRevision = rows.at(-1)!.revision;
    }
    return lastRevision < this.#grouping.revision ? 'pruned' : undefined;
  }

  #addDelta({ nextPosition, isCreation, replacedNames, renamedCodes = [], titles = [], run }: ReverseDelta): void {
    if (this.#purpose === 'compare') this.#nextPosition = Math.min(this.#nextPosition, nextPosition);
    this.#run ??= run;
    for (const [group, title] of titles) this.#changedTitles.getOrInsert(group, title);
    for (const [code, name] of renamedCodes) this.#renamesByCode.getOrInsert(code, []).push({ name, nextPosition });
    if (!isCreation && !replacedNames) return;
    this.isReplaced = !isCreation;
    this.#isPatchComplete = true;
    this.#titles = new Map();
    this.#codebook = { names: [...(replacedNames ?? [''])], sets: new Map() };
    this.#keys = this.#codebook.names;
  }

  #getKeyBeforeRenames(code: number, position: number): GroupKey {
    const { names, sets } = this.#codebook;
    const getName = (label: number): string =>
      this.#renamesByCode.get(label)?.find(({ nextPosition }) => position < nextPosition)?.name ?? names[label];
    const labels = sets.get(code);
    if (!labels) return getName(code);
    return labels.some((label) => this.#renamesByCode.has(label))
      ? joinGroupNames(labels.map(getName))
      : this.#keys[code];
  }
}

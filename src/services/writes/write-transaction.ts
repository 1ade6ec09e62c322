import type { PositionList } from '../../collections/position-list.ts';
import { createBadInputError, quoteText, UserError } from '../../common/errors.ts';
import { supersedeGrouping } from '../../store/assignments.ts';
import {
  ALL_DOCUMENTS,
  type CatalogEntry,
  type CorpusRecord,
  type GroupingRecord,
  type RunRecord,
} from '../../store/catalog.ts';
import { stageCodeRemoval } from '../../store/code-blocks.ts';
import { readDocuments, supersedeRows } from '../../store/documents.ts';
import type { NewVersion } from '../../store/save-history.ts';
import type { Staging } from '../../store/staging.ts';
import { supersedeVocabulary } from '../../store/term-index.ts';
import { ANALYZER_VERSION, type AnalyzerSettings } from '../../text/analyzer-settings.ts';
import { createEmptyCodebook } from '../groupings/codebook.ts';
import { codebooks, loadCodebook } from '../groupings/load-codebook.ts';
import { checkName } from '../name-validation.ts';
import type { CorpusReader } from '../runtime/corpus-reader.ts';
import type { CorpusView } from '../runtime/corpus-view.ts';
import { shouldYield, yieldToEventLoop } from '../runtime/scheduler.ts';
import { GroupingChangeSet, type StoredGrouping } from './grouping-change-set.ts';
import { Indexer, subtractPostings } from './indexer.ts';
import { KeyAllocator } from './key-allocator.ts';
import { createVersion } from './record-version.ts';
import { stageAssignments, stageCodebooks } from './stage-groupings.ts';

/** If a write changes more documents than this, dependent counts are recomputed instead of updated incrementally. */
const MAX_CHANGED_POSITIONS = 100_000;

type CorpusAttributes = Pick<CorpusRecord, 'name' | 'description' | 'createdAt'>;
export type NewGrouping = Pick<GroupingRecord, 'name'> &
  Partial<Pick<GroupingRecord, 'run' | 'source' | 'createdAt' | 'isFromRun'>>;

/** The state of one write to one corpus. No reader sees any of it until it is published. */
export class WriteTransaction implements Disposable {
  /** The corpus before the write. */
  readonly view: CorpusView;
  readonly staging: Staging;
  readonly keys: KeyAllocator;
  /** The mutation that the history names. By default it is the one that sets the groups of each grouping. */
  operation: string | undefined;
  /** Set by `finish`: one for each grouping that the write changes. */
  readonly versions: NewVersion[] = [];
  readonly #corpus: { -readonly [Key in keyof CorpusRecord]: CorpusRecord[Key] };
  readonly #groupings: Map<number, GroupingRecord>;
  readonly #numbersByName: Map<string, number>;
  readonly #changeSets: Map<number, GroupingChangeSet> = new Map();
  #allDocuments: GroupingChangeSet | undefined;
  #indexer: Indexer | undefined;
  #changedPositions: Set<number> | undefined = new Set();
  #isDiscarded: boolean = false;

  constructor(view: CorpusView, staging: Staging) {
    this.view = view;
    this.staging = staging;
    this.keys = new KeyAllocator(view, staging);
    this.#corpus = { ...view.corpus, revision: staging.revision, blockPostings: [...view.corpus.blockPostings] };
    this.#groupings = new Map(view.snapshot.groupingsByNumber);
    this.#numbersByName = new Map(view.snapshot.groupings.map(({ name, number }) => [name, number]));
  }

  /** Undefined if there are too many to list. */
  get changedPositions(): PositionList | undefined {
    return this.#changedPositions && Int32Array.from(this.#changedPositions);
  }

  get isDiscarded(): boolean {
    return this.#isDiscarded;
  }

  /** Includes the changes of this write. */
  get groupings(): GroupingRecord[] {
    return [...this.#groupings.values()];
  }

  /** Makes the write end in a rollback, with no error. */
  discard(): undefined {
    this.#isDiscarded = true;
  }

  /** A null `name` deletes the corpus. */
  updateCorpus(attributes: Partial<CorpusAttributes>): void {
    Object.assign(this.#corpus, attributes);
  }

  /** Without `scheme`, the oldest label scheme that is neither derived nor made from a run becomes the default. */
  setDefaultScheme(scheme?: GroupingRecord): void {
    this.#corpus.defaultScheme = (scheme ?? this.#groupings.values().find(mayBecomeDefault))?.number ?? null;
  }

  /** Returns the position of a new document. */
  allocatePosition(): number {
    const position = this.#corpus.nextPosition++;
    this.#editAllDocuments().patch.set(position, 1);
    return position;
  }

  /** Stages the term vectors of added or replaced documents. */
  async indexDocuments(documents: readonly { position: number; text: string }[]): Promise<void> {
    this.#corpus.documentsRevision = this.#corpus.revision;
    for (const { position } of documents) this.#markChanged(position);
    this.#indexer ??= await Indexer.openExisting(this.view, this.staging, this.#corpus.blockPostings);
    await this.#indexer.indexDocuments(documents);
  }

  /** Removes the stored texts and term vectors of documents from the new revision. Their groups are not affected. */
  async supersedeDocuments(positions: PositionList): Promise<void> {
    if (positions.length === 0) return;
    this.#corpus.documentsRevision = this.#corpus.revision;
    this.#corpus.hasUnusedTerms = true;
    subtractPostings(this.#corpus.blockPostings, this.view.corpus, positions);
    await supersedeRows(this.staging, 'document', positions);
    await supersedeRows(this.staging, 'term_vector', positions);
  }

  /** Deletes documents, and removes them from every grouping. `positions` must be sorted. */
  async deleteDocuments(positions: PositionList): Promise<void> {
    if (positions.length === 0) return;
    for (const position of positions) this.#markChanged(position);
    const changeSets = await Promise.all(this.groupings.map((grouping) => this.editGrouping(grouping)));
    changeSets.push(this.#editAllDocuments());
    const changeSetsByNumber = new Map(changeSets.map((changeSet) => [changeSet.record.number, changeSet]));
    await stageCodeRemoval(this.staging, [...changeSetsByNumber.keys()], positions, (number, code, count) =>
      changeSetsByNumber.get(number)!.removeDocuments(code, count),
    );
    await this.supersedeDocuments(positions);
  }

  /** Replaces the vocabulary and all term vectors with those that `analyzer` produces from the stored texts. */
  async reindex(analyzer: AnalyzerSettings): Promise<void> {
    const { view, staging } = this;
    const corpus = this.#corpus;
    corpus.analyzer = analyzer;
    corpus.analyzerVersion = ANALYZER_VERSION;
    corpus.indexRevision = corpus.documentsRevision = corpus.revision;
    corpus.hasUnusedTerms = false;
    this.#changedPositions = undefined;
    this.#indexer = Indexer.createEmpty(analyzer, view.signal, staging, corpus.blockPostings.fill(0));
    await supersedeVocabulary(staging, view.corpus.vocabularySize);
    for await (const documents of readDocuments(view.store, ['text'])) {
      const positions = Int32Array.from(documents, ({ position }) => position);
      await supersedeRows(staging, 'term_vector', positions);
      await this.#indexer.indexDocuments(documents);
    }
  }

  findGrouping(name: string): GroupingRecord | undefined {
    return this.#groupings.get(this.#numbersByName.get(name) ?? -1);
  }

  async editGrouping(grouping: GroupingRecord): Promise<GroupingChangeSet> {
    const changeSet =
      this.#changeSets.get(grouping.number) ?? new GroupingChangeSet(grouping, await this.#loadStored(grouping.number));
    return this.#changeSets.getOrInsert(grouping.number, changeSet);
  }

  /** Creates the label scheme `name` if it is new. Throws if it is derived. */
  async editLabelScheme(name: string, isFromRun: boolean = false): Promise<GroupingChangeSet> {
    const grouping = this.findGrouping(name);
    if (!grouping || grouping.run) return this.createGrouping({ name, isFromRun });
    assertNotDerived(grouping);
    return this.editGrouping(grouping);
  }

  createGrouping(grouping: NewGrouping): GroupingChangeSet {
    const changeSet = new GroupingChangeSet(this.#createRecord(this.#corpus.nextGrouping++, grouping));
    this.#addChangeSet(changeSet);
    if (mayBecomeDefault(changeSet.record)) this.#corpus.defaultScheme ??= changeSet.record.number;
    return changeSet;
  }

  /**
   * Returns a change set without documents and with a new codebook, so that replacements leave no unused codes. It has
   * no effect until it is passed to `replaceGrouping`.
   */
  async draftReplacement(record: GroupingRecord, run: RunRecord): Promise<GroupingChangeSet> {
    const previous = await this.#loadStored(record.number);
    return new GroupingChangeSet(this.#createRecord(record.number, { ...record, run }), previous, true);
  }

  async replaceGrouping(replacement: GroupingChangeSet): Promise<void> {
    const { number, documentCount } = replacement.previous!.record;
    this.#changedPositions = undefined;
    this.#addChangeSet(replacement);
    await supersedeGrouping(this.staging, number, documentCount);
  }

  /** Stores a grouping's name and attributes. Throws CONFLICT if another grouping has the name. */
  updateGrouping(record: GroupingRecord): void {
    checkName(record.run ? 'The run name' : 'The label scheme name', record.name);
    const existing = this.findGrouping(record.name);
    if (existing && existing.number !== record.number) {
      throw new UserError(
        'CONFLICT',
        `The corpus already has a ${existing.run ? 'run' : 'label scheme'} named ${quoteText(record.name)}.`,
      );
    }
    this.#numbersByName.set(record.name, record.number);
    this.#groupings.set(record.number, record);
  }

  async deleteGrouping({ number, documentCount }: GroupingRecord): Promise<void> {
    this.#groupings.delete(number);
    if (this.#corpus.defaultScheme === number) this.setDefaultScheme();
    await supersedeGrouping(this.staging, number, documentCount);
  }

  /** Stages the patches of `changeSets`, or only their blocks with `blockIndexes`. Calls must not overlap. */
  stagePatches(changeSets: readonly GroupingChangeSet[], blockIndexes?: readonly number[]): Promise<void> {
    return stageAssignments(
      this.view.store,
      this.staging,
      changeSets,
      (position) => this.#markChanged(position),
      blockIndexes,
    );
  }

  /** Stages what is still in memory, and returns the catalog entry of the new revision. */
  async finish(): Promise<CatalogEntry> {
    const { view, staging } = this;
    const corpus = this.#corpus;
    corpus.nextKey = this.keys.nextKey;
    corpus.hasGeneratedKeys = this.keys.hasGeneratedKeys;
    if (this.#indexer) corpus.vocabularySize = await this.#indexer.finish();
    const changeSets = [...this.#changeSets.values()];
    await this.stagePatches(this.#allDocuments ? [this.#allDocuments, ...changeSets] : changeSets);
    if (this.#allDocuments) corpus.documentCount = this.#allDocuments.codebook.sizes[1];
    const changed: GroupingChangeSet[] = [];
    for (const changeSet of changeSets.filter(({ mayHaveChanges }) => mayHaveChanges)) {
      const record = changeSet.finish();
      const version = createVersion(changeSet, record, view.corpus.nextPosition, this.operation);
      if (!version) continue;
      this.versions.push(version);
      changed.push(changeSet);
      this.updateGrouping({ ...record, revision: corpus.revision });
      if (shouldYield()) await yieldToEventLoop(view.signal);
    }
    await stageCodebooks(staging, changed);
    return { corpus, groupings: this.groupings };
  }

  /** Caches the vocabulary and the codebooks that the write has in memory, for readers of the published revision. */
  populateCache(published: CorpusReader): void {
    this.#indexer?.cacheVocabulary(published);
    for (const [number, { codebook }] of this.#changeSets) {
      const grouping = this.#groupings.get(number);
      if (grouping?.revision === this.#corpus.revision) codebooks.set(published, grouping, codebook);
    }
  }

  [Symbol.dispose](): void {
    this.#indexer?.[Symbol.dispose]();
  }

  #markChanged(position: number): void {
    if (this.#changedPositions && this.#changedPositions.add(position).size > MAX_CHANGED_POSITIONS) {
      this.#changedPositions = undefined;
    }
  }

  /** Returns the change set of the implicit grouping in which every document has code 1. */
  #editAllDocuments(): GroupingChangeSet {
    if (this.#allDocuments) return this.#allDocuments;
    const record = this.#createRecord(ALL_DOCUMENTS, { name: '' });
    const codebook = { ...createEmptyCodebook(), names: ['', 'all'], sizes: [0, this.view.corpus.documentCount] };
    return (this.#allDocuments = new GroupingChangeSet(record, { record, codebook }));
  }

  async #loadStored(number: number): Promise<StoredGrouping> {
    const record = this.view.snapshot.groupingsByNumber.get(number)!;
    return { record, codebook: await loadCodebook(this.view, record) };
  }

  #addChangeSet(changeSet: GroupingChangeSet): void {
    this.updateGrouping(changeSet.record);
    this.#changeSets.set(changeSet.record.number, changeSet);
  }

  #createRecord(
    number: number,
    { name, run = null, source = null, isFromRun = false, createdAt = new Date() }: NewGrouping,
  ): GroupingRecord {
    const counts = { documentCount: 0, groupCount: 0, codeCount: 1, isMultiLabel: false };
    return { number, name, run, source, isFromRun, createdAt, revision: this.#corpus.revision, ...counts };
  }
}

/** Throws BAD_USER_INPUT if the labels of `grouping` are derived from metadata. */
export function assertNotDerived({ name, source }: GroupingRecord): void {
  if (!source) return;
  throw createBadInputError(
    `The label scheme ${quoteText(name)} is read-only, because it is derived from the metadata field ${quoteText(source.field)}. Change that field instead.`,
  );
}

/** As the reference of a leaderboard, a scheme that was made from a run would rank that run first. */
function mayBecomeDefault({ run, source, isFromRun }: GroupingRecord): boolean {
  return !run && !source && !isFromRun;
}

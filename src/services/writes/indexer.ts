import type { PositionList } from '../../collections/position-list.ts';
import type { CorpusRecord } from '../../store/catalog.ts';
import { BLOCK_SIZE, getBlockIndex } from '../../store/scan-batches.ts';
import type { Staging } from '../../store/staging.ts';
import { stageTerms, VectorBatch } from '../../store/term-index.ts';
import type { AnalyzerSettings } from '../../text/analyzer-settings.ts';
import { createAnalyzer, type Analyzer } from '../../text/analyzer.ts';
import type { CorpusReader } from '../runtime/corpus-reader.ts';
import type { CorpusView } from '../runtime/corpus-view.ts';
import { runSteps } from '../runtime/run-steps.ts';
import { shouldYield, yieldToEventLoop } from '../runtime/scheduler.ts';
import { getAnalyzer } from '../terms/analyzer.ts';
import { getVocabulary, openVocabularyAppender, vocabularies, VocabularyAppender } from '../terms/vocabulary.ts';

/** The postings of about a megabyte of text. */
const POSTINGS_PER_STATEMENT = 150_000;
/** Until the write finishes, new terms are staged only once there are this many. */
const MIN_STAGED_TERMS = 20_000;

/** Converts the texts of one write to term vectors and new vocabulary terms, and stages them. */
export class Indexer implements Disposable {
  readonly #analyzer: Analyzer;
  readonly #vocabulary: VocabularyAppender;
  readonly #signal: AbortSignal;
  readonly #staging: Staging;
  /** The new revision's posting count for each block, which is updated in place. */
  readonly #blockPostings: number[];
  /** The number of terms that are stored or staged. */
  #vocabularySize: number;

  private constructor(
    analyzer: Analyzer,
    vocabulary: VocabularyAppender,
    signal: AbortSignal,
    staging: Staging,
    blockPostings: number[],
  ) {
    this.#analyzer = analyzer;
    this.#vocabulary = vocabulary;
    this.#signal = signal;
    this.#staging = staging;
    this.#blockPostings = blockPostings;
    this.#vocabularySize = vocabulary.terms.size;
  }

  /** Returns an indexer that uses the analyzer of `view` and extends its vocabulary. */
  static async openExisting(view: CorpusView, staging: Staging, blockPostings: number[]): Promise<Indexer> {
    const analyzer = getAnalyzer(view);
    const vocabulary = await openVocabularyAppender(view, await getVocabulary(view));
    return new Indexer(analyzer, vocabulary, view.signal, staging, blockPostings);
  }

  /** Returns an indexer with an empty vocabulary. */
  static createEmpty(
    settings: AnalyzerSettings,
    signal: AbortSignal,
    staging: Staging,
    blockPostings: number[],
  ): Indexer {
    return new Indexer(createAnalyzer(settings), new VocabularyAppender(), signal, staging, blockPostings);
  }

  async indexDocuments(documents: readonly { position: number; text: string }[]): Promise<void> {
    let batch = new VectorBatch();
    let postingCount = 0;
    const stageBatch = async (): Promise<void> => {
      await batch.stage(this.#staging);
      batch = new VectorBatch();
      postingCount = 0;
    };
    for (const document of documents) {
      const steps = this.#analyzer.vectorizeInSteps(document.text, this.#vocabulary.terms);
      // A short text takes one step, and so needs no `await`.
      const vector = steps.next().value ?? (await runSteps(this.#signal, steps));
      // A large vector gets a statement of its own.
      if (postingCount > 0 && vector.terms.length > POSTINGS_PER_STATEMENT) await stageBatch();
      const block = getBlockIndex(document.position);
      batch.add(document.position, vector);
      this.#blockPostings[block] = (this.#blockPostings[block] ?? 0) + vector.terms.length;
      if (shouldYield()) await yieldToEventLoop(this.#signal);
      if ((postingCount += vector.terms.length) > POSTINGS_PER_STATEMENT || document === documents.at(-1)) {
        await stageBatch();
      }
    }
    if (this.#vocabulary.terms.size - this.#vocabularySize >= MIN_STAGED_TERMS) await this.#stageNewTerms();
  }

  /** Stages the remaining new terms, and returns the size of the vocabulary. */
  async finish(): Promise<number> {
    await this.#stageNewTerms();
    return this.#vocabularySize;
  }

  cacheVocabulary(published: CorpusReader): void {
    vocabularies.set(published, undefined, this.#vocabulary.commit());
  }

  [Symbol.dispose](): void {
    this.#vocabulary[Symbol.dispose]();
  }

  async #stageNewTerms(): Promise<void> {
    const { terms } = this.#vocabulary;
    await stageTerms(this.#staging, this.#vocabularySize, terms.size, (id) => terms.at(id));
    this.#vocabularySize = terms.size;
  }
}

/** Subtracts from `blockPostings` an estimate for each of `positions`: the mean posting count of its block in `base`. */
export function subtractPostings(blockPostings: number[], base: CorpusRecord, positions: PositionList): void {
  for (const position of positions) {
    const block = getBlockIndex(position);
    const mean = base.blockPostings[block] / Math.min(BLOCK_SIZE, base.nextPosition - block * BLOCK_SIZE);
    blockPostings[block] = Math.max(0, blockPostings[block] - Math.floor(mean));
  }
}

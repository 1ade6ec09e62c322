import { runToCompletion, type Steps } from '../common/steps.ts';
import { ensureCapacity } from '../collections/code-units.ts';
import type { StringTable } from '../collections/string-table.ts';
import { toAnalyzerSettings, type AnalyzerSettings } from './analyzer-settings.ts';
import { normalizeText } from './normalization.ts';
import { toSourceRange } from './offset-map.ts';
import type { MatchVisitor, PhraseSet } from './phrase-set.ts';
import type { QueryText } from './query-text.ts';
import { JIEBA_BYTE_SIZE } from './segmenter.ts';
import { stemWord } from './stemmer.ts';
import { assertStopListsExist, loadStopLists, normalizeStopWords } from './stop-words.ts';
import { stripHtmlInSteps, type StrippedText } from './strip-html.ts';
import { compilePatterns, stripPatternsInSteps, type StripPattern } from './strip-patterns.ts';
import { stripUrlsInSteps } from './strip-urls.ts';
import { TermCounter, type TermVector } from './term-counter.ts';
import { TokenFilter } from './token-filter.ts';
import { Tokenizer } from './tokenizer.ts';
import { WordReader } from './word-reader.ts';

/** Estimates of the heap size of an analyzer without word lists, and of a list entry without its characters. */
const BASE_BYTE_SIZE = 1024;
const ENTRY_BYTE_SIZE = 48;
/** An estimate of the size of a compiled pattern, with the buffers of its searches. */
const PATTERN_BYTE_SIZE = 2 ** 17;

const INVISIBLE_EDGES = /^[\p{White_Space}\p{DI}]+|(?<![\p{White_Space}\p{DI}])[\p{White_Space}\p{DI}]+$/gu;

/** The term ids of one chunk. All analyzers share this buffer. */
let termIds: Int32Array = new Int32Array(0);

/** A counter that no call is using. An interleaved call creates another, and an abandoned call never returns its own. */
let idleCounter: TermCounter | undefined;

/** Converts text to terms. Each `…InSteps` method is the resumable form of the method of the same name. */
export class Analyzer {
  /** The memory that this analyzer retains. It is constant, because buffers are shared by all analyzers. */
  readonly byteSize: number;
  readonly settings: AnalyzerSettings;
  readonly stripsText: boolean;
  readonly #tokenizer: Tokenizer;
  readonly #filter: TokenFilter | undefined;
  readonly #patterns: readonly StripPattern[];

  constructor(settings: AnalyzerSettings) {
    const { stopWords, stopWordLanguages, stemmer, maxNgram, dictionary } = settings;
    this.settings = settings;
    this.#tokenizer = new Tokenizer(settings);
    this.#patterns = compilePatterns(settings.stripPatterns);
    this.stripsText = settings.stripHtml || settings.stripUrls || this.#patterns.length > 0;
    const entries = [...stopWords, ...loadStopLists(stopWordLanguages)];
    if (entries.length > 0 || stemmer !== null || maxNgram > 1) {
      this.#filter = new TokenFilter(normalizeStopWords(entries, this.#tokenizer.normalization), stemmer);
    }
    this.byteSize = [...entries, ...dictionary].reduce(
      (byteSize, word) => byteSize + ENTRY_BYTE_SIZE + 2 * word.length,
      BASE_BYTE_SIZE + this.#patterns.length * PATTERN_BYTE_SIZE + (dictionary.length > 0 ? JIEBA_BYTE_SIZE : 0),
    );
  }

  /** Normalizes `text` as documents are, without tokenizing or stemming it. For matching part of a term. */
  normalizeText(text: string): string {
    return normalizeText(text, this.#tokenizer.normalization);
  }

  /** Converts the `text` of a query to a term: normalized and stemmed word by word, but not segmented. */
  normalizeTerm(text: string): string {
    const words = this.normalizeText(text).match(/\P{White_Space}+/gu) ?? [];
    return words.map((word) => stemWord(word, this.settings.stemmer)).join(' ');
  }

  /**
   * Returns the built-in stop words of `languages`, normalized and not stemmed. If this analyzer preserves case, they
   * include the capitalized and upper-case forms.
   *
   * @throws BAD_USER_INPUT if a language has no stop list.
   */
  getStopWords(languages: readonly string[]): Set<string> {
    assertStopListsExist(languages, 'excludeStopWordLanguages');
    const entries = loadStopLists(languages).flatMap((word) =>
      this.settings.lowercase ? word : [word, word.charAt(0).toUpperCase() + word.slice(1), word.toUpperCase()],
    );
    return normalizeStopWords(entries, this.#tokenizer.normalization);
  }

  /** Returns the terms that this analyzer produces from `getStopWords`. */
  getStopTerms(languages: readonly string[]): string[] {
    return Array.from(this.getStopWords(languages), (word) => stemWord(word, this.settings.stemmer));
  }

  /** Returns the terms of `text`, with repetitions: its words in order, then its bigrams, then its trigrams. */
  analyze(text: string): string[] {
    return runToCompletion(this.analyzeInSteps(text));
  }

  *analyzeInSteps(text: string): Steps<string[]> {
    const reader = this.#createReader(this.stripsText ? (yield* this.stripInSteps(text)).text : text);
    const termsBySize = Array.from({ length: this.settings.maxNgram }, (): string[] => []);
    while (!reader.isDone) {
      const { units, ranges } = reader.readChunk();
      const { bounds, count } = ranges;
      const chunk = units.read(0, count > 0 ? bounds[2 * count - 1] : 0);
      termsBySize.forEach((terms, sizeIndex) => {
        const size = sizeIndex + 1;
        for (let index = reader.getFirstNgramIndex(size); index + size <= count; index++) {
          terms.push(chunk.slice(bounds[2 * index], bounds[2 * (index + size) - 1]));
        }
      });
      if (!reader.isDone) yield;
    }
    return termsBySize[0].concat(...termsBySize.slice(1));
  }

  /**
   * Analyzes a text of up to `MAX_QUERY_LENGTH` that a person typed. It skips `stripPatterns`, which describe the layout
   * of a document: one that removes the first line would remove every query.
   */
  analyzeQuery(query: string): QueryText {
    const { text, offsets }: StrippedText = this.stripsText
      ? runToCompletion(this.stripInSteps(query, []))
      : { text: query };
    const reader = this.createWordReader(text);
    const { units, ranges, tokenRanges } = reader.readChunk();
    const words: string[] = [];
    for (let index = 0; index < ranges.count; index++)
      words.push(units.read(ranges.bounds[2 * index], ranges.bounds[2 * index + 1]));
    if (words.length === 0) return { words, droppedText: query };
    const { start, end } = toSourceRange(offsets, {
      start: reader.chunk.getSourceRange(tokenRanges.bounds[0]).start,
      end: reader.chunk.getSourceRange(tokenRanges.bounds[2 * words.length - 1] - 1).end,
    });
    const trim = (edge: string): string => edge && edge.replace(INVISIBLE_EDGES, '');
    return { words, droppedText: trim(query.slice(0, start)) || trim(query.slice(end)) };
  }

  /** Counts the terms of `text`, and adds the new ones to `vocabulary`. */
  vectorize(text: string, vocabulary: StringTable): TermVector {
    return runToCompletion(this.vectorizeInSteps(text, vocabulary));
  }

  /** `vocabulary` must not be truncated between steps. */
  *vectorizeInSteps(text: string, vocabulary: StringTable): Steps<TermVector> {
    const reader = this.#createReader(this.stripsText ? (yield* this.stripInSteps(text)).text : text);
    const counter = idleCounter ?? new TermCounter();
    idleCounter = undefined;
    while (!reader.isDone) {
      this.#countChunk(reader, vocabulary, counter);
      if (!reader.isDone) yield;
    }
    const vector = counter.takeVector();
    idleCounter = counter;
    return vector;
  }

  /** Applies `stripHtml`, `stripUrls` and `stripPatterns`, in that order. */
  *stripInSteps(original: string, patterns: readonly StripPattern[] = this.#patterns): Steps<StrippedText> {
    const { stripHtml, stripUrls } = this.settings;
    const { text, offsets } = stripHtml ? yield* stripHtmlInSteps(original) : { text: original, offsets: undefined };
    const withoutUrls = stripUrls ? yield* stripUrlsInSteps(text) : text;
    return { text: yield* stripPatternsInSteps(withoutUrls, patterns), offsets };
  }

  /** Visits the matches of `phrases` among the words of `text`, with their ranges in `text`. */
  *findPhrasesInSteps(text: string, phrases: PhraseSet, visit: MatchVisitor): Steps<void> {
    const { text: stripped, offsets } = this.stripsText ? yield* this.stripInSteps(text) : { text, offsets: undefined };
    const visitInSource: MatchVisitor = (phraseIndex, getRange) =>
      visit(phraseIndex, () => toSourceRange(offsets, getRange()));
    yield* phrases.findInSteps(this.createWordReader(stripped), offsets ? visitInSource : visit);
  }

  /** Returns a reader of the words of a text that is stripped already, without n-grams. */
  createWordReader(strippedText: string): WordReader {
    return new WordReader(strippedText, this.#tokenizer, this.#filter, 1);
  }

  #createReader(strippedText: string): WordReader {
    return new WordReader(strippedText, this.#tokenizer, this.#filter, this.settings.maxNgram);
  }

  #countChunk(reader: WordReader, vocabulary: StringTable, counter: TermCounter): void {
    const { maxNgram } = this.settings;
    const { units, ranges } = reader.readChunk();
    const { bounds, count } = ranges;
    const ids = (termIds = ensureCapacity(termIds, count * maxNgram));
    let idCount = 0;
    for (let size = 1; size <= maxNgram; size++) {
      for (let index = reader.getFirstNgramIndex(size); index + size <= count; index++) {
        ids[idCount++] = vocabulary.addUnits(units, bounds[2 * index], bounds[2 * (index + size) - 1]);
      }
    }
    counter.addIds(ids, idCount, vocabulary.size);
  }
}

/** Creates an analyzer from validated or stored `settings`. */
export function createAnalyzer(settings: AnalyzerSettings): Analyzer {
  return new Analyzer(toAnalyzerSettings(settings));
}

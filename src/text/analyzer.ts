import { runToCompletion, type Steps } from '../common/steps.ts';
import { ensureCapacity } from '../collections/code-units.ts';
import type { StringTable } from '../collections/string-table.ts';
import { toAnalyzerSettings, type AnalyzerSettings } from './analyzer-settings.ts';
import { normalizeText } from './normalization.ts';
import { PhraseSet, type MatchVisitor } from './phrase-set.ts';
import type { TextRange } from './range-list.ts';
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

/** The term ids of one chunk. All analyzers share this buffer. */
let termIds: Int32Array = new Int32Array(0);

/** A counter that no call is using. An interleaved call creates another, and an abandoned call never returns its own. */
let idleCounter: TermCounter | undefined;

/** Converts text to terms. Each `…InSteps` method is the resumable form of the method of the same name. */
export class Analyzer {
  /** The memory that this analyzer retains. It is constant, because buffers are shared by all analyzers. */
  readonly byteSize: number;
  readonly #settings: AnalyzerSettings;
  readonly #tokenizer: Tokenizer;
  readonly #filter: TokenFilter | undefined;
  readonly #patterns: readonly StripPattern[];
  readonly #stripsText: boolean;

  constructor(settings: AnalyzerSettings) {
    const { stopWords, stopWordLanguages, stemmer, maxNgram, dictionary } = settings;
    this.#settings = settings;
    this.#tokenizer = new Tokenizer(settings);
    this.#patterns = compilePatterns(settings.stripPatterns);
    this.#stripsText = settings.stripHtml || settings.stripUrls || this.#patterns.length > 0;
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
    return words.map((word) => stemWord(word, this.#settings.stemmer)).join(' ');
  }

  /**
   * Returns the terms that this analyzer produces from the built-in stop words of `languages`. If it preserves case,
   * they include the capitalized and upper-case forms.
   *
   * @throws BAD_USER_INPUT if a language has no stop list.
   */
  getStopTerms(languages: readonly string[]): string[] {
    assertStopListsExist(languages, 'excludeStopWordLanguages');
    const { lowercase, stemmer } = this.#settings;
    const entries = loadStopLists(languages).flatMap((word) =>
      lowercase ? word : [word, word.charAt(0).toUpperCase() + word.slice(1), word.toUpperCase()],
    );
    return Array.from(normalizeStopWords(entries, this.#tokenizer.normalization), (word) => stemWord(word, stemmer));
  }

  /** Returns the terms of `text`, with repetitions: its words in order, then its bigrams, then its trigrams. */
  analyze(text: string): string[] {
    return runToCompletion(this.analyzeInSteps(text));
  }

  *analyzeInSteps(text: string): Steps<string[]> {
    const reader = this.#createReader(this.#stripsText ? (yield* this.stripInSteps(text)).text : text);
    const termsBySize = Array.from({ length: this.#settings.maxNgram }, (): string[] => []);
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

  /** Counts the terms of `text`, and adds the new ones to `vocabulary`. */
  vectorize(text: string, vocabulary: StringTable): TermVector {
    return runToCompletion(this.vectorizeInSteps(text, vocabulary));
  }

  /** `vocabulary` must not be truncated between steps. */
  *vectorizeInSteps(text: string, vocabulary: StringTable): Steps<TermVector> {
    const reader = this.#createReader(this.#stripsText ? (yield* this.stripInSteps(text)).text : text);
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
  *stripInSteps(original: string): Steps<StrippedText> {
    const { stripHtml, stripUrls } = this.#settings;
    const { text, offsets } = stripHtml ? yield* stripHtmlInSteps(original) : { text: original, offsets: undefined };
    const withoutUrls = stripUrls ? yield* stripUrlsInSteps(text) : text;
    return { text: yield* stripPatternsInSteps(withoutUrls, this.#patterns), offsets };
  }

  /** Visits the matches of `phrases` among the words of `text`, with their ranges in `text`. */
  *findPhrasesInSteps(text: string, phrases: PhraseSet, visit: MatchVisitor): Steps<void> {
    const { text: stripped, offsets } = this.#stripsText
      ? yield* this.stripInSteps(text)
      : { text, offsets: undefined };
    const visitInSource: MatchVisitor = (phraseIndex, getRange) =>
      visit(phraseIndex, () => {
        const { start, end } = getRange();
        return { start: offsets!.getSourceRange(start).start, end: offsets!.getSourceRange(end - 1).end };
      });
    yield* phrases.findInSteps(this.#createReader(stripped, 1), offsets ? visitInSource : visit);
  }

  /** Returns the first range of `text` that produces `term`, if there is one. */
  *locateInSteps(text: string, term: string): Steps<TextRange | undefined> {
    let range: TextRange | undefined;
    yield* this.findPhrasesInSteps(text, new PhraseSet([term.split(' ')]), (_, getRange) => {
      range = getRange();
      return true;
    });
    return range;
  }

  locate(text: string, term: string): TextRange | undefined {
    return runToCompletion(this.locateInSteps(text, term));
  }

  #createReader(text: string, maxNgram: number = this.#settings.maxNgram): WordReader {
    return new WordReader(text, this.#tokenizer, this.#filter, maxNgram);
  }

  #countChunk(reader: WordReader, vocabulary: StringTable, counter: TermCounter): void {
    const { maxNgram } = this.#settings;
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

import { ensureCapacity } from '../collections/code-units.ts';
import { StringTable } from '../collections/string-table.ts';
import type { Steps } from '../common/steps.ts';
import type { Analyzer } from './analyzer.ts';
import { addSpelling, findCommonestSpelling, type SpellingCounts } from './spellings.ts';

/** The occurrences of one phrase in a sample. */
export interface Occurrences {
  /** The ascending indexes of its first word. */
  readonly starts: readonly number[];
  /** In words. */
  readonly length: number;
  readonly documentCount: number;
}

/** The fields of a word's record. `TOKEN_START` and `TOKEN_END` are offsets in its normalized text. */
const WORD_ID = 0;
const TEXT_INDEX = 1;
const TOKEN_START = 2;
const TOKEN_END = 3;
const PREVIOUS_OCCURRENCE = 4;
const RECORD_LENGTH = 5;

/** What may lie between two words of a phrase: a hyphen, or single spaces and short words that the analyzer drops. */
const PHRASE_GAP = /^(?:-|(?: ?[\p{L}\p{M}\p{N}]){0,12} ?)$/u;

/** The analyzed words of the beginnings of some texts, numbered consecutively and indexed by word. */
export class TextSample {
  readonly analyzer: Analyzer;
  readonly #words: StringTable = new StringTable();
  readonly #normalizedTexts: string[] = [];
  #records: Int32Array;
  #wordCount: number = 0;
  /** By word id, the index of its last occurrence plus 1. */
  #lastOccurrences: Int32Array = new Int32Array(0);

  private constructor(analyzer: Analyzer, wordCapacity: number) {
    this.analyzer = analyzer;
    this.#records = new Int32Array(RECORD_LENGTH * wordCapacity);
  }

  /** Analyzes the first chunk of each text, which has at least 4,096 code units of a long one. */
  static *createInSteps(analyzer: Analyzer, texts: readonly string[]): Steps<TextSample> {
    const estimatedWordCount = texts.reduce((sum, { length }) => sum + Math.min(length, 4096), 0) >> 2;
    const sample = new TextSample(analyzer, estimatedWordCount);
    for (const text of texts) {
      sample.#addFirstChunk(analyzer.stripsText ? (yield* analyzer.stripInSteps(text)).text : text);
      yield;
    }
    return sample;
  }

  findWord(word: string): Occurrences {
    const starts: number[] = [];
    let next = this.#lastOccurrences[this.#words.find(word)] ?? 0;
    for (; next > 0; next = this.#getField(next - 1, PREVIOUS_OCCURRENCE)) starts.push(next - 1);
    return this.#createOccurrences(starts.reverse(), 1);
  }

  /** Lists the phrases that add a word to either end of `phrase`, and occur in at least `minDocumentCount` texts. */
  listExtensions({ starts, length }: Occurrences, minDocumentCount: number): Occurrences[] {
    const extensions: Occurrences[] = [];
    for (const isLeft of [true, false]) {
      const [startShift, newWordShift, gapShift] = isLeft ? [-1, -1, -1] : [0, length, length - 1];
      for (const group of Map.groupBy(starts, (start) => this.#getField(start + newWordShift, WORD_ID)).values()) {
        if (group.length < minDocumentCount) continue;
        const joined = group.filter((start) => this.#isJoinedToNext(start + gapShift));
        const extension = this.#createOccurrences(
          joined.map((start) => start + startShift),
          length + 1,
        );
        if (extension.documentCount >= minDocumentCount) extensions.push(extension);
      }
    }
    return extensions;
  }

  /** Lists the analyzed words of a phrase, except those whose spelling is one of `stopWords`. */
  listWords({ starts: [start], length }: Occurrences, stopWords: ReadonlySet<string>): string[] {
    return Array.from({ length }, (_, offset) => start + offset)
      .filter((index) => !stopWords.has(this.getSpelling(index, 1)))
      .map((index) => this.#words.at(this.#getField(index, WORD_ID)));
  }

  /** Returns the normalized text of the `length` words from index `start`. */
  getSpelling(start: number, length: number): string {
    return this.#getText(start).slice(
      this.#getField(start, TOKEN_START),
      this.#getField(start + length - 1, TOKEN_END),
    );
  }

  getCommonestSpelling({ starts, length }: Occurrences): string {
    const counts: SpellingCounts = new Map();
    for (const start of starts) addSpelling(counts, this.getSpelling(start, length));
    return findCommonestSpelling(counts)!;
  }

  #addFirstChunk(strippedText: string): void {
    const reader = this.analyzer.createWordReader(strippedText);
    const { units, ranges, tokenRanges } = reader.readChunk();
    const { bounds, count } = ranges;
    const textIndex = this.#normalizedTexts.push(this.analyzer.normalizeText(reader.chunk.text)) - 1;
    const records = (this.#records = ensureCapacity(this.#records, RECORD_LENGTH * (this.#wordCount + count)));
    const lastOccurrences = (this.#lastOccurrences = ensureCapacity(this.#lastOccurrences, this.#words.size + count));
    for (let index = 0; index < count; index++) {
      const wordId = this.#words.addUnits(units, bounds[2 * index], bounds[2 * index + 1]);
      const offset = RECORD_LENGTH * this.#wordCount++;
      records[offset + WORD_ID] = wordId;
      records[offset + TEXT_INDEX] = textIndex;
      records[offset + TOKEN_START] = tokenRanges.bounds[2 * index];
      records[offset + TOKEN_END] = tokenRanges.bounds[2 * index + 1];
      records[offset + PREVIOUS_OCCURRENCE] = lastOccurrences[wordId];
      lastOccurrences[wordId] = this.#wordCount;
    }
  }

  /** Returns −1 if the sample has no word at `index`. */
  #getField(index: number, field: number): number {
    return index >= 0 && index < this.#wordCount ? this.#records[RECORD_LENGTH * index + field] : -1;
  }

  #getText(index: number): string {
    return this.#normalizedTexts[this.#getField(index, TEXT_INDEX)];
  }

  #isJoinedToNext(index: number): boolean {
    if (this.#getField(index, TEXT_INDEX) !== this.#getField(index + 1, TEXT_INDEX)) return false;
    const gap = this.#getText(index).slice(this.#getField(index, TOKEN_END), this.#getField(index + 1, TOKEN_START));
    return gap === ' ' || PHRASE_GAP.test(gap);
  }

  #createOccurrences(starts: readonly number[], length: number): Occurrences {
    return { starts, length, documentCount: new Set(starts.map((start) => this.#getField(start, TEXT_INDEX))).size };
  }
}

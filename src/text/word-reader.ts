import { findSourceRange } from './normalization.ts';
import type { TextRange } from './range-list.ts';
import type { TokenFilter, WordBuffer } from './token-filter.ts';
import type { Tokenizer } from './tokenizer.ts';

/** A word, the range of its chunk in the text, and the start of its token in the normalized chunk. */
interface WordOrigin {
  word: string;
  chunk: TextRange;
  tokenStart: number;
}

/**
 * Reads the words of one text, a chunk at a time. The words of a chunk are preceded by the last `maxNgram - 1` words of
 * the earlier chunks, so that n-grams cross chunk boundaries. Between chunks, no state is in a shared buffer.
 */
export class WordReader {
  readonly #text: string;
  readonly #tokenizer: Tokenizer;
  readonly #filter: TokenFilter | undefined;
  readonly #maxNgram: number;
  #chunk: TextRange = { start: 0, end: 0 };
  /** The words that precede the current chunk, and those that will precede the next one. */
  #overlap: WordOrigin[] = [];
  #nextOverlap: WordOrigin[] = this.#overlap;

  /** `filter` is required if `maxNgram` is greater than 1. */
  constructor(text: string, tokenizer: Tokenizer, filter: TokenFilter | undefined, maxNgram: number) {
    this.#text = text;
    this.#tokenizer = tokenizer;
    this.#filter = filter;
    this.#maxNgram = maxNgram;
  }

  get isDone(): boolean {
    return this.#chunk.end === this.#text.length;
  }

  /** Returns the words of the next chunk, in a shared buffer that the next call on any reader overwrites. */
  readChunk(): WordBuffer {
    const start = this.#chunk.end;
    this.#chunk = { start, end: this.#tokenizer.findChunkEnd(this.#text, start) };
    const tokens = this.#tokenizer.tokenize(this.#text.slice(start, this.#chunk.end));
    if (!this.#filter) return { units: tokens.units, ranges: tokens.ranges, tokenRanges: tokens.ranges };

    this.#overlap = this.#nextOverlap;
    const leadingWords = this.#overlap.map(({ word }) => word);
    const words = this.#filter.filterTokens(tokens, leadingWords);
    if (!this.isDone) {
      const { count } = words.ranges;
      const length = Math.min(count, this.#maxNgram - 1);
      this.#nextOverlap = Array.from({ length }, (_, index) => this.#getOrigin(words, count - length + index));
    }
    return words;
  }

  /** Returns the index of the first word that starts an n-gram of `ngramSize` words that no earlier chunk contained. */
  getFirstNgramIndex(ngramSize: number): number {
    return Math.max(0, this.#overlap.length - ngramSize + 1);
  }

  /** Returns the range of the text from word `firstIndex` to word `lastIndex` of `words`, the current chunk. */
  getSourceRange(words: WordBuffer, firstIndex: number, lastIndex: number): TextRange {
    const { chunk, tokenStart } = this.#getOrigin(words, firstIndex);
    const lastOffset = words.tokenRanges.bounds[2 * lastIndex + 1] - 1;
    return {
      start: chunk.start + this.#findInChunk(chunk, tokenStart).start,
      end: this.#chunk.start + this.#findInChunk(this.#chunk, lastOffset).end,
    };
  }

  #findInChunk({ start, end }: TextRange, normalizedOffset: number): TextRange {
    return findSourceRange(this.#text.slice(start, end), normalizedOffset, this.#tokenizer.normalization);
  }

  #getOrigin({ units, ranges: { bounds }, tokenRanges }: WordBuffer, index: number): WordOrigin {
    if (index < this.#overlap.length) return this.#overlap[index];
    const word = units.read(bounds[2 * index], bounds[2 * index + 1]);
    return { word, chunk: this.#chunk, tokenStart: tokenRanges.bounds[2 * index] };
  }
}

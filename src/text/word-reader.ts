import { createOffsetMap, type NormalizationOptions } from './normalization.ts';
import type { OffsetMap } from './offset-map.ts';
import type { TextRange } from './range-list.ts';
import type { TokenFilter, WordBuffer } from './token-filter.ts';
import type { Tokenizer } from './tokenizer.ts';

/** A part of a text that is normalized and tokenized independently. */
export class Chunk {
  readonly text: string;
  readonly #start: number;
  readonly #normalization: NormalizationOptions;
  #offsets: OffsetMap | undefined;

  constructor(text: string, start: number, normalization: NormalizationOptions) {
    this.text = text;
    this.#start = start;
    this.#normalization = normalization;
  }

  /** Returns the range of the complete text that produces the code unit at `offset` of the normalized chunk. */
  getSourceRange(offset: number): TextRange {
    const { start, end } = (this.#offsets ??= createOffsetMap(this.text, this.#normalization)).getSourceRange(offset);
    return { start: this.#start + start, end: this.#start + end };
  }
}

/**
 * Reads the words of one text, a chunk at a time. The words of a chunk are preceded by the last `maxNgram - 1` words of
 * the earlier chunks, so that n-grams cross chunk boundaries. Between chunks, no state is in a shared buffer.
 */
export class WordReader {
  /** The chunk that was read last. */
  chunk!: Chunk;
  readonly #text: string;
  readonly #tokenizer: Tokenizer;
  readonly #filter: TokenFilter | undefined;
  readonly #maxNgram: number;
  #chunkEnd: number = 0;
  /** The words that precede the current chunk, and those that will precede the next one. */
  #overlap: string[] = [];
  #nextOverlap: string[] = this.#overlap;

  /** `filter` is required if `maxNgram` is greater than 1. */
  constructor(text: string, tokenizer: Tokenizer, filter: TokenFilter | undefined, maxNgram: number) {
    this.#text = text;
    this.#tokenizer = tokenizer;
    this.#filter = filter;
    this.#maxNgram = maxNgram;
  }

  get isDone(): boolean {
    return this.#chunkEnd === this.#text.length;
  }

  /** Returns the words of the next chunk, in a shared buffer that the next call on any reader overwrites. */
  readChunk(): WordBuffer {
    const start = this.#chunkEnd;
    this.#chunkEnd = this.#tokenizer.findChunkEnd(this.#text, start);
    this.chunk = new Chunk(this.#text.slice(start, this.#chunkEnd), start, this.#tokenizer.normalization);
    const tokens = this.#tokenizer.tokenize(this.chunk.text);
    if (!this.#filter) return { units: tokens.units, ranges: tokens.ranges, tokenRanges: tokens.ranges };

    this.#overlap = this.#nextOverlap;
    const words = this.#filter.filterTokens(tokens, this.#overlap);
    if (!this.isDone) {
      const { bounds, count } = words.ranges;
      const firstIndex = Math.max(0, count - this.#maxNgram + 1);
      this.#nextOverlap = Array.from({ length: count - firstIndex }, (_, index) =>
        words.units.read(bounds[2 * (firstIndex + index)], bounds[2 * (firstIndex + index) + 1]),
      );
    }
    return words;
  }

  /** Returns the index of the first word that starts an n-gram of `ngramSize` words that no earlier chunk contained. */
  getFirstNgramIndex(ngramSize: number): number {
    return Math.max(0, this.#overlap.length - ngramSize + 1);
  }
}

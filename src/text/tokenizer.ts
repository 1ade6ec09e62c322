import { CodeUnits } from '../collections/code-units.ts';
import { MAX_TOKEN_LENGTH, type AnalyzerSettings } from './analyzer-settings.ts';
import { getLanguageCode, hasTurkicCaseMapping, isSegmentedByJieba } from './languages.ts';
import { isAscii, normalizeText, type NormalizationOptions } from './normalization.ts';
import { RangeList } from './range-list.ts';
import { createSegmenter, type Segmenter } from './segmenter.ts';

/** Tokens, as ranges of `units`. */
export interface TokenBuffer {
  readonly units: CodeUnits;
  readonly ranges: RangeList;
}

interface TokenSyntax {
  /** Matches the maximal runs of token characters in normalized text. A run does not start with a mark. */
  runs: RegExp;
  /** Matches a character of unnormalized text that always ends a run. */
  separator: RegExp;
  /** The index of this syntax's bit in `CANDIDATE_UNITS`. */
  bitIndex: number;
}

const TOKEN_SYNTAXES: Record<AnalyzerSettings['tokenizer'], TokenSyntax> = {
  STANDARD: {
    runs: /[\p{L}\p{N}_][\p{L}\p{M}\p{N}_]*/gu,
    separator: /[^\p{L}\p{M}\p{N}\p{Pc}\p{Default_Ignorable_Code_Point}\u2e80-\u2fdf]|\u200b/u,
    bitIndex: 0,
  },
  WHITESPACE: {
    runs: /[^\p{White_Space}\p{M}]\P{White_Space}*/gu,
    separator: /[\p{White_Space}\u200b]/u,
    bitIndex: 1,
  },
};

/** By code unit, a bit for each syntax. It is 0 only for the ASCII characters that separate tokens. */
const CANDIDATE_UNITS = new Uint8Array(0x10000).fill(0xff, 0x80);
for (const { runs, bitIndex } of Object.values(TOKEN_SYNTAXES)) {
  for (let unit = 0; unit < 0x80; unit++) {
    if (String.fromCharCode(unit).match(runs)) CANDIDATE_UNITS[unit] |= 1 << bitIndex;
  }
}

const LEADING_MARKS = /^\p{M}*/u;

/** In code units. The slowest segmenter processes a chunk in about 10 ms. */
const MIN_CHUNK_LENGTH = 4096;
const MAX_CHUNK_LENGTH = 8192;

/** NFKC expands a code point to at most 18 code units. */
const MAX_NORMALIZED_LENGTH = 18 * MAX_CHUNK_LENGTH;

// All tokenizers share these buffers, whose size is bounded by the chunk length.
const output: TokenBuffer = { units: new CodeUnits(), ranges: new RangeList() };
const runBounds = new Int32Array(MAX_NORMALIZED_LENGTH + 2);

/**
 * Writes the bounds of each run of candidate units to `runBounds`, and returns the number of runs. The loop is
 * branchless, because a branch at the end of a word is usually mispredicted. It is twice as fast with module constants
 * as with arrays passed as arguments, because V8 compiles their addresses and lengths into the code.
 */
function findRuns(units: Uint16Array, length: number, bitIndex: number): number {
  let boundCount = 0;
  let previous = 0;
  for (let index = 0; index < length; index++) {
    const current = (CANDIDATE_UNITS[units[index]] >> bitIndex) & 1;
    runBounds[boundCount] = index;
    boundCount = (boundCount + (current ^ previous)) | 0;
    previous = current;
  }
  runBounds[boundCount] = length;
  return (boundCount + 1) >> 1;
}

function isAsciiRange(units: Uint16Array, start: number, end: number): boolean {
  for (let index = start; index < end; index++) if (units[index] >= 0x80) return false;
  return true;
}

/** Normalizes text and splits it into tokens. It allocates a string only for a run that contains non-ASCII text. */
export class Tokenizer {
  readonly normalization: NormalizationOptions;
  readonly #syntax: TokenSyntax;
  readonly #minLength: number;
  readonly #segment: Segmenter;

  constructor({ tokenizer, dictionary, lowercase, minLength, language, stemmer }: AnalyzerSettings) {
    const languageCode = getLanguageCode({ language, stemmer });
    const caseMapping = hasTurkicCaseMapping(languageCode) ? 'TURKIC' : 'DEFAULT';
    this.normalization = {
      separatesAtSymbols: tokenizer === 'STANDARD',
      caseMapping: lowercase ? caseMapping : 'NONE',
      foldsArabic: languageCode === 'ar',
    };
    this.#syntax = TOKEN_SYNTAXES[tokenizer];
    this.#minLength = minLength;
    const words = dictionary.flatMap((word) => normalizeText(word, this.normalization).match(this.#syntax.runs) ?? []);
    this.#segment = tokenizer === 'STANDARD' ? createSegmenter(isSegmentedByJieba(language), words) : (run) => [run];
  }

  /** Returns the end of the chunk of `text` that begins at `start`. Chunks can be tokenized independently. */
  findChunkEnd(text: string, start: number): number {
    if (text.length - start <= MAX_CHUNK_LENGTH) return text.length;
    const alignToCodePoint = (index: number): number => (text.codePointAt(index - 1)! > 0xffff ? index + 1 : index);
    const minEnd = alignToCodePoint(start + MIN_CHUNK_LENGTH);
    const offset = text.slice(minEnd, alignToCodePoint(start + MAX_CHUNK_LENGTH)).search(this.#syntax.separator);
    if (offset >= 0) return minEnd + offset;
    // The range has no separator. Both of its halves exceed MAX_TOKEN_LENGTH, so a split there creates no token.
    return alignToCodePoint(start + (MIN_CHUNK_LENGTH + MAX_CHUNK_LENGTH) / 2);
  }

  /** Returns the normalized `chunk` and its tokens of an allowed length. The next call of any tokenizer overwrites them. */
  tokenize(chunk: string): TokenBuffer {
    const isAsciiChunk = isAscii(chunk);
    const normalized = normalizeText(chunk, this.normalization, isAsciiChunk);
    output.units.write(normalized);
    const units = output.units.array;
    const runCount = findRuns(units, normalized.length, this.#syntax.bitIndex);
    if (isAsciiChunk) {
      output.ranges.copyByLength(runBounds, runCount, this.#minLength, MAX_TOKEN_LENGTH);
      return output;
    }
    output.ranges.count = 0;
    for (let runIndex = 0; runIndex < runCount; runIndex++) {
      const start = runBounds[2 * runIndex];
      const end = runBounds[2 * runIndex + 1];
      if (isAsciiRange(units, start, end)) this.#addToken(start, end, end - start);
      else this.#addNonAsciiTokens(normalized.slice(start, end), start);
    }
    return output;
  }

  #addNonAsciiTokens(text: string, offset: number): void {
    const { runs } = this.#syntax;
    runs.lastIndex = 0;
    for (let match; (match = runs.exec(text));) {
      let end = offset + match.index;
      for (const segment of this.#segment(match[0])) {
        end += segment.length;
        const token = segment.replace(LEADING_MARKS, '');
        this.#addToken(end - token.length, end, Array.from(token).length);
      }
    }
  }

  #addToken(start: number, end: number, codePointCount: number): void {
    if (codePointCount >= this.#minLength && codePointCount <= MAX_TOKEN_LENGTH) output.ranges.push(start, end);
  }
}

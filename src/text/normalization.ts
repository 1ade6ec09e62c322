import type { TextRange } from './range-list.ts';

export interface NormalizationOptions {
  /** Whether each non-ASCII symbol is replaced with white space, so that NFKC cannot turn it into letters. */
  separatesAtSymbols: boolean;
  /** `TURKIC` maps `I` to `ı`. */
  caseMapping: 'NONE' | 'DEFAULT' | 'TURKIC';
}

/** Default-ignorable code points and the Arabic tatweel. */
const IGNORED_CHARACTERS = /[\p{Default_Ignorable_Code_Point}\u0640]/gu;
const ZERO_WIDTH_SPACE = '\u200b';

/** Excludes the CJK radicals, which text extracted from PDF files uses for ordinary Han characters. */
const NON_ASCII_SYMBOLS = /[\p{S}--[\0-\x7f\u2e80-\u2fdf]]/gv;

/** White space that no term contains, unlike the space in an n-gram, so that a normalized symbol matches no term. */
const SYMBOL_REPLACEMENT = '\n';

/** Matches if `IGNORED_CHARACTERS`, `NON_ASCII_SYMBOLS` or `LONG_MARK_SEQUENCE` can match. Most texts skip all three. */
const REQUIRES_PREPROCESSING = /[[\p{S}\p{Default_Ignorable_Code_Point}\p{M}\u0640\uff9e\uff9f]--[\0-\x7f]]/v;

/** Includes the half-width voicing marks, which NFKC maps to combining marks. */
const LONG_MARK_SEQUENCE = /[\p{M}\uff9e\uff9f]{256}/gu;

/** NFKC decomposes the Thai and Lao vowel AM, but the segmenter's dictionaries contain only the composed form. */
const DECOMPOSED_VOWEL_AM = /\u0e4d([\u0e48-\u0e4b]?)\u0e32|\u0ecd([\u0ec8-\u0ecb]?)\u0eb2/g;

/** `toLowerCase` skips punctuation to find the end of a word, so the sigma of `ΟΔΟΣ.Α` would not be final. */
const FINAL_CAPITAL_SIGMA = /Σ(?<=\p{Cased}\p{M}*Σ)(?!\p{M}*\p{Cased})/gu;

/** A code point with the marks that may compose with it. */
const COMBINING_SEQUENCES = /[^][\p{M}\uff9e\uff9f]*/gu;

export function isAscii(text: string): boolean {
  return Buffer.byteLength(text) === text.length;
}

/**
 * NFKC in linear time. Canonical ordering is quadratic in the length of a sequence of marks, so a sequence that is too
 * long for any token is interrupted with U+034F, as in the stream-safe format of UAX #15.
 */
export function toNfkc(text: string): string {
  return text.replace(LONG_MARK_SEQUENCE, '$&\u034f').normalize('NFKC');
}

function normalizeCharacters(text: string, separatesAtSymbols: boolean): string {
  let normalized: string;
  if (REQUIRES_PREPROCESSING.test(text)) {
    const visible = text.replaceAll(ZERO_WIDTH_SPACE, ' ').replace(IGNORED_CHARACTERS, '');
    normalized = toNfkc(separatesAtSymbols ? visible.replace(NON_ASCII_SYMBOLS, SYMBOL_REPLACEMENT) : visible);
  } else {
    normalized = text.normalize('NFKC');
  }
  // NFKC produces a tatweel from some Arabic presentation forms.
  return normalized
    .replaceAll('\u0640', '')
    .replace(DECOMPOSED_VOWEL_AM, (_match, thaiTone?: string, laoTone?: string) =>
      thaiTone === undefined ? `${laoTone}\u0eb3` : `${thaiTone}\u0e33`,
    );
}

/** Returns the form in which words are compared: without ignorable characters, in NFKC, and case-mapped. */
export function normalizeText(
  text: string,
  { separatesAtSymbols, caseMapping }: NormalizationOptions,
  isAsciiText: boolean = isAscii(text),
): string {
  let normalized = isAsciiText ? text : normalizeCharacters(text, separatesAtSymbols);
  if (caseMapping === 'NONE') return normalized;
  if (caseMapping === 'TURKIC') normalized = normalized.replaceAll('I', 'ı');
  if (isAsciiText) return normalized.toLowerCase();
  if (normalized.includes('Σ')) normalized = normalized.replace(FINAL_CAPITAL_SIGMA, 'ς').replaceAll('Σ', 'σ');
  // `toLowerCase` maps `İ` to `i` and U+0307.
  return normalized.toLowerCase().replaceAll('i\u0307', 'i');
}

/** Returns the range of `text`, in complete characters, that produces the code unit at `offset` of its normal form. */
export function findSourceRange(text: string, offset: number, options: NormalizationOptions): TextRange {
  if (isAscii(text)) return { start: offset, end: offset + 1 };
  const boundaries = [...text.matchAll(COMBINING_SEQUENCES).map(({ index }) => index), text.length];
  const getPrefixLength = (index: number): number => normalizeText(text.slice(0, boundaries[index]), options).length;

  /** The index of the last boundary whose prefix normalizes to at most `maxLength` code units. */
  function findLastBoundary(maxLength: number): number {
    let low = 0;
    let high = boundaries.length - 1;
    while (low < high) {
      const middle = (low + high + 1) >>> 1;
      if (getPrefixLength(middle) <= maxLength) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  const startIndex = findLastBoundary(offset);
  // The second search includes following characters that compose with the first, such as Hangul jamo.
  return { start: boundaries[startIndex], end: boundaries[findLastBoundary(getPrefixLength(startIndex + 1))] };
}

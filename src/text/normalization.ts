import { OffsetMap } from './offset-map.ts';

export interface NormalizationOptions {
  /** Whether each non-ASCII symbol is replaced with white space, so that NFKC cannot turn it into letters. */
  separatesAtSymbols: boolean;
  /** `TURKIC` maps `I` to `ı`. */
  caseMapping: 'NONE' | 'DEFAULT' | 'TURKIC';
  /** Whether Arabic diacritics are removed, and an alef with hamza or madda becomes the bare alef. */
  foldsArabic: boolean;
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

const ARABIC_DIACRITICS = /[\p{Mn}&&\p{scx=Arabic}]/gv;
const MARKED_ALEFS = /[\u0622\u0623\u0625]/g;

/**
 * A run of ASCII and Han characters, which normalization maps one to one, or else one code point with the marks and
 * ignorable characters that follow it.
 */
const SEQUENCES =
  /[\0-\x7f\u4e00-\u9fff]+(?![\p{M}\p{DI}\u0640\uff9e\uff9f])|[^][[\p{M}\p{DI}\u0640\uff9e\uff9f]--\u200b]*/gv;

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
  { separatesAtSymbols, caseMapping, foldsArabic }: NormalizationOptions,
  isAsciiText: boolean = isAscii(text),
): string {
  let normalized = isAsciiText ? text : normalizeCharacters(text, separatesAtSymbols);
  if (foldsArabic) normalized = normalized.replace(ARABIC_DIACRITICS, '').replace(MARKED_ALEFS, '\u0627');
  if (caseMapping === 'NONE') return normalized;
  if (caseMapping === 'TURKIC') normalized = normalized.replaceAll('I', 'ı');
  if (isAsciiText) return normalized.toLowerCase();
  if (normalized.includes('Σ')) normalized = normalized.replace(FINAL_CAPITAL_SIGMA, 'ς').replaceAll('Σ', 'σ');
  // `toLowerCase` maps `İ` to `i` and U+0307.
  return normalized.toLowerCase().replaceAll('i\u0307', 'i');
}

/** Maps the offsets of the normal form of `text` to `text`. */
export function createOffsetMap(text: string, options: NormalizationOptions): OffsetMap {
  const offsets = new OffsetMap();
  if (isAscii(text)) {
    offsets.addSegment(0, text.length, text.length);
    return offsets;
  }
  let start = 0;
  let length = 0;
  for (const { 0: sequence, index } of text.matchAll(SEQUENCES)) {
    const sequenceLength = normalizeText(sequence, options).length;
    const joinedLength = normalizeText(text.slice(start, index + sequence.length), options).length;
    // Otherwise the sequence composes with the preceding one, as Hangul jamo do.
    if (joinedLength === length + sequenceLength) {
      offsets.addSegment(start, index, length);
      start = index;
    }
    length = start === index ? sequenceLength : joinedLength;
  }
  offsets.addSegment(start, text.length, length);
  return offsets;
}

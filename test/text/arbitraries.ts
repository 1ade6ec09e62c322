import * as fc from 'fast-check';
import { DEFAULT_ANALYZER } from '../../src/text/analyzer-settings.ts';

// prettier-ignore
const FRAGMENTS = [
  'the', 'The', 'running', 'RUNS', 'cat', 'a', 'I', '42', 'x_y', 'internationalisation', 'x'.repeat(130), '𐐀'.repeat(130),
  ' ', ' ', ' ', ' ', '\n', '-', '.', "'", '<', '，', '\u3000', '\u00a0', '\u2028', '😀', '\ud800',
  'ＧＤＰ', 'ﬁne', '½', 'İ', 'ΟΔΟΣ', 'café', 'e\u0301', '\u0338', 'привет', '한글', '\u1112\u1161\u11ab', 'ｶﾞ',
  '\u00ad', '\u200b', '\u200d', '\ufe0f', 'كـتاب', '™', '´', '＿', '⼈', 'أَحمد', 'ㄱㅏ',
  '猫', '北京大学', '喜欢', '𠀀', 'これは', 'ภาษาไทย', 'สำหรับ',
];

export const textArbitrary = fc
  .array(
    fc.oneof({ weight: 15, arbitrary: fc.constantFrom(...FRAGMENTS) }, fc.string({ unit: 'binary', maxLength: 2 })),
    {
      maxLength: 40,
      size: 'max',
    },
  )
  .map((fragments) => fragments.join(''));

/** Texts of several chunks. Some chunks contain no word, or one. */
export const longTextArbitrary = fc
  .array(fc.tuple(textArbitrary, fc.constantFrom(0, 0, 4080, 4090, 9000)), { minLength: 4, maxLength: 8 })
  .map((parts) => parts.map(([text, spaceCount]) => ' '.repeat(spaceCount) + text).join(''));

export const settingsArbitrary = fc.oneof(fc.constant(DEFAULT_ANALYZER), {
  weight: 3,
  arbitrary: fc
    .record({
      tokenizer: fc.constantFrom('STANDARD', 'STANDARD', 'WHITESPACE'),
      lowercase: fc.boolean(),
      minLength: fc.integer({ min: 1, max: 3 }),
      stopWords: fc.subarray(['The', 'ｃａｔ', '猫', 'running', "a'42"]),
      stemmer: fc.constantFrom(null, 'en'),
      maxNgram: fc.integer({ min: 1, max: 3 }),
      language: fc.constantFrom(null, 'tr', 'ja', 'ar'),
    })
    .map((settings) => ({ ...DEFAULT_ANALYZER, ...settings })),
});

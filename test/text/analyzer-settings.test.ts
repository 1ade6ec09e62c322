import { expect, test } from '@jest/globals';
import { DEFAULT_ANALYZER, mergeAnalyzer, toAnalyzerSettings } from '../../src/text/analyzer-settings.ts';
import { createAnalyzer } from '../../src/text/analyzer.ts';
import { buildAnalyzer } from './support.ts';

test('an omitted setting keeps its value, and null resets it', () => {
  const base = { ...DEFAULT_ANALYZER, minLength: 2, stemmer: 'en', maxNgram: 2, language: 'tr' };
  expect(mergeAnalyzer(base, { minLength: null, stemmer: undefined, lowercase: false, language: null })).toEqual({
    ...base,
    minLength: 1,
    lowercase: false,
    language: null,
  });
  expect(mergeAnalyzer(base, undefined)).toEqual(base);
  expect(mergeAnalyzer(base, null)).toEqual(DEFAULT_ANALYZER);
});

test('a language tag is stored in its canonical form', () => {
  expect(mergeAnalyzer(DEFAULT_ANALYZER, { language: 'ZH-hant' }).language).toBe('zh-Hant');
});

test.each([
  [{ minLength: 0 }, 'Expected analyzer.minLength to be an integer from 1 to 255, but got 0.'],
  [{ minLength: 1.5 }, 'an integer from 1 to 255, but got 1.5'],
  [{ maxNgram: 4 }, 'from 1 to 3, but got 4'],
  [{ maxNgram: '2' }, 'but got "2"'],
  [{ tokenizer: 'standard' }, 'STANDARD or WHITESPACE'],
  [{ stemmer: 'english' }, 'Expected analyzer.stemmer to be one of ar, ca,'],
  [{ stopWordLanguages: ['constructor'] }, 'Expected each of analyzer.stopWordLanguages to be one of ar, bg,'],
  [{ stopWords: 'the' }, 'Expected analyzer.stopWords to be a list of strings, but got "the".'],
  [{ stopWords: ['a', 'a\0'] }, 'Expected analyzer.stopWords[1] to be a string with no NUL or lone surrogate'],
  [{ dictionary: ['\ud800'] }, 'no NUL or lone surrogate'],
  [{ dictionary: ['机器 学习', '猫', ''] }, 'but got "机器 学习", ""'],
  [
    { dictionary: ['臺灣'], language: 'zh-Hant' },
    'the segmenter for analyzer.language "zh-Hant" accepts no dictionary',
  ],
  ...['', 'zh_TW', 'turkish', 'jp'].map((language) => [{ language }, `or "zh-Hant", but got "${language}".`]),
  [{ stripHtml: 'yes' }, 'Expected analyzer.stripHtml to be true or false, but got "yes".'],
  [{ stripPatterns: ['a', '(?=b)'] }, 'Expected analyzer.stripPatterns[1] to be in RE2 syntax'],
  [{ stripPatterns: ['(a'] }, 'missing closing )'],
  [{ stripPatterns: ['a{600}b{600}'] }, 'to compile to at most 1000 instructions'],
  [{ stripPatterns: ['a'.repeat(501)] }, 'Expected analyzer.stripPatterns[0] to be at most 500 characters long'],
  [{ stripPatterns: Array(21).fill('a') }, 'a list of at most 20 patterns'],
  [{ stripPatterns: Array(5).fill('a'.repeat(401)) }, 'at most 2000 characters in total'],
  [{ stopwords: [] }, 'Unknown analyzer setting "stopwords". Expected one of: tokenizer,'],
  [{ stopwords: null }, 'Unknown analyzer setting "stopwords".'],
  [['en'], 'Expected analyzer to be an object, but got ["en"].'],
  ['en', 'Expected analyzer to be an object, but got "en".'],
])('rejects %j', (input, message) => {
  expect(() => mergeAnalyzer(DEFAULT_ANALYZER, input)).toThrow(
    expect.objectContaining({ code: 'BAD_USER_INPUT', message: expect.stringContaining(message) }),
  );
});

test('accepts the settings that version 0.1.0 stored', () => {
  const stored = {
    tokenizer: 'STANDARD',
    lowercase: true,
    minLength: 1,
    stopWords: ['', ' ', "'", '\u00ad', '™', 'new york'],
    stopWordLanguages: ['fr', 'sa'],
    stemmer: 'tr',
    maxNgram: 1,
    // These normalize to nothing, or to text with a separator or a leading mark.
    dictionary: ['\ufe0f', 'ـ', '™', '\u0301猫', '王者荣耀™'],
  };
  const expected = { ...stored, language: null, stripHtml: false, stripUrls: false, stripPatterns: [] };

  expect(toAnalyzerSettings(stored)).toEqual(expected);
  expect(mergeAnalyzer(DEFAULT_ANALYZER, stored)).toEqual(expected);
  expect(mergeAnalyzer(stored, {})).toEqual(expected);
  expect(createAnalyzer(stored).analyze('KIZ les 王者荣耀™')).toEqual(['kız', '王者荣耀']);
});

test('accepts every documented stemmer', () => {
  const stemmers =
    'ar ca cs da de el en eo es et eu fa fi fr ga hi hu hy id it lt ne nl no pl pt ro ru sr st sv ta tr yi';
  for (const stemmer of stemmers.split(' ')) expect(buildAnalyzer({ stemmer }).analyze('42')).toEqual(['42']);
});

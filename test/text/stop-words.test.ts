import { describe, expect, test } from '@jest/globals';
import { LANGUAGE_SAMPLES } from './language-samples.ts';
import { buildAnalyzer } from './support.ts';

const DOCUMENTED_LANGUAGES = 'ar bg da de el en es fi fr ga hi hu hy id it ja ne nl no pt ro ru sa sv ta zh'.split(' ');

describe.each(DOCUMENTED_LANGUAGES)('the stop list of %s', (language) => {
  const [functionWords, nouns] = LANGUAGE_SAMPLES[language];
  const plainAnalyzer = buildAnalyzer({ language });

  test('drops frequent function words, and keeps nouns', () => {
    const analyzer = buildAnalyzer({ language, stopWordLanguages: [language] });
    expect(analyzer.analyze(functionWords)).toEqual([]);
    expect(analyzer.analyze(functionWords.toLocaleUpperCase(language))).toEqual([]);
    expect(analyzer.analyze(nouns)).toEqual(nouns.split(' '));
  });

  test('excludes the same terms at query time', () => {
    const stopTerms = new Set(plainAnalyzer.getStopTerms([language]));
    expect(plainAnalyzer.analyze(`${functionWords} ${nouns}`).filter((term) => !stopTerms.has(term))).toEqual(
      nouns.split(' '),
    );
    expect(stopTerms.has('')).toBe(false);
  });
});

test('stop terms are split at apostrophes, stemmed and capitalized as the analyzer requires', () => {
  const getStopTerms = (input) => buildAnalyzer(input).getStopTerms(['en', 'fr']);

  expect(getStopTerms({})).toEqual(expect.arrayContaining(['didn', 't', 's', 've']));
  expect(getStopTerms({ stemmer: 'en' })).toContain('becaus');
  expect(getStopTerms({ lowercase: false })).toEqual(expect.arrayContaining(['the', 'The', 'THE', 'Didn']));
  expect(getStopTerms({ tokenizer: 'WHITESPACE' })).toContain("didn't");
  expect(getStopTerms({ tokenizer: 'WHITESPACE' })).not.toContain('didn');
});

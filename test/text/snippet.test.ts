import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { createAnalyzer } from '../../src/text/analyzer.ts';
import { extractSnippet } from '../../src/text/snippet.ts';
import { longTextArbitrary, settingsArbitrary, textArbitrary } from './arbitraries.ts';
import { naiveNormalize } from './naive-analyzer.ts';
import { buildAnalyzer, locate } from './support.ts';

const FILLER = 'ﬁ ½ İ e\u0301 '.repeat(2000);

test.each([
  [{}, 'one two three Four five six seven', 'four', 18, 'three Four five'],
  [{}, 'Cat and a long tail', 'cat', 9, 'Cat and a'],
  [{}, 'a long tail and a cat', 'cat', 9, 'and a cat'],
  [{}, 'concatenate the cat', 'cat', 7, 'the cat'],
  [{}, `${FILLER}ＧＤＰ ${FILLER}`, 'gdp', 3, 'ＧＤＰ'],
  [{}, 'un cafe\u0301 noir', 'café', 5, 'cafe\u0301'],
  [{}, '今天天气很好，我来到北京清华大学参观图书馆', '清华大学', 8, '北京清华大学参观'],
  [{}, '😀😀😀cat😀😀😀', 'cat', 5, '😀cat😀'],
  [{}, 'an extraordinary word', 'extraordinary', 5, 'extra'],
  [{}, '😀 no such word', 'cat', 4, '😀 no'],
  [{}, 'cat', 'cat', 0, ''],
  [{ stemmer: 'en' }, `${FILLER}was RUNNING home`, 'run', 7, 'RUNNING'],
  [{ maxNgram: 2, stopWords: ['of', 'the'] }, 'a state, a State of the Union', 'state union', 18, 'State of the Union'],
  [{}, 'Das Kran\u00adken\u00adhaus dort', 'krankenhaus', 13, 'Kran\u00adken\u00adhaus'],
  [{}, 'Acme™ ❤\ufe0fgreat staff', 'great', 5, 'great'],
  [{}, 'เขากำลังทำงาน', 'ทำงาน', 5, 'ทำงาน'],
  [{ language: 'tr' }, 'İzmir IŞIK', 'ışık', 4, 'IŞIK'],
])('case %#', (input, text, term, length, expected) => {
  expect(extractSnippet(text, length, locate(buildAnalyzer(input), text, term))).toBe(expected);
});

test('returns the start of the text if there is no match', () => {
  expect(extractSnippet('𠀀𠀁𠀂', 2)).toBe('𠀀𠀁');
  expect(extractSnippet('short', 160)).toBe('short');
});

test('locates an n-gram whose words are in different chunks', () => {
  const ngram = `Ｏne${' the'.repeat(5000)} two${' '.repeat(20_000)}ﬁve`;
  const analyzer = buildAnalyzer({ maxNgram: 3, stopWords: ['the'] });
  expect(locate(analyzer, `½ ${ngram} six`, 'one two five')).toEqual({ start: 2, end: 2 + ngram.length });
});

test('locates every term of a text, and returns a well-formed substring of at most the requested length', async () => {
  const anyTextArbitrary = fc.oneof({ weight: 9, arbitrary: textArbitrary }, longTextArbitrary);
  await fc.assert(
    fc.property(settingsArbitrary, anyTextArbitrary, fc.nat(), fc.nat(40), (settings, rawText, termIndex, length) => {
      const text = rawText.toWellFormed();
      const analyzer = createAnalyzer({ ...settings, stemmer: null });
      const terms = analyzer.analyze(text);
      fc.pre(terms.length > 0);
      const term = terms[termIndex % terms.length];

      const match = locate(analyzer, text, term);
      const snippet = extractSnippet(text, length, match);
      expect(text).toContain(snippet);
      expect(snippet.isWellFormed()).toBe(true);
      expect(Array.from(snippet).length).toBeLessThanOrEqual(length);

      const matchText = naiveNormalize(text.slice(match.start, match.end), settings).replaceAll('ς', 'σ');
      for (const word of term.split(' ')) expect(matchText).toContain(word.replaceAll('ς', 'σ'));
    }),
    { seed: 1, numRuns: 500 },
  );
});

import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { runToCompletion } from '../../src/common/steps.ts';
import { createAnalyzer } from '../../src/text/analyzer.ts';
import { listHighlightsInSteps } from '../../src/text/highlights.ts';
import { PhraseSet } from '../../src/text/phrase-set.ts';
import { longTextArbitrary, settingsArbitrary, textArbitrary } from './arbitraries.ts';
import { naiveAnalyze } from './naive-analyzer.ts';
import { buildAnalyzer, countTerms } from './support.ts';

const toPhraseSet = (phrases) => new PhraseSet(phrases.map((phrase) => phrase.split(' ')));

test.each([
  ['Civil War crimes, war', ['war', 'civil war', 'war crimes'], ['Civil War', 'war']],
  ['a a a a a', ['a a'], ['a a', 'a a']],
  ['a b c d', ['b', 'c', 'a b c d'], ['a b c d']],
  ['a b c x', ['b', 'c', 'a b c d'], ['b', 'c']],
  ['😀ＧＤＰ ﬁne½ ㄱㅏ \u1112\u1161\u11ab gdp', ['gdp', '가', '한'], ['ＧＤＰ', 'ㄱㅏ', '\u1112\u1161\u11ab', 'gdp']],
  ['我玩王者荣耀，荣耀', ['王者 荣耀'], ['王者荣耀']],
])('highlights in %s', (text, phrases, expected) => {
  const ranges = runToCompletion(listHighlightsInSteps(buildAnalyzer({}), text, toPhraseSet(phrases)));
  expect(ranges.map(({ start, end }) => text.slice(start, end))).toEqual(expected);
});

test('finds each phrase as often as the naive analyzer has it as an n-gram', async () => {
  const anyTextArbitrary = fc.oneof({ weight: 9, arbitrary: textArbitrary }, longTextArbitrary);
  await fc.assert(
    fc.property(settingsArbitrary, anyTextArbitrary, (settings, text) => {
      const ngrams = naiveAnalyze(text, { ...settings, maxNgram: 5 });
      const phrases = [...new Set(ngrams)].filter((_, index) => index % 3 === 0);
      const found = [];
      const visit = (index) => void found.push(phrases[index]);
      runToCompletion(createAnalyzer(settings).findPhrasesInSteps(text, toPhraseSet(phrases), visit));
      expect(countTerms(found)).toEqual(countTerms(ngrams.filter((ngram) => phrases.includes(ngram))));
    }),
    { seed: 1, numRuns: 200 },
  );
});

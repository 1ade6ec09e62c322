import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { StringTable } from '../../src/collections/string-table.ts';
import { createAnalyzer } from '../../src/text/analyzer.ts';
import { PhraseSet } from '../../src/text/phrase-set.ts';
import { longTextArbitrary, settingsArbitrary, textArbitrary } from './arbitraries.ts';
import { naiveAnalyze } from './naive-analyzer.ts';
import { buildAnalyzer, countTerms, toTermCounts } from './support.ts';

describe('analyze', () => {
  test.each([
    [{}, '猫 吃 鱼', ['猫', '吃', '鱼']],
    [{}, 'ＧＤＰ gdp', ['gdp', 'gdp']],
    [{}, "An e-mail isn't snake_case 3.14", ['an', 'e', 'mail', 'isn', 't', 'snake_case', '3', '14']],
    [{}, '我来到北京清华大学。', ['我', '来到', '北京', '清华大学']],
    [{}, 'ภาษาไทย', ['ภาษา', 'ไทย']],
    [{}, `${'a'.repeat(255)} ${'b'.repeat(256)}`, ['a'.repeat(255)]],
    [{}, ' … ', []],
    [{}, '', []],
    [{ tokenizer: 'WHITESPACE' }, 'C++ e-mail\u3000北京大学生', ['c++', 'e-mail', '北京大学生']],
    [{ lowercase: false }, 'US us', ['US', 'us']],
    [{ minLength: 2 }, 'a 𐐨 ab', ['ab']],
    [{ stopWordLanguages: ['en', 'zh'] }, 'She will not see the 我们的猫', ['see', '猫']],
    [{ stemmer: 'en', stopWords: ['run'] }, 'Running run consolingly', ['run', 'consol']],
    [{ stemmer: 'de' }, 'Häuser', ['haus']],
    [{ maxNgram: 3, stopWords: ['of'] }, 'a of b c', ['a', 'b', 'c', 'a b', 'b c', 'a b c']],
    [{ dictionary: ['卡拉OK', '王者荣耀'] }, '唱卡拉ｏｋ玩王者荣耀', ['唱', '卡拉ok', '玩', '王者荣耀']],
    [{ dictionary: ['了了'] }, '了了', ['了了']],
    [{ dictionary: ['和服'] }, '产品和服务', ['产品', '和', '服务']],

    // Ignorable characters, symbols and marks.
    [{}, 'می\u200cخواهم میخواهم', ['میخواهم', 'میخواهم']],
    [{}, 'كـــتاب كتاب', ['كتاب', 'كتاب']],
    [{}, 'cafe\u200d\u0301 葛\u{e0100}', ['café', '葛']],
    [{}, 'one\u200btwo', ['one', 'two']],
    [{}, '№5 20℃ a㎏b 1\ufe0f\u20e3', ['5', '20', 'a', 'b', '1\u20e3']],
    [{}, '⼈⺠ ⼤学', ['人', '大学']],
    [{}, '\u0301a -\u0301\u0302b 猫\u0301', ['a', 'b', '猫']],
    [{ tokenizer: 'WHITESPACE' }, '❤\ufe0f ❤ 5€\u200bso\u00adft \u0301a', ['❤', '❤', '5€', 'soft', 'a']],

    // Case mapping.
    [{}, 'İZMİR I\u0307zmir i\u0307zmir', ['izmir', 'izmir', 'izmir']],
    [{}, 'ΟΔΟΣ.ΟΔΟΣ οδος', ['οδος', 'οδος', 'οδος']],
    [{ language: 'az-Latn' }, 'ILIK', ['ılık']],
    [{ stemmer: 'tr' }, 'KIZ', ['kız']],
    [{ stemmer: 'tr', language: 'en' }, 'KIZ', ['kiz']],
    [{ language: 'tr', lowercase: false }, 'Işık İzmir', ['Işık', 'İzmir']],

    // Segmentation.
    [{}, 'น\u0e49\u0e33 น\u0e4d\u0e49\u0e32 ນ\u0ec9\u0eb3', ['น\u0e49\u0e33', 'น\u0e49\u0e33', 'ນ\u0ec9\u0eb3']],
    [{ language: 'zh-TW' }, '臺灣的學生', ['臺灣', '的', '學生']],
    [{ language: 'zh', dictionary: ['王者荣耀'] }, '王者荣耀', ['王者荣耀']],
    [{}, '美대통령 방한', ['美', '대통령', '방한']],
    [{}, '北京大学привет\u0301猫 제2차韓美fta협상', ['北京大学', 'привет\u0301', '猫', '제2차', '韓美', 'fta', '협상']],
    [{ language: 'ja' }, 'コーヒー대통령2기', ['コーヒー', '대통령2기']],

    // Arabic.
    [{ language: 'ar' }, 'كَتَبَ أحمد إلى آخر ا\u0654حمد مؤمن', ['كتب', 'احمد', 'الى', 'اخر', 'احمد', 'مؤمن']],
    [{ language: 'ar-EG', lowercase: false, stopWords: ['إلى'] }, 'الى هٰذا', ['هذا']],
    [{}, 'كَتَبَ أحمد', ['كَتَبَ', 'أحمد']],

    // Normalization of stop words.
    [{ stopWords: ['isn’t', 'new york', 'e-mail', ''] }, "isn't new york e-mail", ['new', 'york', 'e', 'mail']],
    [{ stopWords: ["isn't"], tokenizer: 'WHITESPACE' }, "isn't isn t", ['isn', 't']],
    [{ stopWords: ['IŞIK', 'Kran\u00adken', 'Acme™'], language: 'tr' }, 'ışık kranken acme ev', ['ev']],
  ])('with %j: %s', (input, text, expectedTerms) => {
    expect(buildAnalyzer(input).analyze(text)).toEqual(expectedTerms);
  });

  test("does not use another analyzer's dictionary", () => {
    expect(buildAnalyzer({ dictionary: ['王者荣耀'] }).analyze('王者荣耀')).toEqual(['王者荣耀']);
    expect(buildAnalyzer({}).analyze('王者荣耀')).toEqual(['王者', '荣耀']);
  });

  test('matches the naive reference, as does vectorize', async () => {
    const documentsArbitrary = fc.array(textArbitrary, { maxLength: 4 });
    await fc.assert(
      fc.property(settingsArbitrary, documentsArbitrary, fc.nat(30), (settings, documents, truncatedSize) => {
        const analyzer = createAnalyzer(settings);
        const vocabulary = new StringTable();
        for (const text of documents) {
          const expected = naiveAnalyze(text, settings);
          expect(analyzer.analyze(text)).toEqual(expected);

          const vector = analyzer.vectorize(text, vocabulary);
          expect(toTermCounts(vector, vocabulary)).toEqual(countTerms(expected));
          expect(vector.terms.length).toBe(new Set(expected).size);
          expect(vector.repeats).not.toContain(0);
          vocabulary.truncate(truncatedSize);
        }
      }),
      { seed: 1, numRuns: 500 },
    );
  });

  test('is correct after the stem memo has been reset', () => {
    const analyzer = buildAnalyzer({ stopWords: ['the'] });
    const vocabulary = new StringTable();
    // The tokens and their stems take 40 MB.
    const tokens = Array.from({ length: 40_000 }, (_, index) => String(index).padEnd(250, 'x'));
    analyzer.vectorize(`the ${tokens.join(' ')} the`, vocabulary);

    expect(vocabulary.size).toBe(40_000);
    expect(analyzer.analyze(`cat the ${tokens[7]}`)).toEqual(['cat', tokens[7]]);
  });
});

describe('resumable methods', () => {
  /** Advances the generators in rotation, and returns their results. */
  function interleave(generators) {
    const steps = generators.map(() => ({ done: false }));
    while (steps.some(({ done }) => !done)) {
      for (const [index, generator] of generators.entries()) if (!steps[index].done) steps[index] = generator.next();
    }
    return steps.map(({ value }) => value);
  }

  test('match the naive reference when calls on one analyzer are interleaved or abandoned', async () => {
    const documentsArbitrary = fc.array(longTextArbitrary, { minLength: 2, maxLength: 3 });
    await fc.assert(
      fc.property(settingsArbitrary, documentsArbitrary, (settings, documents) => {
        const analyzer = createAnalyzer(settings);
        const vocabulary = new StringTable();
        analyzer.vectorizeInSteps(documents[0], vocabulary).next();
        const results = interleave([
          ...documents.map((text) => analyzer.vectorizeInSteps(text, vocabulary)),
          ...documents.map((text) => analyzer.analyzeInSteps(text)),
        ]);
        for (const [index, text] of documents.entries()) {
          const expected = naiveAnalyze(text, settings);
          expect(toTermCounts(results[index], vocabulary)).toEqual(countTerms(expected));
          expect(results[documents.length + index]).toEqual(expected);
        }
      }),
      { seed: 1, numRuns: 60 },
    );
  });

  test.each([
    ['words', 'one two '],
    ['punctuation without spaces', 'one,two;'],
    ['Chinese without punctuation', '北京大学'],
    ['one token', 'x'],
  ])('yield at least every 10,000 code units of %s', (_description, fragment) => {
    const text = fragment.repeat(200_000 / fragment.length);
    const analyzer = buildAnalyzer({ maxNgram: 3 });
    for (const steps of [
      analyzer.analyzeInSteps(text),
      analyzer.vectorizeInSteps(text, new StringTable()),
      analyzer.findPhrasesInSteps(text, new PhraseSet([['absent']]), () => {}),
    ]) {
      expect([...steps].length).toBeGreaterThanOrEqual(20);
    }
  });

  test.each(['x', '𐐨'])('produce no token from a run of %s that spans chunks', (letter) => {
    const analyzer = buildAnalyzer({ maxNgram: 2 });
    for (let length = 3000; length < 20_000; length += 97) {
      expect(analyzer.analyze(`ab ${letter.repeat(length)} c`)).toEqual(['ab', 'c', 'ab c']);
    }
  });

  test('keep a vector unchanged by later calls, and retain no buffer of a large document', () => {
    const analyzer = buildAnalyzer({});
    const vocabulary = new StringTable();
    const first = analyzer.vectorize('a b a', vocabulary);
    const large = analyzer.vectorize(Array.from({ length: 200_000 }, (_, index) => index).join(' '), vocabulary);
    const last = analyzer.vectorize('c c', vocabulary);

    expect(toTermCounts(first, vocabulary)).toEqual(countTerms(['a', 'b', 'a']));
    expect(new Set(large.terms).size).toBe(200_000);
    expect(last.terms.buffer.byteLength).toBeLessThan(large.terms.byteLength);
  });
});

test('byteSize includes stop words and the segmenter of a dictionary', () => {
  const stopWords = Array.from({ length: 1000 }, (_, index) => String(index).padEnd(100, 'x'));

  expect(buildAnalyzer({}).byteSize).toBeLessThan(10_000);
  expect(buildAnalyzer({ stopWords }).byteSize).toBeGreaterThan(100_000);
  expect(buildAnalyzer({ dictionary: ['王者荣耀'] }).byteSize).toBeGreaterThan(50e6);
});

test.each([
  [{ stemmer: 'en' }, ' Ｒunning\tDogs ', 'run dog'],
  [{}, 'E-Mail', 'e-mail'],
  [{}, '北京大学生', '北京大学生'],
  [{}, 'Kran\u00adken™', 'kranken'],
  [{ language: 'tr' }, 'IŞIK', 'ışık'],
  [{ lowercase: false }, 'ＵＳ', 'US'],
  [{}, ' ', ''],
])('normalizeTerm with %j: %s', (input, text, expectedTerm) => {
  expect(buildAnalyzer(input).normalizeTerm(text)).toBe(expectedTerm);
});

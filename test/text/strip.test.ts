import { execFileSync } from 'node:child_process';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { runToCompletion } from '../../src/common/steps.ts';
import { buildAnalyzer, locate } from './support.ts';

const HTML = { stripHtml: true };
const URLS = { stripUrls: true };

test.each([
  [{ ...HTML, ...URLS }, 'fish &amp; chips<br />don&#39;t miss https://t.example/Ab3', 'fish chips don t miss'],
  [{}, '<b>a</b> &amp; http://t.example', 'b a b amp http t example'],
  [HTML, '<!DOCTYPE html><p class="x y" title=\'a>b\'>one</p><!-- two -->three', 'one three'],
  [HTML, 'a<SCRIPT>if (b<c) d("</p>")</SCRIPT>e<style>p { f: g }</style>h<script>i', 'a e h'],
  [HTML, 'caf&eacute; na&#xEF;ve &fjlig;ord a&nbsp;b &lt;i&gt; AT&T', 'café naïve fjord a b i at t'],
  [HTML, '1 < 2 and 3 > 2', '1 2 and 3 2'],
  [{ ...HTML, tokenizer: 'WHITESPACE' }, 'a<br>b&amp;c', 'a b&c'],
  [URLS, 'see (https://a.example/x_(y)?z=1), www.b.com or bit.ly/c.', 'see or'],
  [URLS, 'From: <ann.lee@mail.example.edu> ftp://me:pw@host.example/f', 'from'],
  [URLS, 'Amazon.com is late.It was 24/7 and/or @united', 'amazon com is late it was 24 7 and or united'],
  [URLS, '详见https://t.example/a1，谢谢', '详见 谢谢'],
  [{ ...HTML, ...URLS }, 'a http://t.example/?b=1&amp;c=2 d', 'a d'],
  [{ stripPatterns: ['^>.*$', '(?s)^-- \\n.*'] }, '> a\nb > c\n>d\ne\n-- \nf\ng', 'b c e'],
  [{ stripPatterns: ['\\d+', 'x*'] }, 'a12b 😀 cxd', 'a b c d'],
  [{ stripPatterns: ['b', 'abc'] }, 'abc B', 'b'],
  [{ ...HTML, stripPatterns: ['^>.*'] }, '&gt; a\nb', 'b'],
])('with %j: %s', (input, text, expectedTerms) => {
  expect(buildAnalyzer(input).analyze(text).join(' ')).toBe(expectedTerms);
});

test.each([
  ['<p title="café">Un <b>Caf&eacute;</b> noir', 'café', 'Caf&eacute;'],
  [
    '&Eacute;t&eacute;<br>http://a.example/chaud [x] chaud.',
    'été chaud',
    '&Eacute;t&eacute;<br>http://a.example/chaud [x] chaud',
  ],
  [`${'<i>&amp;</i>'.repeat(9000)}ﬁn&#101;`, 'fine', 'ﬁn&#101;'],
])('offsets are those of the original text, case %#', (text, term, expected) => {
  const { start, end } = locate(buildAnalyzer({ ...HTML, ...URLS, stripPatterns: ['\\[.*?\\]'] }), text, term);
  expect(text.slice(start, end)).toBe(expected);
});

test('markup is stripped wherever a step ends', () => {
  const markup = 'caf&eacute;<a href="x">b</a><script>c</script><!-- d -->e';
  for (let padding = 2 ** 15 - markup.length; padding <= 2 ** 15; padding++) {
    expect(buildAnalyzer(HTML).analyze(' '.repeat(padding) + markup)).toEqual(['café', 'b', 'e']);
  }
});

test('a pattern matches a text of several windows as a native expression does', async () => {
  // The last alternative never matches. It enlarges the program, which shortens the windows to about 9,000 code units.
  const pattern = String.raw`\Aa|^>.*$|\bb+\b|c\z|z{900}`;
  const analyzer = buildAnalyzer({ stripPatterns: [pattern] });
  const fragments = fc.constantFrom('a', 'b', 'c', '>', '\n', '\n', ' ', `${'abc'.repeat(300)}\n`, 'b '.repeat(100));
  await fc.assert(
    fc.property(fc.array(fragments, { minLength: 150, maxLength: 250 }), (parts) => {
      const text = parts.join('');
      const expected = text.replace(/(?<![^])a|^>.*$|\bb+\b|c(?![^])/gm, (match) => ' '.repeat(match.length));
      expect(runToCompletion(analyzer.stripInSteps(text)).text).toBe(expected);
    }),
    { seed: 1, numRuns: 15 },
  );
});

test('a pattern that takes quadratic time yields, and is then rejected', () => {
  const steps = buildAnalyzer({ stripPatterns: ['a*b|a'] }).analyzeInSteps('a'.repeat(50_000));
  let stepCount = 0;
  expect(() => {
    while (!steps.next().done) stepCount++;
  }).toThrow(expect.objectContaining({ code: 'LIMIT_EXCEEDED', message: expect.stringContaining('"a*b|a"') }));
  expect(stepCount).toBeGreaterThanOrEqual(10);
});

test('an analyzer that strips nothing loads none of the libraries', () => {
  const script = `
    import { registerHooks } from 'node:module';
    const names = new Set();
    registerHooks({ resolve: (name, context, next) => (names.add(name), next(name, context)) });
    const { buildAnalyzer } = await import(${JSON.stringify(new URL('support.ts', import.meta.url))});
    const listLoaded = () => ['htmlparser2', 'linkify-it', 're2js'].filter((name) => names.has(name));
    buildAnalyzer({}).analyze('<b>a@b.com</b>');
    const before = listLoaded();
    buildAnalyzer({ stripHtml: true, stripUrls: true, stripPatterns: ['a'] }).analyze('<b>a@b.com</b>');
    console.log(JSON.stringify([before, listLoaded()]));`;
  const output = execFileSync(process.execPath, ['--input-type=module', '--eval', script], { encoding: 'utf8' });
  expect(JSON.parse(output)).toEqual([[], ['htmlparser2', 'linkify-it', 're2js']]);
});

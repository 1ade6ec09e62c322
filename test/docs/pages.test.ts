import { expect, test } from '@jest/globals';
import { formatLikeExample, extractQueries, matchesOutput } from './pages.ts';

test('a JSON block is a response only directly after its query', () => {
  const formatBlock = (language, text) => `\`\`\`${language}\n${text}\n\`\`\`\n`;
  const page = [
    formatBlock('graphql', '{ a }'),
    formatBlock('json', '1'),
    formatBlock('graphql', '{ b }'),
    'Or:',
    formatBlock('json', '2'),
  ];
  expect(extractQueries(page.join('\n'))).toEqual([
    { line: 1, query: '{ a }\n', response: '1\n' },
    { line: 9, query: '{ b }\n', response: undefined },
  ]);
});

test.each([
  [{ a: 0.12345 }, '{"a": 0.123}'],
  [{ a: 0.12345 }, '{"data": {"a": 0.12}}'],
  [{ a: 1234.4 }, '{"a": 1234}'],
  [{ a: 1.26e-40 }, '{"a": 1.3e-40}'],
  [{ a: [{ b: 1 }, { b: 2 }] }, '{"a": [{"b": 1}, "…"]}'],
])('%j may be shown as %s', (data, response) => {
  expect(formatLikeExample(data, response)).toEqual(JSON.parse(response));
});

test.each([
  [{ a: 0.12345 }, '{"a": 0.120}'],
  [{ a: 1.26e-40 }, '{"a": 1.2e-40}'],
  [{ a: null }, '{"a": 0}'],
  [{ a: 1, b: 2 }, '{"a": 1}'],
  [{ a: [1, 2] }, '{"a": [1]}'],
  [{ a: [1, 2] }, '{"a": [2, "…"]}'],
  [{ a: [1] }, '{"a": [1, "…"]}'],
])('%j may not be shown as %s', (data, response) => {
  expect(formatLikeExample(data, response)).not.toEqual(JSON.parse(response));
});

test.each([
  ['a  1\n…\nc 3 lo…\n', true],
  ['a 2\n', false],
  ['b 2\na 1\n', false],
  ['c 3\n', false],
])('whether %j shows the output of a command is %s', (example, expected) => {
  expect(matchesOutput('a 1\nb 2\nc 3 long\n', example)).toBe(expected);
});

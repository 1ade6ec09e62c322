import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import * as library from '../../src/metrics/index.ts';
import { ASSOCIATION_METRICS, TERM_METRICS } from '../../src/metrics/terms/index.ts';
import { readField, createNaiveTermScope } from '../reference/terms.ts';
import { assertProperty, expectedError } from './agreement-tables.ts';
import { expectClose } from './term-tables.ts';

const { computeTermScore, countTerms, listTopGroupTerms, listTopTerms } = library;

test('corpuscope/metrics exports only its documented API', () => {
  expect(Object.keys(library).sort()).toEqual([
    'UserError',
    'computeCohenKappa',
    'computeMacroF1',
    'computeTermScore',
    'confidenceInterval',
    'contingencyOfLabels',
    'countTerms',
    'listTopGroupTerms',
    'listTopTerms',
    'scoreAgreement',
  ]);
});

test('term scores and rankings from tokens equal the naive reference', async () => {
  const tokens = fc.array(fc.constantFrom('a', 'b', 'c', 'ﬀ', '𠀀'), { maxLength: 6 });
  const documents = fc.array(fc.record({ tokens, label: fc.constantFrom('x', 'y', 'z', null) }), { minLength: 1 });
  await assertProperty([documents], (documents) => {
    const counts = countTerms(
      documents.map(({ tokens }) => tokens),
      documents.map(({ label }) => label),
    );
    const reference = createNaiveTermScope(
      documents.map(({ tokens, label }) => ({ tokens, groups: label ? [label] : [] })),
    );
    expect(listTopTerms(counts).map(({ term }) => term)).toEqual(reference.terms().map(({ text }) => text));
    for (const [metric, { field }] of Object.entries(TERM_METRICS)) {
      const orderBy = { metric, smoothing: 0.5 };
      const expected = reference.terms({ orderBy }).slice(0, 3);
      const actual = listTopTerms(counts, { ...orderBy, first: 3 });
      expect(actual.map(({ term }) => term)).toEqual(expected.map(({ text }) => text));
      actual.forEach(({ term, score }, index) => {
        expectClose(field, score, readField(expected[index], field, orderBy));
        expect(computeTermScore(counts, term, orderBy)).toBe(score);
      });
    }
    for (const label of reference.groups.slice(0, 1)) {
      for (const metric of [undefined, ...Object.keys(ASSOCIATION_METRICS)]) {
        const { field } = ASSOCIATION_METRICS[metric ?? 'LOG_LIKELIHOOD_RATIO'];
        const expected = reference.groupTerms(label, { orderBy: metric && { metric } });
        const actual = listTopGroupTerms(counts, label, { metric });
        expect(actual.map(({ term }) => term)).toEqual(expected.map(({ term }) => term.text));
        actual.forEach(({ score }, index) => expectClose(field, score, readField(expected[index], field)));
      }
    }
  });
});

describe('two documents with two labels', () => {
  const counts = countTerms(
    [
      ['rain', 'today'],
      ['goal', 'today'],
    ],
    ['weather', 'sport'],
  );

  test('give the results in the docstrings', () => {
    expect(computeTermScore(counts, 'rain', { metric: 'INFORMATION_GAIN' })).toBe(1);
    expect(computeTermScore(counts, 'snow', { metric: 'INFORMATION_GAIN' })).toBeNull();
    expect(listTopTerms(counts, { metric: 'CHI2_MAX', first: 1 })).toEqual([{ term: 'goal', score: 2 }]);
    expect(listTopGroupTerms(counts, 'weather', { metric: 'PMI' })).toEqual([{ term: 'rain', score: 1 }]);
  });

  test.each([
    ['but got 1 and 2', () => countTerms([['a']], ['x', 'y'])],
    ['documents[0] to be an array of tokens, but got string', () => countTerms(['some text'], ['x'])],
    ['`metric` to be one of DOCUMENT_FREQUENCY', () => computeTermScore(counts, 'rain', { metric: 'chi2' })],
    ['`first` to be an integer of 0 or more, but got -1', () => listTopTerms(counts, { first: -1 })],
    ['`direction` to be one of ASC, DESC', () => listTopTerms(counts, { direction: 'desc' })],
    ['`unit` to be one of BITS, NATS', () => listTopTerms(counts, { unit: 'nats' })],
    ['counted labels, but got "news"', () => listTopGroupTerms(counts, 'news')],
    ['`representation` to be one of', () => listTopGroupTerms(counts, 'sport', { representation: 'ALL' })],
  ])('reject invalid arguments with "%s"', (message, call) => {
    expect(call).toThrow(expectedError(message));
  });
});

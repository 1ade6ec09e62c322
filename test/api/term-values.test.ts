import { describe, expect, test } from '@jest/globals';
import { useServer } from '../support/use-server.ts';
import { addCorpus } from './term-corpus.ts';

const server = useServer();
const repeatRow = (count, ...row) => Array.from({ length: count }, () => row);

test("G² of Dunning's example (1993)", async () => {
  const queryCorpus = await addCorpus(server, 'dunning', [
    ...repeatRow(110, 'a', 'x'),
    ...repeatRow(2442, 'a', 'y'),
    ...repeatRow(111, '', 'x'),
    ...repeatRow(29114, '', 'y'),
  ]);
  const { term } = await queryCorpus('term(text: "a") { association(group: "x") { logLikelihoodRatio } }');
  expect(term.association.logLikelihoodRatio).toBeCloseTo(270.72, 2);
});

describe('faults reported in other tools', () => {
  test('χ² counts the documents without the term', async () => {
    const queryCorpus = await addCorpus(server, 'absence', [
      ['a', 'x'],
      ['b', 'y'],
    ]);
    const { term } = await queryCorpus('term(text: "a") { chi2 chi2Max chi2Avg association(group: "x") { chi2 } }');
    expect(term).toEqual({ chi2: 2, chi2Max: 2, chi2Avg: 2, association: { chi2: 2 } });
  });

  test('a document with two labels is one document in each 2×2 table', async () => {
    const queryCorpus = await addCorpus(server, 'two-labels', [
      ['a', 'x'],
      ['a', 'x', 'y'],
      ['b', 'y'],
    ]);
    const { term } = await queryCorpus(
      'term(text: "a") { documentFrequency occurrences pValue associations { group { name } chi2 } }',
    );
    expect(term).toEqual({
      documentFrequency: 2,
      occurrences: 2,
      pValue: null,
      associations: [
        { group: { name: 'x' }, chi2: 3 },
        { group: { name: 'y' }, chi2: 0.75 },
      ],
    });
  });

  test('information gain counts presence, not frequency', async () => {
    const queryCorpus = await addCorpus(server, 'presence', [
      ['a '.repeat(4), 'x'],
      ['a '.repeat(5), 'y'],
    ]);
    const { term } = await queryCorpus(
      'term(text: "a") { occurrences informationGain association(group: "y") { informationGain } }',
    );
    expect(term).toEqual({ occurrences: 9, informationGain: 0, association: { informationGain: 0 } });
  });

  test.each([
    ['猫 吃 鱼', ['吃', '猫', '鱼']],
    ['ＧＤＰ gdp', ['gdp']],
  ])('%s has the terms %j', async (text, expected) => {
    const queryCorpus = await addCorpus(server, text, [[text, 'x']]);
    const { termCount, terms } = await queryCorpus('termCount terms { nodes { text } }');
    expect([termCount, terms.nodes.map((term) => term.text)]).toEqual([expected.length, expected]);
  });
});

test('a score that is undefined or infinite is null', async () => {
  const queryCorpus = await addCorpus(server, 'nulls', [
    ['all some', 'x'],
    ['all', 'y'],
  ]);
  expect(
    await queryCorpus(`
      some: term(text: "some") { miAvg association(group: "y") { pmi npmi gnd logOddsZ(prior: 0) } }
      all: term(text: "all", by: "label", where: { keys: ["1"] }) { chi2 pValue association(group: "y") { npmi bns gnd logOddsZ } }
      labelScheme { group(name: "x") { divergence(to: "y") { kl symmetricKl crossEntropy } } }`),
  ).toEqual({
    some: { miAvg: null, association: { pmi: null, npmi: -1, gnd: 0, logOddsZ: null } },
    all: { chi2: 0, pValue: 1, association: { npmi: null, bns: null, gnd: null, logOddsZ: null } },
    labelScheme: { group: { divergence: { kl: null, symmetricKl: null, crossEntropy: null } } },
  });
});

test('a group with no tokens has no divergence', async () => {
  const queryCorpus = await addCorpus(server, 'no-tokens', [
    ['a', 'x'],
    ['', 'y'],
  ]);
  const { labelScheme } = await queryCorpus(
    'labelScheme { group(name: "x") { divergence(to: "y", smoothing: 1) { kl jensenShannon contributions { text } } } }',
  );
  expect(labelScheme.group.divergence).toEqual({ kl: null, jensenShannon: null, contributions: [] });
});

test('a corpus with no labels ranks terms by df, and has no scores against groups', async () => {
  const queryCorpus = await addCorpus(server, 'unlabelled', [['b b b a'], ['a'], ['']]);
  const { terms } = await queryCorpus(`terms { grouping { name } documentCount nodes {
    text occurrences idf chi2Max conditionalEntropy pValue distribution { documentCount } associations { chi2 } } }`);
  const nullScores = { chi2Max: null, conditionalEntropy: null, pValue: null, distribution: null, associations: [] };
  expect(terms).toEqual({
    grouping: null,
    documentCount: 3,
    nodes: [
      { text: 'a', occurrences: 2, idf: expect.closeTo(Math.log(3 / 2), 12), ...nullScores },
      { text: 'b', occurrences: 3, idf: expect.closeTo(Math.log(3), 12), ...nullScores },
    ],
  });
});

test('in a large corpus, a term has the same scores before and after the whole vocabulary is counted', async () => {
  const sharedText = Array.from({ length: 1000 }, (_, index) => `w${index}`).join(' ');
  const queryCorpus = await addCorpus(server, 'large', [
    ...repeatRow(40, `a a ${sharedText}`, 'x'),
    ...repeatRow(10, `a ${sharedText}`, 'x', 'y'),
    ...repeatRow(200, sharedText, 'y'),
    ...repeatRow(5, `a ${sharedText}`),
  ]);
  const fields = `term(text: "a") { documentFrequency informationGain chi2Avg miAvg(smoothing: 0.5)
    association(group: "y") { withTermInGroup withTermOutside withoutTermInGroup withoutTermOutside } }`;
  const uncachedResult = await queryCorpus(fields);
  expect(Object.values(uncachedResult.term.association)).toEqual([10, 40, 200, 0]);
  await queryCorpus('terms { totalCount }');
  expect(await queryCorpus(fields)).toEqual(uncachedResult);
});

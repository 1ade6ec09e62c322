import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { runToCompletion } from '../../src/common/steps.ts';
import * as metrics from '../../src/metrics/terms/index.ts';
import { compareCodePoints, readField, computeNaiveDivergence, createNaiveTermScope } from '../reference/terms.ts';
import { expectClose, buildTableFromDocuments } from './term-tables.ts';

const TEXTS = ['to', 'a', '猫', 'ab', 'z', '𠀀', 'ﬀ', 'b', 'be', 'q', 'or', 'y'];
const GROUPS = ['g0', 'g1', 'g2', 'g3', 'g4', 'g5', 'g6'];
const compareText = (left, right) => compareCodePoints(TEXTS[left], TEXTS[right]);
const toTexts = (terms) => Array.from(terms, (term: number) => TEXTS[term]);

/** The minimum of two uniform draws, so that some terms and groups are common, some rare and some absent. */
const createSkewedArbitrary = (values) =>
  fc.tuple(fc.nat(values.length - 1), fc.nat(values.length - 1)).map((draws) => values[Math.min(...draws)]);
const tokens = fc.array(createSkewedArbitrary(TEXTS), { maxLength: 7 });
const scopes = fc
  .record({ maxLabelCount: fc.constantFrom(1, 1, 3), names: fc.shuffledSubarray(GROUPS, { minLength: 1 }) })
  .chain(({ maxLabelCount, names }) =>
    fc.array(
      fc.record({
        tokens,
        groups: fc.uniqueArray(createSkewedArbitrary(names), { minLength: 1, maxLength: maxLabelCount }),
      }),
      {
        minLength: 1,
        maxLength: 24,
        size: 'max',
      },
    ),
  )
  .map((documents) => ({
    documents,
    table: buildTableFromDocuments(documents, TEXTS, GROUPS),
    reference: createNaiveTermScope(documents),
  }));
const smoothing = fc.constantFrom(0, 0.01, 0.5, 3, 40);
const scoreOptions = fc.record(
  {
    unit: fc.constantFrom('BITS', 'NATS'),
    positiveOnly: fc.boolean(),
    yates: fc.boolean(),
    weighted: fc.boolean(),
    smoothing,
    prior: fc.constantFrom(0, 0.1, 5),
  },
  { requiredKeys: [] },
);
const direction = fc.constantFrom(undefined, 'ASC', 'DESC');
const limit = fc.option(fc.nat(5), { nil: undefined });
const filters = fc.record(
  { texts: fc.array(fc.constantFrom(...TEXTS)), exclude: fc.subarray(TEXTS, { maxLength: 3 }) },
  { requiredKeys: [] },
);

const createSelection = (filter, limit) => ({
  compareText,
  limit,
  candidates: filter.texts?.map((text) => TEXTS.indexOf(text)),
  accept: filter.exclude && ((term) => !filter.exclude.includes(TEXTS[term])),
});
const listTermsInScope = (reference) =>
  TEXTS.map((text, term) => ({ term, expected: reference.term(text) })).filter(({ expected }) => expected);
const assertProperty = (property, numRuns = 200) => fc.assert(property, { seed: 4, numRuns });

test('every score of a term agrees with the reference, also from a single-term table', async () => {
  await assertProperty(
    fc.property(scopes, scoreOptions, ({ documents, table: completeTable, reference }, options) => {
      for (const { term: id, expected } of listTermsInScope(reference)) {
        for (const [table, term] of [
          [completeTable, id],
          [buildTableFromDocuments(documents, [expected.text], GROUPS), 0],
        ]) {
          for (const [metric, { field }] of Object.entries(metrics.TERM_METRICS)) {
            expectClose(field, metrics.scoreTerm(metric, table, term, options), readField(expected, field, options));
          }
          expectClose('idf', metrics.computeIdf(table, term), expected.idf);
          expectClose('pValue', metrics.computeTermPValue(table, term), expected.pValue, 0);
          expectClose(
            'conditionalEntropy',
            metrics.computeConditionalEntropy(table, term, options),
            expected.conditionalEntropy(options),
          );
        }
      }
    }),
  );
});

test('every score of an association agrees with the reference', async () => {
  await assertProperty(
    fc.property(scopes, scoreOptions, fc.nat(), ({ table, reference }, options, groupChoice) => {
      const name = reference.groups[groupChoice % reference.groups.length];
      const group = GROUPS.indexOf(name);
      const getQValue = runToCompletion(metrics.createQValueFunctionInSteps(table, group));
      for (const { term, expected: expectedTerm } of listTermsInScope(reference)) {
        const actual = metrics.getAssociation(table, term, group);
        const expected = expectedTerm.association({ group: name });
        expect([actual.b, actual.c, actual.d, metrics.isOverRepresented(actual)]).toEqual([
          expected.withTermOutside,
          expected.withoutTermInGroup,
          expected.withoutTermOutside,
          expected.isOverRepresented,
        ]);
        for (const [metric, { field }] of Object.entries(metrics.ASSOCIATION_METRICS)) {
          expectClose(
            field,
            metrics.scoreAssociation(metric, table, actual, options),
            readField(expected, field, options),
          );
        }
        expectClose('pValue', metrics.computeAssociationPValue(actual), expected.pValue, 0);
        expectClose('fisherPValue', metrics.computeFisherPValue(actual), expected.fisherPValue, 0);
        expectClose('qValue', getQValue(actual), expected.qValue(), 0);
      }
    }),
  );
});

test('terms are ranked as the reference ranks them, by every metric', async () => {
  await assertProperty(
    fc.property(
      scopes,
      scoreOptions,
      direction,
      filters,
      limit,
      ({ table, reference }, options, direction, filter, limit) => {
        for (const metric of Object.keys(metrics.TERM_METRICS)) {
          const orderBy = { ...options, metric, direction };
          if (metric === 'MI_AVG') orderBy.smoothing ||= 0.5;
          const expected = reference.terms({ filter, orderBy }).map(({ text }) => text);
          const { terms, countAll } = runToCompletion(
            metrics.rankTermsInSteps(table, orderBy, createSelection(filter, limit)),
          );
          expect([metric, countAll(), toTexts(terms)]).toEqual([metric, expected.length, expected.slice(0, limit)]);
        }
      },
    ),
  );
});

test("a group's terms are ranked as the reference ranks them, by every metric", async () => {
  const rankingArguments = fc.record({
    groupChoice: fc.nat(),
    representation: fc.constantFrom('OVER', 'UNDER', 'ANY'),
    direction,
    filter: filters,
    limit,
  });
  await assertProperty(
    fc.property(
      scopes,
      scoreOptions,
      rankingArguments,
      ({ table, reference }, options, { groupChoice, representation, direction, filter, limit }) => {
        const name = reference.groups[groupChoice % reference.groups.length];
        for (const metric of Object.keys(metrics.ASSOCIATION_METRICS)) {
          const orderBy = { ...options, metric, direction };
          const expected = reference.groupTerms(name, { filter, representation, orderBy }).map(({ term }) => term.text);
          const { terms, countAll } = runToCompletion(
            metrics.rankGroupTermsInSteps(
              table,
              GROUPS.indexOf(name),
              representation,
              orderBy,
              createSelection(filter, limit),
            ),
          );
          expect([metric, countAll(), toTexts(terms)]).toEqual([metric, expected.length, expected.slice(0, limit)]);
        }
      },
    ),
    150,
  );
});

test("a term's associations and related terms come in the reference's order", async () => {
  await assertProperty(
    fc.property(scopes, filters, limit, ({ table, reference }, filter, limit) => {
      for (const { term, expected } of listTermsInScope(reference)) {
        expect(metrics.listAssociations(table, term, limit).map(({ group }) => GROUPS[group])).toEqual(
          expected
            .associations()
            .slice(0, limit)
            .map(({ group }) => group),
        );
        const shared = TEXTS.map((text) => expected.documents.filter(({ tokens }) => tokens.includes(text)).length);
        const subject = { id: term, frequency: expected.documents.length };
        expect(
          runToCompletion(metrics.rankRelatedTermsInSteps(table, subject, shared, createSelection(filter, limit))),
        ).toEqual(
          expected
            .related({ filter })
            .slice(0, limit)
            .map((related) => ({
              term: TEXTS.indexOf(related.term.text),
              sharedDocuments: related.sharedDocuments,
              logLikelihoodRatio: expect.closeTo(related.logLikelihoodRatio, 10),
              npmi: expect.closeTo(related.npmi, 10),
            })),
        );
      }
    }),
    100,
  );
});

test('with no grouping, only counts have scores, and other orders fall back on df and text', async () => {
  await assertProperty(
    fc.property(fc.array(fc.record({ tokens, groups: fc.constant([]) })), (documents) => {
      const table = buildTableFromDocuments(documents, TEXTS, []);
      const reference = createNaiveTermScope(documents, false);
      for (const [metric, { field }] of Object.entries(metrics.TERM_METRICS)) {
        const orderBy = { metric, smoothing: 1 };
        const { terms } = runToCompletion(metrics.rankTermsInSteps(table, orderBy, { compareText }));
        expect(Array.from(terms, (term) => [TEXTS[term], metrics.scoreTerm(metric, table, term)])).toEqual(
          reference.terms({ orderBy }).map((term) => [term.text, term[field]]),
        );
      }
      for (const { term } of listTermsInScope(reference)) {
        expect([
          metrics.computeConditionalEntropy(table, term),
          metrics.computeTermPValue(table, term),
          metrics.listAssociations(table, term),
        ]).toEqual([null, null, []]);
      }
    }),
    30,
  );
});

test('divergences and their contributions agree with the reference', async () => {
  const toVocabulary = (allTokens) => {
    const terms = [...TEXTS.keys()].filter((term) => allTokens.includes(TEXTS[term]));
    return { terms, counts: terms.map((term) => allTokens.filter((token) => token === TEXTS[term]).length) };
  };
  await assertProperty(
    fc.property(tokens, tokens, scoreOptions, limit, (left, right, options, limit) => {
      const expected = computeNaiveDivergence(left, right, options.smoothing);
      const pair = metrics.pairVocabularies(toVocabulary(left), toVocabulary(right), options);
      for (const field of ['kl', 'symmetricKl', 'crossEntropy', 'jensenShannon']) {
        expectClose(field, metrics.scoreDivergence(field, pair, options), expected[field](options));
      }
      expect(runToCompletion(metrics.listTopContributionsInSteps(pair, compareText, limit))).toEqual(
        expected.contributions.slice(0, limit).map((contribution) => ({
          term: TEXTS.indexOf(contribution.text),
          probability: expect.closeTo(contribution.probability, 12),
          otherProbability: expect.closeTo(contribution.otherProbability, 12),
          jensenShannon: expect.closeTo(contribution.jensenShannon({ unit: 'NATS' }), 12),
        })),
      );
    }),
  );
});

import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { runToCompletion } from '../../src/common/steps.ts';
import { computeChi2Tail } from '../../src/metrics/distributions.ts';
import * as metrics from '../../src/metrics/terms/index.ts';
import { TopK } from '../../src/metrics/terms/top-k.ts';
import { computeNaiveChi2Tail, computeNaive2x2Scores } from '../reference/terms.ts';
import { expectClose, buildTableFromCounts } from './term-tables.ts';

const compareIds = (left, right) => left - right;
const sum = (values) => values.reduce((total, value) => total + value, 0);
const assertProperty = (property, numRuns) => fc.assert(property, { seed: 4, numRuns });

function scoreCells(metric, [a, b, c, d], options = {}) {
  const table = buildTableFromCounts([a + c, b + d], [[a, b]]);
  return metrics.scoreAssociation(metric, table, metrics.getAssociation(table, 0, 0), options);
}

test('export and poultry in Manning, Raghavan and Schütze, chapter 13', () => {
  const cells = [49, 27652, 141, 774106];
  expect(scoreCells('CHI2', cells)).toBeCloseTo(284.286318, 6);
  expect(scoreCells('INFORMATION_GAIN', cells)).toBeCloseTo(0.0001105356, 10);
});

describe('tail probabilities', () => {
  test('of a 2×2 table keep their relative accuracy', async () => {
    const count = fc.nat(600);
    await assertProperty(
      fc.property(count, count, count, count, (a, b, c, d) => {
        const expected = computeNaive2x2Scores(a, b, c, d);
        fc.pre(a + b > 0 && a + c > 0 && expected.fisherPValue > 1e-290);
        expectClose('pValue', metrics.computeAssociationPValue({ a, b, c, d }), expected.pValue, 0);
        expectClose('fisherPValue', metrics.computeFisherPValue({ a, b, c, d }), expected.fisherPValue, 0);
      }),
      100,
    );
  });

  test.each([
    [{ a: 483, b: 0, c: 0, d: 483 }, 'fisherPValue', metrics.computeFisherPValue],
    [{ a: 662, b: 0, c: 0, d: 662 }, 'pValue', metrics.computeAssociationPValue],
  ])('of %j by %s reach 1e-290', (cells, field, tail) => {
    const expected = computeNaive2x2Scores(cells.a, cells.b, cells.c, cells.d)[field];
    expect(Math.log10(expected)).toBeCloseTo(-289, 0);
    expectClose(field, tail(cells), expected, 0);
  });

  test.each([
    [0.01, 3, 0.9997348349413444],
    [1400, 19, 1.2760895851616752e-285],
    [2200, 342, 3.3486440594580033e-268],
    [4950, 4999, 0.6861570433929784],
    [9000, 4999, 2.902935394662974e-233],
    [50000, 50000, 0.4991589556391113],
  ])("of χ² = %f with %i degrees of freedom agree with SciPy's chi2.sf", (statistic, degreesOfFreedom, expected) => {
    expect(computeChi2Tail(statistic, degreesOfFreedom) / expected).toBeCloseTo(1, 9);
  });

  test('are 0, not NaN, beyond the range of a double', () => {
    const cells = { a: 500_000, b: 0, c: 0, d: 500_000 };
    expect([metrics.computeFisherPValue(cells), metrics.computeAssociationPValue(cells)]).toEqual([0, 0]);
  });

  test.each([2, 3, 20, 91, 400, 5000])('of a 2×%i table keep their relative accuracy', (groupCount) => {
    const sizes = Array.from({ length: groupCount }, () => 2000);
    let smallest = 1;
    for (let inFirst = 1; smallest > 1e-280; inFirst++) {
      const table = buildTableFromCounts(sizes, [sizes.map((_, group) => (group === 0 ? inFirst : group % 2))]);
      smallest = computeNaiveChi2Tail(metrics.scoreTerm('CHI2', table, 0), groupCount - 1);
      if (smallest > 1e-290) expect(metrics.computeTermPValue(table, 0) / smallest).toBeCloseTo(1, 8);
    }
  });
});

describe('groups of very different sizes', () => {
  const tables = fc
    .array(fc.oneof(fc.integer({ min: 1, max: 4 }), fc.integer({ min: 1, max: 300 }), fc.constant(2_000_000)), {
      minLength: 1,
      maxLength: 30,
    })
    .chain((sizes) =>
      fc.tuple(
        fc.constant(sizes),
        fc.tuple(...sizes.map((size) => fc.oneof(fc.constant(0), fc.constant(size), fc.nat(size)))),
      ),
    )
    .filter(([, counts]) => sum(counts) > 0);

  test('give the same closed forms as a sum over every group', async () => {
    await assertProperty(
      fc.property(tables, fc.constantFrom(0.01, 0.5, 200), ([sizes, counts], smoothing) => {
        const [total, frequency] = [sum(sizes), sum(counts)];
        const cells = counts.map((a, index) =>
          computeNaive2x2Scores(a, frequency - a, sizes[index] - a, total - frequency - sizes[index] + a),
        );
        const applyWeights = (scores) => scores.map((score, index) => (score * sizes[index]) / total);
        const chi2s = cells.map((cell) => cell.chi2());
        const pmis = cells.map((cell) => cell.pmi({ smoothing }));
        const table = buildTableFromCounts(sizes, [counts]);
        expectClose('chi2Avg', metrics.scoreTerm('CHI2_AVG', table, 0), sum(applyWeights(chi2s)), 0);
        expectClose('chi2Max', metrics.scoreTerm('CHI2_MAX', table, 0), Math.max(...chi2s), 0);
        expectClose('miAvg', metrics.scoreTerm('MI_AVG', table, 0, { smoothing }), sum(applyWeights(pmis)));
        expectClose('miMax', metrics.scoreTerm('MI_MAX', table, 0, { smoothing }), Math.max(...applyWeights(pmis)));
        expectClose(
          'unweighted',
          metrics.scoreTerm('MI_MAX', table, 0, { smoothing, weighted: false }),
          Math.max(...pmis),
        );
      }),
      300,
    );
  });

  test('keep every score in its range', async () => {
    await assertProperty(
      fc.property(tables, ([sizes, counts]) => {
        const table = buildTableFromCounts(sizes, [counts]);
        const association = metrics.getAssociation(table, 0, 0);
        const boundedScores = [
          ...['GAIN_RATIO', 'SYMMETRIC_UNCERTAINTY', 'INFORMATION_GAIN'].map((metric) =>
            metrics.scoreTerm(metric, table, 0),
          ),
          ...['INFORMATION_GAIN', 'GND'].map((metric) => metrics.scoreAssociation(metric, table, association)),
          Math.abs(metrics.scoreAssociation('NPMI', table, association)),
          metrics.computeTermPValue(table, 0),
          metrics.computeFisherPValue(association),
        ];
        expect(boundedScores.filter((score) => !(score >= 0 && score <= 1))).toEqual([]);
        expect(metrics.computeConditionalEntropy(table, 0)).toBeGreaterThanOrEqual(0);
      }),
      200,
    );
  });

  test('give exactly 0 for a term that is independent of the groups', () => {
    const table = buildTableFromCounts([30, 70, 1_100_000], [[9, 21, 330_000]]);
    const names = ['INFORMATION_GAIN', 'GAIN_RATIO', 'KL_DIVERGENCE', 'MI_AVG', 'CHI2', 'CHI2_MAX'];
    expect(names.map((metric) => metrics.scoreTerm(metric, table, 0))).toEqual(names.map(() => 0));
  });
});

describe('rankings', () => {
  const ordersWithoutOccurrences = Object.entries(metrics.TERM_METRICS)
    .filter(([, { needsOccurrences }]) => !needsOccurrences)
    .map(([metric]) => ({ metric, smoothing: 0.5 }));

  test('tie terms whose counts differ only in which of the equal groups they fall', async () => {
    const sizes = [...Array.from({ length: 12 }, () => 70_001), 900_000];
    const rows = fc
      .array(fc.oneof(fc.nat(2), fc.nat(70_001)), { minLength: 12, maxLength: 12 })
      .chain((counts) => fc.array(fc.shuffledSubarray(counts, { minLength: 12 }), { minLength: 20, maxLength: 20 }));
    await assertProperty(
      fc.property(rows, fc.integer({ min: 1, max: 900_000 }), (shuffles, inLargest) => {
        const table = buildTableFromCounts(
          sizes,
          shuffles.map((counts) => [...counts, inLargest]),
        );
        for (const order of ordersWithoutOccurrences) {
          const { terms } = runToCompletion(metrics.rankTermsInSteps(table, order, { compareText: compareIds }));
          expect([order.metric, ...terms]).toEqual([order.metric, ...shuffles.keys()]);
        }
      }),
      60,
    );
  });

  test('with a limit are a prefix of the complete ranking', async () => {
    const sizes = [400, 380, 90, 0, 400, 25];
    const counts = await fc.sample(
      fc
        .constantFrom(1, 2, 5, 40, 400)
        .chain((maxCount) =>
          fc.tuple(...sizes.map((size) => fc.oneof(fc.constant(0), fc.nat(Math.min(maxCount, size))))),
        ),
      { seed: 4, numRuns: 1500, unbiased: true },
    );
    const table = buildTableFromCounts(sizes, counts);
    for (const order of ordersWithoutOccurrences) {
      for (const direction of ['ASC', 'DESC']) {
        const rankWithLimit = (limit) =>
          runToCompletion(metrics.rankTermsInSteps(table, { ...order, direction }, { compareText: compareIds, limit }));
        const { terms } = rankWithLimit(undefined);
        for (const limit of [0, 1, 30, 400, 5000])
          expect([rankWithLimit(limit).terms, rankWithLimit(limit).countAll()]).toEqual([
            terms.slice(0, limit),
            terms.length,
          ]);
      }
    }
    for (const [metric, { needsOccurrences }] of Object.entries(metrics.ASSOCIATION_METRICS)) {
      for (const group of needsOccurrences ? [] : [0, 2, 5]) {
        const rankWithLimit = (limit) =>
          runToCompletion(
            metrics.rankGroupTermsInSteps(
              table,
              group,
              'OVER',
              { metric, yates: group === 2 },
              { compareText: compareIds, limit },
            ),
          ).terms;
        const terms = rankWithLimit(undefined);
        for (const limit of [1, 30, 100])
          expect([metric, rankWithLimit(limit)]).toEqual([metric, terms.slice(0, limit)]);
      }
    }
  });

  test('keep a chain of scores, each within rounding of the next, as one tie at any limit', () => {
    for (const limit of [1, 5, Infinity]) {
      const top = new TopK('DESC', limit, 1000);
      for (let id = 999; id >= 0; id--) top.add(id, 1 + id * 5e-13);
      expect(runToCompletion(top.getSortedIds(compareIds))[0]).toBe(0);
    }
  });
});

describe('options', () => {
  const table = buildTableFromCounts([2, 3], [[1, 0]]);

  test('that are negative or not numbers are rejected', () => {
    expect(() => metrics.scoreTerm('MI_MAX', table, 0, { smoothing: -1 })).toThrow(
      '`smoothing` to be 0 or more, but got -1',
    );
    expect(() => scoreCells('LOG_ODDS_Z', [1, 1, 1, 1], { prior: NaN })).toThrow(
      '`prior` to be 0 or more, but got NaN',
    );
  });

  test('that are null take their defaults', () => {
    const nulls = { unit: null, weighted: null, smoothing: null };
    expect(metrics.scoreTerm('MI_MAX', table, 0, nulls)).toBeCloseTo(0.4 * Math.log2(2.5), 12);
  });

  test('that are far larger than the counts give the limiting value without overflow', () => {
    expect(metrics.scoreTerm('MI_AVG', table, 0, { smoothing: Number.MAX_VALUE })).toBeCloseTo(0, 12);
    expect(scoreCells('PMI', [5, 1, 1, 5], { smoothing: Number.MAX_VALUE })).toBeCloseTo(0, 12);
  });
});

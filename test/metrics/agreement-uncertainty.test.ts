import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import {
  computeAdvantage,
  AGREEMENT_METRICS,
  confidenceInterval,
  computeMean,
  rankScores,
  computeSampleDeviation,
} from '../../src/metrics/agreement/index.ts';
import { createSubsampler } from '../../src/metrics/agreement/subsample.ts';
import { computeStudentTail } from '../../src/metrics/distributions.ts';
import { computeNaiveComparison, rankNaively } from '../reference/agreement.ts';
import {
  comparisons,
  buildContingency,
  buildDenseContingency,
  assertProperty,
  compareNaively,
} from './agreement-tables.ts';

const metrics = fc.constantFrom(...Object.keys(AGREEMENT_METRICS));
const ACCURACY = { metric: 'ACCURACY' };

/** Each cell is [reference, first run, second run, count]. */
const buildThreeWayTable = (cells, noise = {}) => ({
  references: Int32Array.from(cells, (cell) => cell[0]),
  firsts: Int32Array.from(cells, (cell) => cell[1]),
  seconds: Int32Array.from(cells, (cell) => cell[2]),
  counts: Float64Array.from(cells, (cell) => cell[3]),
  ...noise,
});

// The quick form of bench/simulate-intervals.ts, on its sparsest tables. It runs in a child process, because arithmetic
// is several times slower in Jest's sandbox.
test.each([
  { metric: 'ADJUSTED_MUTUAL_INFORMATION', labelCount: 20, clusterCount: 20 },
  { metric: 'V_MEASURE', labelCount: 20, clusterCount: 100 },
  { metric: 'V_MEASURE', labelCount: 5, clusterCount: 25, isZipfian: true },
])(
  'coverage is at least 92%% and the false positive rate under 8%% on 100 documents with %j',
  async (population) => {
    const experiment = JSON.stringify({ ...population, documentCount: 100, trialCount: 300, resamples: 30 });
    const script = `
    import { measureCoverage, measureFalsePositiveRate } from './bench/simulate-intervals.ts';
    console.log('%j', [measureCoverage(${experiment}), measureFalsePositiveRate(${experiment})]);`;
    const { stdout } = await promisify(execFile)(process.execPath, ['--eval', script]);
    const [coverage, falsePositiveRate] = JSON.parse(stdout);
    expect(coverage).toBeGreaterThanOrEqual(0.92);
    expect(falsePositiveRate).toBeLessThan(0.08);
    // Intervals that are too wide would satisfy both bounds.
    expect(coverage).toBeLessThan(0.99);
    expect(falsePositiveRate).toBeGreaterThan(0.01);
  },
  60_000,
);

test.each([
  ['small', [1, 3, 6, 10]],
  ['large', [100, 300, 600, 1000]],
])('subsamples of %s cells have an exact total and hypergeometric moments', (_, counts) => {
  const total = counts.reduce((sum, count) => sum + count);
  const deleteCount = total / 10;
  const subsamples = Array.from({ length: 5000 }, createSubsampler(Float64Array.from(counts), deleteCount, 1));
  expect(new Set(subsamples.map((cells) => cells.reduce((sum, count) => sum + count)))).toEqual(
    new Set([total - deleteCount]),
  );
  counts.forEach((count, cell) => {
    const deleted = subsamples.map((cells) => count - cells[cell]);
    const fraction = count / total;
    const deviation = Math.sqrt((deleteCount * fraction * (1 - fraction) * (total - deleteCount)) / (total - 1));
    expect((computeMean(deleted) - deleteCount * fraction) / deviation).toBeCloseTo(0, 1);
    expect(computeSampleDeviation(deleted) / deviation).toBeCloseTo(1, 1);
  });
});

test.each([
  [2.5, 199, 0.013227259966507704],
  [-30, 199, 8.942928760574429e-76],
  [3, 4, 0.03994196807171883],
])(
  "the two-sided tail of t = %f with %i degrees of freedom equals SciPy's",
  (statistic, degreesOfFreedom, expected) => {
    expect(computeStudentTail(statistic, degreesOfFreedom) / expected).toBeCloseTo(1, 10);
  },
);

describe('confidenceInterval', () => {
  const table = buildDenseContingency([
    [400, 100],
    [100, 400],
  ]);

  // Each label has 4 in 5 of its documents in its own cluster, and the rest in the next.
  test.each([
    ['large', 2, 100],
    ['small', 30, 3],
  ])('has the standard error of a proportion where the score is one, with %s cells', (_, groups, unit) => {
    const sizes = [4 * unit, unit, ...Array(groups - 2).fill(0)];
    const rows = sizes.map((_, row) => sizes.map((_, column) => sizes.at(column - row)));
    const { estimate, standardError } = confidenceInterval(buildDenseContingency(rows), ACCURACY, { resamples: 2000 });
    expect(estimate).toBe(0.8);
    expect(standardError / Math.sqrt((0.8 * 0.2) / (5 * unit * groups))).toBeCloseTo(1, 1);
  });

  // SciPy's t.ppf with 199 degrees of freedom.
  test.each([
    [0.95, 1.971957],
    [0.99, 2.60076],
    [0.5, 0.675725],
  ])('at confidence %f extends %f standard errors in each direction', (confidence, quantile) => {
    const { estimate, standardError, low, high } = confidenceInterval(table, ACCURACY, { confidence });
    expect([(estimate - low) / standardError, (high - estimate) / standardError]).toEqual([
      expect.closeTo(quantile, 5),
      expect.closeTo(quantile, 5),
    ]);
  });

  test('is determined by its seed', () => {
    const errors = [0, 0, 1, -1, 2 ** 31 - 1].map(
      (seed) => confidenceInterval(table, ACCURACY, { seed }).standardError,
    );
    expect(errors[0]).toBe(errors[1]);
    expect(new Set(errors).size).toBe(4);
  });

  test('has the naive score as its estimate and stays within its range', async () => {
    await assertProperty(
      [comparisons, metrics],
      (comparison, metric) => {
        const { field, range } = AGREEMENT_METRICS[metric];
        const interval = confidenceInterval(buildContingency(comparison), { metric }, { resamples: 10 });
        const expected = compareNaively(comparison).scores();
        if (expected === null) return expect(interval).toBeNull();
        expect(interval.estimate).toBeCloseTo(expected[field], 9);
        expect(Object.values(interval).every(Number.isFinite)).toBe(true);
        const ordered = [range[0], interval.low, interval.estimate, interval.high, range[1]];
        expect(ordered.every((value, index) => index === 0 || ordered[index - 1] <= value)).toBe(true);
      },
      300,
    );
  });
});

describe('advantage', () => {
  test("is paired: on accuracy its standard error is McNemar's", () => {
    // Of 1,000 documents, 40 are right only in the first run and 20 only in the second.
    const cells = [0, 1].flatMap((c) => [
      [c, c, c, 370],
      [c, c, 1 - c, 20],
      [c, 1 - c, c, 10],
      [c, 1 - c, 1 - c, 100],
    ]);
    const { documentCount, difference, pValue } = computeAdvantage(buildThreeWayTable(cells), ACCURACY, {
      resamples: 5000,
    });
    expect(documentCount).toBe(1000);
    expect(difference.estimate).toBeCloseTo(0.02, 14);
    expect(difference.standardError / Math.sqrt((0.06 - 0.02 ** 2) / 1000)).toBeCloseTo(1, 1);
    // t is 2.59 ± 3%.
    expect(pValue).toBeGreaterThan(0.0076);
    expect(pValue).toBeLessThan(0.012);
  });

  const groups = fc.nat(3);
  const tables = fc.uniqueArray(fc.tuple(groups, groups, groups, fc.integer({ min: 1, max: 3 })), {
    selector: (cell) => cell.slice(0, 3).join(),
    minLength: 1,
  });

  test('is the difference of the naive scores, on the documents that neither run excludes', async () => {
    const noises = fc.record({
      noise: fc.constantFrom('AS_CLUSTER', 'AS_SINGLETONS', 'EXCLUDE'),
      referenceNoise: fc.option(groups),
      firstNoise: fc.option(groups),
      secondNoise: fc.option(groups),
    });
    await assertProperty(
      [tables, noises, metrics],
      (cells, options, metric) => {
        const { noise, referenceNoise, firstNoise, secondNoise } = options;
        const documents = cells
          .filter(([c, a, b]) => noise !== 'EXCLUDE' || (c !== referenceNoise && a !== firstNoise && b !== secondNoise))
          .flatMap((cell) => Array(cell[3]).fill(cell));
        const result = computeAdvantage(buildThreeWayTable(cells, options), { metric }, { resamples: 5 });
        if (documents.length === 0) return expect(result).toBeNull();

        const listNames = (side) => documents.map((cell) => `${cell[side]}`);
        const [first, second] = [firstNoise, secondNoise].map((runNoise, run) => {
          const naiveOptions = { noise, referenceNoise: `${referenceNoise}`, candidateNoise: `${runNoise}` };
          return computeNaiveComparison(listNames(0), listNames(run + 1), naiveOptions).scores()[
            AGREEMENT_METRICS[metric].field
          ];
        });
        expect(result).toMatchObject({
          documentCount: documents.length,
          difference: { estimate: expect.closeTo(first - second, 9) },
        });
        expect(result.pValue >= 0 && result.pValue <= 1).toBe(true);
      },
      300,
    );
  });

  test('is exactly 0 over the same run with renamed clusters', async () => {
    await assertProperty(
      [tables, metrics],
      (cells, metric) => {
        const renamed = cells.filter((cell) => cell[2] === cells[0][2]).map(([c, k, , count]) => [c, k, 3 - k, count]);
        const { difference, pValue } = computeAdvantage(buildThreeWayTable(renamed), { metric }, { resamples: 20 });
        expect({ ...difference, pValue }).toEqual({ estimate: 0, standardError: 0, low: 0, high: 0, pValue: 1 });
      },
      200,
    );
  });

  test('does not depend on the order or the splitting of its cells', () => {
    const merged = [
      [0, 0, 0, 30],
      [0, 1, 0, 9],
      [1, 1, 0, 4],
      [1, 1, 1, 25],
    ];
    const split = [
      [1, 1, 1, 20],
      [0, 1, 0, 9],
      [0, 0, 0, 30],
      [1, 1, 1, 5],
      [1, 1, 0, 4],
    ];
    expect(computeAdvantage(buildThreeWayTable(split), ACCURACY)).toEqual(
      computeAdvantage(buildThreeWayTable(merged), ACCURACY),
    );
  });

  test('has a p-value of 0 if every subsample gives the same difference', () => {
    const result = computeAdvantage(
      buildThreeWayTable([
        [0, 0, 0, 500],
        [1, 1, 0, 500],
      ]),
      { metric: 'V_MEASURE' },
    );
    expect(result).toMatchObject({ difference: { estimate: 1, standardError: 0, low: 1, high: 1 }, pValue: 0 });
  });
});

describe('summaries of scores', () => {
  test('ranks equal the naive reference, with ties within rounding error', async () => {
    const scores = fc.array(fc.constantFrom(null, 0, 1e-17, -0.5, 0.3, 0.1 + 0.2, 0.3 + 1e-9, 1));
    await assertProperty([scores, fc.constantFrom('ASC', 'DESC')], (values, direction) => {
      const expected = rankNaively(
        values.map((score, index) => ({ name: `${index}`, score })),
        direction === 'ASC',
      );
      expect(rankScores(values, direction)).toEqual(expected.map(({ name, rank }) => ({ index: Number(name), rank })));
    });
  });

  test('mean and sample deviation ignore nulls', () => {
    const scores = [2, 4, 4, null, 4, 5, 5, 7, 9];
    expect([computeMean(scores), computeSampleDeviation(scores)]).toEqual([5, Math.sqrt(32 / 7)]);
    expect([computeMean([0.1, 0.1, 0.1]), computeSampleDeviation([0.1, 0.1, 0.1])]).toEqual([0.1, 0]);
    expect([computeMean([null]), computeSampleDeviation([1, null])]).toEqual([null, null]);
  });
});

import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import {
  AGREEMENT_METRICS,
  computeCohenKappa,
  computeMacroF1,
  listLabelScores,
  computeNoiseRatio,
  computeEntropies,
  isSymmetricScore,
  computePairCounts,
  scoreAgreement,
} from '../../src/metrics/agreement/index.ts';
import { toCells } from '../../src/collections/sparse-table.ts';
import { contingencyOfLabels } from '../../src/metrics/index.ts';
import { computeNaiveComparison } from '../reference/agreement.ts';
import {
  comparisons,
  buildContingency,
  buildDenseContingency,
  assertProperty,
  compareNaively,
  expectedError,
  scoreOptions,
} from './agreement-tables.ts';

const ENTRIES = Object.entries(AGREEMENT_METRICS);
const scoreLabels = (reference, candidate, metric, options = {}) =>
  scoreAgreement(contingencyOfLabels(reference, candidate), { metric, ...options });
const generateLabels = (length, getLabel) => Int32Array.from({ length }, (_, i) => getLabel(i));

test('every score, entropy and count equals the naive reference, for every option, noise policy and matching', async () => {
  await assertProperty(
    [comparisons, scoreOptions],
    (comparison, options) => {
      const contingency = structuredClone(buildContingency(comparison));
      const naive = compareNaively(comparison);
      expect(contingency.documentCount).toBe(naive.documentCount);
      const { table } = buildContingency({ ...comparison, noise: 'AS_CLUSTER' });
      expect(computeNoiseRatio(toCells(table), contingency)).toBe(naive.noiseRatio);
      expect(computePairCounts(contingency)).toEqual(naive.pairCounts);

      const expected = naive.scores(options);
      const scores = ENTRIES.map(([metric, { field }]) => [field, scoreAgreement(contingency, { metric, ...options })]);
      const entropies = computeEntropies(contingency, options.unit);
      if (expected === null)
        expect([entropies, ...scores.map(([, value]) => value)].filter((v) => v !== null)).toEqual([]);
      else {
        const close = Object.entries(expected).map(([field, value]) => [field, expect.closeTo(value, 9)]);
        expect({ ...entropies, ...Object.fromEntries(scores) }).toEqual(Object.fromEntries(close));
      }
    },
    1000,
  );
});

describe.each(ENTRIES)('%s', (metric, { range, direction, isSymmetric, hasUnit }) => {
  const nonEmptyComparisons = comparisons.filter((comparison) => buildContingency(comparison).documentCount > 0);
  const computeScore = (comparison, options = {}) =>
    scoreAgreement(buildContingency(comparison), { metric, ...options });
  const swapSides = ({ reference, candidate, referenceNoise, candidateNoise, noise, matching }) => ({
    matching,
    reference: candidate,
    candidate: reference,
    referenceNoise: candidateNoise,
    candidateNoise: referenceNoise,
    noise,
  });

  test('is finite and within its range', async () => {
    await assertProperty([nonEmptyComparisons, scoreOptions], (comparison, options) => {
      const value = computeScore(comparison, options);
      expect(Number.isFinite(value)).toBe(true);
      expect(value).toBeGreaterThanOrEqual(range[0]);
      expect(value).toBeLessThanOrEqual(range[1]);
    });
  });

  test('is invariant to renaming the groups of both sides', async () => {
    const renamings = fc.shuffledSubarray([0, 1, 2, 3, 4, 5, 6, 7], { minLength: 8 });
    await assertProperty([nonEmptyComparisons, renamings, scoreOptions], (comparison, names, options) => {
      const rename = (group) => (group === null ? null : names[group]);
      const { reference, candidate, referenceNoise, candidateNoise, noise, matching } = comparison;
      const renamed = {
        matching,
        reference: reference.map(rename),
        candidate: candidate.map(rename),
        referenceNoise: rename(referenceNoise),
        candidateNoise: rename(candidateNoise),
        noise,
      };
      expect(computeScore(renamed, options)).toBeCloseTo(computeScore(comparison, options), 12);
    });
  });

  test('is symmetric if and only if its registry entry says so', async () => {
    await assertProperty([nonEmptyComparisons, scoreOptions], (comparison, options) => {
      const symmetricOptions = isSymmetricScore({ metric, ...options }) ? options : {};
      const difference = Math.abs(
        computeScore(comparison, symmetricOptions) - computeScore(swapSides(comparison), symmetricOptions),
      );
      expect(difference < 1e-12 || !isSymmetric).toBe(true);
    });
    const coarse = [0, 0, 0, 0, 1, 1, 1];
    const fine = [0, 0, 0, 1, 2, 2, 3];
    expect(Math.abs(scoreLabels(coarse, fine, metric) - scoreLabels(fine, coarse, metric)) < 1e-12).toBe(isSymmetric);
  });

  test('has exactly its best value for identical partitions', async () => {
    await assertProperty([nonEmptyComparisons, scoreOptions], ({ reference, candidate }, options) => {
      const labels = reference.map((group) => group ?? 0);
      const best = scoreLabels(
        labels,
        labels.map((group) => `other ${group}`),
        metric,
        options,
      );
      const other = scoreLabels(
        labels,
        candidate.map((group) => group ?? 0),
        metric,
        options,
      );
      expect(direction === 'DESC' ? best - other : other - best).toBeGreaterThan(-1e-12);
      if (metric !== 'MUTUAL_INFORMATION') expect(best).toBe(direction === 'DESC' ? 1 : 0);
    });
  });

  test(hasUnit ? 'is in bits unless unit is NATS' : 'has no unit', () => {
    const [reference, candidate] = [
      [0, 0, 0, 1, 1],
      [0, 0, 1, 1, 1],
    ];
    const inNats = scoreLabels(reference, candidate, metric, { unit: 'NATS' });
    expect(inNats / scoreLabels(reference, candidate, metric)).toBeCloseTo(hasUnit ? Math.LN2 : 1, 14);
  });
});

describe('BY_NAME matching', () => {
  const matchByName = (reference, candidate) => contingencyOfLabels(reference, candidate, { matching: 'BY_NAME' });

  test('scores equal those of scikit-learn', () => {
    // cohen_kappa_score, f1_score, accuracy_score and precision_recall_fscore_support with zero_division=nan.
    const contingency = matchByName('aaaaabbbbcccdd', 'aaabebbbaccaee');
    expect(computeCohenKappa(contingency)).toBeCloseTo(0.43624161073825496, 14);
    expect(computeMacroF1(contingency)).toBeCloseTo(0.43, 14);
    expect(scoreAgreement(contingency, { metric: 'ACCURACY' })).toBeCloseTo(0.5714285714285714, 14);
    expect(listLabelScores(contingency)).toMatchObject([
      { support: 5, precision: 0.6, recall: 0.6, f1: 0.6 },
      { support: 4, precision: 0.75, recall: 0.75, f1: 0.75 },
      { support: 3, precision: 1, recall: 2 / 3, f1: 0.8 },
      { support: 2, precision: null, recall: 0, f1: 0 },
      { support: 0, precision: 0, recall: null, f1: 0 },
    ]);
  });

  test('two swapped labels lower accuracy, but not the scores of the partition', () => {
    const contingency = matchByName('aabbcc', 'bbaacc');
    const metrics = ['ACCURACY', 'NORMALIZED_ACCURACY', 'PAIR_SETS_INDEX', 'V_MEASURE'];
    expect(metrics.map((metric) => scoreAgreement(contingency, { metric }))).toEqual([1 / 3, 0, 1, 1]);
  });

  test('κ is null if chance agreement is 1', () => {
    expect(computeCohenKappa(matchByName('aa', 'aa'))).toBeNull();
  });

  test('κ, macro F1 and label scores equal the naive reference, and are null or empty for OPTIMAL', async () => {
    const closeOrNull = (value) => (value === null ? null : expect.closeTo(value, 12));
    await assertProperty(
      [comparisons],
      (comparison) => {
        const contingency = buildContingency(comparison);
        const { cohenKappa, macroF1, labelScores } = compareNaively(comparison);
        expect([computeCohenKappa(contingency), computeMacroF1(contingency)]).toEqual(
          [cohenKappa, macroF1].map(closeOrNull),
        );
        const actual = listLabelScores(contingency).map(({ row, column, ...scores }) => ({
          name: `${row ?? column}`,
          ...scores,
        }));
        expect(actual).toEqual(labelScores.map((scores) => ({ ...scores, f1: closeOrNull(scores.f1) })));
      },
      1000,
    );
  });
});

describe('large tables', () => {
  test('AMI with truncated hypergeometric sums equals the complete triple sum', () => {
    const reference = generateLabels(1500, (i) => Math.floor(Math.sqrt(i) / 8));
    const candidate = generateLabels(1500, (i) => (i % 3 === 0 ? i % 4 : Math.floor(i / 400)));
    const naive = computeNaiveComparison(Array.from(reference, String), Array.from(candidate, String)).scores();
    expect(scoreLabels(reference, candidate, 'ADJUSTED_MUTUAL_INFORMATION')).toBeCloseTo(
      naive.adjustedMutualInformation,
      11,
    );
  });

  test('AMI keeps its relative accuracy when almost all groups are singletons', () => {
    // Each side has one group of two, with different members. They coincide by chance with probability p = 1/C(n, 2),
    // so AMI is −p/(1 − p).
    const n = 100_000;
    const ami = scoreLabels(
      generateLabels(n, (i) => Math.max(i, 1)),
      generateLabels(n, (i) => Math.min(i, n - 2)),
      'ADJUSTED_MUTUAL_INFORMATION',
    );
    expect(ami * ((n * (n - 1)) / 2 - 1)).toBeCloseTo(-1, 9);
  });

  test('a billion noise documents as singletons use constant memory', () => {
    const contingency = buildDenseContingency(
      [
        [1e9, 0],
        [0, 1e9],
      ],
      { noise: 'AS_SINGLETONS', noiseColumn: 1 },
    );
    expect(scoreAgreement(contingency, { metric: 'PURITY' })).toBe(1);
    expect(scoreAgreement(contingency, { metric: 'ACCURACY' })).toBe((1e9 + 1) / 2e9);
    expect(computeEntropies(contingency).candidateEntropy).toBeCloseTo(0.5 + 0.5 * Math.log2(2e9), 12);
  });

  test('singletons against pairs', () => {
    const n = 200_000;
    const contingency = contingencyOfLabels(
      generateLabels(n, (i) => i >> 1),
      generateLabels(n, (i) => i),
    );
    const computeScore = (metric) => scoreAgreement(contingency, { metric });
    expect(computeScore('ACCURACY')).toBe(0.5);
    expect(computeScore('NORMALIZED_ACCURACY')).toBeCloseTo((n / 4 - 1) / (n / 2 - 1), 13);
    expect(computeScore('PAIR_SETS_INDEX')).toBeCloseTo((n / 4 - 0.5) / (n - 0.5), 13);
    expect(computeScore('ADJUSTED_MUTUAL_INFORMATION')).toBe(0);
    expect(computeScore('VARIATION_OF_INFORMATION')).toBeCloseTo(1, 13);
  });
});

describe('invalid arguments', () => {
  test.each([
    [{ metric: 'V_MEASURE', beta: -1 }, 'Expected `beta` to be 0 or more, but got -1.'],
    [{ metric: 'V_MEASURE', beta: NaN }, 'but got NaN'],
    [{ metric: 'V_MEASURE', beta: Infinity }, 'but got Infinity'],
    [{ metric: 'V_MEASURE', normalization: 'joint' }, 'one of MARGINAL, JOINT, but got "joint"'],
    [{ metric: 'NORMALIZED_MUTUAL_INFORMATION', average: 'mean' }, 'Expected `average` to be one of'],
    [{ metric: 'MUTUAL_INFORMATION', unit: 'bans' }, 'Expected `unit` to be one of'],
    [{ metric: 'vMeasure' }, 'Expected `metric` to be one of V_MEASURE'],
    [{}, 'Expected `metric` to be one of V_MEASURE'],
  ])('%j is rejected, even on an empty table', (options, message) => {
    expect(() => scoreAgreement(contingencyOfLabels([], []), options)).toThrow(expectedError(message));
  });

  test('lists of unequal length and unknown noise policies are rejected', () => {
    expect(() => contingencyOfLabels([1, 2], [1])).toThrow(expectedError('2 reference and 1 candidate'));
    expect(() => contingencyOfLabels([1], [1], { noise: 'DROP' })).toThrow(expectedError('but got "DROP"'));
  });
});

test('contingencyOfLabels returns the labels and the noise ratio, and omits null and undefined', () => {
  const contingency = contingencyOfLabels(['b', 'b', 'a', 'a', null, 'c'], [7, 7, -1, -1, 7, undefined], {
    noise: 'AS_SINGLETONS',
    noiseLabel: -1,
  });
  expect(contingency).toMatchObject({
    rowLabels: ['b', 'a'],
    columnLabels: [7, -1],
    documentCount: 4,
    noiseRatio: 0.5,
  });
  expect(scoreAgreement(contingency, { metric: 'V_MEASURE' })).toBeCloseTo(0.8, 14);
});

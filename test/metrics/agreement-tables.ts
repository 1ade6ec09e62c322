import { expect } from '@jest/globals';
import * as fc from 'fast-check';
import { sumCells } from '../../src/collections/sparse-operations.ts';
import { createContingency } from '../../src/metrics/agreement/index.ts';
import { computeNaiveComparison } from '../reference/agreement.ts';

const GROUP_COUNT = 8;

const createGroupArbitrary = (max) => fc.option(fc.integer({ min: 0, max }), { freq: 12 });
const noiseGroups = fc.option(fc.integer({ min: 0, max: 2 }), { freq: 3 });

/** Two groupings with groups numbered from 0. The group count is uniform, so degenerate tables are common. */
export const comparisons = fc
  .tuple(fc.nat(GROUP_COUNT - 1), fc.nat(GROUP_COUNT - 1), fc.constantFrom(3, 10, 40))
  .chain(([lastRow, lastColumn, maxLength]) =>
    fc.record({
      pairs: fc.array(fc.tuple(createGroupArbitrary(lastRow), createGroupArbitrary(lastColumn)), {
        maxLength,
        size: 'max',
      }),
      noise: fc.constantFrom('AS_CLUSTER', 'AS_SINGLETONS', 'EXCLUDE'),
      referenceNoise: noiseGroups,
      candidateNoise: noiseGroups,
      matching: fc.constantFrom('OPTIMAL', 'OPTIMAL', 'BY_NAME'),
    }),
  )
  .map(({ pairs, ...noise }) => ({ reference: pairs.map(([c]) => c), candidate: pairs.map(([, k]) => k), ...noise }));

export const scoreOptions = fc.record({
  beta: fc.constantFrom(1, 0, 0.5, 2),
  normalization: fc.constantFrom('MARGINAL', 'JOINT'),
  average: fc.constantFrom('ARITHMETIC', 'GEOMETRIC', 'MIN', 'MAX'),
  unit: fc.constantFrom('BITS', 'NATS'),
});

/** Group numbers are used as indexes, so some rows and columns are empty. */
export function buildContingency({ reference, candidate, noise, referenceNoise, candidateNoise, matching }) {
  const inBoth = [...reference.keys()].filter((index) => reference[index] !== null && candidate[index] !== null);
  const cells = {
    rows: Int32Array.from(inBoth, (index) => reference[index]),
    columns: Int32Array.from(inBoth, (index) => candidate[index]),
    counts: Float64Array.from(inBoth, () => 1),
  };
  return createContingency(sumCells([cells], GROUP_COUNT, GROUP_COUNT), {
    noise,
    noiseRow: referenceNoise,
    noiseColumn: candidateNoise,
    columnByRow: matching === 'BY_NAME' ? new Int32Array(GROUP_COUNT).map((_, row) => row) : null,
  });
}

export function compareNaively({ reference, candidate, noise, referenceNoise, candidateNoise, matching }) {
  const toName = (group) => (group === null ? null : String(group));
  return computeNaiveComparison(reference.map(toName), candidate.map(toName), {
    noise,
    referenceNoise: toName(referenceNoise),
    candidateNoise: toName(candidateNoise),
    matching,
  });
}

/** Builds a contingency table from a dense matrix of counts. */
export function buildDenseContingency(counts: number[][], options = {}) {
  const width = counts[0].length;
  const flat = Float64Array.from(counts.flat());
  const cells = {
    rows: Int32Array.from(flat, (_, index) => Math.floor(index / width)),
    columns: Int32Array.from(flat, (_, index) => index % width),
    counts: flat,
  };
  return createContingency(sumCells([cells], counts.length, width), options);
}

export const assertProperty = (arbitraries, predicate, numRuns = 100) =>
  fc.assert(fc.property(...arbitraries, predicate), { seed: 1, numRuns });

export const expectedError = (message, code = 'BAD_USER_INPUT') =>
  expect.objectContaining({ code, message: expect.stringContaining(message) });

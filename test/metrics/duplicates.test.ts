import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { runToCompletion } from '../../src/common/steps.ts';
import { findDuplicateSets } from '../../src/metrics/duplicates/duplicate-sets.ts';
import { findDuplicateIndexes } from '../reference/duplicates.ts';

const BLOCK_LENGTH = 7;

/** `stepCount` is the number of bounded steps that the join took, which measures its work without a clock. */
async function joinDocuments(documents: number[][], threshold: number, maxBytes = Infinity) {
  let stepCount = 0;
  async function* readVectors(within?: Int32Array) {
    const positions = within ?? Int32Array.from(documents.keys());
    const blockLength = Math.max(BLOCK_LENGTH, positions.length >> 2);
    for (let end = positions.length; end > 0; end -= blockLength) {
      const block = positions.slice(Math.max(0, end - blockLength), end);
      const vectors = Array.from(block, (position) => documents[position]);
      const offsets = new Int32Array(block.length + 1);
      vectors.forEach(({ length }, index) => (offsets[index + 1] = offsets[index] + length));
      yield { positions: block, offsets, terms: Int32Array.from(vectors.flat()) };
    }
  }
  function* countSteps(steps) {
    for (let step = steps.next(); ; step = steps.next()) {
      stepCount++;
      if (step.done) return step.value;
      yield;
    }
  }
  const vocabularySize = 1 + documents.flat().reduce((largest, term) => Math.max(largest, term), 0);
  const runSteps = async (steps) => runToCompletion(countSteps(steps));
  const source = { positionCount: documents.length, vocabularySize, maxBytes, readVectors, runSteps };
  const { offsets, positions } = await findDuplicateSets(source, threshold);
  const sets = Array.from(offsets.subarray(1), (end, set) => [...positions.subarray(offsets[set], end)]);
  return { sets, stepCount };
}

const createRange = (length: number, start = 0) => Array.from({ length }, (_, index) => start + index);

/** Edited copies of a few texts, so that many pairs are near the threshold and sets are chains. */
const corpora = fc.constantFrom(6, 25, 400).chain((vocabularySize) => {
  const terms = (maxLength: number) => fc.uniqueArray(fc.nat(vocabularySize), { maxLength, size: 'max' });
  const edit = fc.record({ source: fc.nat(), removedCount: fc.nat(3), added: terms(3), rotation: fc.nat(200) });
  return fc
    .tuple(
      fc.array(terms(Math.min(vocabularySize, 150)), { minLength: 1, maxLength: 5 }),
      fc.array(edit, { maxLength: 60, size: 'max' }),
    )
    .map(([texts, edits]) => {
      const documents = [...texts];
      for (const { source, removedCount, added, rotation } of edits) {
        const original = documents[source % documents.length];
        const kept = original.toSpliced(rotation % (original.length + 1), removedCount);
        documents.push([...new Set([...added, ...kept])]);
      }
      return documents;
    });
});
const thresholds = fc.oneof(
  fc.constantFrom(0.5, 0.6, 2 / 3, 0.7, 0.75, 0.8, 0.8 + 1e-12, 0.9, 0.95, 1),
  fc.integer({ min: 500, max: 1000 }).map((permille) => permille / 1000),
);

test('the sets equal those from all pairs, whatever the size of a partition', async () => {
  await fc.assert(
    fc.asyncProperty(
      corpora,
      thresholds,
      fc.constantFrom(Infinity, 5000, 1000),
      async (documents, threshold, maxBytes) => {
        const expected = findDuplicateIndexes(
          documents.map((terms) => new Set(terms)),
          threshold,
        );
        expect((await joinDocuments(documents, threshold, maxBytes)).sets).toEqual(expected);
      },
    ),
    { seed: 1, numRuns: 250 },
  );
});

const TEMPLATE = createRange(20);
const createUniqueTerms = (index: number, count: number) => createRange(count, 100 + 10 * index);

test.each([
  ['copies of one text', () => TEMPLATE, [1]],
  ['copies of two texts that are almost linked', (index) => createRange(20, 3 * (index % 2)), [0.5, 0.5]],
  ['near-copies with a unique term', (index) => [...TEMPLATE, ...createUniqueTerms(index, 1)], [1]],
  [
    'near-copies with terms from two lists',
    (index) => [...TEMPLATE, 20 + (index % 150), 200 + Math.floor(index / 150)],
    [1],
  ],
  [
    'near-copies among longer ones that are not linked',
    (index) => [...TEMPLATE, ...createUniqueTerms(index, index % 2 ? 1 : 5)],
    [0.5],
  ],
])('the work is linear in the number of %s', async (_, createDocument: (index: number) => number[], shares) => {
  const stepCounts: number[] = [];
  for (const documentCount of [2500, 10_000]) {
    const { sets, stepCount } = await joinDocuments(createRange(documentCount).map(createDocument), 0.8);
    expect(sets.map(({ length }) => length / documentCount)).toEqual(shares);
    stepCounts.push(stepCount);
  }
  expect(stepCounts[1]).toBeLessThan(4.5 * stepCounts[0]);
});

import { expect, test } from '@jest/globals';
import { randomLcg } from 'd3-random';
import { sortIndexesInSteps } from '../../src/collections/partial-sort.ts';
import { runToCompletion } from '../../src/common/steps.ts';

function createComparator(length: number) {
  const random = randomLcg(length);
  const values = Array.from({ length }, () => Math.floor(1000 * random()));
  return (left, right) => values[left] - values[right] || left - right;
}

test.each([0, 1, 100, 8192, 8193, 41_000])(
  'sortIndexesInSteps of %i items is a prefix of the native sort',
  (length) => {
    const compare = createComparator(length);
    const expected = Array.from({ length }, (_, index) => index).sort(compare);
    for (const limit of [0, 1, 50, 8192, 20_000, Infinity]) {
      expect(runToCompletion(sortIndexesInSteps(length, limit, compare)).join()).toBe(expected.slice(0, limit).join());
    }
  },
);

test('no step of sortIndexesInSteps compares more than a tenth as often as all steps do', () => {
  const compare = createComparator(100_000);
  const comparisonCounts = [0];
  const steps = sortIndexesInSteps(100_000, Infinity, (left, right) => (comparisonCounts[0]++, compare(left, right)));
  while (!steps.next().done) comparisonCounts.unshift(0);
  expect(Math.max(...comparisonCounts)).toBeLessThan(comparisonCounts.reduce((sum, count) => sum + count) / 10);
});

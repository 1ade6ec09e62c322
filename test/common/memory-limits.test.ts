import { afterEach, expect, jest, test } from '@jest/globals';
import { readSettings } from '../../src/common/settings.ts';

const MEBIBYTE = 2 ** 20;
afterEach(() => void jest.restoreAllMocks());

function readLimits(memoryBytes: number, env = {}) {
  jest.spyOn(process, 'constrainedMemory').mockReturnValue(memoryBytes);
  return readSettings(env).limits;
}

function sumBudgets({ cacheBytes, workingMemoryBytes, duckdbMemoryBytes }) {
  return cacheBytes + workingMemoryBytes + duckdbMemoryBytes;
}

test.each([0, 2.5e9, 2 ** 64])('with a memory constraint of %d, the budgets total 1.75 GiB', (memoryBytes) => {
  expect(sumBudgets(readLimits(memoryBytes))).toBe(1792 * MEBIBYTE);
});

test.each([0.75e9, 1e9, 2 ** 30, 2e9])('with %d bytes, the budgets leave 600 MB for the process', (memoryBytes) => {
  const limits = readLimits(memoryBytes);
  expect(sumBudgets(limits)).toBeLessThanOrEqual(memoryBytes - 600e6);
  expect(sumBudgets(limits)).toBeGreaterThan(0.9 * (memoryBytes - 600e6));
  const unconstrained = readLimits(0);
  expect(
    Object.keys(limits)
      .filter((name) => limits[name] !== unconstrained[name])
      .sort(),
  ).toEqual(['cacheBytes', 'cost', 'duckdbMemoryBytes', 'requestBytes', 'responseCharacters', 'workingMemoryBytes']);
});

test('a very small constraint leaves usable limits, and an explicit setting is not scaled', () => {
  const limits = readLimits(256 * MEBIBYTE, { CACHE_BYTES: '1000000000' });
  expect(limits).toMatchObject({ cacheBytes: 1e9, duckdbMemoryBytes: 32 * MEBIBYTE, cost: 125_000 });
});

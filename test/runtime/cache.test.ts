import { describe, expect, test } from '@jest/globals';
import { Cache } from '../../src/services/runtime/cache.ts';

const key = 'key';
const createSignal = () => new AbortController().signal;
const createEntry = (value, version = 1): any => ({ value, version, validAt: version });
const coalesce = async (cache: Cache, id: string, signal: AbortSignal, compute) =>
  (await cache.coalesce([id], String, signal, async (_, computeSignal) => [await compute(computeSignal)]))[0];

function createComputation() {
  const { promise, resolve, reject } = Promise.withResolvers<string>();
  const signals: AbortSignal[] = [];
  return { resolve, reject, signals, compute: (signal: AbortSignal) => (signals.push(signal), promise) };
}

describe('request coalescing', () => {
  test('concurrent callers share one computation, and a later caller starts another', async () => {
    const cache = new Cache(10_000);
    const { compute, resolve, signals } = createComputation();
    const results = [1, 2, 3].map(() => coalesce(cache, key, createSignal(), compute));
    resolve('value');
    expect(await Promise.all(results)).toEqual(['value', 'value', 'value']);
    expect(signals).toHaveLength(1);
    await coalesce(cache, key, createSignal(), compute);
    expect(signals).toHaveLength(2);
  });

  test('callers with different ids do not share a computation', async () => {
    const cache = new Cache(10_000);
    const results = ['a', 'b'].map((namespace) => coalesce(cache, namespace, createSignal(), async () => namespace));
    expect(await Promise.all(results)).toEqual(['a', 'b']);
  });

  test('the computation continues when the caller that started it aborts', async () => {
    const cache = new Cache(10_000);
    const { compute, resolve, signals } = createComputation();
    const controller = new AbortController();
    const first = coalesce(cache, key, controller.signal, compute);
    const second = coalesce(cache, key, createSignal(), compute);
    controller.abort(new Error('disconnected'));
    await expect(first).rejects.toThrow('disconnected');
    expect(signals[0].aborted).toBe(false);
    resolve('value');
    expect(await second).toBe('value');
  });

  test('the computation is aborted with its last caller, and the next caller does not join it', async () => {
    const cache = new Cache(10_000);
    const { compute, signals } = createComputation();
    const controller = new AbortController();
    const results = [1, 2].map(() => coalesce(cache, key, controller.signal, compute));
    controller.abort(new Error('timeout'));
    for (const result of results) await expect(result).rejects.toThrow('timeout');
    expect(signals[0].aborted).toBe(true);
    expect(await coalesce(cache, key, createSignal(), async () => 'new')).toBe('new');
  });

  test('a failure reaches every caller, and is not cached', async () => {
    const cache = new Cache(10_000);
    const { compute, reject } = createComputation();
    const results = Promise.allSettled([1, 2].map(() => coalesce(cache, key, createSignal(), compute)));
    reject(new Error('failed'));
    expect((await results).map(({ status }) => status)).toEqual(['rejected', 'rejected']);
    expect(await coalesce(cache, key, createSignal(), async () => 'value')).toBe('value');
  });
});

test('an earlier version does not replace a later one', () => {
  const cache = new Cache(10_000);
  cache.set('corpus', key, createEntry('later', 2), 5);
  cache.set('corpus', key, createEntry('earlier', 1), 7);
  expect(cache.get('corpus', key)?.value).toBe('later');
});

test('the least recently used value is evicted when the byte limit is reached', () => {
  const cache = new Cache(10_000);
  const store = (namespace) => cache.set(namespace, key, createEntry('x'), 4000);
  store('a');
  store('b');
  cache.get('a', key);
  store('c');
  expect(['a', 'b', 'c'].filter((namespace) => cache.get(namespace, key))).toEqual(['a', 'c']);
  expect(cache.bytes).toBeGreaterThan(8000);
});

describe('eviction', () => {
  const MAX_BYTES = 2 ** 23;
  const put = (cache, id, size) => cache.set('c', id, createEntry(size), size);
  const getSize = (cache, id) => cache.get('c', id)?.value;

  test('a series of large values evicts earlier large ones, and no small one', () => {
    const cache = new Cache(MAX_BYTES);
    put(cache, 'small', 100);
    for (let index = 0; index < 20; index++) put(cache, `large-${index}`, MAX_BYTES / 4);
    expect(['small', 'large-16', 'large-17'].map((id) => getSize(cache, id))).toEqual([100, undefined, MAX_BYTES / 4]);
  });

  test('a series of small values evicts earlier small ones, and stays within the limit', () => {
    const cache = new Cache(MAX_BYTES);
    put(cache, 'large', MAX_BYTES / 2);
    for (let index = 0; index < 10_000; index++) put(cache, `small-${index}`, 1000);
    expect(['large', 'small-0', 'small-9999'].map((id) => getSize(cache, id))).toEqual([
      MAX_BYTES / 2,
      undefined,
      1000,
    ]);
    expect(cache.bytes).toBeLessThanOrEqual(MAX_BYTES);
  });

  test('a value that grows replaces its smaller version', () => {
    const cache = new Cache(MAX_BYTES);
    for (const size of [100, MAX_BYTES / 2]) put(cache, 'value', size);
    expect(getSize(cache, 'value')).toBe(MAX_BYTES / 2);
  });
});

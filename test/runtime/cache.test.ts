import { describe, expect, test } from '@jest/globals';
import { Cache, CacheValueType } from '../../src/services/runtime/cache.ts';

const type = new CacheValueType<string>((value) => value.length);
const key = { type, id: 'key' };
const createSignal = () => new AbortController().signal;

function createComputation() {
  const { promise, resolve, reject } = Promise.withResolvers<string>();
  const signals: AbortSignal[] = [];
  return { resolve, reject, signals, compute: (signal: AbortSignal) => (signals.push(signal), promise) };
}

describe('request coalescing', () => {
  test('concurrent callers share one computation, and a later caller starts another', async () => {
    const cache = new Cache(10_000);
    const { compute, resolve, signals } = createComputation();
    const results = [1, 2, 3].map(() => cache.coalesce('corpus', key, createSignal(), compute));
    resolve('value');
    expect(await Promise.all(results)).toEqual(['value', 'value', 'value']);
    expect(signals).toHaveLength(1);
    await cache.coalesce('corpus', key, createSignal(), compute);
    expect(signals).toHaveLength(2);
  });

  test('callers in different namespaces do not share a computation', async () => {
    const cache = new Cache(10_000);
    const results = ['a', 'b'].map((namespace) =>
      cache.coalesce(namespace, key, createSignal(), async () => namespace),
    );
    expect(await Promise.all(results)).toEqual(['a', 'b']);
  });

  test('the computation continues when the caller that started it aborts', async () => {
    const cache = new Cache(10_000);
    const { compute, resolve, signals } = createComputation();
    const controller = new AbortController();
    const first = cache.coalesce('corpus', key, controller.signal, compute);
    const second = cache.coalesce('corpus', key, createSignal(), compute);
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
    const results = [1, 2].map(() => cache.coalesce('corpus', key, controller.signal, compute));
    controller.abort(new Error('timeout'));
    for (const result of results) await expect(result).rejects.toThrow('timeout');
    expect(signals[0].aborted).toBe(true);
    expect(await cache.coalesce('corpus', key, createSignal(), async () => 'new')).toBe('new');
  });

  test('a failure reaches every caller, and is not cached', async () => {
    const cache = new Cache(10_000);
    const { compute, reject } = createComputation();
    const results = Promise.allSettled([1, 2].map(() => cache.coalesce('corpus', key, createSignal(), compute)));
    reject(new Error('failed'));
    expect((await results).map(({ status }) => status)).toEqual(['rejected', 'rejected']);
    expect(await cache.coalesce('corpus', key, createSignal(), async () => 'value')).toBe('value');
  });
});

test('an earlier version does not replace a later one', () => {
  const cache = new Cache(10_000);
  cache.set('corpus', key, { value: 'later', version: 2, validAt: 2 });
  cache.set('corpus', key, { value: 'earlier', version: 1, validAt: 1 });
  expect(cache.get('corpus', key)?.value).toBe('later');
});

test('the least recently used value is evicted when the byte limit is reached', () => {
  const cache = new Cache(10_000);
  const store = (namespace) => cache.set(namespace, key, { value: 'x'.repeat(4000), version: 1, validAt: 1 });
  store('a');
  store('b');
  cache.get('a', key);
  store('c');
  expect(['a', 'b', 'c'].filter((namespace) => cache.get(namespace, key))).toEqual(['a', 'c']);
  expect(cache.bytes).toBeGreaterThan(8000);
});

describe('eviction', () => {
  const MAX_BYTES = 2 ** 23;
  const sizedType = new CacheValueType<number>((size) => size);
  const put = (cache, id, size) => cache.set('c', { type: sizedType, id }, { value: size, version: 1, validAt: 1 });
  const getSize = (cache, id) => cache.get('c', { type: sizedType, id })?.value;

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

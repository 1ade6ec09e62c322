import { setImmediate } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { Cache } from '../../src/services/runtime/cache.ts';
import { CorpusView } from '../../src/services/runtime/corpus-view.ts';
import { defineDerivedValue } from '../../src/services/runtime/derived-value.ts';
import { RequestMemory, WorkingMemory } from '../../src/services/runtime/working-memory.ts';

const MEMORY_BYTES = 1000;

/** Returns a function that opens requests on a corpus in which grouping `i` was last changed at `revisions[i]`. */
function createRuntime() {
  const workingMemory = new WorkingMemory(MEMORY_BYTES);
  const snapshots = { retain: (snapshot) => snapshot, release() {}, assertSnapshotReadable() {} };
  const services: any = { cache: new Cache(1_000_000), snapshots };
  function openRequest(revisions = [1, 1, 1, 1]) {
    const controller = new AbortController();
    const snapshot: any = {
      lineage: 'corpus',
      corpus: { revision: Math.max(...revisions), documentsRevision: 1 },
      groupingsByNumber: new Map(revisions.map((revision, number) => [number, { revision }])),
    };
    const view = new CorpusView(services, snapshot, new RequestMemory(workingMemory, controller.signal), (task) =>
      task(),
    );
    return { view, abort: () => controller.abort(new Error('disconnected')) };
  }
  return { openRequest, workingMemory };
}

let declarationCount = 0;
const declareByGrouping = () => ({
  name: `value-${declarationCount++}`,
  getKey: (number: number) => number,
  getInputs: (number: number) => ({ groupings: [number], documents: false }),
  getByteSize: () => 10,
});

/** Each value takes one iteration of the event loop, and the last of a batch is yielded first. */
function defineBatchedValue(onYield = () => {}) {
  const batches: number[][] = [];
  const values = defineDerivedValue<number, number>({
    ...declareByGrouping(),
    async *computeBatch({ signal }, batch) {
      batches.push([...batch]);
      for (const index of [...batch.keys()].reverse()) {
        await setImmediate(undefined, { signal });
        yield [index, 10 * batch[index]];
        onYield();
      }
    },
  });
  return { values, batches };
}

test('a batch has only the values that are neither cached nor in progress', async () => {
  const { openRequest } = createRuntime();
  const { values, batches } = defineBatchedValue();
  const results = await Promise.all([
    values.getMany(openRequest().view, [0, 1, 0]),
    values.getMany(openRequest().view, [2, 1]),
  ]);
  expect(results).toEqual([
    [0, 10, 0],
    [20, 10],
  ]);
  expect(await values.getMany(openRequest().view, [3, 2, 0])).toEqual([30, 20, 0]);
  expect(batches).toEqual([[0, 1], [2], [3]]);
});

test('a write makes only the values that depend on it stale', async () => {
  const { openRequest } = createRuntime();
  const { values, batches } = defineBatchedValue();
  await values.getMany(openRequest().view, [0, 1, 2]);
  await values.getMany(openRequest([1, 2, 1]).view, [0, 1, 2]);
  expect(batches).toEqual([[0, 1, 2], [1]]);
});

test('an aborted batch stops, and its finished values are kept', async () => {
  const { openRequest } = createRuntime();
  const { view, abort } = openRequest();
  const { values, batches } = defineBatchedValue(abort);
  await expect(values.getMany(view, [0, 1, 2])).rejects.toThrow('disconnected');
  await setImmediate();
  expect(await values.getMany(openRequest().view, [0, 1, 2])).toEqual([0, 10, 20]);
  expect(batches).toEqual([
    [0, 1, 2],
    [0, 1],
  ]);
});

test('a batch continues for a request that awaits one of its values', async () => {
  const { openRequest } = createRuntime();
  const { view, abort } = openRequest();
  const { values, batches } = defineBatchedValue(abort);
  const [first, second] = [values.getMany(view, [0, 1, 2]), values.get(openRequest().view, 0)];
  await expect(first).rejects.toThrow('disconnected');
  expect(await second).toBe(0);
  expect(batches).toEqual([[0, 1, 2]]);
});

test('a computation has one reservation, which covers the values that it gets', async () => {
  const { openRequest, workingMemory } = createRuntime();
  const estimatePeakBytes = () => MEMORY_BYTES / 2;
  const inner = defineDerivedValue<number, number>({
    ...declareByGrouping(),
    estimatePeakBytes,
    compute: async () => workingMemory.bytes,
  });
  const outer = defineDerivedValue<number, number>({
    ...declareByGrouping(),
    estimatePeakBytes,
    compute: (shared, number) => inner.get(shared, number),
  });
  const { view } = openRequest();
  expect(await Promise.all([outer.get(view, 0), outer.get(view, 1)])).toEqual([500, 500]);
  expect(workingMemory.bytes).toBe(0);
});

import { setImmediate } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { TableHandle } from '../../src/services/runtime/table-handle.ts';
import { RequestMemory, WorkingMemory } from '../../src/services/runtime/working-memory.ts';

function createView(workingMemory: WorkingMemory, signal = new AbortController().signal): any {
  return { signal, memory: new RequestMemory(workingMemory, signal), corpus: { revisionId: 'revision' } };
}

function createHandle(view, id: string, bytes: number, onLoad = () => {}) {
  const load = async () => (onLoad(), await setImmediate(), id);
  return new TableHandle(view, { id, estimateBytes: () => bytes, getByteSize: () => bytes, load });
}

test('the tables that are loaded or retained never exceed the budget, and all are released', async () => {
  const workingMemory = new WorkingMemory(1000);
  const view = createView(workingMemory);
  let loadedCount = 0;
  let peakCount = 0;
  const results = await Promise.all(
    Array.from({ length: 50 }, (_, index) =>
      createHandle(view, `table ${index}`, 200, () => (peakCount = Math.max(peakCount, ++loadedCount))).use(
        (table, isRetained) => {
          if (!isRetained) loadedCount--;
          return table;
        },
      ),
    ),
  );
  expect(results).toEqual(Array.from({ length: 50 }, (_, index) => `table ${index}`));
  expect(peakCount).toBe(4);
  expect(workingMemory.bytes).toBe(400);
  view.memory[Symbol.dispose]();
  expect(workingMemory.bytes).toBe(0);
});

test('a request does not wait for all the tables of another', async () => {
  const workingMemory = new WorkingMemory(1000);
  const [heavy, light] = [createView(workingMemory), createView(workingMemory)];
  const loadOrder: string[] = [];
  const use = (view, id) => createHandle(view, id, 600, () => loadOrder.push(id)).use(() => {});
  await Promise.all([...Array.from({ length: 20 }, (_, index) => use(heavy, `heavy ${index}`)), use(light, 'light')]);
  expect(loadOrder.indexOf('light')).toBeLessThanOrEqual(2);
});

test('concurrent users share one load of a table that is too large to retain', async () => {
  let loadCount = 0;
  const handle = createHandle(createView(new WorkingMemory(1000)), 'large', 5000, () => loadCount++);
  expect(await Promise.all([1, 2].map(() => handle.use((_, isRetained) => isRetained)))).toEqual([false, false]);
  expect(loadCount).toBe(1);
  await handle.use(() => {});
  expect(loadCount).toBe(2);
});

test('requests that retain the same table are charged for it once', async () => {
  const workingMemory = new WorkingMemory(1000);
  for (let index = 0; index < 3; index++) {
    expect(await createHandle(createView(workingMemory), 'shared', 400).use((_, isRetained) => isRetained)).toBe(true);
  }
  expect(workingMemory.bytes).toBe(400);
});

test('an aborted request leaves the queue, and a failed load releases its reservation', async () => {
  const workingMemory = new WorkingMemory(1000);
  const controller = new AbortController();
  const { promise, reject } = Promise.withResolvers<string>();
  const source = { id: 'failing', estimateBytes: () => 500, getByteSize: () => 500, load: () => promise };
  const failing = new TableHandle(createView(workingMemory), source).use(() => {});
  const aborted = createHandle(createView(workingMemory, controller.signal), 'aborted', 500).use(() => {});
  const last = createHandle(createView(workingMemory), 'last', 500).use((table) => table);
  await setImmediate();
  controller.abort(new Error('disconnected'));
  await expect(aborted).rejects.toThrow('disconnected');
  reject(new Error('failed'));
  await expect(failing).rejects.toThrow('failed');
  expect(await last).toBe('last');
});

import { expect, test } from '@jest/globals';
import { buildSchema, execute, parse } from 'graphql';
import { stripCompositeArguments } from '../../src/graphql/arguments.ts';
import { Execution, wrapResolver } from '../../src/graphql/execution.ts';
import { ResponseQueue } from '../../src/graphql/response-queue.ts';
import { waitUntil } from '../http/support.ts';

/** Executes `query` on a list of `itemCount` items, with `resolveValue` as the resolver of `Item.value`. */
async function executeOnItems(
  query,
  itemCount,
  resolveValue,
  { cost = Infinity, variableValues = {}, queue = new ResponseQueue(), controller = new AbortController() } = {},
) {
  const schema = buildSchema(`
    scalar Key
    input Filter { keys: [Key!], text: String }
    type Item { value(where: Filter): Int, children: [Item!]! }
    type Query { items: [Item!]! }
  `);
  const coercion = { count: 0 };
  Object.assign(schema.getType('Key'), { coerceInputLiteral: () => ++coercion.count });
  const { items } = schema.getType('Query').getFields();
  const { value, children } = schema.getType('Item').getFields();
  items.resolve = () => Array.from({ length: itemCount }, (_, index) => ({ index }));
  children.resolve = async () => Array.from({ length: 10 }, (_, index) => ({ index }));
  value.resolve = resolveValue;
  for (const field of [items, value, children]) field.resolve = wrapResolver(field);

  using execution = new Execution({ cost, responseCharacters: Infinity }, controller, queue);
  const result = await execute({
    schema,
    document: stripCompositeArguments(schema, parse(query)),
    variableValues,
    contextValue: { execution },
    abortSignal: controller.signal,
  });
  return { ...result, coercionCount: coercion.count };
}

test('a literal is coerced once, and every parent receives the same object', async () => {
  const filters = new Set();
  const { errors, coercionCount } = await executeOnItems(
    'query ($text: String) { items { ...Value } } fragment Value on Item { value(where: { keys: [0, 0], text: $text }) }',
    100,
    (_, { where }) => filters.add(where).size,
    { variableValues: { text: 'a' } },
  );
  expect([errors, coercionCount]).toEqual([undefined, 2]);
  expect([...filters]).toEqual([{ keys: [1, 2], text: 'a' }]);
});

test('a long list yields to the event loop between its items', async () => {
  let iterationCount = 0;
  let immediate = setImmediate(function countIteration() {
    iterationCount++;
    immediate = setImmediate(countIteration);
  });
  const { data } = await executeOnItems('{ items { value } }', 20_000, ({ index }) => {
    // Exhausts the time slice.
    if (index % 2000 === 0) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 6);
    return iterationCount;
  });
  clearImmediate(immediate);
  expect(new Set(data.items.map(({ value }) => value)).size).toBeGreaterThanOrEqual(10);
});

test.each([5000, 12_000])('a list of %i items does not start all its asynchronous resolvers at once', async (count) => {
  let pendingCount = 0;
  const { data } = await executeOnItems('{ items { value } }', count, async () => {
    const countAtStart = ++pendingCount;
    await new Promise((resolve) => setTimeout(resolve, 100));
    pendingCount--;
    return countAtStart;
  });
  expect(data.items).toHaveLength(count);
  expect(Math.max(...data.items.map(({ value }) => value))).toBeLessThan(2100);
});

test('nested lists that pause are all completed, in order', async () => {
  const { data } = await executeOnItems('{ items { children { children { value } } } }', 300, async ({ index }) => {
    await new Promise(setImmediate);
    return index;
  });
  const leaves = { children: Array.from({ length: 10 }, (_, value) => ({ value })) };
  expect(JSON.stringify(data.items)).toBe(JSON.stringify(Array(300).fill({ children: Array(10).fill(leaves) })));
});

test('a large response waits for an earlier one that has used much of the limits, and a small one does not', async () => {
  const queue = new ResponseQueue();
  const callCounts = { first: 0, aborted: 0, last: 0, small: 0 };
  const start = (name, itemCount, getValue, controller?) =>
    executeOnItems('{ items { value } }', itemCount, (item) => (callCounts[name]++, getValue(item)), {
      cost: 100_000,
      queue,
      controller,
    });
  const [reached, released] = [Promise.withResolvers(), Promise.withResolvers()];
  const first = start('first', 30_000, ({ index }) => (index < 29_999 ? 0 : (reached.resolve(0), released.promise)));
  await reached.promise;
  const controller = new AbortController();
  const aborted = start('aborted', 12_000, () => 0, controller);
  // It reaches a tenth of the limit only after 4,000 of its items.
  const last = start('last', 6000, () => 0);
  await waitUntil(() => expect(callCounts.last).toBeGreaterThan(3990));

  expect((await start('small', 1, () => 7)).data).toEqual({ items: [{ value: 7 }] });
  expect(callCounts).toEqual({ first: 30_000, aborted: 0, last: 3999, small: 1 });
  controller.abort();
  await expect(aborted).rejects.toThrow('aborted');
  released.resolve(0);
  expect((await Promise.all([first, last])).map(({ data }) => data.items.length)).toEqual([30_000, 6000]);
});

test('no resolver is called after the budget is exceeded', async () => {
  let callCount = 0;
  const execution = executeOnItems('{ items { value } }', 1000, () => ++callCount, { cost: 1100 });
  await expect(execution).rejects.toMatchObject({ cause: { code: 'LIMIT_EXCEEDED' } });
  expect(callCount).toBeLessThan(100);
});

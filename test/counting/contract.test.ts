import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import type { CountEngine } from '../../src/store/counting/count-engine.ts';
import { BLOCK_SIZE } from '../../src/store/scan-batches.ts';
import { createGenerator, expectNaiveCounts, listRange } from './naive-counts.ts';
import { StoreFixture, type Change, type Revision } from './store-fixture.ts';

const fixture = new StoreFixture();
beforeAll(() => fixture.open());
afterAll(() => fixture.close());

/** A few hundred documents in three blocks, with both sides of each boundary. */
const POSITIONS = [...listRange(0, 100), ...listRange(BLOCK_SIZE - 50, BLOCK_SIZE + 50), ...listRange(8190, 8250)];

function createChanges(): Change[] {
  const { createDocuments, createCodes } = createGenerator(1);
  const deleted = [...listRange(0, 100, 7), ...listRange(8192, 8250)];
  const appended = listRange(8250, 8300);
  const remaining = [...POSITIONS, ...appended].filter((position) => !deleted.includes(position));
  return [
    {
      documents: createDocuments(POSITIONS),
      codes: new Map([1, 2, 3].map((n) => [n, createCodes(POSITIONS.slice(n))])),
    },
    { documents: createDocuments([3, BLOCK_SIZE]), codes: new Map([[1, createCodes(POSITIONS.slice(90, 160))]]) },
    { documents: createDocuments([1, 2, 9000]), codes: new Map([[2, createCodes([1, 2, 9000])]]), isAborted: true },
    { documents: new Map(deleted.map((position) => [position, null])) },
    {
      documents: createDocuments(appended),
      codes: new Map([
        [2, null],
        [4, createCodes(appended)],
      ]),
    },
    { documents: createDocuments(remaining), isReindex: true },
    { documents: createDocuments([1]) },
  ];
}

describe.each([
  ['postgres', 'PostgreSQL', false],
  ['duckdb', 'DuckDB, fed by the writes', true],
  ['duckdb', "DuckDB, synchronised with another server's writes", false],
])('%s: %s', (countEngine, name, isFed) => {
  let engine: CountEngine;
  beforeAll(async () => {
    engine = await fixture.openEngine(name, { COUNT_ENGINE: countEngine });
  });
  const write = (base: Revision, change: Change) => fixture.write(base, change, isFed ? engine : undefined);
  const check = (revision: Revision, selection?: number[]) =>
    expectNaiveCounts(engine, fixture.createContext(revision), revision, selection);

  test('every method matches the naive counts after each kind of write, and at each older revision', async () => {
    fixture.logMessages.length = 0;
    const revisions = [await fixture.createCorpus()];
    for (const change of createChanges()) {
      revisions.push(await write(revisions.at(-1)!, change));
      await check(revisions.at(-1)!);
    }
    const statementCount = fixture.database.statementCount;
    for (const revision of new Set(revisions.slice(1, -1))) await check(revision);
    expect(fixture.database.statementCount > statementCount).toBe(countEngine === 'postgres');

    await engine.runMaintenance(() => undefined);
    await check(revisions.at(-1)!);
    await check(revisions[2]);
    const isRebuilt = countEngine === 'duckdb' && !isFed;
    expect(fixture.logMessages).toEqual(isRebuilt ? ['rebuilding the DuckDB copy', 'rebuilt the DuckDB copy'] : []);
  });

  test('several writes between two counts are all reflected, and skipped revisions stay readable', async () => {
    const revisions = [await fixture.createCorpus()];
    for (const change of createChanges().slice(0, 5)) {
      revisions.push(await write(revisions.at(-1)!, change));
      if (revisions.length === 2) await check(revisions[1]);
    }
    await check(revisions.at(-1)!);
    await check(revisions[2]);
  });

  test('`within` restricts every method', async () => {
    const revision = await write(await fixture.createCorpus(), createChanges()[0]);
    for (const selection of [[], [BLOCK_SIZE], POSITIONS.filter((p) => p % 3 === 0), listRange(5, 8240)]) {
      await check(revision, selection);
    }
  });

  test('all pairs of many groupings match the naive counts', async () => {
    const { createDocuments, createCodes } = createGenerator(2);
    const revision = await write(await fixture.createCorpus(), {
      documents: createDocuments(POSITIONS),
      codes: new Map(listRange(1, 36).map((number) => [number, createCodes(POSITIONS.slice(number))])),
    });
    await check(
      revision,
      POSITIONS.filter((position) => position % 4 === 0),
    );
  });

  test('an aborted signal rejects with its reason', async () => {
    const revision = await write(await fixture.createCorpus(), createChanges()[0]);
    const reason = new Error('Aborted by the test.');
    const context = fixture.createContext(revision, AbortSignal.abort(reason));
    await expect(Array.fromAsync(engine.countCodes(context, [1, 2]))).rejects.toBe(reason);
  });
});

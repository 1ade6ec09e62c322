import { globSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import type { Database } from '../../src/store/database.ts';
import { Instance } from '../../src/store/counting/duckdb/instance.ts';
import { countTermsNaively, createGenerator, listRange, sumParts } from './naive-counts.ts';
import { StoreFixture, type Revision } from './store-fixture.ts';

const DUCKDB = { COUNT_ENGINE: 'duckdb' };
const SPEC = { grouping: 1, measure: 'documents' } as const;
const fixture = new StoreFixture();
beforeAll(() => fixture.open());
afterAll(() => fixture.close());

function createChange(seed: number) {
  const { createDocuments, createCodes } = createGenerator(seed);
  return { documents: createDocuments(listRange(0, 200)), codes: new Map([[1, createCodes(listRange(0, 200))]]) };
}

test('a rebuild outlives the count that starts it, and blocks neither a write nor another corpus', async () => {
  const engine = await fixture.openEngine('rebuild', DUCKDB);
  const countTerms = (revision: Revision, signal?: AbortSignal) =>
    sumParts(engine.countTerms(fixture.createContext(revision, signal), SPEC));
  const slow = await fixture.write(await fixture.createCorpus(), createChange(1));
  const other = await fixture.write(await fixture.createCorpus(), createChange(2), engine);

  const [started, resumed] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  const { query } = fixture.database;
  const pausingQuery: Database['query'] = async (statement, signal) => {
    if (statement.text.includes('array_send(terms)') && statement.values.includes(slow.entry.corpus.id)) {
      Object.assign(fixture.database, { query });
      started.resolve();
      await resumed.promise;
    }
    return query(statement, signal);
  };
  Object.assign(fixture.database, { query: pausingQuery });
  fixture.logMessages.length = 0;
  const controller = new AbortController();
  const counting = countTerms(slow, controller.signal);
  await started.promise;
  controller.abort(new Error('Timeout.'));
  await expect(counting).rejects.toThrow('Timeout.');

  const next = await fixture.write(slow, createChange(3), engine);
  expect(await countTerms(other)).toEqual(countTermsNaively(other, 1));
  expect(fixture.logMessages).not.toContain('rebuilt the DuckDB copy');
  resumed.resolve();
  expect(await countTerms(next)).toEqual(countTermsNaively(next, 1));
  expect(fixture.logMessages.filter((message) => message.startsWith('rebuilding'))).toHaveLength(1);
});

test('maintenance deletes the superseded rows of the file', async () => {
  const engine = await fixture.openEngine('purge', DUCKDB);
  let revision = await fixture.createCorpus();
  for (const change of [createChange(1), { ...createChange(2), isReindex: true }, createChange(3)]) {
    revision = await fixture.write(revision, change, engine);
  }
  await sumParts(engine.countTerms(fixture.createContext(revision), SPEC));
  await engine.runMaintenance(() => Infinity);
  await fixture.closeEngine(engine);

  const [path] = globSync(join(fixture.directory, 'purge/**/*.duckdb'));
  expect(statSync(path).mode & 0o077).toBe(0);
  const instance = await Instance.open(fixture.directory, 2 ** 28);
  await instance.execute(`ATTACH '${path}' AS inspected`);
  using session = await instance.connect();
  const columns = await session.queryColumns(
    'SELECT (SELECT count(*)::INTEGER FROM inspected.posting), (SELECT count(*)::INTEGER FROM inspected.assignment)',
  );
  const sumSizes = (maps: Map<number, Map<number, number>>) => maps.values().reduce((sum, { size }) => sum + size, 0);
  expect(columns.map(([count]) => count)).toEqual([sumSizes(revision.documents), sumSizes(revision.codes)]);
  instance.close();
});

test('a signal interrupts a running statement, and an aggregate beyond the memory limit spills to disk', async () => {
  const instance = await Instance.open(fixture.directory, 48 * 2 ** 20);
  using interrupted = await instance.connect(AbortSignal.timeout(50));
  await expect(interrupted.execute('SELECT sum(hash(range)) FROM range(1e15::BIGINT)')).rejects.toMatchObject({
    name: 'TimeoutError',
  });

  using session = await instance.connect();
  await session.execute('CREATE TEMP TABLE counts AS SELECT hash(range), count(*) FROM range(4000000) GROUP BY ALL');
  const [[spilledBytes]] = await session.queryColumns(
    'SELECT sum(temporary_storage_bytes)::DOUBLE FROM duckdb_memory()',
  );
  expect(spilledBytes).toBeGreaterThan(0);
  await expect(session.execute(`FROM read_text('${import.meta.filename}')`)).rejects.toThrow('Permission Error');
  instance.close();
});

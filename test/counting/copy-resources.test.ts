// The DuckDB engine bounds its queued writes, rebuilds, open files and directories.
import { existsSync, globSync, mkdirSync, readdirSync, readlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, jest, test } from '@jest/globals';
import { readSettings } from '../../src/common/settings.ts';
import type { CountEngine } from '../../src/store/counting/count-engine.ts';
import { CopyDirectory } from '../../src/store/counting/duckdb/copy-directory.ts';
import { RevisionWriter } from '../../src/store/counting/duckdb/revision-writer.ts';
import { Session } from '../../src/store/counting/duckdb/session.ts';
import { countTermsNaively, createGenerator, listRange, sumParts } from './naive-counts.ts';
import { StoreFixture, type Change, type Revision } from './store-fixture.ts';

const DUCKDB = { COUNT_ENGINE: 'duckdb' };
const fixture = new StoreFixture();
beforeAll(() => fixture.open());
afterAll(() => fixture.close());
afterEach(() => {
  jest.restoreAllMocks();
  fixture.logMessages.length = 0;
});

function createChange(seed: number, positions = listRange(0, 50)): Change {
  const { createDocuments, createCodes } = createGenerator(seed);
  return { documents: createDocuments(positions), codes: new Map([[1, createCodes(positions)]]) };
}

/** Resolves to the number of statements that PostgreSQL executed for the count. */
async function expectTermCounts(engine: CountEngine, revision: Revision) {
  const statementCount = fixture.database.statementCount;
  const parts = engine.countTerms(fixture.createContext(revision), { grouping: 1, measure: 'documents' });
  expect(await sumParts(parts)).toEqual(countTermsNaively(revision, 1));
  return fixture.database.statementCount - statementCount;
}

function countRebuilds() {
  return fixture.logMessages.filter((message) => message.startsWith('rebuilding')).length;
}

test('writes that DuckDB cannot keep up with are merged into one transaction, and their leases are released', async () => {
  const engine = await fixture.openEngine('backlog', DUCKDB);
  // A smaller corpus would make each write wait for the copy of its base.
  const postings = listRange(0, 11_000).map((position) => [
    position,
    new Map(listRange(0, 40).map((term) => [term, 1])),
  ]);
  let revision = await fixture.write(await fixture.createCorpus(), { documents: new Map(postings) }, engine);
  revision = await fixture.write(revision, createChange(0), engine);
  await expectTermCounts(engine, revision);

  const resumed = Promise.withResolvers<void>();
  const commit = Reflect.get(RevisionWriter.prototype, 'commit');
  const commitSpy = jest.spyOn(RevisionWriter.prototype, 'commit').mockImplementation(async function (entry) {
    await resumed.promise;
    return commit.call(this, entry);
  });
  for (const seed of listRange(1, 13)) {
    const change = seed % 4 ? createChange(seed, [seed, 11_000 + seed]) : { documents: new Map([[seed - 1, null]]) };
    revision = await fixture.write(revision, change, engine);
  }
  expect(fixture.leases.size).toBe(1);
  resumed.resolve();
  await expectTermCounts(engine, revision);
  expect(commitSpy).toHaveBeenCalledTimes(3);
  expect(await expectTermCounts(engine, revision)).toBe(0);
  await fixture.closeEngine(engine);
  expect([fixture.leases.size, countRebuilds()]).toEqual([0, 0]);
});

test('a statement that always fails causes one rebuild, and other statements keep the copy', async () => {
  const engine = await fixture.openEngine('failure', DUCKDB);
  const revision = await fixture.write(await fixture.createCorpus(), createChange(1), engine);
  const queryColumns = Reflect.get(Session.prototype, 'queryColumns');
  const querySpy = jest.spyOn(Session.prototype, 'queryColumns').mockImplementation(function () {
    return queryColumns.call(this, "SELECT error('repeatable')");
  });
  for (const _ of listRange(0, 5)) expect(await expectTermCounts(engine, revision)).toBeGreaterThan(0);
  querySpy.mockRestore();
  expect(await expectTermCounts(engine, revision)).toBe(0);
  expect(countRebuilds()).toBe(1);
});

test('an error in every write to the copy does not cause a rebuild after each', async () => {
  const engine = await fixture.openEngine('write-failure', DUCKDB);
  let revision = await fixture.write(await fixture.createCorpus(), createChange(1), engine);
  jest.spyOn(RevisionWriter.prototype, 'deleteDocuments').mockImplementation(() => {
    throw new Error('repeatable');
  });
  for (const seed of listRange(2, 7)) {
    await expectTermCounts(engine, revision);
    const feed = engine.openFeed(revision.entry)!;
    await feed.deleteDocuments(Int32Array.of(0));
    revision = await fixture.write(revision, createChange(seed));
    await feed.commit(revision.entry, fixture.createContext(revision).acquireLease!);
  }
  expect(countRebuilds()).toBe(1);
});

(process.platform === 'linux' ? test : test.skip)(
  'idle copies are detached, and attached again without a rebuild',
  async () => {
    const engine = await fixture.openEngine('detach', { ...DUCKDB, DUCKDB_MEMORY_BYTES: String(2 ** 27) });
    const countOpenCopies = () =>
      readdirSync('/proc/self/fd').filter((descriptor) => {
        const path = `/proc/self/fd/${descriptor}`;
        return existsSync(path) && /detach.*\.duckdb$/.test(readlinkSync(path));
      }).length;
    const revisions: Revision[] = [];
    for (const seed of listRange(0, 20))
      revisions.push(await fixture.write(await fixture.createCorpus(), createChange(seed), engine));
    await Promise.all(revisions.map((revision) => expectTermCounts(engine, revision)));
    expect(countOpenCopies()).toBe(8);

    for (const [index, base] of revisions.entries()) {
      await expectTermCounts(engine, await fixture.write(base, createChange(100 + index), engine));
      expect(countOpenCopies()).toBeLessThanOrEqual(8);
    }
    expect(globSync(join(fixture.directory, 'detach/**/*.duckdb'))).toHaveLength(20);
    expect(fixture.logMessages).toEqual([]);
  },
);

/** It connects to no database. */
function openDirectory(cacheName: string, url: string, schema = 'public') {
  const settings = readSettings({ DATABASE_URL: url, CACHE_DIR: join(fixture.directory, cacheName) });
  const directory = new CopyDirectory(settings, schema);
  return { directory, slot: directory.acquireSlot(), [Symbol.dispose]: () => directory.close() };
}

test('the directory in CACHE_DIR depends on the host, port, database and schema only', () => {
  const getRoot = (url: string, schema?: string) => {
    using opened = openDirectory('addresses', url, schema);
    return dirname(opened.slot);
  };
  const root = getRoot('postgresql://a:b@localhost/one');
  expect(getRoot('postgres://c:d@localhost:5432/one?application_name=x&schema=public&sslmode=disable')).toBe(root);
  const others = [
    getRoot('postgresql://a:b@localhost/two'),
    getRoot('postgresql://a:b@localhost:5433/one'),
    getRoot('postgresql://a:b@localhost/one?host=127.0.0.1'),
    getRoot('postgresql://a:b@localhost/one', 'other'),
  ];
  expect(new Set([root, ...others]).size).toBe(5);
});

test('a directory that no process has used for a week is deleted, and nothing else in CACHE_DIR', () => {
  const [abandoned, recent, locked] = ['a', 'b', 'c'].map((name) =>
    openDirectory('sweep', `postgresql://localhost/${name}`),
  );
  const unrelated = join(fixture.directory, 'sweep/counts-of-mine/0');
  mkdirSync(unrelated, { recursive: true });
  writeFileSync(join(abandoned.slot, '1-abc.duckdb'), '');
  abandoned.directory.close();
  recent.directory.close();
  const setAge = (path: string, days: number) => utimesSync(path, 0, Date.now() / 1000 - days * 86_400);
  for (const path of [abandoned.slot, locked.slot, unrelated]) setAge(path, 8);
  setAge(recent.slot, 6);

  using current = openDirectory('sweep', 'postgresql://localhost/d');
  current.directory.deleteAbandonedSlots();
  locked.directory.close();
  const paths = [dirname(abandoned.slot), recent.slot, locked.slot, unrelated, current.slot];
  expect(paths.map((path) => existsSync(path))).toEqual([false, true, true, true, true]);
});

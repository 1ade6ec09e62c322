// Damage to the DuckDB copy costs a rebuild at most.
import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import {
  closeSync,
  cpSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from '@jest/globals';
import { getInternalErrors, startStagedUpload } from '../../faults/support.ts';
import {
  generateDocuments,
  getPrometheusMetric,
  uploadDocuments,
  waitForLogFlush,
  waitUntil,
} from '../../http/support.ts';
import { startServer, type TestServer } from '../../support/server.ts';
import { DUCKDB, expectTermCounts, listCopyFiles, listCopyMessages } from './support.ts';

const REBUILD_MESSAGES = ['rebuilding the DuckDB copy', 'rebuilt the DuckDB copy'];
const documents = generateDocuments(5000, 10);

async function startServerWithCorpus(env = {}, database?: 'embedded') {
  const server = await startServer({ env: { ...DUCKDB, ...env }, database });
  await uploadDocuments(server, 'c', documents);
  await expectTermCounts(server, 'c', documents);
  return server;
}

async function restart(server: TestServer, whileStopped = () => {}, signal?: NodeJS.Signals) {
  await server.stop(signal);
  whileStopped();
  server.log = '';
  await server.start();
}

/** Keeps the headers, which occupy 12 KiB. */
function corruptBlocks(path: string) {
  const file = openSync(path, 'r+');
  for (let offset = 13_000; offset < statSync(path).size; offset += 50_000)
    writeSync(file, randomBytes(64), 0, 64, offset);
  closeSync(file);
}

function mountDisk(directory: string, size: string) {
  return spawnSync('mount', ['-t', 'tmpfs', '-o', `size=${size}`, 'tmpfs', directory]).status === 0;
}

function canMount() {
  const directory = mkdtempSync(join(tmpdir(), 'corpuscope-disk-'));
  const isMounted = mountDisk(directory, '8k');
  spawnSync('umount', [directory]);
  rmSync(directory, { recursive: true });
  return isMounted;
}

const DAMAGE: [string, (path: string) => void][] = [
  ['deleted', (path) => rmSync(dirname(dirname(path)), { recursive: true })],
  ['emptied', (path) => truncateSync(path, 0)],
  ['truncated', (path) => truncateSync(path, 20_000)],
  ['corrupted', corruptBlocks],
  ['overwritten', (path) => writeFileSync(path, randomBytes(100_000))],
];

test('writes feed a private copy, a restart reuses it, and it is deleted with its corpus', async () => {
  await using server = await startServerWithCorpus();
  expect(listCopyMessages(server)).toEqual([]);
  expect(await getPrometheusMetric(server, 'corpuscope_duckdb_memory_bytes')).toBeGreaterThan(0);
  const [path] = listCopyFiles(server);
  expect([path, dirname(path), dirname(dirname(path))].map((each) => statSync(each).mode & 0o077)).toEqual([0, 0, 0]);

  await restart(server);
  await expectTermCounts(server, 'c', documents);
  expect(listCopyMessages(server)).toEqual([]);
  await server.graphql('mutation { deleteCorpus(name: "c") }');
  await waitUntil(() => expect(listCopyFiles(server, '*')).toEqual([]));
});

test('by default DuckDB is loaded only for a large corpus, and the PostgreSQL engine writes no copy', async () => {
  await using server = await startServerWithCorpus({ COUNT_ENGINE: '' });
  expect(listCopyFiles(server)).toEqual([]);
  expect(await getPrometheusMetric(server, 'corpuscope_duckdb_memory_bytes')).toBe(0);
  const more = generateDocuments(3000, 30, 5000);
  await uploadDocuments(server, 'c', more);
  await expectTermCounts(server, 'c', [...documents, ...more]);
  expect(listCopyFiles(server)).toHaveLength(1);

  await restart(server, () => (server.env.COUNT_ENGINE = 'postgres'));
  await uploadDocuments(server, 'other', [...documents, ...more]);
  await server.graphql('mutation { deleteDocuments(corpus: "c", keys: ["d0"]) { deleted } }');
  expect(listCopyFiles(server)).toHaveLength(1);

  await restart(server, () => (server.env.COUNT_ENGINE = ''));
  await expectTermCounts(server, 'c', [...documents.slice(1), ...more]);
  expect(listCopyMessages(server)).toEqual([]);
  await expectTermCounts(server, 'other', [...documents, ...more]);
  await waitUntil(() => expect(listCopyMessages(server)).toEqual(REBUILD_MESSAGES));
});

test('a file that is damaged while the server is stopped is rebuilt', async () => {
  await using server = await startServerWithCorpus();
  for (const [kind, damage] of DAMAGE) {
    await restart(server, () => damage(listCopyFiles(server)[0]));
    await expectTermCounts(server, 'c', documents);
    await waitUntil(() => expect([kind, ...listCopyMessages(server).slice(-2)]).toEqual([kind, ...REBUILD_MESSAGES]));
    expect(listCopyFiles(server)).toHaveLength(1);
  }
});

test('a file that is damaged while it is open fails no write and no count, before or after a restart', async () => {
  await using server = await startServerWithCorpus();
  await uploadDocuments(server, 'other', documents);
  const expected = [...documents];
  for (const [, damage] of DAMAGE) {
    await restart(server);
    // This attaches the copies, but reads few of their blocks.
    for (const name of ['c', 'other'])
      await uploadDocuments(server, name, documents.slice(0, 1), '?onDuplicate=replace');
    await server.graphql(
      '{ corpus(name: "c") { documents(where: { inGroups: { grouping: "label", groups: "c1" } }) { totalCount } } }',
    );
    damage(listCopyFiles(server).sort()[0]);
    const added = generateDocuments(10, 10, expected.length);
    expected.push(...added);
    await uploadDocuments(server, 'c', added);
    await expectTermCounts(server, 'c', expected);
    await expectTermCounts(server, 'other', documents);
    expect(getInternalErrors(server)).toEqual([]);
  }
  await restart(server);
  await expectTermCounts(server, 'c', expected);
});

test('after kill -9 during or after a write, or with a damaged write-ahead log, the counts are right', async () => {
  await using server = await startServerWithCorpus();
  const expected = [...documents];
  await startStagedUpload(server, 'c');
  await restart(server, undefined, 'SIGKILL');
  await expectTermCounts(server, 'c', expected);

  for (const [delayMs, damageLog] of [
    [0],
    [5],
    [300, (path) => truncateSync(path, statSync(path).size - 9)],
    [300, rmSync],
  ] as const) {
    const added = generateDocuments(2000, 10, expected.length);
    expected.push(...added);
    await uploadDocuments(server, 'c', added);
    await sleep(delayMs);
    await restart(server, () => listCopyFiles(server, '.wal').forEach((path) => damageLog?.(path)), 'SIGKILL');
    await expectTermCounts(server, 'c', expected);
  }
});

test('a copy that is ahead of a restored database, or on another branch of it, gives no wrong count', async () => {
  await using server = await startServerWithCorpus({}, 'embedded');
  const [database, backup] = ['database', 'backup'].map((name) => join(server.env.DATA_DIR, name));
  const restoreBackup = () => {
    rmSync(database, { recursive: true });
    cpSync(backup, database, { recursive: true });
  };
  await restart(server, () => cpSync(database, backup, { recursive: true }));
  await uploadDocuments(server, 'c', generateDocuments(10, 3, 5000));
  await restart(server, restoreBackup);
  await expectTermCounts(server, 'c', documents);

  // The copy and the database reach the same revision number through different writes.
  const lost = generateDocuments(10, 3, 5500);
  await uploadDocuments(server, 'c', lost);
  await expectTermCounts(server, 'c', [...documents, ...lost]);
  await restart(server, () => {
    restoreBackup();
    server.env.COUNT_ENGINE = 'postgres';
  });
  const diverging = generateDocuments(10, 3, 6000);
  await uploadDocuments(server, 'c', diverging);
  await restart(server, () => (server.env.COUNT_ENGINE = 'duckdb'));
  await expectTermCounts(server, 'c', [...documents, ...diverging]);
  await waitUntil(() => expect(listCopyMessages(server)).toEqual(REBUILD_MESSAGES));
});

describe('if the copy cannot be written', () => {
  test('because its directory cannot be created, PostgreSQL counts', async () => {
    await using server = await startServer({ env: DUCKDB, database: 'embedded' });
    writeFileSync(join(server.env.DATA_DIR, 'counts'), '');
    await uploadDocuments(server, 'c', documents);
    await expectTermCounts(server, 'c', documents);
    await waitForLogFlush(server);
    expect(listCopyMessages(server)).toContain('discarding the DuckDB copy after an error');
  });

  test('because DUCKDB_MEMORY_BYTES is too low, PostgreSQL counts', async () => {
    await using server = await startServerWithCorpus({ DUCKDB_MEMORY_BYTES: '300000' });
    await waitForLogFlush(server);
    expect(listCopyMessages(server)).not.toEqual([]);
    expect(getInternalErrors(server)).toEqual([]);
  });

  (canMount() ? test : test.skip).each(['8k', '600k'])(
    'because its disk is full at %s, PostgreSQL counts (needs to mount)',
    async (size) => {
      await using server = await startServer({ env: DUCKDB, database: 'embedded' });
      const directory = join(server.env.DATA_DIR, 'counts');
      mkdirSync(directory);
      using cleanup = new DisposableStack();
      expect(mountDisk(directory, size)).toBe(true);
      cleanup.defer(() => spawnSync('umount', ['--lazy', directory]));

      const large = generateDocuments(20_000, 20);
      await uploadDocuments(server, 'c', documents.slice(0, 10));
      await uploadDocuments(server, 'c', large, '?onDuplicate=replace');
      await expectTermCounts(server, 'c', large);
      await waitForLogFlush(server);
      expect(listCopyMessages(server)).toContain('discarding the DuckDB copy after an error');

      spawnSync('mount', ['-o', 'remount,size=50m', directory]);
      server.log = '';
      await uploadDocuments(server, 'other', documents);
      await expectTermCounts(server, 'other', documents);
      await waitForLogFlush(server);
      expect(listCopyMessages(server)).toEqual([]);
    },
  );
});

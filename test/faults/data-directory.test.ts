import { chmodSync, copyFileSync, mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { generateDocuments, uploadDocuments } from '../http/support.ts';
import { startServer } from '../support/server.ts';
import { createTemporaryDirectory } from '../support/temporary-directory.ts';
import { getDocumentCounts } from './support.ts';

const listTree = (directory) => readdirSync(directory, { recursive: true, encoding: 'utf8' });

/** Lists the entries that grant any permission to other users, except inside a private count cache. */
function listAccessibleEntries(directory) {
  return listTree(directory)
    .filter((name) => name.startsWith('database') || dirname(name) === '.')
    .filter((name) => (statSync(join(directory, name), { throwIfNoEntry: false })?.mode ?? 0) & 0o077);
}

test('files are private in a DATA_DIR that already existed', async () => {
  using directory = createTemporaryDirectory();
  chmodSync(directory.path, 0o755);
  await using server = await startServer({ env: { DATA_DIR: directory.path } });
  await uploadDocuments(server, 'c', generateDocuments(3, 3));
  await server.graphql('{ corpus(name: "c") { terms { nodes { text } } } }');
  expect(listTree(directory.path).length).toBeGreaterThan(900);
  expect(listAccessibleEntries(directory.path)).toEqual([]);
});

test('a copy without empty directories or permissions opens, and becomes private', async () => {
  await using original = await startServer({ database: 'embedded' });
  await uploadDocuments(original, 'c', generateDocuments(3, 3));
  await original.stop();
  using copy = createTemporaryDirectory();
  for (const name of listTree(original.env.DATA_DIR)) {
    const [source, target] = [join(original.env.DATA_DIR, name), join(copy.path, name)];
    if (!statSync(source).isFile()) continue;
    mkdirSync(dirname(target), { recursive: true, mode: 0o755 });
    copyFileSync(source, target);
    chmodSync(target, 0o666);
  }

  await using server = await startServer({ env: { DATA_DIR: copy.path } });
  await uploadDocuments(server, 'c', generateDocuments(1, 3, 3));
  expect(await server.stop()).toBe(0);
  await server.start();
  expect(await getDocumentCounts(server)).toEqual({ c: 4 });
  expect(listAccessibleEntries(copy.path)).toEqual([]);
});

test("the database is created, written and recovered under Windows' fsync", async () => {
  using directory = createTemporaryDirectory();
  const FSYNC_LOG = join(directory.path, 'fsync.log');
  const NODE_OPTIONS = `--import=${new URL('emulate-windows-fsync.ts', import.meta.url).href}`;
  await using server = await startServer({ env: { DATA_DIR: join(directory.path, 'data'), FSYNC_LOG, NODE_OPTIONS } });
  await uploadDocuments(server, 'c', generateDocuments(3, 3));
  await server.stop('SIGKILL');
  await server.start();
  await uploadDocuments(server, 'c', generateDocuments(1, 3, 3));
  expect(await getDocumentCounts(server)).toEqual({ c: 4 });
  expect(await server.stop()).toBe(0);
  expect([...new Set(readFileSync(FSYNC_LOG, 'utf8').split('\n'))]).toEqual(
    expect.arrayContaining(['main directory', 'main file', 'worker directory']),
  );
});

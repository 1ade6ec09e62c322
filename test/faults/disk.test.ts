// Durability, WAL size and full disks on the embedded database. Tests that need missing privileges are skipped.
import { spawn, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, mkdtempSync, readdirSync, rmSync, statfsSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import {
  startRequest,
  waitUntil,
  toJsonLines,
  sendRequest,
  generateDocuments,
  uploadDocuments,
} from '../http/support.ts';
import { startServer } from '../support/server.ts';
import { useServer } from '../support/use-server.ts';
import { getDocumentCounts, EXTENDED_RUN, getInternalErrors } from './support.ts';

const MEBIBYTE = 2 ** 20;
const server = useServer({ database: 'embedded' });
const testIf = (isPossible) => (isPossible ? test : test.skip);

/** Returns incompressible documents without terms. */
function generateLargeDocuments(mebibytes) {
  return Array.from({ length: mebibytes }, () => ({
    text: ' ',
    metadata: { noise: randomBytes(0.75 * MEBIBYTE).toString('base64') },
  }));
}

testIf(process.getuid?.() === 0 && spawnSync('strace', ['true']).status === 0)(
  'the WAL of a write is synced before it is acknowledged (needs strace and root)',
  async () => {
    await uploadDocuments(server, 'synced', generateDocuments(3, 3));
    const strace = spawn('strace', ['-fyp', String(server.pid), '-e', 'trace=fsync,write,writev,pwrite64,pwritev']);
    let trace = '';
    strace.stderr.on('data', (text) => (trace += text));
    await waitUntil(() => expect(trace).toContain('attached'));
    await uploadDocuments(server, 'synced', generateDocuments(1, 3, 3));
    await waitUntil(() => expect(trace).toContain('HTTP/1.1 200'));
    strace.kill();
    await once(strace, 'close');

    const calls = trace.slice(0, trace.indexOf('HTTP/1.1 200')).matchAll(/(write|fsync)\w*\(\d+<[^>]*pg_wal\/\w+>/g);
    expect(Array.from(calls, ([, call]) => call).slice(-2)).toEqual(['write', 'fsync']);
  },
);

test('the WAL stays bounded during a long import', async () => {
  const directory = join(server.env.DATA_DIR, 'database/pg_wal');
  const getWalBytes = () =>
    readdirSync(directory).reduce(
      (sum, name) => sum + (statSync(join(directory, name), { throwIfNoEntry: false })?.size ?? 0),
      0,
    );
  const total = 200;
  const chunk = toJsonLines(generateLargeDocuments(1).map(({ metadata }) => ({ text: '.'.repeat(300_000), metadata })));
  const { request, response } = startRequest(server, 'POST', '/corpora/long/documents');
  let maxWalBytes = 0;
  for (let sent = 0; sent < total; sent++) {
    if (!request.write(chunk)) await once(request, 'drain');
    maxWalBytes = Math.max(maxWalBytes, getWalBytes());
  }
  request.end();
  expect((await response).json).toMatchObject({ added: total });
  expect(maxWalBytes).toBeGreaterThan(16 * MEBIBYTE);
  expect(maxWalBytes).toBeLessThan(130 * MEBIBYTE);
});

testIf(spawnSync('prlimit', ['--version']).status === 0)(
  'a lack of file descriptors is named, and the write succeeds once there are some (needs prlimit)',
  async () => {
    await using limitedServer = await startServer({ database: 'embedded' });
    const setLimit = (count) => spawnSync('prlimit', ['--pid', String(limitedServer.pid), `--nofile=${count}:`]);
    const { request, response } = startRequest(limitedServer, 'POST', '/corpora/c/documents', {
      expect: '100-continue',
    });
    await once(request, 'continue');
    setLimit(3);
    request.end(toJsonLines(generateDocuments(2000, 20)));
    expect(await response).toMatchObject({ code: 'UNAVAILABLE', message: expect.stringMatching(/file descriptors/) });

    setLimit(1024);
    expect(await uploadDocuments(limitedServer, 'c', generateDocuments(2000, 20))).toMatchObject({
      documentCount: 2000,
    });
  },
);

function mountSmallDisk() {
  const directory = mkdtempSync(join(tmpdir(), 'corpuscope-disk-'));
  const unmount = () => {
    spawnSync('umount', [directory]);
    rmSync(directory, { recursive: true });
  };
  const isMounted = spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=150m', 'tmpfs', directory]).status === 0;
  return { directory, isMounted, [Symbol.dispose]: unmount };
}

function canMount() {
  using disk = mountSmallDisk();
  return disk.isMounted;
}

testIf(canMount()).each(EXTENDED_RUN ? [0, 0.02, 0.1, 0.5, 1, 2, 3, 5, 7] : [3])(
  'a disk with %d MiB left rejects a larger write clearly, and accepts it once space is freed (needs to mount)',
  async (freeMebibytes) => {
    using disk = mountSmallDisk();
    const [DATA_DIR, filler] = [join(disk.directory, 'data'), join(disk.directory, 'filler')];
    cpSync(process.env.TEST_TEMPLATE_DIR!, DATA_DIR, { recursive: true });
    await using fullServer = await startServer({ env: { DATA_DIR } });
    await uploadDocuments(fullServer, 'c', generateDocuments(100, 10));
    // The free space may shrink at any time, since the server writes the DuckDB copy in the background.
    const { blocks, bsize } = statfsSync(disk.directory);
    expect(() => writeFileSync(filler, Buffer.alloc(blocks * bsize))).toThrow('ENOSPC');
    truncateSync(filler, statSync(filler).size - Math.ceil(freeMebibytes * MEBIBYTE));

    const documents = generateLargeDocuments(8);
    const rejected = await sendRequest(fullServer, 'POST', '/corpora/c/documents', toJsonLines(documents));
    expect(rejected).toMatchObject({ status: 503, code: 'UNAVAILABLE', message: expect.stringMatching(/disk.* full/) });
    expect((await sendRequest(fullServer, 'GET', '/healthz')).status).toBe(200);

    rmSync(filler);
    expect(await waitUntil(() => getDocumentCounts(fullServer))).toEqual({ c: 100 });
    expect(await uploadDocuments(fullServer, 'c', documents)).toMatchObject({ added: 8, documentCount: 108 });
    await fullServer.stop('SIGKILL');
    await fullServer.start();
    const { body } = await sendRequest(fullServer, 'GET', '/corpora/c/export');
    expect(body.endsWith('{"documentCount":108}\n')).toBe(true);
    expect(getInternalErrors(fullServer)).toEqual([]);
  },
);

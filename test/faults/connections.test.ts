// HTTP clients that disconnect or stall, and shutdown with requests in flight.
import { once } from 'node:events';
import { connect } from 'node:net';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from '@jest/globals';
import {
  generateDocuments,
  getPrometheusMetric,
  JSON_TYPE,
  startRequest,
  toJsonLines,
  uploadDocuments,
  waitUntil,
} from '../http/support.ts';
import { startServer } from '../support/server.ts';
import { useServer } from '../support/use-server.ts';
import { getDocumentCounts, getInternalErrors, STAGED_UPLOAD_SIZE, startStagedUpload } from './support.ts';

const GZIP = { 'content-encoding': 'gzip' };

/** The request for the metric is itself in flight. */
function waitUntilIdle(server) {
  return waitUntil(async () => expect(await getPrometheusMetric(server, 'corpuscope_requests_in_flight')).toBe(1));
}

function openSocket(server) {
  return connect(Number(new URL(server.url).port), '127.0.0.1').on('error', () => {});
}

describe('a client that disconnects during an upload', () => {
  const server = useServer();

  test.each([
    ['new', 0, {}, undefined],
    ['existing', 10, {}, undefined],
    ['gzipped', 10, GZIP, (body) => gzipSync(body)],
  ])('stores nothing in the %s corpus', async (corpus, initialCount, headers, encode) => {
    if (initialCount > 0) await uploadDocuments(server, corpus, generateDocuments(initialCount, 5));
    const { request } = await startStagedUpload(server, corpus, headers, encode);
    request.destroy();
    await waitUntilIdle(server);
    expect((await getDocumentCounts(server))[corpus]).toBe(initialCount || undefined);
    // This write waits for the corpus's lock, so the interrupted write has ended before it.
    expect(await uploadDocuments(server, corpus, [{ text: 'next' }])).toMatchObject({
      documentCount: initialCount + 1,
    });
    expect(getInternalErrors(server)).toEqual([]);
  });
});

describe('a client that stalls', () => {
  const server = useServer({ env: { STALLED_TIMEOUT_MS: '1500' } });

  test('while sending gets TIMEOUT, and the next writer gets the lock', async () => {
    await uploadDocuments(server, 'old', generateDocuments(10, 5));
    const lines = toJsonLines(generateDocuments(STAGED_UPLOAD_SIZE, 5, 10));
    const responses = (
      [
        ['/corpora/old/documents', lines, {}],
        ['/corpora/new/documents', gzipSync(lines).subarray(0, -100), GZIP],
        ['/graphql', '{"query":', JSON_TYPE],
      ] as const
    ).map(([path, body, headers]) => {
      const { request, response } = startRequest(server, 'POST', path, { connection: 'keep-alive', ...headers });
      request.write(body);
      return response;
    });
    for (const result of await Promise.all(responses)) {
      expect(result).toMatchObject({ status: 408, code: 'TIMEOUT', headers: { connection: 'close' } });
      expect(result.message).toContain('STALLED_TIMEOUT_MS');
    }
    expect(await uploadDocuments(server, 'old', generateDocuments(1, 5, 10))).toMatchObject({ documentCount: 11 });
    expect(await getDocumentCounts(server)).not.toHaveProperty('new');
    expect(getInternalErrors(server)).toEqual([]);
  });

  test('while receiving is disconnected', async () => {
    await uploadDocuments(server, 'long', Array(4).fill({ text: '.'.repeat(4_000_000) }));
    const query = '{corpus(name:"long"){documents{nodes{text}}}}';
    const sockets = ['/corpora/long/export', `/graphql?query=${query}`].map((path) => {
      const socket = openSocket(server);
      socket.write(`GET ${path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n\r\n`);
      return socket;
    });
    await Promise.all(sockets.map((socket) => once(socket, 'readable')));
    await waitUntilIdle(server);
    for (const socket of sockets) socket.destroy();
    expect(getInternalErrors(server)).toEqual([]);
  });
});

test('SIGTERM finishes the requests in flight, and does not wait for an idle connection', async () => {
  await using server = await startServer();
  const idleSocket = openSocket(server);
  await once(idleSocket, 'connect');
  const { request, response } = await startStagedUpload(server, 'c', { connection: 'keep-alive' });

  const exitCode = server.stop('SIGTERM');
  await waitUntil(() => expect(fetch(`${server.url}/healthz`)).rejects.toThrow());
  request.end(toJsonLines([{ text: 'after the signal' }]));
  expect((await response).json).toMatchObject({ added: STAGED_UPLOAD_SIZE + 1 });
  expect(await exitCode).toBe(0);
  idleSocket.destroy();

  await server.start();
  expect(await getDocumentCounts(server)).toEqual({ c: STAGED_UPLOAD_SIZE + 1 });
  expect(getInternalErrors(server)).toEqual([]);
});

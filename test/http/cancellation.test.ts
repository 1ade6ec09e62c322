// The server runs in this process, so that a test can hold its SQL statements instead of racing them.
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, afterEach, beforeAll, expect, jest, test } from '@jest/globals';
import pg from 'pg';
import { pino } from 'pino';
import { readSettings } from '../../src/common/settings.ts';
import { startServer } from '../../src/http/server.ts';
import { createDatabase, TestServer } from '../support/server.ts';
import {
  generateDocuments,
  JSON_TYPE,
  repeatText,
  sendQuery,
  startRequest,
  uploadDocuments,
  waitUntil,
} from './support.ts';

const FILTER_COUNT = 200;
/** The statements that one request may have started when it is aborted. */
const MAX_CONCURRENT_STATEMENTS = 4;
const TIMEOUT_MS = 100;
const MARKER = 'held_field';

const resources = new AsyncDisposableStack();
const loggedStatuses: number[] = [];
const client = new TestServer();
/** The server reads these on each request, so a test may change them. */
let limits;

beforeAll(async () => {
  const directory = resources.adopt(mkdtempSync(join(tmpdir(), 'corpuscope-test-')), (path) =>
    rmSync(path, { recursive: true }),
  );
  const { TEST_DATABASE_URL, TEST_TEMPLATE_DIR, TEST_COUNT_ENGINE = 'duckdb' } = process.env;
  const database = TEST_DATABASE_URL
    ? resources.adopt(await createDatabase(TEST_DATABASE_URL), ({ drop }) => drop())
    : undefined;
  if (!database) cpSync(TEST_TEMPLATE_DIR!, directory, { recursive: true });
  const settings = readSettings({
    PORT: '0',
    DATA_DIR: directory,
    CACHE_DIR: directory,
    DATABASE_URL: database?.url,
    COUNT_ENGINE: TEST_COUNT_ENGINE,
  });
  limits = settings.limits;
  const log = pino({}, { write: (line: string) => void loggedStatuses.push(JSON.parse(line).status) });
  client.url = resources.adopt(await startServer(settings, { log }), (server) => server.close()).url;
  const metadata = { [`${MARKER}_1`]: 1, [`${MARKER}_2`]: 1, other_1: 1, other_2: 1 };
  await uploadDocuments(
    client,
    'c',
    generateDocuments(50, 5).map((document) => ({ ...document, metadata })),
  );
});
afterEach(() => void jest.restoreAllMocks());
afterAll(() => resources.disposeAsync());

/** Delays each statement that has `MARKER` in its text or parameters until the result is released. */
function holdStatements() {
  const released = Promise.withResolvers<void>();
  const held = { count: 0, release: released.resolve };
  const query = Reflect.get(pg.Client.prototype, 'query');
  jest.spyOn(pg.Client.prototype, 'query').mockImplementation(function (...args) {
    if (typeof args[0] !== 'string' || !args.slice(0, 2).join().includes(MARKER)) return query.apply(this, args);
    held.count++;
    return released.promise.then(() => query.apply(this, args));
  });
  return held;
}

/** Each alias has a distinct filter, which needs a SQL statement of its own. */
function buildManyCountsQuery(field: string, count: number) {
  const selectTerms = (i) => `a${i}: terms(where: { metadata: { field: "${field}", below: ${i} } }) { totalCount }`;
  return `{ corpus(name: "c") { ${repeatText(count, selectTerms)} } }`;
}

/** Requests take turns, so one that is still running would execute about as many statements as this one. */
async function runOtherRequest(field: string) {
  limits.queryMs = 120_000;
  await client.graphql(buildManyCountsQuery(field, 10 * MAX_CONCURRENT_STATEMENTS));
}

test('a query starts no statement after its client has disconnected', async () => {
  const held = holdStatements();
  const { request } = startRequest(client, 'POST', '/graphql', JSON_TYPE);
  request.end(JSON.stringify({ query: buildManyCountsQuery(`${MARKER}_1`, FILTER_COUNT) }));
  await waitUntil(() => expect(held.count).toBeGreaterThan(0));
  request.destroy();
  await waitUntil(() => expect(loggedStatuses).toContain(499));
  held.release();
  await runOtherRequest('other_1');
  expect(held.count).toBeLessThanOrEqual(MAX_CONCURRENT_STATEMENTS);
});

test('a query starts no statement after its timeout', async () => {
  const held = holdStatements();
  // On a slow machine the timeout may precede the first statement, so it grows until one has started.
  for (let timeoutMs = TIMEOUT_MS; held.count === 0; timeoutMs *= 2) {
    limits.queryMs = timeoutMs;
    const response = await sendQuery(client, buildManyCountsQuery(`${MARKER}_2`, FILTER_COUNT));
    expect(response).toMatchObject({ code: 'TIMEOUT', message: expect.stringContaining('(QUERY_TIMEOUT_MS)') });
  }
  held.release();
  await runOtherRequest('other_2');
  expect(held.count).toBeLessThanOrEqual(MAX_CONCURRENT_STATEMENTS);
});

test('a write has no timeout', async () => {
  const held = holdStatements();
  limits.queryMs = 10 * TIMEOUT_MS;
  const response = client.graphql(
    `mutation { addDocuments(corpus: "c", documents: [{ text: "${MARKER}" }]) { added } }`,
  );
  await waitUntil(() => expect(held.count).toBeGreaterThan(0));
  await sleep(limits.queryMs + TIMEOUT_MS);
  held.release();
  expect(await response).toEqual({ addDocuments: { added: 1 } });
});

// Lost and silent connections to a PostgreSQL server, simulated by a TCP proxy, and a paused peer.
import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { expect, test } from '@jest/globals';
import pg from 'pg';
import { ServerConnector } from '../../src/store/connection-pool.ts';
import { generateDocuments, readLog, sendRequest, toJsonLines, uploadDocuments, waitUntil } from '../http/support.ts';
import { createTestDatabase, describeOnPostgres, modifyUrl } from '../support/postgres.ts';
import { runSql } from '../support/server.ts';
import {
  getDocumentCounts,
  getInternalErrors,
  ORPHAN_ROWS_QUERY,
  STAGED_UPLOAD_SIZE,
  startStagedUpload,
} from './support.ts';

const DOCUMENT_QUERY = '{ corpus(name: "c") { document(key: "d0") { key } } }';
const DOCUMENT_RESULT = { corpus: { document: { key: 'd0' } } };

class DatabaseProxy {
  isDown = false;
  /** Drops the connection that has sent each of `patterns` in order, before or after forwarding the last. */
  fault: { patterns: string[]; isForwarded: boolean } | undefined;
  readonly #sockets = new Set<Socket>();
  readonly #silentSockets = new WeakSet<Socket>();
  readonly #server = createServer((client) => this.#forward(client));
  #upstreamUrl!: URL;

  /** Resolves to the database's URL through the proxy. */
  async listen(databaseUrl: string) {
    this.#upstreamUrl = new URL(databaseUrl);
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    return modifyUrl(databaseUrl, { host: `127.0.0.1:${(this.#server.address() as AddressInfo).port}` });
  }

  /** Discards all further traffic on the open connections without closing them, as a firewall may. */
  silenceConnections() {
    for (const socket of this.#sockets) this.#silentSockets.add(socket);
  }

  [Symbol.dispose]() {
    for (const socket of this.#sockets) socket.destroy();
    this.#server.close();
  }

  #forward(client: Socket) {
    if (this.isDown) return void client.resetAndDestroy();
    const upstream = connect(Number(this.#upstreamUrl.port || 5432), this.#upstreamUrl.hostname);
    for (const socket of [client, upstream]) this.#sockets.add(socket.setNoDelay().on('error', () => {}));
    const isLive = () => !this.#silentSockets.has(client);
    let dropsResponse = false;
    client.on('close', () => isLive() && upstream.end());
    upstream.on('close', () => isLive() && client.end());
    upstream.on('data', (data) => isLive() && (dropsResponse ? client.destroy() : client.write(data)));
    client.on('data', (data) => {
      const { fault } = this;
      if (fault && data.includes(fault.patterns[0]) && fault.patterns.shift() && fault.patterns.length === 0) {
        this.fault = undefined;
        if (!fault.isForwarded) return void client.destroy();
        dropsResponse = true;
      }
      if (isLive()) upstream.write(data);
    });
  }
}

/** Starts a server behind a proxy, with ten documents in corpus "c". */
async function startProxiedServer(env = {}) {
  const resources = new AsyncDisposableStack();
  const proxy = resources.use(new DatabaseProxy());
  const database = resources.use(await createTestDatabase());
  const server = await database.startServer({ DATABASE_URL: await proxy.listen(database.url), ...env });
  await uploadDocuments(server, 'c', generateDocuments(10, 1));
  return Object.assign(resources, { proxy, database, server });
}

/** Blocks every statement that reads documents until disposal. */
async function lockDocumentTable({ url }) {
  const client = new pg.Client(url);
  await client.connect();
  await client.query('BEGIN; LOCK TABLE document');
  return { [Symbol.asyncDispose]: () => client.end() };
}

function waitForBlockedStatements(database, count, minAge = '0s') {
  const query = `
    SELECT count(*)::int FROM pg_stat_activity
    WHERE datname = current_database() AND wait_event_type = 'Lock' AND query_start <= now() - $1::interval`;
  return waitUntil(async () => expect(await database.query(query, [minAge])).toEqual([{ count }]));
}

describeOnPostgres('a lost connection', () => {
  test('gives a clear error, and the server recovers', async () => {
    await using fixture = await startProxiedServer();
    const { proxy, database, server } = fixture;
    const { request, response } = await startStagedUpload(server, 'c');
    proxy.isDown = true;
    await database.query(
      'SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()',
    );
    request.end();

    const unavailable = { status: 503, code: 'UNAVAILABLE', message: expect.stringContaining('cannot be reached') };
    expect(await response).toMatchObject(unavailable);
    expect(await sendRequest(server, 'GET', '/readyz', undefined, { 'x-request-id': 'probe' })).toMatchObject(
      unavailable,
    );
    expect((await sendRequest(server, 'GET', '/healthz')).status).toBe(200);
    await expect(getDocumentCounts(server)).rejects.toThrow('UNAVAILABLE');
    await waitUntil(() =>
      expect(readLog(server)).toContainEqual(expect.objectContaining({ id: 'probe', level: 'error' })),
    );

    proxy.isDown = false;
    expect((await sendRequest(server, 'GET', '/readyz')).status).toBe(200);
    expect(await uploadDocuments(server, 'c', generateDocuments(1, 5, 10))).toMatchObject({
      added: 1,
      documentCount: 11,
    });
    expect(await database.query(ORPHAN_ROWS_QUERY)).toEqual([{ count: 0 }]);
  });

  test.each([
    ['while it stages rows', ['INSERT INTO term_vector'], true, 0],
    ['while it publishes', ['INSERT INTO change'], true, 0],
    ['before its commit', ['INSERT INTO change', 'COMMIT\0'], false, 0],
    ['after its commit', ['INSERT INTO change', 'COMMIT\0'], true, 5],
  ])('leaves a write atomic %s', async (_, patterns, isForwarded, storedCount) => {
    await using fixture = await startProxiedServer();
    const { proxy, server } = fixture;
    proxy.fault = { patterns: [...patterns], isForwarded };
    const failed = await sendRequest(server, 'POST', '/corpora/c/documents', toJsonLines(generateDocuments(5, 1, 10)));
    expect(failed).toMatchObject({ status: 503, code: 'UNAVAILABLE' });

    const { corpus } = await server.graphql('{ corpus(name: "c") { documentCount termCount } }');
    expect(corpus).toEqual({ documentCount: 10 + storedCount, termCount: 10 + storedCount });
    expect(await uploadDocuments(server, 'c', generateDocuments(15, 1), '?onDuplicate=skip')).toMatchObject({
      added: 5 - storedCount,
    });
    expect(getInternalErrors(server)).toEqual([]);
  });
});

describeOnPostgres('a silent connection', () => {
  test('fails one query at its timeout, and the pool recovers', async () => {
    await using fixture = await startProxiedServer({ QUERY_TIMEOUT_MS: '2500' });
    const { proxy, server } = fixture;
    await Promise.all(Array.from({ length: 20 }, () => server.request(DOCUMENT_QUERY)));
    proxy.silenceConnections();
    await expect(server.graphql(DOCUMENT_QUERY)).rejects.toThrow(/TIMEOUT.*QUERY_TIMEOUT_MS/);
    expect(await server.graphql(DOCUMENT_QUERY)).toEqual(DOCUMENT_RESULT);
  });

  test('makes the pool discard its idle connections before the next checkout', async () => {
    await using database = await createTestDatabase();
    const connector = new ServerConnector(database.url, 'public');
    const pool = connector.createPool(2);
    await using _pool = { [Symbol.asyncDispose]: () => pool.end() };
    await Promise.all([pool.query('SELECT'), pool.query('SELECT')]);
    connector.closeIdleConnections();
    expect((await pool.query('SELECT 1 AS one')).rows).toEqual([{ one: 1 }]);
  });

  test("fails a write, which has no timeout, and releases the write's lock", async () => {
    await using fixture = await startProxiedServer();
    const { proxy, server } = fixture;
    const { request, response } = await startStagedUpload(server, 'c');
    proxy.silenceConnections();
    request.end();
    expect(await response).toMatchObject({ status: 503, code: 'UNAVAILABLE' });
    expect(await uploadDocuments(server, 'c', generateDocuments(1, 5, 10))).toMatchObject({ documentCount: 11 });
  });

  test('is not confused with a long statement', async () => {
    await using fixture = await startProxiedServer();
    const { database, server } = fixture;
    let result;
    {
      await using _lock = await lockDocumentTable(database);
      result = server.graphql(DOCUMENT_QUERY);
      await waitForBlockedStatements(database, 1, '5s');
    }
    expect(await result).toEqual(DOCUMENT_RESULT);
  });

  test('is not confused with a long statement of a login role that assumes another role', async () => {
    await using cleanup = new AsyncDisposableStack();
    const database = await createTestDatabase();
    const [login, owner, password] = [`${database.name}_app`, `${database.name}_owner`, crypto.randomUUID()];
    cleanup.defer(() => runSql(process.env.TEST_DATABASE_URL!, `DROP ROLE IF EXISTS ${login}, ${owner}`));
    cleanup.use(database);
    await database.query(`
      CREATE ROLE ${owner}; CREATE ROLE ${login} LOGIN PASSWORD '${password}' IN ROLE ${owner};
      ALTER ROLE ${login} SET role = ${owner}; GRANT ALL ON SCHEMA public TO ${owner}`);
    const server = await database.startServer({ DATABASE_URL: modifyUrl(database.url, { username: login, password }) });
    await uploadDocuments(server, 'c', generateDocuments(10, 5));
    let result;
    {
      await using _lock = await lockDocumentTable(database);
      result = server.graphql(DOCUMENT_QUERY);
      await waitForBlockedStatements(database, 1, '5s');
    }
    expect(await result).toEqual(DOCUMENT_RESULT);
  });
});

describeOnPostgres('a running statement', () => {
  test('is cancelled when the query times out', async () => {
    await using database = await createTestDatabase();
    const server = await database.startServer({ QUERY_TIMEOUT_MS: '2000' });
    await uploadDocuments(server, 'c', generateDocuments(10, 1));
    await using _lock = await lockDocumentTable(database);
    await expect(server.graphql(DOCUMENT_QUERY)).rejects.toThrow('TIMEOUT');
    await waitForBlockedStatements(database, 0);
  });

  test('is cancelled when the client disconnects', async () => {
    await using database = await createTestDatabase();
    const server = await database.startServer();
    await uploadDocuments(server, 'c', generateDocuments(10, 1));
    await using _lock = await lockDocumentTable(database);
    const controller = new AbortController();
    const headers = { 'content-type': 'application/json' };
    const body = JSON.stringify({ query: DOCUMENT_QUERY });
    const response = fetch(`${server.url}/graphql`, { method: 'POST', headers, body, signal: controller.signal });
    await waitForBlockedStatements(database, 1);
    controller.abort();
    await expect(response).rejects.toThrow();
    await waitForBlockedStatements(database, 0);
  });
});

describeOnPostgres('a paused writer', () => {
  test("times out other servers' writes to its corpus, which is logged", async () => {
    await using database = await createTestDatabase();
    const [paused, other] = await Promise.all([
      database.startServer(),
      database.startServer({ LOCK_TIMEOUT_MS: '300' }),
    ]);
    const { request, response } = await startStagedUpload(paused, 'c');
    process.kill(paused.pid, 'SIGSTOP');
    expect(await sendRequest(other, 'POST', '/corpora/c/documents', '{"text":"x"}\n')).toMatchObject({
      code: 'TIMEOUT',
      message: expect.stringContaining('LOCK_TIMEOUT_MS'),
    });
    await waitUntil(() =>
      expect(readLog(other)).toContainEqual(
        expect.objectContaining({
          level: 'warn',
          corpus: 'c',
          holder: expect.objectContaining({ pid: expect.any(Number) }),
        }),
      ),
    );

    process.kill(paused.pid, 'SIGCONT');
    request.end();
    expect((await response).status).toBe(200);
    expect(await uploadDocuments(other, 'c', [{ text: 'x' }])).toMatchObject({ documentCount: STAGED_UPLOAD_SIZE + 1 });
  });
});

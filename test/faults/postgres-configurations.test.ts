// PostgreSQL servers that differ from the default in their schemas, settings, privileges, TLS or pooling.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { TLSSocket } from 'node:tls';
import { describe, expect, test } from '@jest/globals';
import { generateDocuments, readLog, sendRequest, toJsonLines, uploadDocuments, waitUntil } from '../http/support.ts';
import { createTestDatabase, describeOnPostgres, modifyUrl, readReleasedDump } from '../support/postgres.ts';
import { runSql } from '../support/server.ts';
import { createTemporaryDirectory } from '../support/temporary-directory.ts';
import { getDocumentCounts, STAGED_UPLOAD_SIZE, startStagedUpload } from './support.ts';

const PGBOUNCER = ['/usr/sbin/pgbouncer', '/usr/bin/pgbouncer'].find((path) => existsSync(path));
const NOBODY_UID = 65534;
const RELEASED_COUNTS = { notes: 11, stemmed: 2 };

async function listCorpusSchemas(database) {
  const rows = await database.query("SELECT schemaname FROM pg_tables WHERE tablename = 'corpus' ORDER BY 1");
  return rows.map(({ schemaname }) => schemaname);
}

/** Exercises Prisma's statements and raw SQL, for both writes and reads. */
async function expectWorkingServer(server, corpus = 'c') {
  await uploadDocuments(server, corpus, [
    { text: 'red fox', labels: { label: 'a' } },
    { text: 'red hen', labels: { label: 'b' } },
  ]);
  await server.graphql(`mutation { createRun(corpus: "${corpus}", name: "r", clusters: [0, 1]) { name } }`);
  await server.stop();
  await server.start();
  expect(
    await server.graphql(
      `{ corpus(name: "${corpus}") { term(text: "red") { documentFrequency } run(name: "r") { documentCount } } }`,
    ),
  ).toEqual({ corpus: { term: { documentFrequency: 2 }, run: { documentCount: 2 } } });
}

async function listenOnLoopback(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return String((server.address() as AddressInfo).port);
}

describeOnPostgres('schemas', () => {
  const OTHER_APPLICATION = `
    CREATE TABLE _prisma_migrations (migration_name text, checksum text, finished_at timestamptz, rolled_back_at timestamptz);
    INSERT INTO _prisma_migrations VALUES ('20200101000000_shop', '', now(), NULL);
    CREATE TABLE document AS SELECT 1 AS invoice`;

  test.each(['?schema=', 'search_path'])('%s selects a schema beside another Prisma application', async (method) => {
    await using database = await createTestDatabase();
    await database.query(OTHER_APPLICATION);
    let DATABASE_URL = database.url;
    if (method === '?schema=') DATABASE_URL = modifyUrl(database.url, {}, { schema: 'Text Data' });
    else
      await database.query(
        `CREATE SCHEMA "Text Data"; ALTER DATABASE ${database.name} SET search_path = "Text Data", public`,
      );

    await expectWorkingServer(await database.startServer({ DATABASE_URL }));
    expect(await listCorpusSchemas(database)).toEqual(['Text Data']);
    expect(
      await database.query('SELECT * FROM public.document, (SELECT count(*)::int FROM public._prisma_migrations) m'),
    ).toEqual([{ invoice: 1, count: 1 }]);
  });

  test("another application's schema is rejected with the remedy", async () => {
    await using database = await createTestDatabase();
    await database.query(OTHER_APPLICATION);
    await expect(database.startServer()).rejects.toThrow(/another Prisma application.*20200101000000_shop.*\?schema=/);
  });

  test('a database from version 0.1.0 opens under its ?schema=, and under no other', async () => {
    await using database = await createTestDatabase();
    await database.query(readReleasedDump());
    const startInSchema = (schema) => database.startServer({ DATABASE_URL: modifyUrl(database.url, {}, { schema }) });
    const production = await startInSchema('production');
    await waitUntil(() =>
      expect(readLog(production)).toContainEqual(
        expect.objectContaining({ level: 'warn', requestedSchema: 'production', schema: 'public' }),
      ),
    );
    await production.stop();
    await production.start();
    expect(await getDocumentCounts(production)).toEqual(RELEASED_COUNTS);

    const staging = await startInSchema('staging');
    expect(await getDocumentCounts(staging)).toEqual({});
    expect(await listCorpusSchemas(database)).toEqual(['public', 'staging']);

    // The two installations have separate write locks.
    const { request, response } = await startStagedUpload(production, 'c');
    await uploadDocuments(staging, 'c', generateDocuments(1, 1));
    request.end();
    expect((await response).status).toBe(200);
  });
});

describeOnPostgres('server settings', () => {
  const setTimeZone = (database) =>
    database.query(`
    ALTER DATABASE ${database.name} SET TimeZone = 'America/New_York';
    ALTER DATABASE ${database.name} SET DateStyle = 'German, DMY'`);
  const STORED_TIMES = `SELECT (extract(epoch FROM created_at) * 1000)::float AS ms FROM corpus WHERE name = $1`;

  test('createdAt is the true time in any TimeZone and DateStyle', async () => {
    await using database = await createTestDatabase();
    await setTimeZone(database);
    const server = await database.startServer();
    const before = Date.now();
    await expectWorkingServer(server);
    const [{ ms }] = await database.query(STORED_TIMES, ['c']);
    expect(ms).toBeGreaterThanOrEqual(before);
    expect(ms).toBeLessThanOrEqual(Date.now());
    expect((await server.graphql('{ corpus(name: "c") { createdAt } }')).corpus.createdAt).toBe(
      new Date(ms).toISOString(),
    );
  });

  test('createdAt values that version 0.1.0 stored with an offset are corrected', async () => {
    await using database = await createTestDatabase();
    await database.query(readReleasedDump());
    await setTimeZone(database);
    // Version 0.1.0 sent UTC clock times without an offset. One value is in daylight saving time.
    await database.query(`
      UPDATE corpus SET created_at = '2026-07-01 12:00:00.250'; UPDATE grouping SET created_at = '2026-12-01 12:00:00'`);
    const server = await database.startServer();
    expect(await server.graphql('{ corpus(name: "notes") { createdAt run(name: "kmeans") { createdAt } } }')).toEqual({
      corpus: { createdAt: '2026-07-01T12:00:00.250Z', run: { createdAt: '2026-12-01T12:00:00.000Z' } },
    });
    expect(await database.query(STORED_TIMES, ['notes'])).toEqual([{ ms: Date.parse('2026-07-01T12:00:00.250Z') }]);
  });

  test('a slow upload outlasts idle_session_timeout, and a waiting writer statement_timeout', async () => {
    await using database = await createTestDatabase();
    await database.query(`
      ALTER DATABASE ${database.name} SET idle_session_timeout = '1500ms';
      ALTER DATABASE ${database.name} SET statement_timeout = '1500ms'`);
    const [first, second] = await Promise.all([database.startServer(), database.startServer()]);
    const { request, response } = await startStagedUpload(first, 'c');
    const waiting = sendRequest(second, 'POST', '/corpora/c/documents', toJsonLines(generateDocuments(1, 1)));
    await waitUntil(async () => {
      const [row] = await database.query(`
        SELECT count(*) FILTER (WHERE state = 'idle' AND state_change < now() - interval '4s')::int AS idle,
               count(*) FILTER (WHERE NOT granted)::int AS waiting
        FROM pg_locks JOIN pg_stat_activity USING (pid) WHERE locktype = 'advisory' AND datname = current_database()`);
      expect(row).toEqual({ idle: 1, waiting: 1 });
    });
    request.end();
    expect((await response).status).toBe(200);
    expect((await waiting).json).toMatchObject({ documentCount: STAGED_UPLOAD_SIZE + 1 });
  });

  // PostgreSQL 15 has no transaction_timeout, so a trigger raises its SQLSTATE.
  test.each([
    ['25P04', 'transaction_timeout'],
    ['55P03', 'lock_timeout'],
  ])('SQLSTATE %s is a TIMEOUT that names %s', async (sqlState, setting) => {
    await using database = await createTestDatabase();
    const server = await database.startServer();
    await database.query(`
      CREATE FUNCTION time_out() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN RAISE SQLSTATE '${sqlState}'; END$$;
      CREATE TRIGGER time_out BEFORE INSERT ON change EXECUTE FUNCTION time_out()`);
    const response = await sendRequest(server, 'POST', '/corpora/c/documents', toJsonLines(generateDocuments(1, 1)));
    expect(response).toMatchObject({ code: 'TIMEOUT', message: expect.stringContaining(setting) });
    expect(await getDocumentCounts(server)).toEqual({});
  });

  test('a role without CREATE can use a migrated database, and is told that it cannot migrate one', async () => {
    await using cleanup = new AsyncDisposableStack();
    const database = await createTestDatabase();
    const role = database.name;
    cleanup.defer(() => runSql(process.env.TEST_DATABASE_URL!, `DROP ROLE IF EXISTS ${role}`));
    cleanup.use(database);
    const password = crypto.randomUUID();
    await database.query(`CREATE ROLE ${role} LOGIN PASSWORD '${password}'`);
    const env = { DATABASE_URL: modifyUrl(database.url, { username: role, password }) };
    await expect(database.startServer(env)).rejects.toThrow(/permission denied.*role that owns the schema/);

    await (await database.startServer()).stop();
    await database.query(`
      GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO ${role};
      GRANT USAGE ON ALL SEQUENCES IN SCHEMA public TO ${role}`);
    await expectWorkingServer(await database.startServer(env));
  });
});

describeOnPostgres('sslmode=require', () => {
  test('verifies the certificate, and names two remedies that work', async () => {
    await using database = await createTestDatabase();
    using directory = createTemporaryDirectory();
    const [keyFile, certificateFile] = ['key.pem', 'certificate.pem'].map((name) => join(directory.path, name));
    const options =
      '-x509 -noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=localhost -addext subjectAltName=DNS:localhost';
    execFileSync('openssl', ['req', ...options.split(' '), '-keyout', keyFile, '-out', certificateFile], {
      stdio: 'pipe',
    });
    const credentials = { key: readFileSync(keyFile), cert: readFileSync(certificateFile) };
    const { hostname, port: upstreamPort } = new URL(database.url);
    // Terminates TLS: it accepts the client's SSLRequest message with "S".
    const proxy = createServer((socket) =>
      socket.once('data', () => {
        socket.write('S');
        const client = new TLSSocket(socket, { isServer: true, ...credentials });
        const upstream = connect(Number(upstreamPort || 5432), hostname);
        client.on('error', () => {}).on('close', () => upstream.destroy());
        client.pipe(upstream.on('error', () => {})).pipe(client);
      }),
    );
    using cleanup = new DisposableStack();
    cleanup.defer(() => void proxy.close());
    const address = { hostname: 'localhost', port: await listenOnLoopback(proxy) };
    const startWith = (parameters) =>
      database.startServer({ DATABASE_URL: modifyUrl(database.url, address, { sslmode: 'require', ...parameters }) });

    await expect(startWith({})).rejects.toThrow(/self-signed certificate.*sslrootcert.*uselibpqcompat=true/);
    const server = await startWith({ sslrootcert: certificateFile });
    expect(await getDocumentCounts(server)).toEqual({});
    expect(server.log).not.toMatch(/warning/i);
    expect(await getDocumentCounts(await startWith({ uselibpqcompat: 'true' }))).toEqual({});
  });
});

(PGBOUNCER || process.env.CI === 'true' ? describeOnPostgres : describe.skip)('behind PgBouncer', () => {
  async function startPgBouncer(databaseUrl, settings) {
    const resources = new AsyncDisposableStack();
    const { path } = resources.use(createTemporaryDirectory());
    const { hostname, port: upstreamPort, username, password } = new URL(databaseUrl);
    const placeholder = createServer();
    const port = await listenOnLoopback(placeholder);
    await once(placeholder.close(), 'close');
    writeFileSync(join(path, 'users'), `"${decodeURIComponent(username)}" "${decodeURIComponent(password)}"\n`);
    writeFileSync(
      join(path, 'pgbouncer.ini'),
      ['[databases]', `* = host=${hostname} port=${upstreamPort || 5432}`, '[pgbouncer]', 'listen_addr = 127.0.0.1']
        .concat(
          `listen_port = ${port}`,
          'unix_socket_dir =',
          'auth_type = scram-sha-256',
          'auth_file = users',
          settings,
          '',
        )
        .join('\n'),
    );
    // PgBouncer does not run as root.
    const uid = process.getuid!() === 0 ? NOBODY_UID : undefined;
    if (uid) chownSync(path, uid, uid);
    const child = spawn(PGBOUNCER!, ['pgbouncer.ini'], { cwd: path, uid, stdio: 'ignore' });
    const closed = once(child, 'close');
    resources.defer(async () => {
      child.kill('SIGKILL');
      await closed;
    });
    const url = modifyUrl(databaseUrl, { hostname: '127.0.0.1', port });
    await waitUntil(() => runSql(url, 'SELECT'));
    return Object.assign(resources, { url });
  }

  test.each([
    ['pool_mode = transaction'],
    ['pool_mode = transaction\nserver_round_robin = 1\nmin_pool_size = 4'],
    ['pool_mode = statement'],
  ])('%j is rejected before anything is written', async (settings) => {
    await using database = await createTestDatabase();
    await using pooler = await startPgBouncer(database.url, settings);
    await expect(database.startServer({ DATABASE_URL: pooler.url })).rejects.toThrow(
      /transaction mode.*pool_mode = session/,
    );
    expect(await listCorpusSchemas(database)).toEqual([]);
  });

  test('session mode works', async () => {
    await using database = await createTestDatabase();
    await using pooler = await startPgBouncer(database.url, 'pool_mode = session');
    await expectWorkingServer(await database.startServer({ DATABASE_URL: pooler.url }));
  });
});

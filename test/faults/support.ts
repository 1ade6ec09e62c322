import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { expect } from '@jest/globals';
import { MAX_BATCH_DOCUMENTS } from '../../src/services/writes/document-writer.ts';
import { VERSIONED_TABLES } from '../../src/store/versioned-tables.ts';
import { generateDocuments, readLog, startRequest, toJsonLines, waitUntil } from '../http/support.ts';
import { runSql, type TestServer } from '../support/server.ts';

/** Set by `npm run test:faults`. */
export const EXTENDED_RUN = Boolean(process.env.EXTENDED_RUN);
export const SEED = Number(process.env.SEED ?? 1);

/** More than one batch, so that rows are staged before the request body ends. */
export const STAGED_UPLOAD_SIZE = MAX_BATCH_DOCUMENTS + 500;

/** Counts rows that were staged but never published, or whose corpus has been deleted. */
export const ORPHAN_ROWS_QUERY = `SELECT (${VERSIONED_TABLES.map(
  (table) => `(SELECT count(*) FROM ${table} t LEFT JOIN corpus c ON c.id = corpus_id
     WHERE c.name IS NULL OR since > revision OR until > revision AND until < 2147483647)`,
).join(' + ')} + (SELECT count(*) FROM grouping_version WHERE corpus_id NOT IN (SELECT id FROM corpus))
  + (SELECT count(*) FROM corpus WHERE name IS NULL OR writer IS NOT NULL))::int AS count`;

/** Runs a query on a server's database. A server with an embedded database must be stopped first. */
export async function queryDatabase({ env }: TestServer, query: string): Promise<any[]> {
  if (env.DATABASE_URL) return runSql(env.DATABASE_URL, query);
  await using database = await PGlite.create(join(env.DATA_DIR, 'database'));
  return (await database.query(query)).rows;
}

/** Repeats `check` on the first row of `query` until maintenance has made it pass. Leaves an embedded server stopped. */
export async function waitForMaintenance(server: TestServer, query: string, check: (row: any) => void) {
  const isEmbedded = !server.env.DATABASE_URL;
  // Expire the read leases of a shared database.
  if (!isEmbedded) await queryDatabase(server, "UPDATE change SET keep_until = '2000-01-01'");
  let attemptCount = 0;
  await waitUntil(async () => {
    if (isEmbedded && attemptCount++ > 0) await server.start();
    if (isEmbedded) await server.stop();
    check((await queryDatabase(server, query))[0]);
  });
}

/**
 * Starts an upload of `STAGED_UPLOAD_SIZE` new documents, and resolves once some of them are staged in the database.
 * The request body stays open, so the write holds its lock until the caller ends or destroys `request`.
 */
export async function startStagedUpload(
  server: TestServer,
  corpus: string,
  headers = {},
  encode = (body: string): string | Buffer => body,
) {
  const keyPrefix = randomUUID();
  const documents = generateDocuments(STAGED_UPLOAD_SIZE, 5).map((each) => ({ ...each, key: keyPrefix + each.key }));
  const upload = startRequest(server, 'POST', `/corpora/${corpus}/documents`, headers);
  upload.request.write(encode(toJsonLines(documents)));
  await waitUntil(async () => expect(await isKeyStaged(server, keyPrefix)).toBe(true));
  return upload;
}

async function isKeyStaged({ env }: TestServer, keyPrefix: string) {
  if (env.DATABASE_URL) {
    return (await runSql(env.DATABASE_URL, 'SELECT FROM document WHERE starts_with(key, $1)', [keyPrefix])).length > 0;
  }
  // A running embedded database accepts no second connection, but its commits are visible in the write-ahead log.
  const segments = readdirSync(join(env.DATA_DIR, 'database/pg_wal'), { withFileTypes: true });
  return segments.some((file) => file.isFile() && readFileSync(join(file.parentPath, file.name)).includes(keyPrefix));
}

/** Returns the logged errors that neither the database nor the client caused. */
export function getInternalErrors(server: TestServer) {
  return readLog(server).filter(({ level, err }) => level === 'error' && err?.code !== 'UNAVAILABLE');
}

export async function getDocumentCounts(server: TestServer) {
  const { corpora } = await server.graphql('{ corpora { nodes { name documentCount } } }');
  return Object.fromEntries(corpora.nodes.map(({ name, documentCount }) => [name, documentCount]));
}

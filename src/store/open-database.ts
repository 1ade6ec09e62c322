import type pg from 'pg';
import type { Logger } from 'pino';
import { UserError } from '../common/errors.ts';
import type { Settings } from '../common/settings.ts';
import { ServerClient, ServerConnector } from './connection-pool.ts';
import { createQuery, Database } from './database.ts';
import { EmbeddedEngine } from './embedded/engine.ts';
import { migrateDatabase, type MigrationResult } from './migrate.ts';

/** The order in which two clients query their backend's pid. It exposes both LIFO and round-robin reuse of backends. */
const POOLER_CHECK_ORDER = [0, 0, 1, 1, 0, 1];
const INSUFFICIENT_PRIVILEGE = '42501';
/** Node's codes for a certificate that fails verification. */
const CERTIFICATE_ERROR_CODE = /CERT|^UNABLE_TO_VERIFY_LEAF_SIGNATURE$/;

/** Connects and migrates. For the embedded database, the caller must hold the lock on `dataDir`. */
export function openDatabase({ databaseUrl, dataDir }: Settings, log: Logger): Promise<Database> {
  return databaseUrl ? openServerDatabase(databaseUrl, log) : openEmbeddedDatabase(dataDir);
}

async function openEmbeddedDatabase(dataDir: string): Promise<Database> {
  const database = new Database(await EmbeddedEngine.open(dataDir));
  try {
    const migrating = database.withConnection(migrateDatabase);
    // Prisma's first query spends 0.1 s compiling WebAssembly. This one does so while PGlite starts, and then waits for
    // the connection until the migration has ended.
    const warmingUp = database
      .withPrisma((prisma) => prisma.corpus.findFirst({ select: { id: true } }))
      .catch(() => {});
    await migrating.finally(() => warmingUp);
    return database;
  } catch (error) {
    await database.close();
    throw error;
  }
}

async function openServerDatabase(url: string, log: Logger): Promise<Database> {
  const requestedSchema = new URLSearchParams(/\?[^#]*/.exec(url)?.[0]).get('schema') || undefined;
  const { schema, isDistributed } = await migrateServer(url, requestedSchema).catch((error: Error) => {
    throw createStartupError(error);
  });
  if (requestedSchema !== undefined && schema !== requestedSchema) {
    log.warn(
      { requestedSchema, schema },
      'using schema public instead of the schema in DATABASE_URL, because version 0.1.0 created the tables there',
    );
  }
  const database = new Database(new ServerConnector(url, schema));
  if (isDistributed) database.engine = 'citus';
  return database;
}

/** Uses plain connections, so that no session setting leaks to other clients of a transaction-mode pooler. */
async function migrateServer(url: string, requestedSchema: string | undefined): Promise<MigrationResult> {
  const clients = [0, 1].map(() => new ServerClient({ connectionString: url }));
  try {
    await Promise.all(clients.map((client) => client.connect()));
    await rejectTransactionPooling(clients);
    return await migrateDatabase(createQuery(clients[0]), requestedSchema);
  } finally {
    await Promise.all(clients.map((client) => client.end()));
  }
}

/** Session-level advisory locks exclude other writers only if each connection keeps a backend to itself. */
async function rejectTransactionPooling(clients: readonly pg.Client[]): Promise<void> {
  const pidsByClient = clients.map(() => new Set<number>());
  for (const index of POOLER_CHECK_ORDER) {
    pidsByClient[index].add((await clients[index].query('SELECT pg_backend_pid() AS pid')).rows[0].pid);
  }
  const [first, second] = pidsByClient;
  if (first.size === 1 && second.size === 1 && first.isDisjointFrom(second)) return;
  throw new UserError(
    'UNAVAILABLE',
    'its connections share backends, as behind PgBouncer in transaction mode, so write locks would not hold. ' +
      'Connect to PostgreSQL directly, or through a pooler in session mode (pool_mode = session).',
  );
}

function createStartupError(error: Error): UserError {
  const { message, code = '' } = (error.cause ?? error) as NodeJS.ErrnoException;
  let advice = '';
  if (CERTIFICATE_ERROR_CODE.test(code)) {
    advice =
      ". Unlike psql, sslmode=require verifies the server's certificate. Add sslrootcert=FILE to trust its " +
      'certificate authority, or uselibpqcompat=true to encrypt without verification.';
  } else if (code === INSUFFICIENT_PRIVILEGE) {
    advice = '. If migrations are pending, start once with a role that owns the schema and its tables.';
  }
  return new UserError('UNAVAILABLE', `Cannot use the database at DATABASE_URL: ${message || code}${advice}`, {
    cause: error,
  });
}

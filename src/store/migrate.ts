// Applies prisma/migrations without Prisma's native engine, and records them as `prisma migrate deploy` does.
import { hash, randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import pg from 'pg';
import { formatQuotedList, quoteText, UserError } from '../common/errors.ts';
import type { Query } from './database.ts';
import { findTableColumns, recordSchemaAlias, resolveSchema } from './resolve-schema.ts';
import { raw, sql } from './sql.ts';

const MIGRATIONS_DIRECTORY = new URL('../../prisma/migrations/', import.meta.url);
const PRISMA_MIGRATE_LOCK = 72707369;
const DISTRIBUTED_TABLES = ['assignment', 'document', 'term_vector'];

export interface MigrationResult {
  /** The schema that contains the tables. */
  readonly schema: string;
  /** Whether Citus distributes the bulk tables. */
  readonly isDistributed: boolean;
}

interface Migration {
  readonly script: string;
  readonly checksum: string;
}

/** Migrates in one transaction. `requestedSchema` is the `schema` parameter of DATABASE_URL. */
export async function migrateDatabase(query: Query, requestedSchema?: string): Promise<MigrationResult> {
  await query(sql`BEGIN ISOLATION LEVEL READ COMMITTED`);
  try {
    await query(sql`SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = 0`);
    await query(sql`SELECT pg_advisory_xact_lock(${PRISMA_MIGRATE_LOCK})`);
    await requireUtf8(query);
    const schema = await resolveSchema(query, requestedSchema);
    await query(raw(`SET LOCAL search_path = ${pg.escapeIdentifier(schema)}`));
    await applyMigrations(query, schema);
    if (requestedSchema !== undefined && schema !== requestedSchema) await recordSchemaAlias(query, requestedSchema);
    const isDistributed = await distributeTables(query);
    await query(sql`COMMIT`);
    return { schema, isDistributed };
  } catch (error) {
    await query(sql`ROLLBACK`).catch(() => {});
    throw error;
  }
}

async function requireUtf8(query: Query): Promise<void> {
  const [{ encoding }] = await query<{ encoding: string }>(sql`SELECT current_setting('server_encoding') AS encoding`);
  if (encoding !== 'UTF8') throw new UserError('UNAVAILABLE', `The database's encoding must be UTF8, not ${encoding}.`);
}

async function applyMigrations(query: Query, schema: string): Promise<void> {
  // `IF NOT EXISTS` would require the CREATE privilege even when the table exists.
  if ((await findTableColumns(query, schema, '_prisma_migrations')).length === 0)
    await createMigrationsTable(query, schema);
  const applied = await query<{ name: string; checksum: string; isFinished: boolean }>(sql`
    SELECT migration_name AS name, checksum, finished_at IS NOT NULL AS "isFinished"
    FROM _prisma_migrations WHERE rolled_back_at IS NULL`);
  const migrations = readMigrations();

  const unknownNames = applied
    .filter(({ name, checksum, isFinished }) => !isFinished || migrations.get(name)?.checksum !== checksum)
    .map(({ name }) => name);
  if (unknownNames.length > 0) {
    throw new UserError(
      'UNAVAILABLE',
      applied.some(({ name }) => migrations.has(name))
        ? `The database has migrations that this version does not know, or that did not finish: ` +
            `${formatQuotedList(unknownNames)}. Use the version of Corpuscope that wrote it, or a later one.`
        : `Schema ${quoteText(schema)} has the migrations of another Prisma application: ` +
            `${formatQuotedList(unknownNames)}. Add ?schema=corpuscope to DATABASE_URL to use a separate schema.`,
    );
  }

  for (const [name, { script, checksum }] of migrations) {
    if (applied.some((migration) => migration.name === name)) continue;
    await query(raw(script));
    await query(sql`
      INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
      VALUES (${randomUUID()}, ${checksum}, ${name}, clock_timestamp(), 1)`);
  }
}

/** Also creates `schema` if it does not exist. */
async function createMigrationsTable(query: Query, schema: string): Promise<void> {
  if ((await query(sql`SELECT FROM pg_namespace WHERE nspname = ${schema}`)).length === 0) {
    await query(raw(`CREATE SCHEMA ${pg.escapeIdentifier(schema)}`));
  }
  await query(sql`
    CREATE TABLE _prisma_migrations (
      id varchar(36) PRIMARY KEY, checksum varchar(64) NOT NULL, finished_at timestamptz,
      migration_name varchar(255) NOT NULL, logs text, rolled_back_at timestamptz,
      started_at timestamptz NOT NULL DEFAULT now(), applied_steps_count integer NOT NULL DEFAULT 0)`);
}

function readMigrations(): Map<string, Migration> {
  const directories = readdirSync(MIGRATIONS_DIRECTORY, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  const names = directories.map(({ name }) => name).sort();
  return new Map(
    names.map((name) => {
      const script = readFileSync(new URL(`${name}/migration.sql`, MIGRATIONS_DIRECTORY), 'utf8');
      return [name, { script, checksum: hash('sha256', script) }];
    }),
  );
}

/** Citus co-locates tables whose distribution columns have one type, so all rows of a block are on one worker. */
async function distributeTables(query: Query): Promise<boolean> {
  if ((await query(sql`SELECT FROM pg_extension WHERE extname = 'citus'`)).length === 0) return false;
  for (const table of DISTRIBUTED_TABLES) {
    const partitions = await query(sql`SELECT FROM pg_dist_partition WHERE logicalrelid = ${table}::regclass`);
    if (partitions.length > 0) continue;
    await query(sql`SELECT create_distributed_table(${table}::regclass, 'block')`);
    // Existing rows have been copied to the workers, and would otherwise remain on the coordinator, invisible.
    await query(sql`SELECT truncate_local_data_after_distributing_table(${table}::regclass)`);
  }
  return true;
}

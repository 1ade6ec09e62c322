import { beforeEach, expect, test } from '@jest/globals';
import { readdirSync, readFileSync } from 'node:fs';
import { connect, diffSchema, NO_FILTERS, readSchema } from '../scripts/schema-engine.ts';
import { useServer } from './support/use-server.ts';

const server = useServer();

const names = readdirSync('prisma/migrations')
  .filter((name) => name !== 'migration_lock.toml')
  .sort();
const migrationsList = {
  baseDir: 'prisma/migrations',
  lockfile: { path: 'migration_lock.toml', content: readFileSync('prisma/migrations/migration_lock.toml', 'utf8') },
  shadowDbInitScript: '',
  migrationDirectories: names.map((path) => ({
    path,
    migrationFile: {
      path: 'migration.sql',
      content: { tag: 'ok' as const, value: readFileSync(`prisma/migrations/${path}/migration.sql`, 'utf8') },
    },
  })),
};

const openDatabase = () => connect(server.env.DATA_DIR, server.env.DATABASE_URL);

async function execute(statement) {
  await using database = await openDatabase();
  await database.pool.query(statement);
}

async function readMigrationRecords(pool) {
  const queryRows = async (statement) => (await pool.query(statement)).rows;
  return {
    columns: await queryRows(`
      SELECT column_name, data_type, character_maximum_length, is_nullable, column_default
      FROM information_schema.columns WHERE table_name = '_prisma_migrations' ORDER BY ordinal_position`),
    rows: await queryRows(`
      SELECT migration_name, checksum, length(id), finished_at >= started_at AS finished, rolled_back_at
      FROM _prisma_migrations ORDER BY migration_name`),
  };
}

// The server has applied the migrations, and is stopped so that the tests can open its database.
beforeEach(() => server.stop());

test('the migrations build exactly what schema.prisma describes', async () => {
  await using database = await openDatabase();
  expect(await diffSchema(database.engine, readSchema())).toBe('');

  const drifted = readSchema().replace('model Corpus {', 'model Corpus {\n  owner String?');
  expect(await diffSchema(database.engine, drifted)).toMatch(/ALTER TABLE "corpus" ADD COLUMN +"owner" TEXT/);
});

test('Prisma finds the history complete, and has nothing to deploy', async () => {
  await using database = await openDatabase();
  const { engine } = database;
  expect(
    await engine.diagnoseMigrationHistory({ migrationsList, optInToShadowDatabase: false, filters: NO_FILTERS }),
  ).toEqual({ hasMigrationsTable: true, history: null, editedMigrationNames: [], failedMigrationNames: [] });
  expect(await engine.applyMigrations({ migrationsList, filters: NO_FILTERS })).toEqual({ appliedMigrationNames: [] });
});

test('the migration records match those that Prisma writes, which the server accepts', async () => {
  {
    await using database = await openDatabase();
    const records = await readMigrationRecords(database.pool);
    expect(records.rows.map((row) => row.migration_name)).toEqual(names);

    await database.pool.query('DROP TABLE _prisma_migrations');
    for (const migrationName of names) await database.engine.markMigrationApplied({ migrationName, migrationsList });
    expect(records).toEqual(await readMigrationRecords(database.pool));
  }
  await server.start();
  expect(await server.graphql('{ corpora { totalCount } }')).toEqual({ corpora: { totalCount: 0 } });
});

test('a migration from a later version is rejected by name, until it is rolled back', async () => {
  await execute(`
    INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at)
    VALUES ('later', 'later', '29990101000000_later', now())`);
  await expect(server.start()).rejects.toThrow(/does not know.*29990101000000_later/);

  await execute(`UPDATE _prisma_migrations SET rolled_back_at = now() WHERE id = 'later'`);
  await server.start();
  await server.stop();
  await execute(`DELETE FROM _prisma_migrations WHERE id = 'later'`);
});

test('a migration whose text has changed since it was applied is rejected', async () => {
  const reverseChecksums = () => execute('UPDATE _prisma_migrations SET checksum = reverse(checksum)');
  await reverseChecksums();
  await expect(server.start()).rejects.toThrow(names[0]).finally(reverseChecksums);
});

// Prints the SQL that prisma/migrations lacks to match prisma/schema.prisma.
import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createQuery } from '../src/store/database.ts';
import { migrateDatabase } from '../src/store/migrate.ts';
import { connect, diffSchema, readSchema } from './schema-engine.ts';

await using directory = await mkdtempDisposable(join(tmpdir(), 'corpuscope-'));
await using connection = await connect(directory.path);
await migrateDatabase(createQuery(connection.pool));
process.stdout.write(await diffSchema(connection.engine, readSchema()));

// The engine behind `prisma migrate`, in its WebAssembly build, which needs no download.
import { readFileSync } from 'node:fs';
import { PrismaPg } from '@prisma/adapter-pg';
import { bindMigrationAwareSqlAdapterFactory, ColumnTypeEnum } from '@prisma/driver-adapter-utils';
import { SchemaEngine } from '@prisma/schema-engine-wasm';
import pg from 'pg';
import { EmbeddedEngine } from '../src/store/embedded/engine.ts';

export const NO_FILTERS = { externalTables: [], externalEnums: [] };

const { CHAR, TEXT } = pg.types.builtins;

/** The system catalog has columns of type "char", which the engine requires and Prisma's adapter rejects. */
class CatalogAdapter extends PrismaPg {
  readonly #charColumns: Set<string> = new Set();

  constructor(pool: pg.Pool) {
    super(pool);
    pool.on('connect', (client) =>
      (client as pg.Client).connection.prependListener('rowDescription', ({ fields }: { fields: pg.FieldDef[] }) => {
        this.#charColumns.clear();
        for (const field of fields.filter(({ dataTypeID }) => dataTypeID === CHAR)) {
          this.#charColumns.add(field.name);
          field.dataTypeID = TEXT;
        }
      }),
    );
  }

  override async connect(): ReturnType<PrismaPg['connect']> {
    const adapter = await super.connect();
    const queryRaw = adapter.queryRaw.bind(adapter);
    adapter.queryRaw = async (query) => {
      const result = await queryRaw(query);
      for (const name of this.#charColumns)
        result.columnTypes[result.columnNames.indexOf(name)] = ColumnTypeEnum.Character;
      return result;
    };
    return adapter;
  }
}

export interface Connection extends AsyncDisposable {
  pool: pg.Pool;
  engine: SchemaEngine;
}

/** Opens a PostgreSQL server if there is a URL, and otherwise a data directory, which must not be in use. */
export async function connect(dataDir: string, databaseUrl?: string): Promise<Connection> {
  const embedded = databaseUrl ? undefined : await EmbeddedEngine.open(dataDir);
  const pool = new pg.Pool({
    ...(embedded
      ? { stream: () => embedded.createSocket(), user: 'postgres', ssl: false }
      : { connectionString: databaseUrl }),
    max: 1,
  });
  const adapter = bindMigrationAwareSqlAdapterFactory(new CatalogAdapter(pool));
  return {
    pool,
    engine: await SchemaEngine.new({ datamodels: [['schema.prisma', readSchema()]] }, () => {}, adapter),
    async [Symbol.asyncDispose]() {
      await pool.end();
      await embedded?.close();
    },
  };
}

export function readSchema(): string {
  return readFileSync(new URL('../prisma/schema.prisma', import.meta.url), 'utf8');
}

/** Returns the SQL that would migrate the database to `schema`, or an empty string if they match. */
export async function diffSchema(engine: SchemaEngine, schema: string): Promise<string> {
  const files = [{ path: 'schema.prisma', content: schema }];
  const { exitCode, stdout } = await engine.diff({
    from: { tag: 'schemaDatasource', files, configDir: '.' },
    to: { tag: 'schemaDatamodel', files },
    script: true,
    exitCode: true,
    filters: NO_FILTERS,
  });
  return exitCode === 0 ? '' : stdout!;
}

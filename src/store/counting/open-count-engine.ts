import type { Logger } from 'pino';
import type { Settings } from '../../common/settings.ts';
import type { Database } from '../database.ts';
import type { CountEngine } from './count-engine.ts';
import { CountStore, type ReusePolicy } from './count-store.ts';
import { CopyDirectory } from './duckdb/copy-directory.ts';
import { CopyRegistry } from './duckdb/copy-registry.ts';
import { DuckDbEngine } from './duckdb/duckdb-engine.ts';
import { postgresEngine } from './postgres/postgres-engine.ts';

/** PostgreSQL scans this many postings or codes in less time than DuckDB takes to load. */
const MIN_DUCKDB_WORK = 100_000;

const REUSE_POLICIES = {
  postgres: { storesOnlyLongLived: false, maxIncrementalFraction: 1 / 2 },
  // A stored count only saves a one-shot command from loading DuckDB. An update may have to count the old documents in
  // PostgreSQL, at about 25 times the cost of each.
  duckdb: { storesOnlyLongLived: true, maxIncrementalFraction: 1 / 50 },
} satisfies Record<string, ReusePolicy>;

export function openCountEngine(database: Database, settings: Settings, log: Logger): Promise<CountEngine> {
  const { countEngine, limits } = settings;
  if (selectEngine(database, settings) === 'postgres') return Promise.resolve(postgresEngine);
  const minWork = countEngine === 'duckdb' ? 0 : MIN_DUCKDB_WORK;
  const copies = new CopyRegistry(database, new CopyDirectory(settings, database.schema), limits, log);
  return Promise.resolve(new DuckDbEngine(copies, postgresEngine, minWork));
}

export function openCountStore(database: Database, settings: Settings): CountStore {
  return new CountStore(database, settings.limits.storedCountBytes, REUSE_POLICIES[selectEngine(database, settings)]);
}

function selectEngine(database: Database, { countEngine }: Settings): keyof typeof REUSE_POLICIES {
  return countEngine ?? (database.engine === 'citus' ? 'postgres' : 'duckdb');
}

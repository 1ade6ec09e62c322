import type { Logger } from 'pino';
import type { Settings } from '../../common/settings.ts';
import type { Database } from '../database.ts';
import type { CountEngine } from './count-engine.ts';
import { CopyDirectory } from './duckdb/copy-directory.ts';
import { CopyRegistry } from './duckdb/copy-registry.ts';
import { DuckDbEngine } from './duckdb/duckdb-engine.ts';
import { createPostgresEngine } from './postgres/postgres-engine.ts';

/** PostgreSQL scans this many postings or codes in less time than DuckDB takes to load. */
const MIN_DUCKDB_WORK = 100_000;

/** Returns the engine that `settings.countEngine` names. The default is DuckDB, except on Citus. */
export function openCountEngine(database: Database, settings: Settings, log: Logger): Promise<CountEngine> {
  const { countEngine, limits } = settings;
  const postgres = createPostgresEngine(database, limits);
  if ((countEngine ?? (database.engine === 'citus' ? 'postgres' : 'duckdb')) === 'postgres') {
    return Promise.resolve(postgres);
  }
  const minWork = countEngine === 'duckdb' ? 0 : MIN_DUCKDB_WORK;
  const copies = new CopyRegistry(database, new CopyDirectory(settings, database.schema), limits, log);
  return Promise.resolve(new DuckDbEngine(copies, postgres, minWork));
}

import type { Logger } from 'pino';
import type { Limits } from '../../common/limits.ts';
import type { Settings } from '../../common/settings.ts';
import { pingDatabase } from '../../store/catalog.ts';
import type { CountEngine } from '../../store/counting/count-engine.ts';
import type { CountStore } from '../../store/counting/count-store.ts';
import { openCountEngine, openCountStore } from '../../store/counting/open-count-engine.ts';
import type { Database } from '../../store/database.ts';
import { openDatabase } from '../../store/open-database.ts';
import { Cache } from './cache.ts';
import { Maintenance } from './maintenance.ts';
import { SnapshotRegistry } from './snapshot-registry.ts';
import { WorkerPool } from './worker-pool.ts';
import { WorkingMemory } from './working-memory.ts';
import { WriterLocks } from './writer-locks.ts';

/** The state that all requests of one server share. */
export class Runtime {
  readonly database: Database;
  readonly countEngine: CountEngine;
  readonly countStore: CountStore;
  readonly limits: Limits;
  readonly log: Logger;
  readonly cache: Cache;
  readonly workingMemory: WorkingMemory;
  readonly snapshots: SnapshotRegistry;
  readonly writerLocks: WriterLocks;
  readonly workers: WorkerPool = new WorkerPool();
  readonly maintenance: Maintenance;

  private constructor(database: Database, countEngine: CountEngine, settings: Settings, log: Logger) {
    const { limits } = settings;
    this.database = database;
    this.countEngine = countEngine;
    this.countStore = openCountStore(database, settings);
    this.limits = limits;
    this.log = log;
    this.cache = new Cache(limits.cacheBytes);
    this.workingMemory = new WorkingMemory(limits.workingMemoryBytes);
    this.snapshots = new SnapshotRegistry(database);
    this.writerLocks = new WriterLocks(database, limits.lockTimeoutMs, log);
    this.maintenance = new Maintenance(this);
  }

  static async open(settings: Settings, log: Logger): Promise<Runtime> {
    const database = await openDatabase(settings, log);
    return new Runtime(database, await openCountEngine(database, settings, log), settings, log);
  }

  ping(): Promise<void> {
    return pingDatabase(this.database);
  }

  async close(): Promise<void> {
    await Promise.all([this.maintenance.close(), this.workers.close()]);
    await this.countEngine.close();
    await this.database.close();
  }
}

import { rm } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import type { Database } from '@duckdb/node-bindings';
import pLimit, { type LimitFunction } from 'p-limit';
import { quoteLiteral, Session, type DuckDbApi, type StatementScheduler } from './session.ts';

/** Each running statement occupies one of libuv's four threads, which file I/O and zlib also need. */
const MAX_STATEMENTS = 3;
/** One thread stays available for short statements. */
const MAX_LONG_STATEMENTS = 2;

/** A thread's share of a large aggregate cannot spill below about this size. */
const MIN_BYTES_PER_THREAD = 64 * 2 ** 20;

const CONFIG = {
  autoinstall_known_extensions: 'false',
  autoload_known_extensions: 'false',
  preserve_insertion_order: 'false',
  // The statements are written with the smaller input, on which the hash table is built, on the right of each join.
  // If that input has only small positions, compressed materialization filters the other with a narrowing TRY_CAST, which
  // takes 100 ns for each row that overflows: a second to count one document of a million.
  disabled_optimizers: 'join_order,build_side_probe_side,compressed_materialization',
};

/** An in-memory DuckDB database, to which the copies are attached so that they share one memory limit. */
export class Instance {
  readonly #api: DuckDbApi;
  readonly #database: Database;
  readonly #statementLimiter: LimitFunction = pLimit(MAX_STATEMENTS);
  readonly #longStatementLimiter: LimitFunction = pLimit(MAX_LONG_STATEMENTS);

  private constructor(api: DuckDbApi, database: Database) {
    this.#api = api;
    this.#database = database;
  }

  /** Loads the native library. The instance can access no file outside `directory`. */
  static async open(directory: string, memoryBytes: number): Promise<Instance> {
    const { default: api } = await import('@duckdb/node-bindings');
    const spillDirectory = join(directory, 'spill');
    await rm(spillDirectory, { recursive: true, force: true });
    const config = api.create_config();
    const threadCount = Math.min(availableParallelism(), Math.ceil(memoryBytes / MIN_BYTES_PER_THREAD));
    const options = {
      ...CONFIG,
      threads: String(threadCount),
      memory_limit: `${memoryBytes}B`,
      temp_directory: spillDirectory,
    };
    for (const [name, value] of Object.entries(options)) api.set_config(config, name, value);
    const instance = new Instance(api, await api.open(undefined, config));
    await instance.execute(
      `SET allowed_directories = [${quoteLiteral(directory)}]; SET enable_external_access = false`,
    );
    return instance;
  }

  get version(): string {
    return this.#api.library_version();
  }

  /** Aborting `signal` interrupts the session's statement. */
  async connect(signal: AbortSignal = new AbortController().signal, isLong: boolean = false): Promise<Session> {
    const schedule: StatementScheduler = isLong
      ? (run) => this.#longStatementLimiter(() => this.#statementLimiter(run))
      : this.#statementLimiter;
    return new Session(this.#api, await this.#api.connect(this.#database), schedule, signal);
  }

  async execute(statements: string): Promise<void> {
    using session = await this.connect();
    await session.execute(statements);
  }

  close(): void {
    this.#api.close_sync(this.#database);
  }
}

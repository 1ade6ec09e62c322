// One DuckDB connection. Data crosses the boundary as whole columns of typed arrays, never as single values.
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type * as Bindings from '@duckdb/node-bindings';

export type DuckDbApi = Omit<typeof Bindings, 'default'>;
export type Column = Int32Array | Float64Array;
/** Runs a statement when a thread is available. */
export type StatementScheduler = <T>(run: () => Promise<T>) => Promise<T>;

/** About 2 ms of copying. */
const CHUNKS_PER_TIME_SLICE = 64;
/** DuckDB forgets an interrupt that arrives before the statement starts, so it is repeated. */
const INTERRUPT_INTERVAL_MS = 5;
/** A longer list is passed as a table. */
const MAX_LITERAL_COUNT = 8;

export class Session implements Disposable {
  readonly #api: DuckDbApi;
  readonly #connection: Bindings.Connection;
  readonly #schedule: StatementScheduler;
  readonly #signal: AbortSignal;
  #tableCount: number = 0;

  constructor(api: DuckDbApi, connection: Bindings.Connection, schedule: StatementScheduler, signal: AbortSignal) {
    this.#api = api;
    this.#connection = connection;
    this.#schedule = schedule;
    this.#signal = signal;
  }

  /** `statements` may contain several statements. */
  async execute(statements: string): Promise<void> {
    this.#api.destroy_result_sync(await this.#run(statements));
  }

  /**
   * Returns the columns of a result, which must be INTEGER or DOUBLE and not NULL. `checkRowCount` may throw before they
   * are allocated.
   */
  async queryColumns<Columns extends Column[]>(
    statement: string,
    checkRowCount?: (rowCount: number) => void,
  ): Promise<Columns> {
    const api = this.#api;
    const result = await this.#run(statement);
    try {
      const rowCount = api.row_count(result);
      checkRowCount?.(rowCount);
      const columns = Array.from({ length: api.column_count(result) }, (_, index) =>
        api.column_type(result, index) === api.Type.DOUBLE ? new Float64Array(rowCount) : new Int32Array(rowCount),
      );
      const targets = columns.map(({ buffer }) => new Uint8Array(buffer));
      for (let chunkIndex = 0, offset = 0; offset < rowCount; chunkIndex++) {
        if (chunkIndex % CHUNKS_PER_TIME_SLICE === CHUNKS_PER_TIME_SLICE - 1) await this.#yield();
        const chunk = api.result_get_chunk(result, chunkIndex);
        const size = api.data_chunk_get_size(chunk);
        for (const [index, { BYTES_PER_ELEMENT: width }] of columns.entries()) {
          targets[index].set(
            api.vector_get_data(api.data_chunk_get_vector(chunk, index), size * width),
            offset * width,
          );
        }
        offset += size;
      }
      return columns as Columns;
    } finally {
      api.destroy_result_sync(result);
    }
  }

  /** Returns the first value of a result, which must be a VARCHAR. */
  async queryText(statement: string): Promise<string> {
    const api = this.#api;
    const vector = api.data_chunk_get_vector(api.result_get_chunk(await this.#run(statement), 0), 0);
    return new TextDecoder().decode(api.vector_get_string_data(vector, 0)!);
  }

  /** Creates a temporary table from columns of equal length, and returns its name. */
  async createTable(columnsByName: Record<string, Int32Array>): Promise<string> {
    const api = this.#api;
    const table = `input_${this.#tableCount++}`;
    const definitions = Object.keys(columnsByName).map((name) => `${name} INTEGER NOT NULL`);
    await this.execute(`CREATE TEMP TABLE ${table} (${definitions.join()})`);

    const columns = Object.values(columnsByName);
    const chunkSize = api.vector_size();
    const chunk = api.create_data_chunk(columns.map(() => api.create_logical_type(api.Type.INTEGER)));
    const appender = api.appender_create_ext(this.#connection, 'temp', 'main', table);
    try {
      for (let start = 0; start < columns[0].length; start += chunkSize) {
        if (start > 0 && start % (CHUNKS_PER_TIME_SLICE * chunkSize) === 0) await this.#yield();
        const size = Math.min(chunkSize, columns[0].length - start);
        for (const [index, { buffer, byteOffset }] of columns.entries()) {
          const vector = api.data_chunk_get_vector(chunk, index);
          api.copy_data_to_vector(vector, 0, buffer as ArrayBuffer, byteOffset + 4 * start, 4 * size);
        }
        api.data_chunk_set_size(chunk, size);
        api.append_data_chunk(appender, chunk);
      }
    } finally {
      api.appender_close_sync(appender);
    }
    return table;
  }

  /** Returns a condition that `column` is one of `values`, which must be integers. */
  async buildMembershipCondition(column: string, values: Int32Array | readonly number[]): Promise<string> {
    const list = values instanceof Int32Array ? values : Int32Array.from(values);
    if (list.length === 0) return 'false';
    if (list.length <= MAX_LITERAL_COUNT) return `${column} IN (${list.join()})`;
    return `${column} IN (FROM ${await this.createTable({ value: list })})`;
  }

  /** Rolls back an open transaction, and drops the temporary tables. */
  [Symbol.dispose](): void {
    this.#api.disconnect_sync(this.#connection);
  }

  async #yield(): Promise<void> {
    await yieldToEventLoop();
    this.#signal.throwIfAborted();
  }

  #run(statement: string): Promise<Bindings.Result> {
    const signal = this.#signal;
    return this.#schedule(async () => {
      signal.throwIfAborted();
      let timer: NodeJS.Timeout | undefined;
      const startInterrupting = (): void => {
        timer = setInterval(() => this.#api.interrupt(this.#connection), INTERRUPT_INTERVAL_MS);
      };
      signal.addEventListener('abort', startInterrupting);
      try {
        return await this.#api.query(this.#connection, statement);
      } catch (error) {
        throw signal.aborted ? signal.reason : error;
      } finally {
        signal.removeEventListener('abort', startInterrupting);
        clearInterval(timer);
      }
    });
  }
}

export function quoteLiteral(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

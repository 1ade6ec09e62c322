// The real server process, with a separate database. It ignores .env, DATA_DIR or DATABASE_URL.
import { spawn, type ChildProcess } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import pg from 'pg';

export const BIN = fileURLToPath(new URL('../../src/cli/bin.ts', import.meta.url));

export interface ServerOptions {
  env?: Record<string, string>;
  args?: string[];
  /** The entry point to run. Default: this checkout's. */
  bin?: string;
  /** Overrides TEST_DATABASE_URL. */
  database?: 'embedded';
}

export class TestServer {
  url = '';
  env: Record<string, string> = {};
  /** The tail of the process's standard error. */
  log = '';
  #command: string[] = [];
  #directory = '';
  #dropDatabase?: () => Promise<unknown>;
  #child?: ChildProcess;

  get bin() {
    return this.#command[0];
  }

  get pid() {
    return this.#child!.pid!;
  }

  /** A DATABASE_URL or DATA_DIR in `env` is used as given, and not removed on close. */
  async open({ env, args = [], bin = BIN, database }: ServerOptions = {}) {
    this.#directory = mkdtempSync(join(tmpdir(), 'corpuscope-test-'));
    this.#command = [bin, 'serve', ...args];
    const { TEST_COUNT_ENGINE, TEST_DATABASE_URL, TEST_TEMPLATE_DIR } = process.env;
    this.env = {
      PATH: process.env.PATH!,
      PORT: '0',
      DATA_DIR: join(this.#directory, 'data'),
      CACHE_DIR: join(this.#directory, 'cache'),
      // By default small corpora bypass DuckDB, so tests select it explicitly.
      COUNT_ENGINE: TEST_COUNT_ENGINE ?? 'duckdb',
      ...env,
    };
    if (!env?.DATABASE_URL && !env?.DATA_DIR) {
      if (TEST_DATABASE_URL && database !== 'embedded') {
        const created = await createDatabase(TEST_DATABASE_URL);
        this.env.DATABASE_URL = created.url;
        this.#dropDatabase = created.drop;
      } else if (TEST_TEMPLATE_DIR) {
        cpSync(TEST_TEMPLATE_DIR, this.env.DATA_DIR, { recursive: true });
      }
    }
    await this.start().catch(async (error: unknown) => {
      await this.close();
      throw error;
    });
    return this;
  }

  async start() {
    const { TEST_NODE_FLAG } = process.env;
    const args = TEST_NODE_FLAG ? [TEST_NODE_FLAG, ...this.#command] : this.#command;
    const child = spawn(process.execPath, args, { cwd: this.#directory, env: this.env });
    this.#child = child;
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.log += text;
      if (this.log.length > 2_000_000) this.log = this.log.slice(-1_000_000);
    });
    this.url = await new Promise<string>((resolve, reject) => {
      child.stdout.on('data', (data) => resolve(/(http:\S+)\/graphql/.exec(String(data))![1]));
      child.on('close', () => reject(new Error(`The server did not start:\n${this.log.slice(-3000)}`)));
    });
  }

  /** Resolves to the exit code. */
  async stop(signal: NodeJS.Signals = 'SIGTERM') {
    const child = this.#child;
    if (child && child.exitCode === null && child.signalCode === null) {
      child.kill(signal);
      await once(child, 'close');
    }
    return child?.exitCode;
  }

  async close() {
    await this.stop('SIGKILL');
    await this.#dropDatabase?.();
    rmSync(this.#directory, { recursive: true, force: true });
  }

  [Symbol.asyncDispose]() {
    return this.close();
  }

  request = async (query: string, variables?: object): Promise<{ data?: any; errors?: any[] }> => {
    const token = this.env.WRITE_TOKEN ?? this.env.READ_TOKEN;
    const response = await fetch(`${this.url}/graphql`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) },
      body: JSON.stringify({ query, variables }),
    });
    // Parsed here, so that under Jest the objects belong to the test's realm.
    return JSON.parse(await response.text());
  };

  graphql = async (query: string, variables?: object): Promise<any> => {
    const { data, errors } = await this.request(query, variables);
    if (!errors) return data;
    const details = errors[0].extensions?.code === 'INTERNAL_SERVER_ERROR' ? await this.#readLastError() : '';
    throw new Error(`${errors[0].extensions?.code}: ${errors[0].message}${details}`);
  };

  async #readLastError() {
    await new Promise((resolve) => setTimeout(resolve, 400));
    return `\n${this.log.split('\n').findLast((line) => line.includes('"err"'))}`;
  }
}

export function startServer(options?: ServerOptions) {
  return new TestServer().open(options);
}

export async function createDatabase(adminUrl: string) {
  const name = `corpuscope_test_${randomUUID().replaceAll('-', '')}`;
  const url = new URL(adminUrl);
  url.pathname = name;
  await runSql(adminUrl, `CREATE DATABASE ${name} TEMPLATE template0 ENCODING 'UTF8'`);
  return {
    url: url.href,
    drop: () => runSql(adminUrl, `DROP DATABASE IF EXISTS ${name} WITH (FORCE)`),
  };
}

export async function runSql(url: string, text: string, values?: unknown[]) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

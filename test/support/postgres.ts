// Helpers for tests that need the PostgreSQL server at TEST_DATABASE_URL.
import { readFileSync } from 'node:fs';
import { describe } from '@jest/globals';
import { createDatabase, runSql, startServer } from './server.ts';

const { TEST_DATABASE_URL } = process.env;

export const describeOnPostgres = TEST_DATABASE_URL ? describe : describe.skip;

/** A SQL script that creates a database as `version` stored it, in schema `public`. */
export function readReleasedDump(version = '0.1.0') {
  return readFileSync(new URL(`../fixtures/${version}/database.sql`, import.meta.url), 'utf8');
}

/** Creates a database that is dropped on disposal, after the servers started on it have been closed. */
export async function createTestDatabase() {
  const { url, drop } = await createDatabase(TEST_DATABASE_URL!);
  const resources = new AsyncDisposableStack();
  resources.defer(drop);
  return {
    url,
    name: new URL(url).pathname.slice(1),
    query: (text: string, values?: unknown[]) => runSql(url, text, values),
    startServer: async (env: Record<string, string> = {}) =>
      resources.use(await startServer({ env: { DATABASE_URL: url, ...env } })),
    [Symbol.asyncDispose]: () => resources.disposeAsync(),
  };
}

/** Returns `url` with other components, such as `port`, and with additional query parameters. */
export function modifyUrl(url: string, components: Partial<URL>, parameters: Record<string, string> = {}) {
  const modified = Object.assign(new URL(url), components);
  for (const [name, value] of Object.entries(parameters)) modified.searchParams.set(name, value);
  return modified.href;
}

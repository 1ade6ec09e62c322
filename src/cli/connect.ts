import { existsSync, readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { findServerUrl } from '../common/data-directory-lock.ts';
import { DataDirectoryLockedError, UserError } from '../common/errors.ts';
import { readSettings, type Settings } from '../common/settings.ts';
import { Client } from './client.ts';
import { printToStderr } from './terminal.ts';

export interface ConnectOptions {
  url?: string;
  token?: string;
}

interface Connection extends AsyncDisposable {
  client: Client;
}

const LOCK_RETRY_MS = 200;

/** Whether a server, a database or a non-empty data directory is configured. */
export function hasData({ url }: ConnectOptions): boolean {
  if (url) return true;
  const { databaseUrl, dataDir } = readSettings();
  return Boolean(databaseUrl) || (existsSync(dataDir) && readdirSync(dataDir).length > 0);
}

/**
 * Connects to the server at `options.url`, else to the server that has locked the data directory, else to a private
 * server that runs until the connection is disposed. Only with `create` may that create the data directory.
 */
export async function connectToServer(options: ConnectOptions, { create = false } = {}): Promise<Connection> {
  if (options.url) return connectToUrl(options.url, options.token);

  const settings = readSettings();
  const { dataDir, databaseUrl } = settings;
  if (!create && !hasData(options)) {
    const advice = 'Import a corpus first, or set DATA_DIR or --url.';
    throw new UserError('NOT_FOUND', `There is no data directory at ${dataDir}. ${advice}`);
  }

  const token = options.token || settings.writeToken || settings.readToken;
  for (let attempt = 0; ; attempt++) {
    const serverUrl = databaseUrl ? undefined : findServerUrl(dataDir);
    if (serverUrl) return connectToUrl(serverUrl, token);
    try {
      const { startPrivateServer } = await import('./private-server.ts');
      const connection = await startPrivateServer(settings);
      printDatabaseLocation(settings);
      return connection;
    } catch (error) {
      if (!(error instanceof DataDirectoryLockedError)) throw error;
      if (error.url) return connectToUrl(error.url, token);
      if (attempt === 0) printToStderr(`Waiting for another process to release the lock on ${dataDir}`);
      await sleep(LOCK_RETRY_MS);
    }
  }
}

export function printDatabaseLocation({ databaseUrl, dataDir }: Settings): void {
  printToStderr(databaseUrl ? 'Using the database of DATABASE_URL' : `Using the data directory ${dataDir}`);
}

function connectToUrl(url: string, token: string | undefined): Connection {
  const client = new Client(url, token);
  printToStderr(`Using the server at ${client.url}`);
  return { client, [Symbol.asyncDispose]: async () => {} };
}

// The in-process server that a command uses when no other server is running.
import { randomUUID } from 'node:crypto';
import { debuglog } from 'node:util';
import { type Logger, pino } from 'pino';
import type { Settings } from '../common/settings.ts';
import { startServer } from '../http/server.ts';
import { Client } from './client.ts';
import { printToStderr } from './terminal.ts';

/** Starts a server on a loopback port. Its random token keeps other local users out. */
export async function startPrivateServer(settings: Settings): Promise<{ client: Client } & AsyncDisposable> {
  const writeToken = randomUUID();
  // For a single command, copying a remote database into DuckDB would cost more than counting in place.
  const countEngine = settings.countEngine ?? (settings.databaseUrl ? 'postgres' : undefined);
  const server = await startServer(
    { ...settings, host: '127.0.0.1', port: 0, writeToken, readToken: undefined, countEngine },
    { private: true, log: createTerminalLog() },
  );
  return { client: new Client(server.url, writeToken), [Symbol.asyncDispose]: () => server.close() };
}

/** Creates a log that prints warnings and errors to standard error as plain text, each with its chain of causes. */
function createTerminalLog(): Logger {
  const logMethod = ([details, message]: unknown[]): void => {
    const error = (details as { err?: unknown }).err;
    const parts = [typeof details === 'string' ? details : String(message), ...listErrorMessages(error)];
    printToStderr(`server log: ${parts.join(': ')}`);
    debuglog('corpuscope')('%O', details);
  };
  return pino({ level: 'warn', hooks: { logMethod } });
}

function listErrorMessages(error: unknown): string[] {
  return error instanceof Error ? [error.message, ...listErrorMessages(error.cause)] : [];
}

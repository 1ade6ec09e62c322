import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { isIPv6, type AddressInfo } from 'node:net';
import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import type { Logger } from 'pino';
import { UserError } from '../common/errors.ts';
import { Runtime } from '../services/runtime/runtime.ts';
import { drainIndexUpgrades } from '../services/writes/index-upgrade.ts';
import type { Settings } from '../common/settings.ts';
import { checkAddress } from './access.ts';
import { lockDataDirectory } from '../common/data-directory-lock.ts';
import { createLog } from './log.ts';

export interface ServerOptions {
  /** Default: JSON lines on standard error, at LOG_LEVEL. */
  readonly log?: Logger;
  /** The server serves a single command, so its URL is not written to the data directory. */
  readonly private?: boolean;
  /** Loads the demo through the server's own routes. /readyz fails until it resolves. */
  readonly prepare?: (url: string) => Promise<void>;
}

export interface RunningServer {
  readonly url: string;
  /** Waits for the requests in flight to finish. */
  close(): Promise<void>;
}

/** Exceeds the idle timeout of common proxies and clients, so that they never reuse a connection that the server closed. */
const KEEP_ALIVE_MS = 65_000;

export async function startServer(settings: Settings, options: ServerOptions = {}): Promise<RunningServer> {
  checkAddress(settings);
  await using resources = new AsyncDisposableStack();
  const lock = settings.databaseUrl
    ? undefined
    : resources.adopt(lockDataDirectory(settings.dataDir), (acquired) => acquired.release());

  // The database starts in its own thread while the rest of the server loads. Loading blocks this thread, so it waits
  // one iteration for that thread to be created.
  const loadingApp = setImmediate().then(() => import('./app.ts'));
  // A failure is thrown below, once the runtime can be closed.
  loadingApp.catch(() => {});
  const runtime = await Runtime.open(settings, options.log ?? createLog(settings.logLevel));
  resources.defer(() => runtime.close());
  const { createApp } = await loadingApp;
  // If a private server cancelled a long re-index, every later command would start it again.
  resources.defer(() => drainIndexUpgrades(runtime, options.private ? 'finish' : 'cancel'));

  let isPrepared = false;
  const app = await createApp(runtime, settings, { hasDemo: Boolean(options.prepare), isPrepared: () => isPrepared });
  // Uploads have no overall timeout. STALLED_TIMEOUT_MS limits the time between chunks.
  const server = createServer({ requestTimeout: 0, headersTimeout: 60_000, keepAliveTimeout: KEEP_ALIVE_MS }, app);
  const drain = createDrainHandler(server);
  const url = await listen(server, settings);
  resources.defer(drain);

  await options.prepare?.(url);
  isPrepared = true;
  deferMajorCollections();
  if (!options.private) lock?.writeServerUrl(url);
  const ownedResources = resources.move();
  return { url, close: () => ownedResources.disposeAsync() };
}

/**
 * By default V8 starts a major collection whenever the heap is within the young generation's size of its next limit.
 * A small heap always is, so each new count table would cause one, at about as much CPU time as the count.
 */
function deferMajorCollections(): void {
  setFlagsFromString('--incremental-marking-soft-trigger=60');
  setFlagsFromString('--incremental-marking-hard-trigger=90');
}

async function listen(server: Server, { host, port }: Settings): Promise<string> {
  await once(server.listen(port, host), 'listening').catch((error: NodeJS.ErrnoException) => {
    const reason = error.code === 'EADDRINUSE' ? 'it is in use. Set PORT to a free port' : error.message;
    throw new UserError('UNAVAILABLE', `Cannot listen on port ${port} of ${host}: ${reason}.`);
  });
  const bound = server.address() as AddressInfo;
  const address = ['0.0.0.0', '::'].includes(bound.address) ? '127.0.0.1' : bound.address;
  return `http://${isIPv6(address) ? `[${address}]` : address}:${bound.port}`;
}

/** Returns a function that closes `server` once no request is in flight. `server.close` alone waits indefinitely for
 * connections that never send a request, which browsers open. */
function createDrainHandler(server: Server): () => Promise<void> {
  let inFlightCount = 0;
  server.prependListener('request', (_request, response) => {
    if (!server.listening) response.setHeader('Connection', 'close');
    inFlightCount++;
    response.on('close', () => inFlightCount--);
  });
  return async () => {
    using _closing = setInterval(() => inFlightCount === 0 && server.closeAllConnections(), 20);
    await server[Symbol.asyncDispose]();
  };
}

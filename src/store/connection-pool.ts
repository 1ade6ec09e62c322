// Pools of `pg` connections, with the session settings that all statements assume.
import type { Socket } from 'node:net';
import pg from 'pg';

const SESSION_SETTINGS = [
  // The planner estimates every array at ten rows, so it would sort where hashing is several times faster.
  'enable_sort = off',
  'jit = off',
  // The one ANALYZE needs only to learn that key hashes are distinct, for which a tenth of the default sample suffices.
  'default_statistics_target = 10',
  "work_mem = '64MB'",
  "bytea_output = 'hex'",
  // Prisma sends timestamps without an offset, and parses them as ISO 8601 in UTC.
  "TimeZone = 'UTC'",
  "DateStyle = 'ISO, MDY'",
  "default_transaction_isolation = 'read committed'",
  // A writer's connection is idle, and holds the lock, while it waits for a slow upload.
  'idle_session_timeout = 0',
  // Releases the lock of a writer whose machine has died within a minute.
  'tcp_keepalives_idle = 30',
  'tcp_keepalives_interval = 10',
  'tcp_keepalives_count = 3',
];
const CONNECT_TIMEOUT_MS = 10_000;
const CHECKOUT_TIMEOUT_MS = 30_000;
/** How long a statement may go without network traffic before its backend's state is checked. */
const LIVENESS_CHECK_MS = 3000;

/** A client that times out a connection attempt sooner than the pool times out a checkout. */
export class ServerClient extends pg.Client {
  /** Maintained by `pg`: false while a statement awaits its response. */
  declare readonly readyForQuery: boolean;

  constructor(config?: pg.ClientConfig) {
    super({ application_name: 'corpuscope', keepAlive: true, ...config, connectionTimeoutMillis: CONNECT_TIMEOUT_MS });
    // A broken connection also rejects its statement, if it has one.
    this.on('error', () => {});
  }
}

interface Backend {
  readonly pid: number;
  /** Distinguishes backends that have the same `pid`. */
  readonly startedAt: string;
}

export function createEmbeddedPool(stream: pg.PoolConfig['stream']): pg.Pool {
  const onConnect = (client: pg.ClientBase): Promise<unknown> => applySessionSettings(client, 'public');
  return createPool({ stream, user: 'postgres', database: 'postgres', ssl: false, max: 1, onConnect });
}

/** Creates pools for one schema of a PostgreSQL server, and closes connections that have stopped responding. */
export class ServerConnector {
  readonly schema: string;
  readonly #url: string;
  readonly #idleClients: Set<pg.Client> = new Set();

  constructor(url: string, schema: string) {
    this.#url = url;
    this.schema = schema;
  }

  createPool(maxConnections: number): pg.Pool {
    return createPool({
      Client: ServerClient,
      connectionString: this.#url,
      max: maxConnections,
      connectionTimeoutMillis: CHECKOUT_TIMEOUT_MS,
      onConnect: (client) => this.#initializeClient(client as ServerClient),
    })
      .on('acquire', (client) => this.#idleClients.delete(client as pg.Client))
      .on('release', (_error, client) => this.#idleClients.add(client as pg.Client))
      .on('remove', (client) => this.#idleClients.delete(client as pg.Client));
  }

  /** A network fault that silences one connection usually affects the idle ones too. The pools replace them. */
  closeIdleConnections(): void {
    for (const client of this.#idleClients) {
      client.connection.stream.destroy();
      // The socket reports its closing in a later event loop phase. Until then the pool would hand out the client.
      client.emit('error', new Error('Connection terminated: another connection stopped responding'));
    }
  }

  async #initializeClient(client: ServerClient): Promise<void> {
    const socket = client.connection.stream as Socket;
    let backend: Backend | undefined;
    socket.setTimeout(LIVENESS_CHECK_MS).on('timeout', () => void this.#checkLiveness(client, socket, backend));
    await applySessionSettings(client, this.schema);
    // Makes closing a connection cancel its statement. A server on Windows rejects this setting.
    await client.query('SET client_connection_check_interval = 200').catch(() => {});
    [backend] = await queryAsLoginRole<Backend>(
      client,
      `SELECT pid, extract(epoch FROM backend_start)::text AS "startedAt" FROM pg_stat_get_activity(pg_backend_pid())`,
    );
  }

  /** Closes `client` if it awaits a response that its backend is not computing. */
  async #checkLiveness(client: ServerClient, socket: Socket, backend: Backend | undefined): Promise<void> {
    const { bytesRead, bytesWritten } = socket;
    const isSilent = (): boolean =>
      !client.readyForQuery &&
      !socket.destroyed &&
      socket.bytesRead === bytesRead &&
      socket.bytesWritten === bytesWritten;
    if (!isSilent()) return;

    const probe = new ServerClient({ connectionString: this.#url, query_timeout: CONNECT_TIMEOUT_MS });
    const isActive = await isBackendActive(probe, backend);
    // A response that was sent just before the probe's may still be in transit.
    if (!isActive) await new Promise((resolve) => setTimeout(resolve, LIVENESS_CHECK_MS / 3));
    if (!isActive && isSilent()) {
      socket.destroy(new Error('Connection terminated: the database stopped responding'));
      this.closeIdleConnections();
      // The backend may never learn that its connection is closed, and would keep its locks.
      if (backend) await queryBackend(probe, backend, 'pg_terminate_backend(pid)').catch(() => {});
    }
    socket.setTimeout(LIVENESS_CHECK_MS);
    await probe.end();
  }
}

/** Resolves to true also if the server is reachable but cannot tell, as when it has no free connection slot. */
async function isBackendActive(probe: pg.Client, backend: Backend | undefined): Promise<boolean> {
  try {
    await probe.connect();
  } catch (error) {
    return error instanceof pg.DatabaseError;
  }
  if (!backend) return false;
  return queryBackend(probe, backend, "state NOT LIKE 'idle%' AND wait_event_type IS DISTINCT FROM 'Client'").catch(
    () => true,
  );
}

/** Evaluates a boolean SQL `expression` on the backend's row of `pg_stat_activity`. False if there is no such row. */
async function queryBackend(probe: pg.Client, { pid, startedAt }: Backend, expression: string): Promise<boolean> {
  const rows = await queryAsLoginRole<{ result: boolean | null }>(
    probe,
    `SELECT ${expression} AS result FROM pg_stat_activity
     WHERE pid = ${pid} AND extract(epoch FROM backend_start) = ${pg.escapeLiteral(startedAt)}`,
  );
  return rows.length > 0 && rows[0].result !== false;
}

/** PostgreSQL hides a backend's state from every role but its login role, which `ALTER ROLE … SET role` replaces. */
async function queryAsLoginRole<Row>(client: pg.Client, statement: string): Promise<Row[]> {
  const results = await client.query(`SET LOCAL ROLE NONE; ${statement}`);
  return [results].flat()[1].rows;
}

function createPool(config: pg.PoolConfig): pg.Pool {
  // A broken connection rejects its statement, if it has one, and the pool replaces it.
  return new pg.Pool({ ...config, idleTimeoutMillis: 0 })
    .on('error', () => {})
    .on('connect', (client) => client.on('error', () => {}));
}

function applySessionSettings(client: pg.ClientBase, schema: string): Promise<unknown> {
  const settings = [...SESSION_SETTINGS, `search_path = ${pg.escapeIdentifier(schema)}`];
  return client.query(settings.map((setting) => `SET ${setting}`).join(';'));
}

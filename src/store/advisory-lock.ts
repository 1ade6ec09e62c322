// The advisory lock that excludes the writers of other servers. It lasts as long as the session that took it.
import type { Query } from './database.ts';
import { raw, sql } from './sql.ts';

const WRITER_LOCK_CLASS = 0x636f7270;
const LOCK_NOT_AVAILABLE = '55P03';

export interface LockHolder {
  readonly pid: number;
  readonly clientAddress: string | null;
}

/** Waits for at most `timeoutMs`, a positive integer, and resolves to whether the lock was acquired. */
export async function acquireAdvisoryLock(query: Query, key: number, timeoutMs: number): Promise<boolean> {
  try {
    // One implicit transaction. The wait is exempt from the timeouts that are set for the role or database.
    // `transaction_timeout` exists from PostgreSQL 17.
    await query(
      raw(`
        SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = ${timeoutMs};
        SELECT set_config(name, '0', true) FROM pg_settings WHERE name = 'transaction_timeout';
        SELECT pg_advisory_lock(${WRITER_LOCK_CLASS}, (${key})::int)`),
    );
    return true;
  } catch (error) {
    if (((error as Error).cause as { code?: string } | undefined)?.code === LOCK_NOT_AVAILABLE) return false;
    throw error;
  }
}

export async function findLockHolder(query: Query, key: number): Promise<LockHolder | undefined> {
  const [holder] = await query<LockHolder>(sql`
    SELECT pid, host(client_addr) AS "clientAddress" FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'advisory' AND granted AND datname = current_database()
      AND classid = ${WRITER_LOCK_CLASS} AND objid = ${key >>> 0}`);
  return holder;
}

// PGlite runs no background process, so this module replaces autovacuum.
import type { Query } from '../database.ts';
import { raw, sql } from '../sql.ts';

/**
 * Applies autovacuum's thresholds for dead rows and transaction id wraparound. Plain VACUUM frees space for reuse,
 * but does not shrink files.
 */
export async function vacuumIfDue(query: Query): Promise<void> {
  await query(sql`SELECT pg_stat_force_next_flush()`);
  const due = await query<{ name: string }>(sql`
    SELECT relid::regclass::text AS name FROM pg_stat_all_tables JOIN pg_class ON oid = relid
    WHERE n_dead_tup > 200 + 0.2 * n_live_tup OR age(relfrozenxid) > current_setting('autovacuum_freeze_max_age')::int`);
  for (const { name } of due) await query(sql`VACUUM (PROCESS_TOAST false, TRUNCATE false) ${raw(name)}`);
}

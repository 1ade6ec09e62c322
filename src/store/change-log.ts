// The change log: what changed between two revisions, their ancestry, and the read leases on superseded revisions.
import type { RevisionRef } from './catalog.ts';
import type { Database } from './database.ts';
import { runQuery, type ReadContext } from './read-context.ts';
import type { PositionList } from '../collections/position-list.ts';
import { toIntArray, sql, type Sql } from './sql.ts';

/** On a shared database, a superseded revision stays readable for this long unless a reader renews its lease. */
export const LEASE_SECONDS = 60;

/** The inputs of a count matrix. */
export interface CountDependencies {
  readonly groupings: readonly number[];
  readonly documents: boolean;
}

/**
 * Returns the positions at which `dependencies` changed after `revision`, up to `context.revision`. Returns undefined
 * if the log does not list them all, in which case the rows of `revision` may have been garbage-collected.
 */
export async function getChangedPositions(
  context: ReadContext,
  revision: number,
  dependencies: CountDependencies,
): Promise<PositionList | undefined> {
  const isRelevant = sql`(groupings && ${toIntArray(dependencies.groupings)} OR changed_documents AND ${dependencies.documents})`;
  const statement = (): Sql => sql`
    SELECT count(*)::int AS "entryCount", string_agg(positions, '') FILTER (WHERE ${isRelevant}) AS positions,
           bool_or(positions IS NULL AND ${isRelevant}) AS "hasUnlisted"
    FROM change WHERE corpus_id = ${context.corpus.id} AND revision > ${revision} AND revision <= ${context.revision}
      AND NOT rows_collected`;
  const [log] = await runQuery<{ entryCount: number; positions: Buffer | null; hasUnlisted: boolean }>(
    context,
    statement,
  );
  if (log.entryCount < context.revision - revision || log.hasUnlisted) return undefined;
  const sorted = new Int32Array(new Uint8Array(log.positions ?? []).buffer).sort();
  return sorted.filter((position, index) => position !== sorted[index - 1]);
}

/**
 * Whether `candidate` is the revision of `corpus` or a proven ancestor of it. The change log is linear, so it is enough
 * that both occur in it. False also if the entry for `candidate` has been deleted.
 */
export async function isAncestorRevision(
  database: Database,
  candidate: RevisionRef,
  corpus: RevisionRef & { readonly id: number },
): Promise<boolean> {
  if (candidate.revision >= corpus.revision) return candidate.revisionId === corpus.revisionId;
  const isLogged = ({ revision, revisionId }: RevisionRef): Sql => sql`EXISTS (
    SELECT FROM change WHERE corpus_id = ${corpus.id} AND revision = ${revision + 1} AND parent_revision_id = ${revisionId})`;
  const rows = await database.query(sql`
    SELECT FROM corpus
    WHERE id = ${corpus.id} AND ${isLogged(candidate)} AND (revision_id = ${corpus.revisionId} OR ${isLogged(corpus)})`);
  return rows.length > 0;
}

/** Extends the read lease on a revision by `LEASE_SECONDS`. Resolves to false if it has already expired. */
export async function renewRevisionLease(
  database: Database,
  { id: corpusId, revision, revisionId }: RevisionRef & { readonly id: number },
): Promise<boolean> {
  const current = await database.query(sql`SELECT FROM corpus WHERE id = ${corpusId} AND revision_id = ${revisionId}`);
  if (current.length > 0) return true;
  const renewed = await database.query(sql`
    UPDATE change SET keep_until = clock_timestamp() + make_interval(secs => ${LEASE_SECONDS})
    WHERE corpus_id = ${corpusId} AND revision = ${revision + 1} AND parent_revision_id = ${revisionId}
      AND keep_until > clock_timestamp() RETURNING revision`);
  return renewed.length > 0;
}

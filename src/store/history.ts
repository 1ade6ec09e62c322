// Reads the versions of groupings. save-history.ts writes them.
import { ALL_DOCUMENTS, type GroupingRecord, type RunRecord } from './catalog.ts';
import { runQuery, type ReadContext } from './read-context.ts';
import { sql, type Sql } from './sql.ts';

const MAX_ROWS_PER_STATEMENT = 5000;
/** A statement reads or writes one more version for as long as it has fewer bytes than this. */
export const MAX_BYTES_PER_STATEMENT = 4_000_000;

/** The attributes of a run that belong to its versions. */
export type VersionedRunAttributes = Omit<RunRecord, 'tags' | 'notes' | 'noiseCount'>;

/** What a version overwrote, apart from assignments. A part that it did not change is absent. */
export interface ReverseDelta {
  /** The corpus's `nextPosition` before the write. The documents from there on were added by it, or later. */
  readonly nextPosition: number;
  /** Set if there was no earlier version. */
  readonly isCreation?: true;
  /** Set if a run was replaced: its names by code. The assignments, `titles` and `run` are then complete. */
  readonly replacedNames?: readonly string[];
  readonly renamedCodes?: readonly (readonly [code: number, name: string])[];
  readonly titles?: readonly (readonly [group: string, title: string | null])[];
  readonly run?: VersionedRunAttributes;
}

export interface VersionSummary {
  readonly revision: number;
  readonly createdAt: Date;
  /** The name of the mutation that the write equals. */
  readonly operation: string;
  readonly changedDocumentCount: number;
  readonly changedTitleCount: number;
}

interface StoredDelta {
  readonly revision: number;
  /** Null if the version before it is no longer kept. */
  readonly delta: ReverseDelta | null;
  readonly assignments: Buffer | null;
}

/** Returns the `maxCount` newest versions older than `before`. `offset` is the number of those that are not older. */
export async function listVersions(
  context: ReadContext,
  grouping: GroupingRecord,
  before: number,
  maxCount: number,
): Promise<{ items: VersionSummary[]; offset: number; totalCount: number }> {
  const isVisible = buildVersionCondition(context, grouping);
  const [items, [counts]] = await Promise.all([
    runQuery<VersionSummary>(
      context,
      () => sql`
        SELECT revision, created_at AS "createdAt", operation,
               changed_document_count AS "changedDocumentCount", changed_title_count AS "changedTitleCount"
        FROM grouping_version WHERE ${isVisible} AND revision < ${before}::bigint ORDER BY revision DESC LIMIT ${maxCount}`,
    ),
    runQuery<{ offset: number; totalCount: number }>(
      context,
      () => sql`
        SELECT count(*)::int AS "totalCount", count(*) FILTER (WHERE revision >= ${before}::bigint)::int AS "offset"
        FROM grouping_version WHERE ${isVisible}`,
    ),
  ]);
  return { items, ...counts };
}

export async function findOldestVersion(context: ReadContext, grouping: GroupingRecord): Promise<number> {
  const [{ min }] = await runQuery<{ min: number | null }>(
    context,
    () => sql`SELECT min(revision) FROM grouping_version WHERE ${buildVersionCondition(context, grouping)}`,
  );
  return min ?? grouping.revision;
}

/**
 * Yields the deltas of the versions after `revision`, oldest first. No lease protects them: if a concurrent write
 * deletes any, the next one is null, or the last is not that of `grouping.revision`.
 */
export async function* readDeltas(
  context: ReadContext,
  grouping: GroupingRecord,
  revision: number,
): AsyncGenerator<StoredDelta[]> {
  for (let after = revision; after < grouping.revision;) {
    const buildStatement = (): Sql => sql`
      SELECT revision, delta, assignments FROM (
        SELECT revision, delta, assignments, sum(byte_count) OVER (ORDER BY revision) - byte_count AS preceding_bytes
        FROM grouping_version WHERE ${buildVersionCondition(context, grouping)} AND revision > ${after}
        ORDER BY revision LIMIT ${MAX_ROWS_PER_STATEMENT}
      ) versions WHERE preceding_bytes < ${MAX_BYTES_PER_STATEMENT} ORDER BY revision`;
    const rows = await runQuery<StoredDelta>(context, buildStatement);
    if (rows.length === 0) return;
    yield rows;
    after = rows.at(-1)!.revision;
  }
}

/** Returns undefined if the history does not reach back to `revision`. */
export async function findRevisionId(context: ReadContext, revision: number): Promise<string | undefined> {
  const row = await context.database.withPrisma((prisma) =>
    prisma.groupingVersion.findFirst({
      where: { corpusId: context.corpus.id, grouping: ALL_DOCUMENTS, revision },
      select: { revisionId: true },
    }),
  );
  return row?.revisionId;
}

function buildVersionCondition({ corpus }: ReadContext, { number, revision }: GroupingRecord): Sql {
  return sql`corpus_id = ${corpus.id} AND grouping = ${number} AND revision <= ${revision}`;
}

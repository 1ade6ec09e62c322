// Stores the versions that a write makes, and keeps a corpus's history within its limit.
import { ALL_DOCUMENTS, type CorpusRecord } from './catalog.ts';
import type { Prisma } from './generated/client.ts';
import { MAX_BYTES_PER_STATEMENT, type ReverseDelta, type VersionSummary } from './history.ts';
import { sql, toIntArray, type Sql } from './sql.ts';

/** The approximate size of a row without its delta, including its index entries. */
const ROW_BYTES = 160;
/** Pruning frees up to this much more than it must, so that few writes have to prune. */
const MAX_PRUNING_SLACK_BYTES = 500_000;

export interface NewVersion extends Omit<VersionSummary, 'revision' | 'createdAt'> {
  readonly grouping: number;
  readonly delta: ReverseDelta | null;
  readonly assignments: Buffer;
}

/** Every revision has this row, which records its id. */
const REVISION_ROW: NewVersion = {
  grouping: ALL_DOCUMENTS,
  operation: '',
  changedDocumentCount: 0,
  changedTitleCount: 0,
  delta: null,
  assignments: Buffer.alloc(0),
};

/** The rows that one write adds to the history. */
export class HistoryUpdate {
  /** What the rows add to the corpus's `historyBytes`. It is 0 if they alone exceed the limit, and lose their deltas. */
  readonly byteCount: number;
  readonly #rows: readonly (NewVersion & { readonly byteCount: number })[];
  readonly #maxBytes: number;

  constructor(versions: readonly NewVersion[], maxBytes: number) {
    const rows = [REVISION_ROW, ...versions].map((version) => ({
      ...version,
      byteCount: ROW_BYTES + Buffer.byteLength(JSON.stringify(version.delta)) + version.assignments.length,
    }));
    const byteCount = rows.reduce((sum, row) => sum + row.byteCount, 0);
    const { delta, assignments } = REVISION_ROW;
    this.byteCount = byteCount <= maxBytes ? byteCount : 0;
    this.#rows = this.byteCount > 0 ? rows : rows.map((row) => ({ ...row, delta, assignments, byteCount: 0 }));
    this.#maxBytes = maxBytes;
  }

  /** `corpus` is the stored row of the new revision, with `byteCount` added. Returns its final `historyBytes`. */
  async save(prisma: Prisma.TransactionClient, corpus: CorpusRecord, deletedGroupings: number[]): Promise<number> {
    await this.#insertRows(prisma, corpus);
    const historyBytes =
      deletedGroupings.length > 0 ? await deleteHistories(prisma, corpus.id, deletedGroupings) : corpus.historyBytes;
    if (this.byteCount === 0) return pruneHistory(prisma, corpus.id, corpus.revision);
    if (historyBytes <= this.#maxBytes) return historyBytes;
    const excessBytes =
      historyBytes - this.#maxBytes + Math.min(Math.floor(this.#maxBytes / 16), MAX_PRUNING_SLACK_BYTES);
    return pruneHistory(prisma, corpus.id, await findPruningHorizon(prisma, corpus, excessBytes));
  }

  /** A statement has two parameters for any number of rows: deleting one document makes a version of every grouping. */
  async #insertRows(prisma: Prisma.TransactionClient, { id, revision, revisionId }: CorpusRecord): Promise<void> {
    for (let index = 0; index < this.#rows.length;) {
      const records: object[] = [];
      const parts: Buffer[] = [];
      for (let start = 0, byteCount = 0; index < this.#rows.length && byteCount < MAX_BYTES_PER_STATEMENT; index++) {
        const { assignments, ...columns } = this.#rows[index];
        records.push({ ...columns, start, length: assignments.length });
        parts.push(assignments);
        start += assignments.length;
        byteCount += columns.byteCount;
      }
      await prisma.$executeRaw(sql`
        INSERT INTO grouping_version (corpus_id, revision, revision_id, created_at, grouping, operation,
          changed_document_count, changed_title_count, delta, assignments, byte_count)
        SELECT ${id}, ${revision}, ${revisionId}::uuid, now(), "grouping", operation, "changedDocumentCount",
          "changedTitleCount", delta, substring(${Buffer.concat(parts)}::bytea, start + 1, length), "byteCount"
        FROM jsonb_to_recordset(${JSON.stringify(records)}::jsonb) AS v("grouping" int, operation text,
          "changedDocumentCount" int, "changedTitleCount" int, delta jsonb, start int, length int, "byteCount" int)`);
    }
  }
}

function deleteHistories(prisma: Prisma.TransactionClient, corpusId: number, groupings: number[]): Promise<number> {
  return subtractFreedBytes(
    prisma,
    corpusId,
    sql`freed AS (
      DELETE FROM grouping_version WHERE corpus_id = ${corpusId} AND grouping = ANY(${toIntArray(groupings)})
      RETURNING byte_count)`,
  );
}

/** Returns the first revision up to which the history has `byteCount` bytes, and at most the previous revision. */
async function findPruningHorizon(
  prisma: Prisma.TransactionClient,
  { id, revision }: CorpusRecord,
  byteCount: number,
): Promise<number> {
  // Every revision has at least `ROW_BYTES`. Without this bound PGlite, which has no statistics, sorts the whole history.
  const maxRevision = sql`${Math.ceil(byteCount / ROW_BYTES)}::int + (
    SELECT min(revision) FROM grouping_version WHERE corpus_id = ${id} AND grouping = ${ALL_DOCUMENTS})`;
  const [horizon] = await prisma.$queryRaw<{ revision: number }[]>(sql`
    SELECT revision FROM (
      SELECT revision, sum(byte_count) OVER (ORDER BY revision) AS byte_count
      FROM grouping_version WHERE corpus_id = ${id} AND revision <= least(${maxRevision}, ${revision - 1}::int)
    ) totals WHERE byte_count >= ${byteCount}::bigint ORDER BY revision LIMIT 1`);
  return horizon?.revision ?? revision - 1;
}

/** Deletes the deltas up to `revision`. The version of each grouping that was current then remains, without one. */
function pruneHistory(prisma: Prisma.TransactionClient, corpusId: number, revision: number): Promise<number> {
  const isExpired = sql`corpus_id = ${corpusId} AND revision <= ${revision}`;
  const isLatest = sql`(grouping, revision) IN (SELECT "grouping", revision FROM freed)`;
  return subtractFreedBytes(
    prisma,
    corpusId,
    sql`freed AS (
      SELECT grouping, max(revision) AS revision, sum(byte_count) AS byte_count
      FROM grouping_version WHERE ${isExpired} GROUP BY "grouping"
    ), deleted AS (
      DELETE FROM grouping_version WHERE ${isExpired} AND NOT ${isLatest}
    ), emptied AS (
      UPDATE grouping_version SET delta = NULL, assignments = NULL, byte_count = 0
      WHERE ${isExpired} AND byte_count > 0 AND ${isLatest})`,
  );
}

/** Runs the common table expressions `expressions`, of which `freed` has the sizes, and returns the new total. */
async function subtractFreedBytes(
  prisma: Prisma.TransactionClient,
  corpusId: number,
  expressions: Sql,
): Promise<number> {
  const [{ total }] = await prisma.$queryRaw<{ total: number }[]>(sql`
    WITH ${expressions}
    UPDATE corpus SET history_bytes = history_bytes - (SELECT coalesce(sum(byte_count), 0) FROM freed)
    WHERE id = ${corpusId} RETURNING history_bytes AS total`);
  return total;
}

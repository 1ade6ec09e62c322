// Deletes rows that no reader can see: those of failed writes, superseded revisions and deleted corpora.
import type { RevisionRef } from './catalog.ts';
import type { Database, Query } from './database.ts';
import { BLOCK_SIZE, buildRowCondition } from './scan-batches.ts';
import { raw, sql, type Sql } from './sql.ts';
import { MAX_REVISION, type Staging } from './staging.ts';
import { VERSIONED_TABLES, type VersionedTable } from './versioned-tables.ts';

/** Incremental count updates read superseded codes and term vectors, so this much of them is retained. */
const RETENTION = { revisions: 1000, kilobytes: 16_000, kilobytesPerDocument: 0.1 };

/** How many entries of the change log are retained per corpus for ancestry checks. */
const ANCESTRY_REVISIONS = 10_000;

const CORPUS_TABLES = [...VERSIONED_TABLES, 'grouping_version'] as const;
type CorpusTable = (typeof CORPUS_TABLES)[number];

/** For each table, the column and range length by which a corpus's rows are split into statements. */
const BATCH_RANGES: Record<CorpusTable, readonly [column: string, length: number]> = {
  document: ['position', BLOCK_SIZE],
  term_vector: ['position', BLOCK_SIZE],
  assignment: ['grouping', 8],
  labels: ['grouping', 64],
  vocabulary: ['first_id', 1 << 20],
  grouping_version: ['revision', 5000],
};

interface Change {
  readonly revision: number;
  readonly blocks: readonly number[];
  readonly supersededKilobytes: number;
  readonly textsCollected: boolean;
  readonly isLeased: boolean;
}

export interface GarbageCollectionCandidate extends RevisionRef {
  readonly id: number;
  readonly name: string | null;
  readonly documentCount: number;
  readonly writerLockName: string | null;
}

export function findGarbageCollectionCandidates(database: Database): Promise<GarbageCollectionCandidate[]> {
  return database.withPrisma((prisma) =>
    prisma.corpus.findMany({
      where: { OR: [{ name: null }, { writerToken: { not: null } }, { changes: { some: { textsCollected: false } } }] },
      select: { id: true, name: true, revision: true, revisionId: true, documentCount: true, writerLockName: true },
    }),
  );
}

/** Undoes what any writer has staged for `staging.revision`. A corpus that was never published is deleted. */
export async function rollBackStagedRows(staging: Staging): Promise<void> {
  const { corpusId, revision } = staging;
  const query: Query = (statement) => staging.query(statement);
  for (const table of VERSIONED_TABLES) {
    for (const batch of await listBatchConditions(query, table, corpusId)) {
      await query(sql`DELETE FROM ${raw(table)} WHERE ${batch} AND since = ${revision}`);
      if (revision > 1) {
        await query(sql`UPDATE ${raw(table)} SET until = ${MAX_REVISION} WHERE ${batch} AND until = ${revision}`);
      }
    }
  }
  if (revision === 1) await query(sql`DELETE FROM corpus WHERE id = ${corpusId}`);
}

/**
 * `oldestInUse` is the oldest revision that any request reads. If it is undefined, as on a shared database, the leases
 * in the change log decide. Every step is idempotent, and none needs the write lock.
 */
export async function collectGarbage(
  query: Query,
  corpus: GarbageCollectionCandidate,
  oldestInUse: number | undefined,
): Promise<void> {
  const inCorpus = sql`corpus_id = ${corpus.id}`;
  const isUncollectedUpTo = (revision: number): Sql =>
    sql`${inCorpus} AND revision <= ${revision} AND NOT rows_collected`;
  const changes = await query<Change>(sql`
    SELECT revision, blocks, garbage AS "supersededKilobytes", texts_collected AS "textsCollected",
           keep_until > clock_timestamp() AS "isLeased"
    FROM change WHERE ${isUncollectedUpTo(corpus.revision)} ORDER BY revision`);
  const firstLeased = changes.find(({ isLeased }) => isLeased)?.revision ?? Infinity;
  const oldestReadable = Math.min(corpus.revision, oldestInUse ?? firstLeased - 1);
  if (corpus.name === null) return oldestReadable === corpus.revision ? deleteCorpusRows(query, corpus.id) : undefined;

  const deleteSuperseded = async (table: VersionedTable, upTo: number, from: readonly Change[]): Promise<void> => {
    for (const block of new Set(from.flatMap(({ blocks }) => blocks))) {
      const inBlock = buildRowCondition({ blocks: [block] });
      await query(sql`DELETE FROM ${raw(table)} WHERE ${inCorpus} AND ${inBlock} AND until <= ${upTo}`);
    }
  };
  const unleased = changes.filter(({ revision, textsCollected }) => revision <= oldestReadable && !textsCollected);
  if (unleased.length === 0) return;
  await deleteSuperseded('document', oldestReadable, unleased);

  const horizon = Math.min(oldestReadable, getRetentionHorizon(corpus, changes));
  const expired = changes.filter(({ revision }) => revision <= horizon);
  if (expired.length > 0) {
    // This comes first, so that no count is updated incrementally across these writes once their rows are missing.
    await query(sql`UPDATE change SET positions = NULL WHERE ${isUncollectedUpTo(horizon)}`);
    await deleteSuperseded('term_vector', horizon, expired);
    for (const table of ['assignment', 'labels', 'vocabulary']) {
      await query(sql`DELETE FROM ${raw(table)} WHERE ${inCorpus} AND until <= ${horizon}`);
    }
    await query(sql`UPDATE change SET rows_collected = true, blocks = '{}' WHERE ${isUncollectedUpTo(horizon)}`);
    await query(sql`
      DELETE FROM change WHERE ${inCorpus} AND revision <= ${Math.min(horizon, corpus.revision - ANCESTRY_REVISIONS)}`);
  }
  await query(sql`
    UPDATE change SET texts_collected = true WHERE ${inCorpus} AND revision <= ${oldestReadable} AND NOT texts_collected`);
}

/** Returns the oldest revision whose rows fit within `RETENTION`. */
function getRetentionHorizon(corpus: GarbageCollectionCandidate, changes: readonly Change[]): number {
  let capacity = RETENTION.kilobytes + RETENTION.kilobytesPerDocument * corpus.documentCount;
  const firstOverCapacity = changes.findLast(({ supersededKilobytes }) => (capacity -= supersededKilobytes) < 0);
  return Math.max(firstOverCapacity?.revision ?? 0, corpus.revision - RETENTION.revisions);
}

async function deleteCorpusRows(query: Query, corpusId: number): Promise<void> {
  for (const table of CORPUS_TABLES) {
    for (const batch of await listBatchConditions(query, table, corpusId)) {
      await query(sql`DELETE FROM ${raw(table)} WHERE ${batch}`);
    }
  }
  await query(sql`DELETE FROM stored_count WHERE corpus_id = ${corpusId}`);
  await query(sql`DELETE FROM corpus WHERE id = ${corpusId}`);
}

/** Returns conditions that together cover a corpus's rows in `table`, each small enough for one statement. */
async function listBatchConditions(query: Query, table: CorpusTable, corpusId: number): Promise<Sql[]> {
  const [columnName, length] = BATCH_RANGES[table];
  const column = raw(columnName);
  const [{ max }] = await query<{ max: number | null }>(sql`
    SELECT max(${column}) FROM ${raw(table)} WHERE corpus_id = ${corpusId}`);
  return Array.from(
    { length: max === null ? 0 : Math.floor(max / length) + 1 },
    (_, index) =>
      sql`corpus_id = ${corpusId} AND ${column} >= ${index * length} AND ${column} < ${(index + 1) * length}`,
  );
}

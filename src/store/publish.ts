import type { PositionList } from '../collections/position-list.ts';
import type { CatalogEntry, CorpusRecord } from './catalog.ts';
import { LEASE_SECONDS } from './change-log.ts';
import type { Database } from './database.ts';
import type { Prisma } from './generated/client.ts';
import { saveGroupings } from './save-groupings.ts';
import type { HistoryUpdate } from './save-history.ts';
import { sql } from './sql.ts';
import { createLockLostError, type Staging } from './staging.ts';

/** After an import of this many documents, the planner would use the statistics of a much smaller table. */
const ANALYZE_DOCUMENT_COUNT = 50_000;

export interface PublishedRevision extends CatalogEntry {
  readonly parentRevisionId: string;
}

/** Creates a corpus without a name. Readers cannot find it, and maintenance deletes it if it is never published. */
export function createDraftCorpus(
  database: Database,
  lockName: string,
  analyzer: unknown,
  analyzerVersion: number,
): Promise<CorpusRecord> {
  return database.withPrisma((prisma) =>
    prisma.corpus.create({
      data: {
        analyzer: analyzer as Prisma.InputJsonObject,
        analyzerVersion,
        createdAt: new Date(),
        blockPostings: [],
        writerToken: 'draft',
        writerLockName: lockName,
      },
      omit: { writerToken: true, writerLockName: true },
    }),
  );
}

/**
 * Makes the staged rows, the catalog entry `after` and `history` visible in one short transaction, under `staging.revisionId`.
 * `changedPositions` lists the documents that changed, or is undefined if there are too many to list.
 */
export async function publishRevision(
  staging: Staging,
  before: CatalogEntry,
  after: CatalogEntry,
  changedPositions: PositionList | undefined,
  history: HistoryUpdate,
): Promise<PublishedRevision> {
  if (after.corpus.documentCount - before.corpus.documentCount >= ANALYZE_DOCUMENT_COUNT) {
    await staging.enqueue(sql`ANALYZE document (key_hash)`);
  }
  await staging.flush();
  const { corpusId, revision, revisionId, parentRevisionId } = staging;
  const corpus = { ...after.corpus, revisionId, historyBytes: after.corpus.historyBytes + history.byteCount };
  const { id, analyzer, ...columns } = corpus;
  const oldGroupings = new Set(before.groupings);
  const changedNumbers = after.groupings
    .filter((grouping) => grouping.revision === revision && !oldGroupings.has(grouping))
    .map(({ number }) => number);
  const keptNumbers = new Set(after.groupings.map(({ number }) => number));
  const deletedNumbers = before.groupings.map(({ number }) => number).filter((number) => !keptNumbers.has(number));
  const positions = changedPositions
    ? Buffer.from(changedPositions.buffer, changedPositions.byteOffset, changedPositions.byteLength)
    : null;

  await staging.database.runTransaction(async (prisma) => {
    const { count } = await prisma.corpus.updateMany({
      where: { id, writerToken: staging.token },
      data: { ...columns, analyzer: analyzer as Prisma.InputJsonObject, writerToken: null, writerLockName: null },
    });
    if (count === 0) throw createLockLostError();
    await saveGroupings(prisma, corpusId, before.groupings, after.groupings);
    corpus.historyBytes = await history.save(prisma, corpus, deletedNumbers);
    await prisma.$executeRaw(sql`
      INSERT INTO change
        (corpus_id, revision, parent_revision_id, groupings, changed_documents, positions, blocks, garbage, keep_until)
      VALUES (${corpusId}, ${revision}, ${parentRevisionId}::uuid, ${changedNumbers}::int[],
        ${corpus.documentsRevision === revision}, ${positions}::bytea, ${[...staging.supersededBlocks]}::int[],
        ${Math.ceil(staging.supersededKilobytes)}, clock_timestamp() + make_interval(secs => ${LEASE_SECONDS}))`);
  });
  return { corpus, groupings: after.groupings, parentRevisionId };
}

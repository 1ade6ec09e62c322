// Writes the catalog rows of label schemes and clustering runs.
import { isDeepStrictEqual } from 'node:util';
import type { GroupingRecord } from './catalog.ts';
import { Prisma } from './generated/client.ts';
import { sql, toIntArray, type Sql } from './sql.ts';

/**
 * Changes a corpus's stored groupings from `before` to `after`. A record that is the same object in both is skipped.
 * Deleting one document changes the counts of every run, so changes to counts alone are applied in bulk.
 */
export async function saveGroupings(
  prisma: Prisma.TransactionClient,
  corpusId: number,
  before: readonly GroupingRecord[],
  after: readonly GroupingRecord[],
): Promise<void> {
  const obsoleteByNumber = new Map(before.map((grouping) => [grouping.number, grouping]));
  const recounted: GroupingRecord[] = [];
  const inserted: GroupingRecord[] = [];
  for (const grouping of after) {
    const old = obsoleteByNumber.get(grouping.number);
    if (old === grouping || (old && isDeepStrictEqual(omitCounts(old), omitCounts(grouping)))) {
      obsoleteByNumber.delete(grouping.number);
      if (old !== grouping) recounted.push(grouping);
    } else {
      inserted.push(grouping);
    }
  }
  if (obsoleteByNumber.size > 0) {
    await prisma.grouping.deleteMany({ where: { corpusId, number: { in: [...obsoleteByNumber.keys()] } } });
  }
  if (inserted.length > 0) await createGroupings(prisma, corpusId, inserted);
  if (recounted.length > 0) await updateCounts(prisma, corpusId, recounted);
}

/** Zeroes the fields that `updateCounts` writes. */
function omitCounts(grouping: GroupingRecord): GroupingRecord {
  const run = grouping.run && { ...grouping.run, noiseCount: 0 };
  return { ...grouping, revision: 0, documentCount: 0, groupCount: 0, codeCount: 0, run };
}

async function updateCounts(
  prisma: Prisma.TransactionClient,
  corpusId: number,
  groupings: readonly GroupingRecord[],
): Promise<void> {
  const toColumn = (getValue: (grouping: GroupingRecord) => number): Sql => toIntArray(groupings.map(getValue));
  await prisma.$executeRaw(sql`
    WITH counts (number, revision, document_count, group_count, code_count, noise_count) AS (
      SELECT * FROM unnest(
        ${toColumn(({ number }) => number)}, ${toColumn(({ revision }) => revision)},
        ${toColumn(({ documentCount }) => documentCount)}, ${toColumn(({ groupCount }) => groupCount)},
        ${toColumn(({ codeCount }) => codeCount)}, ${toColumn(({ run }) => run?.noiseCount ?? 0)})
    ), runs AS (
      UPDATE clustering_run r SET noise_count = c.noise_count FROM counts c
      WHERE r.corpus_id = ${corpusId} AND r.number = c.number AND r.noise_count <> c.noise_count
    )
    UPDATE "grouping" g
    SET revision = c.revision, document_count = c.document_count, group_count = c.group_count, code_count = c.code_count
    FROM counts c WHERE g.corpus_id = ${corpusId} AND g.number = c.number`);
}

async function createGroupings(
  prisma: Prisma.TransactionClient,
  corpusId: number,
  groupings: readonly GroupingRecord[],
): Promise<void> {
  const rows: Prisma.GroupingCreateManyInput[] = [];
  const schemes: Prisma.LabelSchemeCreateManyInput[] = [];
  const runs: Prisma.ClusteringRunCreateManyInput[] = [];
  for (const { run, isMultiLabel, isFromRun, source, ...grouping } of groupings) {
    const key = { corpusId, number: grouping.number };
    rows.push({ ...grouping, corpusId });
    if (run) {
      const json = { params: toJsonColumn(run.params), metrics: toJsonColumn(run.metrics) };
      runs.push({ ...key, ...run, ...json, tags: [...run.tags] });
    } else {
      schemes.push({ ...key, isMultiLabel, isFromRun, source: toJsonColumn(source) });
    }
  }
  await prisma.grouping.createMany({ data: rows });
  if (schemes.length > 0) await prisma.labelScheme.createMany({ data: schemes });
  if (runs.length > 0) await prisma.clusteringRun.createMany({ data: runs });
}

function toJsonColumn(value: object | null | undefined): Prisma.InputJsonObject | typeof Prisma.DbNull {
  return (value as Prisma.InputJsonObject | null | undefined) ?? Prisma.DbNull;
}

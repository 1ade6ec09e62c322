// Queries on the metadata of documents. They run in PostgreSQL, whichever engine counts.
import type { PositionList } from '../collections/position-list.ts';
import { isIsoDateTime, ISO_DATE_TIME_PATTERN } from '../common/iso-date-time.ts';
import { buildVisibilityCondition, planScanBatches, scanBatches, type ReadContext } from './read-context.ts';
import { buildRowCondition, type ScanBatch } from './scan-batches.ts';
import { join, readInts, sql, toTextArray, type Sql } from './sql.ts';

export interface MetadataTest {
  readonly field: string;
  readonly oneOf?: readonly unknown[];
  readonly atLeast?: string | number;
  readonly below?: string | number;
}

/** In the order that breaks ties. */
const METADATA_TYPES = ['STRING', 'NUMBER', 'BOOLEAN', 'DATE_TIME', 'LIST', 'OBJECT'] as const;
type MetadataType = (typeof METADATA_TYPES)[number];

export interface MetadataField {
  readonly name: string;
  /** The type of most of its values. */
  readonly type: MetadataType;
  readonly documentCount: number;
}

export type MetadataValueKind = 'any' | 'notNull' | 'number' | 'string' | 'dateTime';

/** The cost of testing one document, in the units of `CostFunction`. */
const TEST_COST = 25;
const MAX_EXAMPLE_LENGTH = 80;
/** Matches an ISO 8601 date and time that has an offset. */
const UTC_OFFSET_PATTERN = ':.*[Zz+-]';

/** Returns the positions in `within` of the documents that pass all `tests`. */
export async function selectPositionsByMetadata(
  context: ReadContext,
  tests: readonly MetadataTest[],
  within?: PositionList,
): Promise<PositionList> {
  const conditions = join(tests.flatMap(buildTestConditions), ' AND ');
  const buildStatement = (batch: ScanBatch): Sql =>
    sql`SELECT string_agg(int4send(position), '') AS packed FROM ${buildSource(context, batch)} AND ${conditions}`;
  const batches = planScanBatches(context, within, () => TEST_COST * tests.length);
  const parts: Buffer[] = [];
  for await (const [{ packed }] of scanBatches<{ packed: Buffer | null }>(context, batches, buildStatement)) {
    if (packed) parts.push(packed);
  }
  return readInts(Buffer.concat(parts)).sort();
}

/** Returns the start of the JSON text of some value of `field` that is of `kind`. Stops at the first batch that has one. */
export async function findMetadataValue(
  context: ReadContext,
  field: string,
  kind: MetadataValueKind,
): Promise<string | undefined> {
  const value = sql`(metadata -> ${field}::text)`;
  const condition = {
    any: sql`${value} IS NOT NULL`,
    notNull: sql`jsonb_typeof(${value}) <> 'null'`,
    number: sql`jsonb_typeof(${value}) = 'number'`,
    string: sql`jsonb_typeof(${value}) = 'string'`,
    dateTime: sql`(metadata ->> ${field}::text) ~ ${ISO_DATE_TIME_PATTERN}`,
  }[kind];
  const buildStatement = (batch: ScanBatch): Sql => sql`
    SELECT left(${value}::text, ${MAX_EXAMPLE_LENGTH}::int) AS json FROM ${buildSource(context, batch)} AND ${condition} LIMIT 1`;
  const batches = planScanBatches(context, undefined, () => TEST_COST);
  for (const batch of batches) {
    for await (const [row] of scanBatches<{ json: string } | undefined>(context, [batch], buildStatement)) {
      if (row) return row.json;
    }
  }
  return undefined;
}

/** Returns each field that has a value other than null, in no particular order. */
export async function countMetadataValues(context: ReadContext): Promise<MetadataField[]> {
  const buildStatement = (batch: ScanBatch): Sql => sql`
    SELECT name, type, count(*)::int AS count
    FROM (SELECT e.key AS name,
            CASE jsonb_typeof(e.value)
              WHEN 'string' THEN CASE WHEN e.value #>> '{}' ~ ${ISO_DATE_TIME_PATTERN} THEN 'DATE_TIME' ELSE 'STRING' END
              WHEN 'array' THEN 'LIST'
              ELSE upper(jsonb_typeof(e.value))
            END AS type
          FROM (SELECT metadata FROM ${buildSource(context, batch)}) d, jsonb_each(d.metadata) e) x
    WHERE type <> 'NULL' GROUP BY name, type`;
  const batches = planScanBatches(context, undefined, () => 4 * TEST_COST);
  const typeCountsByName = new Map<string, number[]>();
  for await (const rows of scanBatches<{ name: string; type: MetadataType; count: number }>(
    context,
    batches,
    buildStatement,
  )) {
    for (const { name, type, count } of rows) {
      typeCountsByName.getOrInsertComputed(name, () => METADATA_TYPES.map(() => 0))[METADATA_TYPES.indexOf(type)] +=
        count;
    }
  }
  return Array.from(typeCountsByName, ([name, counts]) => ({
    name,
    type: METADATA_TYPES[counts.indexOf(Math.max(...counts))],
    documentCount: counts.reduce((sum, count) => sum + count),
  }));
}

function buildSource(context: ReadContext, batch: ScanBatch): Sql {
  return sql`document WHERE ${buildVisibilityCondition(context)} AND ${buildRowCondition(batch)}`;
}

function buildTestConditions({ field, oneOf, atLeast, below }: MetadataTest): Sql[] {
  const value = sql`(metadata -> ${field}::text)`;
  const text = sql`(metadata ->> ${field}::text)`;
  const instant = sql`CASE WHEN ${text} ~ ${ISO_DATE_TIME_PATTERN} THEN ${buildInstant(text)} END`;
  const buildComparison = (operator: Sql, bound: string | number): Sql => {
    if (typeof bound === 'number') {
      return sql`jsonb_typeof(${value}) = 'number' AND ${value} ${operator} ${JSON.stringify(bound)}::jsonb`;
    }
    if (isIsoDateTime(bound)) return sql`${instant} ${operator} ${toUtcText(bound)}::timestamptz`;
    return sql`jsonb_typeof(${value}) = 'string' AND ${text} COLLATE "C" ${operator} ${bound}::text`;
  };

  const conditions = [sql`${value} IS NOT NULL`];
  if (oneOf) {
    const isEqual = sql`${value} = ANY(${toTextArray(oneOf.map((option) => JSON.stringify(option)))}::jsonb[])`;
    const dates = oneOf.filter((option) => typeof option === 'string').filter(isIsoDateTime);
    const isSameInstant = sql`${instant} = ANY(${toTextArray(dates.map(toUtcText))}::timestamptz[])`;
    conditions.push(dates.length > 0 ? sql`(${isEqual} OR ${isSameInstant})` : isEqual);
  }
  if (atLeast !== undefined) conditions.push(buildComparison(sql`>=`, atLeast));
  if (below !== undefined) conditions.push(buildComparison(sql`<`, below));
  return conditions;
}

/** Does not depend on the session's time zone, which Citus does not pass to its workers. */
function buildInstant(isoText: Sql): Sql {
  const text = sql`translate(${isoText}, ',', '.')`;
  return sql`CASE WHEN ${text} ~ ${UTC_OFFSET_PATTERN} THEN ${text}::timestamptz ELSE ${text}::timestamp AT TIME ZONE 'UTC' END`;
}

function toUtcText(isoText: string): string {
  return isoText.replace(',', '.') + (new RegExp(UTC_OFFSET_PATTERN).test(isoText) ? '' : ' UTC');
}

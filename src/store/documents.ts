// Reads and stages the rows of the document table.
import { crc32 } from 'node:zlib';
import type { PositionList } from '../collections/position-list.ts';
import type { JsonObject } from './catalog.ts';
import { buildVisibilityCondition, planScanBatches, runQuery, scanBatches, type ReadContext } from './read-context.ts';
import {
  BLOCK_SIZE,
  buildRowCondition,
  createPostingCostFunction,
  getBlockIndex,
  getBlockIndexes,
  type ScanBatch,
} from './scan-batches.ts';
import { join, raw, readInts, sql, toIntArray, toTextArray, type Sql } from './sql.ts';
import type { Staging } from './staging.ts';

export interface DocumentRecord {
  readonly position: number;
  readonly key: string;
  readonly text: string;
  readonly metadata: JsonObject | null;
}

export interface DocumentRow extends Omit<DocumentRecord, 'metadata'> {
  readonly metadataJson: string | null;
}

export type DocumentColumn = 'key' | 'text' | 'metadata';

const KEYS_PER_STATEMENT = 10_000;
const SUPERSEDED_ROWS_PER_STATEMENT = 2000;
/** The cost of returning one row, in the units of `CostFunction`. */
const ROW_COST = 50;
const MAX_STATEMENT_BYTES = 16 * 2 ** 20;
/** A row of up to this size never needs a second statement. */
const MIN_INLINE_BYTES = 2048;

/**
 * Upper bounds on the size of each column that PostgreSQL computes without decompressing it. The uncompressed size of
 * `jsonb` is not available, so its stored size is multiplied by the highest ratio of the compression method.
 */
const COLUMN_BYTES: Record<DocumentColumn, string> = {
  key: 'octet_length(key)',
  text: 'octet_length(text)',
  metadata: `coalesce(pg_column_size(metadata), 0)::float8
    * CASE pg_column_compression(metadata) WHEN 'pglz' THEN 90 WHEN 'lz4' THEN 255 ELSE 1 END`,
};

/** Yields `columns` of the documents in `within`, in corpus order, in batches of bounded size in bytes. */
export function readDocuments<Column extends DocumentColumn>(
  context: ReadContext,
  columns: readonly Column[],
  within?: PositionList,
): AsyncGenerator<Pick<DocumentRecord, Column | 'position'>[]> {
  return scanDocuments(context, new Map(columns.map((column) => [column, raw(column)])), within);
}

/** Like `readDocuments` for the first `maxLength` code points of each text. */
export function readTextPrefixes(
  context: ReadContext,
  maxLength: number,
  within: PositionList,
): AsyncGenerator<Pick<DocumentRecord, 'position' | 'text'>[]> {
  const expression = sql`CASE WHEN octet_length(text) <= ${maxLength}::int THEN text ELSE substr(text, 1, ${maxLength}::int) END`;
  return scanDocuments(context, new Map([['text', expression]]), within);
}

/** Like `readDocuments` for the metadata of all documents, reduced to `field`. A missing field reads as null. */
export function readMetadataField(
  context: ReadContext,
  field: string,
): AsyncGenerator<Pick<DocumentRecord, 'position' | 'metadata'>[]> {
  const expression = sql`jsonb_build_object(${field}::text, metadata -> ${field}::text)`;
  return scanDocuments(context, new Map([['metadata', expression]]), undefined);
}

/** Yields every key with its position. */
export async function* readKeys(context: ReadContext): AsyncGenerator<{ keys: string[]; positions: Int32Array }> {
  const buildStatement = (batch: ScanBatch): Sql => sql`
    SELECT array_to_json(array_agg(key ORDER BY position)) AS keys,
           string_agg(int4send(position), '' ORDER BY position) AS positions
    FROM document WHERE ${buildVisibilityCondition(context)} AND ${buildRowCondition(batch)}`;
  const batches = planScanBatches(context, undefined, () => 20);
  for await (const [row] of scanBatches<{ keys: string[] | null; positions: Buffer | null }>(
    context,
    batches,
    buildStatement,
  )) {
    yield { keys: row.keys ?? [], positions: readInts(row.positions) };
  }
}

/** Returns the positions of those `keys` that the corpus has. It may also contain other keys with the same hash. */
export async function findKeys(context: ReadContext, keys: readonly string[]): Promise<Map<string, number>> {
  const positionsByKey = new Map<string, number>();
  for (let start = 0; start < keys.length; start += KEYS_PER_STATEMENT) {
    const hashes = keys.slice(start, start + KEYS_PER_STATEMENT).map((key) => hashKey(context.corpus.id, key));
    // IS TRUE keeps the planner from using the primary key, which looks cheap for a corpus without statistics.
    const buildStatement = (): Sql => sql`
      SELECT key, position FROM document WHERE key_hash = ANY(${toIntArray(hashes)}) AND (${buildVisibilityCondition(context)}) IS TRUE`;
    const rows = await runQuery<{ key: string; position: number }>(context, buildStatement, ROW_COST * hashes.length);
    for (const { key, position } of rows) positionsByKey.set(key, position);
  }
  return positionsByKey;
}

export async function stageDocuments(staging: Staging, rows: readonly DocumentRow[]): Promise<void> {
  const { corpusId, revision } = staging;
  await staging.enqueue(sql`
    INSERT INTO document (corpus_id, since, position, block, key_hash, key, text, metadata)
    SELECT ${corpusId}, ${revision},
      unnest(${toIntArray(rows.map(({ position }) => position))}),
      unnest(${toIntArray(rows.map(({ position }) => getBlockIndex(position)))}),
      unnest(${toIntArray(rows.map(({ key }) => hashKey(corpusId, key)))}),
      unnest(${toTextArray(rows.map(({ key }) => key))}),
      unnest(${toTextArray(rows.map(({ text }) => text))}),
      unnest(${toTextArray(rows.map(({ metadataJson }) => metadataJson))})::jsonb`);
}

/** Changes the key of a document that this write has staged. */
export async function rekeyDocument(staging: Staging, position: number, key: string): Promise<void> {
  await staging.enqueue(sql`
    UPDATE document SET key = ${key}, key_hash = ${hashKey(staging.corpusId, key)}
    WHERE corpus_id = ${staging.corpusId} AND position = ${position} AND block = ${getBlockIndex(position)}
      AND since = ${staging.revision}`);
}

export async function supersedeRows(
  staging: Staging,
  table: 'document' | 'term_vector',
  positions: PositionList,
): Promise<void> {
  for (let start = 0; start < positions.length; start += SUPERSEDED_ROWS_PER_STATEMENT) {
    const batch = positions.subarray(start, start + SUPERSEDED_ROWS_PER_STATEMENT);
    const blocks = getBlockIndexes(batch);
    for (const block of blocks) staging.supersededBlocks.add(block);
    await staging.supersede(table, buildRowCondition({ blocks, positions: batch }), batch.length);
  }
}

/**
 * The statement for a scan batch returns each row whose size is within its fraction of `MAX_STATEMENT_BYTES`. For a
 * larger row it returns only the size, as `deferredBytes`, and a later statement reads the values.
 */
async function* scanDocuments<Row extends { position: number }>(
  context: ReadContext,
  expressions: ReadonlyMap<DocumentColumn, Sql>,
  within: PositionList | undefined,
): AsyncGenerator<Row[]> {
  const rowBytes = raw(Array.from(expressions.keys(), (column) => COLUMN_BYTES[column]).join(' + '));
  const buildSelect = (batch: Omit<ScanBatch, 'work'>, maxRowBytes: number): Sql => {
    const isInline = sql`${rowBytes} <= ${maxRowBytes}::float8`;
    const values = Array.from(
      expressions,
      ([column, value]) => sql`CASE WHEN ${isInline} THEN ${value} END AS ${raw(column)}`,
    );
    return sql`
      SELECT position, ${join(values)}, CASE WHEN NOT ${isInline} THEN ${rowBytes} END AS "deferredBytes"
      FROM document WHERE ${buildVisibilityCondition(context)} AND ${buildRowCondition(batch)}`;
  };
  const buildScan = (batch: ScanBatch): Sql => {
    const rowCount =
      batch.positions?.length ?? Math.min(batch.blocks.length * BLOCK_SIZE, context.corpus.documentCount);
    return buildSelect(batch, Math.max(MIN_INLINE_BYTES, MAX_STATEMENT_BYTES / rowCount));
  };
  type ScannedRow = Row & { deferredBytes: number | null };
  const loadDeferredRows = async (rows: ScannedRow[], byteCount: number): Promise<Row[]> => {
    if (byteCount === 0) return rows;
    const positions = Int32Array.from(
      rows.filter(({ deferredBytes }) => deferredBytes),
      ({ position }) => position,
    );
    const buildStatement = (): Sql => buildSelect({ blocks: getBlockIndexes(positions), positions }, Number.MAX_VALUE);
    const loaded = new Map(
      (await runQuery<Row>(context, buildStatement, byteCount / 10)).map((row) => [row.position, row]),
    );
    return rows.map((row) => loaded.get(row.position) ?? row);
  };

  const getPostingCost = createPostingCostFunction(context.corpus, expressions.has('text') ? 2 : 0);
  const batches = planScanBatches(context, within, (block) => ROW_COST + getPostingCost(block));
  for await (const rows of scanBatches<ScannedRow>(context, batches, buildScan)) {
    let pending: ScannedRow[] = [];
    let pendingBytes = 0;
    for (const row of rows.sort((a, b) => a.position - b.position)) {
      if (row.deferredBytes && pendingBytes > 0 && pendingBytes + row.deferredBytes > MAX_STATEMENT_BYTES) {
        yield await loadDeferredRows(pending, pendingBytes);
        pending = [];
        pendingBytes = 0;
      }
      pending.push(row);
      pendingBytes += row.deferredBytes ?? 0;
    }
    yield await loadDeferredRows(pending, pendingBytes);
  }
}

function hashKey(corpusId: number, key: string): number {
  return crc32(key, corpusId) | 0;
}

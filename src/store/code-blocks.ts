// Stages blocks of codes.
import type { PositionList } from '../collections/position-list.ts';
import { BLOCK_KILOBYTES, BLOCKS_PER_STATEMENT, buildAddressCondition } from './assignments.ts';
import type { CodeBlock } from './counting/count-engine.ts';
import { BLOCK_SIZE, getBlockIndex } from './scan-batches.ts';
import { join, raw, readInts, sql, toIntArray, type Sql } from './sql.ts';
import { MAX_REVISION, type Staging } from './staging.ts';

/** Up to this many codes of a block are cleared by joining array slices, which is faster than unnesting the array. */
const MAX_SPLICED_OFFSETS = 32;
const MAX_SPLICED_BLOCKS_PER_STATEMENT = 250;
/** Each subscript of the stored array would decompress it again. `OFFSET 0` keeps this from being inlined. */
const DECOMPRESSED_CODES = raw(`(SELECT codes || '{}'::int[] AS codes OFFSET 0) decompressed`);

/** Called with the number of documents that lose `code` in `grouping`. It may be called repeatedly. */
type RemovalListener = (grouping: number, code: number, count: number) => void;

export interface StagedCodeBlock extends CodeBlock {
  /** Whether the block may have a stored row, which it supersedes. */
  readonly isStored: boolean;
}

export async function stageCodeBlocks(staging: Staging, blocks: readonly StagedCodeBlock[]): Promise<void> {
  const stored = blocks.filter(({ isStored }) => isStored);
  if (stored.length > 0) {
    await staging.supersede('assignment', buildAddressCondition(stored), stored.length * BLOCK_KILOBYTES);
  }
  const trimmed = blocks.map(({ grouping, block, codes }) => ({
    grouping,
    block,
    codes: codes.subarray(0, codes.findLastIndex((code) => code !== 0) + 1),
  }));
  const rows = trimmed.map(
    ({ grouping, block, codes }) =>
      sql`(${staging.corpusId}, ${staging.revision}, ${grouping}, ${block}, ${toIntArray(codes)})`,
  );
  await staging.enqueue(sql`INSERT INTO assignment (corpus_id, since, grouping, block, codes) VALUES ${join(rows)}`);
  await staging.countFeed?.addCodeBlocks(trimmed);
}

/** Stages code 0 for the sorted `positions` in all of `groupings`. The blocks are rewritten within the database. */
export async function stageCodeRemoval(
  staging: Staging,
  groupings: readonly number[],
  positions: PositionList,
  onRemoval: RemovalListener,
): Promise<void> {
  const { corpusId, revision } = staging;
  for (const [block, blockPositions] of Map.groupBy(positions, getBlockIndex)) {
    const offsets = blockPositions.map((position) => position % BLOCK_SIZE);
    const batchLength = offsets.length <= MAX_SPLICED_OFFSETS ? MAX_SPLICED_BLOCKS_PER_STATEMENT : BLOCKS_PER_STATEMENT;

    for (let first = 0; first < groupings.length; first += batchLength) {
      const buildCondition = (numbers: readonly number[]): Sql =>
        sql`block = ${block} AND grouping = ANY(${toIntArray(numbers)})`;
      const condition = buildCondition(groupings.slice(first, first + batchLength));
      const changed = await countRemovedCodes(staging, condition, offsets, onRemoval);
      if (changed.length === 0) continue;
      await staging.supersede('assignment', buildCondition(changed), changed.length * BLOCK_KILOBYTES);
      await staging.enqueue(sql`
        INSERT INTO assignment (corpus_id, since, grouping, block, codes)
        SELECT corpus_id, ${revision}, grouping, block, ${buildRemovalExpression(offsets)}
        FROM assignment WHERE corpus_id = ${corpusId} AND until = ${revision} AND ${buildCondition(changed)}`);
    }
  }
  await staging.countFeed?.deleteDocuments(positions);
}

/** Returns an expression for `codes` with 0 at the sorted `offsets`, which may lie past the end of the array. */
function buildRemovalExpression(offsets: readonly number[]): Sql {
  if (offsets.length > MAX_SPLICED_OFFSETS) {
    const mask = Buffer.alloc(BLOCK_SIZE, 1);
    for (const offset of offsets) mask[offset] = 0;
    return sql`ARRAY(
      SELECT code * get_byte(${mask}::bytea, i::int - 1) FROM unnest(codes) WITH ORDINALITY AS x(code, i) ORDER BY i)`;
  }
  const slices = [...offsets, BLOCK_SIZE].map(
    (end, index) => sql`codes[${(offsets[index - 1] ?? -1) + 2}::int : ${end}::int]`,
  );
  return sql`(SELECT ${join(slices, ' || 0 || ')} FROM ${DECOMPRESSED_CODES})`;
}

/** Counts the nonzero codes at `offsets` of each block that meets `condition`, and returns the groupings that have any. */
async function countRemovedCodes(
  staging: Staging,
  condition: Sql,
  offsets: readonly number[],
  onRemoval: RemovalListener,
): Promise<number[]> {
  // An aggregate for each row is faster than one GROUP BY on two columns.
  const rows = await staging.query<{ grouping: number; counts: Buffer | null }>(sql`
    SELECT grouping, (
      SELECT string_agg(int4send(code) || int4send(n::int), '') FROM (
        SELECT codes[o + 1] AS code, count(*) AS n FROM ${DECOMPRESSED_CODES}, unnest(${toIntArray(offsets)}) o GROUP BY 1
      ) z WHERE code > 0
    ) AS counts
    FROM assignment WHERE corpus_id = ${staging.corpusId} AND until = ${MAX_REVISION} AND ${condition}`);
  for (const { grouping, counts } of rows) {
    const words = readInts(counts);
    for (let index = 0; index < words.length; index += 2) onRemoval(grouping, words[index], words[index + 1]);
  }
  return rows.filter(({ counts }) => counts).map(({ grouping }) => grouping);
}

// A grouping's codes for each block of positions, and the labels that the codes represent.
import type { BlockAddress } from './counting/count-engine.ts';
import { runQuery, buildVisibilityCondition, type ReadContext } from './read-context.ts';
import { BLOCK_SIZE } from './scan-batches.ts';
import { toIntArray, join, readIntArray, sql, toTextArray, type Sql } from './sql.ts';
import type { Staging } from './staging.ts';

export type { BlockAddress };

export interface LabelBlock extends BlockAddress {
  readonly names: readonly string[];
  readonly sizes: readonly number[];
  readonly sets: readonly (readonly [code: number, labels: readonly number[]])[];
  readonly titles: readonly (readonly [code: number, title: string])[];
}

/** The maximum number of blocks in one call to a function of this module. */
export const BLOCKS_PER_STATEMENT = 48;
export const BLOCK_KILOBYTES = 8;

/** Returns `BLOCK_SIZE` codes for each address. A block that was never written reads as all 0. */
export async function readCodeBlocks(context: ReadContext, addresses: readonly BlockAddress[]): Promise<Int32Array[]> {
  const buildStatement = (): Sql => sql`
    SELECT grouping, block, array_send(codes) AS codes FROM assignment
    WHERE ${buildVisibilityCondition(context)} AND ${buildAddressCondition(addresses)}`;
  const rows = await runQuery<BlockAddress & { codes: Buffer }>(context, buildStatement, addresses.length * BLOCK_SIZE);
  const storedByAddress = new Map(rows.map((row) => [getAddressKey(row), row.codes]));
  return addresses.map((address) => {
    const codes = new Int32Array(BLOCK_SIZE);
    const stored = storedByAddress.get(getAddressKey(address));
    if (stored) codes.set(readIntArray(stored));
    return codes;
  });
}

/** Yields the codes of `grouping` in each of `blocks`, in that order. */
export async function* readGroupingBlocks(
  context: ReadContext,
  grouping: number,
  blocks: readonly number[],
): AsyncGenerator<[block: number, codes: Int32Array]> {
  for (let first = 0; first < blocks.length; first += BLOCKS_PER_STATEMENT) {
    const addresses = blocks.slice(first, first + BLOCKS_PER_STATEMENT).map((block) => ({ grouping, block }));
    for (const [index, codes] of (await readCodeBlocks(context, addresses)).entries())
      yield [blocks[first + index], codes];
  }
}

export async function* readLabelBlocks(
  context: ReadContext,
  grouping: number,
  codeCount: number,
): AsyncGenerator<LabelBlock> {
  for (let first = 0; first * BLOCK_SIZE < codeCount; first += BLOCKS_PER_STATEMENT) {
    const buildStatement = (): Sql => sql`
      SELECT grouping, block, array_to_json(names) AS names, array_to_json(sizes) AS sizes, sets, titles FROM labels
      WHERE ${buildVisibilityCondition(context)} AND grouping = ${grouping} AND block >= ${first} AND block < ${first + BLOCKS_PER_STATEMENT}
      ORDER BY block`;
    yield* await runQuery<LabelBlock>(context, buildStatement, codeCount);
  }
}

export async function stageLabelBlocks(
  staging: Staging,
  blocks: readonly LabelBlock[],
  replacedCount: number,
): Promise<void> {
  if (replacedCount > 0) await staging.supersede('labels', buildAddressCondition(blocks), replacedCount);
  const rows = blocks.map(
    ({ grouping, block, names, sizes, sets, titles }) => sql`
      (${staging.corpusId}, ${staging.revision}, ${grouping}, ${block}, ${toTextArray(names)}, ${toIntArray(sizes)},
       ${JSON.stringify(sets)}::jsonb, ${JSON.stringify(titles)}::jsonb)`,
  );
  await staging.enqueue(sql`
    INSERT INTO labels (corpus_id, since, grouping, block, names, sizes, sets, titles) VALUES ${join(rows)}`);
}

export async function supersedeGrouping(staging: Staging, grouping: number, documentCount: number): Promise<void> {
  await staging.supersede('assignment', sql`grouping = ${grouping}`, (documentCount / BLOCK_SIZE) * BLOCK_KILOBYTES);
  await staging.supersede('labels', sql`grouping = ${grouping}`, 1);
  await staging.countFeed?.supersedeGrouping(grouping);
}

function getAddressKey({ grouping, block }: BlockAddress): string {
  return `${grouping}:${block}`;
}

/** The first two conditions are redundant. They enable an index scan, and shard pruning on Citus. */
export function buildAddressCondition(addresses: readonly BlockAddress[]): Sql {
  const listDistinct = (field: keyof BlockAddress): Sql =>
    toIntArray([...new Set(addresses.map((address) => address[field]))]);
  return sql`grouping = ANY(${listDistinct('grouping')}) AND block = ANY(${listDistinct('block')})
    AND grouping::text || ':' || block::text = ANY(${toTextArray(addresses.map(getAddressKey))})`;
}

// Reads from PostgreSQL the rows that a copy lacks: those of another server's writes, or all of them for a rebuild.
import { BLOCKS_PER_STATEMENT, readCodeBlocks } from '../../assignments.ts';
import { ALL_DOCUMENTS, type CatalogEntry } from '../../catalog.ts';
import { getChangedPositions } from '../../change-log.ts';
import { buildVisibilityCondition, runQuery, type ReadContext } from '../../read-context.ts';
import { BLOCK_SIZE } from '../../scan-batches.ts';
import { sql, toIntArray, type Sql } from '../../sql.ts';
import { readTermVectors } from '../../term-index.ts';
import type { BlockAddress } from '../count-engine.ts';
import type { RevisionWriter } from './revision-writer.ts';

const GROUPINGS_PER_STATEMENT = 64;

/** Gives `writer` the rows of `entry` that were written after `baseRevision`, which is 0 or an ancestor of it. */
export async function copyChanges(
  context: ReadContext,
  { corpus, groupings }: CatalogEntry,
  baseRevision: number,
  writer: RevisionWriter,
): Promise<void> {
  const changed = groupings.filter(({ revision }) => revision > baseRevision).map(({ number }) => number);
  if (corpus.documentsRevision > baseRevision) {
    changed.unshift(ALL_DOCUMENTS);
    const dependencies = { groupings: [], documents: true };
    const positions = baseRevision > 0 ? await getChangedPositions(context, baseRevision, dependencies) : undefined;
    for await (const vectors of readTermVectors(context, positions, baseRevision)) await writer.addVectors(vectors);
  }
  for (let start = 0; start < changed.length; start += GROUPINGS_PER_STATEMENT) {
    const addresses = await listChangedBlocks(
      context,
      changed.slice(start, start + GROUPINGS_PER_STATEMENT),
      baseRevision,
    );
    for (let offset = 0; offset < addresses.length; offset += BLOCKS_PER_STATEMENT) {
      const batch = addresses.slice(offset, offset + BLOCKS_PER_STATEMENT);
      const codes = await readCodeBlocks(context, batch);
      await writer.addCodeBlocks(batch.map((address, index) => ({ ...address, codes: codes[index] })));
    }
  }
}

/** A block without a row counts as changed, because its row may have been superseded. It reads as all 0. */
async function listChangedBlocks(
  context: ReadContext,
  groupings: readonly number[],
  baseRevision: number,
): Promise<BlockAddress[]> {
  const buildStatement = (): Sql => sql`
    SELECT grouping, array_agg(block) AS blocks FROM assignment
    WHERE ${buildVisibilityCondition(context)} AND grouping = ANY(${toIntArray(groupings)}) AND since <= ${baseRevision}
    GROUP BY grouping`;
  const rows = await runQuery<{ grouping: number; blocks: number[] }>(context, buildStatement);
  const unchanged = new Map(rows.map(({ grouping, blocks }) => [grouping, new Set(blocks)]));
  const blocks = Array.from({ length: Math.ceil(context.corpus.nextPosition / BLOCK_SIZE) }, (_, block) => block);
  return groupings.flatMap((grouping) =>
    blocks.filter((block) => !unchanged.get(grouping)?.has(block)).map((block) => ({ grouping, block })),
  );
}

// Stages the change sets of any number of groupings in a few statements.
import { BLOCKS_PER_STATEMENT, readCodeBlocks, stageLabelBlocks, type LabelBlock } from '../../store/assignments.ts';
import { stageCodeBlocks, type StagedCodeBlock } from '../../store/code-blocks.ts';
import type { ReadContext } from '../../store/read-context.ts';
import { BLOCK_SIZE } from '../../store/scan-batches.ts';
import type { Staging } from '../../store/staging.ts';
import type { GroupingChangeSet } from './grouping-change-set.ts';

/**
 * Applies each patch to the stored blocks of `base`, stages the blocks that change, and updates the codebook's sizes.
 * `onChange` is called for each position whose stored code changes. With `blockIndexes`, other blocks are left pending.
 */
export async function stageAssignments(
  base: ReadContext,
  staging: Staging,
  changeSets: readonly GroupingChangeSet[],
  onChange: (position: number) => void,
  blockIndexes?: readonly number[],
): Promise<void> {
  const storedBlockCount = Math.ceil(base.corpus.nextPosition / BLOCK_SIZE);
  const patches = changeSets.values().flatMap((changeSet) =>
    changeSet.patch.takeBlocks(blockIndexes).map(([block, newCodes]) => {
      const isStored = !changeSet.isNew && block < storedBlockCount;
      return { grouping: changeSet.record.number, block, changeSet, newCodes, isStored };
    }),
  );

  for (const batch of toStatementBatches(patches)) {
    base.signal.throwIfAborted();
    const stored = batch.filter(({ isStored }) => isStored);
    const storedCodes = stored.length > 0 ? await readCodeBlocks(base, stored) : [];
    const blocks: StagedCodeBlock[] = [];
    for (const { grouping, block, changeSet, newCodes, isStored } of batch) {
      const codes = isStored ? storedCodes.shift()! : new Int32Array(BLOCK_SIZE);
      const hasChanged = changeSet.applyPatch(block, codes, newCodes, base.corpus.nextPosition, onChange);
      if (hasChanged) blocks.push({ grouping, block, codes, isStored });
    }
    if (blocks.length > 0) await stageCodeBlocks(staging, blocks);
  }
}

export async function stageCodebooks(staging: Staging, changeSets: readonly GroupingChangeSet[]): Promise<void> {
  const dirtyBlocks = changeSets
    .values()
    .flatMap((changeSet) => changeSet.dirtyCodebookBlocks.values().map((block) => ({ changeSet, block })));
  for (const batch of toStatementBatches(dirtyBlocks)) {
    const blocks = batch.map(({ changeSet, block }) => buildLabelBlock(changeSet, block));
    await stageLabelBlocks(staging, blocks, batch.filter(({ changeSet }) => !changeSet.isNew).length);
  }
}

export function* toStatementBatches<Item>(items: Iterable<Item>): Generator<Item[]> {
  let batch: Item[] = [];
  for (const item of items) {
    if (batch.push(item) < BLOCKS_PER_STATEMENT) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
}

function buildLabelBlock({ record, codebook }: GroupingChangeSet, block: number): LabelBlock {
  const start = block * BLOCK_SIZE;
  const end = Math.min(start + BLOCK_SIZE, codebook.names.length);
  const listEntries = <Value>(valuesByCode: Map<number, Value>): [number, Value][] => {
    const entries: [number, Value][] = [];
    for (let code = start; code < end; code++)
      if (valuesByCode.has(code)) entries.push([code, valuesByCode.get(code)!]);
    return entries;
  };
  return {
    grouping: record.number,
    block,
    names: codebook.names.slice(start, end),
    sizes: codebook.sizes.slice(start, end),
    sets: listEntries(codebook.sets),
    titles: listEntries(codebook.titles),
  };
}

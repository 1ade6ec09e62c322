// Stages the change sets of any number of groupings in a few statements.
import { BLOCKS_PER_STATEMENT, readCodeBlocks, stageLabelBlocks, type LabelBlock } from '../../store/assignments.ts';
import {
  countStagedChanges,
  stageCodeBlocks,
  type OffsetRange,
  type SizeListener,
  type StagedCodeBlock,
} from '../../store/code-blocks.ts';
import type { ReadContext } from '../../store/read-context.ts';
import { BLOCK_SIZE } from '../../store/scan-batches.ts';
import type { Staging } from '../../store/staging.ts';
import { UNCHANGED, type GroupingChangeSet } from './grouping-change-set.ts';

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
  const onSizeChange = createSizeListener(changeSets);
  const storedBlockCount = Math.ceil(base.corpus.nextPosition / BLOCK_SIZE);
  const patches = changeSets.values().flatMap((changeSet) =>
    changeSet.patch.takeBlocks(blockIndexes).map(([block, newCodes]) => {
      const isStored = !changeSet.isNew && block < storedBlockCount;
      return { grouping: changeSet.record.number, block, changeSet, newCodes, isStored };
    }),
  );

  let counting: Promise<void> | undefined;
  for (const batch of toStatementBatches(patches)) {
    base.signal.throwIfAborted();
    const stored = batch.filter(({ isStored }) => isStored);
    const storedCodes = stored.length > 0 ? await readCodeBlocks(base, stored) : [];
    const blocks: StagedCodeBlock[] = [];
    const range = { start: BLOCK_SIZE, end: 0 };
    for (const { grouping, block, changeSet, newCodes, isStored } of batch) {
      const codes = isStored ? storedCodes.shift()! : new Int32Array(BLOCK_SIZE);
      const changed = applyPatch(changeSet, block, codes, newCodes, onChange);
      if (!changed) continue;
      blocks.push({ grouping, block, codes, isStored });
      range.start = Math.min(range.start, changed.start);
      range.end = Math.max(range.end, changed.end);
    }
    if (blocks.length === 0) continue;
    await stageCodeBlocks(staging, blocks);
    // The database counts this batch while the next one is prepared.
    await counting;
    counting = countStagedChanges(staging, blocks, range, onSizeChange);
    counting.catch(() => {});
  }
  await counting;
}

/** Returns a listener that updates the sizes in the codebooks of `changeSets`. */
export function createSizeListener(changeSets: readonly GroupingChangeSet[]): SizeListener {
  const changeSetsByNumber = new Map(changeSets.map((changeSet) => [changeSet.record.number, changeSet]));
  return (grouping, code, delta) => changeSetsByNumber.get(grouping)!.addToSize(code, delta);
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

/** Copies `newCodes` into `codes`, and returns the range of the codes that changed, if any did. */
function applyPatch(
  changeSet: GroupingChangeSet,
  block: number,
  codes: Int32Array,
  newCodes: Int32Array,
  onChange: (position: number) => void,
): OffsetRange | undefined {
  let start = -1;
  let end = 0;
  let changedCount = 0;
  let removedCount = 0;
  for (let offset = 0; offset < BLOCK_SIZE; offset++) {
    const code = newCodes[offset];
    if (code === UNCHANGED || code === codes[offset]) continue;
    codes[offset] = code;
    if (start < 0) start = offset;
    end = offset + 1;
    if (code === 0) removedCount++;
    else changedCount++;
    // A new grouping has no cached counts to update.
    if (!changeSet.isNew) onChange(block * BLOCK_SIZE + offset);
  }
  changeSet.changedCount += changedCount;
  changeSet.removedCount += removedCount;
  return start < 0 ? undefined : { start, end };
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

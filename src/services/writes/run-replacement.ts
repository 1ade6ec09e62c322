// Replaces all assignments of a run, and carries its titles over.
import { sumCellsInSteps } from '../../collections/sparse-operations.ts';
import { allocateCells, getCount, type Cells } from '../../collections/sparse-table.ts';
import { GroupOverlap, NO_COUNTERPART } from '../../metrics/groupings/counterparts.ts';
import { readGroupingBlocks } from '../../store/assignments.ts';
import { BLOCK_SIZE, listBlockIndexes } from '../../store/scan-batches.ts';
import { compareCodePoints, compareNames } from '../name-ordering.ts';
import type { CorpusReader } from '../runtime/corpus-reader.ts';
import { runSteps } from '../runtime/run-steps.ts';
import { shouldYield, yieldToEventLoop } from '../runtime/scheduler.ts';
import type { GroupingChangeSet } from './grouping-change-set.ts';
import { hasSameAttributes } from './record-version.ts';
import type { WriteTransaction } from './write-transaction.ts';

/** What a person gave the replaced run, and the new one lacks. */
export interface ReplacementLosses {
  readonly droppedTitles: { readonly group: string; readonly title: string }[];
  readonly droppedParams: string[];
}

type BlockVisitor = (oldCodes: Int32Array, newCodes: Int32Array) => void;

const UNASSIGNED_BLOCK = new Int32Array(BLOCK_SIZE);

/** Stores a refit, whose patch must be complete. Each title moves to its cluster's counterpart by documents. */
export async function storeRefit(write: WriteTransaction, refit: GroupingChangeSet): Promise<ReplacementLosses> {
  const { record, codebook } = refit.previous!;
  const overlaps: Cells[] = [];
  const newSizes = new Int32Array(refit.codebook.names.length);
  const addOverlap: BlockVisitor = (oldCodes, newCodes) => {
    const cells = allocateCells(BLOCK_SIZE);
    for (let offset = 0; offset < BLOCK_SIZE; offset++) {
      if (newCodes[offset] <= 0) continue;
      newSizes[newCodes[offset]]++;
      cells.rows[offset] = oldCodes[offset];
      cells.columns[offset] = newCodes[offset];
      cells.counts[offset] = Math.sign(oldCodes[offset]);
    }
    overlaps.push(cells);
  };
  await compareWithReplaced(write.view, refit, codebook.titles.size > 0 ? addOverlap : undefined);
  const droppedTitles = await moveTitles(write.view.signal, refit, overlaps, newSizes);

  const run = refit.record.run!;
  const isIdentical = refit.changedCount + refit.removedCount === 0 && hasSameAttributes(record.run!, run);
  if (isIdentical) write.updateGrouping({ ...record, run: { ...run, noiseCount: record.run!.noiseCount } });
  else await write.replaceGrouping(refit);
  const droppedParams = Object.keys(record.run!.params ?? {}).filter((name) => !Object.hasOwn(run.params ?? {}, name));
  return { droppedTitles, droppedParams: droppedParams.sort(compareCodePoints) };
}

/** Records the codes of the run that `replacement` replaces, and counts the changes. Its patch must be complete. */
export async function compareWithReplaced(
  { store, corpus, signal }: CorpusReader,
  replacement: GroupingChangeSet,
  visitBlock?: BlockVisitor,
): Promise<void> {
  const { names } = replacement.previous!.codebook;
  const newCodesByName = new Map(replacement.codebook.names.map((name, code) => [name, code]));
  const codesOfSameName = Int32Array.from(names, (name) => newCodesByName.get(name) ?? -1);
  for await (const [block, oldCodes] of readGroupingBlocks(
    store,
    replacement.record.number,
    listBlockIndexes(corpus),
  )) {
    const newCodes = replacement.patch.blocks.get(block) ?? UNASSIGNED_BLOCK;
    for (let offset = 0; offset < BLOCK_SIZE; offset++) {
      const oldCode = oldCodes[offset];
      const newCode = Math.max(newCodes[offset], 0);
      if (oldCode !== 0) replacement.previousCodes.add(block * BLOCK_SIZE + offset, oldCode);
      if (codesOfSameName[oldCode] === newCode) continue;
      if (newCode === 0) replacement.removedCount++;
      else replacement.changedCount++;
    }
    visitBlock?.(oldCodes, newCodes);
    if (shouldYield()) await yieldToEventLoop(signal);
  }
}

/** Noise has no counterpart, and keeps its title only if it has exactly the same documents. */
async function moveTitles(
  signal: AbortSignal,
  refit: GroupingChangeSet,
  overlaps: readonly Cells[],
  newSizes: Int32Array,
): Promise<ReplacementLosses['droppedTitles']> {
  const { record, codebook } = refit.previous!;
  const { names, sizes, titles } = codebook;
  const table = await runSteps(signal, sumCellsInSteps(overlaps, names.length, newSizes.length));
  const noise = names.indexOf(record.run!.noise ?? '');
  const newNoise = refit.codebook.names.indexOf(refit.record.run!.noise ?? '');
  const newCodes = new GroupOverlap(table, { sizes, noise }, { sizes: newSizes, noise: newNoise }).matchByDocuments();
  if (noise > 0 && getCount(table, noise, newNoise) === Math.max(sizes[noise], newSizes[newNoise]))
    newCodes[noise] = newNoise;
  const droppedTitles = [];
  for (const [code, title] of titles) {
    if (newCodes[code] === NO_COUNTERPART) droppedTitles.push({ group: names[code], title });
    else refit.setTitle(newCodes[code], title);
  }
  return droppedTitles.sort((a, b) => compareNames(a.group, b.group));
}

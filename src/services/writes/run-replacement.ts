import { readCodeBlocks } from '../../store/assignments.ts';
import type { GroupingRecord } from '../../store/catalog.ts';
import { BLOCK_SIZE } from '../../store/scan-batches.ts';
import { loadCodebook } from '../groupings/load-codebook.ts';
import type { CorpusReader } from '../runtime/corpus-reader.ts';
import type { GroupingChangeSet } from './grouping-change-set.ts';
import { toStatementBatches } from './stage-groupings.ts';

export interface AssignmentChanges {
  /** The number of documents that got different groups. */
  readonly changed: number;
  /** The number of documents that lost all their groups. */
  readonly removed: number;
}

/** In the map from old to new codes, marks a cluster whose documents are now in several clusters. */
const SPLIT = -1;

/**
 * Compares the stored run `replaced` with `replacement`, whose patch must be complete. Each title is copied to the
 * new cluster that has exactly the same documents, whatever its name, if there is one.
 */
export async function reconcileReplacedRun(
  reader: CorpusReader,
  replaced: GroupingRecord,
  replacement: GroupingChangeSet,
): Promise<AssignmentChanges> {
  const { names, sizes, titles } = await loadCodebook(reader, replaced);
  const newNames = replacement.codebook.names;
  const newSizes = new Int32Array(newNames.length);
  const newCodesByOldCode: (number | undefined)[] = Array.from(names, () => undefined);
  const changes = { changed: 0, removed: 0 };
  const length = Math.ceil(reader.corpus.nextPosition / BLOCK_SIZE);
  const addresses = Array.from({ length }, (_, block) => ({ grouping: replaced.number, block }));

  for (const batch of toStatementBatches(addresses)) {
    for (const [index, oldCodes] of (await readCodeBlocks(reader.store, batch)).entries()) {
      const newCodes = replacement.patch.blocks.get(batch[index].block);
      for (let offset = 0; offset < BLOCK_SIZE; offset++) {
        const oldCode = oldCodes[offset];
        const newCode = Math.max(newCodes?.[offset] ?? 0, 0);
        newSizes[newCode]++;
        if ((newCodesByOldCode[oldCode] ??= newCode) !== newCode) newCodesByOldCode[oldCode] = SPLIT;
        if (names[oldCode] !== newNames[newCode]) changes[newCode === 0 ? 'removed' : 'changed']++;
      }
    }
  }
  for (const [oldCode, title] of titles) {
    const newCode = newCodesByOldCode[oldCode] ?? SPLIT;
    if (newCode > 0 && newSizes[newCode] === sizes[oldCode]) replacement.setTitle(newCode, title);
  }
  return changes;
}

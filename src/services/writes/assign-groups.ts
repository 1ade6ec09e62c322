// Assigns groups to documents, by key or in corpus order, in any number of groupings at once.
import { attachLineNumber, createBadInputError } from '../../common/errors.ts';
import { BLOCKS_PER_STATEMENT } from '../../store/assignments.ts';
import { BLOCK_SIZE, getBlockIndex } from '../../store/scan-batches.ts';
import { Filter, getFilterPositions } from '../counts/filter.ts';
import { createUnknownKeysError, findPositions } from '../documents/keys.ts';
import type { CorpusView } from '../runtime/corpus-view.ts';
import { shouldYield, yieldToEventLoop } from '../runtime/scheduler.ts';
import type { GroupingChangeSet, GroupNames } from './grouping-change-set.ts';
import { createDuplicateKeysError } from './key-allocator.ts';

const MAX_EXAMPLE_KEYS = 5;

/** One row for each of some documents. Either every chunk of a write has `keys`, or none has. */
export interface AssignmentChunk {
  readonly rowCount: number;
  readonly keys?: readonly string[] | null;
  readonly getGroups: (row: number, groupingIndex: number) => GroupNames;
  readonly lines?: ArrayLike<number>;
}

export type AssignmentChunks = Iterable<AssignmentChunk> | AsyncIterable<AssignmentChunk>;

/** Returns the chunk for the arguments `keys` and `argumentName` of a mutation on one grouping. */
export function toAssignmentChunk(
  keys: readonly string[] | null | undefined,
  argumentName: string,
  groups: readonly (GroupNames | undefined)[],
): AssignmentChunk {
  if (keys) assertEqualLengths({ keys, [argumentName]: groups });
  return { rowCount: groups.length, keys, getGroups: (row) => groups[row] ?? null };
}

/** Throws BAD_USER_INPUT unless the two lists, given by argument name, have the same length. */
export function assertEqualLengths(listsByName: Record<string, readonly unknown[]>): void {
  const [[firstName, first], [secondName, second]] = Object.entries(listsByName);
  if (first.length === second.length) return;
  throw createBadInputError(
    `Expected \`${firstName}\` and \`${secondName}\` to have equal length, but got ${first.length} and ${second.length}.`,
  );
}

/**
 * While later chunks are read, `stageBlocks` is called with blocks whose documents have all been assigned. Its calls do
 * not overlap, and the last has settled when this function does.
 */
export async function assignGroups(
  view: CorpusView,
  changeSets: readonly GroupingChangeSet[],
  chunks: AssignmentChunks,
  stageBlocks: (blockIndexes: readonly number[]) => Promise<void>,
): Promise<void> {
  const { nextPosition, documentCount } = view.corpus;
  const isAssigned = new Uint8Array(nextPosition);
  const unknown: { keys: string[]; count: number; line?: number } = { keys: [], count: 0 };
  let allPositions: Int32Array | undefined;
  let isKeyed = false;
  let totalRowCount = 0;
  const assignedCountsByBlock = new Int32Array(Math.ceil(nextPosition / BLOCK_SIZE));
  const completeBlocks: number[] = [];
  let pendingStage: Promise<void> | undefined;
  await using cleanup = new AsyncDisposableStack();
  cleanup.defer(() => pendingStage?.catch(() => {}));

  for await (const { rowCount, keys, getGroups, lines } of chunks) {
    isKeyed = Boolean(keys);
    const positions = keys
      ? await findPositions(view, keys)
      : (allPositions ??= await getFilterPositions(view, Filter.NONE)).subarray(
          totalRowCount,
          totalRowCount + rowCount,
        );
    totalRowCount += rowCount;

    const duplicateRows: number[] = [];
    for (let row = 0; row < positions.length; row++) {
      const position = positions[row];
      if (position < 0) {
        if (unknown.count++ < MAX_EXAMPLE_KEYS) unknown.keys.push(keys![row]);
        unknown.line ??= lines?.[row];
      } else if (isAssigned[position]) {
        duplicateRows.push(row);
      } else {
        isAssigned[position] = 1;
        const block = getBlockIndex(position);
        if (++assignedCountsByBlock[block] === BLOCK_SIZE) completeBlocks.push(block);
        try {
          for (let index = 0; index < changeSets.length; index++) {
            changeSets[index].assignGroups(position, getGroups(row, index));
          }
        } catch (error) {
          throw attachLineNumber(error, lines?.[row]);
        }
      }
      if (row % 256 === 0 && shouldYield()) await yieldToEventLoop(view.signal);
    }
    if (duplicateRows.length > 0) {
      throw attachLineNumber(
        createDuplicateKeysError(duplicateRows.map((row) => keys![row])),
        lines?.[duplicateRows[0]],
      );
    }
    if (completeBlocks.length * changeSets.length >= BLOCKS_PER_STATEMENT) {
      await pendingStage;
      pendingStage = stageBlocks(completeBlocks.splice(0));
      pendingStage.catch(() => {});
    }
  }
  await pendingStage;

  if (unknown.count > 0) {
    throw attachLineNumber(createUnknownKeysError(unknown.keys, unknown.count, totalRowCount), unknown.line);
  }
  if (!isKeyed && totalRowCount !== documentCount) {
    throw createBadInputError(
      `Without keys, expected one entry for each of the ${documentCount} documents, but got ${totalRowCount}.`,
    );
  }
}

// The sets of duplicates of a whole corpus, which both `duplicates` and the `deduplicate` filter read.
import type { PositionList } from '../../collections/position-list.ts';
import { createBadInputError } from '../../common/errors.ts';
import { estimateJoinBytes, findDuplicateSets, type DuplicateSets } from '../../metrics/duplicates/duplicate-sets.ts';
import { getPostingCount } from '../../store/scan-batches.ts';
import type { CorpusReader } from '../runtime/corpus-reader.ts';
import { defineDerivedValue, DOCUMENT_INPUTS } from '../runtime/derived-value.ts';
import { runSteps } from '../runtime/run-steps.ts';

/** Below it, prefixes cover most of a document, and the join approaches a comparison of all pairs. */
const MIN_THRESHOLD = 0.5;

export const duplicateSets = defineDerivedValue<number, DuplicateSets>({
  name: 'duplicate-sets',
  getKey: (threshold, { corpus }) => `${corpus.indexRevision}/${threshold}`,
  getInputs: () => DOCUMENT_INPUTS,
  getByteSize: ({ offsets, positions }) => offsets.byteLength + positions.byteLength,
  estimatePeakBytes: ({ corpus }) => estimateJoinBytes(corpus.nextPosition, getPostingCount(corpus)),
  compute: ({ corpus, countEngine, limits, signal, store }, threshold) =>
    findDuplicateSets(
      {
        positionCount: corpus.nextPosition,
        vocabularySize: corpus.vocabularySize,
        // The largest reservation that the working memory grants.
        maxBytes: limits.workingMemoryBytes / 2,
        readVectors: (within) => countEngine.listTermVectors(store, within),
        runSteps: (steps) => runSteps(signal, steps),
      },
      threshold,
    ),
});

export function checkThreshold(argumentName: string, threshold: number): void {
  if (threshold >= MIN_THRESHOLD && threshold <= 1) return;
  throw createBadInputError(`Expected \`${argumentName}\` to be from ${MIN_THRESHOLD} to 1, but got ${threshold}.`);
}

/** Returns the documents of each set other than its first. */
export async function getRedundantPositions(reader: CorpusReader, threshold: number): Promise<PositionList> {
  const { offsets, positions } = await duplicateSets.get(reader, threshold);
  const redundant = positions.slice();
  const setCount = offsets.length - 1;
  for (let set = 0; set < setCount; set++) redundant[offsets[set]] = -1;
  return redundant.sort().subarray(setCount);
}

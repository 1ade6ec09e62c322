// Separability and quality, which score one grouping by its texts alone.
import type { PositionList } from '../../collections/position-list.ts';
import { forEachRangeInSteps, type Steps } from '../../common/steps.ts';
import { TopK } from '../terms/top-k.ts';

export const SEPARABILITY_SAMPLE_SIZE = 5000;
/** Knuth's multiplicative hash. It is odd, so distinct indexes have distinct hashes. */
const HASH_MULTIPLIER = 2654435761;
const DOCUMENTS_PER_STEP = 1 << 15;

/** Returns the documents on which separability is measured: those of `positions` whose indexes have the lowest hashes. */
export function* selectSeparabilitySampleInSteps(positions: PositionList): Steps<PositionList> {
  if (positions.length <= SEPARABILITY_SAMPLE_SIZE) return positions;
  const lowest = new TopK('ASC', SEPARABILITY_SAMPLE_SIZE, positions.length);
  yield* forEachRangeInSteps(positions.length, DOCUMENTS_PER_STEP, (start, end) => {
    for (let index = start; index < end; index++) lowest.add(positions[index], Math.imul(index, HASH_MULTIPLIER) >>> 0);
  });
  return (yield* lowest.getSortedIds((left, right) => left - right)).sort();
}

/** A negative `likelihoodGain` is not multiplied, since a lower separability would then raise the score. */
export function computeQuality(likelihoodGain: number, separability: number): number {
  return likelihoodGain < 0 ? likelihoodGain : likelihoodGain * separability ** 2;
}

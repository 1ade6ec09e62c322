// Top-k selection of terms: by score with nulls last, then by descending df, then by text.
import { forEachRangeInSteps, type Steps } from '../../common/steps.ts';
import type { Direction } from '../order.ts';
import type { TermTable } from './table.ts';
import { TopK, type CompareIds } from './top-k.ts';

/** Restricts the terms of a ranking. Terms that are out of scope are always excluded. */
export interface TermSelection {
  readonly compareText: CompareIds;
  /** The term ids to consider, possibly with duplicates. Default: all. */
  readonly candidates?: Iterable<number> | undefined;
  readonly accept?: ((term: number) => boolean) | undefined;
  /** The maximum number of terms. Default: no limit. */
  readonly limit?: number | undefined;
}

export interface Ranking {
  readonly terms: Int32Array;
  /** Counts the terms that would be listed without `limit`. Lazy, because it visits every candidate. */
  readonly countAll: () => number;
}

/** The terms to rank, each with a document count. */
export interface RankingCandidates {
  /** Ascending term ids, or undefined for all terms. */
  readonly candidates: Int32Array | undefined;
  /** Parallel to `candidates`. */
  readonly counts: Float64Array;
  readonly direction: Direction;
  /** An upper bound on the score of any term with this `count`. */
  readonly ceiling?: ((count: number) => number) | undefined;
  readonly isEligible: (term: number, count: number) => boolean;
  /** May return any value below `cutoff` for a term whose score is known to be below `cutoff`. */
  readonly score: (term: number, count: number, cutoff: number) => number;
}

/** Terms with a larger count are so few that pruning them saves no time. */
const MAX_PRUNED_COUNT = 1024;
/** A frequent term has a cell for each group, and scoring it may read them all. */
const TERMS_PER_STEP = 1024;

export function* selectTopTermsInSteps(
  { documentFrequencies }: TermTable,
  selection: TermSelection,
  rankingCandidates: RankingCandidates,
): Steps<Ranking> {
  const { accept, compareText, limit = Infinity } = selection;
  const { candidates, counts, ceiling, isEligible, score } = rankingCandidates;
  const isListed = (term: number, count: number): boolean => isEligible(term, count) && (!accept || accept(term));

  const top = new TopK(rankingCandidates.direction, limit, counts.length);
  // Most terms are too rare to reach the cutoff, and are skipped by their count alone.
  let [minCount, cutoff] = [0, -Infinity];
  yield* forEachRangeInSteps(counts.length, TERMS_PER_STEP, (start, end) => {
    for (let index = start; (index = findNextAtLeast(counts, minCount, index, end)) < end; index++) {
      const term = candidates ? candidates[index] : index;
      if (!isListed(term, counts[index])) continue;
      top.add(term, score(term, counts[index], cutoff));
      if (top.cutoff === cutoff) continue;
      cutoff = top.cutoff;
      while (ceiling && minCount < MAX_PRUNED_COUNT && ceiling(minCount) < cutoff) minCount++;
    }
  });
  const terms = yield* top.getSortedIds((a, b) => documentFrequencies[b] - documentFrequencies[a] || compareText(a, b));

  let count = terms.length < limit ? terms.length : undefined;
  function countListed(): number {
    let listedCount = 0;
    for (let index = 0; index < counts.length; index++)
      if (isListed(candidates ? candidates[index] : index, counts[index])) listedCount++;
    return listedCount;
  }
  return { terms, countAll: () => (count ??= countListed()) };
}

function findNextAtLeast(counts: Float64Array, minCount: number, start: number, end: number): number {
  let index = start;
  while (index < end && counts[index] < minCount) index++;
  return index;
}

import { computeEntropy, computeStableSum } from '../entropy.ts';
import { transposeTable } from '../../collections/sparse-operations.ts';
import { getColumnTotals, getCount, type SparseTable } from '../../collections/sparse-table.ts';

/**
 * Token counts in one scope. A document with several labels counts in each label's cells, but once in `termTotals` and
 * `total`.
 */
export interface Occurrences {
  /** A row for each term id and a column for each group. */
  readonly byTerm: SparseTable;
  readonly termTotals: Float64Array;
  /** The token count of each group, including terms that the table omits. */
  readonly groupTotals: Float64Array;
  /** The token count of the scope, including terms that the table omits. */
  readonly total: number;
}

/**
 * Document counts in one scope. Scoring a term reads only its row and the margins, so the table may contain a subset of
 * the vocabulary. Rankings and q-values cover the terms that it contains.
 */
export interface TermCounts {
  /** N. */
  readonly documentCount: number;
  /** n_c, in the order of the groups' names. A group of size 0 is out of scope. Empty when there is no grouping. */
  readonly groupSizes: ArrayLike<number>;
  /** df, by term id. A term with 0 is out of scope. */
  readonly documentFrequencies: Float64Array;
  /** A_c, with a row for each group and a column for each term id. */
  readonly byGroup: SparseTable;
  /** The transpose of `byGroup`. Default: computed in one step on first use, which ranking a group's terms is not. */
  readonly byTerm?: SparseTable | undefined;
}

interface TableOccurrences extends Occurrences {
  readonly meanGroupTotal: number;
}

export interface TermTable extends TermCounts {
  readonly byTerm: SparseTable;
  readonly groupSizes: Float64Array;
  /** M = Σ n_c, which is N unless documents have several labels. */
  readonly labelCount: number;
  /** m = Σ A_c by term id, which is df unless documents have several labels. */
  readonly labelFrequencies: Float64Array;
  /** H(C), in nats. */
  readonly groupEntropy: number;
  /** The K groups in scope, by ascending size, then by name. A group's index in this array is its size rank. */
  readonly groupsBySize: Int32Array;
  /** The sum of P(c) over the groups of each size. */
  readonly probabilitiesBySize: ReadonlyMap<number, number>;
  /** Inclusive prefix sums of `computeOddsWeight`, by size rank. */
  readonly cumulativeOddsWeights: Float64Array;
  /** Set by `withOccurrences`. */
  readonly occurrences: TableOccurrences | undefined;
}

/** With one getter for all tables, V8 keeps their properties fast. */
const BY_TERM_DESCRIPTOR = {
  enumerable: true,
  get(this: { byGroup: SparseTable; transpose: SparseTable | undefined }): SparseTable {
    return (this.transpose ??= transposeTable(this.byGroup));
  },
};

export function createTermTable(counts: TermCounts): TermTable {
  const { documentCount, documentFrequencies, byTerm, byGroup } = counts;
  const groupSizes = Float64Array.from(counts.groupSizes);
  const labelCount = computeStableSum(groupSizes);
  const groupsBySize = Int32Array.from(groupSizes.keys())
    .filter((group) => groupSizes[group] > 0)
    .sort((left, right) => groupSizes[left] - groupSizes[right] || left - right);
  const probabilitiesBySize = new Map<number, number>();
  const cumulativeOddsWeights = new Float64Array(groupsBySize.length);
  let weights = 0;
  groupsBySize.forEach((group, rank) => {
    const size = groupSizes[group];
    probabilitiesBySize.set(size, (probabilitiesBySize.get(size) ?? 0) + size / labelCount);
    cumulativeOddsWeights[rank] = weights += computeOddsWeight(size, documentCount);
  });
  const table = {
    documentCount,
    groupSizes,
    documentFrequencies,
    byGroup,
    occurrences: undefined,
    labelCount,
    labelFrequencies: labelCount > documentCount ? getColumnTotals(byGroup) : documentFrequencies,
    groupEntropy: computeEntropy(groupSizes, labelCount),
    groupsBySize,
    probabilitiesBySize,
    cumulativeOddsWeights,
  };
  const descriptors = { transpose: { value: byTerm, writable: true }, byTerm: BY_TERM_DESCRIPTOR };
  return Object.defineProperties(table, descriptors) as typeof table & Pick<TermTable, 'byTerm'>;
}

/** A copy of `table` with the token counts that metrics with `needsOccurrences` require. */
export function withOccurrences(table: TermTable, occurrences: Occurrences): TermTable {
  const meanGroupTotal = computeStableSum(occurrences.groupTotals) / table.groupsBySize.length;
  return { ...table, occurrences: { ...occurrences, meanGroupTotal } };
}

export function computeOdds(count: number, total: number): number {
  return count / (total - count);
}

/** For a group that lacks a term, n_c·χ² = N·computeOdds(df, N)·computeOddsWeight(n_c, N). */
export function computeOddsWeight(size: number, documentCount: number): number {
  return size * computeOdds(size, documentCount);
}

export function isAbsentFromSomeGroup({ byTerm, groupsBySize }: TermTable, term: number): boolean {
  return byTerm.offsets[term + 1] - byTerm.offsets[term] < groupsBySize.length;
}

/**
 * The first size rank, from `start` in the direction of `step`, of a group that lacks `term`, or -1. It skips only
 * groups that contain the term, so its cost depends on the term's cell count rather than on K.
 */
export function findNextAbsentRank(
  { byTerm, groupsBySize }: TermTable,
  term: number,
  start: number,
  step: 1 | -1,
): number {
  for (let rank = start; rank >= 0 && rank < groupsBySize.length; rank += step) {
    if (getCount(byTerm, term, groupsBySize[rank]) === 0) return rank;
  }
  return -1;
}

export function requireOccurrences({ occurrences }: TermTable): TableOccurrences {
  if (!occurrences) throw new TypeError('Expected a table with occurrences: call withOccurrences first.');
  return occurrences;
}

// The cosine similarity of groups, as vectors of document counts weighted by idf.
import { forEachRowRangeInSteps } from '../../collections/sparse-operations.ts';
import { getRowColumns, getRowCounts } from '../../collections/sparse-table.ts';
import { forEachRangeInSteps, type Steps } from '../../common/steps.ts';
import { computeIdf } from '../terms/information.ts';
import type { TermTable } from '../terms/table.ts';
import { TopK } from '../terms/top-k.ts';

export interface GroupSimilarity {
  readonly group: number;
  readonly similarity: number;
}

/** The groups of one grouping. Those of two can be compared if their idf is from the same table. */
export interface GroupVectors {
  readonly table: TermTable;
  readonly noiseGroup: number | undefined;
  /** The square of each term's idf. */
  readonly weights: Float64Array;
  readonly norms: Float64Array;
}

const TERMS_PER_STEP = 1024;

export function* createGroupVectorsInSteps(
  table: TermTable,
  noiseGroup: number | undefined,
  idfTable: TermTable,
): Steps<GroupVectors> {
  const { rowCount, offsets, columns, counts } = table.byTerm;
  const weights = new Float64Array(rowCount);
  const squares = new Float64Array(table.groupSizes.length);
  yield* forEachRowRangeInSteps(table.byTerm, (start, end) => {
    for (let term = start; term < end; term++) {
      if (offsets[term] === offsets[term + 1]) continue;
      weights[term] = computeIdf(idfTable, term) ** 2;
      for (let cell = offsets[term]; cell < offsets[term + 1]; cell++)
        squares[columns[cell]] += counts[cell] ** 2 * weights[term];
    }
  });
  return { table, noiseGroup, weights, norms: squares.map(Math.sqrt) };
}

/** Returns the cosine of `group` of `source` with each group of `target`. The cosine with a zero vector is 0. */
export function* computeSimilaritiesInSteps(
  source: GroupVectors,
  group: number,
  target: GroupVectors,
): Steps<Float64Array> {
  const { rowCount, offsets, columns, counts } = target.table.byTerm;
  const products = new Float64Array(target.norms.length);
  const { byGroup } = source.table;
  const [terms, documentCounts] = [getRowColumns(byGroup, group), getRowCounts(byGroup, group)];
  yield* forEachRangeInSteps(terms.length, TERMS_PER_STEP, (start, end) => {
    for (let index = start; index < end && terms[index] < rowCount; index++) {
      const term = terms[index];
      const weight = documentCounts[index] * source.weights[term];
      for (let cell = offsets[term], rowEnd = offsets[term + 1]; cell < rowEnd; cell++) {
        products[columns[cell]] += weight * counts[cell];
      }
    }
  });
  return products.map(
    (product, other) => product && Math.min(1, product / (source.norms[group] * target.norms[other])),
  );
}

/**
 * Returns the `limit` groups of `target` that are most similar to `group` of `source`, with ties by name. It omits noise,
 * the group itself, and groups without a document in scope. It is empty if `group` has no such document.
 */
export function* listNearestGroupsInSteps(
  source: GroupVectors,
  group: number,
  target: GroupVectors,
  limit: number,
): Steps<GroupSimilarity[]> {
  if (source.table.groupSizes[group] === 0) return [];
  const similarities = yield* computeSimilaritiesInSteps(source, group, target);
  const top = new TopK('DESC', limit, similarities.length);
  for (const other of target.table.groupsBySize) {
    if (other !== target.noiseGroup && (other !== group || source !== target)) top.add(other, similarities[other]);
  }
  return Array.from(yield* top.getSortedIds((a, b) => a - b), (other) => ({
    group: other,
    similarity: similarities[other],
  }));
}

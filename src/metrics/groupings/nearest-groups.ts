import { forEachRowRange } from '../../collections/sparse-operations.ts';
import { getRowColumns, getRowCounts } from '../../collections/sparse-table.ts';
import { forEachRange, type Steps } from '../../common/steps.ts';
import { computeIdf } from '../terms/information.ts';
import type { TermTable } from '../terms/table.ts';
import { TopK } from '../terms/top-k.ts';

export interface GroupSimilarity {
  readonly group: number;
  readonly similarity: number;
}

const TERMS_PER_STEP = 1024;

const normsByTable = new WeakMap<TermTable, Float64Array>();

/**
 * Returns the `limit` groups whose document counts, weighted by idf, have the highest cosine with those of `group`.
 * It omits `group` itself and `excludedGroup`. The cosine with a zero vector is 0.
 */
export function* listNearestGroups(
  table: TermTable,
  group: number,
  excludedGroup: number | undefined,
  limit: number,
): Steps<GroupSimilarity[]> {
  const { byGroup, byTerm, groupSizes } = table;
  const norms = normsByTable.get(table) ?? normsByTable.getOrInsert(table, yield* computeNorms(table));
  const { offsets, columns, counts } = byTerm;
  const products = new Float64Array(groupSizes.length);
  const [terms, documentCounts] = [getRowColumns(byGroup, group), getRowCounts(byGroup, group)];
  yield* forEachRange(terms.length, TERMS_PER_STEP, (start, end) => {
    for (let index = start; index < end; index++) {
      const term = terms[index];
      const weight = documentCounts[index] * computeIdf(table, term) ** 2;
      for (let cell = offsets[term], rowEnd = offsets[term + 1]; cell < rowEnd; cell++) {
        products[columns[cell]] += weight * counts[cell];
      }
    }
  });
  const getSimilarity = (other: number): number =>
    products[other] && Math.min(1, products[other] / (norms[group] * norms[other]));
  const top = new TopK('DESC', limit, groupSizes.length);
  for (let other = 0; other < products.length; other++) {
    if (other !== group && other !== excludedGroup) top.add(other, getSimilarity(other));
  }
  return Array.from(yield* top.getSortedIds((a, b) => a - b), (other) => ({
    group: other,
    similarity: getSimilarity(other),
  }));
}

function* computeNorms(table: TermTable): Steps<Float64Array> {
  const { offsets, columns, counts } = table.byTerm;
  const squares = new Float64Array(table.groupSizes.length);
  yield* forEachRowRange(table.byTerm, (start, end) => {
    for (let term = start; term < end; term++) {
      const idf = computeIdf(table, term);
      for (let cell = offsets[term]; cell < offsets[term + 1]; cell++)
        squares[columns[cell]] += (counts[cell] * idf) ** 2;
    }
  });
  return squares.map(Math.sqrt);
}

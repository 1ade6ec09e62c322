import { runToCompletion } from '../../common/steps.ts';
import { getRowColumns, getCount } from '../../collections/sparse-table.ts';
import { computeChi2, getCrossProductDifference, fill2x2, type Contingency2x2 } from './contingency-2x2.ts';
import { computeLnRatio } from './logarithm.ts';
import { findNextAbsentRank, requireOccurrences, type TermTable } from './table.ts';
import { TopK } from './top-k.ts';

/** One term and one group, both in scope, with their 2×2 table. */
export interface Association extends Contingency2x2 {
  term: number;
  group: number;
}

export function getAssociation(table: TermTable, term: number, group: number): Association {
  return fill2x2(
    { a: 0, b: 0, c: 0, d: 0, term, group },
    getCount(table.byGroup, group, term),
    table.documentFrequencies[term],
    table.groupSizes[group],
    table.documentCount,
  );
}

/** The z-score of the log-odds ratio of tokens under an informative Dirichlet prior (Monroe, Colaresi and Quinn 2008). */
export function computeLogOddsZ({ term, group }: Association, table: TermTable, prior: number): number {
  const { byTerm, termTotals, groupTotals, total } = requireOccurrences(table);
  const inside = getCount(byTerm, term, group);
  const outside = termTotals[term] - inside;
  const othersInside = groupTotals[group] - inside;
  const othersOutside = total - groupTotals[group] - outside;
  const alpha = prior * (termTotals[term] / total);
  const othersAlpha = prior * ((total - termTotals[term]) / total);
  const delta = computeLnRatio(
    (inside + alpha) * (othersOutside + othersAlpha),
    (outside + alpha) * (othersInside + othersAlpha),
  );
  return delta / Math.sqrt(1 / (inside + alpha) + 1 / (outside + alpha));
}

/** Class-based TF-IDF, as in BERTopic (Grootendorst 2022). */
export function computeCTfIdf({ term, group }: Association, table: TermTable): number {
  const { byTerm, termTotals, groupTotals, meanGroupTotal } = requireOccurrences(table);
  const inside = getCount(byTerm, term, group);
  if (inside === 0) return 0;
  return (inside / groupTotals[group]) * Math.log1p(meanGroupTotal / termTotals[term]);
}

/** The top `limit` associations of `term`, by descending χ² with the sign of AD − BC, then by group name. */
export function listAssociations(table: TermTable, term: number, limit: number = Infinity): Association[] {
  const groups = Array.from(getRowColumns(table.byTerm, term));
  // Among the groups that lack the term, smaller groups rank higher, so only the `limit` smallest can be listed.
  for (let absentCount = 0, rank = -1; absentCount < limit; absentCount++) {
    rank = findNextAbsentRank(table, term, rank + 1, 1);
    if (rank < 0) break;
    groups.push(table.groupsBySize[rank]);
  }
  const associations = groups.map((group) => getAssociation(table, term, group));
  const top = new TopK('DESC', limit, groups.length);
  associations.forEach((cells, index) =>
    top.add(index, Math.sign(getCrossProductDifference(cells)) * computeChi2(cells)),
  );
  return Array.from(
    runToCompletion(top.getSortedIds((left, right) => groups[left] - groups[right])),
    (index) => associations[index],
  );
}

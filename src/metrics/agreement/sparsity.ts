// Decides whether a table has enough documents for a confidence interval. bench/simulate-intervals.ts checks the bounds.
import type { Contingency } from './contingency.ts';
import { countGroups, toWeightedContingency } from './weighted-contingency.ts';

const MIN_DOCUMENTS = 50;
const MIN_SPARSE_DOCUMENTS = 100;
const MIN_MEAN_GROUP_SIZE = 5;

/** Whether a table is so small, or so small and sparse, that its intervals would cover too rarely. */
export function isTooSmallForInterval(contingency: Contingency): boolean {
  const { documentCount } = contingency;
  if (documentCount < MIN_DOCUMENTS) return true;
  if (documentCount >= MIN_SPARSE_DOCUMENTS) return false;
  const { reference, candidate } = toWeightedContingency(contingency);
  return documentCount < MIN_MEAN_GROUP_SIZE * Math.max(countGroups(reference), countGroups(candidate));
}

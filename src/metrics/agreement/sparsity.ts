// Decides whether a table has enough documents for a confidence interval. bench/simulate-intervals.ts checks the bounds.
import { getMargins, type Contingency } from './contingency.ts';

const MIN_DOCUMENTS = 50;
const MIN_SPARSE_DOCUMENTS = 100;
const MIN_MEAN_GROUP_SIZE = 5;

/** Whether a table is so small, or so small and sparse, that its intervals would cover too rarely. */
export function isTooSmallForInterval({ table, documentCount }: Contingency): boolean {
  if (documentCount < MIN_DOCUMENTS) return true;
  if (documentCount >= MIN_SPARSE_DOCUMENTS) return false;
  const { rowSizes, columnSizes } = getMargins(table);
  return [rowSizes, columnSizes].some(
    (sizes) => documentCount < MIN_MEAN_GROUP_SIZE * sizes.filter((size) => size > 0).length,
  );
}

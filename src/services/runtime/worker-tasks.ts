// The functions that `WorkerPool` can run. Their arguments and results must be structured-cloneable.
import * as metrics from '../../metrics/agreement/index.ts';

export const computeAdvantage = withArgumentArray(metrics.computeAdvantage);
export const computeConfidenceInterval = withArgumentArray(metrics.confidenceInterval);
export const computeEntropies = withArgumentArray(metrics.computeEntropies);
export const listCells = withArgumentArray(metrics.listCells);
export const listMatches = withArgumentArray(metrics.listMatches);
export const listMerges = withArgumentArray(metrics.listMerges);
export const listSplits = withArgumentArray(metrics.listSplits);
export const listSuspectTiers = withArgumentArray(metrics.listSuspectTiers);
export const scoreAgreement = withArgumentArray(metrics.scoreAgreement);

/** Piscina passes a task one value, so the arguments are sent as an array. */
function withArgumentArray<Args extends unknown[], Result>(compute: (...args: Args) => Result): (args: Args) => Result {
  return (args) => compute(...args);
}

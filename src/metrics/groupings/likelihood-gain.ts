import { forEachRowRangeInSteps } from '../../collections/sparse-operations.ts';
import { getRowTotals } from '../../collections/sparse-table.ts';
import type { Steps } from '../../common/steps.ts';
import { computeStableSum, convertFromNats, StableSum, type InformationUnit } from '../entropy.ts';
import type { TermTable } from '../terms/table.ts';

/** By group index: the sum of the log-likelihood ratios of its postings, in nats, and the number of those postings. */
export interface LikelihoodGains {
  readonly sums: Float64Array;
  readonly postingCounts: Float64Array;
}

/**
 * Compares, for each posting, a mixture of its group's and the corpus's term distribution with the corpus's alone.
 * Both are estimated without that posting, so a group gains nothing from a term that only one of its documents has.
 */
export function* computeLikelihoodGainsInSteps({ byGroup, labelFrequencies }: TermTable): Steps<LikelihoodGains> {
  const { offsets, columns, counts } = byGroup;
  const postingCounts = getRowTotals(byGroup);
  const totalPostingCount = computeStableSum(postingCounts);
  const sumRatios = (group: number): number => {
    const postingCount = postingCounts[group];
    if (postingCount <= 1) return 0;
    const sum = new StableSum();
    const scale = (totalPostingCount - 1) / (postingCount - 1);
    for (let offset = offsets[group]; offset < offsets[group + 1]; offset++) {
      const frequency = labelFrequencies[columns[offset]];
      if (frequency <= 1) continue;
      const probabilityRatio = (scale * (counts[offset] - 1)) / (frequency - 1);
      sum.add(counts[offset] * Math.log((probabilityRatio + 1) / 2));
    }
    return sum.value;
  };
  const sums = new Float64Array(byGroup.rowCount);
  yield* forEachRowRangeInSteps(byGroup, (start, end) => {
    for (let group = start; group < end; group++) sums[group] = sumRatios(group);
  });
  return { sums, postingCounts };
}

/** Returns the mean gain per posting of one group, or of all if `group` is undefined. Null if there is no posting. */
export function getMeanLikelihoodGain(
  { sums, postingCounts }: LikelihoodGains,
  group: number | undefined,
  unit?: InformationUnit,
): number | null {
  const [sum, postingCount] = [sums, postingCounts].map((values) =>
    group === undefined ? computeStableSum(values) : values[group],
  );
  return postingCount === 0 ? null : convertFromNats(sum / postingCount, unit);
}

// Compares each group's share of two disjoint sets of documents.
import { forEachRangeInSteps, type Steps } from '../../common/steps.ts';
import { computeLogLikelihoodRatio, getCrossProductDifference } from '../terms/contingency-2x2.ts';
import { computeQValues } from '../terms/significance.ts';
import { TopK } from '../terms/top-k.ts';

export interface GroupCounts {
  /** By group index. A document with several labels counts for each. */
  readonly counts: Float64Array;
  readonly documentCount: number;
}

export interface GroupShift {
  readonly group: number;
  readonly count: number;
  readonly share: number;
  readonly baselineCount: number;
  readonly baselineShare: number;
  readonly logLikelihoodRatio: number;
  readonly qValue: number;
}

const GROUPS_PER_STEP = 1 << 13;

/** Returns the first `limit` of the groups with a document in either set, from the strongest growth to the strongest decline. */
export function* listGroupShiftsInSteps(
  foreground: GroupCounts,
  baseline: GroupCounts,
  limit: number,
): Steps<GroupShift[]> {
  const statistics = new Float64Array(foreground.counts.length);
  const groupCountsByStatistic = new Map<number, number>();
  const top = new TopK('DESC', limit, statistics.length);
  yield* forEachRangeInSteps(statistics.length, GROUPS_PER_STEP, (start, end) => {
    for (let group = start; group < end; group++) {
      const [a, b] = [foreground.counts[group], baseline.counts[group]];
      if (a + b === 0) continue;
      const cells = { a, b, c: foreground.documentCount - a, d: baseline.documentCount - b };
      const statistic = (statistics[group] = computeLogLikelihoodRatio(cells));
      groupCountsByStatistic.set(statistic, (groupCountsByStatistic.get(statistic) ?? 0) + 1);
      top.add(group, Math.sign(getCrossProductDifference(cells)) * statistic);
    }
  });
  const qValues = computeQValues(groupCountsByStatistic);
  return Array.from(yield* top.getSortedIds((left, right) => left - right), (group) => ({
    group,
    count: foreground.counts[group],
    share: foreground.counts[group] / foreground.documentCount,
    baselineCount: baseline.counts[group],
    baselineShare: baseline.counts[group] / baseline.documentCount,
    logLikelihoodRatio: statistics[group],
    qValue: qValues.get(statistics[group])!,
  }));
}

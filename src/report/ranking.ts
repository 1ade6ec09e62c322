// Describes the metric by which the leaderboard is ranked.
import type { AgreementMetric, RunScore } from '../common/generated/operations.ts';
import type { Leaderboard } from '../common/shared-queries.ts';
import { AGREEMENT_METRICS } from '../metrics/agreement/agreement-metrics.ts';
import { isRunMetric, RUN_METRICS } from '../metrics/groupings/run-metrics.ts';
import { formatMetricName, renderName } from './format.ts';
import type { EntryFragment, GroupingFragment } from './generated/operations.ts';
import { type Content, html } from './html.ts';

export interface Ranking {
  /** Best first. */
  entries: EntryFragment[];
  metricName: string;
  isByQuality: boolean;
  /** The grouping that the runs are scored against; undefined if the metric needs none. */
  reference: GroupingFragment | undefined;
  /** Sentences that say what the score measures. */
  explanation: Content;
}

/** `reference` is the grouping that applies if `rankedBy` is an agreement metric. */
export function createRanking(
  { rankedBy, entries }: Leaderboard,
  rankBy?: RunScore,
  reference?: GroupingFragment,
): Ranking {
  const runMetric = isRunMetric(rankedBy) ? RUN_METRICS[rankedBy] : undefined;
  const metricName = runMetric?.needsName ? rankBy!.name! : formatMetricName(rankedBy);
  const direction = rankBy?.direction ?? (runMetric ?? AGREEMENT_METRICS[rankedBy as AgreementMetric]).direction;
  const against = !runMetric && html` against ${renderName(reference!.name)}`;
  const best = direction === 'ASC' ? 'lower' : 'higher';
  const explanation = html`Runs ranked by ${metricName}${against}; ${best} is better. ${runMetric?.description} `;
  const isByQuality = rankedBy === 'QUALITY';
  return { entries, metricName, isByQuality, reference: runMetric ? undefined : reference, explanation };
}

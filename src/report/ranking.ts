// Describes the metric by which the leaderboard is ranked.
import type { RunScore } from '../common/generated/operations.ts';
import { formatMetricName, renderName } from './format.ts';
import type { EntryFragment, GroupingFragment } from './generated/operations.ts';
import { type Content, html } from './html.ts';

export interface Ranking {
  /** Best first. */
  entries: EntryFragment[];
  metricName: string;
  /** The grouping that the runs are scored against; undefined if the metric needs none. */
  reference: GroupingFragment | undefined;
  /** Sentences that say what the score measures. */
  explanation: Content;
}

const RUN_METRIC_EXPLANATIONS = new Map([
  [
    'CONSENSUS',
    'Consensus is a run’s mean adjusted Rand index with the other runs. It needs no labels, and favours the ' +
      'structure that most runs find. A run with over 90% of its documents in one group has no score.',
  ],
  [
    'LIKELIHOOD_GAIN',
    'Likelihood gain, in bits, is how much better a cluster predicts its documents’ terms than the corpus does. ' +
      'It needs no labels, and tends to favour more clusters.',
  ],
  [
    'COHERENCE',
    'Coherence is the mean normalized pointwise mutual information of each cluster’s top terms. ' +
      'It needs no labels; it detects meaningless runs, but is a weak guide among good ones.',
  ],
]);

/** `reference` is the grouping that applies if `rankedBy` is an agreement metric. */
export function createRanking(
  { rankedBy, entries }: { rankedBy: string; entries: EntryFragment[] },
  rankBy: RunScore | undefined,
  reference: GroupingFragment | undefined,
): Ranking {
  const isLogged = rankBy?.metric === 'LOGGED';
  const metricName = isLogged ? rankBy.name! : formatMetricName(rankedBy);
  const definition = isLogged ? 'The values were stored with the runs.' : RUN_METRIC_EXPLANATIONS.get(rankedBy);
  const direction = rankBy?.direction === 'ASC' || rankedBy === 'VARIATION_OF_INFORMATION' ? 'lower' : 'higher';
  const against = !definition && html` against ${renderName(reference!.name)}`;
  const explanation = html`Runs ranked by ${metricName}${against}; ${direction} is better. ${definition} `;
  return { entries, metricName, reference: definition ? undefined : reference, explanation };
}

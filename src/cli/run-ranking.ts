// Converts `--metric` of `leaderboard` and `report` to the API's `orderBy` or `rankBy`.
import { createBadInputError } from '../common/errors.ts';
import type { AgreementMetric, AgreementScore, RunScore } from '../common/generated/operations.ts';
import { AGREEMENT_METRICS } from '../metrics/agreement/agreement-metrics.ts';
import { RUN_METRICS } from '../metrics/groupings/run-metrics.ts';
import { findMetric } from './metric.ts';

export interface RankingOptions {
  against?: string;
  metric?: string;
  ascending?: boolean;
  beta?: number;
}

/** With neither field, the server chooses the metric, according to whether the corpus has labels. */
interface Ranking {
  orderBy?: AgreementScore;
  rankBy?: RunScore;
}

const LOGGED_PREFIX = 'metrics.';

/** `--metric` selects LOGGED by `LOGGED_PREFIX`, not by its field. */
const { LOGGED: _logged, ...METRICS } = { ...AGREEMENT_METRICS, ...RUN_METRICS };

export function isAgreementMetric(metric: string): metric is AgreementMetric {
  return Object.hasOwn(AGREEMENT_METRICS, metric);
}

export function parseRanking({ against, metric: name, ascending, beta }: RankingOptions): Ranking {
  const ranking = parseMetric(name, ascending);
  if (ascending && ranking.rankBy?.metric !== 'LOGGED') {
    throw createBadInputError(`--ascending requires --metric ${LOGGED_PREFIX}NAME.`);
  }
  if (against !== undefined && ranking.rankBy) {
    throw createBadInputError(`--metric ${name} uses no reference, so it cannot be combined with --against.`);
  }
  if (beta === undefined) return ranking;
  if (ranking.orderBy?.metric === 'V_MEASURE') return { orderBy: { ...ranking.orderBy, beta } };
  throw createBadInputError(`--beta applies to vMeasure, but --metric is ${name ?? 'not set'}.`);
}

function parseMetric(name: string | undefined, ascending: boolean | undefined): Ranking {
  if (name === undefined) return {};
  if (name.startsWith(LOGGED_PREFIX)) {
    const direction = ascending ? 'ASC' : 'DESC';
    return { rankBy: { metric: 'LOGGED', name: name.slice(LOGGED_PREFIX.length), direction } };
  }
  const { metric } = findMetric(METRICS, name, [`${LOGGED_PREFIX}NAME`]);
  return isAgreementMetric(metric) ? { orderBy: { metric } } : { rankBy: { metric } };
}

/** Returns the heading of the score column: the value of `--metric` that selects the metric `rankedBy`. */
export function getScoreHeading(rankedBy: string, { rankBy }: Ranking): string {
  return rankBy?.metric === 'LOGGED' ? LOGGED_PREFIX + rankBy.name : findMetric(METRICS, rankedBy).field;
}

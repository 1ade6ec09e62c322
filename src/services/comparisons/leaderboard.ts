// Ranks runs, by agreement with a reference or by a score that needs none.
import { createBadInputError, quoteText } from '../../common/errors.ts';
import {
  AGREEMENT_METRICS,
  checkAgreementScore,
  rankScores,
  type AgreementMetric,
  type AgreementScore,
} from '../../metrics/agreement/index.ts';
import { computeStableSum } from '../../metrics/entropy.ts';
import type { Direction } from '../../metrics/order.ts';
import type { GroupingRecord } from '../../store/catalog.ts';
import { getGroupSizes } from '../groupings/distribution.ts';
import { getGroupIndex } from '../groupings/group.ts';
import { findRuns, type RunFilter } from '../groupings/runs.ts';
import { compareNames } from '../name-ordering.ts';
import type { CorpusView } from '../runtime/corpus-view.ts';
import { findInformativeDefaultScheme } from '../terms/term-scope.ts';
import {
  resolveComparisonScope,
  resolveReference,
  restrictToCommonDocuments,
  type ComparisonScope,
  type ComparisonScopeInput,
} from './comparison-scope.ts';
import { getCoverage } from './comparison.ts';
import { scoreBatches } from './contingency.ts';
import { computeRunConsensus, scoreRuns, type RunMetric, type RunScore, type RunScoreInput } from './run-metrics.ts';

export interface LeaderboardArgs extends ComparisonScopeInput {
  readonly against?: string | null;
  readonly orderBy?: AgreementScore | null;
  readonly rankBy?: RunScore | null;
  readonly filter?: RunFilter | null;
  readonly commonDocuments?: boolean;
}

/** The scores of `runs`, which are sorted by name. */
export interface ScoredRuns extends RunScoreInput, RunScores {
  /** Undefined if the runs are scored without a reference. */
  readonly reference: GroupingRecord | undefined;
}

interface RunScores {
  readonly rankedBy: AgreementMetric | RunMetric;
  /** The direction that puts the best score first. */
  readonly direction: Direction;
  readonly scores: readonly (number | null)[];
  /** With a reference, the number of documents in each run's contingency table. */
  readonly documentCounts?: Float64Array;
}

export interface LeaderboardEntry {
  readonly scoredRuns: ScoredRuns;
  /** The index of `run` in `scoredRuns`. */
  readonly index: number;
  readonly run: GroupingRecord;
  readonly rank: number;
  readonly score: number | null;
}

const DEFAULT_SCORE: AgreementScore = { metric: 'ADJUSTED_MUTUAL_INFORMATION' };
/** Two runs have the same consensus, so it takes three to rank them. */
const MIN_CONSENSUS_RUNS = 3;

/** Selects the runs, the documents, the reference and the metric from `args`, and scores each run. */
export async function scoreListedRuns(view: CorpusView, args: LeaderboardArgs): Promise<ScoredRuns> {
  const requestScope = await resolveComparisonScope(view, args);
  const reference = await resolveLeaderboardReference(view, args, requestScope);
  const runs = findRuns(view, args.filter).filter((run) => run.number !== reference?.number);
  runs.sort((left, right) => compareNames(left.name, right.name));
  const scope = args.commonDocuments ? await restrictToCommonDocuments(view, runs, requestScope) : requestScope;
  const input = { view, runs, scope };
  const scores = await (reference
    ? scoreAgainstReference(input, reference, args.orderBy ?? DEFAULT_SCORE)
    : scoreWithoutReference(input, args.rankBy));
  return { ...input, ...scores, reference };
}

/** Best first, with ties by name. */
export function listLeaderboardEntries(scoredRuns: ScoredRuns): LeaderboardEntry[] {
  const { runs, scores, direction } = scoredRuns;
  return rankScores(scores, direction).map(({ index, rank }) => ({
    scoredRuns,
    index,
    rank,
    run: runs[index],
    score: scores[index],
  }));
}

/** Without a reference, coverage is relative to all documents that pass `where`. */
export async function getEntryCoverage({ scoredRuns, index, run }: LeaderboardEntry): Promise<number | null> {
  const { view, reference, scope, documentCounts } = scoredRuns;
  const documentCount = documentCounts?.[index] ?? computeStableSum(await getScoredGroupSizes(view, run, scope));
  return getCoverage(view, reference, scope, documentCount);
}

/** Returns undefined if the runs are to be ranked without a reference. */
async function resolveLeaderboardReference(
  view: CorpusView,
  { against, orderBy, rankBy }: LeaderboardArgs,
  scope: ComparisonScope,
): Promise<GroupingRecord | undefined> {
  if (against == null && !orderBy) return rankBy ? undefined : findInformativeDefaultScheme(view, scope.where);
  if (rankBy) {
    throw createBadInputError(`Expected either \`rankBy\` or \`${orderBy ? 'orderBy' : 'against'}\`, but got both.`);
  }
  if (orderBy) checkAgreementScore(orderBy);
  const reference = await resolveReference(view, against);
  const groupCount = (await getScoredGroupSizes(view, reference, scope)).filter((size) => size > 0).length;
  if (groupCount >= 2) return reference;
  throw createBadInputError(
    `Expected the reference to have at least 2 groups in scope, but ${quoteText(reference.name)} has ${groupCount}, ` +
      'so it cannot distinguish between runs. Choose another with `against`, or rank without one with `rankBy`.',
  );
}

async function scoreAgainstReference(
  { view, runs, scope }: RunScoreInput,
  reference: GroupingRecord,
  score: AgreementScore,
): Promise<RunScores> {
  const indexes = new Map(runs.map(({ number }, index) => [number, index]));
  const scores = runs.map((): number | null => null);
  const documentCounts = new Float64Array(runs.length);
  await scoreBatches(view, [{ first: reference, others: runs }], { score, scope }, (result) => {
    const index = indexes.get(result.candidate.number)!;
    scores[index] = result.score;
    documentCounts[index] = result.documentCount;
  });
  return { rankedBy: score.metric, direction: AGREEMENT_METRICS[score.metric].direction, scores, documentCounts };
}

async function scoreWithoutReference(input: RunScoreInput, rankBy: RunScore | null | undefined): Promise<RunScores> {
  if (rankBy) {
    return { rankedBy: rankBy.metric, direction: rankBy.direction ?? 'DESC', scores: await scoreRuns(input, rankBy) };
  }
  const { scores, distinctRunCount } = await computeRunConsensus(input);
  if (distinctRunCount >= MIN_CONSENSUS_RUNS) return { rankedBy: 'CONSENSUS', direction: 'DESC', scores };
  return scoreWithoutReference(input, { metric: 'LIKELIHOOD_GAIN' });
}

/** The group sizes within `scope.scored`. The size of excluded noise is 0. */
async function getScoredGroupSizes(
  view: CorpusView,
  grouping: GroupingRecord,
  { scored, noise }: ComparisonScope,
): Promise<Float64Array> {
  const sizes = await getGroupSizes(view, grouping, scored);
  const excludedGroup = noise === 'EXCLUDE' ? (await getGroupIndex(view, grouping)).noise : undefined;
  return excludedGroup ? sizes.with(excludedGroup.index, 0) : sizes;
}

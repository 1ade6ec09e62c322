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
import { DEFAULT_RUN_METRIC, RUN_METRICS, type RunMetric } from '../../metrics/groupings/run-metrics.ts';
import type { Direction } from '../../metrics/order.ts';
import type { GroupingRecord } from '../../store/catalog.ts';
import { getDocumentCounts } from '../counts/tables.ts';
import { getGroupSizes } from '../groupings/distribution.ts';
import { getGroupIndex } from '../groupings/group.ts';
import { findRuns, type RunFilter } from '../groupings/runs.ts';
import { compareNames } from '../name-ordering.ts';
import { getQuality } from '../review/quality.ts';
import type { CorpusView } from '../runtime/corpus-view.ts';
import { defineDerivedValue } from '../runtime/derived-value.ts';
import { findInformativeDefaultScheme } from '../terms/term-scope.ts';
import {
  resolveComparisonScope,
  resolveReference,
  restrictToCommonDocuments,
  type ComparisonScope,
  type ComparisonScopeInput,
} from './comparison-scope.ts';
import { getCoverage } from './comparison.ts';
import { getScoreKey, scoreBatches, type OrderedPair, type PairScore, type ScoreSpec } from './contingency.ts';
import { getRunFilter, scoreRuns, type RunScore, type RunScoreInput } from './run-metrics.ts';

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
  /** Whether each run is partial. */
  readonly arePartial: readonly boolean[];
}

interface RunScores {
  readonly rankedBy: AgreementMetric | RunMetric;
  /** The direction that puts the best score first. */
  readonly direction: Direction;
  readonly scores: readonly (number | null)[];
  /** With a reference, the number of documents in each run's contingency table. */
  readonly documentCounts?: readonly number[];
}

export interface LeaderboardEntry {
  readonly scoredRuns: ScoredRuns;
  /** The index of `run` in `scoredRuns`. */
  readonly index: number;
  readonly run: GroupingRecord;
  readonly rank: number;
  readonly score: number | null;
  readonly isPartial: boolean;
}

const DEFAULT_SCORE: AgreementScore = { metric: 'ADJUSTED_MUTUAL_INFORMATION' };
/** A run is partial if it assigns fewer documents than this percentage of those of the run that assigns most. */
const MIN_ASSIGNED_PERCENT = 80;

/** The values of one batch must differ only in `candidate`. */
const referenceScores = defineDerivedValue<OrderedPair & ScoreSpec, PairScore>({
  name: 'reference-score',
  getKey: (args) => `${args.reference.number}/${args.candidate.number}/${getScoreKey(args)}`,
  getInputs: ({ reference, candidate, scope }) =>
    scope.scored.getDependencies([reference.number, candidate.number], false),
  getByteSize: () => 0,
  async *computeBatch(shared, batch) {
    const indexes = new Map(batch.map(({ candidate }, index) => [candidate, index]));
    const batches = [{ first: batch[0].reference, others: [...indexes.keys()] }];
    const results = scoreBatches(shared, batches, batch[0], (reference, candidate) => [{ reference, candidate }]);
    for await (const { candidate, score, documentCount } of results)
      yield [indexes.get(candidate)!, { score, documentCount }];
  },
});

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
    : scoreWithoutReference(input, args.rankBy ?? { metric: DEFAULT_RUN_METRIC }));
  const arePartial = args.commonDocuments ? runs.map(() => false) : await detectPartialRuns(input, reference);
  return { ...input, ...scores, reference, arePartial };
}

/** Best first, then the partial runs, then those without a score. Ties are by name. */
export function listLeaderboardEntries(scoredRuns: ScoredRuns): LeaderboardEntry[] {
  const { runs, scores, direction, arePartial } = scoredRuns;
  return rankScores(scores, direction, arePartial).map(({ index, rank }) => ({
    scoredRuns,
    index,
    rank,
    run: runs[index],
    score: scores[index],
    isPartial: arePartial[index],
  }));
}

/** Without a reference, coverage is relative to all documents that pass `where`. */
export async function getEntryCoverage({ scoredRuns, index, run }: LeaderboardEntry): Promise<number | null> {
  const { view, reference, scope, documentCounts } = scoredRuns;
  const documentCount = documentCounts?.[index] ?? computeStableSum(await getScoredGroupSizes(view, run, scope));
  return getCoverage(view, reference, scope, documentCount);
}

/** The separability on the documents of the run's score. Null unless it has a score by QUALITY. */
export async function getRunSeparability(scoredRuns: ScoredRuns, index: number): Promise<number | null> {
  const { view, runs, scope, scores, rankedBy } = scoredRuns;
  if (rankedBy !== 'QUALITY' || scores[index] === null) return null;
  return (await getQuality(view, runs[index], await getRunFilter(view, runs[index], scope))).separability;
}

/** Counts the documents that pass `where` and, with a reference, have a group in it. Noise is assigned. */
async function detectPartialRuns(
  { view, runs, scope }: RunScoreInput,
  reference: GroupingRecord | undefined,
): Promise<boolean[]> {
  const isComplete = ({ documentCount }: GroupingRecord): boolean => documentCount === view.corpus.documentCount;
  if (runs.every(isComplete)) return runs.map(() => false);
  const filter = scope.where.and(view.snapshot, reference ? [{ kind: 'in', grouping: reference.number }] : []);
  const counts = await Promise.all(
    runs.map(async (run) => computeStableSum(await getDocumentCounts(view, isComplete(run) ? undefined : run, filter))),
  );
  const maxCount = counts.reduce((max, count) => Math.max(max, count));
  return counts.map((count) => 100 * count < MIN_ASSIGNED_PERCENT * maxCount);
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
  const results = await referenceScores.getMany(
    view,
    runs.map((candidate) => ({ reference, candidate, score, scope })),
  );
  return {
    rankedBy: score.metric,
    direction: AGREEMENT_METRICS[score.metric].direction,
    scores: results.map((result) => result.score),
    documentCounts: results.map(({ documentCount }) => documentCount),
  };
}

async function scoreWithoutReference(input: RunScoreInput, rankBy: RunScore): Promise<RunScores> {
  const direction = rankBy.direction ?? RUN_METRICS[rankBy.metric].direction;
  return { rankedBy: rankBy.metric, direction, scores: await scoreRuns(input, rankBy) };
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

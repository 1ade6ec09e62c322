// The registry of the scores that rank runs without a reference.
import pLimit from 'p-limit';
import { createBadInputError, quoteText } from '../../common/errors.ts';
import { computeConsensus, isDegeneratePartition, type Consensus } from '../../metrics/agreement/index.ts';
import type { Direction } from '../../metrics/order.ts';
import type { GroupingRecord } from '../../store/catalog.ts';
import type { Filter } from '../counts/filter.ts';
import { getGroupSizes } from '../groupings/distribution.ts';
import { listGroupings } from '../groupings/grouping-lookup.ts';
import { createNotFoundError } from '../name-validation.ts';
import { getCoherence } from '../review/coherence.ts';
import { getLikelihoodGain } from '../review/likelihood-gain.ts';
import type { CorpusView } from '../runtime/corpus-view.ts';
import { runCooperatively } from '../runtime/scheduler.ts';
import { getTermScope, type TermScope } from '../terms/term-scope.ts';
import { getNoiseConditions, type ComparisonScope } from './comparison-scope.ts';
import { computeScoreMatrices } from './similarity.ts';

export interface RunScore {
  readonly metric: RunMetric;
  readonly name?: string | null;
  readonly direction?: Direction | null;
}

/** The runs to score, and the documents to score them on. */
export interface RunScoreInput {
  readonly view: CorpusView;
  readonly runs: readonly GroupingRecord[];
  readonly scope: ComparisonScope;
}

interface RunMetricEntry {
  /** Returns a score for each of `input.runs`. */
  readonly scoreRuns: (input: RunScoreInput, name: string) => Promise<(number | null)[]>;
  /** Whether `RunScore.name` is required. Otherwise it is rejected. */
  readonly needsName?: boolean;
}

/** The default of the `topTerms` argument of `coherence`. */
const COHERENCE_TOP_TERMS = 10;
/** Enough to overlap counting with scoring. The working memory bounds the tables that are loaded at once. */
const CONCURRENT_TERM_TABLES = 3;

export const RUN_METRICS = {
  CONSENSUS: { scoreRuns: async (input) => (await computeRunConsensus(input)).scores },
  LIKELIHOOD_GAIN: { scoreRuns: (input) => scoreTermScopes(input, (scope) => getLikelihoodGain(scope)) },
  COHERENCE: { scoreRuns: (input) => scoreTermScopes(input, (scope) => getCoherence(scope, COHERENCE_TOP_TERMS)) },
  LOGGED: { scoreRuns: async (input, name) => getLoggedScores(input, name), needsName: true },
} satisfies Record<string, RunMetricEntry>;

export type RunMetric = keyof typeof RUN_METRICS;

/** Returns a score for each of `input.runs`. Throws BAD_USER_INPUT if `name` is missing or does not apply. */
export function scoreRuns(input: RunScoreInput, { metric, name }: RunScore): Promise<(number | null)[]> {
  const entry: RunMetricEntry = RUN_METRICS[metric];
  if (entry.needsName && name == null) {
    throw createBadInputError(`Expected \`rankBy.name\` to be a key of the runs' metrics for ${metric}, but got none.`);
  }
  if (!entry.needsName && name != null) {
    throw createBadInputError(`Expected no \`rankBy.name\` for ${metric}, but got ${quoteText(name)}.`);
  }
  return entry.scoreRuns(input, name ?? '');
}

/** Degenerate runs score null, and do not count towards `distinctRunCount`. */
export async function computeRunConsensus({ view, runs, scope }: RunScoreInput): Promise<Consensus> {
  const groupSizes = await Promise.all(runs.map((run) => getGroupSizes(view, run, scope.scored)));
  const eligibleRuns = runs.filter((_, index) => !isDegeneratePartition(groupSizes[index]));
  const [matrix] = await computeScoreMatrices(view, [eligibleRuns], { metric: 'ADJUSTED_RAND_INDEX' }, scope);
  const { scores, documentCounts } = matrix;
  const areIdentical = (left: number, right: number): boolean =>
    scores[left][right] === 1 &&
    documentCounts[left][right] === documentCounts[left][left] &&
    documentCounts[left][right] === documentCounts[right][right];
  const consensus = await runCooperatively(view.signal, () => computeConsensus(scores, areIdentical));
  const scoreByRun = new Map(eligibleRuns.map((run, index) => [run, consensus.scores[index]]));
  return { ...consensus, scores: runs.map((run) => scoreByRun.get(run) ?? null) };
}

/** The filter of the documents on which `run` is scored. */
async function getRunFilter(view: CorpusView, run: GroupingRecord, scope: ComparisonScope): Promise<Filter> {
  return scope.scored.and(view.snapshot, await getNoiseConditions(view, run, scope));
}

function scoreTermScopes(
  { view, runs, scope }: RunScoreInput,
  computeScore: (termScope: TermScope) => Promise<number | null>,
): Promise<(number | null)[]> {
  return pLimit(CONCURRENT_TERM_TABLES).map(runs, async (run) =>
    computeScore(await getTermScope(view, run, await getRunFilter(view, run, scope))),
  );
}

/** Throws NOT_FOUND if no run of the corpus has the metric `name`, since all runs would tie at null. */
function getLoggedScores({ view, runs }: RunScoreInput, name: string): (number | null)[] {
  const knownNames = new Set(listGroupings(view.snapshot, 'run').flatMap(({ run }) => Object.keys(run!.metrics ?? {})));
  if (runs.length > 0 && !knownNames.has(name)) throw createNotFoundError('logged metric', name, [...knownNames]);
  return runs.map(({ run }) => (run!.metrics && Object.hasOwn(run!.metrics, name) ? run!.metrics[name] : null));
}

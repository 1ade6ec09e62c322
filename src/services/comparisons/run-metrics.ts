// Takes the measurements from which a run metric is computed.
import pLimit from 'p-limit';
import { createBadInputError, quoteText } from '../../common/errors.ts';
import { computeConsensus } from '../../metrics/agreement/index.ts';
import {
  RUN_METRICS,
  type RunMeasure,
  type RunMetric,
  type RunScores,
  type SizeTest,
} from '../../metrics/groupings/run-metrics.ts';
import type { Direction } from '../../metrics/order.ts';
import type { GroupingRecord } from '../../store/catalog.ts';
import type { Filter } from '../counts/filter.ts';
import { getGroupSizes } from '../groupings/distribution.ts';
import { listGroupings } from '../groupings/grouping-lookup.ts';
import { createNotFoundError } from '../name-validation.ts';
import { getCoherence } from '../review/coherence.ts';
import { getLikelihoodGain } from '../review/likelihood-gain.ts';
import { getQuality } from '../review/quality.ts';
import type { CorpusView } from '../runtime/corpus-view.ts';
import { runCooperatively } from '../runtime/scheduler.ts';
import { getTermScope } from '../terms/term-scope.ts';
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

/** The default of the `topTerms` argument of `coherence`. */
const COHERENCE_TOP_TERMS = 10;
/** Enough to overlap counting with scoring. The working memory bounds the tables that are loaded at once. */
const CONCURRENT_RUNS = 3;

const MEASURES: Record<RunMeasure, (view: CorpusView, run: GroupingRecord, filter: Filter) => Promise<number | null>> =
  {
    quality: async (...args) => (await getQuality(...args)).quality,
    likelihoodGain: async (...args) => getLikelihoodGain(await getTermScope(...args)),
    coherence: async (...args) => getCoherence(await getTermScope(...args), COHERENCE_TOP_TERMS),
  };

/** Returns a score for each of `input.runs`. Throws BAD_USER_INPUT if `name` is missing or does not apply. */
export async function scoreRuns(input: RunScoreInput, { metric, name }: RunScore): Promise<RunScores> {
  const { needsName, compute } = RUN_METRICS[metric];
  if (needsName && name == null) {
    throw createBadInputError(`Expected \`rankBy.name\` to be a key of the runs' metrics for ${metric}, but got none.`);
  }
  if (!needsName && name != null) {
    throw createBadInputError(`Expected no \`rankBy.name\` for ${metric}, but got ${quoteText(name)}.`);
  }
  return compute(
    {
      measureEach: (measure, isExcluded) => measureEach(input, measure, isExcluded),
      measureConsensus: (isExcluded) => measureConsensus(input, isExcluded),
      readLoggedMetric: (key) => readLoggedMetric(input, key),
    },
    name ?? '',
  );
}

/** The filter of the documents on which `run` is scored. */
export async function getRunFilter(view: CorpusView, run: GroupingRecord, scope: ComparisonScope): Promise<Filter> {
  return scope.scored.and(view.snapshot, await getNoiseConditions(view, run, scope));
}

function measureEach(
  { view, runs, scope }: RunScoreInput,
  measure: RunMeasure,
  isExcluded?: SizeTest,
): Promise<RunScores> {
  return pLimit(CONCURRENT_RUNS).map(runs, async (run) => {
    if (isExcluded?.(await getGroupSizes(view, run, scope.scored))) return null;
    const filter = await getRunFilter(view, run, scope);
    // Without its noise, the rest of a run may be junk although the whole is not.
    if (filter !== scope.scored && isExcluded?.(await getGroupSizes(view, run, filter))) return null;
    return MEASURES[measure](view, run, filter);
  });
}

async function measureConsensus({ view, runs, scope }: RunScoreInput, isExcluded: SizeTest): Promise<RunScores> {
  const groupSizes = await Promise.all(runs.map((run) => getGroupSizes(view, run, scope.scored)));
  const eligibleRuns = runs.filter((_, index) => !isExcluded(groupSizes[index]));
  const [matrix] = await computeScoreMatrices(view, [eligibleRuns], { metric: 'ADJUSTED_RAND_INDEX' }, scope);
  const { scores, documentCounts } = matrix;
  const areIdentical = (left: number, right: number): boolean =>
    scores[left][right] === 1 &&
    documentCounts[left][right] === documentCounts[left][left] &&
    documentCounts[left][right] === documentCounts[right][right];
  const consensus = await runCooperatively(view.signal, () => computeConsensus(scores, areIdentical));
  const scoreByRun = new Map(eligibleRuns.map((run, index) => [run, consensus[index]]));
  return runs.map((run) => scoreByRun.get(run) ?? null);
}

/**
 * An edited run has no score, since its metrics describe other clusters. Throws NOT_FOUND if no run of the corpus has the
 * metric `name`, since all runs would tie at null.
 */
function readLoggedMetric({ view, runs }: RunScoreInput, name: string): RunScores {
  const knownNames = new Set(listGroupings(view.snapshot, 'run').flatMap(({ run }) => Object.keys(run!.metrics ?? {})));
  if (runs.length > 0 && !knownNames.has(name)) throw createNotFoundError('logged metric', name, [...knownNames]);
  return runs.map(({ run }) =>
    !run!.isEdited && run!.metrics && Object.hasOwn(run!.metrics, name) ? run!.metrics[name] : null,
  );
}

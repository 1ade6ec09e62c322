// Confidence intervals of scores and of their differences. Resampling always runs in a worker thread.
import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import { enforceLimit } from '../../common/limits.ts';
import {
  checkAgreementScore,
  isTooSmallForInterval,
  resolveResamplingOptions,
  type Advantage,
  type AgreementScore,
  type ConfidenceInterval,
  type ResamplingOptions,
} from '../../metrics/agreement/index.ts';
import type { GroupingRecord } from '../../store/catalog.ts';
import { getJointCounts } from '../counts/joint-counts.ts';
import { getGroupIndex } from '../groupings/group.ts';
import { memoizePerRequest, type CorpusView } from '../runtime/corpus-view.ts';
import { runCooperatively } from '../runtime/scheduler.ts';
import type { ComparisonScope } from './comparison-scope.ts';
import type { Comparison } from './comparison.ts';
import { toGroupIndexes } from './contingency.ts';

export interface ResamplingArgs {
  readonly score: AgreementScore;
  readonly bootstrap?: ResamplingOptions | null;
}

/** Limits a request to one task per core, so that it does not load tables that would only wait for a worker. */
const getLimiter = memoizePerRequest(() => pLimit(availableParallelism()));

export async function estimateConfidenceInterval(
  { view, contingency }: Comparison,
  args: ResamplingArgs,
): Promise<ConfidenceInterval | null> {
  const options = resolveResampling(view, args);
  return getLimiter(view)(async () =>
    contingency.use(async (table) =>
      isTooSmallForInterval(table)
        ? null
        : view.workers.run(view.signal, 'computeConfidenceInterval', table, args.score, options),
    ),
  );
}

export async function estimateAdvantage(
  view: CorpusView,
  groupings: readonly [reference: GroupingRecord, first: GroupingRecord, second: GroupingRecord],
  scope: ComparisonScope,
  args: ResamplingArgs,
): Promise<Advantage | null> {
  const options = resolveResampling(view, args);
  const sides = await Promise.all(groupings.map((grouping) => getGroupIndex(view, grouping)));
  return getLimiter(view)(async () => {
    const joint = await getJointCounts(view, groupings, scope.scored);
    const { indexes, counts } = await runCooperatively(view.signal, () =>
      toGroupIndexes(sides, joint.codes, joint.counts, scope),
    );
    const [references, firsts, seconds] = indexes;
    const [referenceNoise, firstNoise, secondNoise] = sides.map(({ noise }) => noise?.index);
    const table = { references, firsts, seconds, counts, noise: scope.noise, referenceNoise, firstNoise, secondNoise };
    const advantage = await view.workers.run(view.signal, 'computeAdvantage', table, args.score, options);
    return advantage?.isTooSmall ? null : advantage;
  });
}

/** Validates `score` and `bootstrap` on the main thread, where errors keep their code. */
function resolveResampling({ limits }: CorpusView, { score, bootstrap }: ResamplingArgs): ResamplingOptions {
  checkAgreementScore(score);
  enforceLimit(limits, 'resamples', bootstrap?.resamples ?? 0, 'The number of resamples');
  return resolveResamplingOptions(bootstrap);
}

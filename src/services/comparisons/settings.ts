// Aggregates a leaderboard over the runs that differ only in ignored params, such as a seed.
import { computeMean, computeSampleDeviation, rankScores } from '../../metrics/agreement/index.ts';
import type { GroupingRecord } from '../../store/catalog.ts';
import { omitParams } from '../groupings/runs.ts';
import { toCanonicalJson, type JsonObject } from '../json.ts';
import type { CorpusView } from '../runtime/corpus-view.ts';
import { runCooperatively } from '../runtime/scheduler.ts';
import { getRunSeparability, scoreListedRuns, type LeaderboardArgs } from './leaderboard.ts';
import { computeScoreMatrices, type ScoreMatrix } from './similarity.ts';

export interface SettingsArgs extends LeaderboardArgs {
  readonly ignoreParams: readonly string[];
  readonly first: number;
}

export interface Setting {
  readonly view: CorpusView;
  readonly algorithm: string | null;
  readonly params: JsonObject | null;
  readonly runs: readonly GroupingRecord[];
  readonly meanScore: number | null;
  readonly standardDeviation: number | null;
  readonly isPartial: boolean;
  readonly getMeanSeparability: () => Promise<number | null>;
  /** The mean adjusted Rand index over the pairs of `runs`. The first call counts the pairs of all listed settings. */
  readonly getStability: () => Promise<number | null>;
}

/** The top `args.first` settings by mean score. A run that is edited, or has neither algorithm nor params, is its own setting. */
export async function listSettings(view: CorpusView, args: SettingsArgs): Promise<Setting[]> {
  const scoredRuns = await scoreListedRuns(view, args);
  const { runs, scores, direction, scope, arePartial } = scoredRuns;
  const ignoredPaths = new Set(args.ignoreParams);
  const describeRun = (run: GroupingRecord, index: number) => {
    const { algorithm, params: allParams, isEdited } = run.run!;
    const params = allParams && omitParams(allParams, ignoredPaths);
    const key =
      isEdited || (algorithm === null && params === null) ? run.number : toCanonicalJson([algorithm, params ?? {}]);
    return { run, index, score: scores[index], algorithm, params, key };
  };
  const entries = await Promise.all(
    runs.map((run, index) => runCooperatively(view.signal, () => describeRun(run, index))),
  );

  const settings = Array.from(Map.groupBy(entries, ({ key }) => key).values(), (members) => {
    const memberScores = members.map(({ score }) => score);
    return {
      view,
      algorithm: members[0].algorithm,
      params: members[0].params,
      runs: members.map(({ run }) => run),
      meanScore: computeMean(memberScores),
      standardDeviation: computeSampleDeviation(memberScores),
      isPartial: members.some(({ index }) => arePartial[index]),
      getMeanSeparability: async () =>
        computeMean(await Promise.all(members.map(({ index }) => getRunSeparability(scoredRuns, index)))),
    };
  });
  const meanScores = settings.map(({ meanScore }) => meanScore);
  const listed = rankScores(
    meanScores,
    direction,
    settings.map(({ isPartial }) => isPartial),
  )
    .slice(0, args.first)
    .map(({ index }) => settings[index]);

  const runLists = listed.map(({ runs }) => (runs.length > 1 ? runs : []));
  let matrices: Promise<ScoreMatrix[]> | undefined;
  return listed.map((setting, index) => ({
    ...setting,
    getStability: async () => {
      matrices ??= computeScoreMatrices(view, runLists, { metric: 'ADJUSTED_RAND_INDEX' }, scope);
      return computeMean((await matrices)[index].scores.flatMap((rowScores, row) => rowScores.slice(row + 1)));
    },
  }));
}

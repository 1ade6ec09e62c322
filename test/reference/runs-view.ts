/* oxlint-disable import/no-cycle -- The views are mutually recursive, like the schema's types. */
// The fields that score several runs: `leaderboard`, `settings` and `similarity`.
import { compareNames, rankNaively } from './agreement.ts';
import { createComparisonView, getScore } from './comparison-view.ts';
import { evaluateAll, paginate, requireValidInput, toCanonicalJson } from './expectations.ts';
import { filterDocuments, filterRuns } from './filters.ts';
import { createGroupingView } from './grouping-view.ts';
import { computeMean } from './review.ts';
import {
  countByGroup,
  findImplicitScheme,
  getGroups,
  isNoise,
  listAssigned,
  listRuns,
  listSerials,
  requireByName,
  requireGrouping,
  type Corpus,
  type Document,
  type Grouping,
} from './state.ts';
import { sum } from './terms.ts';

const ADJUSTED_RAND_INDEX = { metric: 'ADJUSTED_RAND_INDEX' };

function computeStandardDeviation(values: (number | null)[]) {
  const numbers = values.filter((value) => value !== null);
  if (numbers.length < 2) return null;
  const variance = computeMean(numbers.map((value) => (value - computeMean(numbers)!) ** 2))!;
  return Math.sqrt((variance * numbers.length) / (numbers.length - 1));
}

const scorePair = (corpus: Corpus, reference: Grouping, candidate: Grouping, { where, noise }, score) =>
  getScore(createComparisonView(corpus, candidate, { against: reference.name, where, noise }), score);

/** Returns the documents that every one of `runs` covers after the `noise` policy is applied. */
function listScoredDocuments(documents: Document[], runs: Grouping[], { noise }) {
  return runs
    .reduce(listAssigned, documents)
    .filter((document) => noise !== 'EXCLUDE' || !runs.some((run) => isNoise(document, run)));
}

const restrictToCommon = (documents: Document[], runs: Grouping[], args) =>
  args.commonDocuments ? listScoredDocuments(documents, runs, args) : documents;

/** Equal for two runs exactly if they are scored on the same documents, and partition them identically. */
function getPartitionKey(documents: Document[], run: Grouping, args) {
  const scoredDocuments = listScoredDocuments(documents, [run], args);
  const clusters = scoredDocuments.map((document) =>
    args.noise === 'AS_SINGLETONS' && isNoise(document, run) ? document : getGroups(document, run)[0],
  );
  return JSON.stringify([listSerials(scoredDocuments), clusters.map((cluster) => clusters.indexOf(cluster))]);
}

function isDegenerate(documents: Document[], run: Grouping) {
  const [largestGroup] = countByGroup(documents, run);
  return !largestGroup || largestGroup.count / listAssigned(documents, run).length > 0.9;
}

function isJunk(documents: Document[], run: Grouping) {
  const tinyGroups = countByGroup(documents, run).filter(({ count }) => count < 5);
  return (
    isDegenerate(documents, run) || sum(tinyGroups.map(({ count }) => count)) > listAssigned(documents, run).length / 2
  );
}

function isPartial(documents: Document[], run: Grouping, runs: Grouping[], { commonDocuments }) {
  const countAssigned = (listedRun: Grouping) => listAssigned(documents, listedRun).length;
  return !commonDocuments && runs.some((otherRun) => countAssigned(run) / countAssigned(otherRun) < 0.8);
}

/** Ranks the complete entries, then the partial ones, then those without a score. */
function rankInTiers(entries: any[], isAscending: boolean) {
  const tiers = Object.groupBy(entries, ({ score, isPartial }) => (score === null ? 2 : Number(isPartial)));
  const ranked: any[] = [];
  for (const tier of Object.values(tiers))
    ranked.push(...rankNaively(tier!, isAscending).map((entry) => ({ ...entry, rank: entry.rank + ranked.length })));
  return ranked;
}

/** Returns one run for each distinct partition of `documents`, without the degenerate ones. */
function listDistinctRuns(documents: Document[], runs: Grouping[], args) {
  const eligibleRuns = runs.filter((run) => !isDegenerate(documents, run));
  return [...Map.groupBy(eligibleRuns, (run) => getPartitionKey(documents, run, args)).values()].map(([run]) => run);
}

function scoreWithoutReference(corpus: Corpus, run: Grouping, runs: Grouping[], { metric, name }, args) {
  const documents = filterDocuments(corpus, args.where);
  const rankedDocuments = restrictToCommon(documents, runs, args);
  const scoredDocuments = listScoredDocuments(rankedDocuments, [run], args);
  const scope = rankedDocuments.filter((document) => args.noise !== 'EXCLUDE' || !isNoise(document, run));
  const where = { keys: scope.map(({ key }) => key) };
  const isExcluded = isJunk(rankedDocuments, run) || isJunk(scoredDocuments, run);
  const computeScore = {
    LOGGED() {
      requireByName(
        listRuns(corpus).flatMap(({ metrics }) => Object.keys(metrics ?? {}).map((key) => ({ name: key }))),
        name,
      );
      return run.isEdited ? null : (run.metrics?.[name] ?? null);
    },
    LIKELIHOOD_GAIN: () => createGroupingView(corpus, run).likelihoodGain({ where, unit: 'BITS' }),
    QUALITY: () => (isExcluded ? null : createGroupingView(corpus, run).quality({ where })),
    COHERENCE: () => (isExcluded ? null : createGroupingView(corpus, run).coherence({ where, topTerms: 10 })),
    CONSENSUS: () =>
      computeMean(
        listDistinctRuns(rankedDocuments, isDegenerate(rankedDocuments, run) ? [] : runs, args)
          .filter(
            (otherRun) =>
              getPartitionKey(rankedDocuments, otherRun, args) !== getPartitionKey(rankedDocuments, run, args),
          )
          .map((otherRun) => scorePair(corpus, otherRun, run, { ...args, where }, ADJUSTED_RAND_INDEX)),
      ),
  }[metric];
  const score = computeScore();
  return {
    score,
    separability:
      metric === 'QUALITY' && score !== null ? createGroupingView(corpus, run).separability({ where }) : null,
    isPartial: isPartial(documents, run, runs, args),
    coverage: documents.length === 0 ? null : scoredDocuments.length / documents.length,
    noiseRatio: computeMean(listAssigned(documents, run).map((document) => Number(isNoise(document, run)))),
  };
}

/** Returns the grouping to score the runs against, or undefined if they are ranked without one. */
function resolveReference(corpus: Corpus, { against, orderBy, rankBy, where, noise }) {
  if (against == null && !orderBy)
    return rankBy ? undefined : findImplicitScheme(corpus, filterDocuments(corpus, where));
  const reference = requireGrouping(corpus, against);
  const documents = listScoredDocuments(filterDocuments(corpus, where), [reference], { noise });
  requireValidInput(countByGroup(documents, reference).length >= 2, 'the reference has fewer than two groups');
  return reference;
}

/** Returns an entry for each listed run in name order, and the metric and direction to rank them by. */
function scoreRuns(corpus: Corpus, args) {
  const { against, orderBy, rankBy } = args;
  const [reference, listedRuns, documents] = evaluateAll(
    () => resolveReference(corpus, args),
    () => filterRuns(corpus, args.filter),
    () => filterDocuments(corpus, args.where),
    () => requireValidInput(!rankBy || (against == null && !orderBy), '`rankBy` excludes `against` and `orderBy`'),
    () =>
      requireValidInput(
        !rankBy || (rankBy.metric === 'LOGGED') === (rankBy.name != null),
        '`name` must be set exactly for LOGGED',
      ),
  );
  const runs: Grouping[] = listedRuns
    .filter((run) => run !== reference)
    .sort((left, right) => compareNames(left.name, right.name));

  if (reference) {
    const score = orderBy ?? { metric: 'ADJUSTED_MUTUAL_INFORMATION' };
    const entries = runs.map((run) => {
      const comparison = createComparisonView(corpus, run, args, args.commonDocuments ? runs : []);
      const { coverage, noiseRatio } = comparison;
      return {
        name: run.name,
        run,
        comparison,
        coverage,
        noiseRatio,
        score: getScore(comparison, score),
        separability: null,
        isPartial: isPartial(listAssigned(documents, reference), run, runs, args),
      };
    });
    return { entries, rankedBy: score.metric, isAscending: score.metric === 'VARIATION_OF_INFORMATION' };
  }

  const score = rankBy ?? { metric: 'QUALITY' };
  const entries = runs.map((run) => ({
    name: run.name,
    run,
    ...scoreWithoutReference(corpus, run, runs, score, args),
  }));
  return { entries, rankedBy: score.metric, isAscending: score.direction === 'ASC' };
}

export function createLeaderboardView(corpus: Corpus, args) {
  const { entries, rankedBy, isAscending } = scoreRuns(corpus, args);
  const createEntryView = (entry) => ({ ...entry, run: createGroupingView(corpus, entry.run) });
  return { ...paginate(rankInTiers(entries, isAscending), args, createEntryView), rankedBy };
}

export function createSettingViews(corpus: Corpus, args) {
  const { entries, isAscending } = scoreRuns(corpus, args);
  const getSharedParams = ({ params }: Grouping) =>
    params && Object.fromEntries(Object.entries(params).filter(([name]) => !args.ignoreParams?.includes(name)));
  const entriesBySetting = Map.groupBy(entries, ({ run }) =>
    run.isEdited || (run.algorithm === null && run.params === null)
      ? run
      : toCanonicalJson([run.algorithm, getSharedParams(run) ?? {}]),
  );
  const settings = [...entriesBySetting.values()].map((settingEntries) => {
    const runs = settingEntries.map(({ run }) => run);
    const scores = settingEntries.map(({ score }) => score);
    return {
      name: runs[0].name,
      score: computeMean(scores),
      algorithm: runs[0].algorithm,
      params: getSharedParams(runs[0]),
      runs: runs.map((run) => createGroupingView(corpus, run)),
      meanScore: computeMean(scores),
      meanSeparability: computeMean(settingEntries.map(({ separability }) => separability)),
      isPartial: settingEntries.some((entry) => entry.isPartial),
      standardDeviation: computeStandardDeviation(scores),
      stability: () =>
        computeMean(
          runs.flatMap((run, index) =>
            runs.slice(0, index).map((otherRun) => scorePair(corpus, otherRun, run, args, ADJUSTED_RAND_INDEX)),
          ),
        ),
    };
  });
  return rankInTiers(settings, isAscending).slice(0, args.first);
}

export function createSimilarityView(corpus: Corpus, args) {
  const [listedRuns] = evaluateAll(
    () => filterRuns(corpus, args.filter),
    () => filterDocuments(corpus, args.where),
  );
  const names = [...new Set<string>(args.filter?.names ?? listedRuns.map(({ name }) => name))];
  const runs = names.map((name) => requireByName(corpus.groupings, name)).filter((run) => listedRuns.includes(run));
  const scores = runs.map((reference) =>
    runs.map((candidate) => scorePair(corpus, reference, candidate, args, args.score)),
  );
  return {
    runs: runs.map((run) => createGroupingView(corpus, run)),
    scores,
    meanScores: runs.map((_, index) => computeMean(scores.map((row) => row[index]).toSpliced(index, 1))),
  };
}

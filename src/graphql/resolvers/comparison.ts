import {
  AGREEMENT_METRICS,
  computeCohenKappa,
  computeMacroF1,
  computePairCounts,
  type AgreementMetric,
  type AgreementOptions,
  type Entropies,
  type GroupMatching,
  type RegroupingOptions,
} from '../../metrics/agreement/index.ts';
import type { InformationUnit } from '../../metrics/entropy.ts';
import {
  resolveComparisonScope,
  resolveReference,
  type ComparisonScopeInput,
} from '../../services/comparisons/comparison-scope.ts';
import {
  getComparison,
  getCoverage,
  getEntropies,
  getLabelScores,
  getNoiseRatio,
  scoreComparison,
} from '../../services/comparisons/comparison.ts';
import {
  getCellPage,
  getCellPositions,
  getMatchPage,
  getMatrix,
  getMismatchedPositions,
  getRegroupings,
  listSuspectedMislabels,
} from '../../services/comparisons/drill-down.ts';
import {
  getEntryCoverage,
  getRunSeparability,
  listLeaderboardEntries,
  scoreListedRuns,
} from '../../services/comparisons/leaderboard.ts';
import { listSettings } from '../../services/comparisons/settings.ts';
import { computeSimilarityMatrix } from '../../services/comparisons/similarity.ts';
import { estimateAdvantage, estimateConfidenceInterval } from '../../services/comparisons/uncertainty.ts';
import { toGroup } from '../../services/groupings/group.ts';
import { requireGrouping } from '../../services/groupings/grouping-lookup.ts';
import { findRuns, listParamChanges } from '../../services/groupings/runs.ts';
import type { Resolvers } from '../generated/resolvers.ts';
import { encodeId } from '../ids.ts';
import { toGroupingModel, type Comparison, type Grouping, type Regrouping } from '../models.ts';
import { createDocumentPage, createListPage, createRankedPage, getPageRange } from '../paging.ts';
import { createRegistryResolvers } from '../registry-fields.ts';

interface CompareArgs extends ComparisonScopeInput {
  readonly against?: string | null;
  readonly matching?: GroupMatching | null;
}

async function resolveComparison(candidate: Grouping, args: CompareArgs): Promise<Comparison> {
  const { view } = candidate;
  const reference = await resolveReference(view, args.against);
  return getComparison(view, reference, candidate, await resolveComparisonScope(view, args), args.matching);
}

/** For the fields of a run that abbreviate `compare { … }`. */
function createScoreResolver(
  metric: AgreementMetric,
): (run: Grouping, args: CompareArgs & AgreementOptions) => Promise<number | null> {
  return async (run, args) =>
    scoreComparison(await resolveComparison(run, args), { metric, beta: args.beta, normalization: args.normalization });
}

function createEntropyResolver(
  name: keyof Entropies,
): (comparison: Comparison, args: { unit: InformationUnit }) => Promise<number | undefined> {
  return async (comparison, { unit }) => (await getEntropies(comparison, unit))?.[name];
}

function createRegroupingResolver(
  task: 'listSplits' | 'listMerges',
): (comparison: Comparison, args: RegroupingOptions) => Promise<Regrouping[]> {
  return async (comparison, args) =>
    (await getRegroupings(comparison, task, args)).map((regrouping) => ({ ...regrouping, comparison }));
}

/** The fields of other types that compare groupings. */
export const comparisonFields = {
  Corpus: {
    leaderboard: async (view, args) => {
      const scoredRuns = await scoreListedRuns(view, args);
      const entries = listLeaderboardEntries(scoredRuns);
      const page = createListPage(
        entries,
        args,
        (entry) => entry,
        ({ run }) => run.number,
      );
      return { ...page, rankedBy: scoredRuns.rankedBy };
    },
    settings: listSettings,
    similarity: async (view, args) =>
      computeSimilarityMatrix(view, findRuns(view, args.filter), args.score, await resolveComparisonScope(view, args)),
  },
  LabelScheme: { compare: resolveComparison },
  ClusteringRun: {
    compare: resolveComparison,
    homogeneity: createScoreResolver('HOMOGENEITY'),
    completeness: createScoreResolver('COMPLETENESS'),
    vMeasure: createScoreResolver('V_MEASURE'),
    advantage: async (run, args) => {
      const { view } = run;
      const groupings = [
        await resolveReference(view, args.against),
        run,
        requireGrouping(view.snapshot, args.over),
      ] as const;
      return estimateAdvantage(view, groupings, await resolveComparisonScope(view, args), args);
    },
  },
} satisfies Resolvers;

export const comparisonResolvers: Resolvers = {
  Comparison: {
    ...createRegistryResolvers(
      AGREEMENT_METRICS,
      (metric) => (comparison: Comparison, options: AgreementOptions) =>
        scoreComparison(comparison, { ...options, metric }),
    ),
    id: ({ view, key }) => encodeId('Comparison', view, key),
    reference: ({ view, reference }) => toGroupingModel(view, reference.grouping),
    candidate: ({ view, candidate }) => toGroupingModel(view, candidate.grouping),
    coverage: (comparison) =>
      getCoverage(comparison.view, comparison.reference.grouping, comparison, comparison.documentCount),
    noiseRatio: (comparison) =>
      getNoiseRatio(comparison.view, comparison.reference.grouping, comparison.candidate.grouping, comparison),
    referenceEntropy: createEntropyResolver('referenceEntropy'),
    candidateEntropy: createEntropyResolver('candidateEntropy'),
    jointEntropy: createEntropyResolver('jointEntropy'),
    referenceGivenCandidateEntropy: createEntropyResolver('referenceGivenCandidateEntropy'),
    candidateGivenReferenceEntropy: createEntropyResolver('candidateGivenReferenceEntropy'),
    pairCounts: ({ contingency }) => contingency.use(computePairCounts),
    cohenKappa: ({ contingency }) => contingency.use(computeCohenKappa),
    macroF1: ({ contingency }) => contingency.use(computeMacroF1),
    labelScores: (comparison, { first }) => getLabelScores(comparison, first),
    confidenceInterval: estimateConfidenceInterval,

    matrix: async (comparison, args) => ({ ...(await getMatrix(comparison, args)), comparison }),
    cells: async (comparison, args) => {
      const range = getPageRange(args);
      return createRankedPage(await getCellPage(comparison, args, range), range);
    },
    matches: async (comparison, args) => {
      const range = getPageRange(args);
      return createRankedPage(await getMatchPage(comparison, range), range);
    },
    mismatchedDocuments: async (comparison, args) =>
      createDocumentPage(comparison.view, await getMismatchedPositions(comparison), args),
    suspectedMislabels: listSuspectedMislabels,
    splits: createRegroupingResolver('listSplits'),
    merges: createRegroupingResolver('listMerges'),
    paramChanges: ({ reference, candidate }) => listParamChanges(reference.grouping, candidate.grouping),
  },

  ContingencyMatrix: {
    rows: ({ comparison, rows }) => rows.map((index) => toGroup(comparison.view, comparison.reference.at(index))),
    columns: ({ comparison, columns }) =>
      columns.map((index) => toGroup(comparison.view, comparison.candidate.at(index))),
  },

  ContingencyCell: {
    reference: ({ comparison, row }) => toGroup(comparison.view, comparison.reference.at(row)),
    candidate: ({ comparison, column }) => toGroup(comparison.view, comparison.candidate.at(column)),
    documents: async (cell, args) =>
      createDocumentPage(cell.comparison.view, await getCellPositions(cell.comparison, cell), args),
  },

  Regrouping: { parts: ({ comparison, parts }) => parts.map((part) => ({ ...part, comparison })) },

  LeaderboardEntry: {
    run: ({ scoredRuns, run }) => toGroupingModel(scoredRuns.view, run),
    coverage: getEntryCoverage,
    separability: ({ scoredRuns, index }) => getRunSeparability(scoredRuns, index),
    // A run compared with itself gives its own noise ratio.
    noiseRatio: ({ scoredRuns: { view, reference, scope }, run }) => getNoiseRatio(view, reference ?? run, run, scope),
    comparison: ({ scoredRuns: { view, reference, scope }, run }) =>
      reference && getComparison(view, reference, run, scope),
  },

  Setting: {
    runs: ({ view, runs }) => runs.map((run) => toGroupingModel(view, run)),
    meanSeparability: ({ getMeanSeparability }) => getMeanSeparability(),
    stability: ({ getStability }) => getStability(),
  },

  SimilarityMatrix: { runs: ({ view, runs }) => runs.map((run) => toGroupingModel(view, run)) },
};

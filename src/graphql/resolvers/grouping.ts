import { convertFromNats } from '../../metrics/entropy.ts';
import { scoreDivergence } from '../../metrics/terms/index.ts';
import { Filter } from '../../services/counts/filter.ts';
import type { DocumentFilter } from '../../services/documents/document-filter.ts';
import { resolveFilter } from '../../services/documents/document-filter.ts';
import { resolveGroupingArgument } from '../../services/documents/metadata.ts';
import {
  computeEntropyOrNull,
  getGroupDistribution,
  getGroupSizes,
  listShares,
} from '../../services/groupings/distribution.ts';
import { getGroupPositions, sampleGroup } from '../../services/groupings/group-documents.ts';
import { orderGroups } from '../../services/groupings/group-order.ts';
import { getGroupIndex, toGroup } from '../../services/groupings/group.ts';
import { requireGroupingOrDefault } from '../../services/groupings/grouping-lookup.ts';
import { getCoherence } from '../../services/review/coherence.ts';
import { findCounterpart, getCounterpartSimilarity } from '../../services/review/counterparts.ts';
import { getLikelihoodGain } from '../../services/review/likelihood-gain.ts';
import { getNearestGroups } from '../../services/review/nearest-groups.ts';
import { listPredictions, listRepresentativeDocuments } from '../../services/review/predictions.ts';
import { getQuality } from '../../services/review/quality.ts';
import { listShifts } from '../../services/review/shifts.ts';
import { getDivergence, listContributions } from '../../services/terms/divergence.ts';
import { listGroupTerms } from '../../services/terms/rankings.ts';
import type { TermScope } from '../../services/terms/term-scope.ts';
import { getTermScope } from '../../services/terms/term-scope.ts';
import type { LabelSchemeResolvers, Resolvers } from '../generated/resolvers.ts';
import { encodeGroupingId, encodeGroupId, getGroupingTypeName } from '../ids.ts';
import { toGroupingModel, type Grouping } from '../models.ts';
import { createDocumentPage, createListPage, createRankedPage, getPageRange } from '../paging.ts';
import { comparisonFields } from './comparison.ts';
import { historyFields } from './history.ts';

async function resolveScope(grouping: Grouping, where: DocumentFilter | null | undefined): Promise<TermScope> {
  return getTermScope(grouping.view, grouping, await resolveFilter(grouping.view, where));
}

const groupingFields = {
  ...historyFields,
  id: encodeGroupingId,
  unassignedCount: ({ view, documentCount }) => view.corpus.documentCount - documentCount,
  entropy: async (grouping, { where, unit }) =>
    computeEntropyOrNull(await getGroupSizes(grouping.view, grouping, await resolveFilter(grouping.view, where)), unit),
  group: async (grouping, { name }) => {
    const info = (await getGroupIndex(grouping.view, grouping)).find(name);
    return info && toGroup(grouping.view, info);
  },
  groups: async (grouping, args) => {
    const groups = await getGroupIndex(grouping.view, grouping);
    const indexes = await orderGroups(grouping.view, groups, args.orderBy, args.direction);
    return createListPage(
      indexes,
      args,
      (index) => toGroup(grouping.view, groups.at(index)),
      (index) => groups.at(index).name,
    );
  },
  likelihoodGain: async (grouping, { where, unit }) => getLikelihoodGain(await resolveScope(grouping, where), unit),
  separability: async (grouping, { where }) =>
    (await getQuality(grouping.view, grouping, await resolveFilter(grouping.view, where))).separability,
  quality: async (grouping, { where }) =>
    (await getQuality(grouping.view, grouping, await resolveFilter(grouping.view, where))).quality,
  shifts: (grouping, args) => listShifts(grouping.view, grouping, args),
  coherence: async (grouping, { where, topTerms }) => getCoherence(await resolveScope(grouping, where), topTerms),
  predictions: async (grouping, args) => {
    const range = getPageRange(args);
    const filter = await resolveFilter(grouping.view, args.where);
    return createRankedPage(await listPredictions(grouping.view, grouping, args, filter, range), range);
  },
} satisfies LabelSchemeResolvers;

export const groupingResolvers: Resolvers = {
  Grouping: { __resolveType: getGroupingTypeName },

  LabelScheme: {
    ...groupingFields,
    ...comparisonFields.LabelScheme,
    isDefault: ({ view, number }) => view.corpus.defaultScheme === number,
  },

  ClusteringRun: {
    ...groupingFields,
    ...comparisonFields.ClusteringRun,
    algorithm: ({ run }) => run!.algorithm,
    params: ({ run }) => run!.params,
    metrics: ({ run }) => run!.metrics,
    tags: ({ run }) => [...run!.tags],
    notes: ({ run }) => run!.notes,
    noiseCount: ({ run }) => run!.noiseCount,
    isEdited: ({ run }) => run!.isEdited,
  },

  Group: {
    id: encodeGroupId,
    grouping: ({ view, grouping }) => toGroupingModel(view, grouping),
    isNoise: ({ name, grouping }) => name === grouping.run?.noise,
    documents: async (group, args) =>
      createDocumentPage(group.view, await getGroupPositions(group, await resolveFilter(group.view, args.where)), args),
    sample: async (group, { size, seed }) =>
      (await sampleGroup(group, size, seed)).map((position) => ({ view: group.view, position })),
    terms: async ({ view, grouping, index }, args) => {
      const range = getPageRange(args);
      const scope = await getTermScope(view, grouping, await resolveFilter(view, args.where));
      return createRankedPage(await listGroupTerms(scope, index, args, range), range);
    },
    distribution: async (group, { by, where }) => {
      const { view } = group;
      const grouping =
        by == null ? requireGroupingOrDefault(view.snapshot, 'by', by) : await resolveGroupingArgument(view, by);
      return getGroupDistribution(group, grouping, await resolveFilter(view, where));
    },
    divergence: getDivergence,
    likelihoodGain: async ({ view, grouping, index }, { where, unit }) =>
      getLikelihoodGain(await getTermScope(view, grouping, await resolveFilter(view, where)), unit, index),
    coherence: async ({ view, grouping, index }, { topTerms }) =>
      getCoherence(await getTermScope(view, grouping, Filter.NONE), topTerms, index),
    representativeDocuments: async (group, { where, first }) =>
      listRepresentativeDocuments(group, await resolveFilter(group.view, where), first),
    nearestGroups: async (group, args) => {
      const other = args.in == null ? undefined : await resolveGroupingArgument(group.view, args.in);
      return getNearestGroups(group, other, await resolveFilter(group.view, args.where), args.first);
    },
    counterpart: async (group, args) => findCounterpart(group, await resolveGroupingArgument(group.view, args.in)),
  },

  Counterpart: { similarity: getCounterpartSimilarity },

  Distribution: {
    entropy: ({ counts }, { unit }) => computeEntropyOrNull(counts, unit),
    shares: (distribution, { first }) => listShares(distribution, first),
  },

  Divergence: {
    kl: ({ pair }, args) => scoreDivergence('kl', pair, args),
    symmetricKl: ({ pair }, args) => scoreDivergence('symmetricKl', pair, args),
    crossEntropy: ({ pair }, args) => scoreDivergence('crossEntropy', pair, args),
    jensenShannon: ({ pair }, args) => scoreDivergence('jensenShannon', pair, args),
    contributions: (divergence, { first }) => listContributions(divergence, first),
  },

  Contribution: { jensenShannon: ({ jensenShannon }, { unit }) => convertFromNats(jensenShannon, unit) },
};

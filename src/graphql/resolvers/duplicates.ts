import { getSetDistribution, listDuplicates } from '../../services/documents/duplicates.ts';
import { resolveGroupingArgument } from '../../services/documents/metadata.ts';
import { findDefaultScheme } from '../../services/groupings/grouping-lookup.ts';
import type { Resolvers } from '../generated/resolvers.ts';
import { createDocumentPage, createRankedPage, getPageRange } from '../paging.ts';

export const duplicateResolvers: Resolvers = {
  Corpus: {
    duplicates: async (view, args) => {
      const range = getPageRange(args);
      const result = await listDuplicates(view, args, range);
      return { ...createRankedPage(result, range), documentCount: result.documentCount };
    },
  },

  DuplicateSet: {
    size: ({ positions }) => positions.length,
    documents: ({ view, positions }, args) => createDocumentPage(view, positions, args),
    distribution: async (set, { by }) => {
      const grouping = by == null ? findDefaultScheme(set.view.snapshot) : await resolveGroupingArgument(set.view, by);
      return grouping && getSetDistribution(set, grouping);
    },
  },
};

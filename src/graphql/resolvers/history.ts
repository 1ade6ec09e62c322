import { listChanges, listVersions } from '../../services/history/changes.ts';
import type { LabelSchemeResolvers } from '../generated/resolvers.ts';
import { createKeyedPage, decodeIndexCursor } from '../paging.ts';

export const historyFields = {
  history: async (grouping, { first, after }) => {
    const before = decodeIndexCursor(after) ?? grouping.revision + 1;
    return createKeyedPage(
      await listVersions(grouping.view.store, grouping, before, first),
      ({ revision }) => revision,
    );
  },
  changes: async (grouping, { since, first, after }) => {
    const page = await listChanges(grouping.view, grouping, since, decodeIndexCursor(after) ?? -1, first);
    return createKeyedPage(page, ({ document }) => document.position);
  },
} satisfies LabelSchemeResolvers;

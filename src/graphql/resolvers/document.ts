import { loadColumn, loadDocumentGroups, loadTokens } from '../../services/documents/document.ts';
import { resolveGroupingArgument } from '../../services/documents/metadata.ts';
import { findDefaultScheme } from '../../services/groupings/grouping-lookup.ts';
import { loadHighlights, loadSnippet } from '../../services/terms/term-matches.ts';
import type { Resolvers } from '../generated/resolvers.ts';
import { encodeId } from '../ids.ts';

export const documentResolvers: Resolvers = {
  Document: {
    id: ({ view, position }) => encodeId('Document', view, position),
    key: (document) => document.key ?? loadColumn(document, 'key'),
    text: (document) => loadColumn(document, 'text'),
    tokens: loadTokens,
    snippet: loadSnippet,
    highlights: loadHighlights,
    metadata: (document) => loadColumn(document, 'metadata'),
    groups: async (document, { by }) => {
      const { view } = document;
      const grouping = by == null ? findDefaultScheme(view.snapshot) : await resolveGroupingArgument(view, by);
      return grouping ? loadDocumentGroups(document, grouping) : [];
    },
  },
};

import {
  ASSOCIATION_METRICS,
  computeAssociationPValue,
  computeConditionalEntropy,
  computeFisherPValue,
  computeIdf,
  computeTermPValue,
  isOverRepresented,
  scoreAssociation,
  scoreTerm,
  TERM_METRICS,
  type TermScoreOptions,
  type TermTable,
} from '../../metrics/terms/index.ts';
import { resolveFilter } from '../../services/documents/document-filter.ts';
import { toGroup } from '../../services/groupings/group.ts';
import { listKeywords } from '../../services/terms/keywords.ts';
import { getTermText } from '../../services/terms/query-terms.ts';
import { listRelatedTerms } from '../../services/terms/related-terms.ts';
import { getSurfaceForm } from '../../services/terms/surface-forms.ts';
import { getTermPositions } from '../../services/terms/term-documents.ts';
import { getTermMatrix } from '../../services/terms/term-matrix.ts';
import { getOccurrenceCount, useOccurrences } from '../../services/terms/term-occurrences.ts';
import type { TermScope } from '../../services/terms/term-scope.ts';
import { countExcludedDocuments, countScopeDocuments } from '../../services/terms/term-scope.ts';
import { findAssociation, getQValue, getTermDistribution, listTopAssociations } from '../../services/terms/term.ts';
import { getDefaultStopWordLanguages } from '../../text/stop-words.ts';
import type { Resolvers } from '../generated/resolvers.ts';
import { encodeId } from '../ids.ts';
import type { Association, Grouping, Term } from '../models.ts';
import { toGroupingModel } from '../models.ts';
import { createDocumentPage } from '../paging.ts';
import { createRegistryResolvers } from '../registry-fields.ts';

function getScopeGrouping({ view, groups }: TermScope): Grouping | undefined {
  return toGroupingModel(view, groups?.grouping);
}

export const termResolvers: Resolvers = {
  Analyzer: { defaultStopWordLanguages: getDefaultStopWordLanguages },
  Corpus: { termMatrix: getTermMatrix },
  Group: { keywords: listKeywords },

  Term: {
    ...createRegistryResolvers(
      TERM_METRICS,
      (metric, { needsOccurrences }) =>
        (term: Term, options: TermScoreOptions) => {
          const score = (table: TermTable, row: number): number | null => scoreTerm(metric, table, row, options);
          return needsOccurrences ? useOccurrences(term, score) : score(term.table, term.row);
        },
    ),
    id: ({ scope, ref }) => encodeId('Term', scope.view, scope.key, typeof ref === 'number' ? ref : ref.text),
    text: ({ scope, ref }) => getTermText(scope.vocabulary, ref),
    surfaceForm: ({ scope, ref }) => getSurfaceForm(scope.view, ref),
    occurrences: getOccurrenceCount,
    idf: ({ table, row }) => computeIdf(table, row),
    conditionalEntropy: ({ table, row }, options) => computeConditionalEntropy(table, row, options),
    pValue: ({ table, row }) => computeTermPValue(table, row),
    distribution: getTermDistribution,
    association: (term, { group }) => findAssociation(term, group),
    associations: (term, { first }) => listTopAssociations(term, first),
    documents: async (term, args) =>
      createDocumentPage(
        term.scope.view,
        await getTermPositions(term, await resolveFilter(term.scope.view, args.where)),
        args,
      ),
    related: (term, { filter, first }) => listRelatedTerms(term, filter, first),
  },

  TermScope: {
    grouping: getScopeGrouping,
    documentCount: countScopeDocuments,
    excludedCount: countExcludedDocuments,
  },

  TermConnection: {
    grouping: ({ scope }) => getScopeGrouping(scope),
    documentCount: ({ scope }) => countScopeDocuments(scope),
  },

  Association: {
    ...createRegistryResolvers(
      ASSOCIATION_METRICS,
      (metric, { needsOccurrences }) =>
        ({ term, cells }: Association, options: TermScoreOptions) =>
          needsOccurrences
            ? useOccurrences(term, (table, row) => scoreAssociation(metric, table, { ...cells, term: row }, options))
            : scoreAssociation(metric, term.table, cells, options),
    ),
    group: ({ term, cells }) => toGroup(term.scope.view, term.scope.groups!.at(cells.group)),
    withTermOutside: ({ cells }) => cells.b,
    withoutTermInGroup: ({ cells }) => cells.c,
    withoutTermOutside: ({ cells }) => cells.d,
    isOverRepresented: ({ cells }) => isOverRepresented(cells),
    pValue: ({ cells }) => computeAssociationPValue(cells),
    qValue: getQValue,
    fisherPValue: ({ cells }) => computeFisherPValue(cells),
  },
};

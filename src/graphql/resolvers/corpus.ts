import { enforceLimit } from '../../common/limits.ts';
import { getFilterPositions } from '../../services/counts/filter.ts';
import { resolveFilter } from '../../services/documents/document-filter.ts';
import { findDocument } from '../../services/documents/document.ts';
import { listMetadataFields } from '../../services/documents/metadata.ts';
import type { GroupingRecord } from '../../services/groupings/grouping-lookup.ts';
import { findDefaultScheme, findGrouping, listGroupings } from '../../services/groupings/grouping-lookup.ts';
import { findRuns } from '../../services/groupings/runs.ts';
import { formatRevisionId } from '../../services/history/revision-id.ts';
import { compareNames } from '../../services/name-ordering.ts';
import { toStorable } from '../../services/name-validation.ts';
import { runSteps } from '../../services/runtime/run-steps.ts';
import { getAnalyzer, getAnalyzerSettings } from '../../services/terms/analyzer.ts';
import { listTerms } from '../../services/terms/rankings.ts';
import { resolveTermScope } from '../../services/terms/term-scope.ts';
import { findTermInScope, getTermCount } from '../../services/terms/term.ts';
import { ensureCurrentIndex } from '../current-index.ts';
import type { Resolvers, RunOrderField } from '../generated/resolvers.ts';
import { encodeId, findNode, getNodeTypeName } from '../ids.ts';
import { toGroupingModel } from '../models.ts';
import {
  createDocumentPage,
  createListPage,
  createRankedPage,
  createSortedPage,
  getPageRange,
  type SortKey,
} from '../paging.ts';
import { comparisonFields } from './comparison.ts';

const RUN_SORT_KEYS: Record<RunOrderField, (run: GroupingRecord) => SortKey> = {
  CREATED_AT: ({ number }) => [number, ''],
  NAME: ({ name }) => [0, name],
  GROUP_COUNT: ({ groupCount, name }) => [groupCount, name],
};

export const corpusResolvers: Resolvers = {
  Query: {
    corpus: async (_, { name }, { request }, info) => ensureCurrentIndex(request, await request.findCorpus(name), info),
    corpora: async (_, args, { request }, info) => {
      const page = createSortedPage(
        await request.listCorpora(),
        args,
        ({ name }) => [0, name],
        (a, b) => compareNames(a[1], b[1]),
      );
      const views = await Promise.all(
        page.items.map(async ({ id }) => ensureCurrentIndex(request, await request.findCorpus(id), info)),
      );
      return { ...page, items: views.filter((view) => view !== undefined) };
    },
    node: (_, { id }, { request }, info) =>
      findNode(id, async (corpusId) => ensureCurrentIndex(request, await request.findCorpus(corpusId), info)),
  },

  Node: { __resolveType: getNodeTypeName },

  Corpus: {
    id: (view) => encodeId('Corpus', view),
    name: ({ corpus }) => corpus.name!,
    description: ({ corpus }) => corpus.description,
    revision: ({ corpus }) => corpus.revision,
    revisionId: ({ corpus }) => formatRevisionId(corpus),
    createdAt: ({ corpus }) => corpus.createdAt,
    analyzer: (view) => getAnalyzerSettings(view.corpus),
    analyze: (view, { text }, { request }) => {
      enforceLimit(request.limits, 'documentBytes', Buffer.byteLength(text), "The text's size in bytes");
      return runSteps(view.signal, getAnalyzer(view).analyzeInSteps(toStorable(text)));
    },
    documentCount: ({ corpus }) => corpus.documentCount,
    hasGeneratedKeys: ({ corpus }) => corpus.hasGeneratedKeys,
    termCount: getTermCount,
    metadataFields: listMetadataFields,

    document: (view, { key }) => findDocument(view, key),
    documents: async (view, args) =>
      createDocumentPage(view, await getFilterPositions(view, await resolveFilter(view, args.where)), args),

    groupings: (view) => listGroupings(view.snapshot).map((record) => toGroupingModel(view, record)),
    grouping: (view, { name }) => toGroupingModel(view, findGrouping(view.snapshot, name)),
    labelSchemes: (view) => listGroupings(view.snapshot, 'label scheme').map((record) => toGroupingModel(view, record)),
    labelScheme: (view, { name }) =>
      toGroupingModel(
        view,
        name == null ? findDefaultScheme(view.snapshot) : findGrouping(view.snapshot, name, 'label scheme'),
      ),
    run: (view, { name }) => toGroupingModel(view, findGrouping(view.snapshot, name, 'run')),
    runs: (view, args) => {
      const { field, direction } = args.orderBy;
      const sign = direction === 'DESC' ? -1 : 1;
      const compare = (a: SortKey, b: SortKey): number =>
        sign * (a[0] - b[0]) || (field === 'NAME' ? sign : 1) * compareNames(a[1], b[1]);
      const runs = findRuns(view, args.filter).map((run) => toGroupingModel(view, run));
      const getSortKey = RUN_SORT_KEYS[field];
      if (field !== 'GROUP_COUNT') return createSortedPage(runs, args, getSortKey, compare);
      // A write can change a run's group count, so it cannot serve as a cursor.
      runs.sort((a, b) => compare(getSortKey(a), getSortKey(b)));
      return createListPage(
        runs,
        args,
        (run) => run,
        (run) => run.number,
      );
    },

    term: findTermInScope,
    terms: async (view, args) => {
      const range = getPageRange(args);
      const scope = await resolveTermScope(view, args);
      return { ...createRankedPage(await listTerms(scope, args, range), range), scope };
    },

    ...comparisonFields.Corpus,
  },
};

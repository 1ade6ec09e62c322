/* oxlint-disable import/no-cycle -- The views are mutually recursive, like the schema's types. */
// A view has the fields of its GraphQL type. A field that takes arguments, or is expensive, is a function.
import { compareNames } from './agreement.ts';
import { listDuplicateSets } from './duplicates.ts';
import { ANY_INSTANT, evaluateAll, ExpectedId, matchPredicate, paginate } from './expectations.ts';
import { filterDocuments, filterRuns } from './filters.ts';
import { createDistributionView, createGroupingView, createGroupView } from './grouping-view.ts';
import { listMetadataFields } from './metadata.ts';
import { listHighlights, listMatches, resolveQueryText } from './phrases.ts';
import { createLeaderboardView, createSettingViews, createSimilarityView } from './runs-view.ts';
import {
  countByGroup,
  findByName,
  findDefaultScheme,
  getGroups,
  listRuns,
  listSchemes,
  resolveGrouping,
  type Corpus,
  type Document,
  type State,
} from './state.ts';
import { createTermFields } from './term-view.ts';
import { analyze, getDefaultStopWordLanguages, getVocabulary } from './text.ts';

function matchSnippet(corpus: Corpus, { text }: Document, { around, exact, length }) {
  const term = around == null ? undefined : resolveQueryText(corpus, around, exact);
  const [match] = term === undefined ? [] : listMatches(corpus, text, term);
  if (!match) return Array.from(text).slice(0, length).join('');
  const matchText = Array.from(text.slice(match.start, match.end)).slice(0, length).join('');
  const containsTerm = (passage) => passage.includes(matchText);
  return matchPredicate(
    `a substring of ${text} that contains ${term}`,
    (passage) => text.includes(passage) && Array.from(passage).length <= length && containsTerm(passage),
  );
}

export function createDocumentView(corpus: Corpus, document: Document) {
  return {
    ...document,
    __typename: 'Document',
    id: () => new ExpectedId('Document', document.serial),
    tokens: () => analyze(corpus, document.text),
    snippet: (args) => matchSnippet(corpus, document, args),
    highlights: ({ texts, exact }) =>
      listHighlights(
        corpus,
        document.text,
        texts.map((text) => resolveQueryText(corpus, text, exact)),
      ),
    groups({ by }) {
      const grouping = resolveGrouping(corpus, by);
      return grouping ? getGroups(document, grouping).map((name) => createGroupView(corpus, grouping, name)) : [];
    },
  };
}

export const paginateDocuments = (corpus: Corpus, documents: Document[], args) =>
  paginate(documents, args, (document) => createDocumentView(corpus, document));

function createDuplicatesView(corpus: Corpus, args) {
  const [sets, grouping, matching] = evaluateAll(
    () => listDuplicateSets(corpus, args.threshold),
    () => args.spanning != null && resolveGrouping(corpus, args.spanning),
    () => filterDocuments(corpus, args.where),
  );
  const isSpanning = (set: Document[]) =>
    new Set(set.map((document) => JSON.stringify(getGroups(document, grouping).toSorted()))).difference(new Set(['[]']))
      .size > 1;
  const listed = sets.filter(
    (set) => set.some((document) => matching.includes(document)) && (!grouping || isSpanning(set)),
  );
  const createSetView = (set: Document[]) => ({
    size: set.length,
    documents: (pageArgs) => paginateDocuments(corpus, set, pageArgs),
    distribution({ by }) {
      const target = resolveGrouping(corpus, by);
      return target && createDistributionView(corpus, target, set);
    },
  });
  return { ...paginate(listed, args, createSetView), documentCount: listed.flat().length };
}

function sortRuns(corpus: Corpus, { filter, orderBy }) {
  const countGroups = (run) => countByGroup(corpus.documents, run).length;
  const compareRuns = {
    CREATED_AT: (left, right) => left.serial - right.serial,
    NAME: (left, right) => compareNames(left.name, right.name),
    GROUP_COUNT: (left, right) => countGroups(left) - countGroups(right),
  }[orderBy.field];
  const sign = orderBy.direction === 'ASC' ? 1 : -1;
  return filterRuns(corpus, filter).sort(
    (left, right) => sign * compareRuns(left, right) || compareNames(left.name, right.name),
  );
}

export function createCorpusView(corpus: Corpus) {
  const toView = (grouping) => grouping && createGroupingView(corpus, grouping);
  return {
    ...corpus,
    ...createTermFields(corpus),
    __typename: 'Corpus',
    id: new ExpectedId('Corpus', corpus.serial),
    revision: () => corpus.revision,
    revisionId: () => new ExpectedId('Revision', corpus.serial, corpus.revision),
    hasGeneratedKeys: () => corpus.hasGeneratedKeys ?? false,
    createdAt: ANY_INSTANT,
    analyzer: { ...corpus.analyzer, defaultStopWordLanguages: getDefaultStopWordLanguages(corpus.analyzer) },
    analyze: ({ text }) => analyze(corpus, text),
    documentCount: corpus.documents.length,
    termCount: () => getVocabulary(corpus).size,
    metadataFields: () => listMetadataFields(corpus),
    document({ key }) {
      const document = corpus.documents.find((candidate) => candidate.key === key);
      return document && createDocumentView(corpus, document);
    },
    documents: (args) => paginateDocuments(corpus, filterDocuments(corpus, args.where), args),
    duplicates: (args) => createDuplicatesView(corpus, args),
    groupings: () => corpus.groupings.map(toView),
    grouping: ({ name }) => toView(findByName(corpus.groupings, name)),
    labelSchemes: () => listSchemes(corpus).map(toView),
    labelScheme: ({ name }) => toView(name == null ? findDefaultScheme(corpus) : findByName(listSchemes(corpus), name)),
    run: ({ name }) => toView(findByName(listRuns(corpus), name)),
    runs: (args) => paginate(sortRuns(corpus, args), args, toView),
    leaderboard: (args) => createLeaderboardView(corpus, args),
    settings: (args) => createSettingViews(corpus, args),
    similarity: (args) => createSimilarityView(corpus, args),
  };
}

function findNodeView(corpus: Corpus, { identity }: ExpectedId) {
  const [type, serial, groupIndex] = JSON.parse(identity);
  const document = corpus.documents.find((candidate) => candidate.serial === serial);
  const grouping = corpus.groupings.find((candidate) => candidate.serial === serial);
  if (corpus.serial === serial) return createCorpusView(corpus);
  if (document) return createDocumentView(corpus, document);
  if (!grouping) return undefined;
  const view = createGroupingView(corpus, grouping);
  return type === 'Group' ? view.group({ name: grouping.groupNames[groupIndex] }) : view;
}

/** `ids` maps the ids that the server has returned to the objects of the model. */
export function createQueryView({ corpora }: State, ids: Map<string, ExpectedId>) {
  return {
    corpus: ({ name }) => findByName(corpora, name) && createCorpusView(findByName(corpora, name)!),
    corpora: (args) =>
      paginate(
        corpora.toSorted((left, right) => compareNames(left.name, right.name)),
        args,
        createCorpusView,
      ),
    node: ({ id }) => corpora.map((corpus) => findNodeView(corpus, ids.get(id)!)).find(Boolean),
  };
}

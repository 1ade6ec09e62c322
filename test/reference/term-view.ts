/* oxlint-disable import/no-cycle -- The views are mutually recursive, like the schema's types. */
import { paginateDocuments } from './corpus-view.ts';
import { evaluateAll, ExpectedId, paginate, requireValidInput } from './expectations.ts';
import { filterDocuments, resolveTermFilter } from './filters.ts';
import { createDistributionView, createGroupingView, createGroupView } from './grouping-view.ts';
import { listNaiveKeywords } from './keywords.ts';
import { containsPhrase, listMatches, matchSurfaceForm, resolveQueryText } from './phrases.ts';
import {
  findImplicitScheme,
  listAssigned,
  listMembers,
  listSerials,
  requireByName,
  requireGroup,
  requireGrouping,
  type Corpus,
  type Grouping,
} from './state.ts';
import { createNaiveTermScope } from './terms.ts';
import { analyzeDocuments, getDefaultStopWordLanguages, getStopTokens } from './text.ts';

interface ScopeArgs {
  by?: string | null;
  ungrouped?: boolean;
  where?: object | null;
}

const scopeCaches = new WeakMap<Corpus, Map<string, ReturnType<typeof createScope>>>();

function getScope(corpus: Corpus, { by, ungrouped, where }: ScopeArgs) {
  return scopeCaches
    .getOrInsert(corpus, new Map())
    .getOrInsertComputed(JSON.stringify([by, ungrouped, where]), () => createScope(corpus, { by, ungrouped, where }));
}

/** Returns the naive term statistics of a scope, and the functions that convert them to views. */
function createScope(corpus: Corpus, { by, ungrouped, where }: ScopeArgs) {
  const [explicitGrouping, filteredDocuments] = evaluateAll(
    () => (by == null ? undefined : requireByName(corpus.groupings, by)),
    () => filterDocuments(corpus, where),
    () => requireValidInput(by == null || !ungrouped, '`by` and `ungrouped` are both set'),
  );
  const grouping = explicitGrouping ?? (ungrouped ? undefined : findImplicitScheme(corpus, filteredDocuments));
  const documents = grouping ? listAssigned(filteredDocuments, grouping) : filteredDocuments;
  const statistics = createNaiveTermScope(
    analyzeDocuments(corpus, documents, grouping),
    grouping !== undefined,
    ({ document }, text) =>
      containsPhrase(corpus, document.text, text) ? listMatches(corpus, document.text, text).length : 0,
  );
  const scope = {
    grouping: () => grouping && createGroupingView(corpus, grouping),
    documentCount: documents.length,
    excludedCount: filteredDocuments.length - documents.length,
  };

  function createAssociationView(association) {
    if (!association) return null;
    return Object.assign(Object.create(association), {
      term: () => createTermView(association.term),
      group: createGroupView(corpus, grouping, association.group),
    });
  }

  function createTermView(term) {
    if (!term) return null;
    const termDocuments = term.documents.map(({ document }) => document);
    return {
      ...term,
      id: () => new ExpectedId('Term', corpus.serial, grouping?.serial, term.text, listSerials(filteredDocuments)),
      surfaceForm: () => matchSurfaceForm(corpus, term.text),
      scope,
      distribution: () => grouping && createDistributionView(corpus, grouping, termDocuments),
      association: (args) =>
        grouping && createAssociationView(term.association({ group: requireGroup(corpus, grouping, args.group) })),
      associations: ({ first }) => term.associations().slice(0, first).map(createAssociationView),
      documents: (args) =>
        paginateDocuments(
          corpus,
          filterDocuments(corpus, args.where).filter((document) => termDocuments.includes(document)),
          args,
        ),
      related: ({ filter, first }) =>
        term
          .related({ filter: resolveTermFilter(corpus, filter) })
          .slice(0, first)
          .map((related) => ({ ...related, term: createTermView(related.term) })),
    };
  }

  return { scope, filteredDocuments, statistics, createTermView, createAssociationView };
}

export function createTermFields(corpus: Corpus) {
  return {
    term(args) {
      const [{ statistics, filteredDocuments, createTermView }, text] = evaluateAll(
        () => getScope(corpus, args),
        () => resolveQueryText(corpus, args.text, args.exact),
      );
      const term = statistics.term(text);
      requireValidInput(
        term !== null ||
          args.by != null ||
          !filteredDocuments.some((document) => containsPhrase(corpus, document.text, text)),
        `only excluded documents contain ${text}`,
      );
      return createTermView(term);
    },
    termMatrix({ texts, exact, by, where }) {
      const [grouping, documents, ...phrases] = evaluateAll(
        () => requireGrouping(corpus, by),
        () => filterDocuments(corpus, where),
        ...texts.map((text) => () => resolveQueryText(corpus, text, exact)),
      );
      const { groups } = getScope(corpus, { by: grouping.name, where }).statistics;
      const members = groups.map((name) => listMembers(documents, grouping, name));
      return {
        texts,
        groups: groups.map((name) => createGroupView(corpus, grouping, name)),
        groupSizes: members.map(({ length }) => length),
        counts: phrases.map((phrase) =>
          members.map((list) => list.filter(({ text }) => containsPhrase(corpus, text, phrase)).length),
        ),
      };
    },
    terms(args) {
      const [{ scope, statistics, createTermView }, filter] = evaluateAll(
        () => getScope(corpus, args),
        () => resolveTermFilter(corpus, args.filter),
        () =>
          requireValidInput(
            args.orderBy?.metric !== 'MI_AVG' || args.orderBy.smoothing > 0,
            'MI_AVG requires smoothing',
          ),
      );
      const terms = statistics.terms({ filter, orderBy: args.orderBy ?? undefined });
      return { ...paginate(terms, args, createTermView), ...scope, scope };
    },
  };
}

export function paginateGroupTerms(corpus: Corpus, grouping: Grouping, group: string, args) {
  const [{ statistics, createAssociationView }, filter] = evaluateAll(
    () => getScope(corpus, { by: grouping.name, where: args.where }),
    () => resolveTermFilter(corpus, args.filter),
  );
  return paginate(statistics.groupTerms(group, { ...args, filter }), args, createAssociationView);
}

export function listKeywords(corpus: Corpus, grouping: Grouping, group: string, args) {
  const [{ statistics, filteredDocuments }, filter] = evaluateAll(
    () => getScope(corpus, { by: grouping.name, where: args.where }),
    () => resolveTermFilter(corpus, args.filter),
  );
  const languages = args.filter?.excludeStopWordLanguages ?? getDefaultStopWordLanguages(corpus.analyzer);
  // The model's texts have no Chinese or Japanese stop word.
  const stopWords = getStopTokens(
    corpus,
    languages.filter((language) => language === 'en'),
  );
  const terms = statistics
    .groupTerms(group, { filter: { ...filter, exclude: [...filter.exclude, ...stopWords] } })
    .slice(0, 6 * corpus.analyzer.maxNgram * args.first)
    .map(({ term }) => term.text);
  return listNaiveKeywords(corpus, listMembers(filteredDocuments, grouping, group), terms, stopWords).slice(
    0,
    args.first,
  );
}

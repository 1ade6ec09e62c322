/* oxlint-disable import/no-cycle -- The views are mutually recursive, like the schema's types. */
import { paginateDocuments } from './corpus-view.ts';
import { evaluateAll, ExpectedId, paginate, requireValidInput } from './expectations.ts';
import { filterDocuments, resolveTermFilter } from './filters.ts';
import { createDistributionView, createGroupingView, createGroupView } from './grouping-view.ts';
import {
  findImplicitScheme,
  listAssigned,
  listSerials,
  requireByName,
  requireGroup,
  type Corpus,
  type Grouping,
} from './state.ts';
import { createNaiveTermScope } from './terms.ts';
import { analyze, analyzeDocuments, requirePossibleTerm } from './text.ts';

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
  const statistics = createNaiveTermScope(analyzeDocuments(corpus, documents, grouping), grouping !== undefined);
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
        () => requirePossibleTerm(corpus, args.text),
      );
      const term = statistics.term(text);
      requireValidInput(
        term !== null ||
          args.by != null ||
          !filteredDocuments.some((document) => analyze(corpus, document.text).includes(text)),
        `only excluded documents contain ${text}`,
      );
      return createTermView(term);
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

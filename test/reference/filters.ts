import { listDuplicateSets } from './duplicates.ts';
import { evaluateAll, toCanonicalJson } from './expectations.ts';
import { createMetadataPredicate } from './metadata.ts';
import { containsPhrase, resolveQueryText } from './phrases.ts';
import {
  getGroups,
  listRuns,
  requireByName,
  requireDocuments,
  requireGroup,
  type Corpus,
  type Document,
} from './state.ts';
import { getStopTokens, resolveTerm } from './text.ts';

type Predicate = (document: Document) => boolean;

function createSelectorPredicate(corpus: Corpus, selector): Predicate {
  const grouping = requireByName(corpus.groupings, selector.grouping);
  const names = selector.groups?.map((name) => requireGroup(corpus, grouping, name));
  return (document) => getGroups(document, grouping).some((name) => names?.includes(name) ?? true);
}

function createKeysPredicate(corpus: Corpus, keys: string[] | null | undefined): Predicate {
  const documents = keys && new Set(requireDocuments(corpus, keys));
  return (document) => documents?.has(document) ?? true;
}

function createDeduplicationPredicate(corpus: Corpus, threshold: number | null | undefined): Predicate {
  const redundant = new Set(
    threshold == null ? [] : listDuplicateSets(corpus, threshold).flatMap((set) => set.slice(1)),
  );
  return (document) => !redundant.has(document);
}

/** Each maps the results of a list's conditions to the result of the list. */
const matchesAll = (results: boolean[]) => results.length > 0 && !results.includes(false);
const matchesAny = (results: boolean[]) => results.includes(true);
const matchesNone = (results: boolean[]) => !results.includes(true);

/** Returns the documents that match a `DocumentFilter`, in corpus order. */
export function filterDocuments(corpus: Corpus, where): Document[] {
  function combine(conditions: any[] | null | undefined, createPredicate, reduceResults): Predicate {
    if (!conditions) return () => true;
    const predicates = evaluateAll(...conditions.map((condition) => () => createPredicate(corpus, condition)));
    return (document) => reduceResults(predicates.map((predicate) => predicate(document)));
  }
  function createTermPredicate(_: Corpus, text: string): Predicate {
    const phrase = resolveQueryText(corpus, text, where.exact);
    return (document) => containsPhrase(corpus, document.text, phrase);
  }
  const predicates = evaluateAll(
    () => combine(where?.inGroups, createSelectorPredicate, matchesAll),
    () => combine(where?.notInGroups, createSelectorPredicate, matchesNone),
    () => combine(where?.containing, createTermPredicate, matchesAll),
    () => combine(where?.containingAny, createTermPredicate, matchesAny),
    () => combine(where?.notContaining, createTermPredicate, matchesNone),
    () => combine(where?.metadata, createMetadataPredicate, matchesAll),
    () => createKeysPredicate(corpus, where?.keys),
    () => createDeduplicationPredicate(corpus, where?.deduplicate),
  );
  return corpus.documents.filter((document) => predicates.every((predicate) => predicate(document)));
}

/** Converts a `TermFilter` to a `ReferenceFilter`, whose texts are stored terms. */
export function resolveTermFilter(corpus: Corpus, filter) {
  const resolveTerms = (texts) => texts?.map((text) => resolveTerm(corpus, text));
  return {
    ...filter,
    texts: resolveTerms(filter?.texts),
    exclude: [
      ...(resolveTerms(filter?.exclude) ?? []),
      ...getStopTokens(corpus, filter?.excludeStopWordLanguages ?? []),
    ],
  };
}

/** Returns the runs that match a `RunFilter`, oldest first. */
export function filterRuns(corpus: Corpus, filter) {
  const { names, algorithm, tags, params } = filter ?? {};
  for (const name of names ?? []) requireByName(listRuns(corpus), name);
  return listRuns(corpus).filter(
    (run) =>
      (names?.includes(run.name) ?? true) &&
      (algorithm == null || run.algorithm === algorithm) &&
      (tags == null || matchesAll(tags.map((tag) => run.tags!.includes(tag)))) &&
      Object.entries(params ?? {}).every(
        ([name, value]) => toCanonicalJson(run.params?.[name]) === toCanonicalJson(value),
      ),
  );
}

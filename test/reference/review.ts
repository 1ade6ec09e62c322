// A naive reference implementation of the scores of a grouping that need no reference. It shares no code with src.
import { compareNames } from './agreement.ts';
import { computeNaive2x2Scores, createNaiveTermScope, sortByScore, sum, type ReferenceDocument } from './terms.ts';

const ALPHA = 0.1;

const listDistinctTerms = (documents: readonly ReferenceDocument[]) => [
  ...new Set(documents.flatMap(({ tokens }) => tokens)),
];
const listGroups = (documents: readonly ReferenceDocument[]) =>
  [...new Set(documents.flatMap(({ groups }) => groups))].sort(compareNames);
const listMembers = <Document extends ReferenceDocument>(documents: readonly Document[], group: string) =>
  documents.filter(({ groups }) => groups.includes(group));
const countWithTerms = (documents: readonly ReferenceDocument[], ...terms: string[]) =>
  documents.filter(({ tokens }) => terms.every((term) => tokens.includes(term))).length;
const countPostings = (documents: readonly ReferenceDocument[]) =>
  sum(documents.map(({ tokens }) => new Set(tokens).size));

/** Returns the mean of the non-null values, or null if there are none. */
export function computeMean(values: (number | null)[]): number | null {
  const numbers = values.filter((value) => value !== null);
  return numbers.length === 0 ? null : sum(numbers) / numbers.length;
}

/** The likelihood gain of `group`, or of the whole grouping if it is omitted. */
export function computeLikelihoodGain(documents: readonly ReferenceDocument[], unit: string, group?: string) {
  const memberships = documents.flatMap(({ tokens, groups }) => groups.map((name) => ({ tokens, groups: [name] })));
  const log = unit === 'NATS' ? Math.log : Math.log2;
  // Each posting is scored by the counts of all other postings.
  const gains = (group === undefined ? memberships : listMembers(memberships, group)).flatMap((membership) => {
    const members = listMembers(memberships, membership.groups[0]);
    const [groupPostings, allPostings] = [members, memberships].map(countPostings);
    return listDistinctTerms([membership]).map((term) => {
      const otherCount = countWithTerms(memberships, term) - 1;
      if (otherCount === 0) return 0;
      const q = otherCount / (allPostings - 1);
      const p = groupPostings === 1 ? q : (countWithTerms(members, term) - 1) / (groupPostings - 1);
      return log((p + q) / (2 * q));
    });
  });
  return computeMean(gains);
}

/** Returns the coherence of each group, by name. Every document must have a group. */
export function computeCoherences(documents: readonly ReferenceDocument[], topTerms: number) {
  const scope = createNaiveTermScope(documents);
  function computeNpmi(left: string, right: string) {
    const both = countWithTerms(documents, left, right);
    const [leftOnly, rightOnly] = [left, right].map((term) => countWithTerms(documents, term) - both);
    return computeNaive2x2Scores(both, leftOnly, rightOnly, documents.length - both - leftOnly - rightOnly).npmi ?? 0;
  }
  return new Map<string, number | null>(
    scope.groups.map((group) => {
      const terms = scope
        .groupTerms(group)
        .slice(0, topTerms)
        .map(({ term }) => term.text);
      return [
        group,
        computeMean(terms.flatMap((term, index) => terms.slice(0, index).map((other) => computeNpmi(term, other)))),
      ];
    }),
  );
}

/**
 * Classifies each document with naive Bayes, refitted without that document. A training document has exactly one
 * group, and any other has none. Skipped documents are omitted. `scores` is descending, and divided by √L.
 */
export function classifyDocuments<Document extends ReferenceDocument>(documents: readonly Document[]) {
  const trainingSet = documents.filter(({ groups }) => groups.length > 0);
  const [vocabulary, groups] = [listDistinctTerms(trainingSet), listGroups(trainingSet)];
  return documents.flatMap((document) => {
    const terms = vocabulary.filter((term) => document.tokens.includes(term));
    if (terms.length === 0 || document.groups.some((group) => listMembers(trainingSet, group).length === 1)) return [];
    const scores = groups.map((group) => {
      const members = listMembers(trainingSet, group).filter((member) => member !== document);
      const denominator = countPostings(members) + ALPHA * vocabulary.length;
      const logLikelihood = sum(terms.map((term) => Math.log((countWithTerms(members, term) + ALPHA) / denominator)));
      return { group, score: (Math.log(members.length) + logLikelihood) / Math.sqrt(terms.length) };
    });
    return {
      document,
      scores: sortByScore(
        scores,
        ({ score }) => score,
        'DESC',
        () => 0,
      ),
    };
  });
}

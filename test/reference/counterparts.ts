// Naive references for the groups of one grouping that resemble those of another.
import { compareNames } from './agreement.ts';
import { requireValidInput } from './expectations.ts';
import {
  countByGroup,
  getGroups,
  listAssigned,
  listMembers,
  type Corpus,
  type Document,
  type Grouping,
} from './state.ts';
import { sortByScore, sum } from './terms.ts';
import { analyzeDocuments } from './text.ts';

const listNames = (documents: Document[], grouping: Grouping) =>
  countByGroup(documents, grouping)
    .map(({ name }) => name)
    .filter((name) => name !== grouping.noise)
    .sort(compareNames);

/** Returns the groups of `other`, without noise, by descending cosine with the group `name`. Idf is over `documents`. */
export function listSimilarGroups(
  corpus: Corpus,
  documents: Document[],
  grouping: Grouping,
  name: string,
  other: Grouping,
): { name: string; similarity: number }[] {
  if (listMembers(documents, grouping, name).length === 0) return [];
  const analyzed = analyzeDocuments(corpus, documents);
  const holdersByTerm = [...new Set(analyzed.flatMap(({ tokens }) => tokens))].map((term) =>
    analyzed.filter(({ tokens }) => tokens.includes(term)).map(({ document }) => document),
  );
  const buildVector = (owner: Grouping, group: string) =>
    holdersByTerm.map(
      (holders) => listMembers(holders, owner, group).length * Math.log(documents.length / holders.length),
    );
  const vector = buildVector(grouping, name);
  const similarities = listNames(documents, other).map((otherName) => {
    const otherVector = buildVector(other, otherName);
    const product = sum(vector.map((weight, index) => weight * otherVector[index]));
    return { name: otherName, similarity: product && product / (Math.hypot(...vector) * Math.hypot(...otherVector)) };
  });
  return sortByScore(
    similarities,
    ({ similarity }) => similarity,
    'DESC',
    () => 0,
  );
}

function measureOverlap({ documents }: Corpus, grouping: Grouping, name: string, other: Grouping, otherName: string) {
  const [members, otherMembers] = [listMembers(documents, grouping, name), listMembers(documents, other, otherName)];
  const [common, otherCommon] = [new Set(listAssigned(members, other)), new Set(listAssigned(otherMembers, grouping))];
  const sharedCount = common.intersection(otherCommon).size;
  return {
    jaccardIndex: sharedCount && sharedCount / common.union(otherCommon).size,
    sharesHalf: sharedCount >= Math.min(members.length, otherMembers.length) / 2,
    hasLowCoverage: common.size < members.length / 2 || otherCommon.size < otherMembers.length / 2,
  };
}

/** Returns the name of the counterpart by documents, if there is one. */
export function findByDocuments(corpus: Corpus, grouping: Grouping, name: string, other: Grouping) {
  return listNames(corpus.documents, other).find((otherName) => {
    const { jaccardIndex, sharesHalf } = measureOverlap(corpus, grouping, name, other, otherName);
    return jaccardIndex > 0.5 && sharesHalf;
  });
}

function findByTerms(corpus: Corpus, grouping: Grouping, name: string, other: Grouping) {
  const [nearest] = listSimilarGroups(corpus, corpus.documents, grouping, name, other);
  const isCounterpart =
    nearest?.similarity > 0 &&
    listSimilarGroups(corpus, corpus.documents, other, nearest.name, grouping)[0].name === name &&
    findByDocuments(corpus, other, nearest.name, grouping) === undefined &&
    measureOverlap(corpus, grouping, name, other, nearest.name).hasLowCoverage;
  return isCounterpart ? nearest.name : undefined;
}

/** Returns the counterpart in `other` of the group `name`, by documents or else by terms, or null. */
export function findCounterpart(corpus: Corpus, grouping: Grouping, name: string, other: Grouping) {
  requireValidInput(
    corpus.documents.every((document) => [grouping, other].every((side) => getGroups(document, side).length < 2)),
    'a scheme is multi-label',
  );
  if (name === grouping.noise) return null;
  const otherName = findByDocuments(corpus, grouping, name, other) ?? findByTerms(corpus, grouping, name, other);
  if (otherName === undefined) return null;
  return {
    ...listSimilarGroups(corpus, corpus.documents, grouping, name, other).find((group) => group.name === otherName)!,
    jaccardIndex: measureOverlap(corpus, grouping, name, other, otherName).jaccardIndex,
  };
}

// Duplicates by a comparison of all pairs.
import { requireValidInput } from './expectations.ts';
import type { Corpus, Document } from './state.ts';
import { analyze } from './text.ts';

/** Returns the sets as ascending indexes in `termSets`, by descending size and then by their first index. */
export function findDuplicateIndexes(termSets: Set<unknown>[], threshold: number): number[][] {
  const areLinked = (left: Set<unknown>, right: Set<unknown>) =>
    left.intersection(right).size / left.union(right).size >= threshold;
  const unvisited = new Set(termSets.keys());
  const sets: number[][] = [];
  for (const first of unvisited) {
    const members = [first];
    unvisited.delete(first);
    for (const member of members) {
      for (const other of unvisited) {
        if (areLinked(termSets[member], termSets[other]) && unvisited.delete(other)) members.push(other);
      }
    }
    if (members.length > 1) sets.push(members.sort((left, right) => left - right));
  }
  return sets.sort((left, right) => right.length - left.length);
}

const setsByInput = new Map<string, number[][]>();

export function listDuplicateSets(corpus: Corpus, threshold: number): Document[][] {
  requireValidInput(threshold >= 0.5 && threshold <= 1, 'the threshold is not from 0.5 to 1');
  const termLists = corpus.documents.map(({ text }) => analyze(corpus, text));
  const key = JSON.stringify([threshold, termLists]);
  if (setsByInput.size > 20) setsByInput.clear();
  if (!setsByInput.has(key))
    setsByInput.set(
      key,
      findDuplicateIndexes(
        termLists.map((terms) => new Set(terms)),
        threshold,
      ),
    );
  return setsByInput.get(key)!.map((indexes) => indexes.map((index) => corpus.documents[index]));
}

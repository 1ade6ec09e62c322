import { runToCompletion } from '../../src/common/steps.ts';
import { DEFAULT_ANALYZER, mergeAnalyzer } from '../../src/text/analyzer-settings.ts';
import { createAnalyzer } from '../../src/text/analyzer.ts';
import { findFirstMatchInSteps } from '../../src/text/highlights.ts';
import { PhraseSet } from '../../src/text/phrase-set.ts';

export const locate = (analyzer, text, term) =>
  runToCompletion(findFirstMatchInSteps(analyzer, text, new PhraseSet([term.split(' ')])));

export const buildAnalyzer = (input) => createAnalyzer(mergeAnalyzer(DEFAULT_ANALYZER, input));

/** Converts a term vector to a map from term to number of occurrences. */
export function toTermCounts({ terms, repeats }, vocabulary) {
  return new Map(Array.from(terms, (id, index) => [vocabulary.at(id), 1 + (repeats[index] ?? 0)]));
}

export function countTerms(terms) {
  const counts = new Map();
  for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1);
  return counts;
}

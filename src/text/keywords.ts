// Turns a group's top terms into a description, by extending each to the phrase in which it is usually written.
import type { Steps } from '../common/steps.ts';
import type { AnalyzerSettings } from './analyzer-settings.ts';
import { getLanguageCode } from './languages.ts';
import { STEMMER_LANGUAGES, stemWord } from './stemmer.ts';
import type { Occurrences, TextSample } from './text-sample.ts';

const MAX_KEYWORD_WORDS = 4;
const MIN_PHRASE_DOCUMENTS = 3;

export interface Keyword {
  /** The term that was extended. */
  readonly term: string;
  /** Undefined if the sample does not contain the term. */
  readonly text: string | undefined;
}

/** Returns keywords for the first `maxCount` of `terms` that are single words, and not part of an earlier keyword. */
export function* extractKeywordsInSteps(
  sample: TextSample,
  terms: readonly string[],
  stopWords: ReadonlySet<string>,
  maxCount: number,
): Steps<Keyword[]> {
  const stemmer = selectComparisonStemmer(sample.analyzer.settings);
  const keywords: Keyword[] = [];
  const usedStems = new Set<string>();
  for (const term of terms) {
    if (keywords.length >= maxCount) break;
    if (term.includes(' ') || usedStems.has(stemWord(term, stemmer))) continue;
    const phrase = extendTerm(sample, sample.findWord(term), stopWords);
    const isInSample = phrase.starts.length > 0;
    keywords.push({ term, text: isInSample ? sample.getCommonestSpelling(phrase) : undefined });
    for (const word of isInSample ? sample.listWords(phrase) : [term]) usedStems.add(stemWord(word, stemmer));
    yield;
  }
  return keywords;
}

/** Returns the longest phrase around `term` that most of its documents contain, and that has no stop word at an end. */
function extendTerm(sample: TextSample, term: Occurrences, stopWords: ReadonlySet<string>): Occurrences {
  const minDocumentCount = Math.max(MIN_PHRASE_DOCUMENTS, Math.floor(term.documentCount / 2) + 1);
  const hasStopWordAt = (index: number): boolean => stopWords.has(sample.getSpelling(index, 1));
  let longest = term;
  let phrases = [term];
  for (let length = 2; length <= MAX_KEYWORD_WORDS; length++) {
    const extended = phrases.flatMap((phrase) => sample.listExtensions(phrase, minDocumentCount));
    // A phrase can be reached from both of its ends.
    phrases = [...new Map(extended.map((phrase) => [phrase.starts[0], phrase])).values()];
    const complete = phrases.filter(
      ({ starts }) => !hasStopWordAt(starts[0]) && !hasStopWordAt(starts[0] + length - 1),
    );
    longest = complete.toSorted((a, b) => b.documentCount - a.documentCount || a.starts[0] - b.starts[0])[0] ?? longest;
  }
  return longest;
}

/** Returns the language in which two terms count as forms of one word, or null if the terms are stems already. */
function selectComparisonStemmer(settings: AnalyzerSettings): string | null {
  if (settings.stemmer !== null) return null;
  const code = getLanguageCode(settings);
  return STEMMER_LANGUAGES.find((language) => language === code) ?? 'en';
}

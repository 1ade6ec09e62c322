// Turns a group's top terms into a description, by extending each to the phrase in which it is usually written.
import type { Steps } from '../common/steps.ts';
import type { AnalyzerSettings } from './analyzer-settings.ts';
import { getLanguageCode } from './languages.ts';
import { hasUnspacedScript } from './segmenter.ts';
import { STEMMER_LANGUAGES, stemWord } from './stemmer.ts';
import type { Occurrences, TextSample } from './text-sample.ts';

const MAX_KEYWORD_WORDS = 4;
const MIN_PHRASE_DOCUMENTS = 3;
/** These stop words complete an English phrasal verb, such as "top up", so they may end a keyword. */
const PARTICLES: ReadonlySet<string> = new Set(['up', 'down', 'out', 'off']);
const NUMBER = /^\p{N}+$/u;

export interface Keyword {
  /** The term that was extended. */
  readonly term: string;
  /** Undefined if the sample does not contain the term. */
  readonly text: string | undefined;
}

/** Returns up to `maxCount` keywords from the single words among `terms`, without numbers and near-repetitions. */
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
    yield;
    if (term.includes(' ') || usedStems.has(stemWord(term, stemmer))) continue;
    if (hasUnspacedScript(term) && keywords.some((keyword) => (keyword.text ?? keyword.term).includes(term))) continue;
    const phrase = extendTerm(sample, sample.findWord(term), stopWords);
    if (phrase.length === 1 && NUMBER.test(term)) continue;
    const isInSample = phrase.starts.length > 0;
    const stems = (isInSample ? sample.listWords(phrase, stopWords) : [term]).map((word) => stemWord(word, stemmer));
    if (usedStems.intersection(new Set(stems)).size >= 2) continue;
    keywords.push({ term, text: isInSample ? sample.getCommonestSpelling(phrase) : undefined });
    for (const stem of stems) usedStems.add(stem);
  }
  return keywords;
}

/**
 * Returns the longest phrase around `term` that most of its documents contain. The phrase has no stop word at an end,
 * and is no fragment: no word other than a stop word extends it in most of those documents.
 */
function extendTerm(sample: TextSample, term: Occurrences, stopWords: ReadonlySet<string>): Occurrences {
  const minDocumentCount = Math.max(MIN_PHRASE_DOCUMENTS, Math.floor(term.documentCount / 2) + 1);
  const hasContentEnds = ({ starts: [start], length }: Occurrences): boolean => {
    const lastWord = sample.getSpelling(start + length - 1, 1);
    return !stopWords.has(sample.getSpelling(start, 1)) && (!stopWords.has(lastWord) || PARTICLES.has(lastWord));
  };
  let longest = term;
  let phrases = sample.listExtensions(term, minDocumentCount);
  for (let length = 2; length <= MAX_KEYWORD_WORDS; length++) {
    const extensions = phrases.map((phrase) => sample.listExtensions(phrase, minDocumentCount));
    const complete = phrases.filter(
      (phrase, index) => hasContentEnds(phrase) && !extensions[index].some(hasContentEnds),
    );
    longest = complete.sort((a, b) => b.documentCount - a.documentCount || a.starts[0] - b.starts[0])[0] ?? longest;
    // A phrase can be reached from both of its ends.
    phrases = [...new Map(extensions.flat().map((phrase) => [phrase.starts[0], phrase])).values()];
  }
  return longest;
}

/** Returns the language in which two terms count as forms of one word, or null if the terms are stems already. */
function selectComparisonStemmer(settings: AnalyzerSettings): string | null {
  if (settings.stemmer !== null) return null;
  const code = getLanguageCode(settings);
  return STEMMER_LANGUAGES.find((language) => language === code) ?? 'en';
}

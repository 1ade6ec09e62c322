// The rule of `Group.keywords`, by enumeration. The model's groups are small enough to be their own sample.
import { stem } from 'multilingual-stemmer';
import { findCommonest, getSpelling, locateWords } from './phrases.ts';
import type { Corpus, Document } from './state.ts';
import { stripText } from './text.ts';

/** Lists every run of up to five words of `document` that has no punctuation or line break inside. */
function listWindows(corpus: Corpus, document: Document) {
  const words = locateWords(corpus, document.text);
  const stripped = stripText(corpus.analyzer, document.text);
  const isJoined = (left, right) =>
    /^(-|( ?\p{L}| ?\p{N}){0,12} ?)$/u.test(stripped.slice(left.end, right.start).normalize('NFKC'));
  return words
    .flatMap((_, first) =>
      [1, 2, 3, 4, 5]
        .filter((length) => first + length <= words.length)
        .map((length) => words.slice(first, first + length)),
    )
    .filter((window) => window.slice(1).every((word, index) => isJoined(window[index], word)))
    .map((window) => ({
      document,
      words: window.map(({ word }) => word),
      tokens: window.map((range) => getSpelling(corpus, document.text, range)),
      spelling: getSpelling(corpus, document.text, { start: window[0].start, end: window.at(-1)!.end }),
    }));
}

/** `terms` are the top terms of `members`, in order. */
export function listNaiveKeywords(corpus: Corpus, members: Document[], terms: string[], stopWords: string[]) {
  const windows = members.flatMap((document) => listWindows(corpus, document));
  const phrases = [...Map.groupBy(windows, ({ words }) => words.join(' '))].map(([text, matches]) => ({
    ...matches[0],
    text,
    documentCount: new Set(matches.map(({ document }) => document)).size,
    spelling: findCommonest(matches.map(({ spelling }) => spelling)),
  }));
  const includes = (phrase, text) => ` ${phrase.text} `.includes(` ${text} `);
  const hasContentEnds = ({ tokens }) => !stopWords.includes(tokens[0]) && !stopWords.includes(tokens.at(-1));
  const toStem = (word) =>
    corpus.analyzer.stemmer ? word : stem(corpus.analyzer.language === 'tr' ? 'tr' : 'en', word);

  const keywords: string[] = [];
  const usedStems = new Set<string>();
  for (const term of terms.filter((text) => !text.includes(' '))) {
    const single = phrases.find(({ text }) => text === term)!;
    const frequent = phrases.filter(
      (phrase) =>
        includes(phrase, term) && phrase.documentCount >= 3 && phrase.documentCount > single.documentCount / 2,
    );
    const isFragment = ({ text, words }) =>
      frequent.some(
        (other) => other.words.length === words.length + 1 && includes(other, text) && hasContentEnds(other),
      );
    const [keyword = single] = frequent
      .filter((phrase) => phrase.words.length <= 4 && hasContentEnds(phrase) && !isFragment(phrase))
      .sort((left, right) => right.words.length - left.words.length || right.documentCount - left.documentCount);
    const stems = new Set(keyword.words.filter((_, index) => !stopWords.includes(keyword.tokens[index])).map(toStem));
    const isPartOfEarlier = /\p{sc=Han}/u.test(term) && keywords.some((earlier) => earlier.includes(term));
    if (usedStems.has(toStem(term)) || usedStems.intersection(stems).size > 1 || isPartOfEarlier) continue;
    if (keyword === single && /^\d+$/.test(term)) continue;
    keywords.push(keyword.spelling);
    for (const usedStem of stems) usedStems.add(usedStem);
  }
  return keywords;
}

// What the text of a query denotes, and where a term or a phrase occurs in a text. Both are words joined by spaces.
import { naiveNormalize } from '../text/naive-analyzer.ts';
import { matchPredicate, requireValidInput } from './expectations.ts';
import type { Corpus } from './state.ts';
import { analyze, getVocabulary, stripText } from './text.ts';

const SURFACE_FORM_SAMPLE_SIZE = 20;

/** Lists the words of `text` with their ranges. Each run of word characters in the model's texts is at most one word. */
export function locateWords(corpus: Corpus, text: string, stripPatterns = corpus.analyzer.stripPatterns) {
  const plainCorpus = { ...corpus, analyzer: { ...corpus.analyzer, stripPatterns: [] } };
  const runs = corpus.analyzer.tokenizer === 'STANDARD' ? /[\p{L}\p{M}\p{N}_]+/gu : /\S+/gu;
  const stripped = stripText({ ...corpus.analyzer, stripPatterns }, text);
  return [...stripped.matchAll(runs)].flatMap(({ 0: run, index }) =>
    analyze(plainCorpus, run).map((word) => ({ word, start: index, end: index + run.length })),
  );
}

/** Lists the ranges of all matches, overlapping ones included. */
export function listMatches(corpus: Corpus, text: string, phrase: string) {
  const words = locateWords(corpus, text);
  const { length } = phrase.split(' ');
  return words
    .map((_, index) => words.slice(index, index + length))
    .filter((window) => window.map(({ word }) => word).join(' ') === phrase)
    .map((window) => ({ start: window[0].start, end: window.at(-1)!.end }));
}

export function containsPhrase(corpus: Corpus, text: string, phrase: string) {
  const words = analyze(corpus, text).filter((term) => !term.includes(' '));
  return ` ${words.join(' ')} `.includes(` ${phrase} `);
}

/** Returns the term or phrase that a typed `text` denotes, and expects an error if its start or its end is dropped. */
export function resolveQueryText(corpus: Corpus, text: string, isExact?: boolean | null): string {
  if (isExact) return text;
  const words = locateWords(corpus, text, []);
  requireValidInput(words[0]?.start === 0 && words.at(-1)!.end === text.length, `an end of ${text} is dropped`);
  const analyzed = words.map(({ word }) => word).join(' ');
  const isUsed = corpus.documents.some((document) => containsPhrase(corpus, document.text, analyzed));
  return !isUsed && getVocabulary(corpus).has(text) ? text : analyzed;
}

export function listHighlights(corpus: Corpus, text: string, phrases: string[]) {
  const matches = phrases.flatMap((phrase) => listMatches(corpus, text, phrase));
  const ranges: typeof matches = [];
  for (const match of matches.sort((left, right) => left.start - right.start || right.end - left.end))
    if (match.start >= (ranges.at(-1)?.end ?? 0)) ranges.push(match);
  return ranges;
}

export function getSpelling({ analyzer }: Corpus, text: string, { start, end }) {
  return naiveNormalize(stripText(analyzer, text).slice(start, end), analyzer).replace(/\s+/g, ' ');
}

/** Of equally common values, returns the first. */
export function findCommonest(values: string[]) {
  const count = (value) => values.filter((other) => other === value).length;
  return values.toSorted((left, right) => count(right) - count(left))[0];
}

export function matchSurfaceForm(corpus: Corpus, phrase: string) {
  if (!corpus.analyzer.stemmer) return phrase;
  const documents = corpus.documents.filter(({ text }) => containsPhrase(corpus, text, phrase));
  const spellings = documents.flatMap(({ text }) =>
    listMatches(corpus, text, phrase).map((range) => getSpelling(corpus, text, range)),
  );
  if (documents.length <= SURFACE_FORM_SAMPLE_SIZE) return findCommonest(spellings);
  return matchPredicate(`a spelling of ${phrase}`, (spelling) => spellings.includes(spelling));
}

import { stopwords } from '@orama/stopwords/english';
import { stem } from 'multilingual-stemmer';
import { naiveAnalyze, naiveNormalize } from '../text/naive-analyzer.ts';
import { requireValidInput } from './expectations.ts';
import { getGroups, type Corpus, type Document, type Grouping } from './state.ts';

const DEFAULT_ANALYZER = {
  tokenizer: 'STANDARD',
  lowercase: true,
  minLength: 1,
  stopWords: [],
  stopWordLanguages: [],
  stemmer: null,
  maxNgram: 1,
  dictionary: [],
  language: null,
  stripHtml: false,
  stripUrls: false,
  stripPatterns: [],
};

/** The model supports only English, and its texts contain no word of a `dictionary`. */
function getStopList(languages: string[]): string[] {
  requireValidInput(
    languages.every((language) => language === 'en'),
    'unknown language',
  );
  return languages.length > 0 ? ['a', ...stopwords] : [];
}

/** Returns the tokens that the built-in lists of `languages` drop under the corpus's tokenizer. */
export const getStopTokens = ({ analyzer }: Corpus, languages: string[]) =>
  getStopList(languages).flatMap((word) => (analyzer.tokenizer === 'STANDARD' ? word.split("'") : word));

export function mergeAnalyzer(changes, current = DEFAULT_ANALYZER) {
  const merged = Object.entries({ ...current, ...changes });
  const analyzer: any = Object.fromEntries(merged.map(([name, value]) => [name, value ?? DEFAULT_ANALYZER[name]]));
  getStopList(analyzer.stopWordLanguages);
  requireValidInput([null, 'en'].includes(analyzer.stemmer), 'unknown stemmer');
  requireValidInput(analyzer.minLength >= 1 && analyzer.minLength <= 255, 'minLength out of range');
  requireValidInput(analyzer.maxNgram >= 1 && analyzer.maxNgram <= 3, 'maxNgram out of range');
  requireValidInput(/^[a-z]{2}$/.test(analyzer.language ?? 'en'), 'language is not a BCP 47 tag');
  requireValidInput(analyzer.language !== 'ja' || analyzer.dictionary.length === 0, 'ICU takes no dictionary');
  requireValidInput(!analyzer.stripPatterns.includes('('), 'invalid pattern');
  return analyzer;
}

/** Replaces what `analyzer` strips with spaces. The model's texts have only simple tags and links, and no entities. */
export function stripText({ stripHtml, stripUrls, stripPatterns }, text: string): string {
  if (stripHtml) text = text.replace(/<\/?b>/g, (tag) => ' '.repeat(tag.length));
  if (stripUrls) text = text.replace(/http:\/\/x\.example/g, (url) => ' '.repeat(url.length));
  const units = text.split('');
  for (const pattern of stripPatterns) {
    for (const match of text.matchAll(new RegExp(pattern, 'gmu')))
      units.fill(' ', match.index, match.index + match[0].length);
  }
  return units.join('');
}

const termCachesBySettings = new Map<string, Map<string, string[]>>();
const termCachesByAnalyzer = new WeakMap<object, Map<string, string[]>>();

export function analyze({ analyzer }: Corpus, text: string): string[] {
  return termCachesByAnalyzer
    .getOrInsertComputed(analyzer, () => termCachesBySettings.getOrInsert(JSON.stringify(analyzer), new Map()))
    .getOrInsertComputed(text, () =>
      naiveAnalyze(stripText(analyzer, text), {
        ...analyzer,
        stopWords: [...analyzer.stopWords, ...getStopList(analyzer.stopWordLanguages)],
      }),
    );
}

export const getVocabulary = (corpus: Corpus) => new Set(corpus.documents.flatMap(({ text }) => analyze(corpus, text)));

/** Returns the term that a `text` of a `TermFilter` denotes. */
export function resolveTerm(corpus: Corpus, text: string) {
  if (getVocabulary(corpus).has(text)) return text;
  const { stemmer } = corpus.analyzer;
  const words = naiveNormalize(text, corpus.analyzer).split(' ');
  return words.map((word) => (stemmer ? stem(stemmer, word) : word)).join(' ');
}

export function getDefaultStopWordLanguages({ language, stemmer }): string[] {
  return ['en', 'ja'].includes(language ?? stemmer) ? [language ?? stemmer] : ['en', 'zh'];
}

/** Converts `documents` to the input of the naive term metrics. Without `grouping` they have no groups. */
export function analyzeDocuments(corpus: Corpus, documents: Document[], grouping?: Grouping) {
  return documents.map((document) => ({
    document,
    tokens: analyze(corpus, document.text),
    groups: grouping ? getGroups(document, grouping) : [],
  }));
}

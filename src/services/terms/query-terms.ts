// Resolves the text that a query gives to a stored term or a phrase.
import { createBadInputError, formatQuotedList, quoteText } from '../../common/errors.ts';
import { MAX_PHRASE_WORDS, MAX_QUERY_LENGTH, type QueryText } from '../../text/query-text.ts';
import { hasUnspacedScript } from '../../text/segmenter.ts';
import { Filter, getFilterPositions } from '../counts/filter.ts';
import type { PhraseSpec, TermCondition } from '../counts/phrases.ts';
import { toStorable } from '../name-validation.ts';
import type { CorpusView } from '../runtime/corpus-view.ts';
import { shouldYield, yieldToEventLoop } from '../runtime/scheduler.ts';
import { getAnalyzer } from './analyzer.ts';
import { findTerm, getVocabulary, type Vocabulary } from './vocabulary.ts';

/** The id of a stored term, or a phrase of stored terms. */
export type TermRef = number | PhraseSpec;

/**
 * Analyzes each of `texts` as a document is, or if `isExact` reads it as the `text` of a term. The result is undefined
 * where the vocabulary shows that no document has it.
 *
 * @throws BAD_USER_INPUT if a text is too long, or the analyzer drops its start or its end.
 */
export async function resolveQueryTerms(
  view: CorpusView,
  texts: readonly string[],
  isExact: boolean | null | undefined,
): Promise<(TermRef | undefined)[]> {
  const vocabulary = await getVocabulary(view);
  const terms: (TermRef | undefined)[] = [];
  for (const text of texts) {
    if (shouldYield()) await yieldToEventLoop(view.signal);
    if (text.length > MAX_QUERY_LENGTH) throw createTooLongError(text, `${MAX_QUERY_LENGTH} characters`);
    const readings = isExact
      ? [findWords(view, vocabulary, text.split(' '))]
      : await listReadings(view, vocabulary, text);
    terms.push(readings.length === 1 ? readings[0] : await selectUsedTerm(view, readings));
  }
  return terms;
}

/** Returns the ids of those `texts` that are stored terms: by their exact spelling, or else normalized and stemmed. */
export async function findListedTerms(view: CorpusView, texts: readonly string[]): Promise<number[]> {
  const vocabulary = await getVocabulary(view);
  const ids: number[] = [];
  for (const text of texts) {
    if (shouldYield()) await yieldToEventLoop(view.signal);
    if (text.length > MAX_QUERY_LENGTH) continue;
    const spellings = new Set([text, getAnalyzer(view).normalizeTerm(toStorable(text))]);
    const readings = Array.from(spellings, (spelling) => findTerm(vocabulary, spelling)).filter((id) => id >= 0);
    if (readings.length > 0) ids.push((await selectUsedTerm(view, readings))!);
  }
  return ids;
}

export function getTermText({ terms }: Vocabulary, term: TermRef): string {
  return typeof term === 'number' ? terms.at(term) : term.text;
}

export function toTermCondition(terms: readonly TermRef[]): TermCondition {
  const ids = [...new Set(terms.filter((term) => typeof term === 'number'))];
  const phrases = terms.filter((term) => typeof term !== 'number');
  return phrases.length === 0 ? { terms: ids } : { terms: ids, phrases };
}

/** Returns `filter`, restricted to the documents that contain `term`. */
export function restrictToTerm({ snapshot }: CorpusView, filter: Filter, term: TermRef): Filter {
  return filter.and(snapshot, [{ kind: 'terms', match: 'all', ...toTermCondition([term]) }]);
}

/** Lists what `text` may denote, by preference: its analyzed form, and the stored term of its exact spelling. */
async function listReadings(view: CorpusView, vocabulary: Vocabulary, text: string): Promise<(TermRef | undefined)[]> {
  const analyzer = getAnalyzer(view);
  const query = analyzer.analyzeQuery(toStorable(text));
  const isComplete = query.words.length > 0 && query.droppedText === '';
  if ((query.words.length > 1 || !isComplete) && hasUnspacedScript(analyzer.normalizeText(text))) {
    // A segmenter may split a word differently without its context.
    const word = analyzer.normalizeTerm(toStorable(text));
    const id = word.includes(' ') ? -1 : findTerm(vocabulary, word);
    if (id >= 0 && (await isInAnyDocument(view, id))) return [id];
  }
  const exactId = findTerm(vocabulary, text);
  if (!isComplete) throw createDroppedTextError(text, query, exactId >= 0);
  const analyzed = findWords(view, vocabulary, query.words);
  return exactId < 0 || exactId === analyzed ? [analyzed] : [analyzed, exactId];
}

function findWords(view: CorpusView, vocabulary: Vocabulary, words: readonly string[]): TermRef | undefined {
  const text = words.join(' ');
  if (words.length > MAX_PHRASE_WORDS) throw createTooLongError(text, `${MAX_PHRASE_WORDS} words`);
  const size = Math.min(words.length, getAnalyzer(view).settings.maxNgram);
  const terms: number[] = [];
  for (let end = size; end <= words.length; end++)
    terms.push(findTerm(vocabulary, words.slice(end - size, end).join(' ')));
  if (terms.includes(-1)) return undefined;
  return terms.length === 1 ? terms[0] : { text, terms };
}

/** Returns the first of `readings` that some document contains, or else the last. */
async function selectUsedTerm<Reading extends TermRef>(
  view: CorpusView,
  readings: readonly (Reading | undefined)[],
): Promise<Reading | undefined> {
  for (const term of readings.slice(0, -1)) if (term !== undefined && (await isInAnyDocument(view, term))) return term;
  return readings.at(-1);
}

/** A term stays in the vocabulary after its last document has been deleted. */
async function isInAnyDocument(view: CorpusView, term: TermRef): Promise<boolean> {
  if (typeof term === 'number' && !view.corpus.hasUnusedTerms) return true;
  return (await getFilterPositions(view, restrictToTerm(view, Filter.NONE, term))).length > 0;
}

function createDroppedTextError(text: string, { words, droppedText }: QueryText, isStoredTerm: boolean): Error {
  const outcome =
    words.length === 0 ? 'drops it' : `drops ${quoteText(droppedText)}, and leaves only ${formatQuotedList(words, 10)}`;
  const advice = isStoredTerm ? ' Pass `exact: true` for the stored term of this spelling.' : '';
  return createBadInputError(`Invalid term ${quoteText(text)}: the analyzer ${outcome}.${advice}`);
}

function createTooLongError(text: string, limit: string): Error {
  return createBadInputError(`Expected a term or phrase of at most ${limit}, but got ${quoteText(text)}.`);
}

// Resolves the text that a query gives as a term to a stored term.
import { createBadInputError, formatQuotedList, quoteText } from '../../common/errors.ts';
import { Filter, getFilterPositions } from '../counts/filter.ts';
import { toStorable } from '../name-validation.ts';
import type { CorpusView } from '../runtime/corpus-view.ts';
import { shouldYield, yieldToEventLoop } from '../runtime/scheduler.ts';
import { getAnalyzer } from './analyzer.ts';
import { findTerm, getVocabulary } from './vocabulary.ts';

/** Returns the id of the stored term with exactly this spelling, else of the normalised and stemmed one, else −1. */
export async function findQueryTerm(view: CorpusView, text: string): Promise<number> {
  const vocabulary = await getVocabulary(view);
  if (shouldYield()) await yieldToEventLoop(view.signal);
  const exact = findTerm(vocabulary, text);
  if (exact >= 0 && !view.corpus.hasUnusedTerms) return exact;
  const normalized = findTerm(vocabulary, getAnalyzer(view).normalizeTerm(toStorable(text)));
  const prefersExact = exact >= 0 && (normalized < 0 || normalized === exact || (await isInAnyDocument(view, exact)));
  return prefersExact ? exact : normalized;
}

/** Like `findQueryTerm`, but throws BAD_USER_INPUT if the analyzer can never produce `text` as a term. */
export async function requireQueryTerm(view: CorpusView, text: string): Promise<number> {
  const term = await findQueryTerm(view, text);
  if (term >= 0 && !view.corpus.hasUnusedTerms) return term;
  const analyzer = getAnalyzer(view);
  const tokens = analyzer.analyze(toStorable(text));
  if (tokens.includes(analyzer.normalizeTerm(toStorable(text)))) return term;
  if (term >= 0 && (await isInAnyDocument(view, term))) return term;
  const outcome = tokens.length === 0 ? 'drops it' : `tokenizes it as ${formatQuotedList(tokens, 10)}`;
  throw createBadInputError(`Invalid term ${quoteText(text)}: the analyzer ${outcome}.`);
}

/** Returns the distinct results of `requireQueryTerm` for `texts`. */
export async function requireQueryTerms(view: CorpusView, texts: readonly string[]): Promise<number[]> {
  const terms = new Set<number>();
  for (const text of texts) terms.add(await requireQueryTerm(view, text));
  return [...terms];
}

/** A term stays in the vocabulary after its last document has been deleted. */
async function isInAnyDocument(view: CorpusView, term: number): Promise<boolean> {
  const filter = Filter.NONE.and(view.snapshot, [{ kind: 'terms', match: 'all', terms: [term] }]);
  return (await getFilterPositions(view, filter)).length > 0;
}

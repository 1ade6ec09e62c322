// Finds the terms and phrases of a query in a document's text.
import { findFirstMatchInSteps, listHighlightsInSteps } from '../../text/highlights.ts';
import { PhraseSet } from '../../text/phrase-set.ts';
import type { TextRange } from '../../text/range-list.ts';
import { extractSnippet } from '../../text/snippet.ts';
import { createBadInputError } from '../../common/errors.ts';
import { loadColumn, type Document } from '../documents/document.ts';
import { memoizePerRequest, type CorpusView } from '../runtime/corpus-view.ts';
import { runSteps } from '../runtime/run-steps.ts';
import { runCooperatively } from '../runtime/scheduler.ts';
import { getAnalyzer } from './analyzer.ts';
import { getTermText, resolveQueryTerms } from './query-terms.ts';
import { getVocabulary } from './vocabulary.ts';

interface SnippetArgs {
  readonly around?: string | null;
  readonly exact: boolean;
  readonly length: number;
}

interface HighlightArgs {
  readonly texts: readonly string[];
  readonly exact: boolean;
}

// Both are memoized by the identity of the arguments, which all documents of one field share.
const getHighlightPhrases = memoizePerRequest((view, { texts, exact }: HighlightArgs) =>
  resolvePhraseSet(view, texts, exact),
);
const getSnippetPhrases = memoizePerRequest(async (view, { around, exact }: SnippetArgs) =>
  around == null ? undefined : resolvePhraseSet(view, [around], exact),
);

export async function loadSnippet(document: Document, args: SnippetArgs): Promise<string> {
  const { view } = document;
  const { length } = args;
  if (length < 0) throw createBadInputError(`Expected \`length\` to be 0 or more, but got ${length}.`);
  const [text, phrases] = await Promise.all([loadColumn(document, 'text'), getSnippetPhrases(view, args)]);
  if (!phrases) return runCooperatively(view.signal, () => extractSnippet(text, length));
  return extractSnippet(
    text,
    length,
    await runSteps(view.signal, findFirstMatchInSteps(getAnalyzer(view), text, phrases)),
  );
}

export async function loadHighlights(document: Document, args: HighlightArgs): Promise<TextRange[]> {
  const { view } = document;
  const [text, phrases] = await Promise.all([loadColumn(document, 'text'), getHighlightPhrases(view, args)]);
  return phrases ? runSteps(view.signal, listHighlightsInSteps(getAnalyzer(view), text, phrases)) : [];
}

/** Returns undefined if no document has any of `texts`. */
async function resolvePhraseSet(
  view: CorpusView,
  texts: readonly string[],
  isExact: boolean,
): Promise<PhraseSet | undefined> {
  const vocabulary = await getVocabulary(view);
  const terms = (await resolveQueryTerms(view, texts, isExact)).filter((term) => term !== undefined);
  const termTexts = new Set(terms.map((term) => getTermText(vocabulary, term)));
  return terms.length === 0 ? undefined : new PhraseSet(Array.from(termTexts, (text) => text.split(' ')));
}

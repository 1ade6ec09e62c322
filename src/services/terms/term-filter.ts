// Validates a `TermFilter`, and resolves the texts in it before anything is counted.
import { createBadInputError } from '../../common/errors.ts';
import type { TermSelection, TermTable } from '../../metrics/terms/index.ts';
import { memoizePerRequest, type CorpusView } from '../runtime/corpus-view.ts';
import { getAnalyzer } from './analyzer.ts';
import { findListedTerms } from './query-terms.ts';
import { findTerm, getVocabulary } from './vocabulary.ts';

export interface TermFilter {
  readonly texts?: readonly string[] | null;
  readonly prefix?: string | null;
  readonly contains?: string | null;
  readonly minDocumentFrequency?: number | null;
  readonly maxDocumentRatio?: number | null;
  readonly exclude?: readonly string[] | null;
  readonly excludeStopWordLanguages?: readonly string[] | null;
}

/** Selects the terms of `table` that pass a filter. */
export type TermSelectionFactory = (table: TermTable) => TermSelection;

/** Memoized by the identity of `filter`, which all nodes of one field share. */
export const resolveTermFilter = memoizePerRequest((view, filter: TermFilter | null | undefined) =>
  createSelectionFactory(view, filter ?? {}),
);

async function createSelectionFactory(view: CorpusView, filter: TermFilter): Promise<TermSelectionFactory> {
  const { texts, minDocumentFrequency, maxDocumentRatio, exclude, excludeStopWordLanguages } = filter;
  if (maxDocumentRatio != null && !(maxDocumentRatio >= 0 && maxDocumentRatio <= 1)) {
    throw createBadInputError(`Expected \`maxDocumentRatio\` to be from 0 to 1, but got ${maxDocumentRatio}.`);
  }
  const vocabulary = await getVocabulary(view);
  const { terms } = vocabulary;
  const candidates = texts ? await findListedTerms(view, texts) : undefined;
  const excluded = new Set(await findListedTerms(view, exclude ?? []));
  if (excludeStopWordLanguages) {
    for (const text of getAnalyzer(view).getStopTerms(excludeStopWordLanguages))
      excluded.add(findTerm(vocabulary, text));
  }
  const [prefix, substring] = [filter.prefix, filter.contains].map(
    (text) => text && getAnalyzer(view).normalizeText(text),
  );
  const hasPredicate = Object.entries(filter).some(([name, value]) => name !== 'texts' && value != null);

  return ({ documentFrequencies, documentCount }) => {
    const isAccepted = (term: number): boolean =>
      documentFrequencies[term] >= (minDocumentFrequency ?? 0) &&
      (maxDocumentRatio == null || documentFrequencies[term] / documentCount <= maxDocumentRatio) &&
      (!prefix || terms.startsWith(term, prefix)) &&
      (!substring || terms.includes(term, substring)) &&
      (excluded.size === 0 || !excluded.has(term));
    return { compareText: (a, b) => terms.compare(a, b), candidates, accept: hasPredicate ? isAccepted : undefined };
  };
}

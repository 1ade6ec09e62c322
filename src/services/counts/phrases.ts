// Finds the documents that contain a phrase, by analyzing those that contain all its terms.
import { intersectPositions, mergePositions, type PositionList } from '../../collections/position-list.ts';
import type { Steps } from '../../common/steps.ts';
import { readDocuments } from '../../store/documents.ts';
import { PhraseSet } from '../../text/phrase-set.ts';
import type { SharedContext } from '../runtime/corpus-reader.ts';
import { defineDerivedValue, DOCUMENT_INPUTS } from '../runtime/derived-value.ts';
import { runSteps } from '../runtime/run-steps.ts';
import { loadAnalyzer } from '../terms/analyzer.ts';

/** A phrase of more words than any stored term has. */
export interface PhraseSpec {
  /** Its analyzed words, joined by spaces. */
  readonly text: string;
  /** The ids of its longest stored parts, all of which a document that has the phrase contains. */
  readonly terms: readonly number[];
}

export interface TermCondition {
  readonly terms: readonly number[];
  readonly phrases?: readonly PhraseSpec[];
}

/** The document at `positions[i]` contains the phrase `counts[i]` times. */
export interface PhrasePostings {
  readonly positions: PositionList;
  readonly counts: Int32Array;
}

/** For more phrases, one scan for a looser set of candidates is faster than a scan for each. */
const MAX_SEPARATE_SCANS = 8;

export const phrasePostings = defineDerivedValue<PhraseSpec, PhrasePostings>({
  name: 'phrase-postings',
  getKey: ({ text }, { corpus }) => `${corpus.indexRevision}/${text}`,
  getInputs: () => DOCUMENT_INPUTS,
  getByteSize: ({ positions }) => 2 * positions.byteLength,
  async *computeBatch(shared, batch) {
    const analyzer = loadAnalyzer(shared);
    const phrases = new PhraseSet(batch.map(({ text }) => text.split(' ')));
    const postings = batch.map(() => ({ positions: [] as number[], counts: [] as number[] }));

    function* scanDocumentsInSteps(documents: readonly { position: number; text: string }[]): Steps<void> {
      for (const { position, text } of documents) {
        yield* analyzer.findPhrasesInSteps(text, phrases, (index) => {
          const { positions, counts } = postings[index];
          if (positions.at(-1) === position) counts[counts.length - 1]++;
          else counts[positions.push(position) - 1] = 1;
        });
        yield;
      }
    }

    for await (const documents of readDocuments(shared.store, ['text'], await selectCandidates(shared, batch)))
      await runSteps(shared.signal, scanDocumentsInSteps(documents));
    for (const [index, { positions, counts }] of postings.entries())
      yield [index, { positions: new Int32Array(positions), counts: new Int32Array(counts) }];
  },
});

/** Returns the documents of `within` that contain all, or any, of the terms and phrases. */
export async function selectContainingPositions(
  shared: SharedContext,
  match: 'all' | 'any',
  { terms, phrases = [] }: TermCondition,
  within: PositionList | undefined,
): Promise<PositionList> {
  const lists = (await phrasePostings.getMany(shared, phrases)).map(({ positions }) =>
    intersectPositions(positions, within),
  );
  if (terms.length > 0)
    lists.push(await shared.countEngine.selectPositions(shared.store, { kind: 'terms', match, terms }, within));
  return match === 'any' ? mergePositions(lists) : lists.reduce((left, right) => intersectPositions(left, right));
}

async function selectCandidates(
  { countEngine, store }: SharedContext,
  phrases: readonly PhraseSpec[],
): Promise<PositionList> {
  const select = (match: 'all' | 'any', terms: readonly number[]): Promise<PositionList> =>
    countEngine.selectPositions(store, { kind: 'terms', match, terms: [...new Set(terms)] });
  if (phrases.length <= MAX_SEPARATE_SCANS)
    return mergePositions(await Promise.all(phrases.map(({ terms }) => select('all', terms))));
  // Ids follow first occurrence, so the highest is usually the rarest term.
  const rareTerms = phrases.map(({ terms }) => Math.max(...terms));
  return select('any', rareTerms);
}

// Finds the commonest spelling of a stemmed term in a sample of its documents.
import { mergePositions, samplePositions, type PositionList } from '../../collections/position-list.ts';
import { findLowerBound, getRowColumns } from '../../collections/sparse-table.ts';
import { readDocuments } from '../../store/documents.ts';
import { PhraseSet } from '../../text/phrase-set.ts';
import { countSpellingsInSteps, findCommonestSpelling, type SpellingCounts } from '../../text/spellings.ts';
import { sumParts } from '../counts/count-table.ts';
import { phrasePostings } from '../counts/phrases.ts';
import { createBatchLoader } from '../runtime/batch-loader.ts';
import type { SharedContext } from '../runtime/corpus-reader.ts';
import { memoizePerRequest, type CorpusView } from '../runtime/corpus-view.ts';
import { defineDerivedValue, DOCUMENT_INPUTS } from '../runtime/derived-value.ts';
import { runSteps } from '../runtime/run-steps.ts';
import { getAnalyzer, loadAnalyzer } from './analyzer.ts';
import { getTermText, type TermRef } from './query-terms.ts';
import { getVocabulary, vocabularies } from './vocabulary.ts';

const SAMPLE_SIZE = 20;
const MIN_SCANNED_DOCUMENTS = 256;
const SCAN_GROWTH_FACTOR = 8;
const TERMS_PER_BATCH = 5000;

const surfaceForms = defineDerivedValue<TermRef, string>({
  name: 'surface-form',
  getKey: (term, { corpus }) => `${corpus.indexRevision}/${typeof term === 'number' ? term : term.text}`,
  getInputs: () => DOCUMENT_INPUTS,
  getByteSize: ({ length }) => 2 * length,
  async *computeBatch(shared, batch) {
    const [vocabulary, samples] = await Promise.all([vocabularies.get(shared), sampleDocuments(shared, batch)]);
    const analyzer = loadAnalyzer(shared);
    const texts = batch.map((term) => getTermText(vocabulary, term));
    const phrases = new PhraseSet(texts.map((text) => text.split(' ')));
    const spellings = batch.map((): SpellingCounts => new Map());
    for await (const documents of readDocuments(shared.store, ['text'], mergePositions(samples))) {
      for (const { position, text } of documents) {
        // Each term counts only its own sample, so that its result does not depend on the batch.
        const getCounts = (index: number): SpellingCounts | undefined =>
          samples[index][findLowerBound(samples[index], position)] === position ? spellings[index] : undefined;
        await runSteps(shared.signal, countSpellingsInSteps(analyzer, text, phrases, getCounts));
      }
    }
    for (const [index, counts] of spellings.entries()) yield [index, findCommonestSpelling(counts) ?? texts[index]];
  },
});

const getLoader = memoizePerRequest((view) =>
  createBatchLoader((terms: readonly TermRef[]) => surfaceForms.getMany(view, terms), {
    maxBatchSize: TERMS_PER_BATCH,
  }),
);

export async function getSurfaceForm(view: CorpusView, term: TermRef): Promise<string> {
  if (getAnalyzer(view).settings.stemmer === null) return getTermText(await getVocabulary(view), term);
  return getLoader(view).load(term);
}

/**
 * Returns a sample of the documents of each term. It lists postings in ever denser subsets of the corpus, until a term
 * has enough. Frequent terms therefore cost few postings, and share their documents.
 */
async function sampleDocuments(shared: SharedContext, terms: readonly TermRef[]): Promise<PositionList[]> {
  const { countEngine, store, corpus } = shared;
  const samples: PositionList[] = [];
  for (const term of terms)
    samples.push(typeof term === 'number' ? new Int32Array(0) : (await phrasePostings.get(shared, term)).positions);
  let pending = [...terms.keys()].filter((index) => typeof terms[index] === 'number');
  for (let size = MIN_SCANNED_DOCUMENTS; pending.length > 0; size *= SCAN_GROWTH_FACTOR) {
    const stride = Math.floor(corpus.nextPosition / size);
    const within = stride > 1 ? Int32Array.from({ length: size }, (_, index) => index * stride) : undefined;
    const ids = pending.map((index) => terms[index] as number);
    const shape = { rowCount: ids.length, columnCount: corpus.nextPosition };
    const postings = await sumParts(shared, countEngine.listPostings(store, ids, within), shape);
    pending.forEach((index, row) => (samples[index] = getRowColumns(postings, row)));
    pending = within ? pending.filter((index) => samples[index].length < SAMPLE_SIZE) : [];
  }
  return samples.map((positions) => samplePositions(positions, SAMPLE_SIZE));
}

// Describes a group by its top terms, extended to phrases in a sample of its texts.
import { hash } from 'node:crypto';
import pLimit from 'p-limit';
import { mergePositions, samplePositions, type PositionList } from '../../collections/position-list.ts';
import { readTextPrefixes } from '../../store/documents.ts';
import { getPostingCount } from '../../store/scan-batches.ts';
import { extractKeywordsInSteps, type Keyword } from '../../text/keywords.ts';
import { getDefaultStopWordLanguages } from '../../text/stop-words.ts';
import { TextSample } from '../../text/text-sample.ts';
import { resolveFilter, type DocumentFilter } from '../documents/document-filter.ts';
import { getGroupPositions } from '../groupings/group-documents.ts';
import type { Group } from '../groupings/group.ts';
import { createBatchLoader } from '../runtime/batch-loader.ts';
import { memoizePerRequest, type CorpusView } from '../runtime/corpus-view.ts';
import { defineDerivedValue, defineMutableValue, DOCUMENT_INPUTS, NO_INPUTS } from '../runtime/derived-value.ts';
import { runSteps } from '../runtime/run-steps.ts';
import { getAnalyzer, loadAnalyzer } from './analyzer.ts';
import { getTermText } from './query-terms.ts';
import { listGroupTerms } from './rankings.ts';
import { getSurfaceForm } from './surface-forms.ts';
import type { TermFilter } from './term-filter.ts';
import { getTermScope } from './term-scope.ts';
import { findTerm } from './vocabulary.ts';

interface KeywordArgs {
  readonly first: number;
  readonly where?: DocumentFilter | null;
  readonly filter?: TermFilter | null;
}

/** It names no group, so a group's keywords stay cached while its top terms and its sample are the same. */
interface KeywordSpec {
  readonly terms: readonly string[];
  readonly positions: PositionList;
  readonly stopWordLanguages: readonly string[];
  readonly maxCount: number;
}

/** A sample has about this many postings, within the bounds on its documents. */
const SAMPLE_POSTINGS = 4000;
const MIN_SAMPLE_SIZE = 20;
const MAX_SAMPLE_SIZE = 300;
/** A keyword covers up to four of the top terms, and their other forms. */
const TERMS_PER_KEYWORD = 6;
/** In code points, the part of a sampled text that is read. More is read if the analyzer will strip some of it. */
const PREFIX_LENGTH = 3000;
const UNSTRIPPED_PREFIX_LENGTH = 65_536;
/** The database reads the samples of one batch while the main thread analyzes those of another. */
const GROUPS_PER_BATCH = 8;
const MAX_CONCURRENT_BATCHES = 2;

const loadStopWords = defineMutableValue<readonly string[], ReadonlySet<string>>({
  name: 'stop-words',
  getKey: (languages, { corpus }) => `${corpus.indexRevision}/${languages.join()}`,
  getInputs: () => NO_INPUTS,
  getByteSize: ({ size }) => 64 * size,
  create: (reader, languages) => loadAnalyzer(reader).getStopWords(languages),
});

const keywordLists = defineDerivedValue<KeywordSpec, Keyword[]>({
  name: 'keywords',
  getKey: ({ positions, ...spec }, { corpus }) =>
    `${corpus.indexRevision}/${hash('sha256', JSON.stringify(spec) + positions.join(), 'base64url')}`,
  getInputs: () => DOCUMENT_INPUTS,
  getByteSize: ({ length }) => 200 * length,
  async *computeBatch(shared, batch) {
    const analyzer = loadAnalyzer(shared);
    const prefixLength = analyzer.stripsText ? UNSTRIPPED_PREFIX_LENGTH : PREFIX_LENGTH;
    const texts = new Map<number, string>();
    for await (const documents of readTextPrefixes(
      shared.store,
      prefixLength,
      mergePositions(batch.map(({ positions }) => positions)),
    ))
      for (const { position, text } of documents) texts.set(position, text);
    for (const [index, { terms, positions, stopWordLanguages, maxCount }] of batch.entries()) {
      const sample = await runSteps(
        shared.signal,
        TextSample.createInSteps(
          analyzer,
          Array.from(positions, (position) => texts.get(position)!),
        ),
      );
      const stopWords = loadStopWords(shared, stopWordLanguages);
      yield [index, await runSteps(shared.signal, extractKeywordsInSteps(sample, terms, stopWords, maxCount))];
    }
  },
});

const getLoader = memoizePerRequest((view) => {
  const limiter = pLimit(MAX_CONCURRENT_BATCHES);
  return createBatchLoader((specs: readonly KeywordSpec[]) => limiter(() => keywordLists.getMany(view, specs)), {
    maxBatchSize: GROUPS_PER_BATCH,
    cache: false,
  });
});

/** Memoized by the identity of `filter`, so that all groups of one field share the result. */
const addStopWordLanguages = memoizePerRequest((view, filter: TermFilter | null | undefined) => ({
  ...filter,
  excludeStopWordLanguages: filter?.excludeStopWordLanguages ?? getDefaultStopWordLanguages(getAnalyzer(view).settings),
}));

export async function listKeywords(group: Group, { first, where, filter }: KeywordArgs): Promise<string[]> {
  const { view } = group;
  const scope = await getTermScope(view, group.grouping, await resolveFilter(view, where));
  const termFilter = addStopWordLanguages(view, filter);
  const [{ items }, positions] = await Promise.all([
    listGroupTerms(
      scope,
      group.index,
      { filter: termFilter, orderBy: { metric: 'LOG_LIKELIHOOD_RATIO' }, representation: 'OVER' },
      { offset: 0, length: TERMS_PER_KEYWORD * getAnalyzer(view).settings.maxNgram * first },
    ),
    getGroupPositions(group, scope.filter).then((members) => samplePositions(members, getSampleSize(view))),
  ]);
  if (items.length === 0) return [];
  const terms = items.map(({ term }) => getTermText(scope.vocabulary, term.ref));
  const spec = { terms, positions, stopWordLanguages: termFilter.excludeStopWordLanguages, maxCount: first };
  const keywords = await getLoader(view).load(spec);
  return Promise.all(
    keywords.map(async ({ term, text }) => text ?? getSurfaceForm(view, findTerm(scope.vocabulary, term))),
  );
}

function getSampleSize(view: CorpusView): number {
  const wordsPerDocument =
    getPostingCount(view.corpus) / view.corpus.documentCount / getAnalyzer(view).settings.maxNgram;
  return Math.min(MAX_SAMPLE_SIZE, Math.max(MIN_SAMPLE_SIZE, Math.round(SAMPLE_POSTINGS / wordsPerDocument)));
}

import type { CorpusRecord } from '../../store/catalog.ts';
import type { AnalyzerSettings } from '../../text/analyzer-settings.ts';
import { toAnalyzerSettings } from '../../text/analyzer-settings.ts';
import { createAnalyzer, type Analyzer } from '../../text/analyzer.ts';
import { CACHE_KEYS } from '../runtime/cache-keys.ts';
import { createRequestMemo, type CorpusView } from '../runtime/corpus-view.ts';

const memoizeAnalyzer = createRequestMemo<Analyzer>();

export function getAnalyzerSettings(corpus: CorpusRecord): AnalyzerSettings {
  return toAnalyzerSettings(corpus.analyzer);
}

export function getAnalyzer(view: CorpusView): Analyzer {
  return memoizeAnalyzer(view, 'analyzer', () => {
    const { indexRevision } = view.corpus;
    const analyzer =
      view.findCachedValue(CACHE_KEYS.analyzer(), indexRevision) ?? createAnalyzer(getAnalyzerSettings(view.corpus));
    view.setCacheEntry(CACHE_KEYS.analyzer(), indexRevision, analyzer);
    return analyzer;
  });
}

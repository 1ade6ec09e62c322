import type { CorpusRecord } from '../../store/catalog.ts';
import type { AnalyzerSettings } from '../../text/analyzer-settings.ts';
import { toAnalyzerSettings } from '../../text/analyzer-settings.ts';
import { createAnalyzer, type Analyzer } from '../../text/analyzer.ts';
import { memoizePerRequest } from '../runtime/corpus-view.ts';
import { defineMutableValue, NO_INPUTS } from '../runtime/derived-value.ts';

export function getAnalyzerSettings(corpus: CorpusRecord): AnalyzerSettings {
  return toAnalyzerSettings(corpus.analyzer);
}

export const loadAnalyzer = defineMutableValue<void, Analyzer>({
  name: 'analyzer',
  getKey: (_, { corpus }) => corpus.indexRevision,
  getInputs: () => NO_INPUTS,
  getByteSize: ({ byteSize }) => byteSize,
  create: ({ corpus }) => createAnalyzer(getAnalyzerSettings(corpus)),
});

export const getAnalyzer = memoizePerRequest((view) => loadAnalyzer(view));

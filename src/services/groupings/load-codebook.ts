import { readLabelBlocks } from '../../store/assignments.ts';
import type { GroupingRecord } from '../../store/catalog.ts';
import { CACHE_KEYS } from '../runtime/cache-keys.ts';
import type { CorpusReader } from '../runtime/corpus-reader.ts';
import { createEmptyCodebook, type Codebook } from './codebook.ts';

/** The result is shared among requests, so copy it before changing it. */
export function loadCodebook(reader: CorpusReader, grouping: GroupingRecord): Promise<Codebook> {
  return reader.getOrCompute(CACHE_KEYS.codebook(grouping.number), grouping.revision, async ({ store }) => {
    const codebook: Codebook = { ...createEmptyCodebook(), names: [], sizes: [] };
    for await (const block of readLabelBlocks(store, grouping.number, grouping.codeCount)) {
      codebook.names.push(...block.names);
      codebook.sizes.push(...block.sizes);
      for (const [code, labels] of block.sets) codebook.sets.set(code, labels);
      for (const [code, title] of block.titles) codebook.titles.set(code, title);
    }
    return codebook;
  });
}

export function cacheCodebook(reader: CorpusReader, grouping: GroupingRecord, codebook: Codebook): void {
  reader.setCacheEntry(CACHE_KEYS.codebook(grouping.number), grouping.revision, codebook);
}

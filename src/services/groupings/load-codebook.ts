import { readLabelBlocks } from '../../store/assignments.ts';
import type { GroupingRecord } from '../../store/catalog.ts';
import type { CorpusReader } from '../runtime/corpus-reader.ts';
import { defineDerivedValue } from '../runtime/derived-value.ts';
import { createEmptyCodebook, getCodebookByteSize, type Codebook } from './codebook.ts';

export const codebooks = defineDerivedValue<GroupingRecord, Codebook>({
  name: 'codebook',
  getKey: ({ number }) => number,
  getInputs: ({ number }) => ({ groupings: [number], documents: false }),
  getByteSize: getCodebookByteSize,
  compute: async ({ store }, grouping) => {
    const codebook: Codebook = { ...createEmptyCodebook(), names: [], sizes: [] };
    for await (const block of readLabelBlocks(store, grouping.number, grouping.codeCount)) {
      codebook.names.push(...block.names);
      codebook.sizes.push(...block.sizes);
      for (const [code, labels] of block.sets) codebook.sets.set(code, labels);
      for (const [code, title] of block.titles) codebook.titles.set(code, title);
    }
    return codebook;
  },
});

/** The result is shared among requests, so copy it before changing it. */
export function loadCodebook(reader: CorpusReader, grouping: GroupingRecord): Promise<Codebook> {
  return codebooks.get(reader, grouping);
}

// Reads the keys of many documents, in corpus order.
import { readDocuments } from '../../store/documents.ts';
import type { CorpusReader } from '../runtime/corpus-reader.ts';

export function scanDocumentKeys(
  { store }: CorpusReader,
  includeText: boolean,
): AsyncIterable<{ key: string; text?: string }[]> {
  return readDocuments(store, includeText ? ['key', 'text'] : ['key']);
}

/**
 * Returns the keys of the `count` documents that the write of this revision added without keys, as half-open ranges of
 * integers. There are several ranges only if the write skipped keys that were in use.
 */
export async function getGeneratedKeyRanges({ store, corpus }: CorpusReader, count: number): Promise<number[][]> {
  const positions = Int32Array.from({ length: count }, (_, index) => corpus.nextPosition - count + index);
  const ranges: number[][] = [];
  for await (const documents of readDocuments(store, ['key'], positions)) {
    for (const document of documents) {
      const key = Number(document.key);
      if (ranges.length === 0 && key + count === corpus.nextKey) return [[key, corpus.nextKey]];
      if (ranges.at(-1)?.[1] === key) ranges.at(-1)![1]++;
      else ranges.push([key, key + 1]);
    }
  }
  return ranges;
}

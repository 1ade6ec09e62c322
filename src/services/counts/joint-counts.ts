import type { GroupingRecord } from '../../store/catalog.ts';
import { CACHE_KEYS, type JointCounts } from '../runtime/cache-keys.ts';
import type { CorpusReader } from '../runtime/corpus-reader.ts';
import { getFilterPositionsOrAll, type Filter } from './filter.ts';

/** Returns the documents with each combination of codes, in no defined order. Permutations share one count. */
export async function getJointCounts(
  reader: CorpusReader,
  groupings: readonly GroupingRecord[],
  filter: Filter,
): Promise<JointCounts> {
  const numbers = [...new Set(groupings.map(({ number }) => number))].sort((a, b) => a - b);
  const { codes, counts } = await reader.getOrCompute(
    CACHE_KEYS.jointCounts(numbers.join(), filter.key),
    reader.getVersion(filter.getDependencies(numbers, false)),
    async (shared) => {
      const within = await getFilterPositionsOrAll(shared, filter);
      return splitRecords(
        await Array.fromAsync(shared.countEngine.countCodes(shared.store, numbers, within)),
        numbers.length,
      );
    },
  );
  return { codes: groupings.map(({ number }) => codes[numbers.indexOf(number)]), counts };
}

function splitRecords(parts: readonly Int32Array[], groupingCount: number): JointCounts {
  const counts = new Float64Array(parts.reduce((sum, { length }) => sum + length, 0) / (groupingCount + 1));
  const codes = Array.from({ length: groupingCount }, () => new Int32Array(counts.length));
  let cellIndex = 0;
  for (const records of parts) {
    for (let offset = 0; offset < records.length; cellIndex++) {
      for (const column of codes) column[cellIndex] = records[offset++];
      counts[cellIndex] = records[offset++];
    }
  }
  return { codes, counts };
}

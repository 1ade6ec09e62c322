import type { GroupingRecord } from '../../store/catalog.ts';
import type { CorpusReader } from '../runtime/corpus-reader.ts';
import { defineDerivedValue } from '../runtime/derived-value.ts';
import { getFilterPositionsOrAll, type Filter } from './filter.ts';

/** A column of codes for each grouping, and the counts. A cell may repeat. */
interface JointCounts {
  readonly codes: Int32Array[];
  readonly counts: Float64Array;
}

const jointCounts = defineDerivedValue<{ numbers: number[]; filter: Filter }, JointCounts>({
  name: 'joint-counts',
  getKey: ({ numbers, filter }) => `${numbers.join()}/${filter.key}`,
  getInputs: ({ numbers, filter }) => filter.getDependencies(numbers, false),
  getByteSize: ({ counts }) => 3 * counts.byteLength,
  compute: async (shared, { numbers, filter }) => {
    const parts = shared.countEngine.countCodes(shared.store, numbers, await getFilterPositionsOrAll(shared, filter));
    return splitRecords(await Array.fromAsync(parts), numbers.length);
  },
});

/** Returns the documents with each combination of codes, in no defined order. Permutations share one count. */
export async function getJointCounts(
  reader: CorpusReader,
  groupings: readonly GroupingRecord[],
  filter: Filter,
): Promise<JointCounts> {
  const numbers = [...new Set(groupings.map(({ number }) => number))].sort((a, b) => a - b);
  const { codes, counts } = await jointCounts.get(reader, { numbers, filter });
  return { codes: groupings.map(({ number }) => codes[numbers.indexOf(number)]), counts };
}

/** `parts` are results of `CountEngine.countCodes`. */
export function splitRecords(parts: readonly Int32Array[], groupingCount: number): JointCounts {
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

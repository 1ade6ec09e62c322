// Lists and samples the documents of a group.
import { randomInt, randomLcg } from 'd3-random';
import { intersectPositions, type PositionList } from '../../collections/position-list.ts';
import { getByteSize, getRowColumns, type SparseTable } from '../../collections/sparse-table.ts';
import type { GroupingRecord } from '../../store/catalog.ts';
import type { Filter } from '../counts/filter.ts';
import { getPositionsByCode } from '../counts/tables.ts';
import { getMatchingPositions } from '../documents/document-filter.ts';
import type { SharedContext } from '../runtime/corpus-reader.ts';
import { defineDerivedValue } from '../runtime/derived-value.ts';
import { loadGroupIndex, type GroupIndex } from './group-index.ts';
import type { Group } from './group.ts';

const LOAD_BYTES_PER_DOCUMENT = 64;

/** A row of positions for each group of a multi-label scheme, and otherwise for each code. */
const members = defineDerivedValue<GroupingRecord, SparseTable>({
  name: 'members',
  getKey: ({ number }) => number,
  getInputs: ({ number }) => ({ groupings: [number], documents: false }),
  getByteSize,
  estimatePeakBytes: (_, { documentCount }) => LOAD_BYTES_PER_DOCUMENT * documentCount,
  // The table by code is cached as a count.
  shouldCache: (_, { isMultiLabel }) => isMultiLabel,
  compute: async (shared, grouping) => {
    const byCode = await getPositionsByCode(shared, grouping);
    return grouping.isMultiLabel ? (await loadGroupIndex(shared, grouping)).expandToGroupRows(shared, byCode) : byCode;
  },
});

/** The code of each position, which is 0 for no group. */
export const codesByPosition = defineDerivedValue<GroupingRecord, Int32Array>({
  name: 'codes-by-position',
  getKey: ({ number }) => number,
  getInputs: ({ number }) => ({ groupings: [number], documents: true }),
  getByteSize: ({ byteLength }) => byteLength,
  estimatePeakBytes: (_, { documentCount }) => LOAD_BYTES_PER_DOCUMENT * documentCount,
  compute: async (shared, grouping) => {
    const { rowCount, offsets, columns } = await getPositionsByCode(shared, grouping);
    const codes = new Int32Array(shared.corpus.nextPosition);
    for (let code = 0; code < rowCount; code++) {
      for (let offset = offsets[code]; offset < offsets[code + 1]; offset++) codes[columns[offset]] = code;
    }
    return codes;
  },
});

/** Returns the positions of the documents of `group` that pass `filter`. */
export async function getGroupPositions(group: Group, filter: Filter): Promise<PositionList> {
  const matching = await getMatchingPositions(group.view, filter);
  return useGroupPositions(group, (positions, isRetained) =>
    intersectPositions(isRetained ? positions : positions.slice(), matching),
  );
}

/** Returns the start of a seeded Fisher–Yates shuffle, so a larger sample begins with a smaller one. */
export function sampleGroup(group: Group, size: number, seed: number): Promise<number[]> {
  return useGroupPositions(group, (positions) => {
    const createGenerator = randomInt.source(randomLcg((Math.imul(seed, 0x9e3779b1) >>> 0) / 2 ** 32));
    const swapped = new Map<number, number>();
    return Array.from({ length: Math.min(size, positions.length) }, (_, index) => {
      const chosenIndex = createGenerator(index, positions.length)();
      const position = swapped.get(chosenIndex) ?? positions[chosenIndex];
      swapped.set(chosenIndex, swapped.get(index) ?? positions[index]);
      return position;
    });
  });
}

/** Returns the index of each document's group by position, or −1 for a document with none or several. */
export async function loadGroupIndexByPosition(shared: SharedContext, groups: GroupIndex): Promise<Int32Array> {
  const { grouping, indexByCode } = groups;
  const indexes = (await codesByPosition.get(shared, grouping)).slice();
  for (let position = 0; position < indexes.length; position++) indexes[position] = indexByCode[indexes[position]];
  return indexes;
}

function useGroupPositions<Result>(
  { view, grouping, code, index }: Group,
  callback: (positions: PositionList, isRetained: boolean) => Result,
): Promise<Result> {
  const row = grouping.isMultiLabel ? index : code;
  return members.open(view, grouping).use((table, isRetained) => callback(getRowColumns(table, row), isRetained));
}

// How documents are distributed over the groups of a grouping.
import { getByteSize, getRowColumns, getRowCounts, type SparseTable } from '../../collections/sparse-table.ts';
import { computeEntropy, computeStableSum, convertFromNats, type InformationUnit } from '../../metrics/entropy.ts';
import type { GroupingRecord } from '../../store/catalog.ts';
import type { Filter } from '../counts/filter.ts';
import { getContingencyCounts, getDocumentCounts } from '../counts/tables.ts';
import type { CorpusView } from '../runtime/corpus-view.ts';
import { defineDerivedValue } from '../runtime/derived-value.ts';
import { loadGroupIndex, sortIndexesByCount, type GroupIndex } from './group-index.ts';
import { getGroupIndex, toGroup, type Group } from './group.ts';

/** `counts[i]` documents are in the group with index `indexes[i]`. The indexes ascend. */
export interface Distribution {
  readonly view: CorpusView;
  readonly groups: GroupIndex;
  readonly indexes: Int32Array;
  readonly counts: Float64Array;
  readonly documentCount: number;
}

export interface GroupShare {
  readonly group: Group;
  readonly count: number;
  readonly probability: number;
}

const LOAD_BYTES_PER_CELL = 64;

/** A row for each group of `rows`, and a column for each code of `columns`. The count behind it is cached. */
const crossTables = defineDerivedValue<{ rows: GroupingRecord; columns: GroupingRecord; filter: Filter }, SparseTable>({
  name: 'cross-table',
  getKey: ({ rows, columns, filter }) => `${rows.number}/${columns.number}/${filter.key}`,
  getInputs: ({ rows, columns, filter }) => filter.getDependencies([rows.number, columns.number], false),
  getByteSize,
  estimatePeakBytes: (_, { rows, columns }) =>
    LOAD_BYTES_PER_CELL * Math.min(rows.documentCount, rows.codeCount * columns.codeCount),
  shouldCache: () => false,
  compute: async (shared, { rows, columns, filter }) => {
    const byCode = await getContingencyCounts(shared, rows, columns, filter);
    return (await loadGroupIndex(shared, rows)).expandToGroupRows(shared, byCode);
  },
});

/** Returns the distribution over `by` of the documents of `group` that pass `filter`. */
export async function getGroupDistribution(group: Group, by: GroupingRecord, filter: Filter): Promise<Distribution> {
  const { view, grouping, index } = group;
  const groups = await getGroupIndex(view, by);
  return crossTables
    .open(view, { rows: grouping, columns: by, filter })
    .use((table) => createDistribution(view, groups, getRowColumns(table, index), getRowCounts(table, index)));
}

/** `codeCounts[i]` documents have the code `codes[i]`, which is not 0. */
export function createDistribution(
  view: CorpusView,
  groups: GroupIndex,
  codes: ArrayLike<number>,
  codeCounts: ArrayLike<number>,
): Distribution {
  const countsByIndex = new Map<number, number>();
  for (let offset = 0; offset < codes.length; offset++) {
    for (const index of groups.getGroupIndexes(codes[offset])) {
      countsByIndex.set(index, (countsByIndex.get(index) ?? 0) + codeCounts[offset]);
    }
  }
  const indexes = Int32Array.from(countsByIndex.keys()).sort();
  const counts = Float64Array.from(indexes, (index) => countsByIndex.get(index)!);
  return { view, groups, indexes, counts, documentCount: computeStableSum(codeCounts) };
}

/** Returns the number of documents in each group that pass `filter`, by group index. */
export async function getGroupSizes(view: CorpusView, grouping: GroupingRecord, filter: Filter): Promise<Float64Array> {
  const [groups, counts] = await Promise.all([
    getGroupIndex(view, grouping),
    getDocumentCounts(view, grouping, filter),
  ]);
  return groups.toGroupCounts(counts);
}

/** Returns the `limit` largest shares. */
export function listShares({ view, groups, indexes, counts }: Distribution, limit: number): GroupShare[] {
  const total = computeStableSum(counts);
  return [...sortIndexesByCount(counts).subarray(0, limit)].map((offset) => ({
    group: toGroup(view, groups.at(indexes[offset])),
    count: counts[offset],
    probability: counts[offset] / total,
  }));
}

/** Returns null if every count is 0. */
export function computeEntropyOrNull(counts: Float64Array, unit: InformationUnit): number | null {
  return counts.some((count) => count > 0) ? convertFromNats(computeEntropy(counts), unit) : null;
}

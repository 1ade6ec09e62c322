import { getByteSize } from '../../collections/sparse-table.ts';
import {
  createGroupVectorsInSteps,
  listNearestGroupsInSteps,
  type GroupVectors,
} from '../../metrics/groupings/nearest-groups.ts';
import type { GroupingRecord } from '../../store/catalog.ts';
import type { Filter } from '../counts/filter.ts';
import type { GroupIndex } from '../groupings/group-index.ts';
import { getGroupIndex, toGroup, type Group } from '../groupings/group.ts';
import type { CorpusReader } from '../runtime/corpus-reader.ts';
import { defineDerivedValue } from '../runtime/derived-value.ts';
import { runSteps } from '../runtime/run-steps.ts';
import { createTermTableSpec, estimateTermTableBytes, termTables, type TermTableSpec } from '../terms/term-table.ts';

export interface GroupSimilarity {
  readonly group: Group;
  readonly similarity: number;
}

/** Without `target`, idf is over the documents that `source` assigns. With it, over all that pass `filter`. */
interface VectorArgs {
  readonly source: GroupIndex;
  readonly target: GroupIndex | undefined;
  readonly filter: Filter;
}

/** The vectors of `source` and of `target`, which are one object if both are the same grouping. */
export const groupVectorPairs = defineDerivedValue<VectorArgs, readonly [GroupVectors, GroupVectors]>({
  name: 'group-vectors',
  getKey: ({ source, target, filter }, { corpus }) =>
    `${corpus.indexRevision}/${source.grouping.number}/${target?.grouping.number}/${filter.key}`,
  getInputs: ({ source, target = source, filter }) =>
    filter.getDependencies([source.grouping.number, target.grouping.number], true),
  getByteSize: (pair) =>
    new Set(pair)
      .values()
      .reduce((sum, { table, weights }) => sum + 2 * getByteSize(table.byTerm) + 3 * weights.byteLength, 0),
  estimatePeakBytes: (reader, args) =>
    listTableSpecs(reader, args).reduce((sum, spec) => sum + estimateTermTableBytes(reader, spec), 0),
  compute: async (shared, args) => {
    const tables = await Promise.all(listTableSpecs(shared, args).map((spec) => termTables.get(shared, spec)));
    const createVectors = (side: number, { noise }: GroupIndex): Promise<GroupVectors> =>
      runSteps(shared.signal, createGroupVectorsInSteps(tables[side], noise?.index, tables.at(-1)!));
    const { source, target = source } = args;
    const vectors = await createVectors(0, source);
    return [vectors, target.grouping.number === source.grouping.number ? vectors : await createVectors(1, target)];
  },
});

/** Returns the `limit` other groups of `other`, or of its own grouping, with the most similar terms. */
export async function getNearestGroups(
  { view, grouping, index }: Group,
  other: GroupingRecord | undefined,
  filter: Filter,
  limit: number,
): Promise<GroupSimilarity[]> {
  const [source, target] = await Promise.all([getGroupIndex(view, grouping), other && getGroupIndex(view, other)]);
  const nearest = await groupVectorPairs
    .open(view, { source, target, filter })
    .useInSteps((pair) => listNearestGroupsInSteps(pair[0], index, pair[1], limit));
  return nearest.map(({ group, similarity }) => ({ group: toGroup(view, (target ?? source).at(group)), similarity }));
}

/** The last is the table that gives the idf. */
function listTableSpecs(reader: CorpusReader, { source, target, filter }: VectorArgs): TermTableSpec[] {
  return (target ? [source, target, undefined] : [source]).map((groups) => createTermTableSpec(reader, groups, filter));
}

// The group of another grouping that continues each group. One computation serves all groups, in both directions.
import { createBadInputError, quoteText } from '../../common/errors.ts';
import { addCounterpartsByTermsInSteps, GroupOverlap, NO_COUNTERPART } from '../../metrics/groupings/counterparts.ts';
import { computeSimilaritiesInSteps } from '../../metrics/groupings/nearest-groups.ts';
import type { GroupingRecord } from '../../store/catalog.ts';
import { buildContingency } from '../comparisons/contingency.ts';
import { Filter } from '../counts/filter.ts';
import { getPairCells } from '../counts/pairs.ts';
import type { GroupIndex } from '../groupings/group-index.ts';
import { getGroupIndex, toGroup, type Group } from '../groupings/group.ts';
import type { SharedContext } from '../runtime/corpus-reader.ts';
import type { CorpusView } from '../runtime/corpus-view.ts';
import { defineDerivedValue } from '../runtime/derived-value.ts';
import { runSteps } from '../runtime/run-steps.ts';
import { groupVectorPairs } from './nearest-groups.ts';

export interface Counterpart {
  /** The group whose counterpart `group` is. */
  readonly origin: Group;
  readonly group: Group;
  readonly jaccardIndex: number;
}

/** `source` is the older grouping. */
interface GroupingPair {
  readonly source: GroupIndex;
  readonly target: GroupIndex;
  readonly filter: Filter;
}

/** By the group index of one side. */
interface CounterpartList {
  readonly indexes: Int32Array;
  readonly jaccardIndexes: Float64Array;
}

const counterpartLists = defineDerivedValue<GroupingPair, CounterpartList[]>({
  name: 'counterparts',
  getKey: ({ source, target }, { corpus }) =>
    `${corpus.indexRevision}/${source.grouping.number}/${target.grouping.number}`,
  getInputs: ({ source, target }) => ({ groupings: [source.grouping.number, target.grouping.number], documents: true }),
  getByteSize: (lists) => lists.reduce((sum, { indexes }) => sum + 3 * indexes.byteLength, 0),
  estimatePeakBytes: (reader, pair) => groupVectorPairs.estimatePeakBytes(reader, pair),
  compute: matchGroups,
});

/** Returns, for each group index of `from`, that of its counterpart in `to` or `NO_COUNTERPART`. */
export async function listCounterparts(
  view: CorpusView,
  from: GroupingRecord,
  to: GroupingRecord,
): Promise<Int32Array> {
  return (await getCounterpartList(view, from, to)).indexes;
}

export async function findCounterpart(origin: Group, other: GroupingRecord): Promise<Counterpart | null> {
  const { view, grouping, index } = origin;
  const { indexes, jaccardIndexes } = await getCounterpartList(view, grouping, other);
  if (indexes[index] === NO_COUNTERPART) return null;
  const group = toGroup(view, (await getGroupIndex(view, other)).at(indexes[index]));
  return { origin, group, jaccardIndex: jaccardIndexes[index] };
}

/** Separate from the matching, which counts terms only if documents cannot decide it. */
export async function getCounterpartSimilarity({ origin, group }: Counterpart): Promise<number> {
  const [older, newer] = [origin, group].sort((left, right) => left.grouping.number - right.grouping.number);
  const pair = await loadPair(origin.view, older.grouping, newer.grouping);
  return groupVectorPairs.open(origin.view, pair).useInSteps(function* ([source, target]) {
    return (yield* computeSimilaritiesInSteps(source, older.index, target))[newer.index];
  });
}

async function getCounterpartList(
  view: CorpusView,
  from: GroupingRecord,
  to: GroupingRecord,
): Promise<CounterpartList> {
  const multiLabel = [from, to].find(({ isMultiLabel }) => isMultiLabel);
  if (multiLabel) {
    throw createBadInputError(
      `Counterparts need at most one label for each document, but ${quoteText(multiLabel.name)} is a multi-label scheme.`,
    );
  }
  const isOlder = from.number <= to.number;
  const pair = await (isOlder ? loadPair(view, from, to) : loadPair(view, to, from));
  return counterpartLists.open(view, pair).use((lists) => lists[isOlder ? 0 : 1]);
}

async function loadPair(view: CorpusView, older: GroupingRecord, newer: GroupingRecord): Promise<GroupingPair> {
  const [source, target] = await Promise.all([getGroupIndex(view, older), getGroupIndex(view, newer)]);
  return { source, target, filter: Filter.NONE };
}

async function matchGroups(shared: SharedContext, pair: GroupingPair): Promise<CounterpartList[]> {
  const { source, target, filter } = pair;
  const cells = await getPairCells(shared, source.grouping, target.grouping, filter);
  const { table } = await buildContingency(shared, cells, source, target, {
    noise: 'AS_CLUSTER',
    multiLabel: 'REFUSE',
  });
  const [rows, columns] = [source, target].map((groups) => ({
    sizes: groups.toGroupCounts(groups.codebook.sizes),
    noise: groups.noise?.index,
  }));
  const overlap = new GroupOverlap(table, rows, columns);
  const lists = [source, target].map(({ count }) => ({
    indexes: new Int32Array(count).fill(NO_COUNTERPART),
    jaccardIndexes: new Float64Array(count),
  }));
  for (const [row, column] of overlap.matchByDocuments().entries()) {
    if (column !== NO_COUNTERPART) [lists[0].indexes[row], lists[1].indexes[column]] = [column, row];
  }
  const counterparts = lists.map(({ indexes }) => indexes);
  const candidates = overlap
    .listUncoveredGroups()
    .filter(({ side, group }) => counterparts[side][group] === NO_COUNTERPART);
  if (candidates.length > 0) {
    const vectors = await groupVectorPairs.get(shared, pair);
    await runSteps(shared.signal, addCounterpartsByTermsInSteps(vectors, candidates, counterparts));
  }
  for (const [row, column] of counterparts[0].entries()) {
    if (column === NO_COUNTERPART) continue;
    lists[0].jaccardIndexes[row] = lists[1].jaccardIndexes[column] = overlap.getJaccardIndex(row, column);
  }
  return lists;
}

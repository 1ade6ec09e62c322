// Lists the sets of duplicates, and the groups of their documents.
import type { PositionList } from '../../collections/position-list.ts';
import { findLowerBound } from '../../collections/sparse-table.ts';
import { forEachRangeInSteps } from '../../common/steps.ts';
import type { DuplicateSets } from '../../metrics/duplicates/duplicate-sets.ts';
import type { CountDependencies } from '../../store/change-log.ts';
import type { GroupingRecord } from '../../store/catalog.ts';
import { getFilterPositionsOrAll, type Filter } from '../counts/filter.ts';
import { createDistribution, type Distribution } from '../groupings/distribution.ts';
import { codesByPosition } from '../groupings/group-documents.ts';
import { getGroupIndex } from '../groupings/group.ts';
import { createPageResult, type PageRange, type RankedPageResult } from '../pagination.ts';
import type { SharedContext } from '../runtime/corpus-reader.ts';
import type { CorpusView } from '../runtime/corpus-view.ts';
import { defineDerivedValue } from '../runtime/derived-value.ts';
import { runSteps } from '../runtime/run-steps.ts';
import { resolveFilter, type DocumentFilter } from './document-filter.ts';
import { checkThreshold, duplicateSets } from './duplicate-sets.ts';
import { resolveGroupingArgument } from './metadata.ts';

export interface DuplicateSet {
  readonly view: CorpusView;
  readonly threshold: number;
  readonly positions: PositionList;
}

interface DuplicatesArgs {
  readonly threshold: number;
  readonly spanning?: string | null;
  readonly where?: DocumentFilter | null;
}

interface ListSpec {
  readonly threshold: number;
  readonly spanning: GroupingRecord | undefined;
  readonly filter: Filter;
}

/** `sets` are the indexes of the listed sets, and `firstPositions[i]` identifies `sets[i]` across revisions. */
interface DuplicateList extends DuplicateSets {
  readonly sets: Int32Array;
  readonly firstPositions: Int32Array;
  readonly documentCount: number;
}

const SETS_PER_STEP = 1024;

const duplicateLists = defineDerivedValue<ListSpec, DuplicateList>({
  name: 'duplicate-list',
  getKey: ({ threshold, spanning, filter }, { corpus }) =>
    `${corpus.indexRevision}/${threshold}/${spanning?.number}/${filter.key}`,
  getInputs: getListInputs,
  getByteSize: ({ offsets, positions, sets }) => offsets.byteLength + positions.byteLength + 2 * sets.byteLength,
  estimatePeakBytes: (reader, { threshold, spanning }) =>
    duplicateSets.estimatePeakBytes(reader, threshold) +
    (spanning ? codesByPosition.estimatePeakBytes(reader, spanning) : 0),
  compute: selectSets,
});

export async function listDuplicates(
  view: CorpusView,
  { threshold, spanning, where }: DuplicatesArgs,
  range: PageRange,
): Promise<RankedPageResult<DuplicateSet> & { documentCount: number }> {
  checkThreshold('threshold', threshold);
  const grouping = spanning == null ? undefined : await resolveGroupingArgument(view, spanning);
  const spec = { threshold, spanning: grouping, filter: await resolveFilter(view, where) };
  const list = await duplicateLists.open(view, spec).use((list) => list);
  const getMembers = (set: number): PositionList => list.positions.subarray(list.offsets[set], list.offsets[set + 1]);
  const page = createPageResult(list.sets, range, (set) => ({ view, threshold, positions: getMembers(set) }));
  const ranking = { ids: list.firstPositions, version: view.getVersion(getListInputs(spec)) };
  return { ...page, ranking, documentCount: list.documentCount };
}

export async function getSetDistribution({ view, positions }: DuplicateSet, by: GroupingRecord): Promise<Distribution> {
  const groups = await getGroupIndex(view, by);
  return codesByPosition.open(view, by).use((codes) => {
    const countsByCode = new Map<number, number>();
    for (const position of positions) countsByCode.set(codes[position], (countsByCode.get(codes[position]) ?? 0) + 1);
    countsByCode.delete(0);
    return createDistribution(view, groups, [...countsByCode.keys()], [...countsByCode.values()]);
  });
}

function getListInputs({ spanning, filter }: ListSpec): CountDependencies {
  return filter.getDependencies(spanning ? [spanning.number] : [], true);
}

async function selectSets(shared: SharedContext, { threshold, spanning, filter }: ListSpec): Promise<DuplicateList> {
  const [{ offsets, positions }, matching, codes] = await Promise.all([
    duplicateSets.get(shared, threshold),
    getFilterPositionsOrAll(shared, filter),
    spanning && codesByPosition.get(shared, spanning),
  ]);
  const isListed = (members: PositionList): boolean =>
    (!matching || members.some((position) => matching[findLowerBound(matching, position)] === position)) &&
    (!codes || hasDifferentCodes(members, codes));
  const listed: number[] = [];
  let documentCount = 0;
  const steps = forEachRangeInSteps(offsets.length - 1, SETS_PER_STEP, (start, end) => {
    for (let set = start; set < end; set++) {
      if (!isListed(positions.subarray(offsets[set], offsets[set + 1]))) continue;
      listed.push(set);
      documentCount += offsets[set + 1] - offsets[set];
    }
  });
  await runSteps(shared.signal, steps);
  const sets = new Int32Array(listed);
  return { offsets, positions, sets, firstPositions: sets.map((set) => positions[offsets[set]]), documentCount };
}

/** Code 0 is no group, and each other code is a different group or set of labels. */
function hasDifferentCodes(members: PositionList, codes: Int32Array): boolean {
  let firstCode = 0;
  return members.some((position) => codes[position] !== 0 && codes[position] !== (firstCode ||= codes[position]));
}

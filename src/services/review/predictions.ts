// Lists documents by how well their terms predict their group.
import { createPositionRange } from '../../collections/position-list.ts';
import { createBadInputError, quoteText } from '../../common/errors.ts';
import { forEachRangeInSteps, type Steps } from '../../common/steps.ts';
import { TopK } from '../../metrics/terms/top-k.ts';
import type { GroupingRecord } from '../../store/catalog.ts';
import type { Filter } from '../counts/filter.ts';
import { getMatchingPositions } from '../documents/document-filter.ts';
import type { Document } from '../documents/document.ts';
import { getGroupPositions } from '../groupings/group-documents.ts';
import { getGroupIndex, toGroup, type Group } from '../groupings/group.ts';
import type { PageRange, RankedPageResult } from '../pagination.ts';
import type { CorpusView } from '../runtime/corpus-view.ts';
import { getDocumentScores } from './document-scores.ts';

export interface Prediction {
  readonly document: Document;
  readonly group: Group | null;
  readonly predictedGroup: Group;
  readonly margin: number;
}

interface PredictionArgs {
  readonly subset: 'MISMATCHED' | 'UNASSIGNED';
  readonly includeNoise: boolean;
}

const DOCUMENTS_PER_STEP = 1 << 15;
/** The classifier cannot learn a smaller group, so it mismatches that group's correct documents too. */
const MIN_LEARNABLE_GROUP_SIZE = 10;

/**
 * Returns the documents of `subset` that pass `filter`, by descending margin, with the mismatches of rare groups last.
 * Throws on a multi-label scheme.
 */
export async function listPredictions(
  view: CorpusView,
  grouping: GroupingRecord,
  { subset, includeNoise }: PredictionArgs,
  filter: Filter,
  { offset, length }: PageRange,
): Promise<RankedPageResult<Prediction>> {
  if (grouping.isMultiLabel) {
    throw createBadInputError(
      `Predictions need at most one label for each document, but ${quoteText(grouping.name)} is a multi-label scheme.`,
    );
  }
  const [groups, matching] = await Promise.all([getGroupIndex(view, grouping), getMatchingPositions(view, filter)]);
  const noiseIndex = groups.noise?.index;
  const groupSizes = groups.toGroupCounts(groups.codebook.sizes);
  const version = view.getVersion(filter.getDependencies([grouping.number], true));
  return (await getDocumentScores(view, grouping)).useInSteps(function* ({ ownGroups, bestGroups, margins }) {
    const isInSubset = (position: number): boolean => {
      if (ownGroups[position] === noiseIndex) return subset === 'UNASSIGNED' && includeNoise;
      return subset === 'UNASSIGNED' ? ownGroups[position] < 0 : ownGroups[position] >= 0 && margins[position] > 0;
    };
    const positions = (matching ?? createPositionRange(margins.length)).filter(
      (position) => bestGroups[position] >= 0 && isInSubset(position),
    );
    const isRare = (position: number): boolean =>
      subset === 'MISMATCHED' && groupSizes[ownGroups[position]] < MIN_LEARNABLE_GROUP_SIZE;
    const ids = new Int32Array(Math.min(positions.length, offset + length));
    const leading = yield* sortByMarginInSteps(
      positions.filter((position) => !isRare(position)),
      margins,
      'DESC',
      ids.length,
    );
    ids.set(leading);
    if (leading.length < ids.length)
      ids.set(
        yield* sortByMarginInSteps(positions.filter(isRare), margins, 'DESC', ids.length - leading.length),
        leading.length,
      );
    const items = Array.from(ids.subarray(offset), (position) => ({
      document: { view, position },
      group: ownGroups[position] < 0 ? null : toGroup(view, groups.at(ownGroups[position])),
      predictedGroup: toGroup(view, groups.at(bestGroups[position])),
      margin: margins[position],
    }));
    const totalCount = positions.length;
    return { items, countAll: () => totalCount, ranking: { ids, version } };
  });
}

/** Returns the `limit` documents of `group` that pass `filter` whose own score most exceeds that of any other group. */
export async function listRepresentativeDocuments(group: Group, filter: Filter, limit: number): Promise<Document[]> {
  const { view, grouping, index } = group;
  const [groups, members] = await Promise.all([getGroupIndex(view, grouping), getGroupPositions(group, filter)]);
  const noiseIndex = groups.noise?.index;
  const hasOtherGroup = groups.codes.some(
    (code, other) => other !== index && other !== noiseIndex && groups.codebook.sizes[code] > 0,
  );
  const positions = await (
    await getDocumentScores(view, grouping)
  ).useInSteps(function* ({ ownGroups, bestGroups, margins }) {
    const singleLabelMembers = members.filter((position) => ownGroups[position] === index);
    // The classifier has no score for the noise cluster.
    if (!hasOtherGroup || index === noiseIndex) return singleLabelMembers.slice(0, limit);
    return yield* sortByMarginInSteps(
      singleLabelMembers.filter((position) => bestGroups[position] >= 0),
      margins,
      'ASC',
      limit,
    );
  });
  return Array.from(positions, (position) => ({ view, position }));
}

/** Ties are in corpus order. */
function* sortByMarginInSteps(
  positions: Int32Array,
  margins: Float64Array,
  direction: 'ASC' | 'DESC',
  limit: number,
): Steps<Int32Array> {
  const top = new TopK(direction, limit, positions.length);
  yield* forEachRangeInSteps(positions.length, DOCUMENTS_PER_STEP, (start, end) => {
    for (const position of positions.subarray(start, end)) top.add(position, margins[position]);
  });
  return yield* top.getSortedIds((a, b) => a - b);
}

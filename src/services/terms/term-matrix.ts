// The document counts of many terms in every group.
import type { Steps } from '../../common/steps.ts';
import { enforceLimit } from '../../common/limits.ts';
import type { TermTable } from '../../metrics/terms/index.ts';
import { phrasePostings } from '../counts/phrases.ts';
import { resolveFilter, type DocumentFilter } from '../documents/document-filter.ts';
import { resolveGroupingArgument } from '../documents/metadata.ts';
import { getGroupSizes } from '../groupings/distribution.ts';
import { toGroup, type Group } from '../groupings/group.ts';
import { requireGroupingOrDefault } from '../groupings/grouping-lookup.ts';
import type { CorpusView } from '../runtime/corpus-view.ts';
import { resolveQueryTerms, restrictToTerm } from './query-terms.ts';
import { getTermScope } from './term-scope.ts';

interface TermMatrixArgs {
  readonly texts: readonly string[];
  readonly exact: boolean;
  readonly by?: string | null;
  readonly where?: DocumentFilter | null;
}

export interface TermMatrix {
  readonly texts: string[];
  readonly groups: Group[];
  readonly groupSizes: number[];
  readonly counts: number[][];
}

/** The response budget charges one value for this many numbers of a list. */
const CELLS_PER_VALUE = 4;
const ROWS_PER_STEP = 256;

export async function getTermMatrix(
  view: CorpusView,
  { texts, exact, by, where }: TermMatrixArgs,
): Promise<TermMatrix> {
  const grouping =
    by == null ? requireGroupingOrDefault(view.snapshot, 'by', by) : await resolveGroupingArgument(view, by);
  const filter = await resolveFilter(view, where);
  const [scope, sizes] = await Promise.all([
    getTermScope(view, grouping, filter),
    getGroupSizes(view, grouping, filter),
  ]);
  const groupIndexes = [...sizes.keys()].filter((index) => sizes[index] > 0);
  const cost = Math.ceil((texts.length * (groupIndexes.length + 1)) / CELLS_PER_VALUE);
  enforceLimit(view.limits, 'cost', cost, `The cost of ${texts.length} \`texts\` by ${groupIndexes.length} groups`);

  const terms = await resolveQueryTerms(view, texts, exact);
  const counts = texts.map(() => groupIndexes.map(() => 0));
  const columnByGroup = new Int32Array(sizes.length);
  groupIndexes.forEach((index, column) => (columnByGroup[index] = column));

  function* copyRowsInSteps({ byTerm }: TermTable): Steps<void> {
    for (const [row, term] of terms.entries()) {
      if (row % ROWS_PER_STEP === 0) yield;
      if (typeof term !== 'number') continue;
      for (let offset = byTerm.offsets[term]; offset < byTerm.offsets[term + 1]; offset++)
        counts[row][columnByGroup[byTerm.columns[offset]]] = byTerm.counts[offset];
    }
  }

  if (terms.some((term) => typeof term === 'number')) await scope.termTable.useInSteps(copyRowsInSteps);
  // One pass over the texts finds all phrases. The filters below read its results from the cache.
  await phrasePostings.getMany(
    view,
    terms.filter((term) => typeof term === 'object'),
  );
  for (const [row, term] of terms.entries()) {
    if (typeof term !== 'object') continue;
    const phraseCounts = await getGroupSizes(view, grouping, restrictToTerm(view, filter, term));
    counts[row] = groupIndexes.map((index) => phraseCounts[index]);
  }
  return {
    texts: [...texts],
    groups: groupIndexes.map((index) => toGroup(view, scope.groups!.at(index))),
    groupSizes: groupIndexes.map((index) => sizes[index]),
    counts,
  };
}

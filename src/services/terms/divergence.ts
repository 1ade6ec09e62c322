// Compares the vocabularies of two groups.
import pLimit from 'p-limit';
import { getCount, getRowColumns } from '../../collections/sparse-table.ts';
import { forEachRangeInSteps, type Steps } from '../../common/steps.ts';
import {
  listTopContributionsInSteps,
  pairVocabularies,
  type Contribution,
  type TermTable,
  type VocabularyPair,
} from '../../metrics/terms/index.ts';
import { Filter } from '../counts/filter.ts';
import { resolveGroupingArgument } from '../documents/metadata.ts';
import type { GroupInfo } from '../groupings/group-index.ts';
import { getGroupIndex, type Group } from '../groupings/group.ts';
import { memoizePerRequest, type CorpusView } from '../runtime/corpus-view.ts';
import { runSteps } from '../runtime/run-steps.ts';
import { runCooperatively } from '../runtime/scheduler.ts';
import { getTermScope } from './term-scope.ts';
import { loadSingleGroupOccurrences, occurrenceTables, tryReserveSingleRowCount } from './term-table.ts';
import { getVocabulary, type Vocabulary } from './vocabulary.ts';

export interface Divergence {
  readonly pair: VocabularyPair;
  readonly vocabulary: Vocabulary;
  readonly signal: AbortSignal;
}

interface DivergenceArgs {
  readonly to: string;
  readonly grouping?: string | null;
  readonly smoothing?: number | null;
}

interface GroupOccurrences {
  readonly terms: Int32Array;
  readonly counts: Float64Array;
}

const TERMS_PER_STEP = 1 << 15;

const getLimiter = memoizePerRequest(() => pLimit(1));

/** A request computes one divergence at a time, since each copies the rows of two groups. */
export async function getDivergence(group: Group, { to, grouping, smoothing }: DivergenceArgs): Promise<Divergence> {
  const { view } = group;
  const otherGrouping = grouping == null ? group.grouping : await resolveGroupingArgument(view, grouping);
  const { signal } = view;
  const otherGroups = await getGroupIndex(view, otherGrouping);
  const other = await runCooperatively(signal, () => otherGroups.get(to));
  return getLimiter(view)(async () => {
    const [p, q, vocabulary] = await Promise.all([
      getGroupOccurrences(view, group),
      getGroupOccurrences(view, other),
      getVocabulary(view),
    ]);
    return { pair: await runCooperatively(signal, () => pairVocabularies(p, q, { smoothing })), vocabulary, signal };
  });
}

export async function listContributions(
  { pair, vocabulary: { terms }, signal }: Divergence,
  limit: number,
): Promise<(Contribution & { text: string })[]> {
  const contributions = await runSteps(
    signal,
    listTopContributionsInSteps(pair, (a, b) => terms.compare(a, b), limit),
  );
  return contributions.map((contribution) => ({ ...contribution, text: terms.at(contribution.term) }));
}

async function getGroupOccurrences(view: CorpusView, { grouping, code, index }: GroupInfo): Promise<GroupOccurrences> {
  const scope = await getTermScope(view, grouping, Filter.NONE);
  if (!scope.occurrenceTable.isActive && tryReserveSingleRowCount(view, scope, occurrenceTables, code)) {
    return loadSingleGroupOccurrences(view, scope, code);
  }
  return scope.occurrenceTable.useInSteps((table) => extractOccurrencesInSteps(table, index));
}

function* extractOccurrencesInSteps({ byGroup, occurrences }: TermTable, groupIndex: number): Steps<GroupOccurrences> {
  const terms = getRowColumns(byGroup, groupIndex).slice();
  const counts = new Float64Array(terms.length);
  yield* forEachRangeInSteps(terms.length, TERMS_PER_STEP, (start, end) => {
    for (let index = start; index < end; index++)
      counts[index] = getCount(occurrences!.byTerm, terms[index], groupIndex);
  });
  return { terms, counts };
}

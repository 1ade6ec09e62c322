// The documents that a comparison includes, and the policies that apply to them.
import type { NoisePolicy } from '../../metrics/agreement/index.ts';
import type { GroupingRecord } from '../../store/catalog.ts';
import type { Condition, Filter } from '../counts/filter.ts';
import { resolveFilter, type DocumentFilter } from '../documents/document-filter.ts';
import { resolveGroupingArgument } from '../documents/metadata.ts';
import { getGroupIndex } from '../groupings/group.ts';
import { requireGroupingOrDefault } from '../groupings/grouping-lookup.ts';
import type { CorpusView } from '../runtime/corpus-view.ts';

type MultiLabelPolicy = 'REFUSE' | 'EXCLUDE';

export interface ComparisonScopeInput {
  readonly where?: DocumentFilter | null;
  readonly noise: NoisePolicy;
  readonly multiLabel?: MultiLabelPolicy;
}

export interface ComparisonScope {
  /** The request's filter. Coverage and the noise ratio are relative to the documents that pass it. */
  readonly where: Filter;
  /** The documents to score: `where`, restricted by `commonDocuments`. */
  readonly scored: Filter;
  readonly noise: NoisePolicy;
  readonly multiLabel: MultiLabelPolicy;
}

export async function resolveComparisonScope(
  view: CorpusView,
  { where, noise, multiLabel }: ComparisonScopeInput,
): Promise<ComparisonScope> {
  const filter = await resolveFilter(view, where);
  return { where: filter, scored: filter, noise, multiLabel: multiLabel ?? 'REFUSE' };
}

/** Returns the grouping that `against` names, or the default scheme. Throws if there is no such grouping. */
export async function resolveReference(view: CorpusView, against: string | null | undefined): Promise<GroupingRecord> {
  return against == null
    ? requireGroupingOrDefault(view.snapshot, 'against', against)
    : resolveGroupingArgument(view, against);
}

/** Restricts `scope.scored` to the documents that each of `runs` has in a group, other than excluded noise. */
export async function restrictToCommonDocuments(
  view: CorpusView,
  runs: readonly GroupingRecord[],
  scope: ComparisonScope,
): Promise<ComparisonScope> {
  const conditions: Condition[] = [];
  for (const run of runs) {
    conditions.push({ kind: 'in', grouping: run.number }, ...(await getNoiseConditions(view, run, scope)));
  }
  return { ...scope, scored: scope.where.and(view.snapshot, conditions) };
}

/** Returns the condition that excludes the noise of `run`, if it has any and the policy is `EXCLUDE`. */
export async function getNoiseConditions(
  view: CorpusView,
  run: GroupingRecord,
  { noise }: ComparisonScope,
): Promise<Condition[]> {
  const noiseGroup = noise === 'EXCLUDE' ? (await getGroupIndex(view, run)).noise : undefined;
  return noiseGroup ? [{ kind: 'notIn', grouping: run.number, groups: [noiseGroup.code] }] : [];
}

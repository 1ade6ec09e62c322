// Validates a `where` argument, and resolves the names in it.
import type { PositionList } from '../../collections/position-list.ts';
import { Filter, filterPositions, type Condition } from '../counts/filter.ts';
import { getGroupIndex } from '../groupings/group.ts';
import { memoizePerRequest, type CorpusView } from '../runtime/corpus-view.ts';
import { resolveQueryTerms, toTermCondition } from '../terms/query-terms.ts';
import { checkThreshold, duplicateSets } from './duplicate-sets.ts';
import { requirePositions } from './keys.ts';
import { resolveGroupingArgument, resolveMetadataCondition, type MetadataCondition } from './metadata.ts';

type OptionalList<T> = readonly T[] | null;

interface GroupSelector {
  readonly grouping: string;
  readonly groups?: OptionalList<string>;
}

export interface DocumentFilter {
  readonly inGroups?: OptionalList<GroupSelector>;
  readonly notInGroups?: OptionalList<GroupSelector>;
  readonly containing?: OptionalList<string>;
  readonly containingAny?: OptionalList<string>;
  readonly notContaining?: OptionalList<string>;
  readonly exact?: boolean | null;
  readonly keys?: OptionalList<string>;
  readonly metadata?: OptionalList<MetadataCondition>;
  readonly deduplicate?: number | null;
}

const MATCH_NOTHING: Condition = { kind: 'positions', positions: [] };

/** Memoized by the identity of `where`, which all nodes of one field share. */
export const resolveFilter = memoizePerRequest(async (view, where: DocumentFilter | null | undefined) =>
  where ? Filter.NONE.and(view.snapshot, await resolveConditions(view, where)) : Filter.NONE,
);

/** Like `getFilterPositionsOrAll`, but evaluates `filter` once for the request if the result fits in working memory. */
export async function getMatchingPositions(view: CorpusView, filter: Filter): Promise<PositionList | undefined> {
  return filter.conditions.length === 0 ? undefined : filterPositions.open(view, filter).use((positions) => positions);
}

async function resolveConditions(view: CorpusView, where: DocumentFilter): Promise<Condition[]> {
  const { inGroups, notInGroups, containing, containingAny, notContaining, keys, metadata } = where;
  const conditions: Condition[] = [];
  for (const selector of inGroups ?? []) conditions.push({ kind: 'in', ...(await resolveSelector(view, selector)) });
  for (const selector of notInGroups ?? [])
    conditions.push({ kind: 'notIn', ...(await resolveSelector(view, selector)) });
  const resolveTerms = async (texts: readonly string[]) =>
    (await resolveQueryTerms(view, texts, where.exact)).filter((term) => term !== undefined);
  if (containing) {
    const terms = await resolveTerms(containing);
    const isPossible = terms.length === containing.length;
    conditions.push(isPossible ? { kind: 'terms', match: 'all', ...toTermCondition(terms) } : MATCH_NOTHING);
  }
  if (containingAny) {
    const terms = await resolveTerms(containingAny);
    conditions.push(terms.length > 0 ? { kind: 'terms', match: 'any', ...toTermCondition(terms) } : MATCH_NOTHING);
  }
  if (notContaining) {
    const terms = await resolveTerms(notContaining);
    if (terms.length > 0) conditions.push({ kind: 'notTerms', ...toTermCondition(terms) });
  }
  if (keys) {
    const positions = await requirePositions(view, [...new Set(keys)]);
    conditions.push({ kind: 'positions', positions: Array.from(positions.sort()) });
  }
  if (metadata) {
    const tests = await Promise.all(metadata.map((condition) => resolveMetadataCondition(view, condition)));
    conditions.push({ kind: 'metadata', tests });
  }
  if (where.deduplicate != null) {
    checkThreshold('deduplicate', where.deduplicate);
    // The join reserves its working memory here, because the counts that evaluate the filter do not.
    await duplicateSets.get(view, where.deduplicate);
    conditions.push({ kind: 'notRedundant', threshold: where.deduplicate });
  }
  return [inGroups, containing, metadata].some((list) => list?.length === 0) ? [MATCH_NOTHING] : conditions;
}

async function resolveSelector(
  view: CorpusView,
  selector: GroupSelector,
): Promise<{ grouping: number; groups?: number[] }> {
  const grouping = await resolveGroupingArgument(view, selector.grouping);
  if (!selector.groups) return { grouping: grouping.number };
  const groups = await getGroupIndex(view, grouping);
  return { grouping: grouping.number, groups: selector.groups.map((name) => groups.get(name).code) };
}

// The documents that a term statistic is computed from.
import { createBadInputError, quoteText } from '../../common/errors.ts';
import { computeStableSum } from '../../metrics/entropy.ts';
import type { TermTable } from '../../metrics/terms/index.ts';
import type { GroupingRecord } from '../../store/catalog.ts';
import { Filter } from '../counts/filter.ts';
import { getDocumentCounts } from '../counts/tables.ts';
import { resolveFilter, type DocumentFilter } from '../documents/document-filter.ts';
import { resolveGroupingArgument } from '../documents/metadata.ts';
import { getGroupSizes } from '../groupings/distribution.ts';
import { getGroupIndex } from '../groupings/group.ts';
import { findDefaultScheme } from '../groupings/grouping-lookup.ts';
import { memoizePerRequest, type CorpusView } from '../runtime/corpus-view.ts';
import type { TableHandle } from '../runtime/table-handle.ts';
import { createTermTableSpec, occurrenceTables, termTables, type TermTableSpec } from './term-table.ts';
import { getVocabulary, type Vocabulary } from './vocabulary.ts';

export interface TermScopeArgs {
  readonly by?: string | null;
  readonly where?: DocumentFilter | null;
  readonly ungrouped?: boolean | null;
}

export interface TermScope extends TermTableSpec {
  readonly view: CorpusView;
  readonly vocabulary: Vocabulary;
  /** The document counts of every term. */
  readonly termTable: TableHandle<TermTable>;
  /** The same with occurrences, which are counted only for the metrics that need them. */
  readonly occurrenceTable: TableHandle<TermTable>;
}

/** Without `by`, the grouping is the default scheme, unless fewer than two of its labels pass `where`. */
export async function resolveTermScope(view: CorpusView, { by, where, ungrouped }: TermScopeArgs): Promise<TermScope> {
  if (ungrouped && by != null) {
    throw createBadInputError(`Expected \`by\` or \`ungrouped: true\`, but got both (\`by\` is ${quoteText(by)}).`);
  }
  const grouping = by == null ? undefined : await resolveGroupingArgument(view, by);
  const filter = await resolveFilter(view, where);
  return getTermScope(
    view,
    grouping ?? (ungrouped ? undefined : await findInformativeDefaultScheme(view, filter)),
    filter,
  );
}

export const getTermScope = memoizePerRequest(
  async (view, grouping: GroupingRecord | undefined, filter: Filter): Promise<TermScope> => {
    const spec = createTermTableSpec(view, grouping && (await getGroupIndex(view, grouping)), filter);
    const [termTable, occurrenceTable] = [termTables.open(view, spec), occurrenceTables.open(view, spec)];
    return { ...spec, view, vocabulary: await getVocabulary(view), termTable, occurrenceTable };
  },
  (_, grouping, filter) => `${grouping?.number}/${filter.key}`,
);

/** Returns the default scheme if the documents that pass `filter` have at least two of its labels. */
export async function findInformativeDefaultScheme(
  view: CorpusView,
  filter: Filter,
): Promise<GroupingRecord | undefined> {
  const scheme = findDefaultScheme(view.snapshot);
  if (!scheme || scheme.groupCount < 2) return undefined;
  if (filter === Filter.NONE) return scheme;
  return (await getGroupSizes(view, scheme, filter)).filter((size) => size > 0).length >= 2 ? scheme : undefined;
}

/** Returns the filter that exactly the documents in scope pass. */
export function getScopeFilter({ view, groups, filter }: TermScope): Filter {
  return filter.and(view.snapshot, groups ? [{ kind: 'in', grouping: groups.grouping.number }] : []);
}

export async function countScopeDocuments({ view, groups, filter }: TermScope): Promise<number> {
  return computeStableSum(await getDocumentCounts(view, groups?.grouping, filter));
}

/** Counts the documents that pass the scope's filter but have no group. */
export async function countExcludedDocuments(scope: TermScope): Promise<number> {
  const matchingCount = computeStableSum(await getDocumentCounts(scope.view, undefined, scope.filter));
  return matchingCount - (await countScopeDocuments(scope));
}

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
import type { GroupIndex } from '../groupings/group-index.ts';
import { getGroupIndex } from '../groupings/group.ts';
import { findDefaultScheme } from '../groupings/grouping-lookup.ts';
import { CACHE_KEYS } from '../runtime/cache-keys.ts';
import { createRequestMemo, type CorpusView } from '../runtime/corpus-view.ts';
import { TableHandle } from '../runtime/table-handle.ts';
import {
  createTermTableSpec,
  estimateTermTableBytes,
  loadOccurrenceTable,
  loadTermTable,
  type TermTableSpec,
} from './term-table.ts';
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

const memoizeScope = createRequestMemo<Promise<TermScope>>();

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

export function getTermScope(
  view: CorpusView,
  grouping: GroupingRecord | undefined,
  filter: Filter,
): Promise<TermScope> {
  return memoizeScope(view, `${grouping?.number}/${filter.key}`, async () =>
    createTermScope(view, grouping && (await getGroupIndex(view, grouping)), filter, await getVocabulary(view)),
  );
}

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

function createTermScope(
  view: CorpusView,
  groups: GroupIndex | undefined,
  filter: Filter,
  vocabulary: Vocabulary,
): TermScope {
  const spec = createTermTableSpec(view, groups, filter);
  const createHandle = (
    name: 'termTable' | 'occurrenceTable',
    loadTable: typeof loadTermTable,
  ): TableHandle<TermTable> => {
    const key = CACHE_KEYS[name](spec.key);
    return new TableHandle(view, {
      id: key.id,
      estimatedBytes: estimateTermTableBytes(view, spec),
      getByteSize: key.type.getByteSize,
      findCached: () => view.findCachedValue(key, spec.version),
      load: (reader) => loadTable(reader, spec),
    });
  };
  return {
    ...spec,
    view,
    vocabulary,
    termTable: createHandle('termTable', loadTermTable),
    occurrenceTable: createHandle('occurrenceTable', loadOccurrenceTable),
  };
}

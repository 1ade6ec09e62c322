// Decides whether a query must wait for the re-indexing of a corpus that an older analyzer version indexed.
import { Kind, type GraphQLResolveInfo, type SelectionNode } from 'graphql';
import type { CorpusView } from '../services/runtime/corpus-view.ts';
import type { RequestContext } from '../services/runtime/request-context.ts';
import { isIndexOutdated, upgradeIndex } from '../services/writes/index-upgrade.ts';

/** The fields that list corpora and their groupings. None reads terms, on whichever type it is selected. */
const CATALOG_FIELDS: ReadonlySet<string> = new Set([
  '__typename',
  'id',
  'name',
  'description',
  'createdAt',
  'documentCount',
  'groupCount',
  'groupings',
  'labelScheme',
  'labelSchemes',
  'runs',
  'nodes',
  'edges',
  'node',
  'cursor',
  'totalCount',
  'pageInfo',
  'hasNextPage',
  'hasPreviousPage',
  'startCursor',
  'endCursor',
]);

/** Returns `view`, or a view with a current index if the field being resolved may read terms. */
export async function ensureCurrentIndex(
  request: RequestContext,
  view: CorpusView | undefined,
  info: GraphQLResolveInfo,
): Promise<CorpusView | undefined> {
  return view && isIndexOutdated(view.corpus) && mayReadTerms(info) ? upgradeIndex(request, view) : view;
}

function mayReadTerms({ fieldNodes, fragments }: GraphQLResolveInfo): boolean {
  // A set is iterated in insertion order, including later additions, and visits each fragment's selections once.
  const selections = new Set<SelectionNode>(fieldNodes.flatMap(({ selectionSet }) => selectionSet?.selections ?? []));
  for (const selection of selections) {
    if (selection.kind === Kind.FIELD && !CATALOG_FIELDS.has(selection.name.value)) return true;
    const { selectionSet } = selection.kind === Kind.FRAGMENT_SPREAD ? fragments[selection.name.value] : selection;
    for (const child of selectionSet?.selections ?? []) selections.add(child);
  }
  return false;
}

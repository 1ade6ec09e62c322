// A term in one scope, and its associations with the groups.
import { selectRowsInSteps, transposeInSteps } from '../../collections/sparse-operations.ts';
import { getRowColumns, getRowCounts } from '../../collections/sparse-table.ts';
import { createBadInputError, quoteText } from '../../common/errors.ts';
import { runToCompletion, type Steps } from '../../common/steps.ts';
import { formatCount } from '../../common/text-format.ts';
import {
  createQValueFunctionInSteps,
  getAssociation,
  listAssociations,
  type Association as AssociationCells,
  type TermTable,
} from '../../metrics/terms/index.ts';
import { Filter, getFilterPositions } from '../counts/filter.ts';
import { getTermCounts } from '../counts/tables.ts';
import type { Distribution } from '../groupings/distribution.ts';
import { memoizePerRequest, type CorpusView } from '../runtime/corpus-view.ts';
import { getTermText, resolveQueryTerms, restrictToTerm, type TermRef } from './query-terms.ts';
import { countExcludedDocuments, resolveTermScope, type TermScope, type TermScopeArgs } from './term-scope.ts';
import { loadSingleTermTable, termTables, tryReserveSingleRowCount } from './term-table.ts';

/** A term or a phrase that some document in scope contains. */
export interface Term {
  readonly scope: TermScope;
  /** The id of a stored term is also its row in the scope's complete tables. */
  readonly ref: TermRef;
  /** Contains the term's counts at `row`, and perhaps no other term's. */
  readonly table: TermTable;
  readonly row: number;
}

export interface Association {
  readonly term: Term;
  /** Its `term` is the row of `term.table`. */
  readonly cells: AssociationCells;
}

const getQValueFunction = memoizePerRequest(
  (_, { termTable }: TermScope, group: number) =>
    termTable.useInSteps((table) => createQValueFunctionInSteps(table, group)),
  (_, { key }, group) => `${key}/${group}`,
);

/** Creates the terms for `ids`. Unless `table` is retained, their rows are copied so that it can be freed. */
export function* createTermsInSteps(
  scope: TermScope,
  table: TermTable,
  isRetained: boolean,
  ids: Int32Array,
): Steps<Term[]> {
  if (isRetained) return [...ids].map((id) => ({ scope, ref: id, table, row: id }));
  const byTerm = yield* selectRowsInSteps(table.byTerm, ids);
  const subtable: TermTable = {
    ...table,
    byTerm,
    byGroup: yield* transposeInSteps(byTerm),
    documentFrequencies: Float64Array.from(ids, (id) => table.documentFrequencies[id]),
    labelFrequencies: Float64Array.from(ids, (id) => table.labelFrequencies[id]),
    occurrences: undefined,
  };
  return Array.from(ids, (id, row) => ({ scope, ref: id, table: subtable, row }));
}

/** Returns null if no document in scope contains the term. Throws if only the default scheme is the reason. */
export async function findTermInScope(
  view: CorpusView,
  args: TermScopeArgs & { text: string; exact: boolean },
): Promise<Term | null> {
  const scope = await resolveTermScope(view, args);
  const [ref] = await resolveQueryTerms(view, [args.text], args.exact);
  if (ref === undefined) return null;
  const term =
    typeof ref !== 'number' || (!scope.termTable.isActive && tryReserveSingleRowCount(view, scope, termTables, ref))
      ? { scope, ref, table: await loadSingleTermTable(view, scope, ref), row: 0 }
      : await scope.termTable.use(
          (table, isRetained) => runToCompletion(createTermsInSteps(scope, table, isRetained, Int32Array.of(ref)))[0],
        );
  if (term.table.documentFrequencies[term.row] > 0) return term;
  if (args.by == null && scope.groups) await rejectExcludedTerm(scope, ref);
  return null;
}

/** Counts the terms that some document of the corpus contains. */
export async function getTermCount(view: CorpusView): Promise<number> {
  if (!view.corpus.hasUnusedTerms) return view.corpus.vocabularySize;
  return (await getTermCounts(view, undefined, 'documents', Filter.NONE)).columns.length;
}

export function createAssociation(term: Term, groupIndex: number): Association {
  return { term, cells: getAssociation(term.table, term.row, groupIndex) };
}

/** Returns null if the scope is ungrouped, or the group has no document in it. */
export function findAssociation(term: Term, groupName: string): Association | null {
  const group = term.scope.groups?.get(groupName);
  return group && term.table.groupSizes[group.index] > 0 ? createAssociation(term, group.index) : null;
}

export function listTopAssociations(term: Term, limit: number): Association[] {
  return listAssociations(term.table, term.row, limit).map((cells) => ({ term, cells }));
}

export async function getQValue({ term: { scope, ref }, cells }: Association): Promise<number> {
  if (typeof ref !== 'number')
    return (await scope.termTable.useInSteps((table) => createQValueFunctionInSteps(table, cells.group, cells)))(cells);
  return (await getQValueFunction(scope.view, scope, cells.group))(cells);
}

/** Returns null if the scope is ungrouped. */
export function getTermDistribution({ scope: { view, groups }, table, row }: Term): Distribution | null {
  if (!groups) return null;
  const [indexes, counts] = [getRowColumns(table.byTerm, row), getRowCounts(table.byTerm, row)];
  return { view, groups, indexes, counts, documentCount: table.documentFrequencies[row] };
}

/** A null result would read as "no document contains the term", although unlabelled ones do. */
async function rejectExcludedTerm(scope: TermScope, ref: TermRef): Promise<void> {
  const { view, filter, groups, vocabulary } = scope;
  const excludedCount = await countExcludedDocuments(scope);
  if (excludedCount === 0) return;
  const { length } = await getFilterPositions(view, restrictToTerm(view, filter, ref));
  if (length === 0) return;
  throw createBadInputError(
    `The term ${quoteText(getTermText(vocabulary, ref))} occurs in ${formatCount(length, 'document')}, but only outside the scope: ` +
      `it excludes the ${formatCount(excludedCount, 'document')} without a label in the default scheme ${quoteText(groups!.grouping.name)}. ` +
      'Pass `ungrouped: true` to include them.',
  );
}

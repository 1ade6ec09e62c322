// Ranks the terms that co-occur with a term.
import pLimit from 'p-limit';
import { getColumnTotals } from '../../collections/sparse-table.ts';
import { rankRelatedTermsInSteps, type RelatedTerm as RelatedTermScores } from '../../metrics/terms/index.ts';
import { getTermCounts } from '../counts/tables.ts';
import { memoizePerRequest } from '../runtime/corpus-view.ts';
import { restrictToTerm } from './query-terms.ts';
import { resolveTermFilter, type TermFilter } from './term-filter.ts';
import { getScopeFilter } from './term-scope.ts';
import { createTermsInSteps, type Term } from './term.ts';

export interface RelatedTerm extends Omit<RelatedTermScores, 'term'> {
  readonly term: Term;
}

/** Bounds the rows of co-occurrences that one request has in memory. */
const MAX_CONCURRENT_COUNTS = 2;

const getLimiter = memoizePerRequest(() => pLimit(MAX_CONCURRENT_COUNTS));

export async function listRelatedTerms(
  { scope, ref, table: ownTable, row }: Term,
  filter: TermFilter | null | undefined,
  limit: number,
): Promise<RelatedTerm[]> {
  const { view } = scope;
  const selectTerms = await resolveTermFilter(view, filter);
  const containingTerm = restrictToTerm(view, getScopeFilter(scope), ref);
  const subject = { id: typeof ref === 'number' ? ref : undefined, frequency: ownTable.documentFrequencies[row] };
  return getLimiter(view)(async () => {
    const cooccurrences = await getTermCounts(view, undefined, 'documents', containingTerm);
    return scope.termTable.useInSteps(function* (table, isRetained) {
      const related = yield* rankRelatedTermsInSteps(table, subject, getColumnTotals(cooccurrences), {
        ...selectTerms(table),
        limit,
      });
      const terms = yield* createTermsInSteps(
        scope,
        table,
        isRetained,
        Int32Array.from(related, ({ term }) => term),
      );
      return related.map((scores, index) => ({ ...scores, term: terms[index] }));
    });
  });
}

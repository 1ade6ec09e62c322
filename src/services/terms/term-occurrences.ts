// The occurrences of a term or a phrase, for the metrics that read more than document counts.
import { transposeTable } from '../../collections/sparse-operations.ts';
import { computeStableSum } from '../../metrics/entropy.ts';
import { withOccurrences, type TermTable } from '../../metrics/terms/index.ts';
import { phrasePostings, type PhraseSpec } from '../counts/phrases.ts';
import { getDocumentCounts } from '../counts/tables.ts';
import { memoizePerRequest } from '../runtime/corpus-view.ts';
import type { TermScope } from './term-scope.ts';
import { toSingleTermCounts } from './term-table.ts';
import type { Term } from './term.ts';

/** Returns a phrase's occurrences by code. SQL counts documents, once for each binary digit of their occurrences. */
const countPhraseOccurrences = memoizePerRequest(
  async (view, { groups, filter }: TermScope, phrase: PhraseSpec): Promise<Float64Array> => {
    const { positions, counts } = await phrasePostings.get(view, phrase);
    const totals = new Float64Array(groups?.grouping.codeCount ?? 2);
    const usedBits = counts.reduce((bits, count) => bits | count, 0);
    for (let bit = 1; bit <= usedBits; bit *= 2) {
      const selected = Array.from(positions.filter((_, index) => counts[index] & bit));
      const bitFilter = filter.and(view.snapshot, [{ kind: 'positions', positions: selected }]);
      const documentCounts = await getDocumentCounts(view, groups?.grouping, bitFilter);
      for (let code = 0; code < documentCounts.length; code++) totals[code] += bit * documentCounts[code];
    }
    return totals;
  },
  (_, { key }, { text }) => `${key}/${text}`,
);

export async function getOccurrenceCount({ scope, ref }: Term): Promise<number> {
  if (typeof ref !== 'number') return computeStableSum(await countPhraseOccurrences(scope.view, scope, ref));
  return scope.occurrenceTable.use(({ occurrences }) => occurrences!.termTotals[ref]);
}

/** Calls `callback` with a table that has the occurrences of `term` at `row`, and the totals of the vocabulary. */
export async function useOccurrences<Result>(
  { scope, ref, table }: Term,
  callback: (table: TermTable, row: number) => Result,
): Promise<Result> {
  if (typeof ref === 'number') return scope.occurrenceTable.use((complete) => callback(complete, ref));
  const { byGroup, termTotals } = toSingleTermCounts(scope, await countPhraseOccurrences(scope.view, scope, ref));
  return scope.occurrenceTable.use(({ occurrences }) =>
    callback(withOccurrences(table, { ...occurrences!, byTerm: transposeTable(byGroup), termTotals }), 0),
  );
}

// Lists the documents that contain a term.
import type DataLoader from 'dataloader';
import { intersectPositions, type PositionList } from '../../collections/position-list.ts';
import { getRowColumns } from '../../collections/sparse-table.ts';
import type { Filter } from '../counts/filter.ts';
import { phrasePostings } from '../counts/phrases.ts';
import { getPositionsByTerm } from '../counts/tables.ts';
import { getMatchingPositions } from '../documents/document-filter.ts';
import { createBatchLoader } from '../runtime/batch-loader.ts';
import { memoizePerRequest, type CorpusView } from '../runtime/corpus-view.ts';
import { runCooperatively } from '../runtime/scheduler.ts';
import { getScopeFilter } from './term-scope.ts';
import type { Term } from './term.ts';

const getPostingLoader = memoizePerRequest(createPostingLoader);

/** Returns the documents in the term's scope that contain it and pass `filter`. */
export async function getTermPositions({ scope, ref }: Term, filter: Filter): Promise<PositionList> {
  const { view } = scope;
  const [positions, inScope, matching] = await Promise.all([
    typeof ref === 'number'
      ? getPostingLoader(view).load(ref)
      : phrasePostings.get(view, ref).then((postings) => postings.positions),
    getMatchingPositions(view, getScopeFilter(scope)),
    getMatchingPositions(view, filter),
  ]);
  return runCooperatively(view.signal, () => intersectPositions(intersectPositions(positions, inScope), matching));
}

/** Reads the postings of all terms of a page in one scan. */
function createPostingLoader(view: CorpusView): DataLoader<number, PositionList> {
  const loadPostings = async (terms: readonly number[]): Promise<PositionList[]> => {
    const table = await getPositionsByTerm(view, terms);
    return terms.map((_, row) => getRowColumns(table, row));
  };
  return createBatchLoader(loadPostings);
}

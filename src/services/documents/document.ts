// A document is identified by its position. Its columns and groups are loaded on demand, in batches.
import type DataLoader from 'dataloader';
import { findLowerBound } from '../../collections/sparse-table.ts';
import { enforceLimit } from '../../common/limits.ts';
import { BLOCKS_PER_STATEMENT, readCodeBlocks, type BlockAddress } from '../../store/assignments.ts';
import type { GroupingRecord } from '../../store/catalog.ts';
import { readDocuments, type DocumentColumn, type DocumentRecord } from '../../store/documents.ts';
import { BLOCK_SIZE, getBlockIndex } from '../../store/scan-batches.ts';
import { Filter, getFilterPositions } from '../counts/filter.ts';
import { getGroupIndex, toGroup, type Group } from '../groupings/group.ts';
import { createBatchLoader } from '../runtime/batch-loader.ts';
import { memoizePerRequest, type CorpusView } from '../runtime/corpus-view.ts';
import { runSteps } from '../runtime/run-steps.ts';
import { getAnalyzer } from '../terms/analyzer.ts';
import { findPositions } from './keys.ts';

export interface Document {
  readonly view: CorpusView;
  readonly position: number;
  /** Set if the document was found by its key. */
  readonly key?: string;
}

type ColumnLoaders = { [Column in DocumentColumn]: DataLoader<number, DocumentRecord[Column]> };

const getPositionLoader = memoizePerRequest((view) =>
  createBatchLoader((keys: readonly string[]) => findPositions(view, keys).then(Array.from<number>)),
);
const getColumnLoaders = memoizePerRequest((view): ColumnLoaders => ({
  key: createColumnLoader(view, 'key'),
  text: createColumnLoader(view, 'text'),
  metadata: createColumnLoader(view, 'metadata'),
}));
const getCodeLoader = memoizePerRequest((view) =>
  createBatchLoader((addresses: readonly BlockAddress[]) => readCodeBlocks(view.store, addresses), {
    maxBatchSize: BLOCKS_PER_STATEMENT,
    cacheKeyFn: (address) => `${address.grouping}/${address.block}`,
  }),
);

export async function findDocument(view: CorpusView, key: string): Promise<Document | undefined> {
  const position = await getPositionLoader(view).load(key);
  return position < 0 ? undefined : { view, position, key };
}

export async function findDocumentAtPosition(view: CorpusView, position: number): Promise<Document | undefined> {
  const positions = await getFilterPositions(view, Filter.NONE);
  return positions[findLowerBound(positions, position)] === position ? { view, position } : undefined;
}

export function loadColumn<Column extends DocumentColumn>(
  { view, position }: Document,
  column: Column,
): Promise<DocumentRecord[Column]> {
  return getColumnLoaders(view)[column].load(position);
}

export async function loadTokens(document: Document): Promise<string[]> {
  const text = await loadColumn(document, 'text');
  return runSteps(document.view.signal, getAnalyzer(document.view).analyzeInSteps(text));
}

export async function loadDocumentGroups({ view, position }: Document, grouping: GroupingRecord): Promise<Group[]> {
  const [codes, groups] = await Promise.all([
    getCodeLoader(view).load({ grouping: grouping.number, block: getBlockIndex(position) }),
    getGroupIndex(view, grouping),
  ]);
  return groups.getGroupIndexes(codes[position % BLOCK_SIZE]).map((index) => toGroup(view, groups.at(index)));
}

/** Only keys are cached: a request that shows snippets must not retain every text. */
function createColumnLoader<Column extends DocumentColumn>(
  view: CorpusView,
  column: Column,
): DataLoader<number, DocumentRecord[Column]> {
  const loadValues = async (positions: readonly number[]): Promise<DocumentRecord[Column][]> => {
    const valuesByPosition = new Map<number, DocumentRecord[Column]>();
    let characterCount = 0;
    for await (const rows of readDocuments(view.store, [column], Int32Array.from(new Set(positions)).sort())) {
      for (const row of rows) {
        const value = row[column];
        valuesByPosition.set(row.position, value);
        characterCount += typeof value === 'string' ? value.length : JSON.stringify(value).length;
      }
      enforceLimit(
        view.limits,
        'responseCharacters',
        characterCount,
        `The number of characters of document ${column} to load`,
      );
    }
    return positions.map((position) => valuesByPosition.get(position)!);
  };
  return createBatchLoader(loadValues, { cache: column === 'key' });
}

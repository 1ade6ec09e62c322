// The count matrices. Their rows are codes rather than groups, so they stay valid when a group is renamed.
import { hash } from 'node:crypto';
import { addTablesInSteps, transposeInSteps } from '../../collections/sparse-operations.ts';
import { getRowTotals, type SparseTable } from '../../collections/sparse-table.ts';
import { ALL_DOCUMENTS, type GroupingRecord } from '../../store/catalog.ts';
import type { GroupingShape, TermCountSpec } from '../../store/counting/count-engine.ts';
import { loadCodebook } from '../groupings/load-codebook.ts';
import type { CorpusReader } from '../runtime/corpus-reader.ts';
import { runSteps } from '../runtime/run-steps.ts';
import { getCountTable, type CountTableSpec } from './count-table.ts';
import { Filter } from './filter.ts';
import { splitRecords } from './joint-counts.ts';
import { countLabelTerms } from './label-counts.ts';

const ALL_DOCUMENTS_SHAPE: GroupingShape = { number: ALL_DOCUMENTS, codeCount: 2 };

/**
 * Returns codes × terms. Without a grouping, every document has code 1. In a multi-label scheme, the row of a label
 * includes the sets that contain it, the row of a set is empty, and `TOTAL_ROW` counts each document once.
 */
export function getTermCounts(
  reader: CorpusReader,
  grouping: GroupingRecord | undefined,
  measure: TermCountSpec['measure'],
  filter: Filter,
): Promise<SparseTable> {
  const { number, codeCount } = grouping ?? ALL_DOCUMENTS_SHAPE;
  const shape = { rowCount: codeCount, columnCount: reader.corpus.vocabularySize };
  return getCountTable(reader, filter, {
    ...shape,
    key: `${grouping?.isMultiLabel ? 'label-terms' : 'terms'}/${reader.corpus.indexRevision}/${number}/${measure}`,
    groupings: [number],
    readsVectors: true,
    isLongLived: !grouping?.run,
    readsCodebook: grouping?.isMultiLabel,
    countCells: (shared, store, within) =>
      grouping?.isMultiLabel
        ? countLabelTerms(shared, store, { grouping, measure }, shape, within)
        : shared.countEngine.countTerms(store, { grouping: number, measure }, within),
  });
}

/** Like `getTermCounts`, with every occurrence counted. */
export async function getOccurrenceCounts(
  reader: CorpusReader,
  grouping: GroupingRecord | undefined,
  filter: Filter,
): Promise<SparseTable> {
  const [documents, repeats] = await Promise.all([
    getTermCounts(reader, grouping, 'documents', filter),
    getTermCounts(reader, grouping, 'repeats', filter),
  ]);
  return runSteps(reader.signal, addTablesInSteps(documents, repeats));
}

/** Returns the codes of `rows` × those of `columns`. Both orders share one count. */
export async function getContingencyCounts(
  reader: CorpusReader,
  rows: GroupingRecord,
  columns: GroupingRecord,
  filter: Filter,
): Promise<SparseTable> {
  if (rows.number <= columns.number) return getCountTable(reader, filter, createCodeTableSpec(rows, columns));
  return runSteps(reader.signal, transposeInSteps(await getContingencyCounts(reader, columns, rows, filter)));
}

/** Returns the number of documents with each code. Without a grouping, every document has code 1. */
export async function getDocumentCounts(
  reader: CorpusReader,
  grouping: GroupingRecord | undefined,
  filter: Filter,
): Promise<ArrayLike<number>> {
  if (filter === Filter.NONE) {
    return grouping ? (await loadCodebook(reader, grouping)).sizes : [0, reader.corpus.documentCount];
  }
  return getRowTotals(await getCountTable(reader, filter, createCodeTableSpec(grouping ?? ALL_DOCUMENTS_SHAPE)));
}

/** Returns codes × positions. */
export function getPositionsByCode(reader: CorpusReader, grouping: GroupingRecord): Promise<SparseTable> {
  return getCountTable(reader, Filter.NONE, {
    key: `members/${grouping.number}`,
    groupings: [grouping.number],
    readsVectors: false,
    rowCount: grouping.codeCount,
    columnCount: reader.corpus.nextPosition,
    countCells: ({ countEngine }, store, within) => countEngine.listMembers(store, grouping.number, within),
  });
}

/** Returns indexes in `terms` × positions. */
export function getPositionsByTerm(reader: CorpusReader, terms: readonly number[]): Promise<SparseTable> {
  return getCountTable(reader, Filter.NONE, {
    key: `postings/${reader.corpus.indexRevision}/${hash('sha256', terms.join(), 'base64url')}`,
    groupings: [],
    readsVectors: true,
    rowCount: terms.length,
    columnCount: reader.corpus.nextPosition,
    countCells: ({ countEngine }, store, within) => countEngine.listPostings(store, terms, within),
  });
}

/** Without `columns`, the table has one column. */
export function createCodeTableSpec(rows: GroupingShape, columns?: GroupingShape): CountTableSpec {
  const groupings = columns ? [rows.number, columns.number] : [rows.number];
  return {
    key: `codes/${groupings.join()}`,
    groupings,
    readsVectors: false,
    rowCount: rows.codeCount,
    columnCount: columns?.codeCount ?? 1,
    async *countCells({ countEngine }, store, within) {
      for await (const records of countEngine.countCodes(store, groupings, within)) {
        const { codes, counts } = splitRecords([records], groupings.length);
        yield { rows: codes[0], columns: codes[1] ?? new Int32Array(counts.length), counts };
      }
    },
  };
}

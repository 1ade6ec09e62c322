// Assembles the tables that the term metrics read, from the counts of one scope.
import { selectRows, selectRowsInSteps, sumCells, transposeInSteps } from '../../collections/sparse-operations.ts';
import {
  getByteSize,
  getColumnTotals,
  getRowColumns,
  getRowCounts,
  getRowTotals,
  type SparseTable,
} from '../../collections/sparse-table.ts';
import { computeStableSum } from '../../metrics/entropy.ts';
import { createTermTable, withOccurrences, type TermTable } from '../../metrics/terms/index.ts';
import type { CountDependencies } from '../../store/change-log.ts';
import { getPostingCount } from '../../store/scan-batches.ts';
import type { Filter } from '../counts/filter.ts';
import { TOTAL_ROW } from '../counts/label-counts.ts';
import { getDocumentCounts, getOccurrenceCounts, getTermCounts } from '../counts/tables.ts';
import type { GroupIndex } from '../groupings/group-index.ts';
import type { CorpusReader } from '../runtime/corpus-reader.ts';
import type { CorpusView } from '../runtime/corpus-view.ts';
import { defineDerivedValue, defineMutableValue, NO_INPUTS, type DerivedValue } from '../runtime/derived-value.ts';
import { runSteps } from '../runtime/run-steps.ts';
import { runCooperatively } from '../runtime/scheduler.ts';
import { restrictToTerm, type TermRef } from './query-terms.ts';

/** The documents that pass `filter` and have a group in `groups`. Without `groups`, all that pass `filter`. */
export interface TermTableSpec {
  readonly groups: GroupIndex | undefined;
  readonly filter: Filter;
  /** Identifies the scope in cache keys. */
  readonly key: string;
  readonly inputs: CountDependencies;
  /** The latest revision that changed `inputs`. */
  readonly version: number;
}

interface GroupedCounts {
  readonly byGroup: SparseTable;
  /** Each document counts once, even if it is in several groups. */
  readonly termTotals: Float64Array;
}

/** One row costs about a tenth of a complete table, so this many are counted singly before the table is. */
const MAX_SINGLE_ROW_COUNTS = 3;
const MIN_POSTINGS_FOR_SINGLE_ROW = 200_000;
/** Transposing a table of this size takes about 20 ms, so it need not yield, and is deferred until a metric needs it. */
const MAX_DEFERRED_TRANSPOSE_CELLS = 1_000_000;
const LOAD_BYTES_PER_CELL = 56;
const LOAD_BYTES_PER_TERM = 32;

export function createTermTableSpec(
  reader: CorpusReader,
  groups: GroupIndex | undefined,
  filter: Filter,
): TermTableSpec {
  const groupings = groups ? [groups.grouping.number] : [];
  const key = `${reader.corpus.indexRevision}/${groupings[0] ?? 0}/${filter.key}`;
  const inputs = filter.getDependencies(groupings, true);
  return { groups, filter, key, inputs, version: reader.getVersion(inputs) };
}

/** The peak memory of loading a table, roughly. */
export function estimateTermTableBytes({ corpus }: CorpusReader, { groups }: TermTableSpec): number {
  const { vocabularySize } = corpus;
  const cellCount = Math.min(getPostingCount(corpus), vocabularySize * Math.sqrt(groups?.count ?? 1));
  return LOAD_BYTES_PER_CELL * cellCount + LOAD_BYTES_PER_TERM * vocabularySize;
}

/** The table of a scope, with a row for every term id. */
export const termTables = defineDerivedValue<TermTableSpec, TermTable>({
  name: 'term-table',
  getKey: ({ key }) => key,
  getInputs: ({ inputs }) => inputs,
  getByteSize: getTermTableByteSize,
  estimatePeakBytes: estimateTermTableBytes,
  compute: async (shared, spec) => {
    const byCode = await getTermCounts(shared, spec.groups?.grouping, 'documents', spec.filter);
    return assembleTermTable(shared, spec, await indexByGroup(shared, spec, byCode));
  },
});

/** Like `termTables`, with the occurrences too. */
export const occurrenceTables = defineDerivedValue<TermTableSpec, TermTable>({
  name: 'occurrence-table',
  getKey: ({ key }) => key,
  getInputs: ({ inputs }) => inputs,
  getByteSize: getTermTableByteSize,
  estimatePeakBytes: estimateTermTableBytes,
  compute: async (shared, spec) => {
    const [table, byCode] = await Promise.all([
      termTables.get(shared, spec),
      getOccurrenceCounts(shared, spec.groups?.grouping, spec.filter),
    ]);
    const { byGroup, termTotals } = await indexByGroup(shared, spec, byCode);
    const byTerm = await runSteps(shared.signal, transposeInSteps(byGroup));
    const total = computeStableSum(termTotals);
    const groupTotals = await runCooperatively(shared.signal, () => getRowTotals(byGroup));
    return withOccurrences(table, { byTerm, termTotals, groupTotals, total });
  },
});

const getSingleRows = defineMutableValue<string, Set<number>>({
  name: 'single-rows',
  getKey: (tableKey) => tableKey,
  getInputs: () => NO_INPUTS,
  getByteSize: () => 0,
  create: () => new Set(),
});

/** Returns a table whose only row, 0, is that of `term`. */
export async function loadSingleTermTable(view: CorpusView, spec: TermTableSpec, term: TermRef): Promise<TermTable> {
  const countsByCode = await getDocumentCounts(view, spec.groups?.grouping, restrictToTerm(view, spec.filter, term));
  return assembleTermTable(view, spec, toSingleTermCounts(spec, countsByCode));
}

export function toSingleTermCounts({ groups }: TermTableSpec, countsByCode: ArrayLike<number>): GroupedCounts {
  const counts = groups?.toGroupCounts(countsByCode) ?? new Float64Array(0);
  const cells = { rows: Int32Array.from(counts.keys()), columns: new Int32Array(counts.length), counts };
  const byGroup = sumCells([cells], counts.length, 1);
  return { byGroup, termTotals: Float64Array.of(computeStableSum(countsByCode)) };
}

/** Returns the ascending ids of the terms of the group with `code`, and their occurrences in it. */
export async function loadSingleGroupOccurrences(
  reader: CorpusReader,
  { groups, filter }: TermTableSpec,
  code: number,
): Promise<{ terms: Int32Array; counts: Float64Array }> {
  const inGroup = filter.and(reader.snapshot, [{ kind: 'in', grouping: groups!.grouping.number, groups: [code] }]);
  const table = await getOccurrenceCounts(reader, undefined, inGroup);
  return { terms: getRowColumns(table, 1), counts: getRowCounts(table, 1) };
}

/** Returns whether to count `row` (a term id, or a code for occurrences) alone rather than load the complete table. */
export function tryReserveSingleRowCount(
  reader: CorpusReader,
  spec: TermTableSpec,
  tables: DerivedValue<TermTableSpec, TermTable>,
  row: number,
): boolean {
  if (tables.findEntry(reader, spec) || getPostingCount(reader.corpus) < MIN_POSTINGS_FOR_SINGLE_ROW) return false;
  const rows = getSingleRows(reader, tables.getId(reader, spec));
  if (rows.size < MAX_SINGLE_ROW_COUNTS) rows.add(row);
  return rows.has(row);
}

async function assembleTermTable(reader: CorpusReader, spec: TermTableSpec, counts: GroupedCounts): Promise<TermTable> {
  const { byGroup, termTotals } = counts;
  const isLarge = byGroup.columns.length + byGroup.columnCount > MAX_DEFERRED_TRANSPOSE_CELLS;
  const byTerm = isLarge ? await runSteps(reader.signal, transposeInSteps(byGroup)) : undefined;
  const codeSizes = await getDocumentCounts(reader, spec.groups?.grouping, spec.filter);
  return runCooperatively(reader.signal, () =>
    createTermTable({
      documentCount: computeStableSum(codeSizes),
      groupSizes: spec.groups?.toGroupCounts(codeSizes) ?? [],
      documentFrequencies: termTotals,
      byGroup,
      byTerm,
    }),
  );
}

/** `byCode` is a result of `getTermCounts`, or has the same layout. */
async function indexByGroup(
  { signal }: CorpusReader,
  { groups }: TermTableSpec,
  byCode: SparseTable,
): Promise<GroupedCounts> {
  const totalRows = groups?.grouping.isMultiLabel ? selectRows(byCode, Int32Array.of(TOTAL_ROW)) : byCode;
  const termTotals = await runCooperatively(signal, () => getColumnTotals(totalRows));
  const byGroup = await runSteps(signal, selectRowsInSteps(byCode, groups?.codes ?? new Int32Array(0)));
  return { byGroup, termTotals };
}

/** It includes the transpose, whether or not that has been computed. */
function getTermTableByteSize({ byGroup, documentFrequencies, occurrences }: TermTable): number {
  const occurrenceBytes = occurrences ? getByteSize(occurrences.byTerm) + occurrences.termTotals.byteLength : 0;
  return 2 * getByteSize(byGroup) + 4 * byGroup.columnCount + 2 * documentFrequencies.byteLength + occurrenceBytes;
}

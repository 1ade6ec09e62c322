// The DuckDB statements. Only integers are interpolated into them.
import {
  createPositionRange,
  intersectPositions,
  subtractPositions,
  type PositionList,
} from '../../../collections/position-list.ts';
import type { Cells } from '../../../collections/sparse-table.ts';
import type { Limits } from '../../../common/limits.ts';
import { ALL_DOCUMENTS, type CorpusRecord } from '../../catalog.ts';
import { getPostingCount } from '../../scan-batches.ts';
import { enforceCellLimit, getMaxCellCount } from '../cell-limit.ts';
import type { PairBatch, PositionCondition, TermCountSpec, TermVectorBlock } from '../count-engine.ts';
import { partitionCells } from '../pair-tables.ts';
import type { Column, Session } from './session.ts';

/** One revision of one copy, optionally restricted to the documents in `within`. */
export interface Scan {
  readonly session: Session;
  readonly catalog: string;
  readonly corpus: CorpusRecord;
  readonly limits: Limits;
  readonly within: PositionList | undefined;
}

type CellColumns = [rows: Int32Array, columns: Int32Array, counts: Float64Array];

/**
 * Aggregates into an array instead of a hash table if a key has up to 2^20 values. That is faster only if most values
 * occur.
 */
const USE_DENSE_AGGREGATES = 'SET SESSION perfect_ht_threshold = 20';
/** Ids follow first occurrence, so the terms below this one are the frequent ones, which occur in most groups. */
const FREQUENT_TERM_COUNT = 4000;

/** Intersecting this many bytes of bitmaps for each posting takes about as long as a self-join of the postings. */
const MAX_BITMAP_BYTES_PER_POSTING = 4;
const MAX_BITMAP_BYTES = 2 ** 25;

export async function countTerms(scan: Scan, { grouping, measure, expansion }: TermCountSpec): Promise<Cells> {
  const [total, hasValue] = measure === 'documents' ? ['count(*)', 'true'] : ['sum(repeats)', 'repeats > 0'];
  const isSelected = await buildSelectionCondition(scan);
  if (grouping === ALL_DOCUMENTS && !expansion) {
    const postings = selectPostings(scan, `${hasValue} AND ${isSelected}`);
    await scan.session.execute(USE_DENSE_AGGREGATES);
    return queryCells(scan, `SELECT 1, term, ${total}::DOUBLE FROM ${postings} GROUP BY term`);
  }
  let members = selectAssignments(scan, `grouping_number = ${grouping} AND ${isSelected}`);
  if (expansion) {
    const targets = await scan.session.createTable({ code: expansion.codes, target: expansion.rows });
    members = `(SELECT position, target AS code FROM ${members} JOIN ${targets} USING (code))`;
  }
  const selectCounts = (termCondition: string): string =>
    `SELECT code, term, ${total}::DOUBLE FROM ${selectPostings(scan, `${hasValue} AND ${termCondition}`)}
     JOIN ${members} USING (position) GROUP BY code, term`;
  await scan.session.execute(USE_DENSE_AGGREGATES);
  const parts = [`term < ${FREQUENT_TERM_COUNT}`, `term >= ${FREQUENT_TERM_COUNT}`].map(selectCounts);
  return queryCells(scan, parts.join(' UNION ALL '));
}

export async function countCodes(scan: Scan, groupings: readonly number[]): Promise<Int32Array> {
  const isSelected = await buildSelectionCondition(scan);
  const sources = groupings.map((grouping, index) =>
    index === groupings.length - 1
      ? `${selectAssignments(scan, `grouping_number = ${grouping} AND ${isSelected}`)} g${index}`
      : `${selectAssignments(scan, `grouping_number = ${grouping}`)} g${index}`,
  );
  const joined = sources.reduce((left, right) => `${left} JOIN ${right} USING (position)`);
  const codes = groupings.map((_, index) => `g${index}.code`).join();
  const columns = await queryBounded<Int32Array[]>(
    scan,
    `SELECT ${codes}, count(*)::INTEGER FROM ${joined} GROUP BY ${codes}`,
  );
  const records = new Int32Array(columns.length * columns[0].length);
  for (const [offset, column] of columns.entries()) {
    for (let index = 0; index < column.length; index++) records[index * columns.length + offset] = column[index];
  }
  return records;
}

export async function countPairs(scan: Scan, { first, others }: PairBatch): Promise<Cells[]> {
  const numbers = Int32Array.from(others, ({ number }) => number);
  const sorted = numbers.toSorted();
  const [min, max] = [sorted[0], sorted.at(-1)!];
  const isConsecutive = max - min + 1 === numbers.length;
  const isListed = isConsecutive ? 'true' : await scan.session.buildMembershipCondition('grouping_number', numbers);
  const isSelected = await buildSelectionCondition(scan);
  const [rowCount, columnCount] = [first.codeCount, Math.max(...others.map(({ codeCount }) => codeCount))];
  const cellType = (max - min + 1) * rowCount * columnCount < 2 ** 31 ? 'INTEGER' : 'BIGINT';
  await scan.session.execute(USE_DENSE_AGGREGATES);
  const [tableIndexes, rows, columns, counts] = await queryBounded<[Int32Array, ...CellColumns]>(
    scan,
    `SELECT (cell // ${rowCount * columnCount})::INTEGER, (cell // ${columnCount} % ${rowCount})::INTEGER,
       (cell % ${columnCount})::INTEGER, n
     FROM (SELECT other.part + one.part AS cell, count(*)::DOUBLE AS n
           FROM (SELECT position, (grouping_number - ${min})::${cellType} * ${rowCount * columnCount} + code AS part
                 FROM ${selectAssignments(scan, `grouping_number BETWEEN ${min} AND ${max} AND ${isListed}`)}) other
           JOIN (SELECT position, code::${cellType} * ${columnCount} AS part
                 FROM ${selectAssignments(scan, `grouping_number = ${first.number} AND ${isSelected}`)}) one USING (position)
           GROUP BY cell)`,
  );
  const indexByOffset = new Int32Array(max - min + 1);
  numbers.forEach((number, index) => (indexByOffset[number - min] = index));
  for (let index = 0; index < tableIndexes.length; index++) tableIndexes[index] = indexByOffset[tableIndexes[index]];
  return partitionCells({ rows, columns, counts }, tableIndexes, others.length);
}

/** For few pairs it intersects a bitmap of each term's documents. DISTINCT keeps a pair of several sets once. */
export async function countCooccurrences(scan: Scan, termSets: readonly (readonly number[])[]): Promise<Cells> {
  const [terms, setIndexes]: number[][] = [[], []];
  termSets.forEach((set, setIndex) => {
    for (const term of new Set(set)) {
      terms.push(term);
      setIndexes.push(setIndex);
    }
  });
  const setTable = await scan.session.createTable({
    term: new Int32Array(terms),
    set_index: new Int32Array(setIndexes),
  });
  const postings = selectPostings(scan, await buildSelectionCondition(scan));
  const { corpus } = scan;
  const pairCount = termSets.reduce((sum, { length }) => sum + (length * (length - 1)) / 2, 0);
  const bitmapBytes = (pairCount * corpus.nextPosition) / 8;
  if (bitmapBytes <= Math.min(MAX_BITMAP_BYTES, MAX_BITMAP_BYTES_PER_POSTING * getPostingCount(corpus))) {
    return queryCells(
      scan,
      `WITH bitmap AS MATERIALIZED (
         SELECT term, bitstring_agg(position, 0, ${corpus.nextPosition - 1}) AS documents
         FROM ${postings} JOIN (SELECT DISTINCT term FROM ${setTable}) USING (term) GROUP BY term),
       pair AS (
         SELECT DISTINCT a.term AS low, b.term AS high
         FROM ${setTable} a JOIN ${setTable} b USING (set_index) WHERE a.term < b.term)
       SELECT low, high, bit_count(a.documents & b.documents)::DOUBLE
       FROM pair JOIN bitmap a ON a.term = low JOIN bitmap b ON b.term = high`,
    );
  }
  return queryCells(
    scan,
    `WITH matched AS MATERIALIZED (SELECT position, set_index, term FROM ${postings} JOIN ${setTable} USING (term))
     SELECT DISTINCT a.term, b.term, count(*)::DOUBLE
     FROM matched a JOIN matched b USING (position, set_index) WHERE a.term < b.term
     GROUP BY set_index, a.term, b.term`,
  );
}

export async function listMembers(scan: Scan, grouping: number): Promise<Cells> {
  const members = selectAssignments(scan, `grouping_number = ${grouping} AND ${await buildSelectionCondition(scan)}`);
  return queryCells(scan, `SELECT code, position, 1::DOUBLE FROM ${members}`);
}

export async function listPostings(scan: Scan, terms: readonly number[]): Promise<Cells> {
  const termTable = await scan.session.createTable({
    term: Int32Array.from(terms),
    term_index: Int32Array.from(terms.keys()),
  });
  const postings = selectPostings(scan, await buildSelectionCondition(scan));
  return queryCells(scan, `SELECT term_index, position, 1::DOUBLE FROM ${postings} JOIN ${termTable} USING (term)`);
}

/** Reads the documents with positions in `[start, end)`. */
export async function listTermVectors(scan: Scan, start: number, end: number): Promise<TermVectorBlock> {
  const condition = `position >= ${start} AND position < ${end} AND ${await buildSelectionCondition(scan)}`;
  const [positionColumn, termColumn] = await scan.session.queryColumns<[Int32Array, Int32Array]>(
    `SELECT position, term FROM ${selectPostings(scan, condition)}`,
  );
  // A counting sort by position.
  const next = new Int32Array(end - start);
  for (let row = 0; row < positionColumn.length; row++) next[positionColumn[row] - start]++;
  const [positions, offsets] = [[] as number[], [0]];
  for (let index = 0; index < next.length; index++) {
    if (next[index] === 0) continue;
    const offset = offsets.at(-1)!;
    positions.push(start + index);
    offsets.push(offset + next[index]);
    next[index] = offset;
  }
  const terms = new Int32Array(termColumn.length);
  for (let row = 0; row < terms.length; row++) terms[next[positionColumn[row] - start]++] = termColumn[row];
  return { positions: Int32Array.from(positions), offsets: Int32Array.from(offsets), terms };
}

export async function selectPositions(scan: Scan, condition: PositionCondition): Promise<PositionList> {
  const { session, corpus, within } = scan;
  // Passing a long list to DuckDB costs more than intersecting the result with it.
  const isSelected = within && 16 * within.length < corpus.nextPosition ? await buildSelectionCondition(scan) : 'true';
  let source: string;
  if (condition.kind === 'codes') {
    const hasCode = condition.codes ? await session.buildMembershipCondition('code', condition.codes) : 'true';
    source = selectAssignments(scan, `grouping_number = ${condition.grouping} AND ${hasCode} AND ${isSelected}`);
  } else {
    const terms = [...new Set(condition.terms)];
    source = selectPostings(scan, `${await session.buildMembershipCondition('term', terms)} AND ${isSelected}`);
    if (terms.length > 1)
      source += ` GROUP BY position HAVING count(*) >= ${condition.match === 'all' ? terms.length : 1}`;
  }
  const [positions] = await session.queryColumns<[Int32Array]>(`SELECT position FROM ${source}`);
  return intersectPositions(sortPositions(positions, corpus.nextPosition), within);
}

/** Sorts distinct positions in place, in time linear in `nextPosition` unless they are few. */
function sortPositions(positions: Int32Array, nextPosition: number): PositionList {
  if (32 * positions.length < nextPosition) return positions.sort();
  const isPresent = new Uint8Array(nextPosition);
  for (let index = 0; index < positions.length; index++) isPresent[positions[index]] = 1;
  for (let position = 0, index = 0; position < nextPosition; position++) {
    if (isPresent[position]) positions[index++] = position;
  }
  return positions;
}

/** Passes the selected positions or the others, whichever are fewer. */
async function buildSelectionCondition({ session, corpus, within }: Scan): Promise<string> {
  if (!within) return 'true';
  if (2 * within.length <= corpus.nextPosition) return session.buildMembershipCondition('position', within);
  const excluded = subtractPositions(createPositionRange(corpus.nextPosition), within);
  return `NOT (${await session.buildMembershipCondition('position', excluded)})`;
}

function selectPostings({ catalog, corpus: { revision, indexRevision } }: Scan, condition: string): string {
  return `(SELECT position, term, repeats FROM ${catalog}.posting
           WHERE since >= ${indexRevision} AND since <= ${revision} AND until > ${revision} AND ${condition})`;
}

function selectAssignments({ catalog, corpus: { revision } }: Scan, condition: string): string {
  return `(SELECT grouping_number, position, code FROM ${catalog}.assignment
           WHERE since <= ${revision} AND until > ${revision} AND ${condition})`;
}

/** The cells are in any order: ORDER BY would take several times as long as the counting sort that sums them. */
async function queryCells(scan: Scan, statement: string): Promise<Cells> {
  const [rows, columns, counts] = await queryBounded<CellColumns>(scan, statement);
  return { rows, columns, counts };
}

/** Throws LIMIT_EXCEEDED if the result has more rows than a count matrix may have cells. */
function queryBounded<Columns extends Column[]>({ session, limits }: Scan, statement: string): Promise<Columns> {
  const bounded = `${statement} LIMIT ${getMaxCellCount(limits) + 1}`;
  return session.queryColumns<Columns>(bounded, (rowCount) => enforceCellLimit(limits, rowCount));
}

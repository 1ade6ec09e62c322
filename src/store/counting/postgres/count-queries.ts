// The PostgreSQL statements. Each reads one batch of documents, and the caller sums their results.
import { allocateCells, type Cells } from '../../../collections/sparse-table.ts';
import { scanBatches, planScanBatches, buildVisibilityCondition, type ReadContext } from '../../read-context.ts';
import type { PositionList } from '../../../collections/position-list.ts';
import {
  BLOCK_SIZE,
  buildBitmapCondition,
  createPostingCostFunction,
  buildRowCondition,
  type CostFunction,
  type ScanBatch,
} from '../../scan-batches.ts';
import { toIntArray, join, raw, readInts, sql, type Sql } from '../../sql.ts';
import type { CodeExpansion, TermCountSpec } from '../count-engine.ts';

/** For more terms than this, unnesting a vector is faster than searching it for each term. */
export const MAX_TESTED_TERMS = 8;

interface Packed {
  readonly row: number;
  readonly packed: Buffer | null;
}

/** A column with the position of each element of `a.codes`. */
export const POSITION_COLUMN: Sql = raw(
  `generate_series(a.block * ${BLOCK_SIZE}, a.block * ${BLOCK_SIZE} + cardinality(a.codes) - 1) AS position`,
);

/** Runs one small aggregate for each row, which is about four times faster than one large GROUP BY. */
export async function* countTerms(
  context: ReadContext,
  spec: TermCountSpec,
  within?: PositionList,
): AsyncGenerator<Cells> {
  const getCost = createPostingCostFunction(context.corpus, spec.measure === 'repeats' ? 0.4 : 1);
  if (spec.expansion) return yield* countExpandedTerms(context, spec, spec.expansion, getCost, within);
  const buildStatement = (batch: ScanBatch): Sql => buildTermCountStatement(context, spec, batch);
  for await (const rows of scanBatches<Packed>(context, planScanBatches(context, within, getCost), buildStatement)) {
    yield unpackCells(rows, 2);
  }
}

/** Each statement receives only the part of `expansion` that its documents need, which may be a tiny fraction. */
async function* countExpandedTerms(
  context: ReadContext,
  spec: TermCountSpec,
  expansion: CodeExpansion,
  getCost: CostFunction,
  within: PositionList | undefined,
): AsyncGenerator<Cells> {
  const rowsByCode = new Map<number, number[]>();
  expansion.codes.forEach((code, index) => rowsByCode.getOrInsert(code, []).push(expansion.rows[index]));
  for await (const { rows: codes, columns: positions } of listMembers(context, spec.grouping, within)) {
    const codeByPosition = new Map(Array.from(positions, (position, index) => [position, codes[index]]));
    const selected = positions.filter((_, index) => rowsByCode.has(codes[index])).sort();
    const rowsPerDocument = codes.reduce((sum, code) => sum + (rowsByCode.get(code)?.length ?? 0), 0) / selected.length;
    const batches = planScanBatches(context, selected, (block) => rowsPerDocument * getCost(block));
    const buildStatement = (batch: ScanBatch): Sql => {
      const batchCodes = Array.from(batch.positions!, (position) => codeByPosition.get(position)!);
      return buildTermCountStatement(
        context,
        spec,
        batch,
        new Map(batchCodes.map((code) => [code, rowsByCode.get(code)!])),
      );
    };
    for await (const rows of scanBatches<Packed>(context, batches, buildStatement)) yield unpackCells(rows, 2);
  }
}

export function buildTermCountStatement(
  context: ReadContext,
  { grouping, measure }: TermCountSpec,
  batch: ScanBatch,
  rowsByCode?: ReadonlyMap<number, readonly number[]>,
): Sql {
  const members = buildMembersSubquery(context, grouping, batch);
  const source = rowsByCode
    ? sql`(SELECT block, position, unnest(${buildListLookup(rowsByCode, sql`code`)}) AS code FROM ${members}) m`
    : members;
  const [vector, postings, total] =
    measure === 'documents'
      ? [sql`ROW(terms)`, sql`unnest(terms) t FROM unnest(vectors) d(terms int[])`, sql`count(*)`]
      : [
          sql`ROW(terms[1:cardinality(repeats)], repeats)`,
          sql`unnest(terms) t, unnest(repeats) r FROM unnest(vectors) d(terms int[], repeats int[])`,
          sql`sum(r)`,
        ];
  // Citus pushes the aggregate down only if it is grouped by block, and only if the subquery also restricts the blocks.
  return sql`
    SELECT code AS row, (
      SELECT string_agg(int8send(t::int8 << 32 | n), '')
      FROM (SELECT t, ${total} n FROM (SELECT ${postings}) x GROUP BY t) y) AS packed
    FROM (
      SELECT code, array_agg((
        SELECT ${vector} FROM term_vector v
        WHERE ${buildVisibilityCondition(context, 'v')} AND v.position = m.position AND v.block = m.block
          AND v.block = ANY(${toIntArray(batch.blocks)}))) AS vectors
      FROM ${source}
      GROUP BY ${raw(context.database.engine === 'citus' ? 'block, code' : 'code')}) g`;
}

export async function* countCodes(
  context: ReadContext,
  groupings: readonly number[],
  within?: PositionList,
): AsyncGenerator<Int32Array> {
  // Whole blocks are unnested, even if few of their positions are in `within`.
  const sparseness = within ? Math.min(BLOCK_SIZE, context.corpus.nextPosition / within.length) : 1;
  const batches = planScanBatches(context, within, () => groupings.length + 0.5 * sparseness);
  for await (const [{ packed }] of scanBatches<Packed>(context, batches, (batch) =>
    buildCodeCountStatement(context, groupings, batch),
  )) {
    yield readInts(packed);
  }
}

export function buildCodeCountStatement(context: ReadContext, groupings: readonly number[], batch: ScanBatch): Sql {
  const joinEach = (buildPart: (i: number) => string, separator: string): Sql =>
    raw(groupings.map((_, i) => buildPart(i)).join(separator));
  const [first, ...others] = groupings;
  const columns = [
    sql`unnest(a.codes) c0`,
    ...others.map((other, i) => buildCodeColumn(context, other, batch, `c${i + 1}`)),
  ];
  if (batch.positions) columns.push(POSITION_COLUMN);
  // Code 0 is counted too, and dropped afterwards: that is cheaper than a test on every document.
  return sql`
    SELECT string_agg(${joinEach((i) => `int4send(c${i})`, ' || ')} || int4send(n::int), '') AS packed
    FROM (
      SELECT ${joinEach((i) => `c${i}`, ', ')}, count(*) n
      FROM (SELECT ${join(columns)} FROM ${buildAssignmentSource(context, first, batch)}) x
      WHERE ${buildBitmapCondition(batch)} GROUP BY ${joinEach((i) => `c${i}`, ', ')} OFFSET 0) y
    WHERE ${joinEach((i) => `c${i} > 0`, ' AND ')}`;
}

export async function* listMembers(
  context: ReadContext,
  grouping: number,
  within?: PositionList,
): AsyncGenerator<Cells> {
  const buildStatement = (batch: ScanBatch): Sql => sql`
    SELECT string_agg(int8send(code::int8 << 32 | position), '') AS packed FROM ${buildMembersSubquery(context, grouping, batch)}`;
  for await (const [{ packed }] of scanBatches<Packed>(
    context,
    planScanBatches(context, within, () => 3),
    buildStatement,
  )) {
    const words = readInts(packed);
    const cells = allocateCells(words.length / 2);
    for (let i = 0; i < cells.rows.length; i++) {
      cells.rows[i] = words[2 * i];
      cells.columns[i] = words[2 * i + 1];
    }
    cells.counts.fill(1);
    yield cells;
  }
}

export async function* listPostings(
  context: ReadContext,
  terms: readonly number[],
  within?: PositionList,
): AsyncGenerator<Cells> {
  const buildStatement = (batch: ScanBatch): Sql => sql`
    SELECT t AS row, string_agg(int4send(position), '') AS packed
    FROM ${buildPostingsSubquery(context, terms, batch)} GROUP BY t`;
  const indexByTerm = new Map(terms.map((term, index) => [term, index]));
  for await (const rows of scanBatches<Packed>(
    context,
    planScanBatches(context, within, createPostingCostFunction(context.corpus)),
    buildStatement,
  )) {
    yield unpackCells(
      rows.map(({ row, packed }) => ({ row: indexByTerm.get(row)!, packed })),
      1,
    );
  }
}

/** The table `m`: block, position and code of the documents of a batch that have a group. */
export function buildMembersSubquery(context: ReadContext, grouping: number, batch: ScanBatch): Sql {
  return sql`(
    SELECT * FROM (SELECT block, unnest(codes) AS code, ${POSITION_COLUMN} FROM ${buildAssignmentSource(context, grouping, batch)}) x
    WHERE code > 0 AND ${buildBitmapCondition(batch)}) m`;
}

/** The table `a`: a grouping's rows for the blocks of a batch. */
export function buildAssignmentSource(context: ReadContext, grouping: number, batch: ScanBatch): Sql {
  return buildAssignmentTable(context, grouping, batch, 'a');
}

/** A column of another grouping's codes for the block of `a`. A join would be planned as a loop over all pairs of blocks. */
export function buildCodeColumn(context: ReadContext, grouping: number, batch: ScanBatch, alias: string): Sql {
  return sql`unnest((SELECT codes FROM ${buildAssignmentTable(context, grouping, batch, 'b')} AND b.block = a.block)) ${raw(alias)}`;
}

function buildAssignmentTable(context: ReadContext, grouping: number, { blocks }: ScanBatch, alias: string): Sql {
  const table = raw(alias);
  return sql`assignment ${table}
    WHERE ${buildVisibilityCondition(context, alias)} AND ${table}.grouping = ${grouping} AND ${table}.block = ANY(${toIntArray(blocks)})`;
}

/** The table `p`: block, position and term id `t` of the postings of `terms` in a batch. */
export function buildPostingsSubquery(context: ReadContext, terms: readonly number[], batch: ScanBatch): Sql {
  const tests = terms.length <= MAX_TESTED_TERMS ? terms.map((term) => sql`${term}::int = ANY(terms)`) : [sql`true`];
  return sql`(
    SELECT * FROM (SELECT block, position, unnest(terms) t FROM term_vector
                   WHERE ${buildVisibilityCondition(context)} AND ${buildRowCondition(batch)}
                     AND (${join([sql`false`, ...tests], ' OR ')})) x
    WHERE t = ANY(${toIntArray(terms)})) p`;
}

/** `packed` contains column indexes if `width` is 1, and pairs of a column index and a count if it is 2. */
function unpackCells(rows: readonly Packed[], width: 1 | 2): Cells {
  const cells = allocateCells(rows.reduce((length, { packed }) => length + (packed?.length ?? 0), 0) / (4 * width));
  let cellIndex = 0;
  for (const { row, packed } of rows) {
    const words = readInts(packed);
    for (let i = 0; i < words.length; i += width, cellIndex++) {
      cells.rows[cellIndex] = row;
      cells.columns[cellIndex] = words[i];
      cells.counts[cellIndex] = width === 1 ? 1 : words[i + 1];
    }
  }
  return cells;
}

/** A pair that several sets contain has the same count in each, so DISTINCT keeps it once. */
export async function* countCooccurrences(
  context: ReadContext,
  termSets: readonly (readonly number[])[],
  within?: PositionList,
): AsyncGenerator<Cells> {
  const setsByTerm = new Map<number, number[]>();
  for (const [index, terms] of termSets.entries()) {
    for (const term of new Set(terms)) setsByTerm.getOrInsert(term, []).push(index);
  }
  const buildStatement = (batch: ScanBatch): Sql => sql`
    SELECT a AS row, string_agg(int8send(b::int8 << 32 | n), '') AS packed
    FROM (SELECT DISTINCT a, b, count(*) n
          FROM (SELECT s, a, unnest(matched) b
                FROM (SELECT s, unnest(matched) a, matched
                      FROM (SELECT s, array_agg(t) AS matched
                            FROM (SELECT block, position, t, unnest(${buildListLookup(setsByTerm, sql`t`)}) s
                                  FROM ${buildPostingsSubquery(context, [...setsByTerm.keys()], batch)}) u
                            GROUP BY block, position, s HAVING count(*) > 1) v) x) y
          WHERE a < b GROUP BY s, a, b) z
    GROUP BY a`;
  // An upper bound on the pairs that one matching posting produces, averaged over the terms.
  const pairsPerTerm = termSets.reduce((sum, { length }) => sum + length ** 2, 0) / Math.max(1, setsByTerm.size);
  const batches = planScanBatches(context, within, createPostingCostFunction(context.corpus, 1 + pairsPerTerm / 10));
  for await (const rows of scanBatches<Packed>(context, batches, buildStatement)) yield unpackCells(rows, 2);
}

/** Returns the integer array that `lists` has for `key`. JSONB finds a key by binary search. */
function buildListLookup(lists: ReadonlyMap<number, readonly number[]>, key: Sql): Sql {
  const literals = Object.fromEntries(lists.entries().map(([index, list]) => [index, `{${list.join()}}`]));
  return sql`(${JSON.stringify(literals)}::jsonb ->> ${key}::text)::int[]`;
}

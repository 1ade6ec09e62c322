// Counts many pairs of small groupings in one pass.
//
// PostgreSQL's cost for each row barely depends on its width, so counting pair by pair pays that cost for
// every document and pair. Here a document's codes in the column groupings become one long decimal number, with a
// four-digit counter for each code, and SQL sums those numbers for each code of the row groupings.
import { ALL_DOCUMENTS } from '../../catalog.ts';
import { buildAssignmentSource, buildCodeColumn, POSITION_COLUMN } from './count-queries.ts';
import type { Engine } from '../../database.ts';
import { scanBatches, type ReadContext } from '../../read-context.ts';
import type { PositionList } from '../../../collections/position-list.ts';
import { BLOCK_SIZE, buildBitmapCondition, splitIntoBatches, type ScanBatch } from '../../scan-batches.ts';
import { join, raw, sql, toTextArray, type Sql } from '../../sql.ts';

/** The grouping occupies the row or column indexes `[offset, offset + codeCount)`. Index `offset` is code 0. */
export interface PackedGrouping {
  readonly number: number;
  readonly codeCount: number;
  readonly offset: number;
}

const DIGITS = 4;
/** These keep each counter at or below 9,999. On PGlite, where other statements must wait, one takes about 50 ms. */
const DOCUMENTS_PER_STATEMENT: Record<Engine, number> = { embedded: 2048, postgres: 8192, citus: 8192 };
const ZERO = '0'.charCodeAt(0);

/** Returns a dense matrix in row-major order, with `countTotalCodes(columns)` columns. */
export async function countPackedPairs(
  context: ReadContext,
  rows: readonly PackedGrouping[],
  columns: readonly PackedGrouping[],
  within?: PositionList,
): Promise<Float64Array> {
  const { corpus, database } = context;
  // Whole blocks are unnested, even if few of their positions are in `within`.
  const cost = within ? Math.min(BLOCK_SIZE / 2, Math.max(1, corpus.nextPosition / within.length / 8)) : 1;
  const batches = splitIntoBatches(corpus, within, () => cost, DOCUMENTS_PER_STATEMENT[database.engine]).map(
    (batch) => ({
      ...batch,
      work: batch.work * (rows.length + columns.length),
    }),
  );

  const columnCount = countTotalCodes(columns);
  const counts = new Float64Array(countTotalCodes(rows) * columnCount);
  const buildStatement = (batch: ScanBatch): Sql => buildPackedStatement(context, rows, columns, batch);
  for await (const sums of scanBatches<{ row: number; sum: string }>(context, batches, buildStatement)) {
    for (const { row, sum } of sums) addCounters(sum, counts.subarray(row * columnCount, (row + 1) * columnCount));
  }
  return counts;
}

export function countTotalCodes(groupings: readonly PackedGrouping[]): number {
  return groupings.reduce((count, { codeCount }) => count + codeCount, 0);
}

function addCounters(sum: string, totals: Float64Array): void {
  const digits = Buffer.from(sum.padStart(DIGITS * totals.length, '0'), 'latin1');
  for (let column = 0; column < totals.length; column++) {
    let count = 0;
    for (let i = DIGITS * column; i < DIGITS * (column + 1); i++) count = 10 * count + digits[i] - ZERO;
    totals[column] += count;
  }
}

function buildPackedStatement(
  context: ReadContext,
  rows: readonly PackedGrouping[],
  columns: readonly PackedGrouping[],
  batch: ScanBatch,
): Sql {
  const buildCode = ({ number }: PackedGrouping): Sql => raw(`coalesce(c${number}, 0)`);
  const numbers = new Set([...rows, ...columns].map(({ number }) => number));
  const codes = Array.from(numbers, (number) => buildCodeColumn(context, number, batch, `c${number}`));
  const counters = columns.map(
    (grouping) => sql`(${toTextArray(listOneHotNumbers(grouping.codeCount))})[${buildCode(grouping)} + 1]`,
  );
  const keys = rows.map((grouping) => sql`${buildCode(grouping)} + ${grouping.offset}::int`);
  // Unnesting a one-element array forces the number to be computed once for each document, not once for each key.
  return sql`
    SELECT k AS row, sum(counters)::text AS sum
    FROM (SELECT unnest(keys) AS k, counters
          FROM (SELECT ARRAY[${join(keys)}] AS keys, unnest(ARRAY[(${join(counters, ' || ')})::numeric]) AS counters
                FROM (SELECT ${POSITION_COLUMN}, ${join(codes)} FROM ${buildAssignmentSource(context, ALL_DOCUMENTS, batch)}) x
                WHERE ${buildBitmapCondition(batch)}) y) z
    GROUP BY k`;
}

/** Returns for each code the digits of all counters, where that code's counter is 1 and the others are 0. */
function listOneHotNumbers(codeCount: number): string[] {
  return Array.from({ length: codeCount }, (_, code) =>
    '1'.padStart(DIGITS * (code + 1), '0').padEnd(DIGITS * codeCount, '0'),
  );
}

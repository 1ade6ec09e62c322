import type { PositionList } from '../../../collections/position-list.ts';
import { buildVisibilityCondition, planScanBatches, scanBatches, type ReadContext } from '../../read-context.ts';
import { buildRowCondition, createPostingCostFunction, type ScanBatch } from '../../scan-batches.ts';
import { join, readInts, sql, toIntArray, type Sql } from '../../sql.ts';
import type { PositionCondition } from '../count-engine.ts';
import { buildMembersSubquery, buildPostingsSubquery, MAX_TESTED_TERMS } from './count-queries.ts';

/** Returns the positions in `within` of the documents that satisfy `condition`. */
export async function selectPositions(
  context: ReadContext,
  condition: PositionCondition,
  within?: PositionList,
): Promise<PositionList> {
  const buildStatement = (batch: ScanBatch): Sql =>
    sql`SELECT string_agg(int4send(position), '') AS packed FROM ${buildSource(context, condition, batch)}`;
  const getCost =
    condition.kind === 'terms'
      ? createPostingCostFunction(context.corpus, Math.min(1, condition.terms.length / 10))
      : (): number => 3;
  const batches = planScanBatches(context, within, getCost);
  const parts: Buffer[] = [];
  for await (const [{ packed }] of scanBatches<{ packed: Buffer | null }>(context, batches, buildStatement)) {
    if (packed) parts.push(packed);
  }
  return readInts(Buffer.concat(parts)).sort();
}

function buildSource(context: ReadContext, condition: PositionCondition, batch: ScanBatch): Sql {
  if (condition.kind === 'codes') {
    const hasCode = condition.codes ? sql`code = ANY(${toIntArray(condition.codes)})` : sql`true`;
    return sql`${buildMembersSubquery(context, condition.grouping, batch)} WHERE ${hasCode}`;
  }
  const terms = [...new Set(condition.terms)];
  // The array operators compare every pair of elements, whereas `= ANY` on a long constant list uses a hash table.
  if (terms.length > MAX_TESTED_TERMS) {
    return sql`(
      SELECT position FROM ${buildPostingsSubquery(context, terms, batch)}
      GROUP BY block, position HAVING count(*) >= ${condition.match === 'all' ? terms.length : 1}) y`;
  }
  const tests = terms.map((term) => sql`${term}::int = ANY(terms)`);
  const hasTerms =
    condition.match === 'all' ? join([sql`true`, ...tests], ' AND ') : join([sql`false`, ...tests], ' OR ');
  return sql`term_vector WHERE ${buildVisibilityCondition(context)} AND ${buildRowCondition(batch)} AND (${hasTerms})`;
}

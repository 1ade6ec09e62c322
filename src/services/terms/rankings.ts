// Ranks the terms of a scope, or of one group in it.
import { hash } from 'node:crypto';
import type { Steps } from '../../common/steps.ts';
import {
  ASSOCIATION_METRICS,
  checkTermOrder,
  rankGroupTermsInSteps,
  rankTermsInSteps,
  TERM_METRICS,
  type AssociationOrder,
  type Ranking,
  type Representation,
  type TermOrder,
  type TermTable,
} from '../../metrics/terms/index.ts';
import { createConstantFunction, type PageRange, type RankedPageResult } from '../pagination.ts';
import { defineDerivedValue } from '../runtime/derived-value.ts';
import { runSteps } from '../runtime/run-steps.ts';
import { resolveTermFilter, type TermFilter } from './term-filter.ts';
import type { TermScope } from './term-scope.ts';
import { occurrenceTables, termTables } from './term-table.ts';
import { createAssociation, createTermsInSteps, type Association, type Term } from './term.ts';

interface TermListArgs {
  readonly filter?: TermFilter | null;
  readonly orderBy?: TermOrder | null;
}

interface GroupTermListArgs {
  readonly filter?: TermFilter | null;
  readonly orderBy: AssociationOrder;
  readonly representation: Representation;
}

/** One order of the terms of a scope. */
interface RankingSpec {
  readonly scope: TermScope;
  readonly tables: typeof termTables;
  /** The arguments that determine the order. */
  readonly args: readonly unknown[];
  readonly rank: (table: TermTable, limit: number) => Steps<Ranking>;
}

const MIN_PREFIX_LENGTH = 4096;
const PREFIX_GROWTH_FACTOR = 8;

const rankingPrefixes = defineDerivedValue<RankingSpec & { limit: number }, Ranking>({
  name: 'ranking-prefix',
  getKey: ({ scope, args, limit }) => `${scope.key}/${hash('sha256', JSON.stringify(args), 'base64url')}/${limit}`,
  getInputs: ({ scope }) => scope.inputs,
  getByteSize: ({ terms }) => terms.buffer.byteLength,
  estimatePeakBytes: (reader, { scope, tables }) => tables.estimatePeakBytes(reader, scope),
  compute: async (shared, { scope, tables, rank, limit }) => {
    const { terms, countAll } = await runSteps(shared.signal, rank(await tables.get(shared, scope), limit));
    return { terms, countAll: createConstantFunction(countAll()) };
  },
});

export async function listTerms(
  scope: TermScope,
  { filter, orderBy }: TermListArgs,
  range: PageRange,
): Promise<RankedPageResult<Term>> {
  const order = orderBy ?? { metric: scope.groups ? 'INFORMATION_GAIN' : 'DOCUMENT_FREQUENCY' };
  checkTermOrder(order);
  const selectTerms = await resolveTermFilter(scope.view, filter);
  return listRankedTerms(range, {
    scope,
    tables: TERM_METRICS[order.metric].needsOccurrences ? occurrenceTables : termTables,
    args: [filter, order],
    rank: (table, limit) => rankTermsInSteps(table, order, { ...selectTerms(table), limit }),
  });
}

export async function listGroupTerms(
  scope: TermScope,
  groupIndex: number,
  { filter, orderBy, representation }: GroupTermListArgs,
  range: PageRange,
): Promise<RankedPageResult<Association>> {
  const selectTerms = await resolveTermFilter(scope.view, filter);
  const page = await listRankedTerms(range, {
    scope,
    tables: ASSOCIATION_METRICS[orderBy.metric].needsOccurrences ? occurrenceTables : termTables,
    args: [filter, orderBy, representation, groupIndex],
    *rank(table, limit) {
      if (table.groupSizes[groupIndex] === 0) return { terms: new Int32Array(), countAll: createConstantFunction(0) };
      return yield* rankGroupTermsInSteps(table, groupIndex, representation, orderBy, { ...selectTerms(table), limit });
    },
  });
  return { ...page, items: page.items.map((term) => createAssociation(term, groupIndex)) };
}

/**
 * A first page selects only its own terms. Later pages share cached prefixes of the order whose lengths grow
 * geometrically, so paging takes linear time.
 */
async function listRankedTerms({ offset, length }: PageRange, spec: RankingSpec): Promise<RankedPageResult<Term>> {
  const { scope, tables, rank } = spec;
  let limit = MIN_PREFIX_LENGTH;
  while (limit < offset + length) limit *= PREFIX_GROWTH_FACTOR;
  const prefix = offset === 0 ? undefined : await rankingPrefixes.get(scope.view, { ...spec, limit });
  return tables.open(scope.view, scope).useInSteps(function* (table, isRetained) {
    const ranking = prefix ?? (yield* rank(table, length));
    const items = yield* createTermsInSteps(scope, table, isRetained, ranking.terms.subarray(offset, offset + length));
    const countAll = isRetained ? ranking.countAll : createConstantFunction(ranking.countAll());
    return { items, countAll, ranking: { ids: ranking.terms, version: scope.version } };
  });
}

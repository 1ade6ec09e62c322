// Ranks the terms of a scope, or of one group in it.
import { hash } from 'node:crypto';
import type { Steps } from '../../common/steps.ts';
import {
  ASSOCIATION_METRICS,
  checkTermOrder,
  rankGroupTerms,
  rankTerms,
  TERM_METRICS,
  type AssociationOrder,
  type Ranking,
  type Representation,
  type TermOrder,
  type TermTable,
} from '../../metrics/terms/index.ts';
import type { PageRange, RankedPageResult } from '../pagination.ts';
import { CACHE_KEYS } from '../runtime/cache-keys.ts';
import type { TableHandle } from '../runtime/table-handle.ts';
import { resolveTermFilter, type TermFilter } from './term-filter.ts';
import type { TermScope } from './term-scope.ts';
import { createAssociation, createTerms, type Association, type Term } from './term.ts';

interface TermListArgs {
  readonly filter?: TermFilter | null;
  readonly orderBy?: TermOrder | null;
}

interface GroupTermListArgs {
  readonly filter?: TermFilter | null;
  readonly orderBy: AssociationOrder;
  readonly representation: Representation;
}

const MIN_PREFIX_LENGTH = 4096;
const PREFIX_GROWTH_FACTOR = 8;

export async function listTerms(
  scope: TermScope,
  { filter, orderBy }: TermListArgs,
  range: PageRange,
): Promise<RankedPageResult<Term>> {
  const order = orderBy ?? { metric: scope.groups ? 'INFORMATION_GAIN' : 'DOCUMENT_FREQUENCY' };
  checkTermOrder(order);
  const selectTerms = await resolveTermFilter(scope.view, filter);
  return getTableForMetric(scope, TERM_METRICS[order.metric]).useInSteps(function* (table, isRetained) {
    const ranking = yield* getRanking(scope, [filter, order], range, (limit) =>
      rankTerms(table, order, { ...selectTerms(table), limit }),
    );
    return yield* createTermPage(scope, table, isRetained, ranking, range);
  });
}

export async function listGroupTerms(
  scope: TermScope,
  groupIndex: number,
  { filter, orderBy, representation }: GroupTermListArgs,
  range: PageRange,
): Promise<RankedPageResult<Association>> {
  const selectTerms = await resolveTermFilter(scope.view, filter);
  return getTableForMetric(scope, ASSOCIATION_METRICS[orderBy.metric]).useInSteps(function* (table, isRetained) {
    const ranking =
      table.groupSizes[groupIndex] === 0
        ? EMPTY_RANKING
        : yield* getRanking(scope, [filter, orderBy, representation, groupIndex], range, (limit) =>
            rankGroupTerms(table, groupIndex, representation, orderBy, { ...selectTerms(table), limit }),
          );
    const page = yield* createTermPage(scope, table, isRetained, ranking, range);
    return { ...page, items: page.items.map((term) => createAssociation(term, groupIndex)) };
  });
}

const EMPTY_RANKING: Ranking = { terms: new Int32Array(), countAll: () => 0 };

function getTableForMetric(scope: TermScope, metric: { readonly needsOccurrences: boolean }): TableHandle<TermTable> {
  return metric.needsOccurrences ? scope.occurrenceTable : scope.termTable;
}

/**
 * A first page selects only its own terms. Later pages share cached prefixes of the order whose lengths grow
 * geometrically, so paging takes linear time.
 */
function* getRanking(
  { view, key, version }: TermScope,
  args: readonly unknown[],
  range: PageRange,
  computeRanking: (limit: number) => Steps<Ranking>,
): Steps<Ranking> {
  if (range.offset === 0) return yield* computeRanking(range.length);
  let limit = MIN_PREFIX_LENGTH;
  while (limit < range.offset + range.length) limit *= PREFIX_GROWTH_FACTOR;
  const cacheKey = CACHE_KEYS.ranking(key, hash('sha256', JSON.stringify(args), 'base64url'), limit);
  let ranking = view.findCachedValue(cacheKey, version);
  if (!ranking) {
    const { terms, countAll } = yield* computeRanking(limit);
    ranking = { terms, countAll: createConstantFunction(countAll()) };
    view.setCacheEntry(cacheKey, version, ranking);
  }
  return ranking;
}

function* createTermPage(
  scope: TermScope,
  table: TermTable,
  isRetained: boolean,
  ranking: Ranking,
  { offset, length }: PageRange,
): Steps<RankedPageResult<Term>> {
  const items = yield* createTerms(scope, table, isRetained, ranking.terms.subarray(offset, offset + length));
  const totalCount = isRetained ? undefined : ranking.countAll();
  const countAll = totalCount === undefined ? ranking.countAll : createConstantFunction(totalCount);
  return { items, countAll, ranking: { ids: ranking.terms, version: scope.version } };
}

/** Unlike a closure created by the caller, the result does not retain the caller's variables. */
function createConstantFunction(value: number): () => number {
  return () => value;
}

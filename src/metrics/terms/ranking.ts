// Rankings of terms. They require a table that contains the complete vocabulary.
import { createBadInputError } from '../../common/errors.ts';
import type { Steps } from '../../common/steps.ts';
import type { Direction } from '../order.ts';
import { getRowColumns, getCount, getRowCounts, type SparseTable } from '../../collections/sparse-table.ts';
import { ASSOCIATION_METRICS, type AssociationMetric } from './association-metrics.ts';
import type { Association } from './association.ts';
import {
  createEmpty2x2,
  fill2x2,
  isOverRepresented,
  computeLogLikelihoodRatio,
  computeNpmi,
  type Contingency2x2,
} from './contingency-2x2.ts';
import { resolveOptions, type TermScoreOptions } from './options.ts';
import { selectTopTermsInSteps, type RankingCandidates, type Ranking, type TermSelection } from './select.ts';
import type { TermTable } from './table.ts';
import { isDefinedOn, TERM_METRICS, type TermMetric, type TermMetricEntry } from './term-metrics.ts';

export interface TermOrder extends TermScoreOptions {
  readonly metric: TermMetric;
  readonly direction?: Direction | null;
}

export interface AssociationOrder extends TermScoreOptions {
  readonly metric: AssociationMetric;
  readonly direction?: Direction | null;
}

export type Representation = 'OVER' | 'UNDER' | 'ANY';

export interface RelatedTerm {
  readonly term: number;
  readonly sharedDocuments: number;
  readonly logLikelihoodRatio: number;
  readonly npmi: number;
}

/** `rankGroupTermsInSteps` prunes by df for values of A below this. Larger values are too rare to repeat. */
const MAX_TRACKED_COUNT = 256;

/** Validates `order` as `rankTermsInSteps` does, so that a caller can fail before it counts a table. */
export function checkTermOrder(order: TermOrder): void {
  if (resolveOptions(order).smoothing === 0 && TERM_METRICS[order.metric].needsSmoothingToRank) {
    throw createBadInputError(
      `Expected \`smoothing\` above 0, such as 0.5, to order by ${order.metric}, but got 0. ` +
        'Without smoothing, every term that is absent from some group has a null score.',
    );
  }
}

export function rankTermsInSteps(table: TermTable, order: TermOrder, selection: TermSelection): Steps<Ranking> {
  checkTermOrder(order);
  const { documentFrequencies, labelFrequencies } = table;
  const metric = TERM_METRICS[order.metric];
  const direction = order.direction ?? metric.direction;
  const isDefined = isDefinedOn(metric, table);
  const score = isDefined ? metric.createScorer(table, resolveOptions(order)) : (): number => NaN;
  const { ceiling, bound }: Partial<TermMetricEntry> = isDefined && direction === 'DESC' ? metric : {};
  const candidates = resolveCandidates(table, selection);
  return selectTopTermsInSteps(table, selection, {
    candidates,
    counts: gatherCounts(labelFrequencies, candidates),
    direction,
    ceiling: ceiling && ((frequency) => ceiling(table, frequency)),
    isEligible: (term) => documentFrequencies[term] > 0,
    score: (term, _, cutoff) => (bound && bound(table, term) < cutoff ? -Infinity : score(term)),
  });
}

/** Ranks terms by their association with `group`. For `OVER`, only the group's non-zero cells are visited. */
export function rankGroupTermsInSteps(
  table: TermTable,
  group: number,
  representation: Representation,
  order: AssociationOrder,
  selection: TermSelection,
): Steps<Ranking> {
  const { documentCount, documentFrequencies, byGroup } = table;
  const { score, isSigned, decreasesWithOutsideCount } = ASSOCIATION_METRICS[order.metric];
  const options = resolveOptions(order);
  const direction = order.direction ?? (isSigned && representation === 'UNDER' ? 'ASC' : 'DESC');
  const expectedSign = { OVER: 1, UNDER: -1, ANY: 0 }[representation];
  const size = table.groupSizes[group];

  const cells: Association = { a: 0, b: 0, c: 0, d: 0, term: 0, group };
  const scoreCells = (shared: number, frequency: number): number =>
    score(fill2x2(cells, shared, frequency, size, documentCount), options, table);
  const isPrunable = decreasesWithOutsideCount && representation === 'OVER' && direction === 'DESC';
  // By A, the lowest df that scored below the cutoff. The cutoff never falls, so a higher df cannot reach it either.
  const rejectedFrequencies = new Int32Array(isPrunable ? MAX_TRACKED_COUNT : 0);

  return selectTopTermsInSteps(table, selection, {
    ...getGroupCandidates(byGroup, group, resolveCandidates(table, selection), representation === 'OVER'),
    direction,
    ceiling: isPrunable ? (shared) => scoreCells(shared, shared) : undefined,
    isEligible: (term, shared) => {
      const frequency = documentFrequencies[term];
      // AD − BC = A·N − df·n_c
      return frequency > 0 && (expectedSign === 0 || expectedSign * (shared * documentCount - frequency * size) > 0);
    },
    score: (term, shared, cutoff) => {
      const frequency = documentFrequencies[(cells.term = term)];
      if (shared >= rejectedFrequencies.length) return scoreCells(shared, frequency);
      if (rejectedFrequencies[shared] > 0 && frequency >= rejectedFrequencies[shared]) return -Infinity;
      const value = scoreCells(shared, frequency);
      if (value < cutoff) rejectedFrequencies[shared] = frequency;
      return value;
    },
  });
}

/**
 * Ranks by G² the terms that co-occur with `term` more often than expected. `shared` contains, by term id, the number
 * of documents in scope that have both terms. Only the margins of `table` are read. A phrase has no `id`.
 */
export function* rankRelatedTermsInSteps(
  table: TermTable,
  term: { readonly id?: number; readonly frequency: number },
  shared: Float64Array,
  selection: TermSelection,
): Steps<RelatedTerm[]> {
  const { documentCount, documentFrequencies } = table;
  const cells = createEmpty2x2();
  const getCellsWith = (otherTerm: number): Contingency2x2 =>
    fill2x2(cells, shared[otherTerm], term.frequency, documentFrequencies[otherTerm], documentCount);

  const candidates = resolveCandidates(table, selection);
  const { terms } = yield* selectTopTermsInSteps(table, selection, {
    candidates,
    counts: gatherCounts(shared, candidates),
    direction: 'DESC',
    isEligible: (otherTerm, count) => otherTerm !== term.id && count > 0 && isOverRepresented(getCellsWith(otherTerm)),
    score: (otherTerm) => computeLogLikelihoodRatio(getCellsWith(otherTerm)),
  });
  return Array.from(terms, (otherTerm) => ({
    term: otherTerm,
    sharedDocuments: shared[otherTerm],
    logLikelihoodRatio: computeLogLikelihoodRatio(getCellsWith(otherTerm)),
    npmi: computeNpmi(getCellsWith(otherTerm)),
  }));
}

function getGroupCandidates(
  byGroup: SparseTable,
  group: number,
  candidates: Int32Array | undefined,
  skipAbsentTerms: boolean,
): Pick<RankingCandidates, 'candidates' | 'counts'> {
  if (candidates)
    return { candidates, counts: Float64Array.from(candidates, (term) => getCount(byGroup, group, term)) };
  const [terms, counts] = [getRowColumns(byGroup, group), getRowCounts(byGroup, group)];
  if (skipAbsentTerms) return { candidates: terms, counts };
  const byTerm = new Float64Array(byGroup.columnCount);
  terms.forEach((term, index) => (byTerm[term] = counts[index]));
  return { candidates, counts: byTerm };
}

function gatherCounts(byTerm: Float64Array, candidates: Int32Array | undefined): Float64Array {
  return candidates ? Float64Array.from(candidates, (term) => byTerm[term]) : byTerm;
}

/** The selection's candidate ids that are in scope, deduplicated and ascending. */
function resolveCandidates({ documentFrequencies }: TermTable, { candidates }: TermSelection): Int32Array | undefined {
  if (!candidates) return undefined;
  return Int32Array.from(new Set(candidates))
    .filter((term) => documentFrequencies[term] > 0)
    .sort();
}

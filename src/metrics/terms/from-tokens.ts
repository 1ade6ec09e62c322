// The library's term API: terms and groups are identified by their text and label instead of by index.
import { runToCompletion } from '../../common/steps.ts';
import { sumCells, transposeTable } from '../../collections/sparse-operations.ts';
import { getColumnTotals, getRowTotals, type SparseTable } from '../../collections/sparse-table.ts';
import { createBadInputError, quoteText } from '../../common/errors.ts';
import { computeStableSum } from '../entropy.ts';
import { checkNumber, resolveChoice } from '../validation.ts';
import { ASSOCIATION_METRICS, scoreAssociation, type AssociationMetric } from './association-metrics.ts';
import { getAssociation } from './association.ts';
import {
  rankGroupTermsInSteps,
  rankTermsInSteps,
  type AssociationOrder,
  type Representation,
  type TermOrder,
} from './ranking.ts';
import type { TermSelection } from './select.ts';
import { createTermTable, withOccurrences, type TermTable } from './table.ts';
import { scoreTerm, TERM_METRICS, type TermMetric } from './term-metrics.ts';

/** The result of `countTerms`. Pass it to the scoring functions; its properties are not a stable API. */
export interface LabelledTermCounts<Label> {
  readonly table: TermTable;
  readonly terms: readonly string[];
  readonly idByTerm: ReadonlyMap<string, number>;
  readonly groupByLabel: ReadonlyMap<Label, number>;
}

export interface ScoredTerm {
  readonly term: string;
  /** Null if the score is undefined or infinite. */
  readonly score: number | null;
}

export interface TopTermsOptions {
  /** The maximum number of terms. Default: 20. */
  readonly first?: number;
}

/**
 * Counts terms by label, for `computeTermScore`, `listTopTerms` and `listTopGroupTerms`. Documents whose label is null or
 * undefined are omitted.
 *
 * @param documents - Each document's tokens, including repeats. They are used as given, with no normalisation.
 * @param labels - Each document's label or cluster.
 * @throws {UserError} `BAD_USER_INPUT` if the lists differ in length, or a document is a string instead of a list.
 * @example
 * const counts = countTerms([['rain', 'today'], ['goal', 'today']], ['weather', 'sport']);
 */
export function countTerms<Label>(
  documents: ArrayLike<readonly string[]>,
  labels: ArrayLike<Label | null | undefined>,
): LabelledTermCounts<Label> {
  if (documents.length !== labels.length) {
    throw createBadInputError(
      `Expected documents and labels to have equal length, but got ${documents.length} and ${labels.length}.`,
    );
  }
  const idByTerm = new Map<string, number>();
  const groupByLabel = new Map<Label, number>();
  const groupSizes: number[] = [];
  const postings = { terms: [] as number[], groups: [] as number[], occurrences: [] as number[] };
  for (let index = 0; index < documents.length; index++) {
    const [tokens, label] = [documents[index], labels[index]];
    if (!Array.isArray(tokens)) {
      throw createBadInputError(`Expected documents[${index}] to be an array of tokens, but got ${typeof tokens}.`);
    }
    if (label == null) continue;
    const group = groupByLabel.getOrInsert(label, groupByLabel.size);
    groupSizes[group] = (groupSizes[group] ?? 0) + 1;
    for (const [term, repeats] of Map.groupBy<string, string>(tokens, (token) => token)) {
      postings.terms.push(idByTerm.getOrInsert(term, idByTerm.size));
      postings.groups.push(group);
      postings.occurrences.push(repeats.length);
    }
  }

  const [rows, columns] = [Int32Array.from(postings.terms), Int32Array.from(postings.groups)];
  const sumPostings = (counts: Float64Array): SparseTable =>
    sumCells([{ rows, columns, counts }], idByTerm.size, groupByLabel.size);
  const byTerm = sumPostings(new Float64Array(rows.length).fill(1));
  const occurrences = sumPostings(Float64Array.from(postings.occurrences));
  const documentTable = createTermTable({
    documentCount: computeStableSum(groupSizes),
    groupSizes,
    documentFrequencies: getRowTotals(byTerm),
    byTerm,
    byGroup: transposeTable(byTerm),
  });
  const table = withOccurrences(documentTable, {
    byTerm: occurrences,
    termTotals: getRowTotals(occurrences),
    groupTotals: getColumnTotals(occurrences),
    total: computeStableSum(occurrences.counts),
  });
  return { table, terms: [...idByTerm.keys()], idByTerm, groupByLabel };
}

/**
 * Scores one term against all labels.
 *
 * @param counts - The result of `countTerms`.
 * @param term - The term's text.
 * @param score - The metric, such as `INFORMATION_GAIN` or `CHI2_MAX`, and its parameters.
 * @returns The score; null if it is undefined or infinite, or if no counted document contains `term`.
 * @throws {UserError} `BAD_USER_INPUT` if the metric is unknown or a parameter is out of range.
 * @example
 * computeTermScore(counts, 'rain', { metric: 'INFORMATION_GAIN' }); // 1
 */
export function computeTermScore<Label>(
  { table, idByTerm }: LabelledTermCounts<Label>,
  term: string,
  score: Omit<TermOrder, 'direction'>,
): number | null {
  const metric = resolveMetric<TermMetric>(score.metric, TERM_METRICS);
  const id = idByTerm.get(term);
  return id === undefined ? null : scoreTerm(metric, table, id, score);
}

/**
 * Lists the terms that best discriminate between the labels: by score, then by document frequency, then by text.
 *
 * @param counts - The result of `countTerms`.
 * @param options - `metric` (default `INFORMATION_GAIN`) with its parameters, `direction` and `first` (default 20).
 * @throws {UserError} `BAD_USER_INPUT` if the metric is unknown, a parameter is out of range, or the metric is
 *   `MI_AVG` without `smoothing`.
 * @example
 * listTopTerms(counts, { metric: 'CHI2_MAX', first: 1 }); // [{ term: 'goal', score: 2 }]
 */
export function listTopTerms<Label>(
  counts: LabelledTermCounts<Label>,
  options: Partial<TermOrder> & TopTermsOptions = {},
): ScoredTerm[] {
  const metric = resolveMetric<TermMetric>(options.metric ?? 'INFORMATION_GAIN', TERM_METRICS);
  const ranking = runToCompletion(
    rankTermsInSteps(counts.table, { ...options, metric }, createSelection(counts, options)),
  );
  return Array.from(ranking.terms, (id) => ({
    term: counts.terms[id],
    score: scoreTerm(metric, counts.table, id, options),
  }));
}

/**
 * Lists the terms that are most associated with one label: by score, then by document frequency, then by text.
 *
 * @param counts - The result of `countTerms`.
 * @param label - One of the labels passed to `countTerms`.
 * @param options - `metric` (default `LOG_LIKELIHOOD_RATIO`) with its parameters, `representation` (default `OVER`),
 *   `direction` and `first` (default 20).
 * @throws {UserError} `BAD_USER_INPUT` if `label`, the metric or `representation` is unknown, or a parameter is out
 *   of range.
 * @example
 * listTopGroupTerms(counts, 'weather', { metric: 'PMI' }); // [{ term: 'rain', score: 1 }]
 */
export function listTopGroupTerms<Label>(
  counts: LabelledTermCounts<Label>,
  label: Label,
  options: Partial<AssociationOrder> & TopTermsOptions & { readonly representation?: Representation } = {},
): ScoredTerm[] {
  const { table, terms, groupByLabel } = counts;
  const metric = resolveMetric<AssociationMetric>(options.metric ?? 'LOG_LIKELIHOOD_RATIO', ASSOCIATION_METRICS);
  const representation = resolveChoice('representation', options.representation, ['OVER', 'UNDER', 'ANY']);
  const group = groupByLabel.get(label);
  if (group === undefined) {
    throw createBadInputError(`Expected label to be one of the counted labels, but got ${quoteText(String(label))}.`);
  }
  const order = { ...options, metric };
  const ranking = runToCompletion(
    rankGroupTermsInSteps(table, group, representation, order, createSelection(counts, options)),
  );
  return Array.from(ranking.terms, (id) => ({
    term: terms[id],
    score: scoreAssociation(metric, table, getAssociation(table, id, group), options),
  }));
}

function resolveMetric<Metric extends string>(metric: Metric, registry: Record<Metric, unknown>): Metric {
  return resolveChoice('metric', metric ?? '', Object.keys(registry) as Metric[]);
}

function createSelection<Label>(
  { terms }: LabelledTermCounts<Label>,
  { first = 20, direction }: TopTermsOptions & Pick<TermOrder, 'direction'>,
): TermSelection {
  checkNumber('first', first, first >= 0 && Math.floor(first) === first, 'an integer of 0 or more');
  resolveChoice('direction', direction, ['ASC', 'DESC']);
  // UTF-8 byte order is code point order.
  return {
    limit: first,
    compareText: (left, right) => Buffer.compare(Buffer.from(terms[left]), Buffer.from(terms[right])),
  };
}

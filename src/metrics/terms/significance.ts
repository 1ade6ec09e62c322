import { getRowColumns, getRowCounts } from '../../collections/sparse-table.ts';
import { forEachRangeInSteps, type Steps } from '../../common/steps.ts';
import { computeChi2Tail } from '../distributions.ts';
import { computeChi2, createEmpty2x2, fill2x2, type Contingency2x2 } from './contingency-2x2.ts';
import type { TermTable } from './table.ts';

/** The p-value of uncorrected χ², with one degree of freedom. */
export function computeAssociationPValue(cells: Contingency2x2): number {
  return computeChi2Tail(computeChi2(cells), 1);
}

/** Tables whose probabilities differ by less than this relative tolerance are treated as equally likely. */
const PROBABILITY_TOLERANCE = 1e-10;
const NEGLIGIBLE_WEIGHT = 1e-320;
const TERMS_PER_STEP = 1 << 15;

/**
 * Fisher's exact test, two-sided: the total probability of the tables that are no more likely than the given one.
 * Probabilities are relative to the mode and computed as products of ratios, which is more accurate than differences of
 * log-factorials.
 */
export function computeFisherPValue({ a, b, c, d }: Contingency2x2): number {
  const shift = Math.floor(((a + b + 1) * (a + c + 1)) / (a + b + c + d + 2)) - a;
  const above = listUpperTailWeights(a + shift, b - shift, c - shift, d + shift);
  const below = listUpperTailWeights(b - shift, a + shift, d + shift, c - shift);
  const observed = (shift > 0 ? below[shift] : above[-shift]) ?? 0;
  let total = 0;
  let tail = 0;
  for (const weight of above.concat(below.slice(1))) {
    total += weight;
    if (weight <= observed * (1 + PROBABILITY_TOLERANCE)) tail += weight;
  }
  return tail / total;
}

/** The probabilities of the tables with the same margins and a, a + 1, … in the first cell, relative to the first. */
function listUpperTailWeights(a: number, b: number, c: number, d: number): number[] {
  const weights: number[] = [];
  for (let step = 0, weight = 1; weight > NEGLIGIBLE_WEIGHT; step++) {
    weights.push(weight);
    weight *= ((b - step) * (c - step)) / ((a + step + 1) * (d + step + 1));
  }
  return weights;
}

/**
 * Computes the Benjamini–Hochberg adjustment of `computeAssociationPValue` over all terms in scope for `group`, and
 * returns a lookup function for that group's associations. `table` must contain the complete vocabulary. `extraTest` is
 * the 2×2 table of a phrase, which counts as one more term.
 */
export function* createQValueFunctionInSteps(
  table: TermTable,
  group: number,
  extraTest?: Contingency2x2,
): Steps<(cells: Contingency2x2) => number> {
  const testCounts = yield* countTermsByChi2InSteps(table, group);
  if (extraTest) incrementCount(testCounts, computeChi2(extraTest), 1);
  const qValues = computeQValues(testCounts);
  return (cells) => {
    const qValue = qValues.get(computeChi2(cells));
    if (qValue === undefined)
      throw new TypeError('Expected an association of the table and group passed to createQValueFunctionInSteps.');
    return qValue;
  };
}

/**
 * Returns the Benjamini–Hochberg q-value of each statistic, which has a χ² distribution with one degree of freedom.
 * `testCountsByStatistic` has the number of tests with each.
 */
export function computeQValues(testCountsByStatistic: ReadonlyMap<number, number>): Map<number, number> {
  const testCount = testCountsByStatistic.values().reduce((sum, count) => sum + count, 0);
  const qValues = new Map<number, number>();
  let rank = testCount;
  let qValue = 1;
  for (const statistic of Float64Array.from(testCountsByStatistic.keys()).sort()) {
    qValue = Math.min(qValue, computeChi2Tail(statistic, 1) * (testCount / rank));
    qValues.set(statistic, qValue);
    rank -= testCountsByStatistic.get(statistic)!;
  }
  return qValues;
}

/** Counts terms by their χ² with `group`. For absent terms χ² depends only on df, so they are counted once per df. */
function* countTermsByChi2InSteps(table: TermTable, group: number): Steps<Map<number, number>> {
  const { documentCount, documentFrequencies, groupSizes, byGroup } = table;
  const cells = createEmpty2x2();
  const termsByStatistic = new Map<number, number>();
  const addTerms = (sharedCount: number, frequency: number, terms: number): void => {
    incrementCount(
      termsByStatistic,
      computeChi2(fill2x2(cells, sharedCount, frequency, groupSizes[group], documentCount)),
      terms,
    );
  };
  if (!termsByFrequency.has(table)) termsByFrequency.set(table, yield* countTermsByFrequencyInSteps(table));
  const absentTermsByFrequency = new Map(termsByFrequency.get(table));
  const [groupTerms, sharedCounts] = [getRowColumns(byGroup, group), getRowCounts(byGroup, group)];
  yield* forEachRangeInSteps(groupTerms.length, TERMS_PER_STEP, (start, end) => {
    for (let index = start; index < end; index++) {
      const frequency = documentFrequencies[groupTerms[index]];
      addTerms(sharedCounts[index], frequency, 1);
      incrementCount(absentTermsByFrequency, frequency, -1);
    }
  });
  for (const [frequency, terms] of absentTermsByFrequency) if (terms > 0) addTerms(0, frequency, terms);
  return termsByStatistic;
}

const termsByFrequency = new WeakMap<TermTable, ReadonlyMap<number, number>>();

function* countTermsByFrequencyInSteps({ documentFrequencies }: TermTable): Steps<Map<number, number>> {
  const terms = new Map<number, number>();
  yield* forEachRangeInSteps(documentFrequencies.length, TERMS_PER_STEP, (start, end) => {
    for (const frequency of documentFrequencies.subarray(start, end))
      if (frequency > 0) incrementCount(terms, frequency, 1);
  });
  return terms;
}

function incrementCount(counts: Map<number, number>, key: number, count: number): void {
  counts.set(key, (counts.get(key) ?? 0) + count);
}

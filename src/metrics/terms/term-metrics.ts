import { computeChi2Avg, computeChi2Ceiling, computeChi2Max, computeTermChi2 } from './chi-square.ts';
import {
  computeExpectedCrossEntropy,
  computeGainRatio,
  computeInformationGain,
  computeInformationGainBound,
  computeInformationGainCeiling,
  computeKlDivergence,
  computePresenceEntropy,
  computeSymmetricUncertainty,
  computeTermEntropy,
} from './information.ts';
import { convertScore, resolveOptions, type ResolvedOptions, type TermScoreOptions } from './options.ts';
import { createMiAvgScorer, computeMiMax } from './pointwise.ts';
import { requireOccurrences, type TermTable } from './table.ts';
import type { Direction } from '../order.ts';

export interface TermMetricEntry {
  /** The name of the corresponding field of `Term`. */
  readonly field: string;
  /** Returns a function that scores a term from its row and the margins. A non-finite value represents null. */
  readonly createScorer: (table: TermTable, options: ResolvedOptions) => (term: number) => number;
  /** The direction that puts the most informative terms first. */
  readonly direction: Direction;
  /** Whether the scorer returns nats, to be converted to `unit`. */
  readonly hasUnit: boolean;
  readonly needsOccurrences: boolean;
  /** Whether the score is null without a grouping. */
  readonly needsGroups: boolean;
  /** Whether the score is null for most terms unless `smoothing` is above 0. */
  readonly needsSmoothingToRank: boolean;
  /** An upper bound for terms with m = `frequency`. A ranking uses it to skip rare terms without scoring them. */
  readonly ceiling: ((table: TermTable, frequency: number) => number) | undefined;
  /** An upper bound for `term` that is much cheaper to compute than its score. */
  readonly bound: ((table: TermTable, term: number) => number) | undefined;
}

function defineMetric(
  field: string,
  createScorer: TermMetricEntry['createScorer'],
  traits: Partial<TermMetricEntry> = {},
): TermMetricEntry {
  return {
    field,
    createScorer,
    direction: 'DESC',
    hasUnit: false,
    needsOccurrences: false,
    needsGroups: true,
    needsSmoothingToRank: false,
    ceiling: undefined,
    bound: undefined,
    ...traits,
  };
}

export const TERM_METRICS = {
  DOCUMENT_FREQUENCY: defineMetric('documentFrequency', (table) => (term) => table.documentFrequencies[term], {
    needsGroups: false,
  }),
  OCCURRENCES: defineMetric('occurrences', (table) => (term) => requireOccurrences(table).termTotals[term], {
    needsGroups: false,
    needsOccurrences: true,
  }),
  ENTROPY: defineMetric('entropy', (table) => (term) => computeTermEntropy(table, term), {
    hasUnit: true,
    direction: 'ASC',
  }),
  INFORMATION_GAIN: defineMetric('informationGain', (table) => (term) => computeInformationGain(table, term), {
    hasUnit: true,
    ceiling: computeInformationGainCeiling,
    bound: computeInformationGainBound,
  }),
  GAIN_RATIO: defineMetric('gainRatio', (table) => (term) => computeGainRatio(table, term)),
  SYMMETRIC_UNCERTAINTY: defineMetric(
    'symmetricUncertainty',
    (table) => (term) => computeSymmetricUncertainty(table, term),
    {
      ceiling: (table, frequency) => 2 / (1 + table.groupEntropy / computePresenceEntropy(table, frequency)),
    },
  ),
  KL_DIVERGENCE: defineMetric('klDivergence', (table) => (term) => computeKlDivergence(table, term), { hasUnit: true }),
  EXPECTED_CROSS_ENTROPY: defineMetric(
    'expectedCrossEntropy',
    (table) => (term) => computeExpectedCrossEntropy(table, term),
    {
      hasUnit: true,
      ceiling: computeInformationGainCeiling,
      bound: computeInformationGainBound,
    },
  ),
  MI_AVG: defineMetric('miAvg', (table, { smoothing }) => createMiAvgScorer(table, smoothing), {
    hasUnit: true,
    direction: 'ASC',
    needsSmoothingToRank: true,
  }),
  MI_MAX: defineMetric(
    'miMax',
    (table, options) => (term) => computeMiMax(table, term, options.weighted, options.smoothing),
    {
      hasUnit: true,
    },
  ),
  CHI2_AVG: defineMetric('chi2Avg', (table, options) => (term) => computeChi2Avg(table, term, options.positiveOnly), {
    ceiling: computeChi2Ceiling,
  }),
  CHI2_MAX: defineMetric('chi2Max', (table, options) => (term) => computeChi2Max(table, term, options.positiveOnly), {
    ceiling: computeChi2Ceiling,
  }),
  CHI2: defineMetric('chi2', (table) => (term) => computeTermChi2(table, term)),
} satisfies Record<string, TermMetricEntry>;

export type TermMetric = keyof typeof TERM_METRICS;

/** The value of `metric` for a term in scope, or null if it is undefined or infinite. */
export function scoreTerm(
  metric: TermMetric,
  table: TermTable,
  term: number,
  options: TermScoreOptions = {},
): number | null {
  const resolved = resolveOptions(options);
  const entry = TERM_METRICS[metric];
  return isDefinedOn(entry, table)
    ? convertScore(entry.createScorer(table, resolved)(term), entry.hasUnit, resolved)
    : null;
}

export function isDefinedOn({ needsGroups }: TermMetricEntry, table: TermTable): boolean {
  return !needsGroups || table.labelCount > 0;
}

/** The field `conditionalEntropy`, H(C|T). */
export function computeConditionalEntropy(
  table: TermTable,
  term: number,
  options: TermScoreOptions = {},
): number | null {
  if (!isDefinedOn(TERM_METRICS.INFORMATION_GAIN, table)) return null;
  return convertScore(table.groupEntropy - computeInformationGain(table, term), true, resolveOptions(options));
}

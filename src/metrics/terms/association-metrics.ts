import { computeCTfIdf, computeLogOddsZ, type Association } from './association.ts';
import {
  computeBns,
  computeChi2,
  computeMutualInformation,
  computeGnd,
  computeJlh,
  computeLogLikelihoodRatio,
  computeLogOddsRatio,
  computeNpmi,
  computePmi,
} from './contingency-2x2.ts';
import { convertScore, resolveOptions, type ResolvedOptions, type TermScoreOptions } from './options.ts';
import type { TermTable } from './table.ts';

export interface AssociationMetricEntry {
  /** The name of the corresponding field of `Association`. */
  readonly field: string;
  /** Reads only the term's row and the margins. A non-finite value represents null. */
  readonly score: (association: Association, options: ResolvedOptions, table: TermTable) => number;
  /** Whether the score is lowest for the most under-represented terms, which are then sorted ascending by default. */
  readonly isSigned: boolean;
  /**
   * Whether the score of an over-represented term depends only on its 2×2 table and, for a fixed A, never increases
   * with B. A ranking uses this to skip terms without scoring them.
   */
  readonly decreasesWithOutsideCount: boolean;
  /** Whether `score` returns nats, to be converted to `unit`. */
  readonly hasUnit: boolean;
  readonly needsOccurrences: boolean;
}

function defineMetric(
  field: string,
  score: AssociationMetricEntry['score'],
  traits: Partial<AssociationMetricEntry> = {},
): AssociationMetricEntry {
  return {
    field,
    score,
    isSigned: false,
    decreasesWithOutsideCount: false,
    hasUnit: false,
    needsOccurrences: false,
    ...traits,
  };
}

export const ASSOCIATION_METRICS = {
  DOCUMENT_FREQUENCY: defineMetric('withTermInGroup', (cells) => cells.a),
  CHI2: defineMetric('chi2', (cells, { positiveOnly, yates }) => computeChi2(cells, positiveOnly, yates), {
    decreasesWithOutsideCount: true,
  }),
  LOG_LIKELIHOOD_RATIO: defineMetric('logLikelihoodRatio', computeLogLikelihoodRatio, {
    decreasesWithOutsideCount: true,
  }),
  INFORMATION_GAIN: defineMetric('informationGain', computeMutualInformation, {
    decreasesWithOutsideCount: true,
    hasUnit: true,
  }),
  PMI: defineMetric('pmi', (cells, { smoothing }) => computePmi(cells, smoothing), { isSigned: true, hasUnit: true }),
  NPMI: defineMetric('npmi', computeNpmi, { isSigned: true }),
  LOG_ODDS_RATIO: defineMetric('logOddsRatio', computeLogOddsRatio, { isSigned: true }),
  LOG_ODDS_Z: defineMetric('logOddsZ', (association, { prior }, table) => computeLogOddsZ(association, table, prior), {
    isSigned: true,
    needsOccurrences: true,
  }),
  BNS: defineMetric('bns', computeBns),
  JLH: defineMetric('jlh', computeJlh, { decreasesWithOutsideCount: true }),
  GND: defineMetric('gnd', computeGnd),
  C_TF_IDF: defineMetric('cTfIdf', (association, _, table) => computeCTfIdf(association, table), {
    needsOccurrences: true,
  }),
} satisfies Record<string, AssociationMetricEntry>;

export type AssociationMetric = keyof typeof ASSOCIATION_METRICS;

/** The value of `metric` for `association`, or null if it is undefined or infinite. */
export function scoreAssociation(
  metric: AssociationMetric,
  table: TermTable,
  association: Association,
  options: TermScoreOptions = {},
): number | null {
  const resolved = resolveOptions(options);
  const { score, hasUnit } = ASSOCIATION_METRICS[metric];
  return convertScore(score(association, resolved, table), hasUnit, resolved);
}

import { convertFromNats } from '../entropy.ts';
import type { Direction } from '../order.ts';
import { computeAdjustedMutualInformation } from './adjusted-information.ts';
import type { Contingency } from './contingency.ts';
import {
  computeCompleteness,
  computeHomogeneity,
  computeMutualInformation,
  computeNormalizedMutualInformation,
  computeVariationOfInformation,
  computeVMeasure,
} from './information.ts';
import { computeAccuracy, computeNormalizedAccuracy, computePairSetsIndex } from './matching-scores.ts';
import { resolveChoice } from '../validation.ts';
import { resolveOptions, type AgreementOptions, type ResolvedOptions } from './options.ts';
import { areIdentical, toWeightedContingency, type WeightedContingency } from './weighted-contingency.ts';
import { computeAdjustedRandIndex, computeFowlkesMallows, computeJaccardIndex, computeRandIndex } from './pairs.ts';
import {
  computeBCubedF1,
  computeBCubedPrecision,
  computeBCubedRecall,
  computeInversePurity,
  computePurity,
} from './purity.ts';

export type Range = readonly [min: number, max: number];

export interface AgreementMetricEntry<Field extends string = string> {
  /** The name of the corresponding field of `Comparison`. */
  readonly field: Field;
  /** Requires a non-empty table. `scoreAgreement` applies the rules that are common to all metrics. */
  readonly compute: (weighted: WeightedContingency, options: ResolvedOptions) => number;
  readonly range: Range;
  /** The direction that puts the best score first. */
  readonly direction: Direction;
  /** Whether swapping reference and candidate preserves the score, under the default options. */
  readonly isSymmetric: boolean;
  /** Whether `compute` returns nats, to be converted to `unit`. */
  readonly hasUnit: boolean;
  /** Whether `compute` needs more than a linear pass over the cells. */
  readonly isCostly: boolean;
  /** Whether `BY_NAME` matching applies, under which identical partitions do not necessarily score 1. */
  readonly usesMatching: boolean;
}

function defineMetric<const Field extends string>(
  field: Field,
  compute: AgreementMetricEntry['compute'],
  traits: Partial<Omit<AgreementMetricEntry, 'field' | 'compute'>> = {},
): AgreementMetricEntry<Field> {
  return {
    field,
    compute,
    range: [0, 1],
    direction: 'DESC',
    isSymmetric: true,
    hasUnit: false,
    isCostly: false,
    usesMatching: false,
    ...traits,
  };
}

export const AGREEMENT_METRICS = {
  V_MEASURE: defineMetric('vMeasure', computeVMeasure),
  HOMOGENEITY: defineMetric('homogeneity', computeHomogeneity, { isSymmetric: false }),
  COMPLETENESS: defineMetric('completeness', computeCompleteness, { isSymmetric: false }),
  MUTUAL_INFORMATION: defineMetric('mutualInformation', computeMutualInformation, {
    range: [0, Infinity],
    hasUnit: true,
  }),
  NORMALIZED_MUTUAL_INFORMATION: defineMetric('normalizedMutualInformation', computeNormalizedMutualInformation),
  ADJUSTED_MUTUAL_INFORMATION: defineMetric('adjustedMutualInformation', computeAdjustedMutualInformation, {
    range: [-Infinity, 1],
    isCostly: true,
  }),
  VARIATION_OF_INFORMATION: defineMetric('variationOfInformation', computeVariationOfInformation, {
    range: [0, Infinity],
    direction: 'ASC',
    hasUnit: true,
  }),
  RAND_INDEX: defineMetric('randIndex', computeRandIndex),
  ADJUSTED_RAND_INDEX: defineMetric('adjustedRandIndex', computeAdjustedRandIndex, { range: [-0.5, 1] }),
  FOWLKES_MALLOWS: defineMetric('fowlkesMallows', computeFowlkesMallows),
  JACCARD_INDEX: defineMetric('jaccardIndex', computeJaccardIndex),
  PURITY: defineMetric('purity', computePurity, { isSymmetric: false }),
  INVERSE_PURITY: defineMetric('inversePurity', computeInversePurity, { isSymmetric: false }),
  ACCURACY: defineMetric('accuracy', computeAccuracy, { isCostly: true, usesMatching: true }),
  NORMALIZED_ACCURACY: defineMetric('normalizedAccuracy', computeNormalizedAccuracy, {
    range: [-1, 1],
    isSymmetric: false,
    isCostly: true,
    usesMatching: true,
  }),
  PAIR_SETS_INDEX: defineMetric('pairSetsIndex', computePairSetsIndex, { isCostly: true }),
  B_CUBED_PRECISION: defineMetric('bCubedPrecision', computeBCubedPrecision, { isSymmetric: false }),
  B_CUBED_RECALL: defineMetric('bCubedRecall', computeBCubedRecall, { isSymmetric: false }),
  B_CUBED_F1: defineMetric('bCubedF1', computeBCubedF1),
} as const;

export type AgreementMetric = keyof typeof AGREEMENT_METRICS;

export interface AgreementScore extends AgreementOptions {
  readonly metric: AgreementMetric;
}

const METRIC_NAMES = Object.keys(AGREEMENT_METRICS) as AgreementMetric[];

/** Validates `score` as `scoreAgreement` does, so that a caller can fail before it counts a table. */
export function checkAgreementScore(score: AgreementScore): void {
  getMetricEntry(score);
  resolveOptions(score);
}

/**
 * Scores the agreement between the two groupings of a contingency table.
 *
 * @param contingency - A table from `contingencyOfLabels`.
 * @param score - `metric`, such as `V_MEASURE` or `ADJUSTED_RAND_INDEX`, and its parameters: `beta` (default 1),
 *   `normalization` (`MARGINAL`), `average` (`ARITHMETIC`) and `unit` (`BITS`).
 * @returns The score, or null if the table is empty.
 * @throws {UserError} `BAD_USER_INPUT` if the metric is unknown or a parameter is out of range.
 * @example
 * scoreAgreement(contingencyOfLabels([0, 0, 1, 1], [0, 0, 1, 2]), { metric: 'V_MEASURE' }); // 0.8
 */
export function scoreAgreement(contingency: Contingency, score: AgreementScore): number | null {
  const { compute, range, hasUnit, usesMatching } = getMetricEntry(score);
  const options = resolveOptions(score);
  if (contingency.documentCount === 0) return null;
  const weighted = toWeightedContingency(contingency);
  const dependsOnNames = usesMatching && contingency.columnByRow !== null;
  if (range[1] === 1 && (dependsOnNames ? computeAccuracy(weighted) === 1 : areIdentical(weighted))) return 1;
  const value = clampToRange(compute(weighted, options), range);
  return hasUnit ? convertFromNats(value, options.unit) : value;
}

/** Whether swapping reference and candidate preserves `score`, so that a score matrix is symmetric. */
export function isSymmetricScore(score: AgreementScore): boolean {
  return getMetricEntry(score).isSymmetric && (score.metric !== 'V_MEASURE' || resolveOptions(score).beta === 1);
}

export function getMetricEntry({ metric }: AgreementScore): AgreementMetricEntry {
  return AGREEMENT_METRICS[resolveChoice('metric', metric ?? '', METRIC_NAMES)];
}

export function clampToRange(value: number, [min, max]: Range): number {
  return Math.min(max, Math.max(min, value));
}

// Scores of a 2×2 contingency table. An undefined score is NaN, which `convertScore` maps to null.
import { computeNormalQuantile } from '../distributions.ts';
import { computeLnRatio, computeWeightedLnRatio } from './logarithm.ts';

/** The 2×2 table of documents for a term and a group. */
export interface Contingency2x2 {
  /** With the term, in the group. */
  a: number;
  /** With the term, outside the group. */
  b: number;
  /** Without the term, in the group. */
  c: number;
  /** Without the term, outside the group. */
  d: number;
}

/** Computes the four cells from A (`sharedCount`) and the margins, in place, so that a ranking can reuse one object. */
export function fill2x2<Cells extends Contingency2x2>(
  cells: Cells,
  sharedCount: number,
  documentFrequency: number,
  groupSize: number,
  documentCount: number,
): Cells {
  cells.a = sharedCount;
  cells.b = documentFrequency - sharedCount;
  cells.c = groupSize - sharedCount;
  cells.d = documentCount - documentFrequency - groupSize + sharedCount;
  return cells;
}

export function createEmpty2x2(): Contingency2x2 {
  return { a: 0, b: 0, c: 0, d: 0 };
}

/** AD − BC: positive when the term is over-represented. Exact up to 189 million documents. */
export function getCrossProductDifference({ a, b, c, d }: Contingency2x2): number {
  return a * d - b * c;
}

export function isOverRepresented(cells: Contingency2x2): boolean {
  return getCrossProductDifference(cells) > 0;
}

/** Pearson's χ². A margin of 0 makes AD = BC, and so gives 0. */
export function computeChi2(cells: Contingency2x2, positiveOnly: boolean = false, yates: boolean = false): number {
  const { a, b, c, d } = cells;
  const total = a + b + c + d;
  const distance =
    (positiveOnly ? getCrossProductDifference(cells) : Math.abs(getCrossProductDifference(cells))) -
    (yates ? total / 2 : 0);
  return distance > 0 ? total * ((distance * distance) / ((a + b) * (c + d) * ((a + c) * (b + d)))) : 0;
}

/** G² (Dunning 1993). */
export function computeLogLikelihoodRatio({ a, b, c, d }: Contingency2x2): number {
  const total = a + b + c + d;
  const sum =
    computeWeightedLnRatio(a, a * total, (a + b) * (a + c)) +
    computeWeightedLnRatio(b, b * total, (a + b) * (b + d)) +
    computeWeightedLnRatio(c, c * total, (c + d) * (a + c)) +
    computeWeightedLnRatio(d, d * total, (c + d) * (b + d));
  return Math.max(0, 2 * sum);
}

/** The mutual information of the four cells, in nats. */
export function computeMutualInformation(cells: Contingency2x2): number {
  return Math.min(Math.LN2, computeLogLikelihoodRatio(cells) / (2 * (cells.a + cells.b + cells.c + cells.d)));
}

/** Pointwise mutual information in nats; −∞ when A and the smoothing are 0. */
export function computePmi({ a, b, c, d }: Contingency2x2, smoothing: number): number {
  return computeLnRatio(
    (a + smoothing) * (a + b + c + d + 4 * smoothing),
    (a + b + 2 * smoothing) * (a + c + 2 * smoothing),
  );
}

/** PMI scaled to [−1, 1] (Bouma 2009). */
export function computeNpmi(cells: Contingency2x2): number {
  const { a, b, c, d } = cells;
  if (a === 0) return -1;
  if (b + c + d === 0) return NaN;
  return b + c === 0 ? 1 : computePmi(cells, 0) / computeLnRatio(a + b + c + d, a);
}

/** With Haldane and Anscombe's ½ in each cell. */
export function computeLogOddsRatio({ a, b, c, d }: Contingency2x2): number {
  return computeLnRatio((a + 0.5) * (d + 0.5), (b + 0.5) * (c + 0.5));
}

const MIN_BNS_RATE = 0.0005;

/** Bi-normal separation (Forman 2003). */
export function computeBns({ a, b, c, d }: Contingency2x2): number {
  return b + d === 0 ? NaN : Math.abs(computeClampedQuantile(a, c) - computeClampedQuantile(b, d));
}

/** Φ⁻¹ of the clamped rate. Evaluated in the lower tail, so that a rate and its complement give exact opposites. */
function computeClampedQuantile(positiveCount: number, negativeCount: number): number {
  const quantile = computeNormalQuantile(
    Math.max(MIN_BNS_RATE, Math.min(positiveCount, negativeCount) / (positiveCount + negativeCount)),
  );
  return positiveCount > negativeCount ? -quantile : quantile;
}

/** Elasticsearch's default heuristic: the absolute increase in the term's rate times the relative increase. */
export function computeJlh(cells: Contingency2x2): number {
  const { a, b, c } = cells;
  return isOverRepresented(cells) ? (getCrossProductDifference(cells) * a) / ((a + c) * (a + c) * (a + b)) : 0;
}

/** exp(−normalised Google distance) (Cilibrasi and Vitányi 2007). */
export function computeGnd({ a, b, c, d }: Contingency2x2): number {
  if (a === 0) return 0;
  const span = computeLnRatio(a + b + c + d, a + Math.min(b, c));
  return span === 0 ? NaN : Math.exp(-computeLnRatio(a + Math.max(b, c), a) / span);
}

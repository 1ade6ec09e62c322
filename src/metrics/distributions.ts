import { createRequire } from 'node:module';
import type erfc from '@stdlib/math-base-special-erfc';
import type erfcinv from '@stdlib/math-base-special-erfcinv';
import type gammaln from '@stdlib/math-base-special-gammaln';
import type tCdf from '@stdlib/stats-base-dists-t-cdf';
import type tQuantile from '@stdlib/stats-base-dists-t-quantile';

// Each of these packages loads 100 or more files, so they are required on first use rather than at start-up.
const require = createRequire(import.meta.url);
let complementaryError: typeof erfc | undefined;
let inverseComplementaryError: typeof erfcinv | undefined;
let lnGamma: typeof gammaln | undefined;
let studentCdf: typeof tCdf | undefined;
let studentQuantile: typeof tQuantile | undefined;

const NEGLIGIBLE_TERM = 1e-20;

/**
 * P(X ≥ `statistic`) under the χ² distribution, computed directly so that small values keep their relative accuracy.
 * For integer `degreesOfFreedom` it is a finite sum of Poisson terms. @stdlib's `gammainc` 0.3.1 is not used, because
 * its error reaches 2% from about 340 degrees of freedom.
 */
export function computeChi2Tail(statistic: number, degreesOfFreedom: number): number {
  if (statistic === 0) return 1;
  const x = statistic / 2;
  if (degreesOfFreedom % 2 === 0) return Math.min(1, sumPoissonTerms(x, 0, degreesOfFreedom / 2 - 1));
  complementaryError ??= require('@stdlib/math-base-special-erfc') as typeof erfc;
  return Math.min(1, complementaryError(Math.sqrt(x)) + sumPoissonTerms(x, 0.5, degreesOfFreedom / 2 - 1));
}

/** Σ e⁻ˣ·xᵏ/k! for k = first, first + 1, …, last, summed outward from the largest term until terms are negligible. */
function sumPoissonTerms(x: number, first: number, last: number): number {
  if (last < first) return 0;
  const peak = Math.min(last, first + Math.floor(x));
  let sum = 1;
  for (let k = peak, term = 1; k > first && term > NEGLIGIBLE_TERM; k--) sum += term *= k / x;
  for (let k = peak + 1, term = 1; k <= last && term > NEGLIGIBLE_TERM; k++) sum += term *= x / k;
  lnGamma ??= require('@stdlib/math-base-special-gammaln') as typeof gammaln;
  return sum * Math.exp(peak * Math.log(x) - x - lnGamma(peak + 1));
}

/** The quantile function Φ⁻¹ of the standard normal distribution. */
export function computeNormalQuantile(probability: number): number {
  inverseComplementaryError ??= require('@stdlib/math-base-special-erfcinv') as typeof erfcinv;
  return -Math.SQRT2 * inverseComplementaryError(2 * probability);
}

/** The quantile function of Student's t distribution. */
export function computeStudentQuantile(probability: number, degreesOfFreedom: number): number {
  studentQuantile ??= require('@stdlib/stats-base-dists-t-quantile') as typeof tQuantile;
  return studentQuantile(probability, degreesOfFreedom);
}

/** P(|T| ≥ |`statistic`|) under Student's t distribution. */
export function computeStudentTail(statistic: number, degreesOfFreedom: number): number {
  if (!Number.isFinite(statistic)) return 0;
  studentCdf ??= require('@stdlib/stats-base-dists-t-cdf') as typeof tCdf;
  return 2 * studentCdf(-Math.abs(statistic), degreesOfFreedom);
}

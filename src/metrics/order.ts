export type Direction = 'ASC' | 'DESC';

/**
 * The largest difference from `score` that is treated as rounding error, and therefore as a tie. Rounding scores to a
 * fixed number of digits instead would split the ties that straddle a rounding boundary.
 */
export function getTieTolerance(score: number): number {
  return 1e-14 + 1e-12 * Math.abs(score);
}

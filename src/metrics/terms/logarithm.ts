/** ln(x/y), which keeps its relative accuracy when x and y are close. */
export function computeLnRatio(x: number, y: number): number {
  return 2 * x > y && x < 2 * y ? Math.log1p((x - y) / y) : Math.log(x / y);
}

/** weight·ln(x/y), with 0·ln 0 = 0. */
export function computeWeightedLnRatio(weight: number, x: number, y: number): number {
  return weight === 0 ? 0 : weight * computeLnRatio(x, y);
}

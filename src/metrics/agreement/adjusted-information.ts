import { StableSum } from '../entropy.ts';
import { computeUnsharedEntropy } from './information.ts';
import { memoize } from './memoize.ts';
import type { ResolvedOptions } from './options.ts';
import { countGroups, divideOrZero, getSizeHistogram, type WeightedContingency } from './weighted-contingency.ts';

/** Tail probabilities below this fraction of the mode's are smaller than a double's rounding error. */
const NEGLIGIBLE_WEIGHT = 1e-18;

/** Lookup table of n·ln n for small counts. */
const N_LN_N = new Float64Array(2 ** 14).map((_, n) => (n === 0 ? 0 : n * Math.log(n)));

/** Vinh, Epps and Bailey (2010), with E[I] exact under the hypergeometric model. */
export function computeAdjustedMutualInformation(
  contingency: WeightedContingency,
  { average }: ResolvedOptions,
): number {
  const aboveChance = computeInformationAboveChance(contingency);
  return divideOrZero(aboveChance, aboveChance + computeUnsharedEntropy(contingency, average));
}

/** I − E[I], in nats. The margins are fixed under the null model, so only Σ n·ln n over the cells differs. */
const computeInformationAboveChance = memoize((contingency: WeightedContingency): number => {
  const { documentCount, table, reference, candidate } = contingency;
  const groupCounts = [countGroups(reference), countGroups(candidate)];
  if (groupCounts.includes(1) || groupCounts.includes(documentCount)) return 0;

  const sum = new StableSum();
  for (let cellIndex = 0; cellIndex < table.counts.length; cellIndex++) sum.add(computeNLnN(table.counts[cellIndex]));
  const columnSizes = getSizeHistogram(candidate);
  for (const [rowSize, rows] of getSizeHistogram(reference)) {
    for (const [columnSize, columns] of columnSizes) {
      sum.add(-rows * columns * computeExpectedNLnN(rowSize, columnSize, documentCount));
    }
  }
  return sum.value / documentCount;
});

/**
 * E[n·ln n], where n is the size of the intersection of random subsets of sizes `a` and `b` out of `total`. Each
 * probability is computed from its neighbour, relative to the mode, so no factorial is needed and the loops end after a
 * few standard deviations.
 */
function computeExpectedNLnN(a: number, b: number, total: number): number {
  const rest = total - a - b;
  const mode = Math.floor(((a + 1) * (b + 1)) / (total + 2));
  const valueAtMode = computeNLnN(mode);
  let mass = 1;
  let aboveMode = 0;
  for (let n = mode, weight = 1, maxOverlap = Math.min(a, b); n < maxOverlap && weight > NEGLIGIBLE_WEIGHT; n++) {
    weight *= ((a - n) * (b - n)) / ((n + 1) * (rest + n + 1));
    mass += weight;
    aboveMode += weight * (computeNLnN(n + 1) - valueAtMode);
  }
  for (let n = mode, weight = 1, minOverlap = Math.max(0, -rest); n > minOverlap && weight > NEGLIGIBLE_WEIGHT; n--) {
    weight *= (n * (rest + n)) / ((a - n + 1) * (b - n + 1));
    mass += weight;
    aboveMode += weight * (computeNLnN(n - 1) - valueAtMode);
  }
  return valueAtMode + aboveMode / mass;
}

function computeNLnN(n: number): number {
  return n < N_LN_N.length ? N_LN_N[n] : n * Math.log(n);
}

import { sumCells } from '../../collections/sparse-operations.ts';
import { getCount } from '../../collections/sparse-table.ts';
import { computeStableSum } from '../entropy.ts';
import { getMetricEntry, checkAgreementScore, type AgreementScore } from './agreement-metrics.ts';
import { createContingency, resolveNoisePolicy, type Contingency, type NoisePolicy } from './contingency.ts';
import {
  resolveResamplingOptions,
  runJackknife,
  scoreWithCounts,
  type ConfidenceInterval,
  type ResamplingOptions,
} from './jackknife.ts';
import { isTooSmallForInterval } from './sparsity.ts';
import { areTied } from './summary.ts';

/** Document counts by group index in the reference and in two runs. Cells may be in any order, and may repeat. */
export interface ThreeWayTable {
  readonly references: Int32Array;
  readonly firsts: Int32Array;
  readonly seconds: Int32Array;
  readonly counts: Float64Array;
  /** `EXCLUDE` drops the documents that are noise on any side, so that both runs are scored on the same documents. */
  readonly noise?: NoisePolicy | null;
  readonly referenceNoise?: number | null;
  readonly firstNoise?: number | null;
  readonly secondNoise?: number | null;
}

export interface Advantage {
  readonly documentCount: number;
  /** The first run's score minus the second's. */
  readonly difference: ConfidenceInterval;
  readonly pValue: number;
  /** Whether the table of either run satisfies `isTooSmallForInterval`. */
  readonly isTooSmall: boolean;
}

/** A paired delete-d jackknife: both runs are scored on the same subsamples. Null if the table is empty. */
export function computeAdvantage(
  threeWay: ThreeWayTable,
  score: AgreementScore,
  options?: ResamplingOptions | null,
): Advantage | null {
  checkAgreementScore(score);
  const resolved = resolveResamplingOptions(options);
  const table = normalizeCells(threeWay);
  const documentCount = computeStableSum(table.counts);
  if (documentCount === 0) return null;

  const runs = [
    createRunScorer(table, table.firsts, table.firstNoise, score),
    createRunScorer(table, table.seconds, table.secondNoise, score),
  ];
  const computeDifference = (counts: Float64Array): number => {
    const [first, second] = runs.map(({ scoreCounts }) => scoreCounts(counts));
    return areTied(first, second) ? 0 : first - second;
  };
  const [min, max] = getMetricEntry(score).range;
  const { interval, pValue } = runJackknife(table.counts, computeDifference, [min - max, max - min], resolved);
  const isTooSmall = runs.some(({ contingency }) => isTooSmallForInterval(contingency));
  return { documentCount, difference: interval, pValue, isTooSmall };
}

/** Drops excluded noise, then sorts the cells and merges duplicates, so that subsamples do not depend on input order. */
function normalizeCells(table: ThreeWayTable): ThreeWayTable {
  const { references, firsts, seconds, referenceNoise, firstNoise, secondNoise } = table;
  const excludesNoise = resolveNoisePolicy(table.noise) === 'EXCLUDE';
  const isNoise = (cell: number): boolean =>
    references[cell] === referenceNoise || firsts[cell] === firstNoise || seconds[cell] === secondNoise;
  const compareCells = (left: number, right: number): number =>
    references[left] - references[right] || firsts[left] - firsts[right] || seconds[left] - seconds[right];

  const cells: number[] = [];
  const counts: number[] = [];
  for (const cell of Array.from(table.counts.keys()).sort(compareCells)) {
    if (excludesNoise && isNoise(cell)) continue;
    if (cells.length > 0 && compareCells(cell, cells.at(-1)!) === 0) counts[counts.length - 1] += table.counts[cell];
    else {
      cells.push(cell);
      counts.push(table.counts[cell]);
    }
  }
  const gatherGroups = (groups: Int32Array): Int32Array => Int32Array.from(cells, (cell) => groups[cell]);
  return {
    ...table,
    references: gatherGroups(references),
    firsts: gatherGroups(firsts),
    seconds: gatherGroups(seconds),
    counts: Float64Array.from(counts),
  };
}

/** Returns one run's table against the reference, and a function that scores it given a count for each cell of the three-way table. */
function createRunScorer(
  { references: rows, counts, noise, referenceNoise }: ThreeWayTable,
  columns: Int32Array,
  noiseColumn: number | null | undefined,
  score: AgreementScore,
): { contingency: Contingency; scoreCounts: (counts: Float64Array) => number } {
  const table = sumCells([{ rows, columns, counts }], countGroupIndexes(rows), countGroupIndexes(columns));
  const contingency = createContingency(table, { noise, noiseRow: referenceNoise, noiseColumn });
  const cellIndexes = { ...table, counts: table.counts.map((_, cellIndex) => cellIndex) };
  const targets = rows.map((row, cell) => getCount(cellIndexes, row, columns[cell]));
  const scoreCounts = (threeWayCounts: Float64Array): number => {
    const twoWayCounts = new Float64Array(table.counts.length);
    for (let cell = 0; cell < threeWayCounts.length; cell++) twoWayCounts[targets[cell]] += threeWayCounts[cell];
    return scoreWithCounts(contingency, twoWayCounts, score);
  };
  return { contingency, scoreCounts };
}

function countGroupIndexes(groups: Int32Array): number {
  return groups.reduce((groupCount, group) => Math.max(groupCount, group + 1), 0);
}

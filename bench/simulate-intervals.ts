// Measures the coverage of 95% confidence intervals, and how often `advantage` reports p < 0.05 for two equally good
// runs, on the samples for which the API gives an interval. It is seeded, so every machine prints the same table.
// Usage: node bench/simulate-intervals.ts [TRIALS [METRIC...]]
import { randomLcg } from 'd3-random';
import { computeAdvantage } from '../src/metrics/agreement/advantage.ts';
import { AGREEMENT_METRICS, scoreAgreement, type AgreementMetric } from '../src/metrics/agreement/agreement-metrics.ts';
import { contingencyOfLabels } from '../src/metrics/agreement/from-labels.ts';
import { confidenceInterval } from '../src/metrics/agreement/jackknife.ts';
import { isTooSmallForInterval } from '../src/metrics/agreement/sparsity.ts';
import { computeMean } from '../src/metrics/agreement/summary.ts';

interface Population {
  readonly labelCount: number;
  /** A multiple of `labelCount`. Each label has `clusterCount / labelCount` clusters of its own. */
  readonly clusterCount: number;
  /** Whether label `i` has a probability proportional to 1/(i + 1), instead of all labels being equally likely. */
  readonly isZipfian?: boolean;
  /** The probability that a run assigns one of the label's own clusters, rather than a uniformly random cluster. */
  readonly signal?: number;
}

interface Experiment extends Population {
  readonly documentCount: number;
  readonly metric: AgreementMetric;
  readonly trialCount: number;
  /** Default: that of the API. */
  readonly resamples?: number;
}

interface Sample {
  readonly labels: Int32Array;
  readonly firstRun: Int32Array;
  readonly secondRun: Int32Array;
}

const DEFAULT_SIGNAL = 0.6;
/** The probability that the second run copies the first run's cluster, as runs on the same features tend to. */
const RUN_CORRELATION = 0.5;
/** The number of independent samples from which the expected score at a given size is estimated. */
const MEAN_SAMPLE_COUNT = 2000;

const POPULATIONS: readonly Population[] = [
  { labelCount: 2, clusterCount: 2 },
  { labelCount: 5, clusterCount: 5 },
  { labelCount: 10, clusterCount: 10 },
  { labelCount: 20, clusterCount: 20 },
  { labelCount: 20, clusterCount: 100 },
  { labelCount: 20, clusterCount: 20, isZipfian: true },
  { labelCount: 5, clusterCount: 25, isZipfian: true },
  { labelCount: 20, clusterCount: 20, signal: 0.05 },
  { labelCount: 2, clusterCount: 2, signal: 0.05 },
  { labelCount: 2, clusterCount: 2, signal: 0.9 },
];

/** The fraction of 95% intervals that contain the mean score of samples with `documentCount` documents. */
export function measureCoverage(experiment: Experiment): number {
  const scores = generateSamples(experiment, MEAN_SAMPLE_COUNT, 0.25).map(({ labels, firstRun }) =>
    scoreAgreement(contingencyOfLabels(labels, firstRun), experiment),
  );
  const meanScore = computeMean(scores.toArray())!;
  return measureRate(experiment, ({ labels, firstRun }, seed) => {
    const { low, high } = confidenceInterval(contingencyOfLabels(labels, firstRun), experiment, {
      resamples: experiment.resamples,
      seed,
    })!;
    return low <= meanScore && meanScore <= high;
  });
}

/** The fraction of p-values below 0.05, for two runs that are drawn from the same distribution. */
export function measureFalsePositiveRate(experiment: Experiment): number {
  const counts = new Float64Array(experiment.documentCount).fill(1);
  return measureRate(experiment, ({ labels, firstRun, secondRun }, seed) => {
    const table = { references: labels, firsts: firstRun, seconds: secondRun, counts };
    return computeAdvantage(table, experiment, { resamples: experiment.resamples, seed })!.pValue < 0.05;
  });
}

/** NaN if the API gives an interval for none of the samples. */
function measureRate(experiment: Experiment, predicate: (sample: Sample, trial: number) => boolean): number {
  const samples = generateSamples(experiment, experiment.trialCount, 0.5)
    .filter(({ labels, firstRun }) => !isTooSmallForInterval(contingencyOfLabels(labels, firstRun)))
    .toArray();
  return samples.filter(predicate).length / samples.length;
}

function* generateSamples(experiment: Experiment, sampleCount: number, seed: number): Generator<Sample> {
  const { labelCount, clusterCount, documentCount, isZipfian, signal = DEFAULT_SIGNAL } = experiment;
  const random = randomLcg(seed);
  const drawIndex = (length: number): number => Math.floor(random() * length);
  let totalWeight = 0;
  const cumulativeWeights = Array.from(
    { length: labelCount },
    (_, label) => (totalWeight += isZipfian ? 1 / (label + 1) : 1),
  );
  const drawLabel = (): number => {
    const threshold = random() * totalWeight;
    return cumulativeWeights.findIndex((weight) => weight > threshold);
  };
  const drawCluster = (label: number): number =>
    random() < signal ? label + labelCount * drawIndex(clusterCount / labelCount) : drawIndex(clusterCount);

  for (let sampleIndex = 0; sampleIndex < sampleCount; sampleIndex++) {
    const labels = new Int32Array(documentCount).map(drawLabel);
    const firstRun = labels.map(drawCluster);
    const secondRun = labels.map((label, index) => (random() < RUN_CORRELATION ? firstRun[index] : drawCluster(label)));
    yield { labels, firstRun, secondRun };
  }
}

function formatPopulation({ labelCount, clusterCount, isZipfian, signal }: Population): string {
  return `${labelCount} × ${clusterCount}${isZipfian ? ', unequal' : ''}${signal ? `, signal ${signal}` : ''}`;
}

function printTable(trialCount: number, metrics: readonly AgreementMetric[]): void {
  const printRow = (cells: readonly string[]): void => console.log(`| ${cells.join(' | ')} |`);
  const header = ['Labels × clusters', 'Documents', ...metrics.map((metric) => AGREEMENT_METRICS[metric].field)];
  console.log('Each cell is coverage / false positive rate, in percent.\n');
  printRow(header);
  printRow(header.map(() => '--:'));
  for (const population of POPULATIONS) {
    for (const documentCount of [50, 100, 300]) {
      const cells = metrics.map((metric) => {
        const experiment = { ...population, documentCount, metric, trialCount };
        const rates = [measureCoverage(experiment), measureFalsePositiveRate(experiment)];
        return rates.some(Number.isNaN) ? 'null' : rates.map((rate) => (100 * rate).toFixed(1)).join(' / ');
      });
      printRow([formatPopulation(population), documentCount.toLocaleString('en'), ...cells]);
    }
  }
}

if (import.meta.main) {
  const [trials = '500', ...metrics] = process.argv.slice(2);
  if (!/^[1-9]\d*$/.test(trials)) throw new Error(`Expected TRIALS to be a positive integer, but got ${trials}.`);
  const unknownMetric = metrics.find((metric) => !Object.hasOwn(AGREEMENT_METRICS, metric));
  if (unknownMetric) throw new Error(`Expected METRIC to be an AgreementMetric, but got ${unknownMetric}.`);
  const defaultMetrics = ['ADJUSTED_MUTUAL_INFORMATION', 'V_MEASURE', 'ADJUSTED_RAND_INDEX'];
  printTable(Number(trials), (metrics.length > 0 ? metrics : defaultMetrics) as AgreementMetric[]);
}

import { type Measurement, computeMedian } from '../support/measure.ts';
import { waitForMaintenance } from '../support/processes.ts';

/**
 * Measures one side. Each timed round has its own number, from 0, so that no query is repeated.
 * Warm-up rounds have the next few numbers.
 */
type Measure<Output> = (round: number) => Promise<Measurement<Output>>;

export interface Peer<Output> {
  name: string;
  /** The minimum ratio in Corpuscope's favour. */
  target?: number;
  /** Why its output cannot be compared with ours. */
  unchecked?: string;
  measure: Measure<Output>;
}

/** One line of the speed targets: the same task, for Corpuscope and for each peer. */
export interface Job<Output = unknown> {
  title: string;
  unit?: 'milliseconds' | 'bytes' | 'perSecond';
  /** Overrides the warm-up time. 0 skips the warm-up, for a job in which one round takes many seconds. */
  warmUpSeconds?: number;
  /** Writes what each round needs, untimed. */
  prepare?(round: number): Promise<unknown>;
  /** `prepare` writes too little to need a wait for maintenance. */
  skipsMaintenance?: boolean;
  /** Measures Corpuscope. */
  measure: Measure<Output>;
  /** `measure` writes, so maintenance must finish before a peer is measured. */
  writes?: boolean;
  peers: Peer<Output>[];
  /** Without it, there are no outputs to compare. */
  isEqual?(actual: Output, expected: Output): boolean;
  /** Returns the expected output, if no peer's is comparable. */
  reference?(round: number): Promise<Output>;
}

export interface Result {
  job: Job;
  corpuscopeValue: number;
  peerValues: number[];
  /** The peers whose output differed from Corpuscope's in any round. */
  mismatchedPeers: Set<string>;
}

const WARM_UP_VARIANTS = 3;
const WARM_UP_SECONDS = 5;

/** Warms all sides up, then returns the medians of rounds in which each is measured, in alternating order. */
export async function runJob(job: Job, repeats: number, waitUntilIdle: () => Promise<void>): Promise<Result> {
  const sides = [job.measure, ...job.peers.map(({ measure }) => measure)];
  const warmUpEnd = performance.now() + (job.peers.length > 0 ? 1000 * (job.warmUpSeconds ?? WARM_UP_SECONDS) : 0);
  for (let i = 0; job.warmUpSeconds !== 0 && (i === 0 || performance.now() < warmUpEnd); i++) {
    const round = repeats + (i % WARM_UP_VARIANTS);
    await job.prepare?.(round);
    for (const measure of sides) await measure(round);
  }

  const rounds: Measurement[][] = [];
  const mismatchedPeers = new Set<string>();
  for (let round = 0; round < repeats; round++) {
    await job.prepare?.(round);
    if (job.prepare && !job.skipsMaintenance) await waitForMaintenance();
    const measurements: Measurement[] = [];
    for (const side of round % 2 ? [...sides.keys()].reverse() : sides.keys()) {
      await waitUntilIdle();
      measurements[side] = await sides[side](round);
      if (job.writes && side === 0) await waitForMaintenance();
    }
    rounds.push(measurements);
    for (const name of await findMismatchedPeers(job, round, measurements)) mismatchedPeers.add(name);
  }
  const [corpuscopeValue, ...peerValues] = sides.map((_, side) =>
    computeMedian(rounds.map((measurements) => measurements[side].value)),
  );
  return { job, corpuscopeValue, peerValues, mismatchedPeers };
}

async function findMismatchedPeers(job: Job, round: number, [actual, ...expected]: Measurement[]): Promise<string[]> {
  const outputs = job.peers.flatMap(({ name, unchecked }, i) =>
    unchecked ? [] : { name, output: expected[i].output },
  );
  if (job.reference) outputs.push({ name: 'NumPy', output: await job.reference(round) });
  return outputs.filter(({ output }) => job.isEqual && !job.isEqual(actual.output, output)).map(({ name }) => name);
}

import { createRange } from './measure.ts';
import type { Grouping } from './server.ts';
import { createNoisyCopy } from './synthetic.ts';

const SEEDS_PER_SETTING = 5;
let runCount = 0;

/** Generates runs with unused seeds and names, so no count of them is cached. They have one new tag in common. */
export function generateRuns(
  labels: Int32Array,
  count: number,
  clusterCount: number,
): (Grouping & { tags: string[] })[] {
  const tags = [`batch-${runCount}`];
  return createRange(count).map(() => {
    const seed = ++runCount;
    const params = { setting: Math.floor(seed / SEEDS_PER_SETTING), seed };
    const groups = createNoisyCopy(labels, clusterCount, seed);
    return { kind: 'run', name: `run-${seed}`, groups, algorithm: 'noisy-copy', params, tags };
  });
}

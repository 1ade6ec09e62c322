export interface Measurement<Output = unknown> {
  /** Milliseconds, unless the job says otherwise. */
  value: number;
  output: Output;
}

export async function measureTime<Output>(runTask: () => Promise<Output>): Promise<Measurement<Output>> {
  const start = performance.now();
  const output = await runTask();
  return { value: performance.now() - start, output };
}

/** Interpolates between the two nearest values. NaN if there are none. */
export function computeQuantile(values: number[], fraction: number): number {
  const sorted = Float64Array.from(values).sort();
  const index = (sorted.length - 1) * fraction;
  const below = sorted[Math.floor(index)];
  return below + (sorted[Math.ceil(index)] - below) * (index % 1);
}

export function computeMedian(values: number[]): number {
  return computeQuantile(values, 0.5);
}

/** Returns the integers in `[0, length)`. */
export function createRange(length: number): number[] {
  return Array.from({ length }, (_, i) => i);
}

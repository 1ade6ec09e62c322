import { formatCount, formatTime, printTable } from '../support/markdown.ts';
import { computeQuantile } from '../support/measure.ts';
import type { Operation } from './operations.ts';

export interface Sample {
  name: string;
  milliseconds: number;
  error?: string;
}

export const SUMMARY_HEADER = ['Requests', 'Errors', 'Median', '99th percentile', 'Slowest'];

export async function measureOperation({ name, send }: Operation): Promise<Sample> {
  const start = performance.now();
  const error = await send().then(
    () => undefined,
    (failure: Error) => failure.message,
  );
  return { name, milliseconds: performance.now() - start, error };
}

export function summarizeSamples(samples: Sample[]): string[] {
  const counts = [samples.length, samples.filter(({ error }) => error !== undefined).length];
  return [...counts.map(formatCount), ...[0.5, 0.99, 1].map((fraction) => formatTime(getLatency(samples, fraction)))];
}

export function getLatency(samples: Sample[], fraction: number): number {
  return computeQuantile(
    samples.map(({ milliseconds }) => milliseconds),
    fraction,
  );
}

/** Prints each distinct error, and makes the process exit non-zero if there is any. */
export function reportErrors(samples: Sample[]): void {
  const failed = samples.filter(({ error }) => error !== undefined);
  if (failed.length === 0) return;
  const byCause = Map.groupBy(failed, ({ name, error }) => `${name}: ${error}`);
  printTable(
    ['Error', 'Times'],
    Array.from(byCause, ([cause, { length }]) => [cause, formatCount(length)]),
  );
  process.exitCode = 1;
}

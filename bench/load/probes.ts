import { setTimeout as sleep } from 'node:timers/promises';
import type { Operation } from './operations.ts';
import { measureOperation, type Sample } from './samples.ts';

/** The target for the 99th percentile of a small query's latency. */
export const MAX_PROBE_MILLISECONDS = 250;
const PROBE_INTERVAL_MILLISECONDS = 50;
/** A longer backlog has already missed the target, and more probes would only starve the heavy request. */
const MAX_BACKLOG = 20;

/** Sends `probes` at a fixed rate until `heavyRequest` ends. Sending after each response would sample a long stall only once. */
export async function probeDuring(heavyRequest: Promise<unknown>, probes: Operation[]): Promise<Sample[]> {
  const samples: Promise<Sample>[] = [];
  const hasEnded = heavyRequest.then(() => true);
  let completedCount = 0;
  do {
    if (samples.length - completedCount >= MAX_BACKLOG) continue;
    samples.push(...probes.map((probe) => measureOperation(probe).finally(() => completedCount++)));
  } while (!(await Promise.race([hasEnded, sleep(PROBE_INTERVAL_MILLISECONDS, false)])));
  return Promise.all(samples);
}

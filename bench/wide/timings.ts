import { formatRatio, formatTime, printParagraph, printTable } from '../support/markdown.ts';
import { measureTime } from '../support/measure.ts';
import { waitUntilIdle } from '../support/processes.ts';
import type { Server } from '../support/server.ts';
import type { Case } from './fixture.ts';

export interface Timing {
  name: string;
  first: number;
  repeat: number;
}

/** Work that takes longer than this may have left some for the background. */
const IDLE_WAIT_THRESHOLD_MILLISECONDS = 50;
/** Ten times the data may cost this many times the time. */
const MAX_GROWTH = 12;

export async function timeCase(server: Server, benchmarkCase: Case): Promise<Timing> {
  async function measureCase(isFirst: boolean): Promise<number> {
    const { value } = await measureTime(await benchmarkCase.prepare(isFirst));
    if (value > IDLE_WAIT_THRESHOLD_MILLISECONDS && !benchmarkCase.stopsServer) await waitUntilIdle(server.pid);
    return value;
  }
  try {
    return { name: benchmarkCase.name, first: await measureCase(true), repeat: await measureCase(false) };
  } finally {
    await benchmarkCase.cleanUp?.();
  }
}

export function printTimings(timings: Timing[]): void {
  const rows = timings
    .toSorted((a, b) => b.first - a.first)
    .map(({ name, first, repeat }) => [name, formatTime(first), formatTime(repeat)]);
  printTable(['Case', 'First run', 'Repeat'], rows);
}

/** Compares first runs, with the highest growth first. */
export function printGrowth(size: string, small: Timing[], large: Timing[]): void {
  const rows = large
    .flatMap(({ name, first }) => {
      const before = small.find((timing) => timing.name === name)?.first;
      return before ? { name, before, first, growth: first / before } : [];
    })
    .sort((a, b) => b.growth - a.growth)
    .map(({ name, before, first, growth }) => {
      const ratio = formatRatio(growth);
      return [name, formatTime(before), formatTime(first), growth > MAX_GROWTH ? `**${ratio}**` : ratio];
    });
  printParagraph(`## Growth from ${size} documents to ten times as many`);
  printTable(['Case', 'Small', 'Large', 'Growth'], rows);
}

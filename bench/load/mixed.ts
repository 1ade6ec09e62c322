import { setTimeout as sleep } from 'node:timers/promises';
import { formatBytes, formatCount, printParagraph, printTable } from '../support/markdown.ts';
import { createRange } from '../support/measure.ts';
import { getResidentBytes } from '../support/processes.ts';
import { generateOperations, type LoadFixture } from './operations.ts';
import { reportErrors, type Sample, measureOperation, summarizeSamples, SUMMARY_HEADER } from './samples.ts';

const PERIODS = 10;
const MEMORY = ['nodejs_heap_size_used_bytes', 'nodejs_external_memory_bytes', 'corpuscope_cache_bytes'];

/** Each client sends its next request as soon as it has a response. */
export async function runMixedLoad(fixture: LoadFixture, clientCount: number, seconds: number): Promise<void> {
  const samples: Sample[] = [];
  const end = performance.now() + seconds * 1000;
  const clients = createRange(clientCount).map(async (client) => {
    for (const operation of generateOperations(fixture, client)) {
      if (performance.now() > end) return;
      samples.push(await measureOperation(operation));
    }
  });

  const timeline: string[][] = [];
  const period = seconds / PERIODS;
  for (const i of createRange(PERIODS)) {
    const reportedCount = samples.length;
    await sleep(period * 1000);
    const newSamples = samples.slice(reportedCount);
    const memory = [getResidentBytes(fixture.server.pid), ...(await readMetrics(fixture, MEMORY))].map(formatBytes);
    timeline.push([
      formatCount((i + 1) * period),
      formatCount(newSamples.length / period),
      ...summarizeSamples(newSamples),
      ...memory,
    ]);
    console.error(timeline[i].join('\t'));
  }
  await Promise.all(clients);

  printParagraph(`## ${clientCount} clients for ${seconds} seconds, one request in ten a write`);
  printTable(
    ['Until second', 'Requests per second', ...SUMMARY_HEADER, "Server's memory", 'Heap', 'Buffers', 'Cache'],
    timeline,
  );
  const byName = Map.groupBy(samples, ({ name }) => name).set('All', samples);
  printTable(
    ['Request', ...SUMMARY_HEADER],
    Array.from(byName, ([name, operationSamples]) => [name, ...summarizeSamples(operationSamples)]),
  );
  reportErrors(samples);
}

async function readMetrics({ server }: LoadFixture, names: string[]): Promise<number[]> {
  const text = await (await fetch(`${server.url}/metrics`)).text();
  return names.map((name) => Number(new RegExp(`^${name} (.*)$`, 'm').exec(text)![1]));
}

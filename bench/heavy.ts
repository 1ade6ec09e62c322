// Requests that are within every default limit but costly. Exits non-zero if one misses a bound.
import { program } from 'commander';
import { HEAVY_CASES, type HeavyCase } from './heavy/cases.ts';
import { MAX_PROBE_MILLISECONDS, probeDuring } from './load/probes.ts';
import { getLatency } from './load/samples.ts';
import { writeCorpus } from './support/corpus.ts';
import { formatBytes, formatTime, printMachine, printTable } from './support/markdown.ts';
import { measureTime } from './support/measure.ts';
import { parsePositiveInteger, scaleOption } from './support/options.ts';
import { getPeakBytes } from './support/processes.ts';
import { importCorpus, openServer, queryCorpus } from './support/server.ts';
import { generateZipfianDocuments, HEADLINES } from './support/synthetic.ts';

const MAX_MEMORY_BYTES = 2.5e9;
const MAX_TIMEOUT_FACTOR = 1.2;
const ACCEPTED_OUTCOMES = ['result', 'LIMIT_EXCEEDED', 'TIMEOUT'];

const { only, timeout, scale } = program
  .description('Runs costly requests beside small queries, each on a new server. TEST_DATABASE_URL selects PostgreSQL.')
  .option('--only <pattern>', 'the cases whose names match this regular expression', (text) => new RegExp(text, 'i'))
  .option('--timeout <milliseconds>', 'the QUERY_TIMEOUT_MS of the servers', parsePositiveInteger, 120_000)
  .addOption(scaleOption)
  .parse()
  .opts<{ only?: RegExp; timeout: number; scale: number }>();

const probeCorpus = await writeCorpus(generateZipfianDocuments({ ...HEADLINES, documentCount: 1000 }));

async function runCase(name: string, setUp: HeavyCase): Promise<string[]> {
  await using server = await openServer({ env: { QUERY_TIMEOUT_MS: String(timeout) } });
  await importCorpus(server, 'probe', probeCorpus);
  const sendRequest = await setUp(server, scale);
  const probes = ['term(text: "be") { chi2Max }', 'document(key: "d1") { text }'].map((fields) => ({
    name: fields,
    send: () => queryCorpus(server, 'probe', fields),
  }));
  for (const { send } of probes) await send();

  const request = measureTime(() => sendRequest().catch((error: Error) => error.message));
  const samples = await probeDuring(request, probes);
  const { value: duration, output: outcome } = await request;
  const [peakBytes, latency] = [getPeakBytes(server.pid), getLatency(samples, 0.99)];
  const isWithinBounds =
    ACCEPTED_OUTCOMES.includes(outcome) &&
    duration <= MAX_TIMEOUT_FACTOR * timeout &&
    peakBytes <= MAX_MEMORY_BYTES &&
    latency <= MAX_PROBE_MILLISECONDS &&
    samples.every(({ error }) => error === undefined);
  if (!isWithinBounds) process.exitCode = 1;
  return [
    name,
    outcome,
    formatTime(duration),
    formatBytes(peakBytes),
    formatTime(latency),
    isWithinBounds ? 'met' : '**missed**',
  ];
}

const rows: string[][] = [];
for (const [name, setUp] of Object.entries(HEAVY_CASES).filter(([caseName]) => only?.test(caseName) ?? true)) {
  const row = await runCase(name, setUp).catch((error: Error) => {
    process.exitCode = 1;
    return [name, error.message, '', '', '', '**missed**'];
  });
  console.error(row.join('\t'));
  rows.push(row);
}
printMachine();
printTable(['Request', 'Outcome', 'Time', 'Peak memory', 'Small query, 99th percentile', 'Bounds'], rows);

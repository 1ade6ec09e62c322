import { MAX_PROBE_MILLISECONDS, probeDuring } from './probes.ts';
import { writeCorpus } from '../support/corpus.ts';
import { formatCount, formatTime, printParagraph, printTable } from '../support/markdown.ts';
import { waitUntilIdle } from '../support/processes.ts';
import { generateRuns } from '../support/runs.ts';
import { queryCorpus, importCorpus, toLiteral, storeGroupings } from '../support/server.ts';
import { HEADLINES, pickRandom, scaleShape, createRandom, generateZipfianDocuments } from '../support/synthetic.ts';
import type { Operation, LoadFixture } from './operations.ts';
import { getLatency, reportErrors, type Sample, summarizeSamples, SUMMARY_HEADER } from './samples.ts';

/** Does its untimed set-up, and returns the function that sends the request during which small queries are timed. */
type HeavyJob = (round: number) => Promise<() => Promise<unknown>>;

/** Enough for a 99th percentile. A heavy job is repeated until each small query has this many. */
const MIN_SAMPLES = 300;
const SWEEP = 'sweep';

/** Sends each heavy request, and times small queries until it ends. */
export async function runResponsiveness(fixture: LoadFixture, scale: number): Promise<void> {
  const { server, name, corpus, terms } = fixture;
  const random = createRandom(0);
  const probes: Operation[] = [
    {
      name: 'A term, counted already',
      send: () => queryCorpus(server, name, `term(text: ${toLiteral(terms[0])}) { chi2Max }`),
    },
    {
      name: 'A document',
      send: () => queryCorpus(server, name, `document(key: ${toLiteral(pickRandom(corpus.keys, random))}) { text }`),
    },
  ];
  await probes[0].send();

  const rows: string[][] = [];
  const allSamples: Sample[] = [];
  for (const [title, job] of Object.entries(await createHeavyJobs(fixture, scale))) {
    console.error(title);
    const samples: Sample[] = [];
    for (let round = 0; samples.length < MIN_SAMPLES * probes.length; round++) {
      const sendHeavyRequest = await job(round);
      await waitUntilIdle(server.pid);
      samples.push(...(await probeDuring(sendHeavyRequest(), probes)));
    }
    for (const [probe, probeSamples] of Map.groupBy(samples, ({ name }) => name)) {
      rows.push([
        title,
        probe,
        ...summarizeSamples(probeSamples),
        getLatency(probeSamples, 0.99) <= MAX_PROBE_MILLISECONDS ? 'met' : '**missed**',
      ]);
    }
    allSamples.push(...samples);
  }
  printParagraph('## Small queries beside heavy work');
  printTable(['During', 'Query', ...SUMMARY_HEADER, `99% in ${formatTime(MAX_PROBE_MILLISECONDS)}`], rows);
  reportErrors(allSamples);
}

async function createHeavyJobs({ server, corpus }: LoadFixture, scale: number): Promise<Record<string, HeavyJob>> {
  const sweep = await writeCorpus(
    generateZipfianDocuments(scaleShape({ ...HEADLINES, documentCount: 100_000 }, scale)),
  );
  const size = formatCount(sweep.keys.length);
  await importCorpus(server, SWEEP, sweep);
  async function storeRuns(count: number, clusterCount: number): Promise<ReturnType<typeof generateRuns>> {
    const runs = generateRuns(sweep.labels, count, clusterCount);
    await storeGroupings(server, SWEEP, runs);
    return runs;
  }
  return {
    'An import of the corpus': async (round) => () => importCorpus(server, `copy-${round}`, corpus),
    async [`A confidence interval of AMI: 400 clusters, ${size} documents`]() {
      const [{ name }] = await storeRuns(1, 400);
      const interval = 'confidenceInterval(bootstrap: { resamples: 1000 }) { low high }';
      return () => queryCorpus(server, SWEEP, `run(name: "${name}") { compare { ${interval} } }`);
    },
    async [`A similarity matrix: 60 runs, ${size} documents`]() {
      const [{ tags }] = await storeRuns(60, 20);
      return () => queryCorpus(server, SWEEP, `similarity(filter: { tags: ${toLiteral(tags)} }) { scores }`);
    },
  };
}

// A million short documents, beside an earlier release of Corpuscope.
import { writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Python } from '../peers/python.ts';
import { writeCorpus } from '../support/corpus.ts';
import { formatCount } from '../support/markdown.ts';
import { type Measurement, measureTime } from '../support/measure.ts';
import { generateRuns } from '../support/runs.ts';
import {
  type Grouping,
  importCorpus,
  openServer,
  queryCorpus,
  runCli,
  runMutation,
  type Server,
  storeGroupings,
} from '../support/server.ts';
import { createTemporaryPath } from '../support/temporary-files.ts';
import { generateZipfianDocuments, HEADLINES, scaleShape } from '../support/synthetic.ts';
import type { Fixture } from './fixture.ts';
import type { Job } from './job.ts';

const NAME = 'short';
const RUN_COUNT = 100;
/** The baseline's Python client stores only this many runs, and its time is scaled: each is a request of its own. */
const BASELINE_PYTHON_RUN_COUNT = 10;
const TOP_TERMS = 'orderBy: { metric: CHI2_MAX }) { nodes { text documentFrequency } }';

/** Each takes the name of a new run, and a term that has not been queried. */
const NEW_COUNT_QUERIES: Record<string, (run: string, term: string) => string> = {
  '`terms`': (run) => `terms(by: "${run}", ${TOP_TERMS}`,
  '`terms` with a filter that keeps 99%': (run) =>
    `terms(by: "${run}", where: { notInGroups: [{ grouping: "percent", groups: ["0"] }] }, ${TOP_TERMS}`,
  '`Term.related`': (run, term) => `term(text: "${term}", by: "${run}") { related { term { text } sharedDocuments } }`,
  '`Group.divergence`': (run) =>
    `run(name: "${run}") { group(name: "0") { divergence(to: "1") { contributions { text } } } }`,
  'One `term`': (run, term) => `term(text: "${term}", by: "${run}") { distribution { shares { count } } }`,
};

export async function* createBaselineJobs(fixture: Fixture): AsyncGenerator<Job> {
  if (!fixture.baseline) throw new Error('Expected --baseline to name an installed checkout of an earlier commit.');
  const corpus = await writeCorpus(generateZipfianDocuments(scaleShape(HEADLINES, fixture.scale)));
  await using current = await openServer({ database: 'embedded' });
  const checkout = resolve(fixture.baseline);
  await using baseline = await openServer({ database: 'embedded', bin: join(checkout, 'src/cli/bin.ts') });
  using _current = fixture.watch(current);
  using _baseline = fixture.watch(baseline);
  const forBoth = (runTask: (server: Server) => Promise<unknown>): Promise<unknown> =>
    Promise.all([current, baseline].map(runTask));
  const createJob = (
    title: string,
    measure: (server: Server, round: number) => Promise<Measurement>,
    target?: number,
  ): Job => ({
    title: `${title}, ${formatCount(corpus.keys.length)} documents`,
    warmUpSeconds: 0,
    measure: (round) => measure(current, round),
    peers: [{ name: 'Baseline', target, measure: (round) => measure(baseline, round) }],
  });
  const measureQuery = (server: Server, fields: string): Promise<Measurement> =>
    measureTime(() => queryCorpus(server, NAME, fields));

  yield {
    ...createJob('Import', (server) => measureTime(() => importCorpus(server, NAME, corpus))),
    prepare: async (round) => round > 0 && forBoth((server) => runMutation(server, 'deleteCorpus', { name: NAME })),
    writes: true,
  };

  const percent = corpus.labels.map((_, index) => index % 100);
  await forBoth((server) => storeGroupings(server, NAME, [{ kind: 'labels', name: 'percent', groups: percent }]));
  const rankByLabel = `terms(by: "${corpus.scheme}", first: 100, ${TOP_TERMS}`;
  await queryCorpus(baseline, NAME, rankByLabel);
  const terms = (await queryCorpus<{ terms: { nodes: { text: string }[] } }>(current, NAME, rankByLabel)).terms.nodes;
  for (const [title, buildQuery] of Object.entries(NEW_COUNT_QUERIES)) {
    let fields = '';
    yield {
      ...createJob(`${title}, new counts`, (server) => measureQuery(server, fields)),
      async prepare() {
        const runs = generateRuns(corpus.labels, 1, corpus.labelNames.length);
        await forBoth((server) => storeGroupings(server, NAME, runs));
        fields = buildQuery(runs[0].name, terms.pop()!.text);
      },
      skipsMaintenance: true,
      isEqual: isDeepStrictEqual,
    };
  }

  const runsPath = await writeRunsFile(generateRuns(corpus.labels, RUN_COUNT, corpus.labelNames.length));
  const storeFromPython = async (server: Server, round: number): Promise<Measurement> => {
    const isBaseline = server === baseline;
    const runCount = isBaseline ? BASELINE_PYTHON_RUN_COUNT : RUN_COUNT;
    await using python = new Python();
    await python.call(
      'client.open_corpus',
      isBaseline ? checkout : join(import.meta.dirname, '../..'),
      server.url,
      NAME,
      runsPath,
    );
    const { value, output } = await python.call('client.log_runs', `python-${round}`, runCount);
    return { value: (value * RUN_COUNT) / runCount, output };
  };
  const storeFromCli = (server: Server): Promise<Measurement> =>
    measureTime(() => runCli(server, 'import-runs', NAME, runsPath, '--replace', '--url', server.url));
  yield { ...createJob(`Storing ${RUN_COUNT} runs from a CSV file, through the CLI`, storeFromCli, 3), writes: true };
  yield {
    ...createJob(`Storing ${RUN_COUNT} runs from NumPy arrays, through Python`, storeFromPython, 3),
    writes: true,
  };
}

async function writeRunsFile(runs: Grouping[]): Promise<string> {
  function* generateChunks(): Generator<string> {
    let chunk = `${runs.map(({ name }) => name).join()}\n`;
    for (const index of runs[0].groups.keys()) {
      chunk += `${runs.map(({ groups }) => groups[index]).join()}\n`;
      if (chunk.length < 2 ** 20) continue;
      yield chunk;
      chunk = '';
    }
    yield chunk;
  }
  const path = createTemporaryPath('runs.csv');
  await writeFile(path, generateChunks());
  return path;
}

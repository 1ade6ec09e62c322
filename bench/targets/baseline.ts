// A million short documents, beside an earlier commit of Corpuscope.
import { join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { writeCorpus } from '../support/corpus.ts';
import { formatCount } from '../support/markdown.ts';
import { type Measurement, measureTime } from '../support/measure.ts';
import { waitForMaintenance } from '../support/processes.ts';
import { generateRuns } from '../support/runs.ts';
import { importCorpus, openServer, queryCorpus, runMutation, type Server, storeGroupings } from '../support/server.ts';
import { generateZipfianDocuments, HEADLINES, scaleShape } from '../support/synthetic.ts';
import type { Fixture } from './fixture.ts';
import type { Job } from './job.ts';

const NAME = 'short';
const RUN_COUNT = 100;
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
  await using baseline = await openServer({
    database: 'embedded',
    bin: join(resolve(fixture.baseline), 'src/cli/bin.ts'),
  });
  using _current = fixture.watch(current);
  using _baseline = fixture.watch(baseline);
  const forBoth = (work: (server: Server) => Promise<unknown>): Promise<unknown> =>
    Promise.all([current, baseline].map(work));
  const createJob = (
    title: string,
    target: number,
    measure: (server: Server, round: number) => Promise<Measurement>,
  ): Job => ({
    title: `${title}, ${formatCount(corpus.keys.length)} documents`,
    warmUpSeconds: 0,
    ours: (round) => measure(current, round),
    peers: [{ name: 'Baseline', target, measure: (round) => measure(baseline, round) }],
  });
  const measureQuery = (server: Server, fields: string): Promise<Measurement> =>
    measureTime(() => queryCorpus(server, NAME, fields));

  yield {
    ...createJob('Import', 1.5, (server) => measureTime(() => importCorpus(server, NAME, corpus))),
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
      ...createJob(`${title}, new counts`, 15, (server) => measureQuery(server, fields)),
      async prepare() {
        const runs = generateRuns(corpus.labels, 1, corpus.labelNames.length);
        await forBoth((server) => storeGroupings(server, NAME, runs));
        fields = buildQuery(runs[0].name, terms.pop()!.text);
      },
      skipsMaintenance: true,
      isEqual: isDeepStrictEqual,
    };
  }

  yield {
    ...createJob('The first `terms` after a restart', 1, async (server) => {
      await waitForMaintenance();
      await server.stop();
      await server.start();
      return measureQuery(server, rankByLabel);
    }),
    isEqual: isDeepStrictEqual,
  };
  yield {
    ...createJob('The first `terms` after one edit', 1, async (server, round) => {
      const edit = { corpus: NAME, scheme: corpus.scheme, keys: [corpus.keys[round]], labels: [['edited']] };
      await runMutation(server, 'setLabels', edit, '{ id }');
      return measureQuery(server, rankByLabel);
    }),
    isEqual: isDeepStrictEqual,
  };

  let runs = generateRuns(corpus.labels, 0, 0);
  yield {
    ...createJob(`Storing ${RUN_COUNT} runs`, 2, (server) => measureTime(() => storeGroupings(server, NAME, runs))),
    prepare: async () => (runs = generateRuns(corpus.labels, RUN_COUNT, corpus.labelNames.length)),
    skipsMaintenance: true,
    writes: true,
  };
}

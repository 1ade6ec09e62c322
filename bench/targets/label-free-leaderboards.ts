// Leaderboards without labels, of many runs of short documents.
import { LIMITS } from '../../src/common/limits.ts';
import { writeCorpus } from '../support/corpus.ts';
import { formatCount } from '../support/markdown.ts';
import { type Measurement, measureTime } from '../support/measure.ts';
import { generateRuns } from '../support/runs.ts';
import { importCorpus, queryCorpus, runCli, runMutation, storeGroupings } from '../support/server.ts';
import { generateZipfianDocuments, HEADLINES, renumberGroups, scaleShape } from '../support/synthetic.ts';
import { createTemporaryPath } from '../support/temporary-files.ts';
import type { Fixture } from './fixture.ts';
import type { Job } from './job.ts';

interface UnlabelledSweep extends AsyncDisposable {
  /** Its numbers of runs and documents, for a title. */
  readonly size: string;
  readonly keys: string[];
  readonly runNames: string[];
  readonly addRun: () => Promise<void>;
}

const NAME = 'unlabelled';
const SHAPE = { ...HEADLINES, documentCount: 20_000 };
const CLUSTER_COUNTS = [5, 10, 20, 40, 80];

export async function* createUpdatedLeaderboardJobs(fixture: Fixture): AsyncGenerator<Job> {
  await using sweep = await openUnlabelledSweep(fixture, 200);
  let editCount = 0;
  const editRun = (): Promise<void> => {
    const edit = { run: sweep.runNames[editCount], keys: [sweep.keys[editCount++]], clusters: ['edited'] };
    return runMutation(fixture.server, 'assignClusters', { corpus: NAME, ...edit }, '{ id }');
  };
  for (const metric of ['QUALITY', 'CONSENSUS']) {
    await fixture.waitUntilIdle();
    const first = await measureLeaderboard(fixture, metric);
    for (const [change, prepare] of Object.entries({ 'one more is stored': sweep.addRun, 'one is edited': editRun })) {
      yield {
        title: `Leaderboard of ${sweep.size} by ${metric.toLowerCase()}, after ${change}`,
        warmUpSeconds: 0,
        prepare,
        skipsMaintenance: true,
        measure: () => measureLeaderboard(fixture, metric),
        peers: [{ name: 'Its first computation', target: 20, measure: async () => first }],
      };
    }
  }
}

export async function* createFirstLeaderboardJobs(fixture: Fixture): AsyncGenerator<Job> {
  const { server } = fixture;
  await using sweep = await openUnlabelledSweep(fixture, 1000);
  const value = LIMITS.queryMs.defaultValue / 2;
  const createJob = (title: string, measure: () => Promise<Measurement>): Job => ({
    title,
    warmUpSeconds: 0,
    async prepare() {
      await server.stop();
      await server.start();
    },
    measure,
    peers: [{ name: 'Half of the default timeout', target: 1, measure: async () => ({ value, output: undefined }) }],
  });
  yield createJob(`The first leaderboard without labels of ${sweep.size}`, () => measureLeaderboard(fixture));
  yield createJob('The first report of the same', () =>
    measureTime(() => runCli(server, 'report', NAME, '--out', createTemporaryPath('report.html'))),
  );
}

function measureLeaderboard({ server }: Fixture, metric?: string): Promise<Measurement> {
  const args = metric ? `(rankBy: { metric: ${metric} })` : '';
  return measureTime(() => queryCorpus(server, NAME, `leaderboard${args} { nodes { score run { name } } }`));
}

async function openUnlabelledSweep({ server, scale }: Fixture, runCount: number): Promise<UnlabelledSweep> {
  const documents = [...generateZipfianDocuments(scaleShape(SHAPE, scale))];
  const topics = renumberGroups(documents.map(({ labels }) => labels.topic));
  const corpus = await writeCorpus(documents.map((document) => ({ ...document, labels: {} })));
  await importCorpus(server, NAME, corpus);
  const runs = CLUSTER_COUNTS.flatMap((count) => generateRuns(topics, runCount / CLUSTER_COUNTS.length, count));
  await storeGroupings(server, NAME, runs);
  return {
    size: `${formatCount(runCount)} runs of ${formatCount(documents.length)} short documents`,
    keys: corpus.keys,
    runNames: runs.map(({ name }) => name),
    addRun: () => storeGroupings(server, NAME, generateRuns(topics, 1, SHAPE.labelCount)),
    [Symbol.asyncDispose]: () => runMutation(server, 'deleteCorpus', { name: NAME }),
  };
}

// A burst of small writes must not delay the next count.
import { writeCorpus } from '../support/corpus.ts';
import { formatCount } from '../support/markdown.ts';
import { createRange, type Measurement, measureTime } from '../support/measure.ts';
import { generateRuns } from '../support/runs.ts';
import { importCorpus, queryCorpus, runMutation, storeGroupings } from '../support/server.ts';
import { generateZipfianDocuments } from '../support/synthetic.ts';
import type { Fixture } from './fixture.ts';
import type { Job } from './job.ts';

const NAME = 'edited';
const SHAPE = { documentCount: 20_000, labelCount: 20, meanWords: 40 };
const RUN_COUNT = 1000;
const EDIT_COUNT = 800;

export async function* createEditJobs({ server, scale }: Fixture): AsyncGenerator<Job> {
  const [runCount, editCount] = [RUN_COUNT, EDIT_COUNT].map((count) => Math.ceil(count * scale));
  const corpus = await writeCorpus(generateZipfianDocuments(SHAPE));
  const { keys, labels, labelNames, scheme } = corpus;
  await importCorpus(server, NAME, corpus);
  await using resources = new AsyncDisposableStack();
  resources.defer(() => runMutation(server, 'deleteCorpus', { name: NAME }));
  const runs = generateRuns(labels, runCount, SHAPE.labelCount);
  await storeGroupings(server, NAME, runs);

  let nextRunIndex = 0;
  /** Each call ranks the terms by another run, so that SQL has to count. */
  function measureNewCount(): Promise<Measurement> {
    const fields = `terms(by: "${runs[nextRunIndex++ % runCount].name}") { nodes { text chi2Max } }`;
    return measureTime(() => queryCorpus(server, NAME, fields));
  }

  async function editLabels(): Promise<void> {
    for (const edit of createRange(editCount)) {
      const index = (edit * 7919) % keys.length;
      labels[index] = (labels[index] + 1) % labelNames.length;
      const values = { corpus: NAME, scheme, keys: [keys[index]], labels: [[labelNames[labels[index]]]] };
      await runMutation(server, 'setLabels', values, '{ id }');
    }
  }

  await measureNewCount();
  yield {
    title: `A new count right after ${formatCount(editCount)} single-label edits, with ${formatCount(runCount)} runs`,
    warmUpSeconds: 0,
    writes: true,
    measure: () => editLabels().then(measureNewCount),
    peers: [{ name: 'The same on an idle server', target: 1 / 3, measure: measureNewCount }],
  };
}

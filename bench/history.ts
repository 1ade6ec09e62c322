// Times the fields and mutations of history and curation on a large corpus, before and after many small edits.
import { program } from 'commander';
import { writeCorpus } from './support/corpus.ts';
import { sendJson } from './support/http.ts';
import { formatCount, formatTime, printMachine, printParagraph, printTable } from './support/markdown.ts';
import { computeMedian, createRange, measureTime } from './support/measure.ts';
import { parsePositiveInteger } from './support/options.ts';
import { waitUntilIdle } from './support/processes.ts';
import { generateRuns } from './support/runs.ts';
import { importCorpus, openServer, queryCorpus, runMutation, storeGroupings } from './support/server.ts';
import { generateZipfianDocuments, HEADLINES } from './support/synthetic.ts';

const NAME = 'large';
const CHANGE_FIELDS = '{ totalCount nodes { document { key } before after } }';

const options = program
  .option('--documents <count>', 'the size of the synthetic corpus', parsePositiveInteger, HEADLINES.documentCount)
  .option('--versions <count>', 'the number of single-document edits of a run', parsePositiveInteger, 10_000)
  .parse()
  .opts<{ documents: number; versions: number }>();

const documents = Iterator.from(generateZipfianDocuments({ ...HEADLINES, documentCount: options.documents }));
const corpus = await writeCorpus(documents.map((document, index) => ({ ...document, metadata: { week: index % 52 } })));
await using server = await openServer();
await importCorpus(server, NAME, corpus);
const [run, other] = generateRuns(corpus.labels, 2, corpus.labelNames.length);
await storeGroupings(server, NAME, [run, other]);
let editCount = 0;
const grouping = run.name;

const mutate = (name: string, values: object): Promise<void> =>
  runMutation(server, name, { corpus: NAME, ...values }, '{ id }');
const readRun = (fields: string): Promise<unknown> =>
  queryCorpus(server, NAME, `run(name: "${grouping}") { ${fields} }`);
// Stepping by a prime spreads the edits over the corpus. No document is edited twice, which could be a conflict.
const editDocument = (cluster: string, values: object = {}): Promise<void> =>
  mutate('assignClusters', {
    run: grouping,
    keys: [corpus.keys[(++editCount * 7919) % corpus.keys.length]],
    clusters: [cluster],
    ...values,
  });

await mutate('setTitles', { grouping, groups: ['0', '1'], titles: ['First', 'Second'] });
const { revision, revisionId } = await queryCorpus<{ revision: number; revisionId: string }>(
  server,
  NAME,
  'revision revisionId',
);

async function sendSheet(): Promise<void> {
  const header = { groupings: [{ kind: 'run', name: grouping, mode: 'append' }] };
  const lines = [header, ...Array.from(run.groups, (cluster) => ({ groups: [cluster] }))].map((line) =>
    JSON.stringify(line),
  );
  const { isOk, text } = await sendJson(
    `${server.url}/corpora/${NAME}/groupings?base=${revisionId}`,
    'POST',
    lines.join('\n'),
  );
  if (!isOk) throw new Error(text);
}

/** Every job runs once, in this order, so its counts are new unless an earlier job needed them. */
async function measureJobs(suffix: string): Promise<Map<string, number>> {
  const copy = `copy-${suffix}`;
  const jobs: Record<string, () => Promise<unknown>> = {
    'assignClusters of 1': () => editDocument('0'),
    'assignClusters of 1 with the first baseRevision': () => editDocument('1', { baseRevision: revision }),
    'revision, isEdited': () => readRun('revision isEdited'),
    history: () => readRun('history { totalCount nodes { revision createdAt operation changedDocumentCount } }'),
    'changes of the last version': () => readRun(`changes ${CHANGE_FIELDS}`),
    'changes since the first version': () => readRun(`changes(since: ${revision}) ${CHANGE_FIELDS}`),
    'An unedited sheet of every document, with the first base': sendSheet,
    'counterpart of every cluster': () =>
      readRun(`groups { nodes { counterpart(in: "${other.name}") { group { name } jaccardIndex similarity } } }`),
    'nearestGroups(in:) of every cluster': () =>
      readRun(`groups { nodes { nearestGroups(in: "${other.name}") { group { name } similarity } } }`),
    shifts: () => readRun('shifts(where: { metadata: [{ field: "week", oneOf: [51] }] }) { group { name } qValue }'),
    copyTitles: () => mutate('copyTitles', { from: grouping, to: other.name }),
    'copyGrouping of the first version': () => mutate('copyGrouping', { grouping, name: copy, revision }),
    'mergeGroups of 2 clusters': () => mutate('mergeGroups', { grouping, groups: ['2', '3'], into: '0' }),
    'revertGrouping to the first version': () => mutate('revertGrouping', { grouping, revision }),
    'A refit that moves titles': () => storeGroupings(server, NAME, [{ ...other, name: copy, mode: 'replace' }]),
    'changes of that refit': () => queryCorpus(server, NAME, `run(name: "${copy}") { changes ${CHANGE_FIELDS} }`),
    'revertGrouping of that refit': async () => {
      const current = await queryCorpus<{ revision: number }>(server, NAME, 'revision');
      await mutate('revertGrouping', { grouping: copy, revision: current.revision - 1 });
    },
  };
  const times = new Map<string, number>();
  for (const [name, runJob] of Object.entries(jobs)) {
    await waitUntilIdle(server.pid);
    times.set(name, (await measureTime(runJob)).value);
  }
  return times;
}

const timesBefore = await measureJobs('before');
const editTimes: number[] = [];
for (const index of createRange(options.versions))
  editTimes.push((await measureTime(() => editDocument(`edited-${index % 3}`))).value);
const timesAfter = await measureJobs('after');

printMachine();
printParagraph(
  `A run of ${formatCount(options.documents)} documents. The median edit took ${formatTime(computeMedian(editTimes.slice(0, 100)))} ` +
    `in the first hundred, and ${formatTime(computeMedian(editTimes.slice(-100)))} in the last.`,
);
printTable(
  ['Job', 'At first', `After ${formatCount(options.versions)} versions`],
  Array.from(timesBefore, ([name, time]) => [name, formatTime(time), formatTime(timesAfter.get(name)!)]),
);

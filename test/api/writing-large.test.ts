import { randomBytes } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { generateDocuments, getPrometheusMetric, uploadDocuments, uploadRuns } from '../http/support.ts';
import { createCorpusClient } from '../model/client.ts';
import { useServer } from '../support/use-server.ts';
import { createCorpus, expectedError, exportCorpus } from './writing-support.ts';

const server = useServer({ env: { MAX_DOCUMENT_BYTES: '600000' } });

async function countStatements(work: () => Promise<unknown>) {
  const getCount = () => getPrometheusMetric(server, 'corpuscope_sql_statements_total');
  const before = await getCount();
  await work();
  return (await getCount()) - before;
}

test('large metadata, compressible or not, is read in several statements, exported, restored and kept', async () => {
  const values = ['x'.repeat(500_000), randomBytes(150_000).toString('base64'), 'short'];
  const documents = Array.from({ length: 120 }, (_, index) => ({
    key: `d${index}`,
    text: 'old',
    metadata: { index, value: values[index % 3] },
  }));
  const corpus = await createCorpus(server, []);
  await corpus.post('documents', documents);
  const copy = await corpus.copy();
  await copy.post(
    'documents?onDuplicate=replace',
    documents.map(({ key }) => ({ key, text: 'new' })),
  );
  expect((await copy.export()).slice(1, -1)).toEqual(
    documents.map((document) => ({ ...document, text: 'new', groups: [] })),
  );
  // 28 MB of metadata exceed the 16 MB of one statement, which comes after the one that finds the sizes.
  expect(await countStatements(corpus.export)).toBeGreaterThanOrEqual(3);
});

test('metadata that a replaced document keeps counts towards its size limit', async () => {
  const corpus = await createCorpus(server, [{ key: 'a', text: '', metadata: { value: 'x'.repeat(400_000) } }]);
  const args = { documents: [{ key: 'a', text: 'y'.repeat(400_000) }], onDuplicate: 'REPLACE' };
  expect(await corpus.writeError('addDocuments', args)).toEqual(expectedError('LIMIT_EXCEEDED', /MAX_DOCUMENT_BYTES/));
});

test('a text that is indexed in many steps has the terms of all its parts', async () => {
  const wordCount = 60_000;
  const corpus = await createCorpus(server, []);
  await corpus.write('updateCorpus', { analyzer: { maxNgram: 3 } });
  await corpus.write('addDocuments', {
    documents: [{ text: Array.from({ length: wordCount }, (_, index) => `w${index}`).join(' ') }],
  });
  expect(await corpus.read('termCount')).toEqual({ termCount: 3 * wordCount - 3 });
});

test('deleting documents updates every run, in every block', async () => {
  // With this many runs, complete blocks are staged while the upload continues.
  const runCount = 50;
  const documents = generateDocuments(4200, 1);
  // Some runs end before a deleted document, so their stored blocks are shorter than its offset.
  const getCluster = (index: number, run: number) => (index > 100 * run + 3 ? null : index % (run + 1));
  await uploadDocuments(server, 'runs', documents);
  await uploadRuns(server, 'runs', runCount, documents, getCluster);
  const corpus = createCorpusClient(server, 'runs');
  const remaining = new Set(documents.keys());
  for (const deleted of [
    [0],
    [2, 401, 402, 4095, 4096, 4199],
    Array.from({ length: 100 }, (_, index) => 1000 + 3 * index),
  ]) {
    await corpus.write('deleteDocuments', { keys: deleted.map((index) => `d${index}`) });
    for (const index of deleted) remaining.delete(index);
  }

  const runs = Array.from({ length: runCount }, (_, run) => run);
  const listClusters = (index: number) => runs.map((run) => getCluster(index, run)?.toString() ?? null);
  const exported = (await exportCorpus(server, 'runs')).slice(1, -1);
  expect(exported.map(({ groups }) => groups.slice(1))).toEqual(Array.from(remaining, listClusters));
  const { nodes } = (
    await corpus.read(
      'runs(first: 100, orderBy: { field: CREATED_AT, direction: ASC }) { nodes { groups { nodes { name size } } } }',
    )
  ).runs;
  for (const run of runs) {
    const members = Map.groupBy(remaining, (index) => getCluster(index, run));
    members.delete(null);
    expect(Object.fromEntries(nodes[run].groups.nodes.map(({ name, size }) => [name, size]))).toEqual(
      Object.fromEntries(members.entries().map(([cluster, { length }]) => [cluster, length])),
    );
  }
});

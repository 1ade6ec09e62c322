import { expect, test } from '@jest/globals';
import { useServer } from '../support/use-server.ts';
import { createLabelledCorpus } from './history-support.ts';
import { createCorpus, expectedError, PETS } from './writing-support.ts';

const server = useServer();

async function createTitledRun() {
  const corpus = await createLabelledCorpus(server, Array(8).fill('x'));
  const run = { name: 'run', algorithm: 'kmeans', params: { k: 3, seed: 1 }, metrics: { silhouette: 0.5 } };
  await corpus.write('createRun', { ...run, clusters: [0, 0, 0, 1, 1, 2, 2, -1] });
  await corpus.write('setTitles', { grouping: 'run', groups: [0, 1, 2], titles: ['Zero', 'One', 'Two'] });
  return { ...corpus, run };
}

test('a refit moves each title to the cluster that continues it, and names what it drops', async () => {
  const corpus = await createTitledRun();
  // The Jaccard indexes are 2/3 for "Zero", 2/3 for "One", and exactly 1/2 for "Two".
  const lines = [5, 5, 0, 0, 0, 7, -1, -1].map((cluster) => ({ groups: [cluster] }));
  const header = { groupings: [{ kind: 'run', name: 'run', mode: 'replace', params: { k: 3 } }] };
  expect((await corpus.post('groupings', [header, ...lines])).json.groupings).toMatchObject([
    { droppedTitles: [{ group: '2', title: 'Two' }], droppedParams: ['seed'] },
  ]);
  expect(await corpus.readTitles('run')).toEqual({ 5: 'Zero', 0: 'One' });

  expect(
    await corpus.write(
      'revertGrouping',
      { grouping: 'run', revision: 4 },
      '... on ClusteringRun { name algorithm params metrics }',
    ),
  ).toEqual(corpus.run);
  expect(await corpus.readTitles('run')).toEqual({ 0: 'Zero', 1: 'One', 2: 'Two' });
});

test('a title never moves between a cluster and noise, which keeps its own only with the same documents', async () => {
  const corpus = await createTitledRun();
  await corpus.write('setTitles', { grouping: 'run', groups: [-1], titles: ['Outliers'] });
  await corpus.write('createRun', { name: 'run', clusters: [0, 0, 0, 1, 1, 2, 2, 9], noise: 9, replace: true });
  expect(await corpus.readTitles('run')).toEqual({ 0: 'Zero', 1: 'One', 2: 'Two', 9: 'Outliers' });
  await corpus.write('createRun', { name: 'run', clusters: [0, 0, 0, 1, 1, -1, -1, 9], replace: true });
  expect(await corpus.readTitles('run')).toEqual({ 0: 'Zero', 1: 'One' });
});

test('copyTitles fills only empty titles', async () => {
  const corpus = await createTitledRun();
  await corpus.write('createRun', { name: 'refit', clusters: [1, 1, 1, 2, 2, 0, 0, 3] });
  await corpus.write('setTitles', { grouping: 'refit', groups: [2], titles: ['Mine'] });
  await corpus.write('copyTitles', { from: 'run', to: 'refit' });
  expect(await corpus.readTitles('refit')).toEqual({ 1: 'Zero', 2: 'Mine', 0: 'Two' });
});

test('mergeGroups keeps the title of the target, and merges within label sets', async () => {
  const corpus = await createTitledRun();
  expect(
    await corpus.write('mergeGroups', { grouping: 'run', groups: [0, 1, -1], into: 1 }, 'name title size'),
  ).toEqual({
    name: '1',
    title: 'One',
    size: 6,
  });
  await corpus.setLabels({ a: ['p', 'q'], b: ['p', 'x'], c: ['q', 'r'] });
  await corpus.write('mergeGroups', { grouping: 'label', groups: ['p', 'q'], into: 'x' });
  expect((await corpus.readGroups()).slice(0, 3)).toEqual(['x', 'x', 'r+x']);
  expect(await corpus.writeError('mergeGroups', { grouping: 'label', groups: ['r'], into: 'p' })).toEqual(
    expectedError('NOT_FOUND', /no group of "label" named "p"/),
  );
  expect(await corpus.writeError('copyGrouping', { grouping: 'label', name: 'copy', kind: 'RUN' })).toEqual(
    expectedError('BAD_USER_INPUT', /one label for each document/),
  );
});

test('a copy as labels merges clusters with one title, and leaves noise unlabelled', async () => {
  const corpus = await createTitledRun();
  await corpus.write('setTitles', { grouping: 'run', groups: [1, 2], titles: ['Zero', null] });
  await corpus.write('copyGrouping', { grouping: 'run', name: 'now', kind: 'LABEL_SCHEME' });
  await corpus.write('copyGrouping', { grouping: 'run', name: 'before', kind: 'LABEL_SCHEME', revision: 4 });
  expect(await corpus.readGroups('now')).toEqual(['Zero', 'Zero', 'Zero', 'Zero', 'Zero', '2', '2', '']);
  expect(await corpus.readGroups('before')).toEqual(['Zero', 'Zero', 'Zero', 'One', 'One', 'Two', 'Two', '']);
});

test('a run is edited once an assigned document moves, until it is replaced or reverted', async () => {
  const corpus = await createTitledRun();
  const isEdited = async (client = corpus as Pick<typeof corpus, 'read'>, name = 'run') =>
    (await client.read(`run(name: "${name}") { isEdited }`)).run.isEdited;
  await corpus.write('addDocuments', { documents: [{ key: 'new', text: '' }] });
  await corpus.write('assignClusters', { run: 'run', keys: ['new', 'a'], clusters: [1, 0] });
  await corpus.write('deleteDocuments', { keys: ['b'] });
  expect(await isEdited()).toBe(false);

  await corpus.write('assignClusters', { run: 'run', keys: ['a'], clusters: [1] });
  await corpus.write('updateRun', { name: 'run', metrics: { silhouette: 0.6 } });
  await corpus.write('copyGrouping', { grouping: 'run', name: 'copy' });
  expect([await isEdited(), await isEdited(corpus, 'copy'), await isEdited(await corpus.copy())]).toEqual([
    true,
    true,
    true,
  ]);

  await corpus.write('revertGrouping', { grouping: 'run', revision: 7 });
  await corpus.write('createRun', { name: 'copy', clusters: Array(8).fill(0), replace: true });
  expect([await isEdited(), await isEdited(corpus, 'copy')]).toEqual([false, false]);
});

test('an edited run has its own row in settings, and no logged score', async () => {
  const corpus = await createTitledRun();
  await corpus.write('copyGrouping', { grouping: 'run', name: 'merged' });
  await corpus.write('mergeGroups', { grouping: 'merged', groups: [2], into: 1 });
  const { settings } = await corpus.read(
    'settings(rankBy: { metric: LOGGED, name: "silhouette" }) { meanScore runs { name } }',
  );
  expect(settings).toEqual([
    { meanScore: 0.5, runs: [{ name: 'run' }] },
    { meanScore: null, runs: [{ name: 'merged' }] },
  ]);
});

test('a scheme that is made from a run becomes the default only on request', async () => {
  const corpus = await createCorpus(server, PETS);
  const getDefault = async (client = corpus as Pick<typeof corpus, 'read'>) =>
    (await client.read('labelScheme { name }')).labelScheme?.name;
  await corpus.write('createRun', { name: 'run', clusters: [0, 0, 1] });
  await corpus.write('labelDocuments', {
    scheme: 'picked',
    where: { inGroups: [{ grouping: 'run', groups: ['0'] }] },
    label: 'x',
  });
  await corpus.write('deleteLabelScheme', { name: 'label' });
  await corpus.write('copyGrouping', { grouping: 'run', name: 'copied', kind: 'LABEL_SCHEME' });
  await corpus.write('copyGrouping', { grouping: 'copied', name: 'copied again' });
  const restored = await corpus.copy();
  await restored.write('updateCorpus', { defaultLabelScheme: null });
  expect([await getDefault(), await getDefault(restored)]).toEqual([undefined, undefined]);

  await corpus.write('updateCorpus', { defaultLabelScheme: 'copied' });
  await restored.write('labelDocuments', { scheme: 'by text', where: { containing: ['cat'] }, label: 'x' });
  expect([await getDefault(), await getDefault(await corpus.copy()), await getDefault(restored)]).toEqual([
    'copied',
    'copied',
    'by text',
  ]);
});

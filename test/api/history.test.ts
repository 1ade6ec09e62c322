import { describe, expect, test } from '@jest/globals';
import { generateDocuments, uploadDocuments } from '../http/support.ts';
import { buildDocument, createCorpusClient } from '../model/client.ts';
import { useServer } from '../support/use-server.ts';
import { createLabelledCorpus } from './history-support.ts';
import { expectedError } from './writing-support.ts';

const server = useServer();

const toSheet = (labelsByKey: Record<string, string | null>, grouping: object = { kind: 'labels', name: 'label' }) => [
  { groupings: [grouping] },
  ...Object.entries(labelsByKey).map(([key, label]) => ({ key, groups: [label] })),
];
const toTitleSheet = (titles: Record<string, string | null>) =>
  Object.entries(titles).map(([group, title]) => ({ group, title }));

async function restartWithHistoryBytes(historyBytes: number) {
  await server.stop();
  server.env.HISTORY_BYTES = String(historyBytes);
  await server.start();
}

describe('versions', () => {
  test('each write that changes a grouping is one, by any route, and no other write is', async () => {
    const corpus = await createLabelledCorpus(server, ['x', 'x', 'y']);
    await corpus.post('groupings', toSheet({ a: 'y' }));
    await corpus.post('titles?grouping=label', toTitleSheet({ x: 'Ex' }));
    await corpus.post('documents', [{ key: 'd', text: '', labels: { label: 'x' } }]);
    await corpus.write('deleteDocuments', { keys: ['b', 'd'] });
    await corpus.setLabels({ a: 'y' });
    await corpus.write('setTitles', { grouping: 'label', groups: ['y'], titles: [null] });
    await corpus.write('labelDocuments', { scheme: 'label', where: {}, label: 'unused' });
    await corpus.post('documents', [{ text: 'unlabelled' }]);
    await corpus.post('groupings?dryRun=true', toSheet({ a: 'z' }));
    expect(await corpus.readHistory()).toEqual([
      [6, 'deleteDocuments', 2, 1],
      [5, 'addDocuments', 1, 0],
      [4, 'setTitles', 0, 1],
      [3, 'setLabels', 1, 0],
      [2, 'addDocuments', 3, 0],
    ]);
    expect(await corpus.read('revision labelScheme { revision }')).toEqual({
      revision: 10,
      labelScheme: { revision: 6 },
    });
  });

  test("a run's metrics belong to its versions, but not its name, tags or notes, nor a refit that changes nothing", async () => {
    const corpus = await createLabelledCorpus(server, ['x', 'x', 'y']);
    const run = { name: 'run', clusters: [0, 0, 1], params: { k: 2 }, metrics: { score: 1 } };
    await corpus.write('createRun', run);
    await corpus.write('createRun', { ...run, notes: 'again', replace: true });
    await corpus.write('updateRun', { name: 'run', newName: 'best', tags: ['kept'] });
    await corpus.write('updateRun', { name: 'best', metrics: { score: 2 } });
    expect(await corpus.readHistory('best')).toEqual([
      [6, 'updateRun', 0, 0],
      [3, 'createRun', 3, 0],
    ]);
    expect(
      await corpus.write(
        'revertGrouping',
        { grouping: 'best', revision: 3 },
        '... on ClusteringRun { name tags notes metrics }',
      ),
    ).toEqual({ name: 'best', tags: ['kept'], notes: 'again', metrics: { score: 1 } });
  });

  test('a revert undoes a rename, and gives later documents the labels that they were added with', async () => {
    const corpus = await createLabelledCorpus(server, ['x', 'x', 'y']);
    await corpus.write('addDocuments', { documents: [buildDocument('d', '', 'x', 'y')] });
    await corpus.write('updateGroup', { grouping: 'label', name: 'x', newName: 'z', title: 'Zed' });
    await corpus.write('addDocuments', { documents: [buildDocument('e', '', 'z'), buildDocument('f', '', 'x')] });
    await corpus.setLabels({ e: 'y' });
    await corpus.write('deleteDocuments', { keys: ['b'] });
    const edited = ['z', 'y', 'y+z', 'y', 'x'];
    expect(await corpus.readGroups()).toEqual(edited);

    await corpus.write('revertGrouping', { grouping: 'label', revision: 2 });
    expect([await corpus.readGroups(), await corpus.readTitles('label')]).toEqual([['x', 'y', 'x+y', 'z', 'x'], {}]);
    await corpus.write('revertGrouping', { grouping: 'label', revision: 7 });
    expect([await corpus.readGroups(), await corpus.readTitles('label')]).toEqual([edited, { z: 'Zed' }]);
  });

  test('changes and reverts span several blocks, large codes and a refit', async () => {
    const documents = generateDocuments(9000, 1);
    await uploadDocuments(server, 'large', documents);
    const corpus = createCorpusClient(server, 'large');
    const clusters = documents.map((_, index) => (index % 7 === 0 ? null : String(index % 5000)));
    await corpus.write('createRun', { name: 'run', clusters });
    await corpus.write('assignClusters', { run: 'run', keys: ['d8999', 'd4096', 'd1'], clusters: ['x', null, 'x'] });
    await corpus.write('deleteDocuments', { keys: ['d1'] });
    const readChanges = async (args: string) =>
      (
        await corpus.read(
          `run(name: "run") { changes(${args}) { totalCount nodes { document { key } before after } } }`,
        )
      ).run.changes;
    expect((await readChanges('since: 2')).nodes).toEqual([
      { document: { key: 'd4096' }, before: ['4096'], after: [] },
      { document: { key: 'd8999' }, before: ['3999'], after: ['x'] },
    ]);

    await corpus.write('createRun', { name: 'run', clusters: Array(8999).fill('all'), replace: true });
    expect((await readChanges('since: 2, first: 9000')).nodes.map(({ before }) => before[0] ?? null)).toEqual(
      clusters.toSpliced(1, 1),
    );
    await corpus.write('revertGrouping', { grouping: 'run', revision: 2 });
    expect((await readChanges('since: 2')).totalCount).toBe(0);
  });

  test('errors name the revisions that exist', async () => {
    const corpus = await createLabelledCorpus(server, ['x']);
    const revert = (revision: number) => corpus.writeError('revertGrouping', { grouping: 'label', revision });
    expect(await revert(1)).toEqual(expectedError('NOT_FOUND', /did not exist yet.*revision 2\.$/));
    expect(await revert(3)).toEqual(expectedError('NOT_FOUND', /`revision` to be at most 2/));
    expect(await revert(-1)).toEqual(expectedError('BAD_USER_INPUT', /`revision` to be 0 or more/));
  });
});

describe('a base revision', () => {
  async function createReviewedCorpus() {
    const corpus = await createLabelledCorpus(server, ['x', 'x', 'x', 'x']);
    const { revisionId } = await corpus.read('revisionId');
    await corpus.setLabels({ a: 'first', b: 'first' });
    return { ...corpus, route: `groupings?base=${revisionId}` };
  }

  test("a second reviewer's sheet keeps the first one's edits", async () => {
    const corpus = await createReviewedCorpus();
    const sheet = toSheet({ d: null, a: 'x', b: 'first', c: 'second' });
    const summary = { name: 'label', documentCount: 3, groupCount: 2, changed: 1, removed: 1, skipped: 1 };
    const changes = [
      { key: 'c', before: ['x'], after: ['second'] },
      { key: 'd', before: ['x'], after: [] },
    ];
    expect((await corpus.post(`${corpus.route}&dryRun=true`, sheet)).json.groupings).toEqual([{ ...summary, changes }]);
    expect((await corpus.post(`${corpus.route}&dryRun=true&maxChanges=1`, sheet)).json.groupings[0].changes).toEqual([
      changes[0],
    ]);
    expect((await corpus.post(corpus.route, sheet)).json).toEqual({ base: 'merged', groupings: [summary] });
    expect(await corpus.readGroups()).toEqual(['first', 'first', 'second', '']);
  });

  test('a conflict lists the documents and stores nothing, and `force` still skips unedited cells', async () => {
    const corpus = await createReviewedCorpus();
    const sheet = toSheet({ a: 'x', b: 'second', c: 'second' });
    expect(await corpus.post(corpus.route, sheet)).toMatchObject({
      status: 409,
      message:
        '1 edit conflicts with later changes to "label", so nothing was stored: document "b" had "x", now has "first", and was edited to "second".',
    });
    expect(await corpus.readGroups()).toEqual(['first', 'first', 'x', 'x']);
    expect((await corpus.post(`${corpus.route}&force=true`, sheet)).json.groupings).toMatchObject([{ skipped: 1 }]);
    expect(await corpus.readGroups()).toEqual(['first', 'second', 'second', 'x']);
  });

  test('an id of another corpus is ignored, also in a restored copy, and an unknown one is an error', async () => {
    const corpus = await createReviewedCorpus();
    const copy = await corpus.copy();
    expect((await copy.post(corpus.route, toSheet({ a: 'x' }))).json).toMatchObject({
      base: 'otherCorpus',
      groupings: [{ changed: 1, skipped: 0 }],
    });
    const message = expect.stringMatching(/Delete the column "corpuscope revision"/);
    const lostRoute = `${corpus.route.slice(0, -12)}${'0'.repeat(12)}`;
    expect(await corpus.post(lostRoute, toSheet({ a: 'x' }))).toMatchObject({ status: 404, message });
    expect(await corpus.post('groupings?base=12', toSheet({ a: 'x' }))).toMatchObject({ status: 400, message });
    expect(await corpus.post('groupings?maxChanges=-1', toSheet({ a: 'x' }))).toMatchObject({ status: 400 });
  });

  test('an id outlives the grouping that its revision changed', async () => {
    const corpus = await createLabelledCorpus(server, ['x']);
    await corpus.write('createRun', { name: 'run', clusters: [0] });
    const { revisionId } = await corpus.read('revisionId');
    await corpus.write('deleteRun', { name: 'run' });
    expect((await corpus.post(`groupings?base=${revisionId}`, toSheet({ a: 'y' }))).json.base).toBe('merged');
  });

  test('titles merge by the same rule, and every edit conflicts with a refit', async () => {
    const corpus = await createLabelledCorpus(server, ['x', 'x', 'x', 'x']);
    await corpus.write('createRun', { name: 'run', clusters: [0, 1, 2, 3] });
    const { revisionId } = await corpus.read('revisionId');
    const route = `titles?grouping=run&base=${revisionId}`;
    await corpus.write('setTitles', { grouping: 'run', groups: [0], titles: ['First'] });
    await corpus.write('mergeGroups', { grouping: 'run', groups: [3], into: 2 });
    const sheet = toTitleSheet({ 0: null, 1: 'Second', 2: null, 3: null });
    const summary = { base: 'merged', changed: 1, removed: 0, skipped: 1 };
    expect((await corpus.post(`${route}&dryRun=true`, sheet)).json).toEqual({
      ...summary,
      changes: [{ group: '1', before: null, after: 'Second' }],
    });
    expect((await corpus.post(route, sheet)).json).toEqual(summary);
    expect(await corpus.readTitles('run')).toEqual({ 0: 'First', 1: 'Second' });
    expect((await corpus.post(route, toTitleSheet({ 0: 'Other' }))).message).toMatch(
      /group "0" had none, now has "First"/,
    );
    expect((await corpus.post(route, toTitleSheet({ 2: null, 3: 'Gone' }))).json.errors).toMatchObject([
      { extensions: { code: 'NOT_FOUND', line: 2 } },
    ]);

    await corpus.write('createRun', { name: 'run', clusters: [2, 1, 0, 0], replace: true });
    const conflict = { status: 409, message: expect.stringMatching(/replacement of the run "run"/) };
    const append = { kind: 'run', name: 'run', mode: 'append' };
    expect(await corpus.post(route, toTitleSheet({ 0: 'Third' }))).toMatchObject(conflict);
    expect(await corpus.post(`groupings?base=${revisionId}`, toSheet({ b: '0' }, append))).toMatchObject(conflict);
  });
});

describe('HISTORY_BYTES', () => {
  test('history survives a restart, and a limit drops the oldest versions of the whole corpus', async () => {
    const corpus = await createLabelledCorpus(server, ['v2']);
    await corpus.write('createRun', { name: 'run', clusters: [0] });
    const { revisionId } = await corpus.read('revisionId');
    await corpus.write('assignClusters', { run: 'run', keys: ['a'], clusters: [1] });
    await restartWithHistoryBytes(4000);
    expect(await corpus.readHistory('run')).toHaveLength(2);

    // Deleting a grouping frees its part of the limit.
    for (let revision = 5; revision < 7; revision++) await corpus.setLabels({ a: `v${revision}` });
    await corpus.write('createRun', { name: 'large', clusters: [0], params: { text: 'x'.repeat(900) } });
    await corpus.write('createRun', { name: 'large', clusters: [0], replace: true });
    await corpus.write('deleteRun', { name: 'large' });
    for (let revision = 10; revision < 13; revision++) await corpus.setLabels({ a: `v${revision}` });
    expect(await corpus.readHistory('run')).toHaveLength(2);

    for (let revision = 13; revision <= 30; revision++) await corpus.setLabels({ a: `v${revision}` });
    const revisions = (await corpus.readHistory()).map(([revision]) => revision);
    expect(revisions.length).toBeGreaterThan(8);
    expect(revisions.length).toBeLessThan(14);
    expect(revisions).toEqual(revisions.map((_, index) => 30 - index));
    expect(await corpus.readHistory('run')).toEqual([[4, 'assignClusters', 1, 0]]);

    const oldest = revisions.at(-1);
    const notKept = expectedError(
      'NOT_FOUND',
      new RegExp(`no longer kept \\(HISTORY_BYTES\\).*revision ${oldest}\\.$`),
    );
    expect(await corpus.writeError('revertGrouping', { grouping: 'label', revision: oldest - 1 })).toEqual(notKept);
    expect(await corpus.readError(`labelScheme { changes(since: ${oldest - 1}) { totalCount } }`)).toEqual(notKept);
    expect((await corpus.post(`groupings?base=${revisionId}`, toSheet({ a: 'x' }))).message).toMatch(/no longer kept/);
    await corpus.write('revertGrouping', { grouping: 'label', revision: oldest });
    expect(await corpus.readGroups()).toEqual([`v${oldest}`]);
  });

  test('0 keeps only the current version and its id', async () => {
    await restartWithHistoryBytes(0);
    const corpus = await createLabelledCorpus(server, ['x']);
    await corpus.setLabels({ a: 'y' });
    expect(await corpus.readHistory()).toEqual([[3, 'setLabels', 1, 0]]);
    expect((await corpus.writeError('revertGrouping', { grouping: 'label', revision: 2 })).code).toBe('NOT_FOUND');
    const { revisionId } = await corpus.read('revisionId');
    expect((await corpus.post(`groupings?base=${revisionId}`, toSheet({ a: 'z' }))).json.base).toBe('merged');
  });
});

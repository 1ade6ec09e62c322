import { beforeAll, describe, expect, test } from '@jest/globals';
import { useTemporaryDirectory } from '../files/support.ts';
import { useServer } from '../support/use-server.ts';
import { createCorpus } from './fixtures.ts';
import { createCliRunner } from './support.ts';

const server = useServer();
const { directory } = useTemporaryDirectory();
const { expectSuccess, expectFailure, readJson } = createCliRunner(() => ({
  cwd: directory,
  env: { CORPUSCOPE_URL: server.url },
}));

const queryCorpus = async (name, fields) => (await server.graphql(`{ corpus(name: "${name}") { ${fields} } }`)).corpus;
const listGroups = async (corpus, grouping) =>
  (
    await queryCorpus(corpus, `grouping(name: "${grouping}") { groups(orderBy: NAME) { nodes { name title size } } }`)
  ).grouping.groups.nodes.map(Object.values);
const setTitles = (corpus, grouping, titles) =>
  server.graphql(
    `mutation ($groups: [ID!]!, $titles: [String]!) {
      setTitles(corpus: "${corpus}", grouping: "${grouping}", groups: $groups, titles: $titles) { name }
    }`,
    { groups: Object.keys(titles), titles: Object.values(titles) },
  );

const TEXTS = ['credit card', 'blocked pin', 'bank transfer', 'lost phone'];
/** Each topic has five documents, d0 to d19. */
const TOPICS = Array.from({ length: 20 }, (_, index) => Math.floor(index / 5));
const DOCUMENTS = TOPICS.map((topic, index) => ({ key: `d${index}`, text: TEXTS[topic] }));

async function createTitledCorpus(name) {
  await createCorpus(server.url, name, DOCUMENTS, [
    { name: 'k', clusters: TOPICS.map((topic) => [0, 1, 2, -1][topic]) },
  ]);
  await setTitles(name, 'k', { 0: 'Cards', 1: 'PIN' });
}

test('merge is listed by history, marks the run as edited, and is undone by revert', async () => {
  await createTitledCorpus('merged');
  const original = await listGroups('merged', 'k');
  expect(await expectSuccess('merge merged k PIN 2 --into Cards')).toBe(
    'Merged "1", "2" into "0: Cards", which now has 15 documents.\n',
  );

  const { rows: versions } = await readJson('history merged k');
  expect(versions).toMatchObject([
    { operation: 'mergeGroups', changedDocuments: 10 },
    { operation: 'setTitles', changedDocuments: 0, changedTitles: 2 },
    { operation: 'createRun', changedDocuments: 20 },
  ]);
  expect(await expectSuccess('history merged k --changes --first 1 --format csv')).toBe(
    '\ufeffkey,before,after,text\nd5,1,0,blocked pin\n',
  );
  expect(await expectSuccess('leaderboard merged')).toContain('k (edited)');
  expect((await readJson('runs merged')).rows).toMatchObject([{ run: 'k', isEdited: true }]);

  expect((await readJson('revert merged k')).rows).toMatchObject({
    restoredRevision: versions[1].revision,
    changedDocuments: 10,
  });
  expect(await listGroups('merged', 'k')).toEqual(original);
  expect((await readJson(`history merged k --changes --since ${versions[0].revision}`)).rows.at(-1)).toEqual({
    key: 'd14',
    before: ['0'],
    after: ['2'],
    text: 'bank transfer',
  });
  expect(await expectSuccess(`revert merged k --to ${versions[2].revision}`)).toContain('0 documents and 2 titles');
  expect(await expectSuccess(`revert merged k --to ${versions[2].revision}`)).toContain('already equals');
});

describe('copy', () => {
  beforeAll(() => createTitledCorpus('copied'));

  test('--as-labels names labels by title, and leaves noise unlabelled', async () => {
    expect(await expectSuccess('copy copied k intent --as-labels --format csv')).toBe(
      '\ufeffgrouping,kind,groups,documents\nintent,label scheme,3,15\n',
    );
    expect((await listGroups('copied', 'intent')).map(([name]) => name)).toEqual(['2', 'Cards', 'PIN']);
  });

  test('--revision copies an earlier version', async () => {
    const { run } = await queryCorpus('copied', 'run(name: "k") { history { nodes { revision } } }');
    expect(await expectSuccess(`copy copied k untitled --revision ${run.history.nodes[1].revision}`)).toContain(
      'the run "untitled": 3 clusters on 20 documents',
    );
    expect((await listGroups('copied', 'untitled')).map(([, title]) => title)).toEqual([null, null, null, null]);
  });

  test.each([
    ['history copied k --since 1', /--since requires --changes/],
    ['history copied kk', /no label scheme or run "kk"/],
    ['revert copied k --to 999', /--to .*999/],
    ['merge copied k Cards --into 0', /other than --into/],
    ['merge copied k 1 --into Crads', /"Crads".*"Cards"/],
    ['match copied k --against k', /--against to differ/],
  ])('%s is an error', async (command, expected) => {
    expect(await expectFailure(command)).toMatch(expected);
  });
});

describe('match', () => {
  // The old run lacks topic 3, and the new run calls topic 2 noise. Cluster y has lost a document to noise too.
  beforeAll(async () => {
    await createCorpus(server.url, 'refit', DOCUMENTS, [
      { name: 'old', clusters: TOPICS.map((topic) => (topic === 3 ? null : topic)) },
      { name: 'new', clusters: TOPICS.map((topic, index) => (index === 5 ? -1 : ['x', 'y', -1, 'z'][topic])) },
    ]);
    await setTitles('refit', 'old', { 0: 'Cards', 1: 'PIN', 2: 'Transfers' });
    await setTitles('refit', 'new', { y: 'Kept' });
  });

  test('lists continued, new and gone clusters', async () => {
    const { rows, stderr } = await readJson('match refit new --against old');
    expect(rows).toMatchObject([
      { status: 'continued', cluster: 'x', title: null, size: 5, previous: '0', previousTitle: 'Cards', overlap: 1 },
      { status: 'continued', cluster: 'y', size: 4, previous: '1', previousSize: 5, overlap: 0.8 },
      { status: 'new', cluster: 'z', previous: null, keywords: ['lost phone'], terms: ['lost', 'phone'] },
      { status: 'gone', cluster: null, previous: '2', previousTitle: 'Transfers', keywords: ['bank transfer'] },
    ]);
    expect(rows[0].similarity).toBeCloseTo(1, 9);
    expect(stderr).toContain('2 continued, 1 new, 1 gone');
  });

  test('--copy-titles fills only empty titles', async () => {
    const { rows, stderr } = await readJson('match refit new --against old --copy-titles');
    expect(rows.map(({ title }) => title)).toEqual(['Cards', 'Kept', null, null]);
    expect(stderr).toContain('Copied 1 title');
  });
});

describe('trends', () => {
  /** The number of documents of clusters 0 and 1 in each week. */
  const COUNTS = { 1: [2, 8], 2: [8, 2], 3: [5, 5] };
  beforeAll(() => {
    const rows = Object.entries(COUNTS).flatMap(([week, counts]) =>
      counts.flatMap((count, cluster) => Array(count).fill({ week: Number(week), cluster })),
    );
    const documents = rows.map(({ week, cluster }) => ({ text: TEXTS[cluster], metadata: { week } }));
    return createCorpus(server.url, 'weeks', documents, [{ name: 'k', clusters: rows.map(({ cluster }) => cluster) }]);
  });

  test('compares the shares in --where with those in --baseline', async () => {
    // The cells are 8, 2, 2, 8, and each is expected to be 5. SciPy's chi2.sf gives the p-value.
    const logLikelihoodRatio = expect.closeTo(4 * (8 * Math.log(8 / 5) + 2 * Math.log(2 / 5)), 9);
    const qValue = expect.closeTo(0.005492, 5);
    expect((await readJson('trends weeks --by k --where week=2 --baseline week=1')).rows).toMatchObject([
      { group: '0', trend: 'grew', count: 8, share: 0.8, baselineShare: 0.2, logLikelihoodRatio, qValue },
      { group: '1', trend: 'shrank', count: 2, baselineCount: 8, qValue, keywords: ['blocked pin'] },
    ]);
  });

  test('the default baseline is every other document', async () => {
    expect((await readJson('trends weeks --by k --where week=3')).rows).toMatchObject(
      Array(2).fill({ trend: null, count: 5, baselineCount: 10 }),
    );
  });

  test.each([
    ['trends weeks --by k', /--where/],
    ['trends weeks --by k --where week=2 --baseline weak=1', /--baseline "weak"/],
    ['trends weeks --by k --where week=2 --baseline week=2', /--baseline/],
  ])('%s is an error', async (command, expected) => {
    expect(await expectFailure(command)).toMatch(expected);
  });
});

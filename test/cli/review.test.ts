import { beforeAll, describe, expect, test } from '@jest/globals';
import { useTemporaryDirectory } from '../files/support.ts';
import { useServer } from '../support/use-server.ts';
import { createCorpus } from './fixtures.ts';
import { createCliRunner } from './support.ts';

const server = useServer();
const { directory, write: writeFile } = useTemporaryDirectory();
const { expectSuccess, expectFailure, readJson } = createCliRunner(() => ({
  cwd: directory,
  env: { CORPUSCOPE_URL: server.url },
}));

const queryCorpus = async (name, fields) => (await server.graphql(`{ corpus(name: "${name}") { ${fields} } }`)).corpus;
const getGroup = async (corpus, key, by) =>
  (await queryCorpus(corpus, `document(key: "${key}") { groups(by: "${by}") { name } }`)).document.groups[0]?.name;

const removeRevisions = (csv) => csv.replace(/,[^,\n]*$/gm, '');

const TEXTS = ['refund my card', 'card pin blocked', 'transfer abroad'];
const DOCUMENTS = [0, 0, 0, 0, 1, 1, 1, 2, 2].map((topic, index) => ({ key: `d${index}`, text: TEXTS[topic] }));
const TOPIC_RUN = { name: 'topics', clusters: [0, 0, 0, 0, 1, 1, 1, 2, 2] };

describe('leaderboard without labels', () => {
  const createRun = (name, params, loss, clusters) => ({
    name,
    algorithm: 'kmeans',
    params,
    metrics: { loss },
    clusters,
  });
  beforeAll(() =>
    createCorpus(server.url, 'sweep', DOCUMENTS, [
      createRun('a', { init: 'k-means++ with ten restarts', k: 3, seed: 0 }, 2, TOPIC_RUN.clusters),
      createRun('b', { init: 'k-means++ with ten restarts', k: 3, seed: 1 }, 4, [0, 0, 0, 1, 1, 1, 1, 2, 2]),
      createRun('c', { init: 'k-means++ with ten restarts', k: 2, seed: 0 }, 1, [0, 0, 0, 0, 0, 0, 0, 1, 1]),
    ]),
  );

  test('--metric consensus is the mean adjusted Rand index with the other runs', async () => {
    const { similarity } = await queryCorpus('sweep', 'similarity { runs { name } meanScores }');
    const { rows } = await readJson('leaderboard sweep --metric consensus');
    expect(Object.fromEntries(rows.map(({ run, consensus }) => [run, consensus]))).toEqual(
      Object.fromEntries(
        similarity.runs.map(({ name }, index) => [name, expect.closeTo(similarity.meanScores[index], 9)]),
      ),
    );
  });

  test('ranks by quality, with separability beside it', async () => {
    const { run } = await queryCorpus('sweep', 'run(name: "c") { likelihoodGain }');
    // Each text is in one cluster, so every document is returned to its own.
    const scores = { quality: expect.closeTo(run.likelihoodGain, 9), separability: 1 };
    expect((await readJson('leaderboard sweep')).rows[0]).toMatchObject({ run: 'c', ...scores });
    expect((await readJson('leaderboard sweep --settings')).rows[0]).toMatchObject({ bestRun: 'c', ...scores });
  });

  test.each(['likelihoodGain', 'coherence'])('--metric %s', async (metric) => {
    const [best] = (await readJson(`leaderboard sweep --metric ${metric}`)).rows;
    const { run } = await queryCorpus('sweep', `run(name: "${best.run}") { ${metric} }`);
    expect(best[metric]).toBeCloseTo(run[metric], 9);
  });

  test('ranks by a stored metric, and reduces long params to the varying ones', async () => {
    expect(await expectSuccess('leaderboard sweep --metric metrics.loss --ascending')).toMatch(
      /^rank +run +metrics\.loss .*\n +1 +c +1 .* k=2 seed=0 \(\+1 more\)\n +2 +a /,
    );
  });

  test('--settings aggregates the runs that differ only in their seed', async () => {
    expect((await readJson('leaderboard sweep --settings --metric metrics.loss')).rows).toMatchObject([
      { params: { k: 3 }, runs: 2, 'metrics.loss': 3, standardDeviation: expect.closeTo(Math.SQRT2, 9), bestRun: 'b' },
      { params: { k: 2 }, runs: 1, 'metrics.loss': 1, standardDeviation: null, stability: null, bestRun: 'c' },
    ]);
  });

  test('--lead is rejected', async () => {
    expect(await expectFailure('leaderboard sweep --lead')).toContain('--lead requires labels or --against');
  });
});

describe('clusters and import-titles', () => {
  const listTitles = async (corpus) =>
    (await queryCorpus(corpus, 'run(name: "topics") { groups { nodes { title } } }')).run.groups.nodes.map(
      ({ title }) => title,
    );
  beforeAll(() => createCorpus(server.url, 'tickets', DOCUMENTS, [TOPIC_RUN]));

  test('clusters describes each cluster, largest first', async () => {
    const { rows } = await readJson('clusters tickets --run topics --terms 2');
    expect(rows).toMatchObject([
      { cluster: '0', title: null, size: 4, terms: ['my', 'refund'], nearestCluster: '1', passage: TEXTS[0] },
      { cluster: '1', title: null, size: 3, terms: ['blocked', 'pin'], nearestCluster: '0', passage: TEXTS[1] },
      { cluster: '2', title: null, size: 2, terms: ['abroad', 'transfer'], passage: TEXTS[2] },
    ]);
    // Cluster 2 has 4 of the 25 postings, 2 for each of its terms: p = 1/3 and q = 1/24.
    expect(rows[2].likelihoodGain).toBeCloseTo(Math.log2((1 / 3 + 1 / 24) / (2 / 24)), 9);
  });

  test('--where restricts every column to the selected documents', async () => {
    const { rows } = await readJson('clusters tickets --by topics --where {"keys":["d0","d1","d6","d7","d8"]}');
    expect(rows).toMatchObject([
      { cluster: '0', size: 2 },
      { cluster: '2', size: 2, terms: ['abroad', 'transfer'] },
      { cluster: '1', size: 1 },
    ]);
    // Cluster 2 has 4 of the 13 postings: p = 1/3 and q = 1/12.
    expect(rows[1].likelihoodGain).toBeCloseTo(Math.log2((1 / 3 + 1 / 12) / (2 / 12)), 9);
    expect((await readJson('clusters tickets --run topics --where topics=1')).rows).toMatchObject([
      { cluster: '1', nearestCluster: null },
    ]);
  });

  test('--sort gain lists the weakest cluster first', async () => {
    const { rows } = await readJson('clusters tickets --run topics --sort gain');
    expect(rows.map(({ cluster }) => cluster)).toEqual(['0', '1', '2']);
    expect(rows[0].likelihoodGain).toBeLessThan(rows[1].likelihoodGain);
  });

  test('edited titles are imported, listed, and accepted in place of names', async () => {
    await createCorpus(server.url, 'titled', DOCUMENTS, [TOPIC_RUN]);
    const command = 'clusters titled --run topics --format csv';
    const input = (await expectSuccess(command)).replace('\n0,,', "\n0,'+refunds,").replace('\n1,,', '\n1,PIN,');
    expect(await expectSuccess('import-titles titled - --run topics', { input })).toContain('set 2 titles, cleared 0');
    expect(await listTitles('titled')).toEqual(['+refunds', 'PIN', null]);
    expect(input).toMatch(/^.*,keywords,corpuscope revision\n/);
    expect(removeRevisions(await expectSuccess(command))).toBe(removeRevisions(input));

    expect((await readJson('terms titled --by topics --group PIN --first 1')).rows).toMatchObject([
      { term: 'blocked' },
    ]);
    expect((await readJson('terms titled --by topics --first 1')).rows).toMatchObject([{ topGroupTitle: '+refunds' }]);
    expect((await expectSuccess('documents titled --run topics --where topics=PIN')).split('\n', 2)).toEqual([
      '\ufeffkey,text,metadata (JSON),topics,clusterTitle,corpuscope revision',
      expect.stringMatching(/^d4,card pin blocked,,1,PIN,r[\w-]+$/),
    ]);

    await expectSuccess('import-titles titled - --run topics', { input: 'cluster,title\n0,\n2,PIN\n' });
    expect(await listTitles('titled')).toEqual([null, 'PIN', 'PIN']);
    expect(await expectFailure('terms titled --by topics --group PIN')).toMatch(/ambiguous.*"1", "2"/);
  });

  test.each([
    ['an unknown cluster', 'cluster,title\n0,x\n7,y\n', /row 3, column "cluster": .* no group of "topics" named "7"/],
    ['a duplicate cluster', 'cluster,title\n0,x\n0,y\n', /row 3: duplicate cluster "0"/],
    ['a missing column', 'cluster,name\n0,x\n', /--title/],
  ])('%s sets no title', async (_, input, expected) => {
    expect(await expectFailure('import-titles tickets - --run topics', { input })).toMatch(expected);
    expect(await listTitles('tickets')).toEqual([null, null, null]);
  });
});

describe('predict', () => {
  const NEW_DOCUMENTS = [
    { key: '-new', text: 'transfer abroad' },
    { key: 'vague', text: 'card' },
    { key: 'unknown', text: 'zebra' },
  ];

  test('its CSV extends a run through import-runs --append', async () => {
    await createCorpus(server.url, 'weekly', DOCUMENTS, [TOPIC_RUN]);
    await createCorpus(server.url, 'weekly', NEW_DOCUMENTS);
    const { rows, stderr } = await readJson('predict weekly --by topics');
    expect(rows.map(({ key, topics }) => [key, topics])).toEqual([
      ['-new', '2'],
      ['vague', '0'],
    ]);
    expect(stderr).toContain('for 2 of 3 unassigned documents');

    const input = await expectSuccess('predict weekly --by topics --min-margin 1 --format csv');
    expect(input).toMatch(/^.*,text,corpuscope revision\n/);
    await expectSuccess('import-runs weekly - --append', { input });
    expect(await getGroup('weekly', '-new', 'topics')).toBe('2');
    expect(await queryCorpus('weekly', 'runs { nodes { name documentCount } }')).toEqual({
      runs: { nodes: [{ name: 'topics', documentCount: 10 }] },
    });
  });

  test('leaves noise alone unless given --include-noise', async () => {
    const clusters = [...TOPIC_RUN.clusters.with(0, -1), null, null, null];
    await createCorpus(server.url, 'noisy', [...DOCUMENTS, ...NEW_DOCUMENTS], [{ name: 'topics', clusters }]);
    const listKeys = async (flags) => (await readJson(`predict noisy ${flags}`)).rows.map(({ key }) => key).sort();
    expect(await listKeys('--by topics')).toEqual(['-new', 'vague']);
    expect(await listKeys('--by topics --include-noise')).toEqual(['-new', 'd0', 'vague']);
  });

  test('its CSV labels documents through import-labels', async () => {
    const labelled = DOCUMENTS.map((document) => ({ ...document, labels: { intent: document.text.split(' ')[0] } }));
    await createCorpus(server.url, 'intents', [...labelled, ...NEW_DOCUMENTS]);
    await expectSuccess('import-labels intents -', { input: await expectSuccess('predict intents --format csv') });
    expect(await getGroup('intents', '-new', 'intent')).toBe('transfer');
  });
});

describe('mislabels', () => {
  /** The scheme is called "1". The documents "-odd", whose key looks like a formula, and "stray" are mislabelled. */
  function createMislabelledCorpus(name) {
    const createDocument = (key, text, label) => ({ key, text, labels: { 1: label, split: 'train' } });
    const documents = [
      ...[0, 1, 2, 3, 4].map((index) => createDocument(`cat${index}`, 'purr milk whiskers', 'cat')),
      createDocument('-odd', 'purr milk whiskers', 'dog'),
      ...[0, 1, 2, 3].map((index) => createDocument(`dog${index}`, 'bark bone', 'dog')),
      createDocument('stray', 'bark', 'cat'),
    ];
    return createCorpus(server.url, name, documents, [{ name: 'k', clusters: [0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1] }]);
  }
  beforeAll(() => createMislabelledCorpus('animals'));

  test('uses predictions without --run', async () => {
    const { rows } = await readJson('mislabels animals');
    expect(rows.toSorted((a, b) => a.key.length - b.key.length)).toEqual([
      { key: '-odd', 1: 'dog', suggestedLabel: 'cat', margin: expect.any(Number), text: 'purr milk whiskers' },
      { key: 'stray', 1: 'cat', suggestedLabel: 'dog', margin: expect.any(Number), text: 'bark' },
    ]);
  });

  test('--reviewed skips the documents that kept their label, and still fills --first', async () => {
    const [first, second] = (await readJson('mislabels animals')).rows;
    const csv = await expectSuccess('mislabels animals --first 1 --format csv');
    writeFile('unchanged.csv', csv);
    writeFile('outdated.csv', csv.replace(`,${first[1]},`, ',bird,'));
    expect((await readJson('mislabels animals --first 1 --reviewed unchanged.csv')).rows).toEqual([second]);
    expect((await readJson('mislabels animals --first 1 --reviewed outdated.csv')).rows).toEqual([first]);
  });

  test('reports the scheme that it checks, and an empty result', async () => {
    const { rows, stderr } = await readJson('mislabels animals --run k --min-share 0.9');
    expect(rows).toEqual([]);
    expect(stderr).toMatch(/label scheme "1"; --against.*\nNo suspected mislabels/);
  });

  test('its CSV is read by import-labels, which reports a new label', async () => {
    await createMislabelledCorpus('corrected');
    const command = 'mislabels corrected --run k --format csv';
    const csv = await expectSuccess(command);
    const { revisionId } = (await server.graphql('{ corpus(name: "corrected") { revisionId } }')).corpus;
    expect(csv).toBe(
      `\ufeffkey,1,suggestedLabel,clusterShare,clusterSupport,text,corpuscope revision\n'-odd,dog,cat,${5 / 6},5,purr milk whiskers,${revisionId}\n`,
    );

    const misspelled = { input: csv.replace('dog', 'cta') };
    expect(await expectSuccess('import-labels corrected - --dry-run', misspelled)).toMatch(/"1".*"cta"/);
    await expectSuccess('import-labels corrected -', { input: csv.replace('dog', 'cat') });
    expect(await getGroup('corrected', '-odd', '1')).toBe('cat');
    expect(await expectSuccess(command)).not.toContain('odd');
  });
});

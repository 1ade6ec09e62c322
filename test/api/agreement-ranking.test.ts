// Ranking runs without a reference.
import { beforeAll, describe, expect, test } from '@jest/globals';
import { randomInt, randomLcg } from 'd3-random';
import { RUN_METRICS } from '../../src/metrics/groupings/run-metrics.ts';
import { computeNaiveComparison, rankNaively } from '../reference/agreement.ts';
import { useServer } from '../support/use-server.ts';
import { createCorpusWithRuns, expectCloseTo } from './agreement-corpus.ts';

const server = useServer();

const DOCUMENT_COUNT = 120;
const TOPIC_COUNT = 4;
const createGenerator = randomInt.source(randomLcg(0.5));
const generateList = (getItem) => Array.from({ length: DOCUMENT_COUNT }, (_, index) => getItem(index));
const getTopic = (index) => index % TOPIC_COUNT;

/** Each text has 6 of its topic's 15 terms, and 3 of 30 terms that all topics use. */
const TEXTS = generateList((index) =>
  [
    ...Array.from({ length: 6 }, () => `topic${getTopic(index)}term${createGenerator(15)()}`),
    ...Array.from({ length: 3 }, () => `common${createGenerator(30)()}`),
  ].join(' '),
);
const generateRun = (errorPercent) =>
  generateList((index) => (createGenerator(100)() < errorPercent ? createGenerator(TOPIC_COUNT)() : getTopic(index)));

const REAL_RUNS = { good: generateRun(10), fair: generateRun(25), poor: generateRun(45) };
const random = generateRun(100);
const CLUSTERS = {
  ...REAL_RUNS,
  random,
  ...Object.fromEntries([1, 2, 3, 4].map((copy) => [`random-copy${copy}`, random.map((cluster) => cluster + copy)])),
  'random-many': generateList(() => createGenerator(30)()),
  noise: generateList(() => -1),
  'noise-almost': generateList((index) => (index < 6 ? index % 2 : -1)),
  'one-cluster': generateList(() => 0),
};
/** Perfect on the documents that it assigns. */
const PARTIAL_RUN = generateList((index) => (index < 95 ? getTopic(index) : '.'));
const DISTINCT_RUNS = ['good', 'fair', 'poor', 'random', 'random-many'];
const DETAILS = {
  good: { algorithm: 'topics', params: { seed: 1 }, metrics: { silhouette: 0.3, seconds: 9 } },
  fair: { algorithm: 'topics', params: { seed: 2 }, metrics: { silhouette: 0.5, seconds: 2 } },
  poor: { metrics: { seconds: 4 } },
};
const RUNS = Object.fromEntries(
  Object.entries(CLUSTERS).map(([name, clusters]) => [name, { clusters: clusters.join(' '), ...DETAILS[name] }]),
);
const UNLABELLED = generateList(() => '.').join(' ');

let corpus;
beforeAll(async () => {
  corpus = await createCorpusWithRuns(server, UNLABELLED, RUNS, TEXTS);
});

async function queryLeaderboard(args, fields = 'rank score', source = corpus) {
  const { leaderboard } = await source.query(
    `leaderboard${args && `(${args})`} { rankedBy nodes { ${fields} run { name } } }`,
  );
  return {
    rankedBy: leaderboard.rankedBy,
    entries: leaderboard.nodes.map(({ run, ...entry }) => ({ ...run, ...entry })),
  };
}
const filterByNames = (names) => `filter: { names: ${JSON.stringify(names)} }`;
const computeMean = (values) => values.reduce((sum, value) => sum + value) / values.length;
const computeNaiveAri = (left, right, documentCount = DOCUMENT_COUNT) =>
  computeNaiveComparison(...[left, right].map((name) => CLUSTERS[name].slice(0, documentCount).map(String))).scores()
    .adjustedRandIndex;

function computeNaiveConsensus(name, documentCount = DOCUMENT_COUNT) {
  const original = name.replace(/-copy\d/, '');
  if (!DISTINCT_RUNS.includes(original)) return null;
  const others = DISTINCT_RUNS.filter((other) => other !== original);
  return computeMean(others.map((other) => computeNaiveAri(original, other, documentCount)));
}

test('the RunMetric enum has exactly the entries of the registry', async () => {
  const { __type } = await server.graphql('{ __type(name: "RunMetric") { enumValues { name } } }');
  expect(new Set(__type.enumValues.map(({ name }) => name))).toEqual(new Set(Object.keys(RUN_METRICS)));
});

test.each(['QUALITY', 'CONSENSUS', 'LIKELIHOOD_GAIN', 'COHERENCE'])(
  'by %s, random, duplicated and all-noise runs rank below the real runs',
  async (metric) => {
    const { rankedBy, entries } = await queryLeaderboard(`rankBy: { metric: ${metric} }`);
    expect(rankedBy).toBe(metric);
    expect(entries).toHaveLength(Object.keys(RUNS).length);
    expect(new Set(entries.slice(0, 3).map(({ name }) => name))).toEqual(new Set(Object.keys(REAL_RUNS)));
  },
);

describe('junk and partial runs', () => {
  const JUNK_RUNS = {
    singletons: generateList((index) => index),
    // Each cluster has four documents of one topic.
    tiny: generateList((index) => 4 * Math.floor(index / 16) + getTopic(index)),
    giant: generateList((index) => (index < 8 ? getTopic(index) : 9)),
  };
  const toTexts = (runs) => Object.fromEntries(Object.entries<any>(runs).map(([name, list]) => [name, list.join(' ')]));
  let mixed;
  beforeAll(async () => {
    const runs = { ...RUNS, ...toTexts({ ...JUNK_RUNS, partial: PARTIAL_RUN }) };
    mixed = await createCorpusWithRuns(server, generateList(getTopic).join(' '), runs, TEXTS);
  });

  test.each([
    'against: "label"',
    ...['QUALITY', 'CONSENSUS', 'LIKELIHOOD_GAIN', 'COHERENCE'].map((metric) => `rankBy: { metric: ${metric} }`),
  ])('with %s, a real run is first, and the partial run is the last with a score', async (args) => {
    const { entries } = await queryLeaderboard(args, 'score isPartial', mixed);
    expect(Object.keys(REAL_RUNS)).toContain(entries[0].name);
    expect(entries.filter(({ isPartial }) => isPartial)).toEqual([entries.findLast(({ score }) => score !== null)]);
    const { settings } = await mixed.query(`settings(${args}) { meanScore isPartial runs { name } }`);
    expect(settings.findLast(({ meanScore }) => meanScore !== null)).toMatchObject({
      isPartial: true,
      runs: [{ name: 'partial' }],
    });
  });

  test.each(['QUALITY', 'COHERENCE'])('by %s, only the junk runs have no score', async (metric) => {
    const { entries } = await queryLeaderboard(`rankBy: { metric: ${metric} }`, 'score', mixed);
    expect(new Set(entries.filter(({ score }) => score === null).map(({ name }) => name))).toEqual(
      new Set([...Object.keys(JUNK_RUNS), 'noise', 'noise-almost', 'one-cluster', 'random-many']),
    );
  });

  test.each([
    ['', { name: 'good', isPartial: false }],
    ['commonDocuments: true', { name: 'partial', isPartial: false }],
    // 95 of 118 documents are over 80%.
    [`where: { keys: ${JSON.stringify(generateList(String).slice(0, 118))} }`, { name: 'partial', isPartial: false }],
  ])('with "%s", the first of a good and a perfect partial run is %j', async (args, expected) => {
    const { entries } = await queryLeaderboard(`${filterByNames(['good', 'partial'])} ${args}`, 'isPartial', mixed);
    expect(entries[0]).toEqual(expected);
  });

  test('with a reference, only its labelled documents decide whether a run is partial', async () => {
    const runs = { labelled: '0 0 1 1 . . . . . .', unlabelled: '0 . . 1 0 0 1 1 0 1' };
    const small = await createCorpusWithRuns(server, 'a a b b . . . . . .', runs);
    expect((await queryLeaderboard('', 'rank isPartial', small)).entries).toEqual([
      { name: 'labelled', rank: 1, isPartial: false },
      { name: 'unlabelled', rank: 2, isPartial: true },
    ]);
  });
});

describe('CONSENSUS', () => {
  test.each([DOCUMENT_COUNT, 80])(
    'on %i documents counts identical runs once, and is null for degenerate runs',
    async (count) => {
      const keys = JSON.stringify(generateList(String).slice(0, count));
      const expected = rankNaively(
        Object.keys(RUNS).map((name) => ({ name, score: computeNaiveConsensus(name, count) })),
      );
      const { entries } = await queryLeaderboard(`rankBy: { metric: CONSENSUS }, where: { keys: ${keys} }`);
      expect(entries).toEqual(expectCloseTo(expected));
    },
  );

  test('scores a run with exactly 90% in one group, and distinguishes runs that cover different documents', async () => {
    const runs = { ninety: '0 0 0 0 0 0 0 0 0 1', all: '0 0 0 0 0 1 1 1 1 1', most: '0 0 0 0 0 1 1 1 1 .' };
    const small = await createCorpusWithRuns(server, '. . . . . . . . . .', runs);
    // ARI is 0 between a run with one outlier, or one cluster, and a run that splits 5 from 5 or 4.
    expect(await queryLeaderboard('rankBy: { metric: CONSENSUS }', 'score coverage', small)).toEqual({
      rankedBy: 'CONSENSUS',
      entries: expectCloseTo([
        { name: 'all', score: 0.5, coverage: 1 },
        { name: 'most', score: 0.5, coverage: 0.9 },
        { name: 'ninety', score: 0, coverage: 1 },
      ]),
    });
    const { entries } = await queryLeaderboard(
      'commonDocuments: true, rankBy: { metric: CONSENSUS }',
      'score coverage',
      small,
    );
    expect(entries).toEqual(['all', 'most', 'ninety'].map((name) => ({ name, score: null, coverage: 0.9 })));
  });
});

test.each([
  ['QUALITY', 'quality'],
  ['LIKELIHOOD_GAIN', 'likelihoodGain'],
  ['COHERENCE', 'coherence'],
])("%s is each run's %s under the same filter", async (metric, field) => {
  const where = 'where: { containingAny: ["common1", "common2", "common3", "common4", "common5"] }';
  const { leaderboard } = await corpus.query(
    `leaderboard(rankBy: { metric: ${metric} }, ${where}, first: 4) { nodes { score run { ${field}(${where}) } } }`,
  );
  expect(leaderboard.nodes.map(({ score }) => score)).toEqual(leaderboard.nodes.map(({ run }) => run[field]));
  expect(leaderboard.nodes[0].score).toBeGreaterThan(leaderboard.nodes[3].score);
});

test('noise: EXCLUDE scores a run without its noise, and lowers its coverage', async () => {
  const where = 'where: { notInGroups: [{ grouping: "noise-almost", groups: ["-1"] }] }';
  const { run } = await corpus.query(`run(name: "noise-almost") { likelihoodGain(${where}) }`);
  const args = `rankBy: { metric: LIKELIHOOD_GAIN }, noise: EXCLUDE, ${filterByNames(['noise-almost'])}`;
  const { entries } = await queryLeaderboard(args, 'score coverage noiseRatio comparison { id }');
  expect(entries).toEqual([
    { name: 'noise-almost', score: run.likelihoodGain, coverage: 0.05, noiseRatio: 0.95, comparison: null },
  ]);
});

test.each([
  ['name: "silhouette"', { fair: 0.5, good: 0.3, poor: null }],
  ['name: "seconds", direction: ASC', { fair: 2, poor: 4, good: 9 }],
])('LOGGED with %s ranks by the stored metric, with nulls last', async (args, scores) => {
  const actual = await queryLeaderboard(
    `rankBy: { metric: LOGGED, ${args} }, ${filterByNames(Object.keys(REAL_RUNS))}`,
  );
  const entries = Object.entries(scores).map(([name, score], index) => ({ name, score, rank: index + 1 }));
  expect(actual).toEqual({ rankedBy: 'LOGGED', entries });
});

describe('without ranking arguments', () => {
  test.each([[['good', 'fair', 'poor']], [['good']], [[]]])(
    'the unlabelled runs %j are ranked by QUALITY',
    async (names) => {
      expect(await queryLeaderboard(filterByNames(names))).toEqual(
        await queryLeaderboard(`${filterByNames(names)}, rankBy: { metric: QUALITY }`),
      );
    },
  );

  test('settings aggregates consensus over seeds, and stability needs no reference', async () => {
    const { settings } = await corpus.query(
      'settings(rankBy: { metric: CONSENSUS }, first: 1) { algorithm meanScore stability runs { name } }',
    );
    expect(settings).toEqual(
      expectCloseTo([
        {
          algorithm: 'topics',
          meanScore: computeMean(['fair', 'good'].map((name) => computeNaiveConsensus(name))),
          stability: computeNaiveAri('good', 'fair'),
          runs: [{ name: 'fair' }, { name: 'good' }],
        },
      ]),
    );
  });

  test('a default scheme is the reference only if at least two of its labels are in scope', async () => {
    const runs = { x: '0 0 1 1 2 2', y: '0 1 1 1 2 2', z: '0 0 0 1 1 2' };
    const labelled = await createCorpusWithRuns(server, 'a a a a b .', runs);
    const oneLabel = 'where: { keys: ["0", "1", "2", "3", "5"] }';
    expect((await queryLeaderboard('', 'rank', labelled)).rankedBy).toBe('ADJUSTED_MUTUAL_INFORMATION');
    expect((await queryLeaderboard(oneLabel, 'rank', labelled)).rankedBy).toBe('QUALITY');
    for (const args of ['against: "label"', 'orderBy: { metric: V_MEASURE }']) {
      await labelled.expectError(`leaderboard(${args}, ${oneLabel}) { totalCount }`, /"label".* 1\b.*rankBy/);
      await labelled.expectError(`settings(${args}, ${oneLabel}) { meanScore }`, /"label".* 1\b.*rankBy/);
    }
  });
});

test('an edited run is a setting of its own, and has no logged score', async () => {
  const edited = await createCorpusWithRuns(server, UNLABELLED, { good: RUNS.good, fair: RUNS.fair }, TEXTS);
  await server.graphql(
    `mutation { assignClusters(corpus: "${edited.name}", run: "fair", keys: [0], clusters: [7]) { id } }`,
  );
  const { settings } = await edited.query(
    'settings(rankBy: { metric: LOGGED, name: "silhouette" }) { meanScore runs { name } }',
  );
  expect(settings).toEqual([
    { meanScore: 0.3, runs: [{ name: 'good' }] },
    { meanScore: null, runs: [{ name: 'fair' }] },
  ]);
});

test('settings follows the direction of rankBy', async () => {
  const rankBy = 'rankBy: { metric: LOGGED, name: "seconds", direction: ASC }';
  const { settings } = await corpus.query(`settings(${rankBy}, first: 3) { meanScore }`);
  expect(settings.map(({ meanScore }) => meanScore)).toEqual([4, 5.5, null]);
});

test.each([
  { args: 'orderBy: { metric: V_MEASURE }', message: /against/ },
  { args: 'against: "one-cluster"', message: /at least 2 groups.*"one-cluster"/ },
  { args: 'rankBy: { metric: CONSENSUS }, against: "good"', message: /rankBy.*against/ },
  { args: 'rankBy: { metric: CONSENSUS }, orderBy: { metric: PURITY }', message: /rankBy.*orderBy/ },
  { args: 'rankBy: { metric: LOGGED }', message: /rankBy.name.*LOGGED/ },
  { args: 'rankBy: { metric: COHERENCE, name: "seconds" }', message: /rankBy.name.*COHERENCE/ },
  { args: 'rankBy: { metric: LOGGED, name: "silhuette" }', message: /"silhuette".*"silhouette"/, code: 'NOT_FOUND' },
  { args: 'rankBy: { metric: LOGGED, name: "constructor" }', message: /"constructor"/, code: 'NOT_FOUND' },
])('leaderboard($args) is rejected', ({ args, message, code }) =>
  corpus.expectError(`leaderboard(${args}) { totalCount }`, message, code),
);

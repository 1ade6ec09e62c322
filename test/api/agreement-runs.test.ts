import { beforeAll, describe, expect, test } from '@jest/globals';
import { AGREEMENT_METRICS } from '../../src/metrics/agreement/index.ts';
import { computeNaiveComparison, rankNaively } from '../reference/agreement.ts';
import { useServer } from '../support/use-server.ts';
import { createCorpusWithRuns, parseGroups, expectCloseTo, repeatGroups } from './agreement-corpus.ts';

const server = useServer();

const LABELS = 'a a a a b b b b c c c c .';
const RUNS = {
  'k3-10': { clusters: '0 0 0 1 1 1 1 1 2 2 2 0 0', algorithm: 'kmeans', params: { k: 3, seed: 10 }, tags: ['kept'] },
  'k3-2': { clusters: '2 2 2 0 0 0 0 0 1 1 1 2 2', algorithm: 'kmeans', params: { seed: 2, k: 3 } },
  'k3-best': { clusters: '0 0 0 0 1 1 1 1 2 2 2 2 2', algorithm: 'kmeans', params: { k: 3, random_state: 7 } },
  k4: { clusters: '0 0 0 0 1 1 1 1 2 2 3 3 3', algorithm: 'kmeans', params: { k: 4, seed: 0 }, tags: ['kept'] },
  dense: { clusters: '0 0 -1 -1 1 1 1 -1 2 2 . . 2' },
  nowhere: { clusters: '. . . . . . . . . . . . 0' },
};

let corpus;
beforeAll(async () => {
  corpus = await createCorpusWithRuns(server, LABELS, RUNS);
});

const getClusters = (name) => parseGroups(RUNS[name].clusters);
const computeNaiveScore = (reference, candidate, field, options = {}) =>
  computeNaiveComparison(reference, candidate, { referenceNoise: '-1', candidateNoise: '-1', ...options }).scores(
    options,
  )?.[field] ?? null;
const computeMean = (values) => values.reduce((sum, value) => sum + value) / values.length;
const listNames = (runs) => runs.map(({ name }) => name);

describe('leaderboard', () => {
  const queryLeaderboard = async (args, fields = 'rank score') => {
    const { leaderboard } = await corpus.query(
      `leaderboard${args && `(${args})`} { nodes { ${fields} run { name } } }`,
    );
    return leaderboard.nodes.map(({ run, ...entry }) => ({ ...run, ...entry }));
  };
  const buildNaiveLeaderboard = (field, options = {}) => {
    const entries = Object.keys(RUNS).map((name) => ({
      name,
      score: computeNaiveScore(parseGroups(LABELS), getClusters(name), field, options),
    }));
    return expectCloseTo(rankNaively(entries, field === 'variationOfInformation'));
  };

  test.each(Object.entries(AGREEMENT_METRICS))('ranks by %s', async (metric, { field }) => {
    expect(await queryLeaderboard(`orderBy: { metric: ${metric} }`)).toEqual(buildNaiveLeaderboard(field));
  });

  test('ranks by AMI by default, with equal ranks for ties and nulls last', async () => {
    const entries = await queryLeaderboard('');
    expect(entries).toEqual(buildNaiveLeaderboard('adjustedMutualInformation'));
    const tied = entries.findIndex(({ name }) => name === 'k3-10');
    expect(entries.slice(tied, tied + 3)).toMatchObject([
      { rank: tied + 1 },
      { name: 'k3-2', rank: tied + 1 },
      { rank: tied + 3 },
    ]);
    expect(entries.at(-1)).toEqual({ name: 'nowhere', rank: 6, score: null });
  });

  test('takes the options of its score and a noise policy', async () => {
    expect(
      await queryLeaderboard('orderBy: { metric: V_MEASURE, beta: 3, normalization: JOINT }, noise: AS_SINGLETONS'),
    ).toEqual(buildNaiveLeaderboard('vMeasure', { beta: 3, normalization: 'JOINT', noise: 'AS_SINGLETONS' }));
  });

  test('reports lower coverage for a run that omits documents, and commonDocuments removes its advantage', async () => {
    const args = 'filter: { names: ["k4", "dense"] }, noise: EXCLUDE';
    const fields = 'rank coverage comparison { documentCount }';
    const dense = { name: 'dense', rank: 1, coverage: 7 / 12, comparison: { documentCount: 7 } };
    expect(await queryLeaderboard(args, fields)).toEqual([
      dense,
      { name: 'k4', rank: 2, coverage: 1, comparison: { documentCount: 12 } },
    ]);
    expect(await queryLeaderboard(`${args}, commonDocuments: true`, fields)).toEqual([dense, { ...dense, name: 'k4' }]);
  });

  test('omits the run that is the reference', async () => {
    const entries = await queryLeaderboard('against: "k3-2"');
    expect(listNames(entries)).not.toContain('k3-2');
    expect(entries[0]).toEqual({ name: 'k3-10', rank: 1, score: 1 });
  });

  test.each([
    ['tags: ["kept"]', ['k4', 'k3-10']],
    ['algorithm: "kmeans", params: { k: 3 }', ['k3-best', 'k3-10', 'k3-2']],
    ['names: []', []],
  ])('lists the runs with %s', async (filter, names) => {
    expect(listNames(await queryLeaderboard(`filter: { ${filter} }`))).toEqual(names);
  });

  test('scores only the documents that pass a filter', async () => {
    const entries = await queryLeaderboard(
      'where: { notInGroups: [{ grouping: "label", groups: ["c"] }] }',
      'rank score coverage',
    );
    expect(entries.filter(({ rank }) => rank === 1)).toEqual(
      ['k3-best', 'k4'].map((name) => ({ name, rank: 1, score: 1, coverage: 1 })),
    );
  });

  test('keeps its ranks from page to page', async () => {
    const entries = [];
    for (let after = null, hasNextPage = true; hasNextPage;) {
      const { leaderboard } = await corpus.query(`leaderboard(first: 1, after: ${JSON.stringify(after)}) {
        nodes { rank run { name } } pageInfo { endCursor hasNextPage } }`);
      entries.push(...leaderboard.nodes.map(({ rank, run }) => ({ rank, ...run })));
      ({ endCursor: after, hasNextPage } = leaderboard.pageInfo);
    }
    expect(entries).toEqual(await queryLeaderboard('', 'rank'));
  });
});

describe('settings', () => {
  const computeNaiveAmi = (name) =>
    computeNaiveScore(parseGroups(LABELS), getClusters(name), 'adjustedMutualInformation');

  test('aggregates over seeds, so that the best single seed does not win', async () => {
    const { settings } = await corpus.query(
      'settings { algorithm params runs { name } meanScore standardDeviation stability }',
    );
    const seeds = ['k3-10', 'k3-2', 'k3-best'];
    const scores = seeds.map(computeNaiveAmi);
    const agreementWithBest = computeNaiveScore(getClusters('k3-2'), getClusters('k3-best'), 'adjustedRandIndex');
    const describeSingleRunSetting = (name, algorithm = null, params = null) => ({
      algorithm,
      params,
      runs: [{ name }],
      meanScore: computeNaiveAmi(name),
      standardDeviation: null,
      stability: null,
    });
    const aggregated = {
      algorithm: 'kmeans',
      params: { k: 3 },
      runs: seeds.map((name) => ({ name })),
      meanScore: computeMean(scores),
      standardDeviation: (scores[2] - scores[0]) / Math.sqrt(3),
      stability: computeMean([1, agreementWithBest, agreementWithBest]),
    };
    expect(settings).toEqual(
      expectCloseTo([
        describeSingleRunSetting('k4', 'kmeans', { k: 4 }),
        aggregated,
        describeSingleRunSetting('dense'),
        describeSingleRunSetting('nowhere'),
      ]),
    );
  });

  test('ignores exactly the params in ignoreParams', async () => {
    const querySettingSizes = async (ignored) =>
      (
        await corpus.query(`settings(ignoreParams: ${ignored}, filter: { algorithm: "kmeans" }) { runs { name } }`)
      ).settings.map(({ runs }) => runs.length);
    expect(await querySettingSizes('[]')).toEqual([1, 1, 1, 1]);
    expect(await querySettingSizes('["k", "seed"]')).toEqual([1, 3]);
  });

  test('ignores nested params by name or by dotted path', async () => {
    const createRun = (neighbourCount, seed) => ({
      clusters: '0 0 1 1',
      params: {
        umap: { n_neighbors: neighbourCount, random_state: seed },
        steps: [{ seed }],
        'pca.seed': seed,
        kmeans__random_state: seed,
        reseed: true,
      },
    });
    const nestedCorpus = await createCorpusWithRuns(server, 'a a b b', {
      a: createRun(15, 1),
      b: createRun(15, 2),
      c: createRun(30, 1),
    });
    const querySettings = async (args) =>
      (await nestedCorpus.query(`settings${args} { params runs { name } }`)).settings;
    expect(await querySettings('')).toEqual([
      { params: { umap: { n_neighbors: 15 }, steps: [{}], reseed: true }, runs: [{ name: 'a' }, { name: 'b' }] },
      { params: { umap: { n_neighbors: 30 }, steps: [{}], reseed: true }, runs: [{ name: 'c' }] },
    ]);
    const listRunNames = async (path) =>
      (await querySettings(`(ignoreParams: ["${path}"])`)).map(({ runs }) => listNames(runs));
    expect(await listRunNames('umap.n_neighbors')).toEqual([['a', 'c'], ['b']]);
    expect(await listRunNames('pca.n_neighbors')).toEqual([['a'], ['b'], ['c']]);
  });

  test('lists the lowest variation of information first', async () => {
    const { settings } = await corpus.query(
      'settings(orderBy: { metric: VARIATION_OF_INFORMATION }, first: 1) { params meanScore }',
    );
    expect(settings).toEqual(expectCloseTo([{ params: { k: 4 }, meanScore: 1 / 3 }]));
  });
});

describe('similarity', () => {
  test.each([
    ['ADJUSTED_RAND_INDEX', {}],
    ['HOMOGENEITY', {}],
    ['V_MEASURE', { beta: 2 }],
  ])('has the reference in its rows: %s %j', async (metric, options) => {
    const names = ['k4', 'dense', 'k3-2'];
    const { similarity } =
      await corpus.query(`similarity(filter: { names: ${JSON.stringify(names)} }, noise: AS_SINGLETONS,
      score: { metric: ${metric}, beta: ${options.beta ?? 1} }) { runs { name } scores }`);
    const score = (row, column) =>
      computeNaiveScore(getClusters(row), getClusters(column), AGREEMENT_METRICS[metric].field, {
        ...options,
        noise: 'AS_SINGLETONS',
      });
    expect(listNames(similarity.runs)).toEqual(names);
    expect(similarity.scores).toEqual(expectCloseTo(names.map((row) => names.map((column) => score(row, column)))));
  });

  test('lists the oldest first, and excludes a run from its own mean', async () => {
    const { similarity } = await corpus.query('similarity { runs { name } meanScores }');
    const names = Object.keys(RUNS);
    const meanScore = (name) =>
      computeMean(
        names
          .filter((other) => other !== name)
          .map((other) => computeNaiveScore(getClusters(name), getClusters(other), 'adjustedRandIndex')),
      );
    expect(listNames(similarity.runs)).toEqual(names);
    expect(similarity.meanScores).toEqual(expectCloseTo(names.map(meanScore)));
  });

  test('of one run, of none, and of runs with no document in common', async () => {
    const queryMatrix = async (args) => (await corpus.query(`similarity(${args}) { scores meanScores }`)).similarity;
    expect(await queryMatrix('filter: { names: ["k4"] }')).toEqual({ scores: [[1]], meanScores: [null] });
    expect(await queryMatrix('filter: { names: [] }')).toEqual({ scores: [], meanScores: [] });
    expect(await queryMatrix('filter: { names: ["k4", "nowhere"] }, where: { keys: ["0", "1"] }')).toEqual({
      scores: [
        [1, null],
        [null, null],
      ],
      meanScores: [null, null],
    });
  });
});

describe('uncertainty', () => {
  const INTERVAL = 'estimate standardError low high';
  const REPEAT_COUNT = 10;
  const getRepeatedClusters = (name) => parseGroups(repeatGroups(RUNS[name].clusters, REPEAT_COUNT));
  let repeated;
  beforeAll(async () => {
    const runs = Object.entries(RUNS).map(([name, { clusters }]) => [name, repeatGroups(clusters, REPEAT_COUNT)]);
    repeated = await createCorpusWithRuns(server, repeatGroups(LABELS, REPEAT_COUNT), Object.fromEntries(runs));
  });
  const queryAdvantage = async (run, args) =>
    (
      await repeated.query(
        `run(name: "${run}") { advantage(${args}) { documentCount pValue difference { ${INTERVAL} } } }`,
      )
    ).run.advantage;

  test('an interval is around the score, is clipped, and follows its seed and confidence', async () => {
    const formatIntervalField = (bootstrap) => `confidenceInterval(bootstrap: { ${bootstrap} }) { ${INTERVAL} }`;
    const result = await repeated.queryComparison(
      'k4',
      `adjustedMutualInformation plain: confidenceInterval { ${INTERVAL} }
      same: ${formatIntervalField('seed: 0, resamples: 200, confidence: 0.95')} other: ${formatIntervalField('seed: 1')} wide: ${formatIntervalField('confidence: 0.99999999999999')}`,
    );
    const { estimate, standardError, low } = result.plain;
    expect(estimate).toBe(result.adjustedMutualInformation);
    // The 97.5% quantile of Student's t with 119 degrees of freedom, for 120 documents.
    expect((estimate - low) / standardError).toBeCloseTo(1.9801, 5);
    expect(result.same).toEqual(result.plain);
    expect(result.other.standardError).not.toBe(standardError);
    expect(result.wide).toMatchObject({ standardError, high: 1 });
  });

  test.each([
    ['AS_CLUSTER', 100],
    ['AS_SINGLETONS', 100],
    ['EXCLUDE', 70],
  ])('an advantage uses the documents that both runs cover, with noise %s', async (noise, documentCount) => {
    const isCommon = (_, index) =>
      getRepeatedClusters('dense')[index] !== null &&
      (noise !== 'EXCLUDE' || getRepeatedClusters('dense')[index] !== '-1');
    const [own, other] = ['k3-2', 'dense'].map((name) =>
      computeNaiveScore(
        parseGroups(repeatGroups(LABELS, REPEAT_COUNT)).filter(isCommon),
        getRepeatedClusters(name).filter(isCommon),
        'vMeasure',
        {
          noise,
          beta: 2,
        },
      ),
    );
    const result = await queryAdvantage(
      'k3-2',
      `over: "dense", noise: ${noise}, score: { metric: V_MEASURE, beta: 2 }`,
    );
    expect(result).toMatchObject(expectCloseTo({ documentCount, difference: { estimate: own - other } }));
  });

  test.each(['k3-2', 'k3-10'])('there is no advantage over the equal run %s', async (other) => {
    expect(await queryAdvantage('k3-2', `over: "${other}"`)).toEqual({
      documentCount: 120,
      pValue: 1,
      difference: { estimate: 0, standardError: 0, low: 0, high: 0 },
    });
  });

  test('an advantage is null without shared documents', async () => {
    expect(await queryAdvantage('k4', 'over: "nowhere"')).toBeNull();
  });

  test.each([
    [49, 2, false],
    [50, 10, true],
    [54, 11, false],
    [99, 20, false],
    [100, 50, true],
  ])('%i documents in %i clusters have an interval and a p-value: %s', async (length, clusterCount, hasInterval) => {
    const generateGroups = (groupCount) => Array.from({ length }, (_, index) => index % groupCount).join(' ');
    const runs = { coarse: generateGroups(2), fine: generateGroups(clusterCount) };
    const small = await createCorpusWithRuns(server, generateGroups(3), runs);
    const { fine, coarse } = await small.query(`
      fine: run(name: "fine") { compare { confidenceInterval { low } } }
      coarse: run(name: "coarse") { advantage(over: "fine") { pValue } compare(against: "fine") { confidenceInterval { low } } }`);
    const values = [fine.compare.confidenceInterval, coarse.compare.confidenceInterval, coarse.advantage];
    expect(values.map((value) => value !== null)).toEqual([hasInterval, hasInterval, hasInterval]);
  });

  test('the same difference is significant on many documents but not on few', async () => {
    const queryPValue = async (repeatCount) => {
      const repeat = (groups) => repeatGroups(groups, repeatCount);
      const runs = { good: repeat('0 0 0 0 1 1 1 1 1 0'), poor: repeat('1 0 0 0 0 0 0 1 1 1') };
      const repeatedCorpus = await createCorpusWithRuns(server, repeat('a a a a a b b b b b'), runs);
      return (await repeatedCorpus.query('run(name: "good") { advantage(over: "poor") { pValue } }')).run.advantage
        .pValue;
    };
    expect(await queryPValue(5)).toBeGreaterThan(0.1);
    expect(await queryPValue(300)).toBeLessThan(0.001);
  });
});

test.each(
  [
    ['run(name: "k4") { vMeasure(beta: -1) }', /beta.*-1/],
    ['run(name: "nowhere") { compare { vMeasure(beta: -1) } }', /beta.*-1/],
    ['leaderboard(orderBy: { metric: V_MEASURE, beta: -2 }, filter: { names: [] }) { totalCount }', /beta.*-2/],
    ['leaderboard(first: -1) { totalCount }', /first/],
    ['settings(first: -1) { meanScore }', /first/],
    ['similarity(score: { metric: V_MEASURE, beta: -1 }) { scores }', /beta/],
    ['run(name: "k4") { compare { confidenceInterval(bootstrap: { confidence: 95 }) { low } } }', /confidence.*95/],
    ['run(name: "k4") { compare { confidenceInterval(bootstrap: { resamples: 1 }) { low } } }', /resamples.*got 1/],
    ['run(name: "k4") { advantage(over: "dense", bootstrap: { confidence: 0 }) { pValue } }', /confidence/],
    ['run(name: "k4") { advantage(over: "dense", score: { metric: V_MEASURE, beta: -1 }) { pValue } }', /beta/],
    [
      'run(name: "k4") { advantage(over: "dense", bootstrap: { resamples: 1000000 }) { pValue } }',
      /./,
      'LIMIT_EXCEEDED',
    ],
    ['run(name: "k4") { advantage(over: "dens") { pValue } }', /"dense"/, 'NOT_FOUND'],
    ['leaderboard(against: "lable") { totalCount }', /"label"/, 'NOT_FOUND'],
    ['similarity(filter: { names: ["k5"] }) { scores }', /"k5"/, 'NOT_FOUND'],
  ].map(([fields, message, code]) => ({ fields, message, code })),
)('$fields is rejected', ({ fields, message, code }) => corpus.expectError(fields, message, code));

test('without labels, runs can be compared with each other, but an agreement score needs a reference', async () => {
  const unlabelledCorpus = await createCorpusWithRuns(server, '. . . .', { one: '0 0 1 1', other: '0 1 0 1' });
  expect(await unlabelledCorpus.query('similarity { scores }')).toEqual({
    similarity: {
      scores: [
        [1, -0.5],
        [-0.5, 1],
      ],
    },
  });
  await unlabelledCorpus.expectError('leaderboard(orderBy: { metric: PURITY }) { totalCount }', /against/);
});

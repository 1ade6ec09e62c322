import { beforeAll, describe, expect, test } from '@jest/globals';
import { useTemporaryDirectory } from '../files/support.ts';
import { useServer } from '../support/use-server.ts';
import { createCorpus, PET_DOCUMENTS, PET_RUNS } from './fixtures.ts';
import { createCliRunner, runCli } from './support.ts';

const server = useServer();
const { directory, write: writeFile } = useTemporaryDirectory();
const getOptions = () => ({ cwd: directory, env: { CORPUSCOPE_URL: server.url } });
const { expectSuccess, expectFailure, readJson } = createCliRunner(getOptions);

const queryCorpus = async (name, fields) =>
  (await server.graphql(`query ($name: String!) { corpus(name: $name) { ${fields} } }`, { name })).corpus;
const parseJsonLines = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
const approximately = (value) => expect.closeTo(value, 9);

beforeAll(async () => {
  await createCorpus(server.url, 'pets', PET_DOCUMENTS, PET_RUNS);
  const unlabelled = ['e', 'f', 'g'].map((key) => ({ key, text: `parrot ${key}`, metadata: { batch: 'new' } }));
  await createCorpus(server.url, 'grown', PET_DOCUMENTS, PET_RUNS);
  await createCorpus(server.url, 'grown', unlabelled);
});

describe('terms', () => {
  test('ranks by information gain, in a table that aligns Chinese text', async () => {
    // Each term determines one of two equally large labels, which is 1 bit.
    expect((await expectSuccess('terms pets --first 2')).split('\n')).toEqual([
      'term  informationGain  documentFrequency  topGroup',
      'bone                1                  2  dog',
      '猫咪                1                  2  cat',
      '',
    ]);
  });

  test("ranks a group's terms by log-likelihood ratio", async () => {
    // The cells are 2, 0, 0, 2, and each is expected to be 1.
    expect((await readJson('terms pets --group dog --first 1')).rows).toEqual([
      { term: 'bone', logLikelihoodRatio: approximately(8 * Math.LN2), withTermInGroup: 2, withTermOutside: 0 },
    ]);
  });

  test("passes a metric's argument", async () => {
    // Smoothed, the cells are 3, 1, 1, 3.
    const { rows } = await readJson('terms pets --by perfect --group 1 --metric pmi --smoothing 1 --min-df 2');
    expect(rows).toEqual([
      { term: 'bone', pmi: approximately(Math.log2((3 * 8) / (4 * 4))), withTermInGroup: 2, withTermOutside: 0 },
    ]);
  });

  test('excludes a stop list', async () => {
    await createCorpus(server.url, 'stops', [{ text: 'the walrus' }]);
    expect(await expectSuccess('terms stops --exclude-stop-words en --format csv')).toBe(
      '\ufeffterm,documentFrequency\nwalrus,1\n',
    );
  });

  test.each(['--ungrouped', '--where batch=new'])('%s counts unlabelled documents', async (flags) => {
    const { rows, stderr } = await readJson(`terms grown --first 1 ${flags}`);
    expect(rows).toEqual([{ term: 'parrot', documentFrequency: 3 }]);
    expect(stderr).not.toContain('excludes');
  });
});

test.each([
  ['terms grown', '3 documents with no group in "category". --ungrouped'],
  ['terms grown --group cat --where {"keys":["a","c","e"]}', '1 document with no group in "category"'],
  ['leaderboard grown', '3 documents with no group in "category"'],
  ['clusters grown --run noisy', '4 documents with no group in "noisy"'],
  ['mislabels grown', '3 documents with no group in "category"'],
])('%s reports the excluded documents', async (command, expected) => {
  expect((await readJson(command)).stderr).toContain(`The result excludes ${expected}`);
});

describe('leaderboard with labels', () => {
  test('shows coverage, unassigned documents, params, and the cluster count without noise', async () => {
    const csv = await expectSuccess('leaderboard pets --metric vMeasure --beta 2 --noise exclude --format csv');
    expect(csv.split('\n')).toEqual([
      '\ufeffrank,run,vMeasure,coverage,noiseRatio,clusters,unassigned,params,isPartial,isEdited',
      '1,perfect,1,1,0,2,0,"{""k"":2}",false,false',
      `2,noisy,0,0.5,${1 / 3},1,1,,true,false`,
      '',
    ]);
  });

  describe('--lead', () => {
    // "best" equals the labels. "short" lacks the last 40 documents, and calls the first 20 noise. "worse" misplaces
    // 5 of those 20, 10 of those 40, and 10 of the other 100.
    const indexes = Array.from({ length: 160 }, (_, index) => index);
    const isMisplaced = (index) => index % 4 === 0 && (index < 60 || index >= 120);
    beforeAll(() =>
      createCorpus(
        server.url,
        'leads',
        indexes.map((index) => ({ text: '', labels: { parity: String(index % 2) } })),
        [
          { name: 'best', clusters: indexes.map((index) => index % 2) },
          { name: 'worse', clusters: indexes.map((index) => (isMisplaced(index) ? 1 : index % 2)) },
          {
            name: 'short',
            clusters: indexes.map((index) => (index < 20 ? -1 : index < 120 ? Math.floor(index / 2) % 2 : null)),
          },
        ],
      ),
    );

    test("shows the best run's advantage under the same options", async () => {
      const { run } = await queryCorpus(
        'leads',
        'run(name: "best") { advantage(over: "worse", score: { metric: PURITY }) { difference { low high } pValue } }',
      );
      const { difference, pValue } = run.advantage;
      expect((await readJson('leaderboard leads --lead --metric purity --first 2')).rows).toMatchObject([
        { run: 'best', lead: null, pValue: null },
        { run: 'worse', lead: approximately(25 / 160), leadLow: difference.low, leadHigh: difference.high, pValue },
      ]);
    });

    test.each([
      ['as-cluster', 15 / 120],
      ['exclude', 10 / 100],
    ])('honours --common-documents of unlisted runs, with --noise %s', async (noise, lead) => {
      const { rows } = await readJson(
        `leaderboard leads --lead --metric purity --first 2 --common-documents --noise ${noise}`,
      );
      expect(rows[1]).toMatchObject({ run: 'worse', purity: approximately(1 - lead), lead: approximately(lead) });
    });
  });

  test('a table marks a partial run', async () => {
    expect(await expectSuccess('leaderboard pets')).toMatch(/ perfect +1.0000 .*\n.* noisy \(partial\) /);
  });
});

describe('compare', () => {
  beforeAll(() => {
    const documents = ['xx', 'xx', 'xy', 'yy'].map(([truth, model]) => ({ text: '', labels: { truth, model } }));
    return createCorpus(server.url, 'rated', [...documents, { text: '', labels: { truth: 'y' } }]);
  });

  test('matches two label schemes by name', async () => {
    const { rows, stderr } = await readJson('compare rated model --against truth');
    // The observed agreement is 3/4 and the chance agreement 1/2, so κ = 1/2.
    expect(rows).toMatchObject({
      matching: 'BY_NAME',
      scores: { accuracy: 0.75, cohenKappa: approximately(0.5), macroF1: approximately((0.8 + 2 / 3) / 2) },
      labels: [
        { label: 'x', support: 3, precision: 1, recall: approximately(2 / 3), f1: approximately(0.8) },
        { label: 'y', support: 1, precision: 0.5, recall: 1, f1: approximately(2 / 3) },
      ],
    });
    expect(stderr).toContain('on 4 documents (1 excluded)');
  });

  test('the table has the main scores, or with --all every score, and the splits and merges', async () => {
    const table = await expectSuccess('compare pets noisy');
    expect(table).not.toContain('fowlkesMallows');
    expect(table).toMatch(
      /^adjustedRandIndex +-0\.5000$.*^ +2 +cat +-1 \(noise\) \(50%\), 0 \(50%\)$.*^ +2 +0 +cat \(50%\), dog \(50%\)$/ms,
    );
    expect(await expectSuccess('compare pets perfect --all')).toMatch(
      /^fowlkesMallows +1$.*No group is split or merged/ms,
    );
  });

  test('prints the scores, labels and disagreements in the table, and one of them in CSV', async () => {
    expect(await expectSuccess('compare rated model')).toMatch(
      /^cohenKappa +0\.5000\n.*\n\nlabel +support.*^documents +in truth +but in model\n +1 +x +y\n$/ms,
    );
    expect(await expectSuccess('compare rated model --by-label --format csv')).toMatch(
      /^\ufefflabel,support,precision,recall,f1\nx,3,1,.*\ny,1,0.5,1,.*\n$/,
    );
  });

  test('matches a run optimally, without κ', async () => {
    const csv = await expectSuccess('compare pets perfect --format csv');
    expect(csv.split('\n')).toEqual(expect.arrayContaining(['\ufeffmetric,value', 'vMeasure,1', 'accuracy,1']));
    expect(csv).not.toContain('cohenKappa');
  });
});

describe('--where NAME=VALUE', () => {
  test.each([
    ['category=cat', ['a', 'b']],
    ['perfect=1', ['c', 'd']],
    ['indoor=true', ['b']],
    ['year=2020 year=n/a', ['a', 'd']],
    ['year=2021 category=dog', ['c']],
    ['{"inGroups":{"grouping":"noisy"}} category=dog', ['c']],
  ])('%s', async (conditions, expectedKeys) => {
    const flags = conditions.split(' ').flatMap((condition) => ['--where', condition]);
    const output = await expectSuccess(['documents', 'pets', '--format', 'jsonl', ...flags]);
    expect(parseJsonLines(output).map(({ key }) => key)).toEqual(expectedKeys);
  });
});

test('documents --format jsonl writes a multi-label scheme as a list in every record', async () => {
  const documents = [['x', 'y'], 'x', undefined].map((topics) => ({ text: '', labels: { topics, kind: 'k' } }));
  await createCorpus(server.url, 'topics', documents);
  expect(parseJsonLines(await expectSuccess('documents topics --format jsonl')).map(({ labels }) => labels)).toEqual([
    { topics: ['x', 'y'], kind: 'k' },
    { topics: ['x'], kind: 'k' },
    { topics: [], kind: 'k' },
  ]);
});

test('derive-labels creates a scheme from numeric buckets', async () => {
  await createCorpus(server.url, 'years', PET_DOCUMENTS);
  expect(await expectSuccess('derive-labels years decade --field year --width 10')).toMatch(
    /1 label on 3 documents\.\nNo label for 1 document/,
  );
  expect(await queryCorpus('years', 'grouping(name: "decade") { groups { nodes { name size } } }')).toEqual({
    grouping: { groups: { nodes: [{ name: '2020', size: 3 }] } },
  });
});

test('derive-labels creates a scheme from calendar intervals', async () => {
  const documents = ['2026-03-04', '2026-04-01'].map((date) => ({ text: '', metadata: { date } }));
  await createCorpus(server.url, 'dates', documents);
  await expectSuccess('derive-labels dates quarter --field date --interval quarter');
  const { grouping } = await queryCorpus('dates', 'grouping(name: "quarter") { groups { nodes { name } } }');
  expect(grouping.groups.nodes).toEqual([{ name: '2026-Q1' }, { name: '2026-Q2' }]);
});

describe('query', () => {
  const expected = { data: { corpus: { documentCount: 4 } } };

  test('reads a .graphql file', async () => {
    writeFile('count.graphql', '{ corpus(name: "pets") { documentCount } }');
    expect(JSON.parse(await expectSuccess('query count.graphql'))).toEqual(expected);
    expect(await expectFailure('query missing.graphql')).toContain('Cannot read missing.graphql');
  });

  test('prints the complete response, and fails if it contains errors', async () => {
    const input = 'query ($name: String!) { corpus(name: $name) { documentCount } }';
    expect(JSON.parse(await expectSuccess('query - --variables {"name":"pets"}', { input }))).toEqual(expected);
    const { status, stdout } = await runCli(['query', '{ nothing }'], getOptions());
    expect([status, JSON.parse(stdout).errors.length]).toEqual([1, 1]);
  });
});

describe('errors name the flag and the valid values', () => {
  beforeAll(() =>
    createCorpus(
      server.url,
      'multi',
      [['x', 'y'], 'x'].map((topics) => ({ text: 'word', labels: { topics } })),
      [{ name: 'run', clusters: [0, 1] }],
    ),
  );

  test.each([
    ['terms pest', /no corpus "pest".*"pets"/],
    ['terms pets --group cow', /"cow".*"cat", "dog"/],
    ['terms pets --metric chi', /--metric to be one of .*chi2Max/],
    ['terms pets --metric miAvg', /--smoothing/],
    ['terms pets --ungrouped --metric chi2Max', /--metric chi2Max requires groups/],
    ['terms pets --exclude-stop-words xx', /--exclude-stop-words .*"xx"/],
    ['terms pets --by year', /corpuscope derive-labels/],
    ['terms pets --positive-only', /--positive-only applies to chi2Avg, chi2Max/],
    ['terms pets --where yeer=2020', /--where "yeer".*"year".*"category"/],
    ['terms pets --where {"key":[]}', /error: --where .*"key"/],
    ['terms pets --where `by`=1', /"`by`"/],
    ['leaderboard pets --noise none', /as-cluster, as-singletons, exclude/],
    ['leaderboard pets --beta 2', /--beta applies to vMeasure/],
    ['leaderboard pets --metric consensus --against category', /--metric consensus .*--against/],
    ['leaderboard multi', /--multi-label exclude/],
    ['mislabels pets --run perfct', /no run "perfct".*"perfect", "noisy"/],
    ['mislabels pets --min-share 0.5', /--min-share requires --run/],
    ['compare pets perfect --by-label', /--by-label requires/],
  ])('%s', async (command, expected) => {
    expect(await expectFailure(command)).toMatch(expected);
  });
});

test('runs lists each run', async () => {
  expect((await readJson('runs pets')).rows).toMatchObject([
    { run: 'perfect', clusters: 2, documents: 4, noise: 0, unassigned: 0, params: { k: 2 }, tags: ['best'] },
    { run: 'noisy', clusters: 1, documents: 3, noise: 1, unassigned: 1, algorithm: null, params: null, tags: [] },
  ]);
});

test("list and delete escape a name's control characters", async () => {
  const name = 'a/\u001b[2J\u009b';
  await createCorpus(server.url, name, PET_DOCUMENTS);
  expect(await expectSuccess('list')).toMatch(/^a\/\\u001b\[2J\\u009b +4 +0 +category$/m);
  expect(await expectSuccess(['delete', name])).toBe('Deleted "a/\\u001b[2J\\u009b".\n');
  expect(await queryCorpus(name, 'id')).toBeNull();
});

test('on a terminal, delete and delete-run need a confirmation or --yes', async () => {
  const preload = writeFile('terminal.cjs', 'process.stdin.isTTY = process.stderr.isTTY = true;');
  const env = { ...getOptions().env, NODE_OPTIONS: `--require ${JSON.stringify(preload)}` };
  await createCorpus(server.url, 'temporary', PET_DOCUMENTS, PET_RUNS);

  expect(await expectFailure('delete temporary', { env, input: '\n' })).toMatch(/\(4 documents\)\? \[y\/N].*Cancelled/);
  expect(await expectFailure('delete-run temporary perfect', { env })).toContain('Cancelled');
  await expectSuccess('delete-run temporary noisy', { env, input: 'y\n' });
  expect(await queryCorpus('temporary', 'runs { nodes { name } }')).toEqual({ runs: { nodes: [{ name: 'perfect' }] } });
  await expectSuccess('delete temporary --yes', { env });
  expect(await queryCorpus('temporary', 'id')).toBeNull();
});

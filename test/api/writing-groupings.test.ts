import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { useServer } from '../support/use-server.ts';
import { createCorpus, expectedError, PETS } from './writing-support.ts';

const server = useServer();
const GROUPS = 'groups(orderBy: NAME) { nodes { name title size } }';

describe('run metrics', () => {
  test('they are stored, updated, cleared, exported and restored', async () => {
    const corpus = await createCorpus(server, PETS);
    const metrics = { silhouette: 0.31, inertia: 1.7e10, seconds: 0 };
    expect(await corpus.write('createRun', { name: 'run', clusters: [0, 0, 1], metrics }, 'metrics')).toEqual({
      metrics,
    });
    expect(await corpus.write('updateRun', { name: 'run', notes: 'n' }, 'metrics')).toEqual({ metrics });
    expect(await (await corpus.copy()).read('run(name: "run") { metrics }')).toEqual({ run: { metrics } });
    for (const updated of [{ loss: -1 }, null]) {
      expect(await corpus.write('updateRun', { name: 'run', metrics: updated }, 'metrics')).toEqual({
        metrics: updated,
      });
    }
    expect((await corpus.export())[0].groupings[1]).not.toHaveProperty('metrics');
  });

  test.each([
    [{ a: '0.3' }, /"a" in `metrics`.*"0.3"/],
    [{ a: null }, /"a" in `metrics`.*null/],
    [{ a: [1] }, /"a" in `metrics`.*\[1\]/],
    [{ '': 1 }, /empty/],
    [[1], /JSON object/],
  ])('%j is rejected', async (metrics, message) => {
    const corpus = await createCorpus(server, PETS);
    expect(await corpus.writeError('createRun', { name: 'run', clusters: [0, 0, 1], metrics })).toEqual(
      expectedError('BAD_USER_INPUT', message),
    );
  });
});

describe('replacing a run', () => {
  test('it keeps its id, tags and notes, and a title follows an identical cluster', async () => {
    const corpus = await createCorpus(server, [...PETS, { key: 'd', text: 'fox' }, { key: 'e', text: 'elk' }]);
    const attributes = { algorithm: 'old', params: { k: 4 }, metrics: { a: 1 }, tags: ['best'], notes: 'Good' };
    const { id } = await corpus.write(
      'createRun',
      { name: 'run', clusters: [0, 0, 1, 2, 3], replace: true, ...attributes },
      'id',
    );
    await corpus.write('setTitles', { grouping: 'run', groups: [0, 1, 2, 3], titles: ['Pets', 'Wolf', 'Fox', 'Elk'] });
    const fields = `id algorithm params metrics tags notes ${GROUPS}`;
    expect(await corpus.write('createRun', { name: 'run', clusters: [7, 7, 1, 1, 3], replace: true }, fields)).toEqual({
      id,
      algorithm: null,
      params: null,
      metrics: null,
      tags: ['best'],
      notes: 'Good',
      groups: {
        nodes: [
          { name: '1', title: null, size: 2 },
          { name: '3', title: 'Elk', size: 1 },
          { name: '7', title: 'Pets', size: 2 },
        ],
      },
    });
    const split = { name: 'run', clusters: [7, 8, 1, 1, null], replace: true, tags: [], notes: null };
    expect(await corpus.write('createRun', split, 'tags notes groups { nodes { title } }')).toEqual({
      tags: [],
      notes: null,
      groups: { nodes: [{ title: null }, { title: null }, { title: null }] },
    });
  });

  test("a cluster's id never resolves to another cluster", async () => {
    const corpus = await createCorpus(server, PETS);
    const { groups } = await corpus.write(
      'createRun',
      { name: 'run', clusters: ['a:1', 'b', 'b'] },
      'groups(orderBy: NAME) { nodes { id } }',
    );
    await corpus.write('createRun', { name: 'run', clusters: ['c', 'a:1', 'a:1'], replace: true });
    const findName = async ({ id }) =>
      (await server.graphql(`{ node(id: "${id}") { ... on Group { name } } }`)).node?.name;
    expect(await Promise.all(groups.nodes.map(findName))).toEqual(['a:1', undefined]);
  });

  test('a rejected replacement or assignment changes nothing', async () => {
    const corpus = await createCorpus(server, PETS);
    await corpus.write('createRun', { name: 'run', clusters: [0, 0, 1] });
    const before = await corpus.export();
    for (const [mutation, args, code, message] of [
      ['createRun', { name: 'run', clusters: [0, 1], replace: true }, 'BAD_USER_INPUT', /3 documents.* 2/],
      ['createRun', { name: 'label', clusters: [0, 1, 1], replace: true }, 'CONFLICT', /label scheme named "label"/],
      ['assignClusters', { run: 'run', keys: ['a', 'z'], clusters: [1, 1] }, 'NOT_FOUND', /"z"/],
      ['assignClusters', { run: 'run', keys: ['a'], clusters: [1, 1] }, 'BAD_USER_INPUT', /1 and 2/],
      ['assignClusters', { run: 'label', keys: ['a'], clusters: [1] }, 'NOT_FOUND', /no run/],
      ['setTitles', { grouping: 'run', groups: [0, 5], titles: ['x', 'y'] }, 'NOT_FOUND', /"5"/],
      ['setTitles', { grouping: 'run', groups: [0, 0], titles: ['x', 'y'] }, 'BAD_USER_INPUT', /Duplicate.*"0"/],
      ['setTitles', { grouping: 'run', groups: [0, 1], titles: ['x'] }, 'BAD_USER_INPUT', /2 and 1/],
    ] as const) {
      expect({ mutation, ...(await corpus.writeError(mutation, args)) }).toEqual({
        mutation,
        ...expectedError(code, message),
      });
    }
    expect(await corpus.export()).toEqual(before);
  });

  test('cached counts follow replacements and assignments', async () => {
    const keys = Array.from({ length: 12 }, (_, index) => `k${index}`);
    const documents = keys.map((key, index) => ({ key, text: index % 3 === 0 ? 'x y' : 'y' }));
    const names = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'];
    const createRuns = async (clustersByRun) => {
      const created = await createCorpus(server, documents);
      const header = { groupings: names.map((name) => ({ kind: 'run', name })) };
      await created.post('groupings', [
        header,
        ...keys.map((_, row) => ({ groups: clustersByRun.map((clusters) => clusters[row]) })),
      ]);
      return created;
    };
    const clustersByRun: (number | null)[][] = names.map((_, run) =>
      keys.map((_key, row) => Math.floor(row / (run + 1)) % 3),
    );
    const corpus = await createRuns(clustersByRun);
    const query = `similarity { scores }
      term(text: "x", by: "a") { distribution { shares { group { name } count } } }
      documents(where: { inGroups: { grouping: "a", groups: ["0"] } }) { nodes { key } }`;
    await corpus.read(query);
    const clusterLists = fc.array(fc.option(fc.nat(6), { freq: 8 }), { minLength: 12, maxLength: 12 });
    for (const [index, sampled] of (await fc.sample(clusterLists, { seed: 1, numRuns: 6 })).entries()) {
      const clusters = sampled.with(0, 0);
      if (index % 2 === 0) {
        clustersByRun[0] = clusters;
        await corpus.write('createRun', { name: 'a', clusters, replace: true });
      } else {
        clustersByRun[0].splice(0, 3, 0, 10 + index, null);
        await corpus.write('assignClusters', {
          run: 'a',
          keys: keys.slice(0, 3),
          clusters: clustersByRun[0].slice(0, 3),
        });
      }
      expect(await corpus.read(query)).toEqual(await (await createRuns(clustersByRun)).read(query));
    }
  });
});

test('assignClusters extends a run and keeps its attributes and titles', async () => {
  const corpus = await createCorpus(server, PETS);
  await corpus.write('createRun', { name: 'run', keys: ['a', 'b'], clusters: [0, 1], params: { k: 2 } });
  await corpus.write('setTitles', { grouping: 'run', groups: [0, 1], titles: ['Cats', 'Dogs'] });
  expect(
    await corpus.write(
      'assignClusters',
      { run: 'run', keys: ['c', 'b'], clusters: [-1, null] },
      `params noiseCount unassignedCount ${GROUPS}`,
    ),
  ).toEqual({
    params: { k: 2 },
    noiseCount: 1,
    unassignedCount: 1,
    groups: {
      nodes: [
        { name: '-1', title: null, size: 1 },
        { name: '0', title: 'Cats', size: 1 },
      ],
    },
  });
  expect(
    await corpus.write('setTitles', { grouping: 'run', groups: [0, -1], titles: [null, 'Other'] }, GROUPS),
  ).toEqual({
    groups: {
      nodes: [
        { name: '-1', title: 'Other', size: 1 },
        { name: '0', title: null, size: 1 },
      ],
    },
  });
});

test('a dry run returns the response of the write, and stores nothing', async () => {
  const corpus = await createCorpus(server, PETS);
  for (const name of ['replaced', 'extended']) await corpus.write('createRun', { name, clusters: [0, 1, null] });
  const before = await corpus.export();
  const groupings = [
    { kind: 'run', name: 'replaced', mode: 'replace', metrics: { a: 1 } },
    { kind: 'run', name: 'extended', mode: 'append' },
    { kind: 'run', name: 'new' },
    { kind: 'labels', name: 'label' },
  ];
  const lines = [{ groupings }, { key: 'c', groups: [5, 0, 0, 'pet'] }, { key: 'b', groups: [1, null, 0, null] }];
  const expected = [
    { name: 'replaced', documentCount: 2, groupCount: 2, changed: 1, removed: 1, droppedTitles: [], droppedParams: [] },
    { name: 'extended', documentCount: 2, groupCount: 1, changed: 1, removed: 1 },
    { name: 'new', documentCount: 2, groupCount: 1, changed: 2, removed: 0 },
    { name: 'label', documentCount: 2, groupCount: 1, changed: 1, removed: 1 },
  ].map((summary) => ({ ...summary, skipped: 0 }));
  const listChanges = (b: string[], c: string[], after: string) => [
    { key: 'b', before: b, after: [] },
    { key: 'c', before: c, after: [after] },
  ];
  const changes = [undefined, listChanges(['1'], [], '0'), undefined, listChanges(['pet'], ['wild'], 'pet')];
  expect((await corpus.post('groupings?dryRun=true', lines)).json.groupings).toEqual(
    expected.map((summary, index) => ({ ...summary, changes: changes[index] })),
  );
  expect(await corpus.export()).toEqual(before);
  expect((await corpus.post('groupings', lines)).json.groupings).toEqual(expected);
  expect((await corpus.export()).slice(1, -1).map(({ groups }) => groups)).toEqual([
    ['pet', null, '0', null],
    [null, '1', null, '0'],
    ['pet', '5', '0', '0'],
  ]);
  const appendWithTags = [{ groupings: [{ kind: 'run', name: 'new', mode: 'append', tags: [] }] }];
  expect(await corpus.post('groupings', appendWithTags)).toMatchObject(expectedError('BAD_USER_INPUT', /"append"/));
});

describe('derived label schemes', () => {
  const listLabels = async (corpus) => (await corpus.export()).slice(1, -1).map(({ groups }) => groups.at(-1));
  const deriveLabels = async (source: object, values: unknown[]) => {
    const corpus = await createCorpus(
      server,
      values.map((value) => ({ text: '', metadata: { value } })),
    );
    await corpus.write('deriveLabelScheme', { name: 'derived', source: { field: 'value', ...source } });
    return listLabels(corpus);
  };

  test('by value', async () => {
    const values = ['web', 2.5, false, ['b', 'a', 'a', 1, null, {}], '', 'x'.repeat(513), {}, [], null, undefined];
    expect(await deriveLabels({}, values)).toEqual(['web', '2.5', 'false', ['1', 'a', 'b'], ...Array(6).fill(null)]);
  });

  test.each([
    [
      0.1,
      [0.3, 0.7, 0.29999, -0.05, -0.3, 0, 1e-9, '0.3', [1]],
      ['0.3', '0.7', '0.2', '-0.1', '-0.3', '0', '0', null, null],
    ],
    [25, [24.9, 25, -1, 1234567], ['0', '25', '-25', '1234550']],
    [0.07, [0.21, 7.069], ['0.21', '7']],
  ])('by buckets of width %d', async (width, values, expected) => {
    expect(await deriveLabels({ width }, values)).toEqual(expected);
  });

  // The weeks are those of `date -u +%G-W%V`.
  test.each([
    ['YEAR', ['2021', '2024', '2026', '2026']],
    ['QUARTER', ['2021-Q1', '2024-Q4', '2026-Q2', '2026-Q1']],
    ['MONTH', ['2021-01', '2024-12', '2026-04', '2026-02']],
    ['WEEK', ['2020-W53', '2025-W01', '2026-W14', '2026-W09']],
    ['DAY', ['2021-01-03', '2024-12-31', '2026-04-01', '2026-02-28']],
  ])('by %s, in UTC', async (interval, expected) => {
    const values = [
      '2021-01-03',
      '2025-01-01T00:30:00,5+0530',
      '2026-03-31 23:00-02',
      '2026-02-28t23:59',
      '2026-02-30',
      2026,
    ];
    expect(await deriveLabels({ interval, timeZone: 'UTC' }, values)).toEqual([...expected, null, null]);
  });

  test.each([
    [undefined, ['2024-01-01', '2024-06-30', '2024-06-30']],
    ['Asia/Tokyo', ['2024-01-01', '2024-07-01', '2024-06-30']],
    ['America/New_York', ['2023-12-31', '2024-06-30', '2024-06-30']],
  ])('with the time zone %s, also after a restore', async (timeZone, expected) => {
    const values = ['2024-01-01T00:00:00+01:00', '2024-06-30T23:30Z', '2024-06-30 23:30'];
    const corpus = await createCorpus(
      server,
      values.map((value) => ({ text: '', metadata: { value } })),
    );
    await corpus.write('deriveLabelScheme', { name: 'day', source: { field: 'value', interval: 'DAY', timeZone } });
    expect(await listLabels(corpus)).toEqual(expected);
    expect(await listLabels(await corpus.copy())).toEqual(expected);
  });

  test.each([
    [{ interval: 'MONTH' }, [null, 'Mon, 1 Jan 2024'], /ISO 8601 date.*--date-format.*"Mon, 1 Jan 2024"/],
    [{ interval: 'MONTH' }, [1704067200], /such as 1704067200/],
    [{ width: 10 }, ['12 kg'], /a number.*"12 kg"/],
    [{}, [{ a: 1 }], /such as {"a":1}/],
    [{ interval: 'DAY', timeZone: 'Mars/Olympus' }, ['2024-01-01'], /IANA.*"Mars\/Olympus"/],
    [{ timeZone: 'UTC' }, ['2024-01-01'], /`interval` with `timeZone`/],
  ])('the source %j is rejected for %j', async (source, values, message) => {
    await expect(deriveLabels(source, values)).rejects.toThrow(message);
  });

  test('it follows document writes, also after a restore, and is never the default by itself', async () => {
    const original = await createCorpus(
      server,
      ['a', 'b', 'c'].map((key, index) => ({ key, text: key, metadata: { n: 10 * index } })),
    );
    const source = { field: 'n', interval: null, width: 20 };
    await original.write('deriveLabelScheme', { name: 'derived', source });
    for (const corpus of [await original.copy(), original]) {
      const documents = [
        { key: 'a', text: 'kept' },
        { key: 'b', text: '', metadata: { n: 'text' } },
        { key: 'd', text: '', metadata: { n: 45 } },
      ];
      await corpus.write('addDocuments', { documents, onDuplicate: 'REPLACE' });
      await corpus.write('deleteDocuments', { keys: ['c'] });
      expect(await listLabels(corpus)).toEqual(['0', null, '40']);
      await corpus.write('setLabels', { scheme: 'label', keys: ['a'], labels: [['x']] });
      await corpus.write('deleteLabelScheme', { name: 'label' });
      await corpus.write('updateCorpus', { defaultLabelScheme: null });
      expect(await corpus.read('labelScheme { name } labelSchemes { source { field interval width } }')).toEqual({
        labelScheme: null,
        labelSchemes: [{ source }],
      });
    }
    await original.write('updateCorpus', { defaultLabelScheme: 'derived' });
    expect(await (await original.copy()).read('labelScheme { name }')).toEqual({ labelScheme: { name: 'derived' } });
  });

  test('a direct edit or an invalid source is rejected', async () => {
    const corpus = await createCorpus(server, [{ key: 'a', text: '', metadata: { channel: 'web' } }]);
    await corpus.write('deriveLabelScheme', { name: 'derived', source: { field: 'channel' } });
    const before = await corpus.export();
    const readOnly = expectedError('BAD_USER_INPUT', /"derived" is read-only.*"channel"/);
    const toArgs = (source: object) => ({ name: 'new', source: { field: 'channel', ...source } });
    for (const [mutation, args, expected] of [
      ['setLabels', { scheme: 'derived', labels: [['x']] }, readOnly],
      ['labelDocuments', { scheme: 'derived', where: {}, label: 'x' }, readOnly],
      ['updateGroup', { grouping: 'derived', name: 'web', newName: 'x' }, readOnly],
      ['addDocuments', { documents: [{ text: '', labels: [{ scheme: 'derived', names: ['x'] }] }] }, readOnly],
      ['deriveLabelScheme', { ...toArgs({}), name: 'derived' }, expectedError('CONFLICT', /"derived"/)],
      ['deriveLabelScheme', toArgs({ field: 'chanel' }), expectedError('NOT_FOUND', /"channel"/)],
      ['deriveLabelScheme', toArgs({ width: 0 }), expectedError('BAD_USER_INPUT', /`width`.* 0/)],
      ['deriveLabelScheme', toArgs({ width: 1, interval: 'DAY' }), expectedError('BAD_USER_INPUT', /at most one/)],
    ] as const) {
      expect({ mutation, ...(await corpus.writeError(mutation, args)) }).toEqual({ mutation, ...expected });
    }
    const lines = [{ groupings: [{ kind: 'labels', name: 'derived' }] }, { groups: ['x'] }];
    expect(await corpus.post('groupings', lines)).toMatchObject(readOnly);
    expect(await corpus.export()).toEqual(before);
  });
});

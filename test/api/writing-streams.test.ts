import { gzipSync } from 'node:zlib';
import { describe, expect, test } from '@jest/globals';
import { toJsonLines, sendRequest, generateDocuments, uploadDocuments } from '../http/support.ts';
import { createCorpusClient, buildDocument, createTestCorpus } from '../model/client.ts';
import { useServer } from '../support/use-server.ts';
import { exportCorpus, getCorpusPath } from './writing-support.ts';

const server = useServer();
const PETS = [
  buildDocument('a', 'Cats', 'pet'),
  buildDocument('b', 'dog', 'pet', 'big'),
  buildDocument('c', 'wolf', 'wild'),
];
const GZIP = { 'content-encoding': 'gzip' };

const post = (name: string, route: string, body: string | Buffer, headers?: object) =>
  sendRequest(server, 'POST', getCorpusPath(name, `/${route}`), body, headers);
const getExport = (name: string, search?: string) => exportCorpus(server, name, search);
const getFailure = ({ status, json }) => ({ status, ...json.errors?.[0].extensions });
const hasCorpus = async (name: string) => (await createCorpusClient(server, name).read('id')) !== null;

describe('POST documents', () => {
  test('a gzipped body sets up a new corpus, in either form of keys and labels', async () => {
    const name = 'a/b ?新';
    const body = [
      '{"corpus":{"description":"Pets","analyzer":{"stemmer":"en"}}}',
      '{"key":"a","text":"Cats","labels":[{"names":["pet"]}],"metadata":{"n":1}}',
      '',
      '{"id":9007199254740993,"text":"dogs\\u0000","labels":{"label":["pet",7],"__proto__":"x"}}',
      '{"text":"","labels":{"label":null}}',
    ].join('\r\n');
    const { json } = await post(name, 'documents', gzipSync(body), GZIP);
    expect(json).toEqual({ added: 3, replaced: 0, skipped: 0, documentCount: 3 });
    const [header, ...lines] = await getExport(name, '?tokens=true');
    expect(header).toMatchObject({
      corpus: { name, description: 'Pets', defaultLabelScheme: 'label' },
      groupings: [{ name: 'label' }, { name: '__proto__' }],
    });
    expect(lines).toEqual([
      { key: 'a', text: 'Cats', metadata: { n: 1 }, groups: ['pet', null], tokens: ['cat'] },
      { key: '9007199254740993', text: 'dogs\uFFFD', groups: [['7', 'pet'], 'x'], tokens: ['dog'] },
      { key: '2', text: '', groups: [null, null], tokens: [] },
      { documentCount: 3 },
    ]);
  });

  // The valid lines exceed one batch, so some are staged before the error.
  const valid = toJsonLines(
    generateDocuments(1500, 3).map((document) => ({ ...document, text: document.text.padEnd(700) })),
  );

  test.each([
    ['broken JSON', '{"text":'],
    ['no text', '{"key":"x"}'],
    ['an unknown field', '{"text":"","lables":{}}'],
    ['a repeated key', '{"key":"d0","text":""}'],
    ['NUL in a key', '{"key":"\\u0000","text":""}'],
    ['a fractional key', '{"key":1.5,"text":""}'],
    ['an empty label', '{"text":"","labels":{"new":""}}'],
    ['metadata that is not an object', '{"text":"","metadata":3}'],
    ['a number that overflows a double', '{"text":"","metadata":{"n":1e400}}'],
    ['excessive nesting', `{"text":"","metadata":${'['.repeat(1e5)}${']'.repeat(1e5)}}`],
    ['bytes that are not UTF-8', Buffer.from('{"text":"é"}', 'latin1')],
  ])('%s is rejected with its line, and nothing is stored', async (_, invalid) => {
    const body = Buffer.concat([valid, '\n', invalid, '\n{"text":"last"}'].map((part) => Buffer.from(part)));
    const { name } = await createTestCorpus(server, PETS);
    const before = await getExport(name);
    for (const target of [name, 'never'])
      expect(getFailure(await post(target, 'documents', body))).toEqual({
        status: 400,
        code: 'BAD_USER_INPUT',
        line: 1502,
      });
    expect(await getExport(name)).toEqual(before);
    expect(await hasCorpus('never')).toBe(false);
  });

  test('truncated gzip data stores nothing', async () => {
    const response = await post('cut', 'documents', gzipSync(valid).subarray(0, -4), GZIP);
    expect(response).toMatchObject({ status: 400, message: expect.stringMatching(/gzip/) });
    expect(await hasCorpus('cut')).toBe(false);
  });

  test('a stored key is rejected, skipped or replaced', async () => {
    const { name } = await createTestCorpus(server, PETS);
    const buildBody = (key: string) =>
      toJsonLines([
        { key, text: '' },
        { key: 'b', text: key },
      ]);
    expect(getFailure(await post(name, 'documents', buildBody('d')))).toEqual({
      status: 409,
      code: 'CONFLICT',
      line: 2,
    });
    expect((await post(name, 'documents?onDuplicate=merge', buildBody('d'))).status).toBe(400);
    expect((await post(name, 'documents?onDuplicate=replace', buildBody('d'))).json).toEqual({
      added: 1,
      replaced: 1,
      skipped: 0,
      documentCount: 4,
    });
    expect((await post(name, 'documents?onDuplicate=skip', buildBody('e'))).json).toEqual({
      added: 1,
      replaced: 0,
      skipped: 1,
      documentCount: 5,
    });
    expect((await getExport(name))[2]).toEqual({ key: 'b', text: 'd', groups: [['big', 'pet']] });
  });

  test('a generated key is changed if a later batch supplies the same key', async () => {
    await uploadDocuments(server, 'late', [
      ...Array.from({ length: 6000 }, () => ({ text: 'early' })),
      { key: '0', text: 'late' },
    ]);
    const documents = (await getExport('late')).slice(1, -1);
    expect(new Set(documents.map(({ key }) => key)).size).toBe(6001);
    expect(await createCorpusClient(server, 'late').read('document(key: "0") { text }')).toEqual({
      document: { text: 'late' },
    });
  });

  test("an analyzer that differs from the corpus's is a conflict", async () => {
    const { name } = await createTestCorpus(server, PETS);
    const buildBody = (minLength: number) => toJsonLines([{ corpus: { analyzer: { minLength } } }, { text: '' }]);
    expect((await post(name, 'documents', buildBody(2))).code).toBe('CONFLICT');
    expect((await post(name, 'documents', buildBody(1))).json.documentCount).toBe(4);
  });
});

describe('POST groupings', () => {
  const header = {
    groupings: [
      { kind: 'run', name: 'run', params: { k: 2 } },
      { kind: 'labels', name: 'label' },
    ],
  };

  test('it creates runs and edits schemes, by key or in corpus order', async () => {
    const corpus = await createTestCorpus(server, PETS);
    const keyed = [header, { key: 'c', groups: [-1, null] }, { key: 'a', groups: ['x', ['pet', 'small']] }];
    expect((await post(corpus.name, 'groupings', gzipSync(toJsonLines(keyed)), GZIP)).json.groupings).toEqual([
      { name: 'run', documentCount: 2, groupCount: 2, changed: 2, removed: 0, skipped: 0 },
      { name: 'label', documentCount: 2, groupCount: 3, changed: 1, removed: 1, skipped: 0 },
    ]);
    const inOrder = [
      { groupings: [{ kind: 'run', name: 'plain', noise: null }] },
      ...[-1, null, 0].map((cluster) => ({ groups: [cluster] })),
    ];
    await post(corpus.name, 'groupings', toJsonLines(inOrder));
    expect((await getExport(corpus.name)).slice(1, -1).map(({ groups }) => groups)).toEqual([
      [['pet', 'small'], 'x', '-1'],
      [['big', 'pet'], null, null],
      [null, '-1', '0'],
    ]);
    expect((await corpus.read('runs { nodes { params noiseCount } }')).runs.nodes).toEqual([
      { params: { k: 2 }, noiseCount: 1 },
      { params: null, noiseCount: 0 },
    ]);
  });

  test.each([
    ['an unknown key', { key: 'z', groups: [0, 'x'] }, 404],
    ['a repeated key', { key: 'a', groups: [0, 'x'] }, 400],
    ['a line without a key', { groups: [0, 'x'] }, 400],
    ['too few groups', { key: 'b', groups: [0] }, 400],
    ['several clusters', { key: 'b', groups: [[0, 1], 'x'] }, 400],
    ['an empty label', { key: 'b', groups: [0, ''] }, 400],
  ])('%s is rejected with its line, and nothing is stored', async (_, invalid, status) => {
    const { name } = await createTestCorpus(server, PETS);
    const before = await getExport(name);
    const response = await post(name, 'groupings', toJsonLines([header, { key: 'a', groups: [0, 'x'] }, invalid]));
    expect(getFailure(response)).toMatchObject({ status, line: 3 });
    expect(await getExport(name)).toEqual(before);
  });

  test('it needs the corpus, a line for each document, and new names for runs', async () => {
    const { name } = await createTestCorpus(server, PETS);
    const buildBody = (count: number) =>
      toJsonLines([header, ...Array.from({ length: count }, () => ({ groups: [0, 'x'] }))]);
    expect((await post('missing', 'groupings', buildBody(3))).status).toBe(404);
    for (const count of [2, 4])
      expect((await post(name, 'groupings', buildBody(count))).message).toMatch(new RegExp(`3 documents.* ${count}`));
    expect((await post(name, 'groupings', buildBody(3))).status).toBe(200);
    expect((await post(name, 'groupings', buildBody(3))).status).toBe(409);
  });
});

describe('export and PUT', () => {
  async function createEditedCorpus() {
    const corpus = await createTestCorpus(server, [...PETS, { text: 'gone' }]);
    await corpus.write('createRun', {
      name: 'run',
      clusters: [0, null, 9, 0],
      noise: 9,
      algorithm: 'kmeans',
      tags: ['t'],
    });
    await corpus.write('setLabels', { scheme: 'size', keys: ['c'], labels: [['large']] });
    await corpus.write('updateGroup', { grouping: 'run', name: '0', title: 'Cats' });
    await corpus.write('updateCorpus', { defaultLabelScheme: 'size', analyzer: { stemmer: 'en' } });
    await corpus.write('deleteDocuments', { keys: [3] });
    return corpus;
  }

  test('a restored corpus equals the exported one', async () => {
    const { name } = await createEditedCorpus();
    const [header, ...lines] = await getExport(name);
    expect(header).toMatchObject({
      format: 'corpuscope',
      version: 1,
      corpus: { defaultLabelScheme: 'size', analyzer: { stemmer: 'en' }, nextKey: 4 },
      groupings: [
        { kind: 'labels', name: 'label' },
        { kind: 'run', name: 'run', noise: '9', algorithm: 'kmeans', tags: ['t'], titles: [['0', 'Cats']] },
        { kind: 'labels', name: 'size' },
      ],
    });
    const { json } = await sendRequest(
      server,
      'PUT',
      getCorpusPath('copy'),
      gzipSync(toJsonLines([header, ...lines])),
      GZIP,
    );
    expect(json).toEqual({ name: 'copy', documentCount: 3, groupingCount: 3 });
    expect(await getExport('copy')).toEqual([{ ...header, corpus: { ...header.corpus, name: 'copy' } }, ...lines]);
    expect(
      await createCorpusClient(server, 'copy').read('term(text: "cats", by: "run") { text documentFrequency }'),
    ).toEqual({
      term: { text: 'cat', documentFrequency: 1 },
    });
  });

  test('a damaged export, or a name in use, restores nothing', async () => {
    const { name } = await createEditedCorpus();
    const lines = await getExport(name);
    for (const [damaged, message, line] of [
      [lines.slice(0, -1), /truncated/, undefined],
      [lines.toSpliced(2, 1), /Expected 3.* 2/, undefined],
      [lines.with(0, { ...lines[0], version: 2 }), /version 1/, 1],
      [lines.with(2, lines[1]), /"a"/, 3],
      [lines.with(3, { ...lines[3], groups: ['', null, null] }), /empty/, 4],
      [[...lines, lines[1]], /after the `documentCount` trailer/, 6],
    ] as const) {
      const response = await sendRequest(server, 'PUT', getCorpusPath('damaged'), toJsonLines(damaged));
      expect(response.message).toMatch(message);
      expect(getFailure(response)).toEqual({ status: 400, code: 'BAD_USER_INPUT', line });
    }
    expect(await hasCorpus('damaged')).toBe(false);
    expect((await sendRequest(server, 'PUT', getCorpusPath(name), toJsonLines(lines))).status).toBe(409);
  });

  test('an export takes a filter, and rejects an invalid one before streaming', async () => {
    const { name } = await createTestCorpus(server, PETS);
    const buildSearch = (where: string) => `?where=${encodeURIComponent(where)}`;
    expect(
      (await getExport(name, buildSearch('{"inGroups":[{"grouping":"label","groups":["wild"]}]}'))).slice(1),
    ).toEqual([{ key: 'c', text: 'wolf', groups: ['wild'] }, { documentCount: 1 }]);
    for (const [where, status] of [
      ['{', 400],
      ['{"key":["a"]}', 400],
      ['{"keys":["z"]}', 404],
    ] as const)
      expect((await sendRequest(server, 'GET', getCorpusPath(name, `/export${buildSearch(where)}`))).status).toBe(
        status,
      );
    expect((await sendRequest(server, 'GET', getCorpusPath('missing', '/export'))).status).toBe(404);
  });
});

test('an export rejects an unknown value of `tokens`', async () => {
  const { name } = await createTestCorpus(server, PETS);
  const response = await sendRequest(server, 'GET', getCorpusPath(name, '/export?tokens=1'));
  expect(response).toMatchObject({ status: 400, message: expect.stringContaining('true or false') });
});

test.each([
  ['POST', '/documents?dryRun=true&onDuplicate=replace', [{ key: 'a', text: 'new' }], /"dryRun".*"onDuplicate"/],
  [
    'POST',
    '/groupings?dry_run=true',
    [{ groupings: [{ kind: 'labels', name: 'label' }] }, { key: 'a', groups: ['new'] }],
    /"dry_run".*"dryRun"/,
  ],
  ['PUT', '?dryRun=true', [], /"dryRun".*takes none/],
  ['GET', '/export?filter=x', [], /"filter".*"where"/],
])('%s %s is rejected for its unknown parameter', async (method, suffix, lines, message) => {
  const { name } = await createTestCorpus(server, PETS);
  const before = await getExport(name);
  const response = await sendRequest(server, method, `/corpora/${name}${suffix}`, toJsonLines(lines));
  expect(response).toMatchObject({ status: 400, message: expect.stringMatching(message) });
  expect(await getExport(name)).toEqual(before);
});

describe('groupings in columns', () => {
  const toBase64 = (indexes) => Buffer.from(indexes.buffer).toString('base64');
  const header = {
    groupings: [
      { kind: 'run', name: 'run' },
      { kind: 'labels', name: 'tags' },
    ],
  };
  const postColumns = (name, ...lines) => post(name, 'groupings', toJsonLines([header, ...lines]));

  test.each([
    [256, Uint8Array],
    [257, Uint16Array],
    [65_537, Uint32Array],
  ])('with %d values', async (length, IndexArray) => {
    const { name } = await createTestCorpus(server, PETS);
    const values = Array.from({ length }, (_, index) => index - 1);
    const buildLine = (keys, clusterIndexes, tagIndexes) => ({
      keys,
      columns: [
        { values, indexes: toBase64(IndexArray.from(clusterIndexes)) },
        { values: [null, 'x', ['x', 'y']], indexes: toBase64(Uint8Array.from(tagIndexes)) },
      ],
    });
    await postColumns(name, buildLine(['c', 'a'], [length - 1, 0], [0, 2]), buildLine(['b'], [1], [1]));
    expect((await getExport(name)).slice(1, -1).map(({ groups }) => groups.slice(1))).toEqual([
      ['-1', ['x', 'y']],
      ['0', 'x'],
      [String(length - 2), null],
    ]);
  });

  const valid = { values: ['a'], indexes: 'AAAA' };
  test.each([
    ['an index past the values', { columns: [valid, { values: ['a'], indexes: 'AAAB' }] }, 400, 2],
    ['columns of unequal length', { columns: [valid, { values: ['a'], indexes: 'AAA=' }] }, 400, 2],
    ['invalid Base64', { columns: [valid, { values: ['a'], indexes: '!' }] }, 400, 2],
    ['a list as a cluster', { columns: [{ ...valid, values: [['a']] }, valid] }, 400, 2],
    ['too few keys', { keys: ['a'], columns: [valid, valid] }, 400, 2],
    ['an unknown key in its third row', { keys: ['a', 'b', 'z'], columns: [valid, valid] }, 404, 4],
  ])('a line with %s stores nothing', async (_, columnLine, status, line) => {
    const { name } = await createTestCorpus(server, PETS);
    expect(getFailure(await postColumns(name, columnLine))).toMatchObject({ status, line });
    expect((await getExport(name))[0].groupings).toHaveLength(1);
  });
});

import { describe, expect, test } from '@jest/globals';
import { JSON_TYPE, sendRequest } from '../http/support.ts';
import { buildDocument, buildMutation, createTestCorpus } from '../model/client.ts';
import { useServer } from '../support/use-server.ts';
import { expectedError, PETS } from './writing-support.ts';

const server = useServer();

const listKeys = async (corpus) =>
  (await corpus.read('documents { nodes { key } }')).documents.nodes.map(({ key }) => key);
const getExport = async ({ name }) => (await sendRequest(server, 'GET', `/corpora/${name}/export`)).body;

describe('input', () => {
  test('NUL and lone surrogates in free text become U+FFFD', async () => {
    const [given, stored] = ['a\0b\ud800c\udfff😀', 'a\uFFFDb\uFFFDc\uFFFD😀'];
    const corpus = await createTestCorpus(server, [{ key: 'k', text: given, metadata: { note: [given] } }]);
    expect(await corpus.read('document(key: "k") { text tokens metadata }')).toEqual({
      document: { text: stored, tokens: ['a', 'b', 'c'], metadata: { note: [stored] } },
    });
    expect(await corpus.write('updateCorpus', { description: given }, 'description')).toEqual({ description: stored });
    const run = { name: 'run', clusters: [0], notes: given, params: { note: given } };
    expect(await corpus.write('createRun', run, 'notes params')).toEqual({ notes: stored, params: { note: stored } });
    expect(await corpus.write('updateGroup', { grouping: 'run', name: '0', title: given }, 'title')).toEqual({
      title: stored,
    });
  });

  test.each([
    ['NUL', 'a\0', /NUL/],
    ['a lone surrogate', 'a\ud800', /surrogate/],
    ['length 0', '', /empty/],
    ['513 characters of four bytes each', '😀'.repeat(513), /512/],
    ['513 characters', 'x'.repeat(513), /512/],
  ])('a name or key of %s is rejected, and nothing is stored', async (_, invalid, message) => {
    const corpus = await createTestCorpus(server, PETS);
    await corpus.write('createRun', { name: 'run', clusters: [0, 0, 1] });
    const before = await getExport(corpus);
    for (const [mutation, args] of [
      ['createCorpus', { name: invalid }],
      ['updateCorpus', { newName: invalid, description: 'new' }],
      ['addDocuments', { documents: [{ text: 'fine' }, { key: invalid, text: '' }] }],
      ['addDocuments', { documents: [buildDocument('d', '', invalid)] }],
      ['addDocuments', { documents: [{ text: '', labels: [{ scheme: invalid, names: ['x'] }] }] }],
      ['setLabels', { scheme: invalid, labels: [['x'], [], []] }],
      ['setLabels', { scheme: 'new', labels: [['x'], [], [invalid]] }],
      ['labelDocuments', { scheme: 'new', where: {}, label: invalid }],
      ['updateGroup', { grouping: 'label', name: 'pet', newName: invalid }],
      ['createRun', { name: invalid, clusters: [0, 0, 0] }],
      ['createRun', { name: 'new', clusters: [0, 0, invalid] }],
      ['updateRun', { name: 'run', newName: invalid }],
    ] as const) {
      expect({ mutation, ...(await corpus.writeError(mutation, args)) }).toEqual({
        mutation,
        ...expectedError('BAD_USER_INPUT', message),
      });
    }
    expect(await getExport(corpus)).toBe(before);
  });

  test('a name may have 512 characters of four bytes each', async () => {
    const name = String.fromCodePoint(
      ...Array.from({ length: 512 }, (_, index) => 0x20000 + ((index * 7919) % 40_000)),
    );
    const corpus = await createTestCorpus(
      server,
      [{ key: name, text: '', labels: [{ scheme: name, names: [name] }] }],
      name,
    );
    expect(await corpus.read(`document(key: "${name}") { groups { name grouping { name } } }`)).toEqual({
      document: { groups: [{ name, grouping: { name } }] },
    });
  });

  test.each(["'; DROP TABLE document; --", '{"a",NULL}\\', 'NULL', '$1 %_', '__proto__', 'constructor', ' padded '])(
    '%s is stored literally as any name or value',
    async (name) => {
      const object = Object.fromEntries([[name, name]]);
      const documents = [
        { key: name, text: name, metadata: object, labels: [{ scheme: name, names: [name] }] },
        { text: 'other' },
      ];
      const corpus = await createTestCorpus(server, documents, name);
      const run = { name: `${name}2`, clusters: [name, 0], noise: name, algorithm: name, params: object, tags: [name] };
      await corpus.write('createRun', run);
      const response = await server.graphql(
        `query ($name: String!, $value: JSON!, $params: JSON) { corpus(name: $name) {
        documents(where: { keys: [$name], inGroups: { grouping: $name, groups: [$name] }, metadata: { field: $name, oneOf: [$value] } }) {
          nodes { key text metadata groups { name grouping { name } } }
        }
        others: documents(where: { metadata: { field: $name, atLeast: "" } }) { totalCount }
        runs(filter: { algorithm: $name, tags: [$name], params: $params }) { nodes { params noiseCount } }
      } }`,
        { name, value: name, params: object },
      );
      expect(JSON.stringify(response.corpus)).toBe(
        JSON.stringify({
          documents: { nodes: [{ key: name, text: name, metadata: object, groups: [{ name, grouping: { name } }] }] },
          others: { totalCount: 1 },
          runs: { nodes: [{ params: object, noiseCount: 1 }] },
        }),
      );
    },
  );

  test('an integer past 2^53 keeps its digits or is rejected', async () => {
    const corpus = await createTestCorpus(server);
    const [odd, even] = ['9007199254740993', '9007199254740992'];
    const post = (mutation: string, variables: string) => {
      const body = `{"query":${JSON.stringify(buildMutation(mutation))},"variables":{"corpus":"${corpus.name}",${variables}}}`;
      return sendRequest(server, 'POST', '/graphql', body, JSON_TYPE);
    };
    await post('addDocuments', `"documents":[{"key":${odd},"text":"","labels":[{"names":[-${odd}]}]}]`);
    await server.graphql(
      `mutation { addDocuments(corpus: "${corpus.name}", documents: { key: ${even}, text: "" }) { added } }`,
    );
    await post('createRun', `"name":"run","keys":[${odd},${even}],"clusters":[${odd},${even}]`);
    expect(
      (await corpus.read('documents { nodes { key groups { name } run: groups(by: "run") { name } } }')).documents
        .nodes,
    ).toEqual([
      { key: odd, groups: [{ name: `-${odd}` }], run: [{ name: odd }] },
      { key: even, groups: [], run: [{ name: even }] },
    ]);
    expect(await post('addDocuments', '"documents":[{"key":9.007199254740995e15,"text":""}]')).toMatchObject(
      expectedError('BAD_USER_INPUT', /2\^53/),
    );
  });

  test('an error has a code and names its cause', async () => {
    const corpus = await createTestCorpus(server, PETS, 'animals');
    await corpus.write('createRun', { name: 'kmeans', clusters: [0, 0, 1] });
    const before = await getExport(corpus);
    for (const [mutation, args, code, message] of [
      ['createCorpus', {}, 'CONFLICT', /"animals"/],
      ['deleteCorpus', { name: 'aminals' }, 'NOT_FOUND', /"aminals".*"animals"/],
      ['addDocuments', { documents: [{ text: '' }, PETS[1]] }, 'CONFLICT', /"b"/],
      ['addDocuments', { documents: [PETS[1], PETS[1]], onDuplicate: 'SKIP' }, 'BAD_USER_INPUT', /"b"/],
      ['addDocuments', { documents: [{ text: '', metadata: [1] }] }, 'BAD_USER_INPUT', /JSON object/],
      ['deleteDocuments', { keys: ['a', 'z'] }, 'NOT_FOUND', /"z"/],
      ['setLabels', { scheme: 'label', labels: [['x'], ['y']] }, 'BAD_USER_INPUT', /3 documents.* 2/],
      ['setLabels', { scheme: 'kmeans', labels: [[], [], []] }, 'CONFLICT', /"kmeans"/],
      [
        'createRun',
        { name: 'new', keys: ['a', 'b'], clusters: [0] },
        'BAD_USER_INPUT',
        /`keys` and `clusters`.* 2 and 1/,
      ],
      ['createRun', { name: 'new', keys: ['a', 'a'], clusters: [0, 1] }, 'BAD_USER_INPUT', /"a"/],
      ['createRun', { name: 'label', clusters: [0, 0, 0] }, 'CONFLICT', /"label"/],
      ['deleteRun', { name: 'kmean' }, 'NOT_FOUND', /"kmeans"/],
      ['deleteLabelScheme', { name: 'kmeans' }, 'NOT_FOUND', /"label"/],
      ['updateGroup', { grouping: 'label', name: 'pets', title: 'x' }, 'NOT_FOUND', /"pet"/],
      ['updateGroup', { grouping: 'kmeans', name: '0', newName: 'x' }, 'BAD_USER_INPUT', /title/],
    ] as const) {
      expect({ mutation, ...(await corpus.writeError(mutation, args)) }).toEqual({
        mutation,
        ...expectedError(code, message),
      });
    }
    expect(await getExport(corpus)).toBe(before);
  });
});

describe('documents', () => {
  test('a generated key is the row index or the next free number, and is never reused', async () => {
    const corpus = await createTestCorpus(server, [{ text: '' }, { key: 'x', text: '' }, { text: '' }]);
    await corpus.write('deleteDocuments', { keys: [2] });
    await corpus.write('addDocuments', { documents: [{ text: '' }, { key: 3, text: '' }], onDuplicate: 'REPLACE' });
    expect(await listKeys(corpus)).toEqual(['0', 'x', '4', '3']);
  });

  test('SKIP keeps the stored document, and REPLACE keeps its position, its clusters and omitted fields', async () => {
    const labels = [{ names: ['pet'] }, { scheme: 'size', names: ['small'] }];
    const corpus = await createTestCorpus(server, [{ key: 'a', text: 'cat', metadata: { n: 1 }, labels }, PETS[1]]);
    await corpus.write('createRun', { name: 'run', clusters: [7, 8] });
    const add = (onDuplicate: string, ...documents: object[]) =>
      corpus.write('addDocuments', { documents, onDuplicate }, 'added replaced skipped');
    const readStored = async () => {
      const { document } = await corpus.read(
        'document(key: "a") { text metadata label: groups { name } size: groups(by: "size") { name } run: groups(by: "run") { name } }',
      );
      return [document.text, document.metadata, ...['label', 'size', 'run'].map((by) => document[by][0]?.name)];
    };

    expect(await add('SKIP', buildDocument('a', 'lion', 'wild'), PETS[2])).toEqual({
      added: 1,
      replaced: 0,
      skipped: 1,
    });
    expect(await readStored()).toEqual(['cat', { n: 1 }, 'pet', 'small', '7']);
    expect(await add('REPLACE', buildDocument('a', 'lion', 'wild'))).toEqual({ added: 0, replaced: 1, skipped: 0 });
    expect(await readStored()).toEqual(['lion', { n: 1 }, 'wild', 'small', '7']);
    await add('REPLACE', { ...buildDocument('a', 'lynx'), metadata: null });
    expect(await readStored()).toEqual(['lynx', null, undefined, 'small', '7']);
    expect(await listKeys(corpus)).toEqual(['a', 'b', 'c']);
  });
});

describe('updates', () => {
  test('the default scheme is the oldest, until another is chosen or it is deleted', async () => {
    const corpus = await createTestCorpus(server, PETS);
    const getDefaultScheme = async () => (await corpus.read('labelScheme { name }')).labelScheme?.name;
    for (const scheme of ['z', 'a']) await corpus.write('setLabels', { scheme, labels: [['x'], [], []] });
    for (const [mutation, args, expected] of [
      ['updateCorpus', { defaultLabelScheme: 'a' }, 'a'],
      ['updateCorpus', {}, 'a'],
      ['updateCorpus', { defaultLabelScheme: null }, 'label'],
      ['deleteLabelScheme', { name: 'label' }, 'z'],
      ['deleteLabelScheme', { name: 'z' }, 'a'],
      ['deleteLabelScheme', { name: 'a' }, undefined],
      ['addDocuments', { documents: [buildDocument('d', '', 'x')] }, 'label'],
    ] as const) {
      await corpus.write(mutation, args);
      expect(await getDefaultScheme()).toBe(expected);
    }
  });

  test('an omitted argument keeps its value, and null clears it', async () => {
    const corpus = await createTestCorpus(server, PETS);
    await corpus.write('createRun', { name: 'run', clusters: [0, 0, 1] });
    for (const [mutation, target, values, cleared] of [
      ['updateCorpus', {}, { description: 'Pets' }, { description: null }],
      ['updateRun', { name: 'run' }, { tags: ['best'], notes: 'Good' }, { tags: [], notes: null }],
      ['updateGroup', { grouping: 'run', name: '0' }, { title: 'Pets' }, { title: null }],
    ] as const) {
      const fields = Object.keys(values);
      const update = (args: object) => corpus.write(mutation, { ...target, ...args }, fields.join(' '));
      expect(await update(values)).toEqual(values);
      expect(await update({})).toEqual(values);
      expect(await update(Object.fromEntries(fields.map((field) => [field, null])))).toEqual(cleared);
    }
  });

  test('noise defaults to -1, and null disables it', async () => {
    const corpus = await createTestCorpus(server, PETS);
    const create = (name: string, noise?: unknown) =>
      corpus.write('createRun', { name, clusters: [-1, 0, 0], noise }, 'noiseCount');
    expect(await create('omitted')).toEqual({ noiseCount: 1 });
    expect(await create('null', null)).toEqual({ noiseCount: 0 });
    expect(await create('given', 0)).toEqual({ noiseCount: 2 });
  });

  test("a deleted corpus's name can be reused for an empty corpus", async () => {
    const corpus = await createTestCorpus(server, PETS);
    const { id } = await corpus.read('id terms { totalCount }');
    await corpus.write('deleteCorpus', {});
    expect(await corpus.read('id')).toBeNull();
    await createTestCorpus(server, [{ text: 'fish' }], corpus.name);
    expect(await corpus.read('groupings { name } terms { nodes { text } }')).toEqual({
      groupings: [],
      terms: { nodes: [{ text: 'fish' }] },
    });
    expect(await server.graphql(`{ node(id: "${id}") { id } }`)).toEqual({ node: null });
  });
});

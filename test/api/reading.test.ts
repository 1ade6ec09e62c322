import { expect, test } from '@jest/globals';
import { buildDocument, createTestCorpus } from '../model/client.ts';
import { useServer } from '../support/use-server.ts';

const server = useServer();
const PETS = [
  buildDocument('a', 'cat', 'pet'),
  buildDocument('b', 'cat dog', 'pet'),
  buildDocument('c', 'wolf', 'wild'),
];

test.each([
  ['a missing name', 'missing'],
  ['NUL', 'a\0'],
  ['a lone surrogate', 'a\ud800'],
  ['an inherited property name', '__proto__'],
])('a lookup of %s returns null, and any other use is NOT_FOUND', async (_, name) => {
  // Encoding a lone surrogate as UTF-8 would turn it into U+FFFD, which must not match this document.
  const corpus = await createTestCorpus(server, [...PETS, buildDocument('a\uFFFD', '', 'a\uFFFD')]);
  const requestCorpus = (selection: string) =>
    server.request(`query ($name: String!) { corpus(name: "${corpus.name}") { ${selection} } }`, { name });
  expect(await server.graphql('query ($name: String!) { corpus(name: $name) { id } }', { name })).toEqual({
    corpus: null,
  });
  expect(await server.graphql('query ($name: ID!) { node(id: $name) { id } }', { name })).toEqual({ node: null });
  expect(
    await requestCorpus(`document(key: $name) { id } grouping(name: $name) { id } run(name: $name) { id }
      scheme: labelScheme(name: $name) { id } labelScheme { group(name: $name) { id } }`),
  ).toEqual({
    data: { corpus: { document: null, grouping: null, run: null, scheme: null, labelScheme: { group: null } } },
  });
  for (const field of [
    'terms(by: $name)',
    'terms(where: { keys: [$name] })',
    'terms(where: { inGroups: { grouping: "label", groups: [$name] } })',
    'leaderboard(filter: { names: [$name] })',
  ]) {
    const { errors } = await requestCorpus(`${field} { totalCount }`);
    expect([field, errors?.[0].extensions.code]).toEqual([field, 'NOT_FOUND']);
  }
});

test('an error suggests similar names, exposes no internals, and leaves sibling fields intact', async () => {
  const { name } = await createTestCorpus(server, PETS);
  const { data, errors } = await server.request(
    `{ corpus(name: "${name}") { documentCount terms(by: "lable") { totalCount } } }`,
  );
  expect(data).toEqual({ corpus: { documentCount: 3, terms: null } });
  expect(errors).toEqual([
    {
      message: expect.stringMatching(/"lable".*"label"/),
      locations: expect.any(Array),
      path: ['corpus', 'terms'],
      extensions: { code: 'NOT_FOUND' },
    },
  ]);
});

test('with no label scheme, terms are ordered by frequency, and fields that need a reference are rejected', async () => {
  const corpus = await createTestCorpus(server, [{ text: 'ant dog' }, { text: 'dog' }]);
  await corpus.write('createRun', { name: 'run', clusters: [0, 1] });
  expect(await corpus.read('terms { nodes { text chi2Max } } document(key: "0") { groups { name } }')).toEqual({
    terms: { nodes: ['dog', 'ant'].map((text) => ({ text, chi2Max: null })) },
    document: { groups: [] },
  });
  for (const selection of [
    'run(name: "run") { vMeasure }',
    'leaderboard(orderBy: { metric: V_MEASURE }) { totalCount }',
  ])
    expect(await corpus.readError(selection)).toEqual({
      code: 'BAD_USER_INPUT',
      message: expect.stringMatching(/scheme/),
    });
});

test('writes between pages cause no document to be repeated or skipped', async () => {
  const corpus = await createTestCorpus(server, PETS);
  const { documents } = await corpus.read('documents(first: 2) { pageInfo { endCursor } }');
  await corpus.write('deleteDocuments', { keys: ['a', 'b'] });
  await corpus.write('addDocuments', { documents: [{ key: 'a', text: '' }] });
  expect(await corpus.read(`documents(after: "${documents.pageInfo.endCursor}") { nodes { key } }`)).toEqual({
    documents: { nodes: [{ key: 'c' }, { key: 'a' }] },
  });
});

test.each([
  'documents(after: "nonsense") { totalCount }',
  'terms(first: -1) { totalCount }',
  'terms(filter: { maxDocumentRatio: 2 }) { totalCount }',
  'documents(where: { metadata: { field: "n", atLeast: [1] } }) { totalCount }',
  'term(text: "C++") { text }',
  'term(text: "cat") { miAvg(smoothing: -1) }',
])('%s is BAD_USER_INPUT', async (selection) => {
  const corpus = await createTestCorpus(server, [...PETS, { text: '', metadata: { n: 1 } }]);
  expect((await corpus.readError(selection)).code).toBe('BAD_USER_INPUT');
});

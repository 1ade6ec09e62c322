import { beforeAll, describe, expect, test } from '@jest/globals';
import { useServer } from '../support/use-server.ts';
import { generateDocuments, repeatText, sendQuery, uploadDocuments, uploadRuns } from './support.ts';

const queryCorpus = (server, name, fields) => sendQuery(server, `{ corpus(name: "${name}") { ${fields} } }`);
const createRange = (length) => Array.from({ length }, (_, index) => index);

describe('with low limits', () => {
  const server = useServer({ env: { MAX_COST: '5000', MAX_ANSWER_TEXT: '200000' } });
  beforeAll(async () => {
    await uploadDocuments(server, 'runs', generateDocuments(40, 2));
    await uploadRuns(server, 'runs', 300, createRange(40), (document, run) => (document + run) % 4);
    const documents = createRange(30).map((index) => ({ text: 'a '.repeat(1000), metadata: { index } }));
    await uploadDocuments(server, 'long', documents);
    await uploadDocuments(server, 'embeddings', [
      { text: repeatText(100, (index) => `w${index}`), metadata: { embedding: Array(500).fill(0.123456) } },
    ]);
  });

  test.each([
    [
      'a list without a size argument',
      'MAX_COST',
      'runs',
      'groupings { groups(first: 4) { nodes { sample(size: 5) { key } } } }',
    ],
    [
      'a matrix of scalars',
      'MAX_COST',
      'runs',
      'groupings { compare { matrix(maxRows: 3, maxColumns: 4) { a: counts b: counts c: counts d: counts e: counts } } }',
    ],
    ['tokens', 'MAX_COST', 'long', 'documents(first: 30) { nodes { tokens } }'],
    [
      'text',
      'MAX_ANSWER_TEXT',
      'long',
      `documents(first: 30) { nodes { ${repeatText(4, (index) => `a${index}: text`)} } }`,
    ],
    [
      'repeated metadata',
      'MAX_ANSWER_TEXT',
      'embeddings',
      'terms(first: 100) { nodes { documents(first: 1) { nodes { metadata } } } }',
    ],
    ['__typename', 'MAX_COST', 'runs', `groupings { ${repeatText(20, (index) => `a${index}: __typename`)} }`],
    ['an alias of __typename', 'MAX_ANSWER_TEXT', 'runs', `groupings { ${'a'.repeat(1000)}: __typename }`],
    ['a long alias', 'MAX_ANSWER_TEXT', 'runs', `groupings { ${'a'.repeat(1000)}: name }`],
  ])('%s is charged to %s, and aborts the request with one error', async (_, setting, corpus, fields) => {
    const { status, json } = await queryCorpus(server, corpus, fields);
    expect(status).toBe(200);
    expect(json).toEqual({
      data: null,
      errors: [
        {
          message: expect.stringMatching(new RegExp(`in the response .*\\(${setting}\\)`)),
          extensions: { code: 'LIMIT_EXCEEDED' },
        },
      ],
    });
  });

  test('introspection is charged', async () => {
    const query = `{ __schema { types { fields { ${repeatText(3, (index) => `${'a'.repeat(90)}${index}: description`)} } } } }`;
    expect((await sendQuery(server, query)).message).toMatch(/in the response .*\(MAX_ANSWER_TEXT\)/);
  });

  test('each request has its own budget', async () => {
    for (let call = 0; call < 3; call++) {
      const { json } = await queryCorpus(server, 'long', 'documents(first: 15) { nodes { tokens } }');
      expect(json.data.corpus.documents.nodes.map(({ tokens }) => tokens.length)).toEqual(Array(15).fill(1000));
    }
  });
});

describe('with the default limits', () => {
  const CLUSTER_COUNT = 3000;
  const server = useServer();
  const documents = createRange(CLUSTER_COUNT).map((index) => ({
    key: `d${index}`,
    text: `"\\ é😀\n${index}`,
    labels: { label: `c${index % 3}` },
    metadata: { list: [index, null, { large: 1e21 }], empty: {} },
  }));
  beforeAll(async () => {
    await uploadDocuments(server, 'c', documents);
    await uploadRuns(server, 'c', 1, createRange(CLUSTER_COUNT), (index) => index);
  });
  const selectClusters = (fields) => `run(name: "r0") { groups(first: 10000) { nodes { ${fields} } } }`;

  test('a streamed response has every item, in order, and the errors of other fields', async () => {
    const aliases = createRange(10).map((index) => `copy${index}`);
    const copies = aliases.map((alias) => `${alias}: documents(first: 3000) { nodes { key text metadata } }`);
    const fields = `${copies.join(' ')} term(text: "a", by: "missing") { text }`;
    const nodes = documents.map(({ key, text, metadata }) => ({ key, text, metadata }));
    const { json, headers } = await queryCorpus(server, 'c', fields);
    expect(headers['transfer-encoding']).toBe('chunked');
    expect(json).toEqual({
      data: {
        corpus: {
          ...Object.fromEntries(aliases.map((alias) => [alias, { nodes }])),
          term: null,
        },
      },
      errors: [expect.objectContaining({ path: ['corpus', 'term'], extensions: { code: 'NOT_FOUND' } })],
    });
  });

  test('a sample of each cluster succeeds', async () => {
    const { json } = await queryCorpus(server, 'c', selectClusters('sample(size: 20) { key groups { name } }'));
    expect(json.data.corpus.run.groups.nodes).toEqual(
      documents.map(({ key, labels }) => ({ sample: [{ key, groups: [{ name: labels.label }] }] })),
    );
  });

  test('one large filter on each cluster succeeds', async () => {
    const keys = JSON.stringify(documents.slice(1000).map(({ key }) => key));
    const fields = `distribution(where: { keys: ${keys} }) { shares { group { name } count } }`;
    const { json } = await queryCorpus(server, 'c', selectClusters(fields));
    expect(json.data.corpus.run.groups.nodes.map(({ distribution }) => distribution.shares)).toEqual(
      documents.map(({ labels }, index) => (index < 1000 ? [] : [{ group: { name: labels.label }, count: 1 }])),
    );
  });

  test('an error in thousands of objects is reported once', async () => {
    const { json } = await queryCorpus(server, 'c', selectClusters('distribution(by: "missing") { documentCount }'));
    expect(json).toEqual({
      data: null,
      errors: [{ message: expect.stringContaining('"missing"'), extensions: { code: 'NOT_FOUND' } }],
    });
  });
});

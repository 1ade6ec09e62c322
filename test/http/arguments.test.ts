import { beforeAll, describe, expect, test } from '@jest/globals';
import { useServer } from '../support/use-server.ts';
import { JSON_TYPE, sendRequest } from './support.ts';

const server = useServer();
const TWEET_ID = '1234567890123456789';

/** `variables` is JSON text, so that a test controls how each number is written. */
function post(query, variables = '{}') {
  return sendRequest(
    server,
    'POST',
    '/graphql',
    `{"query":${JSON.stringify(query)},"variables":${variables}}`,
    JSON_TYPE,
  );
}

async function queryCorpus(fields, declarations = '', variables?) {
  const { json } = await post(`query ${declarations} { corpus(name: "c") { ${fields} } }`, variables);
  expect(json.errors).toBeUndefined();
  return json.data.corpus;
}

beforeAll(() =>
  server.graphql(
    `mutation ($documents: [DocumentInput!]!) {
      createCorpus(name: "c") { name }
      addDocuments(corpus: "c", documents: $documents) { added }
      double: addDocuments(corpus: "c", documents: { key: "double", text: "", metadata: { n: 1.7e18 } }) { added }
      integer: addDocuments(corpus: "c", documents: { key: "integer", text: "", metadata: { n: ${TWEET_ID} } }) { added }
      r2: createRun(corpus: "c", name: "r2", keys: ["0"], clusters: [0], params: { k: 2, id: "7" }) { name }
      r3: createRun(corpus: "c", name: "r3", keys: ["0"], clusters: [0], params: { k: 3, id: 7 }) { name }
    }`,
    { documents: Array.from({ length: 30 }, (_, index) => ({ text: `w${index}`, labels: [{ names: [index % 3] }] })) },
  ),
);

describe('defaults and sizes', () => {
  test.each([
    ['a null literal', 'null', '', '{}'],
    ['a null variable', '$first', '($first: Int)', '{"first":null}'],
    ['a missing variable', '$first', '($first: Int)', '{}'],
  ])('%s selects the default', async (_, first, declarations, variables) => {
    const { documents } = await queryCorpus(`documents(first: ${first}) { nodes { key } }`, declarations, variables);
    expect(documents.nodes).toHaveLength(20);
  });

  test('null selects the default of an input object', async () => {
    expect(await queryCorpus('runs(orderBy: null) { nodes { name } }')).toEqual({
      runs: { nodes: [{ name: 'r2' }, { name: 'r3' }] },
    });
  });

  test.each([
    ['first', 'documents(first: -1) { totalCount }'],
    ['size', 'labelScheme { group(name: "0") { sample(size: -1) { key } } }'],
    ['maxRows', 'run(name: "r2") { compare { matrix(maxRows: -1) { counts } } }'],
  ])('a negative %s is rejected', async (name, fields) => {
    expect(await post(`{ corpus(name: "c") { ${fields} } }`)).toMatchObject({
      code: 'BAD_USER_INPUT',
      message: `Expected ${name} to be 0 or more, but got -1.`,
    });
  });

  test('the cost estimate includes lists of default size', async () => {
    const fields = 'terms(first: 100000) { nodes { documents { nodes { key text } } } }';
    expect(await post(`{ corpus(name: "c") { ${fields} } }`)).toMatchObject({ status: 400, code: 'LIMIT_EXCEEDED' });
  });
});

describe('variables in a JSON literal', () => {
  test.each([
    ['Int', '{ k: $value }', '2', ['r2']],
    ['ID', '{ id: $value }', '"7"', ['r2']],
    ['JSON', '{ id: $value }', '7', ['r3']],
    ['JSON', '{ k: $value }', '{"not a name":1}', []],
  ])('a variable of type %s in %s keeps the value %s on every call', async (type, params, value, expectedNames) => {
    for (let call = 0; call < 4; call++) {
      const fields = `runs(filter: { params: ${params} }) { nodes { name } }`;
      const { runs } = await queryCorpus(fields, `($value: ${type})`, `{"value":${value}}`);
      expect(runs.nodes.map(({ name }) => name)).toEqual(expectedNames);
    }
  });

  test('a missing variable is omitted', async () => {
    const { runs } = await queryCorpus('runs(filter: { params: { k: $k } }) { totalCount }', '($k: Int)');
    expect(runs.totalCount).toBe(2);
  });
});

describe('numbers past 2^53', () => {
  test.each([
    ['$keys: [ID!]!', 'deleteDocuments(corpus: "c", keys: $keys)', '{"keys":["0",1.2345678901234568e18]}'],
    [
      '$documents: [DocumentInput!]!',
      'addDocuments(corpus: "c", documents: $documents)',
      '{"documents":{"text":"","labels":[{"names":1.7e18}]}}',
    ],
  ])('a double is rejected as an ID in %s', async (declaration, field, variables) => {
    expect(await post(`mutation (${declaration}) { ${field} { added } }`, variables)).toMatchObject({
      code: 'BAD_USER_INPUT',
      message: expect.stringContaining('past 2^53'),
    });
  });

  test('an integer ID keeps its digits', async () => {
    const { json } = await post(
      `mutation ($key: ID) {
        createCorpus(name: "ids") { name }
        addDocuments(corpus: "ids", documents: [{ key: $key, text: "" }, { key: 9${TWEET_ID}, text: "" }]) {
          corpus { documents { nodes { key } } }
        }
      }`,
      `{"key":${TWEET_ID}}`,
    );
    expect(json.data.addDocuments.corpus.documents.nodes).toEqual([{ key: TWEET_ID }, { key: `9${TWEET_ID}` }]);
  });

  test('a response has the digits of an integer as a string, and a double with its exponent', async () => {
    const fields = 'documents(where: { keys: ["double", "integer"] }) { nodes { metadata } }';
    const { body } = await post(`{ corpus(name: "c") { ${fields} } }`);
    expect(body).toContain(`[{"metadata":{"n":1.7e+18}},{"metadata":{"n":"${TWEET_ID}"}}]`);
  });

  test.each([
    ['1.7e18', 'double'],
    [TWEET_ID, 'integer'],
  ])('%s matches its document in every kind of filter', async (number, key) => {
    const expected = { documents: { nodes: [{ key }] } };
    const selectDocuments = (value) =>
      `documents(where: { metadata: { field: "n", oneOf: [${value}] } }) { nodes { key } }`;
    const variables = `{"n":${number}}`;
    expect(await queryCorpus(selectDocuments(number))).toEqual(expected);
    expect(await queryCorpus(selectDocuments('$n'), '($n: JSON!)', variables)).toEqual(expected);

    const query = `query ($n: JSON!) { corpus(name: "c") { ${selectDocuments('$n')} } }`;
    const search = new URLSearchParams({ query, variables }).toString();
    const { json } = await sendRequest(server, 'GET', `/graphql?${search}`, undefined, JSON_TYPE);
    expect(json).toEqual({ data: { corpus: expected } });

    const where = encodeURIComponent(`{"metadata":{"field":"n","oneOf":[${number}]}}`);
    const { body } = await sendRequest(server, 'GET', `/corpora/c/export?where=${where}`);
    expect(
      body
        .split('\n')
        .slice(1, -2)
        .map((line) => JSON.parse(line).key),
    ).toEqual([key]);
  });

  test.each([
    ['an exponent', '1.7e+18'],
    ['digits, as version 0.1 wrote it', '1700000000000000000'],
  ])('restore reads a double that is written with %s', async (_, number) => {
    const { body } = await sendRequest(server, 'GET', '/corpora/c/export');
    expect(body).toContain('"n":1.7e+18');
    const name = `restored-${number.length}`;
    expect((await sendRequest(server, 'PUT', `/corpora/${name}`, body.replace('1.7e+18', number))).status).toBe(200);
    const { corpus } = await server.graphql(
      `{ corpus(name: "${name}") { documents(where: { keys: ["double", "integer"] }) { nodes { metadata } } } }`,
    );
    expect(corpus.documents.nodes).toEqual([{ metadata: { n: 1.7e18 } }, { metadata: { n: TWEET_ID } }]);
  });
});

describe('JSON depth', () => {
  const createNestedObject = (depth) => `${'{"a":'.repeat(depth)}1${'}'.repeat(depth)}`;
  const addDocument = (depth) =>
    post(
      `mutation ($metadata: JSON) {
        createCorpus(name: "depth-${depth}") { name }
        addDocuments(corpus: "depth-${depth}", documents: { text: "", metadata: $metadata }) { added }
      }`,
      `{"metadata":${createNestedObject(depth)}}`,
    );

  test('64 levels can be stored, exported and restored', async () => {
    expect((await addDocument(64)).json.errors).toBeUndefined();
    const { body } = await sendRequest(server, 'GET', '/corpora/depth-64/export');
    expect(body).toContain(createNestedObject(64));
    expect((await sendRequest(server, 'PUT', '/corpora/depth-64-copy', body)).status).toBe(200);
  });

  test.each([65, 100_000])('%d levels are rejected', async (depth) => {
    expect(await addDocument(depth)).toMatchObject({
      code: 'BAD_USER_INPUT',
      message: expect.stringContaining('at most 64 deep'),
    });
  });
});

test('DateTime is ISO 8601 in UTC', async () => {
  expect((await queryCorpus('createdAt')).createdAt).toMatch(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/);
});

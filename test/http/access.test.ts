import { beforeAll, describe, expect, test } from '@jest/globals';
import { startServer } from '../support/server.ts';
import { useServer } from '../support/use-server.ts';
import { waitUntil, JSON_TYPE, toJsonLines, readLog, sendRequest } from './support.ts';

const LIST_QUERY = '{corpora{totalCount}}';
const EXPORT = toJsonLines([
  {
    format: 'corpuscope',
    version: 1,
    corpus: { name: 'x', createdAt: '2020-01-01T00:00:00Z', defaultLabelScheme: null, nextKey: 0 },
    groupings: [],
  },
  { documentCount: 0 },
]);

const PUBLIC_ROUTES = [
  ['GET', '/'],
  ['GET', '/healthz'],
  ['GET', '/readyz'],
  ['GET', '/graphql'],
  ['GET', '/graphiql/'],
  ['GET', '/graphiql/opening-query'],
];
const READ_ROUTES = [
  ['POST', '/graphql', JSON.stringify({ query: LIST_QUERY })],
  ['GET', `/graphql?query=${LIST_QUERY}`],
  ['GET', `/graphql?${'a&'.repeat(1200)}query=${LIST_QUERY}`],
  ['GET', '/corpora/c/export'],
  ['GET', '/metrics'],
];
const WRITE_ROUTES = [
  ['POST', '/graphql', JSON.stringify({ query: 'mutation { createCorpus(name: "made") { name } }' })],
  [
    'POST',
    '/graphql',
    JSON.stringify({
      query: `query A ${LIST_QUERY} mutation B { createCorpus(name: "b") { name } }`,
      operationName: 'B',
    }),
  ],
  ['POST', '/corpora/c/documents', toJsonLines([{ text: 'two' }])],
  [
    'POST',
    '/corpora/c/groupings',
    toJsonLines([{ groupings: [{ kind: 'run', name: 'r' }] }, { key: 'k', groups: [1] }]),
  ],
  ['PUT', '/corpora/restored', EXPORT],
];

/** Requests each of `routes`, and returns the distinct status codes. */
async function collectStatuses(server, routes, headers = {}) {
  const statuses = new Set();
  for (const [method, path, body] of routes) {
    const accept = routes === PUBLIC_ROUTES ? 'text/html' : '*/*';
    statuses.add((await sendRequest(server, method, path, body, { ...JSON_TYPE, accept, ...headers })).status);
  }
  return [...statuses];
}

async function addCorpus(server) {
  await server.graphql(`
    mutation {
      createCorpus(name: "c") { name }
      addDocuments(corpus: "c", documents: { key: "k", text: "one" }) { added }
    }
  `);
}

describe('with no token', () => {
  const server = useServer({ database: 'embedded' });
  const allRoutes = [...PUBLIC_ROUTES, ...READ_ROUTES, ...WRITE_ROUTES, ['OPTIONS', '/graphql'], ['GET', '/nowhere']];
  beforeAll(() => addCorpus(server));

  test('the server does not start on a non-loopback address', async () => {
    await expect(startServer({ env: { HOST: '0.0.0.0' }, database: 'embedded' })).rejects.toThrow('Set WRITE_TOKEN');
  });

  test('a second process cannot open the data directory', async () => {
    await expect(startServer({ env: server.env })).rejects.toThrow(`in use by the server at ${server.url}`);
  });

  test.each([
    { host: 'example.com' },
    { host: 'localhost.example.com:4000' },
    { host: '127.0.0.1.example.com' },
    { origin: 'https://example.com' },
    { origin: 'http://127.0.0.1:1' },
    { origin: 'null' },
    { 'sec-fetch-site': 'cross-site' },
    { 'sec-fetch-site': 'same-site' },
  ])('every route rejects %j', async (headers) => {
    expect(await collectStatuses(server, allRoutes, headers)).toEqual([403]);
  });

  test('same-origin and non-browser requests are accepted, without CORS headers', async () => {
    const sameOriginHeaders = { origin: server.url, 'sec-fetch-site': 'same-origin' };
    expect(await collectStatuses(server, [...READ_ROUTES, ...WRITE_ROUTES], sameOriginHeaders)).toEqual([200]);
    for (const host of ['localhost:4000', 'LOCALHOST', '[::1]:4000'])
      expect(await collectStatuses(server, READ_ROUTES, { host })).toEqual([200]);
    const { headers } = await sendRequest(server, 'OPTIONS', '/graphql', undefined, sameOriginHeaders);
    expect(Object.keys(headers).filter((name) => name.startsWith('access-control'))).toEqual([]);
  });
});

describe('with tokens', () => {
  const [READ_TOKEN, WRITE_TOKEN, ALLOWED_ORIGIN] = [
    'the-token-that-reads',
    'the-token-that-writes',
    'https://tools.example.com',
  ];
  const server = useServer({ env: { READ_TOKEN, WRITE_TOKEN, CORS_ORIGINS: ALLOWED_ORIGIN, LOG_LEVEL: 'debug' } });
  const createAuthHeader = (token) => ({ authorization: `Bearer ${token}` });
  beforeAll(() => addCorpus(server));

  test('health checks and the explorers need no token, under any host name', async () => {
    expect(await collectStatuses(server, PUBLIC_ROUTES, { host: 'corpuscope.example.com' })).toEqual([302, 200]);
  });

  test.each([
    {},
    createAuthHeader(''),
    createAuthHeader('the-token-that'),
    createAuthHeader(`${WRITE_TOKEN}x`),
    { authorization: WRITE_TOKEN },
  ])('every route with data rejects %j', async (headers) => {
    expect(await collectStatuses(server, [...READ_ROUTES, ...WRITE_ROUTES], headers)).toEqual([401]);
  });

  test('READ_TOKEN reads, and WRITE_TOKEN also writes', async () => {
    expect(await collectStatuses(server, READ_ROUTES, createAuthHeader(READ_TOKEN))).toEqual([200]);
    expect(await collectStatuses(server, WRITE_ROUTES, createAuthHeader(READ_TOKEN))).toEqual([403]);
    expect(await server.graphql('{ corpora { nodes { name documentCount groupings { name } } } }')).toEqual({
      corpora: { nodes: [{ name: 'c', documentCount: 1, groupings: [] }] },
    });
    expect(await collectStatuses(server, [...READ_ROUTES, ...WRITE_ROUTES], createAuthHeader(WRITE_TOKEN))).toEqual([
      200,
    ]);
  });

  test('Sandbox opens with a placeholder instead of a token', async () => {
    const { body } = await sendRequest(server, 'GET', '/graphql', undefined, { accept: 'text/html' });
    const config = JSON.parse(/embeddedSandboxConfig = (.*);/.exec(body)![1]);
    expect(config.initialState.headers).toEqual({ Authorization: 'Bearer PASTE_YOUR_TOKEN' });
    expect(body).not.toContain('the-token-that');
  });

  test('only a listed origin gets CORS headers', async () => {
    const sendPreflight = async (origin) => {
      const preflightHeaders = {
        'access-control-request-method': 'POST',
        'access-control-request-headers': 'authorization',
      };
      return (await sendRequest(server, 'OPTIONS', '/graphql', undefined, { origin, ...preflightHeaders })).headers;
    };
    expect(await sendPreflight(ALLOWED_ORIGIN)).toMatchObject({
      'access-control-allow-origin': ALLOWED_ORIGIN,
      'access-control-allow-headers': 'authorization',
    });
    expect(await sendPreflight('https://example.com')).not.toHaveProperty('access-control-allow-origin');
  });

  test('tokens are not logged', async () => {
    await sendRequest(server, 'GET', `/metrics?token=${READ_TOKEN}`, undefined, { 'x-request-id': 'last' });
    await waitUntil(() => expect(readLog(server).at(-1)).toMatchObject({ id: 'last', status: 401 }));
    expect(server.log).not.toContain('the-token-that');
  });
});

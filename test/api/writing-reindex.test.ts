// The upgrade of a corpus with an older analyzer version. upgrade.test.ts checks the terms that result from it.
import { beforeAll, expect, test } from '@jest/globals';
import { connect } from '../../scripts/schema-engine.ts';
import { generateDocuments, readLog, uploadDocuments, waitUntil } from '../http/support.ts';
import { createCorpusClient } from '../model/client.ts';
import { describeOnPostgres } from '../support/postgres.ts';
import { startServer, type TestServer } from '../support/server.ts';
import { useServer } from '../support/use-server.ts';
import { exportCorpus } from './writing-support.ts';

const server = useServer();
const STARTED = 're-indexing a corpus for a new analyzer version';
const FINISHED = 're-indexing finished';
const TERM_FIELDS = 'term(text: "w0") { documentFrequency }';
const DOCUMENTS = generateDocuments(10, 5);
const EXPECTED_TERM = { term: { documentFrequency: DOCUMENTS.filter(({ text }) => /\bw0\b/.test(text)).length } };

const listMessages = (source: TestServer, name: string) =>
  readLog(source)
    .filter(({ corpus, analyzerVersion }) => corpus === name && analyzerVersion)
    .map(({ msg }) => msg);
const waitForUpgrade = (name: string, ...servers: TestServer[]) =>
  waitUntil(() => expect(servers.flatMap((each) => listMessages(each, name))).toEqual([STARTED, FINISHED]));

/** Sends a later log record, so that all earlier ones have arrived. */
async function expectNoUpgrade(name: string, laterName: string) {
  await createCorpusClient(server, laterName).read(TERM_FIELDS);
  await waitForUpgrade(laterName, server);
  expect(listMessages(server, name)).toEqual([]);
}

beforeAll(async () => {
  for (const name of ['read', 'written', 'node', 'deleted', 'other', 'shared']) {
    await uploadDocuments(server, name, DOCUMENTS);
  }
  await uploadDocuments(server, 'large', generateDocuments(3000, 50));
  await server.stop();
  {
    await using database = await connect(server.env.DATA_DIR, server.env.DATABASE_URL);
    // Without term vectors, only a re-index can give the expected counts.
    await database.pool.query('UPDATE corpus SET analyzer_version = 1; DELETE FROM term_vector');
  }
  server.env.CACHE_DIR += '-empty';
  server.env.COUNT_ENGINE = 'postgres';
  await server.start();
});

test('concurrent queries wait for one upgrade, which changes nothing but the terms', async () => {
  const before = await exportCorpus(server, 'read');
  const results = await Promise.all([1, 2, 3].map(() => createCorpusClient(server, 'read').read(TERM_FIELDS)));
  expect(results).toEqual([EXPECTED_TERM, EXPECTED_TERM, EXPECTED_TERM]);
  await waitForUpgrade('read', server);
  expect(await exportCorpus(server, 'read')).toEqual(before);
});

test('a write upgrades the corpus first', async () => {
  await uploadDocuments(server, 'written', [{ text: 'other' }]);
  await waitForUpgrade('written', server);
  expect(await createCorpusClient(server, 'written').read(`documentCount ${TERM_FIELDS}`)).toEqual({
    documentCount: 11,
    ...EXPECTED_TERM,
  });
});

test('`node` upgrades the corpus for a field in a fragment', async () => {
  const { id } = await createCorpusClient(server, 'node').read('id');
  const query = `{ node(id: "${id}") { ...terms } } fragment terms on Corpus { ${TERM_FIELDS} }`;
  expect(await server.graphql(query)).toEqual({ node: EXPECTED_TERM });
});

test('listing, exporting and deleting a corpus do not upgrade it', async () => {
  const { corpora } = await server.graphql(
    '{ corpora { nodes { name documentCount runs { totalCount } labelSchemes { name } } } }',
  );
  expect(corpora.nodes).toContainEqual({
    name: 'deleted',
    documentCount: 10,
    runs: { totalCount: 0 },
    labelSchemes: [{ name: 'label' }],
  });
  await exportCorpus(server, 'deleted');
  await createCorpusClient(server, 'deleted').write('deleteCorpus', {});
  await expectNoUpgrade('deleted', 'other');
});

test('an upgrade started with READ_TOKEN continues after its query times out', async () => {
  const { env } = server;
  await server.stop();
  server.env = { ...env, READ_TOKEN: 'read-token-0123456789', QUERY_TIMEOUT_MS: '20' };
  try {
    await server.start();
    const client = createCorpusClient(server, 'large');
    expect(await client.readError(TERM_FIELDS)).toMatchObject({ code: 'TIMEOUT' });
    // A query can also time out before it starts the upgrade.
    await waitUntil(async () => {
      await server.request(`{ corpus(name: "large") { ${TERM_FIELDS} } }`);
      expect(listMessages(server, 'large')).toContain(STARTED);
    });
    await waitForUpgrade('large', server);
  } finally {
    await server.stop();
    server.env = env;
    await server.start();
  }
});

describeOnPostgres('two servers', () => {
  test('only one of them upgrades a corpus', async () => {
    await using second = await startServer({ env: { DATABASE_URL: server.env.DATABASE_URL } });
    const results = await Promise.all(
      [server, second].map((each) => createCorpusClient(each, 'shared').read(TERM_FIELDS)),
    );
    expect(results).toEqual([EXPECTED_TERM, EXPECTED_TERM]);
    await waitForUpgrade('shared', server, second);
  });
});

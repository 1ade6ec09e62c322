// pg_restore takes the database back in time while a server is running.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { generateDocuments, sendRequest, uploadDocuments } from '../http/support.ts';
import { createTestDatabase, describeOnPostgres, readReleasedDump } from '../support/postgres.ts';
import { createTemporaryDirectory } from '../support/temporary-directory.ts';

/** Large enough that its term counts are stored in the database. */
const DOCUMENTS = generateDocuments(2100, 100);

/** Runs pg_dump. The result's `restore` runs pg_restore on the same database, with additional options. */
function dumpDatabase({ url }) {
  const directory = createTemporaryDirectory();
  const file = join(directory.path, 'dump');
  execFileSync('pg_dump', ['--format=custom', '--file', file, url]);
  return { ...directory, restore: (...options) => execFileSync('pg_restore', [...options, '--dbname', url, file]) };
}

function setLabel(server, key, label) {
  return server.graphql(
    `mutation { setLabels(corpus: "c", scheme: "label", keys: "${key}", labels: [["${label}"]]) { name } }`,
  );
}

/** Compares the server's labels and counts with `DOCUMENTS`, after the given changes. */
async function expectState(server, labelsByKey, addedDocuments: typeof DOCUMENTS = []) {
  const documents = [...DOCUMENTS, ...addedDocuments].map(({ key, text, labels }) => ({
    key,
    terms: text.split(' '),
    label: labelsByKey[key] ?? labels.label,
  }));
  const { corpus } = await server.graphql(`{ corpus(name: "c") {
    documents(first: 3000) { nodes { key groups { name } } }
    terms(first: 4000) { nodes { text distribution { shares { group { name } count } } } } } }`);
  expect(corpus.documents.nodes).toEqual(documents.map(({ key, label }) => ({ key, groups: [{ name: label }] })));

  const expectedCounts = {};
  for (const { terms, label } of documents) {
    for (const term of new Set(terms))
      expectedCounts[`${term} ${label}`] = (expectedCounts[`${term} ${label}`] ?? 0) + 1;
  }
  const counts = corpus.terms.nodes.flatMap(({ text, distribution }) =>
    distribution.shares.filter(({ count }) => count > 0).map(({ group, count }) => [`${text} ${group.name}`, count]),
  );
  expect(Object.fromEntries(counts)).toEqual(expectedCounts);
}

describeOnPostgres('a running server', () => {
  test('follows a restore, also when another server has reused its revision numbers', async () => {
    await using database = await createTestDatabase();
    const [server, other] = await Promise.all([database.startServer(), database.startServer()]);
    await uploadDocuments(server, 'c', DOCUMENTS);
    using dump = dumpDatabase(database);
    const createDocument = (text) => [{ key: 'added', text, labels: { label: 'c0' }, metadata: { n: 0 } }];
    let lostRevisionId = '';
    const writeLostRevisions = async () => {
      await setLabel(server, 'd0', 'lost');
      await uploadDocuments(server, 'c', createDocument('lostword'));
      lostRevisionId = (await server.graphql('{ corpus(name: "c") { revisionId } }')).corpus.revisionId;
      await expectState(server, { d0: 'lost' }, createDocument('lostword'));
      dump.restore('--clean', '--single-transaction');
    };

    await writeLostRevisions();
    await expectState(server, {});

    await writeLostRevisions();
    await setLabel(other, 'd1', 'kept');
    await uploadDocuments(other, 'c', createDocument('keptword'));
    await setLabel(server, 'd2', 'later');
    const labels = { d1: 'kept', d2: 'later' };
    await expectState(server, labels, createDocument('keptword'));
    await expectState(other, labels, createDocument('keptword'));
    const lostRoute = `/corpora/c/titles?grouping=label&base=${lostRevisionId}`;
    expect((await sendRequest(server, 'POST', lostRoute, '')).message).toMatch(/no longer kept/);

    await server.stop();
    await server.start();
    await expectState(server, labels, createDocument('keptword'));
  });

  test('rejects requests until a restore is complete', async () => {
    await using database = await createTestDatabase();
    const server = await database.startServer();
    await uploadDocuments(server, 'c', DOCUMENTS);
    using dump = dumpDatabase(database);
    await database.query('DROP SCHEMA public CASCADE; CREATE SCHEMA public');
    for (const section of ['pre-data', 'data', 'post-data']) {
      await expect(expectState(server, {})).rejects.toThrow(/UNAVAILABLE.*during a restore/);
      expect(await sendRequest(server, 'POST', '/corpora/c/documents', '{"text":"x"}\n')).toMatchObject({
        status: 503,
      });
      dump.restore(`--section=${section}`);
    }
    await expectState(server, {});
  });
});

describeOnPostgres('an upgraded database', () => {
  test('accepts a backup of version 0.2.0, and is upgraded again', async () => {
    await using database = await createTestDatabase();
    await database.query(readReleasedDump('0.2.0'));
    using dump = dumpDatabase(database);
    const server = await database.startServer();
    const query = '{ corpus(name: "notes") { run(name: "kmeans") { history { nodes { revision operation } } } } }';
    const expected = await server.graphql(query);
    await server.graphql('mutation { mergeGroups(corpus: "notes", grouping: "kmeans", groups: [1], into: 0) { id } }');
    await server.stop();
    dump.restore('--clean', '--single-transaction');
    await server.start();
    expect(await server.graphql(query)).toEqual(expected);
  });
});

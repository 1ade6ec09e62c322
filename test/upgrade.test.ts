// Data stored by each release opens completely in this version.
import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { connect } from '../scripts/schema-engine.ts';
import { sendRequest, uploadDocuments } from './http/support.ts';
import { createCorpusClient } from './model/client.ts';
import { readReleasedDump } from './support/postgres.ts';
import { useServer } from './support/use-server.ts';

const CORPORA = { '0.1.0': ['notes', 'stemmed'], '0.2.0': ['notes', 'stemmed', 'tickets'] };
const SOURCES = [
  ['a database', ''],
  ['an export file', 'restored-'],
];

const server = useServer();

const parseLines = (text) =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
const readFixture = (version, corpus) =>
  readFileSync(new URL(`fixtures/${version}/${corpus}.jsonl`, import.meta.url), 'utf8');

async function getTermCounts(name) {
  const { corpus } = await server.graphql(`{ corpus(name: "${name}") {
    terms(first: 1000, where: {}) { nodes { text documentFrequency occurrences } }
    documents(first: 100) { nodes { tokens } } } }`);
  return { ...corpus, terms: corpus.terms.nodes.toSorted((a, b) => (a.text < b.text ? -1 : 1)) };
}

async function loadRelease(version) {
  await server.stop();
  {
    await using database = await connect(server.env.DATA_DIR, server.env.DATABASE_URL);
    await database.pool.query(`DROP SCHEMA public CASCADE; CREATE SCHEMA public; ${readReleasedDump(version)}`);
  }
  await server.start();
  for (const corpus of CORPORA[version]) {
    const { status, body } = await sendRequest(
      server,
      'PUT',
      `/corpora/restored-${corpus}`,
      readFixture(version, corpus),
    );
    if (status >= 300) throw new Error(body);
  }
}

describe.each(Object.keys(CORPORA))('version %s', (version) => {
  beforeAll(() => loadRelease(version));

  describe.each(SOURCES)('%s', (_, prefix) => {
    test.each<string>(CORPORA[version])(
      'exports everything that the release exported for corpus %s',
      async (corpus) => {
        const [header, ...records] = parseLines(readFixture(version, corpus));
        const { body } = await sendRequest(server, 'GET', `/corpora/${prefix}${corpus}/export`);
        const [actualHeader, ...actualRecords] = parseLines(body);
        expect(actualRecords).toEqual(records);
        expect(actualHeader).toMatchObject({
          corpus: { ...header.corpus, name: prefix + corpus },
          groupings: header.groupings,
        });
      },
    );

    test.each<string>(CORPORA[version])('starts with one version of each grouping of corpus %s', async (name) => {
      const [{ groupings }, ...records] = parseLines(readFixture(version, name));
      const { corpus } = await server.graphql(`{ corpus(name: "${prefix}${name}") { groupings {
        revision history { nodes { revision operation changedDocumentCount changedTitleCount } } } } }`);
      expect(corpus.groupings.map(({ history }) => history.nodes)).toEqual(
        groupings.map(({ kind, source, titles }, index) => [
          {
            revision: corpus.groupings[index].revision,
            operation: kind === 'run' ? 'createRun' : source ? 'deriveLabelScheme' : 'setLabels',
            changedDocumentCount: records.filter(({ groups }) => groups?.[index] != null).length,
            changedTitleCount: titles.length,
          },
        ]),
      );
    });

    test('has the terms of the current analyzer', async () => {
      const { corpus } = await server.graphql(`{ corpus(name: "${prefix}notes") {
      orchard: term(text: "orchard") { documentFrequency }
      izmir: term(text: "izmir") { documentFrequency }
      lemon: term(text: "lemon") { documentFrequency }
      fragment: term(text: "ard") { documentFrequency } } }`);
      expect(corpus).toEqual({
        orchard: { documentFrequency: 2 },
        izmir: { documentFrequency: 2 },
        lemon: { documentFrequency: 1 },
        fragment: null,
      });
    });

    test('has the same term counts as a new import of its texts', async () => {
      const documents = parseLines(readFixture(version, 'notes'))
        .slice(1, -1)
        .map(({ text, groups: [topic] }) => ({ text, labels: topic ? { topic } : {} }));
      await uploadDocuments(server, `${prefix}imported`, documents);
      expect(await getTermCounts(`${prefix}notes`)).toEqual(await getTermCounts(`${prefix}imported`));
    });

    test('has its group sizes and titles', async () => {
      const { corpus } = await server.graphql(`{ corpus(name: "${prefix}notes") {
      tags: labelScheme(name: "tags") { group(name: "farming") { size } }
      topic: labelScheme { group(name: "reading") { size title } }
      run(name: "kmeans") { group(name: "0") { size title } } } }`);
      expect(corpus).toEqual({
        tags: { group: { size: 4 } },
        topic: { group: { size: 2, title: 'Bücher' } },
        run: { group: { size: 5, title: 'Rain and frost' } },
      });
    });

    test('merges an edit against its first revision id, and reverts it', async () => {
      const corpus = createCorpusClient(server, `${prefix}notes`);
      const { revision, revisionId } = await corpus.read('revision revisionId');
      const route = `/corpora/${corpus.name}/titles?grouping=kmeans&base=${revisionId}`;
      const { json } = await sendRequest(server, 'POST', route, '{"group":"0","title":"Edited"}');
      expect(json).toMatchObject({ base: 'merged', changed: 1 });
      expect(
        await corpus.write('revertGrouping', { grouping: 'kmeans', revision }, 'group(name: "0") { title }'),
      ).toEqual({
        group: { title: 'Rain and frost' },
      });
    });

    if (!CORPORA[version].includes('tickets')) return;

    test('has Hangul and Arabic terms of the current analyzer', async () => {
      const { corpus } = await server.graphql(`{ corpus(name: "${prefix}tickets") {
      president: term(text: "대통령") { documentFrequency }
      ahmad: term(text: "احمد") { documentFrequency } } }`);
      expect(corpus).toEqual({ president: { documentFrequency: 1 }, ahmad: { documentFrequency: 2 } });
    });

    test('keeps bucketing its dates in UTC', async () => {
      const document = { key: 'new', text: '', metadata: { opened: '2025-01-01T00:00:00+01:00' } };
      await uploadDocuments(server, `${prefix}tickets`, [document]);
      const { corpus } = await server.graphql(`{ corpus(name: "${prefix}tickets") {
      month: labelScheme(name: "month") { source { timeZone } group(name: "2024-12") { size } }
      effort: labelScheme(name: "effort") { source { timeZone } } } }`);
      expect(corpus).toEqual({
        month: { source: { timeZone: 'UTC' }, group: { size: 1 } },
        effort: { source: { timeZone: null } },
      });
    });
  });
});

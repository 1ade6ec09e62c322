// Data stored by version 0.1.0 opens completely in this version.
import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { connect } from '../scripts/schema-engine.ts';
import { sendRequest, uploadDocuments } from './http/support.ts';
import { readReleasedDump } from './support/postgres.ts';
import { useServer } from './support/use-server.ts';

const server = useServer();

const parseLines = (text) =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
const readFixture = (corpus) => readFileSync(new URL(`fixtures/0.1.0/${corpus}.jsonl`, import.meta.url), 'utf8');

async function getTermCounts(name) {
  const { corpus } = await server.graphql(`{ corpus(name: "${name}") {
    terms(first: 1000, where: {}) { nodes { text documentFrequency occurrences } }
    documents(first: 100) { nodes { tokens } } } }`);
  return { ...corpus, terms: corpus.terms.nodes.toSorted((a, b) => (a.text < b.text ? -1 : 1)) };
}

beforeAll(async () => {
  await server.stop();
  {
    await using database = await connect(server.env.DATA_DIR, server.env.DATABASE_URL);
    await database.pool.query(`DROP SCHEMA public CASCADE; CREATE SCHEMA public; ${readReleasedDump()}`);
  }
  await server.start();
  for (const corpus of ['notes', 'stemmed']) {
    const { status, body } = await sendRequest(server, 'PUT', `/corpora/restored-${corpus}`, readFixture(corpus));
    if (status >= 300) throw new Error(body);
  }
});

describe.each([
  ['a database', ''],
  ['an export file', 'restored-'],
])('%s from version 0.1.0', (_, prefix) => {
  test.each(['notes', 'stemmed'])('exports everything that version 0.1.0 exported for corpus %s', async (corpus) => {
    const [header, ...records] = parseLines(readFixture(corpus));
    const { body } = await sendRequest(server, 'GET', `/corpora/${prefix}${corpus}/export`);
    const [actualHeader, ...actualRecords] = parseLines(body);
    expect(actualRecords).toEqual(records);
    expect(actualHeader).toMatchObject({
      corpus: { ...header.corpus, name: prefix + corpus },
      groupings: header.groupings,
    });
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
    const documents = parseLines(readFixture('notes'))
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
});

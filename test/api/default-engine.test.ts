// Other API tests select a count engine. This one runs the default, which selects one by the size of each count.
import { expect, test } from '@jest/globals';
import { expectTermCounts, listCopyFiles, type Documents } from '../counting/faults/support.ts';
import { generateDocuments, getPrometheusMetric, uploadDocuments } from '../http/support.ts';
import { useServer } from '../support/use-server.ts';

const server = useServer({ env: { COUNT_ENGINE: '' } });

/** The unfiltered counts are cached, so after a write they are updated or recounted, perhaps by the other engine. */
async function expectCachedCounts(documents: Documents) {
  const { corpus } = await server.graphql(`{ corpus(name: "c") {
    terms(by: "label", first: 5000) { nodes { text documentFrequency } }
    documents(where: { containing: ["w74"], inGroups: { grouping: "label", groups: "c2" } }, first: 1000) { nodes { key } }
  } }`);
  const words = Map.groupBy(
    documents.flatMap(({ text }) => [...new Set(text.split(' '))]),
    (word) => word,
  );
  expect(
    Object.fromEntries(corpus.terms.nodes.map(({ text, documentFrequency }) => [text, documentFrequency])),
  ).toEqual(Object.fromEntries(words.entries().map(([word, { length }]) => [word, length])));
  const matching = documents.filter(({ text, labels }) => text.split(' ').includes('w74') && labels.label === 'c2');
  expect(corpus.documents.nodes).toEqual(matching.map(({ key }) => ({ key })));
}

async function checkCountsAndGetEngine(documents: Documents) {
  const getDuckDbCount = () => getPrometheusMetric(server, 'corpuscope_duckdb_counts_total');
  const initialCount = await getDuckDbCount();
  await expectCachedCounts(documents);
  await expectTermCounts(server, 'c', documents);
  return (await getDuckDbCount()) > initialCount ? 'duckdb' : 'postgres';
}

test('counts stay right while a corpus grows past the size for DuckDB, is edited, restarts and shrinks', async () => {
  let documents = generateDocuments(1850, 50);
  await uploadDocuments(server, 'c', documents);
  expect(await checkCountsAndGetEngine(documents)).toBe('postgres');
  expect(listCopyFiles(server)).toEqual([]);

  // This crosses 100,000 postings with few enough documents for an incremental update.
  const added = generateDocuments(30, 300, 1850);
  documents.push(...added);
  await uploadDocuments(server, 'c', added);
  expect(await checkCountsAndGetEngine(documents)).toBe('duckdb');

  await server.stop();
  await server.start();
  documents[2] = { ...documents[2], text: 'w74 new', labels: { label: 'c0' } };
  await uploadDocuments(server, 'c', [documents[2]], '?onDuplicate=replace');
  expect(await checkCountsAndGetEngine(documents)).toBe('duckdb');

  await server.graphql('mutation ($keys: [ID!]!) { deleteDocuments(corpus: "c", keys: $keys) { deleted } }', {
    keys: documents.slice(100).map(({ key }) => key),
  });
  documents = documents.slice(0, 100);
  await checkCountsAndGetEngine(documents);
});

test('many counts of a corpus that is too small for DuckDB move to it once their work adds up', async () => {
  const documents = generateDocuments(1850, 50);
  await uploadDocuments(server, 'sweep', documents);
  for (let run = 2; run < 18; run++) {
    await server.graphql(
      `mutation ($clusters: [ID]!) { createRun(corpus: "sweep", name: "k${run}", clusters: $clusters) { name } }`,
      { clusters: documents.map((_, index) => index % run) },
    );
  }
  await server.stop();
  await server.start();
  const countOnDuckDb = async (fields: string) => {
    const initialCount = await getPrometheusMetric(server, 'corpuscope_duckdb_counts_total');
    await server.graphql(`{ corpus(name: "sweep") { ${fields} } }`);
    return (await getPrometheusMetric(server, 'corpuscope_duckdb_counts_total')) - initialCount;
  };
  expect(await countOnDuckDb('run(name: "k2") { quality }')).toBe(0);
  expect(await countOnDuckDb('leaderboard(rankBy: { metric: QUALITY }) { totalCount }')).toBeGreaterThan(0);
});

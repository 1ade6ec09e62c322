// What background maintenance stores and deletes.
import { expect, test } from '@jest/globals';
import { generateDocuments, uploadDocuments } from '../http/support.ts';
import { startServer } from '../support/server.ts';
import { ORPHAN_ROWS_QUERY, queryDatabase, waitForMaintenance } from './support.ts';

/** Only this engine stores counts in the database. */
const COUNT_ENGINE = 'postgres';
const DOCUMENTS = generateDocuments(2100, 100);

async function getCountsByLabel(server, term, where = {}) {
  const query = `query ($term: String!, $where: DocumentFilter) { corpus(name: "c") {
    terms(filter: { prefix: $term }, by: "label", where: $where, first: 1000) {
      nodes { text distribution { shares { group { name } count } } } } } }`;
  const { corpus } = await server.graphql(query, { term, where });
  const { shares } = corpus.terms.nodes.find(({ text }) => text === term).distribution;
  return Object.fromEntries(shares.map(({ group, count }) => [group.name, count]));
}

test('superseded rows, deleted corpora and stored counts beyond STORED_COUNT_BYTES are deleted', async () => {
  const maxBytes = 40_000;
  await using server = await startServer({ env: { COUNT_ENGINE, STORED_COUNT_BYTES: String(maxBytes) } });
  await uploadDocuments(server, 'c', DOCUMENTS);
  await uploadDocuments(server, 'deleted', DOCUMENTS.slice(0, 1000));
  await uploadDocuments(server, 'c', DOCUMENTS.slice(1, 100), '?onDuplicate=replace');
  await server.graphql('mutation { deleteCorpus(name: "deleted") }');
  const filterCount = 5;
  for (let index = 0; index < filterCount; index++) {
    await getCountsByLabel(server, 'w0', { metadata: { field: 'n', below: 2000 + index } });
  }
  await getCountsByLabel(server, 'w0');

  const query = `
    SELECT (${ORPHAN_ROWS_QUERY}) AS "orphanCount", (SELECT count(*)::int FROM document) AS "documentCount",
      (SELECT relallvisible > 0 FROM pg_class WHERE relname = 'document') AS "isVacuumed",
      count(*)::int AS "storedCount", sum(octet_length(data))::int AS bytes FROM stored_count`;
  await waitForMaintenance(server, query, (row) => {
    expect(row).toMatchObject({ orphanCount: 0, documentCount: DOCUMENTS.length });
    if (!server.env.DATABASE_URL) expect(row.isVacuumed).toBe(true);
    expect(row.storedCount).toBeLessThanOrEqual(filterCount);
    expect(row.bytes).toBeLessThanOrEqual(maxBytes);
  });
});

test('a new process uses the stored counts, also after a small write', async () => {
  await using server = await startServer({ env: { COUNT_ENGINE } });
  await uploadDocuments(server, 'c', DOCUMENTS);
  await getCountsByLabel(server, 'w0');
  await waitForMaintenance(server, 'SELECT count(*)::int FROM stored_count', ({ count }) =>
    expect(count).toBeGreaterThan(0),
  );
  await server.stop();
  // A full recount would now find only the first document.
  await queryDatabase(server, 'DELETE FROM term_vector WHERE position > 0');
  await server.start();
  await server.graphql('mutation { setLabels(corpus: "c", scheme: "label", keys: "d0", labels: [["c1"]]) { name } }');

  const matches = DOCUMENTS.filter(({ text }) => text.split(' ').includes('w0'));
  const matchesByLabel = Map.groupBy(matches, ({ key, labels }) => (key === 'd0' ? 'c1' : labels.label));
  expect(matches.length).toBeGreaterThan(10);
  expect(await getCountsByLabel(server, 'w0')).toEqual(
    Object.fromEntries(Array.from(matchesByLabel, ([label, documents]) => [label, documents.length])),
  );
});

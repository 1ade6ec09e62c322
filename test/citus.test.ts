// TEST_CITUS_URL names the coordinator of a cluster with two or more workers, as a superuser whom all nodes accept.
// The test creates its own database on every node.
import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { buildCodeCountStatement, buildTermCountStatement } from '../src/store/counting/postgres/count-queries.ts';
import type { ReadContext } from '../src/store/read-context.ts';
import { waitForMaintenance, queryDatabase, getInternalErrors, ORPHAN_ROWS_QUERY } from './faults/support.ts';
import { toJsonLines, sendRequest, generateDocuments, getPrometheusMetric, uploadDocuments } from './http/support.ts';
import { runSql, TestServer } from './support/server.ts';

const { TEST_CITUS_URL } = process.env;
const BLOCKS = [0, 1, 2, 3, 4];

(TEST_CITUS_URL ? describe : describe.skip)('on Citus', () => {
  const server = new TestServer();
  const name = `corpuscope_test_${randomUUID().replaceAll('-', '')}`;
  let documents = generateDocuments(18_000, 4).map((document, i) => ({ ...document, cluster: String(i % 4) }));
  let nodes: URL[] = [];
  let workers: { host: string; port: number }[];
  const getDatabaseUrl = (node: URL) => Object.assign(new URL(node), { pathname: name }).href;
  const omitCluster = (document) => ({ ...document, cluster: undefined });

  beforeAll(async () => {
    const coordinator = new URL(TEST_CITUS_URL!);
    const nodeRows = await runSql(
      coordinator.href,
      "SELECT nodename AS host, nodeport AS port, groupid FROM pg_dist_node WHERE noderole = 'primary'",
    );
    workers = nodeRows.filter(({ groupid }) => groupid !== 0);
    nodes = [
      coordinator,
      ...workers.map(({ host, port }) => Object.assign(new URL(coordinator), { host: `${host}:${port}` })),
    ];
    for (const node of nodes) await runSql(node.href, `CREATE DATABASE ${name} TEMPLATE template0 ENCODING 'UTF8'`);

    // The first documents are stored before Citus is installed.
    const DATABASE_URL = getDatabaseUrl(coordinator);
    await server.open({ env: { DATABASE_URL, COUNT_ENGINE: '' } });
    await uploadDocuments(server, 'c', documents.slice(0, 5000).map(omitCluster));
    await server.stop();
    for (const node of nodes) await runSql(getDatabaseUrl(node), 'CREATE EXTENSION citus');
    for (const { host, port, groupid } of nodeRows.toSorted((a, b) => a.groupid - b.groupid))
      await runSql(DATABASE_URL, `SELECT ${groupid === 0 ? 'citus_set_coordinator_host' : 'citus_add_node'}($1, $2)`, [
        host,
        port,
      ]);
    await server.start();

    await uploadDocuments(server, 'c', documents.slice(5000).map(omitCluster));
    const lines = [
      { groupings: [{ kind: 'run', name: 'r' }] },
      ...documents.map(({ cluster }) => ({ groups: [cluster] })),
    ];
    expect((await sendRequest(server, 'POST', '/corpora/c/groupings', toJsonLines(lines))).status).toBe(200);
  }, 300_000);

  afterAll(async () => {
    await server.close();
    for (const node of nodes) await runSql(node.href, `DROP DATABASE IF EXISTS ${name} WITH (FORCE)`);
  });

  /** Compares terms × labels and labels × clusters with a count of the documents in memory. */
  async function expectCounts(where: object, isSelected: (document: (typeof documents)[0]) => boolean) {
    const { corpus } = await server.graphql(
      `query ($where: DocumentFilter) { corpus(name: "c") {
        terms(where: $where, first: 5000) { nodes { text occurrences distribution { shares(first: 5) { group { name } count } } } }
        run(name: "r") { compare(where: $where) { cells { nodes { reference { name } candidate { name } count } } } } } }`,
      { where },
    );
    const expected = {};
    const add = (key) => (expected[key] = (expected[key] ?? 0) + 1);
    for (const { text, labels, cluster } of documents.filter(isSelected)) {
      for (const word of text.split(' ')) add(word);
      for (const word of new Set(text.split(' '))) add(`${word} in ${labels.label}`);
      add(`${cluster} in ${labels.label}`);
    }
    const actual = [
      ...corpus.terms.nodes.flatMap(({ text, occurrences, distribution }) => [
        [text, occurrences],
        ...distribution.shares.map(({ group, count }) => [`${text} in ${group.name}`, count]),
      ]),
      ...corpus.run.compare.cells.nodes.map(({ reference, candidate, count }) => [
        `${candidate.name} in ${reference.name}`,
        count,
      ]),
    ];
    expect(actual.length).toBeGreaterThan(5);
    expect(Object.fromEntries(actual)).toEqual(expected);
  }

  test.each(['document', 'term_vector', 'assignment'])(
    "one corpus's %s rows spread over the workers",
    async (table) => {
      const placements = await queryDatabase(
        server,
        `SELECT DISTINCT nodename, nodeport FROM run_command_on_placements('${table}', 'SELECT count(*) FROM %s') WHERE result::int > 0`,
      );
      expect(placements.length).toBeGreaterThan(1);
    },
  );

  test('the aggregates run on the workers', async () => {
    const [corpus] = await queryDatabase(server, "SELECT id, revision FROM corpus WHERE name = 'c'");
    const context = { corpus, revision: corpus.revision, database: { engine: 'citus' } } as ReadContext;
    const batch = { blocks: BLOCKS, work: 0 };
    const url = Object.assign(new URL(server.env.DATABASE_URL), {
      search: 'options=-c citus.explain_all_tasks=on',
    }).href;
    for (const { text, values } of [
      buildTermCountStatement(context, { grouping: 1, measure: 'documents' }, batch),
      buildTermCountStatement(context, { grouping: 1, measure: 'documents' }, batch, new Map([[1, [0, 1]]])),
      buildCodeCountStatement(context, [1, 2], batch),
    ]) {
      const plan = (await runSql(url, `EXPLAIN ${text}`, values)).map((row) => row['QUERY PLAN']).join('\n');
      const tasks = plan.split(/-> +Task\n/).filter((task) => task.includes(' on assignment_'));
      expect(new Set(tasks.map((task) => /Node: (host=\S+ port=\d+)/.exec(task)![1])).size).toBeGreaterThan(1);
      for (const task of tasks) expect(task).toMatch(/Aggregate[^]*Group Key[^]* on assignment_\d+/);
    }
  });

  test('counts are correct, with filters too', async () => {
    await expectCounts({}, () => true);
    await expectCounts(
      { metadata: { field: 'n', atLeast: 3000 }, notInGroups: { grouping: 'r', groups: '1' } },
      ({ metadata, cluster }) => metadata.n >= 3000 && cluster !== '1',
    );
    await expectCounts({ containing: 'w7' }, ({ text }) => text.split(' ').includes('w7'));
    const words = Array.from({ length: 20 }, (_, index) => `w${index}`);
    await expectCounts({ containingAny: words }, ({ text }) => text.split(' ').some((word) => words.includes(word)));
    expect(await getPrometheusMetric(server, 'corpuscope_duckdb_memory_bytes')).toBe(0);
  });

  test('many runs are compared with each other in one pass', async () => {
    const runs = [2, 3, 4, 5, 6, 7, 8, 9].map((step) => documents.map((_, i) => String(Math.floor(i / step) % 3)));
    const lines = [
      { groupings: runs.map((_, i) => ({ kind: 'run', name: `s${i}`, tags: ['sweep'] })) },
      ...documents.map((_, i) => ({ groups: runs.map((run) => run[i]) })),
    ];
    expect((await sendRequest(server, 'POST', '/corpora/c/groupings', toJsonLines(lines))).status).toBe(200);
    const { corpus } = await server.graphql(
      '{ corpus(name: "c") { similarity(filter: { tags: "sweep" }, score: { metric: PURITY }) { scores } } }',
    );
    const expectPurity = (reference: string[], candidate: string[]) => {
      const clusters = Map.groupBy(reference, (_, i) => candidate[i]).values();
      const majorities = clusters.map((labels) =>
        Math.max(...Array.from(Map.groupBy(labels, String).values(), ({ length }) => length)),
      );
      return expect.closeTo(majorities.reduce((sum, size) => sum + size) / reference.length, 12);
    };
    expect(corpus.similarity.scores).toEqual(runs.map((row) => runs.map((column) => expectPurity(row, column))));
  });

  test('counts follow edits and deletions in several blocks, and not a write that fails', async () => {
    const [relabelled, replaced, deleted] = [1, 2, 3].map((remainder) =>
      documents.filter((_, i) => i % 1000 === remainder),
    );
    for (const document of relabelled) document.labels = { label: 'moved' };
    for (const document of replaced) document.text = 'new words words';
    documents = documents.filter((document) => !deleted.includes(document));
    await uploadDocuments(server, 'c', replaced.map(omitCluster), '?onDuplicate=replace');
    await server.graphql(
      `mutation ($relabelled: [String!], $deleted: [ID!]!) {
        labelDocuments(corpus: "c", scheme: "label", where: { keys: $relabelled }, label: "moved", overwrite: true) { name }
        deleteDocuments(corpus: "c", keys: $deleted) { deleted }
      }`,
      { relabelled: relabelled.map(({ key }) => key), deleted: deleted.map(({ key }) => key) },
    );
    const invalidBody = `${toJsonLines(generateDocuments(6000, 2, 3000))}not JSON`;
    expect((await sendRequest(server, 'POST', '/corpora/c/documents?onDuplicate=replace', invalidBody)).status).toBe(
      400,
    );

    await expectCounts({}, () => true);
    await expectCounts({ metadata: { field: 'n', below: 17_000 } }, ({ metadata }) => metadata.n < 17_000);
    const { body } = await sendRequest(server, 'GET', '/corpora/c/export');
    const exported = body.trimEnd().split('\n').slice(1, -1);
    expect(exported.map((line) => JSON.parse(line).text)).toEqual(documents.map(({ text }) => text));
  });

  test('superseded rows are garbage-collected, and so is a deleted corpus', async () => {
    await waitForMaintenance(server, 'SELECT count(*)::int FROM document', ({ count }) =>
      expect(count).toBe(documents.length),
    );
    await server.graphql('mutation { deleteCorpus(name: "c") }');
    await waitForMaintenance(server, ORPHAN_ROWS_QUERY, ({ count }) => expect(count).toBe(0));
    expect(getInternalErrors(server)).toEqual([]);
  });
});

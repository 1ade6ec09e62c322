import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import pg from 'pg';
import { generateDocuments, uploadDocuments, waitUntil } from '../http/support.ts';
import { checkResponse, IdRegistry, MismatchError } from '../model/check.ts';
import { createCorpusClient, buildDocument, createTestCorpus } from '../model/client.ts';
import { Random } from '../model/random.ts';
import { createQueryView } from '../reference/corpus-view.ts';
import { applyMutation } from '../reference/mutations.ts';
import type { State } from '../reference/state.ts';
import { describeOnPostgres } from '../support/postgres.ts';
import { createDatabase, TestServer } from '../support/server.ts';
import { useServer } from '../support/use-server.ts';
import { EXTENDED_RUN, SEED, STAGED_UPLOAD_SIZE, startStagedUpload } from './support.ts';

type Write = [mutation: string, args: object];

const WRITERS = [0, 1, 2];
const ROUNDS = EXTENDED_RUN ? 8 : 1;
const LABELS = ['x', 'y', 'z'];
const FIRST_KEYS = Array.from({ length: 18 }, (_, index) => `first${index}`);

/** Its result does not depend on the order in which different writers added documents. */
const QUERY = `query ($name: String!) {
  corpus(name: $name) {
    documentCount
    analyzer { minLength }
    labelScheme { groups { nodes { name size } } }
    documents(first: ${FIRST_KEYS.length}) { nodes { key text tokens groups { name } } }
    termCount
    terms(first: 1000) { documentCount nodes { text documentFrequency occurrences chi2Max } }
  }
  again: corpus(name: $name) {
    documents(where: { containing: ["cat"] }) { totalCount }
    term(text: "dog", where: { containing: ["cat"] }) { distribution { shares { group { name } count } } }
    leaderboard(orderBy: { metric: ADJUSTED_MUTUAL_INFORMATION }) { nodes { score coverage run { name documentCount } } }
  }
}`;

/**
 * A writer changes only its own documents and runs, so writes of different writers commute, and a committed state is
 * identified by its number of writes per writer. All writers add the same new terms and labels at about the same time.
 */
function generateWrites(writer: number, random: Random): Write[] {
  const own = FIRST_KEYS.filter((_, index) => index % WRITERS.length === writer);
  const added: string[] = [];
  return Array.from({ length: EXTENDED_RUN ? 15 : 10 }, (_, step): Write => {
    const word = () => random.pick(['cat', 'dog', 'a', `new${step}`, `new${step}x${writer}`]);
    const label = () => random.pick([...LABELS, `late${step >> 2}`]);
    const document = (key) => buildDocument(key, random.drawList(2, 5, word).join(' '), label());
    const keys = [...random.sample(own, 1, 3), ...random.sample(added, 0, 1)];
    if (step % 5 === 4) {
      const covered = [...FIRST_KEYS, ...added];
      const clusters = covered.map(() => random.pick(['0', '1', '-1']));
      return ['createRun', { name: `run${writer}.${step}`, keys: covered, clusters, noise: '-1' }];
    }
    if (step === 8) return ['deleteRun', { name: `run${writer}.4` }];
    if (writer === 0 && step % 5 === 2) return ['updateCorpus', { analyzer: { minLength: 2 - (step % 2) } }];
    if (random.drawBoolean(0.25)) return ['setLabels', { scheme: 'label', keys, labels: keys.map(() => [label()]) }];
    if (added.length > 0 && random.drawBoolean(0.3)) return ['deleteDocuments', { keys: added.splice(0, 2) }];
    added.push(`added${writer}.${step}`);
    return ['addDocuments', { documents: [...keys, added.at(-1)].map(document), onDuplicate: 'REPLACE' }];
  });
}

/** Yields every list of counts between `min` and `max`, elementwise. */
function* enumerateCounts(min: number[], max: number[]): Generator<number[]> {
  if (min.length === 0) return yield [];
  for (let count = min[0]; count <= max[0]; count++)
    for (const rest of enumerateCounts(min.slice(1), max.slice(1))) yield [count, ...rest];
}

function computeState(name: string, writes: Write[]) {
  const state: State = { corpora: [], serials: 0 };
  for (const [mutation, args] of writes) applyMutation(state, mutation, { corpus: name, name, ...args });
  return state;
}

function matchesState(response, state: State) {
  const variables = { name: state.corpora[0].name };
  try {
    checkResponse({ query: QUERY, variables }, response, createQueryView(state, new IdRegistry()), new IdRegistry());
    return true;
  } catch (error) {
    if (error instanceof MismatchError) return false;
    throw error;
  }
}

/** Distributes concurrent writes and reads over `servers`, round-robin. */
async function expectOnlyCommittedStates(servers: TestServer[], seed: number) {
  const random = new Random(seed);
  const documents = FIRST_KEYS.map((key) =>
    buildDocument(key, random.pick(['cat', 'a dog', 'cat dog']), random.pick(LABELS)),
  );
  const { name } = await createTestCorpus(servers[0], documents);
  const scripts = WRITERS.map((writer) => generateWrites(writer, random));
  const [sent, acknowledged] = [WRITERS.map(() => 0), WRITERS.map(() => 0)];
  const responses: { min: number[]; response: object; max: number[] }[] = [];
  let writeCount = 0;

  async function read(server: TestServer) {
    const min = [...acknowledged];
    const response = await server.request(QUERY, { name });
    responses.push({ min, response, max: [...sent] });
  }

  async function write(writer: number) {
    for (const [mutation, args] of scripts[writer]) {
      const index = writeCount++;
      sent[writer]++;
      // This read starts before the write is acknowledged, so every write overlaps at min one read.
      await Promise.all([
        createCorpusClient(servers[index % servers.length], name)
          .write(mutation, args)
          .then(() => acknowledged[writer]++),
        read(servers[(index + 1) % servers.length]),
      ]);
      if (index % 3 === 0) await read(servers[(index + 1) % servers.length]);
    }
  }

  const writing = { isFinished: false };
  const readers = [0, 1, 2].map(async (reader) => {
    while (!writing.isFinished) await read(servers[reader % servers.length]);
  });
  await Promise.all([...readers, Promise.all(WRITERS.map(write)).finally(() => (writing.isFinished = true))]);
  for (const server of servers) await read(server);

  const listWritesUpTo = (counts: number[]): Write[] => [
    ['createCorpus', {}],
    ['addDocuments', { documents }],
    ...scripts.flatMap((script, writer) => script.slice(0, counts[writer])),
  ];
  const states = new Map<string, State>();
  const getState = (counts: number[]) =>
    states.getOrInsertComputed(counts.join(), () => computeState(name, listWritesUpTo(counts)));
  const mismatches = responses.filter(
    ({ min, response, max }) => !enumerateCounts(min, max).some((counts) => matchesState(response, getState(counts))),
  );
  expect(mismatches.slice(0, 1)).toEqual([]);
  expect(responses.filter(({ min, max }) => min.join() !== max.join()).length).toBeGreaterThan(10);
}

async function expectAtomicReindex(writer: TestServer, reader: TestServer) {
  const documents = generateDocuments(3000, 40);
  await uploadDocuments(writer, 'reindexed', documents);
  const listNgrams = (text: string, n: number) =>
    text
      .split(' ')
      .flatMap((_, index, words) => (index + n > words.length ? [] : [words.slice(index, index + n).join(' ')]));
  const getExpected = (maxNgram: number) => {
    const analyze = (text) => [1, 2, 3].slice(0, maxNgram).flatMap((n) => listNgrams(text, n));
    const termCount = new Set(documents.flatMap(({ text }) => analyze(text))).size;
    return { analyzer: { maxNgram }, termCount, document: { tokens: analyze(documents[7].text) } };
  };
  const [before, after] = [getExpected(1), getExpected(3)];
  const read = () =>
    createCorpusClient(reader, 'reindexed').read('analyzer { maxNgram } termCount document(key: "d7") { tokens }');
  expect(await read()).toEqual(before);

  const reindexing = { isFinished: false };
  const responses: any[] = [];
  await Promise.all([
    createCorpusClient(writer, 'reindexed')
      .write('updateCorpus', { analyzer: { maxNgram: 3 } })
      .finally(() => (reindexing.isFinished = true)),
    (async () => {
      while (!reindexing.isFinished) responses.push(await read());
    })(),
  ]);
  responses.push(await read());

  const firstNewIndex = responses.findIndex(({ analyzer }) => analyzer.maxNgram === 3);
  expect(responses).toEqual(responses.map((_, index) => (index < firstNewIndex ? before : after)));
}

/** The write cannot finish before the read, so a read that waited for the writer would never return. */
async function expectReadsDuringWrite(writer: TestServer, reader: TestServer) {
  await uploadDocuments(writer, 'written', generateDocuments(3, 1));
  const { request, response } = await startStagedUpload(writer, 'written');
  const read = () => createCorpusClient(reader, 'written').read('documentCount termCount');
  expect(await read()).toEqual({ documentCount: 3, termCount: 3 });
  request.end();
  await response;
  expect(await read()).toMatchObject({ documentCount: 3 + STAGED_UPLOAD_SIZE });
}

async function expectOneSuccess(servers: TestServer[]) {
  const clients = [0, 1, 2, 3].map((index) => createCorpusClient(servers[index % servers.length], 'contested'));
  const race = async (mutation: string, args: object) =>
    (await Promise.all(clients.map((client) => client.writeError(mutation, args)))).flatMap(({ code }) => code ?? []);
  const conflicts = ['CONFLICT', 'CONFLICT', 'CONFLICT'];
  expect(await race('createCorpus', {})).toEqual(conflicts);
  expect(await race('addDocuments', { documents: [{ key: '0', text: 'given' }] })).toEqual(conflicts);
  expect(await race('createRun', { name: 'run', clusters: [0] })).toEqual(conflicts);
  expect(await race('addDocuments', { documents: [{ text: 'generated' }] })).toEqual([]);
  expect(await clients[1].read('termCount documents { nodes { key } }')).toEqual({
    termCount: 2,
    documents: { nodes: ['0', '1', '2', '3', '4'].map((key) => ({ key })) },
  });
}

/** Six reviewers send a whole sheet of one revision at once. Each has edited a row of their own, and two a shared one. */
async function expectMergedSheets(servers: TestServer[]) {
  const documents = generateDocuments(7, 1).map((document) => ({ ...document, labels: { label: 'old' } }));
  await uploadDocuments(servers[0], 'reviewed', documents);
  const clients = Array.from({ length: 6 }, (_, index) =>
    createCorpusClient(servers[index % servers.length], 'reviewed'),
  );
  const errors = await Promise.all(
    clients.map((client, reviewer) => {
      const labels = documents.map((_, row) => [
        row === reviewer || (row === 6 && reviewer < 2) ? `by${reviewer}` : 'old',
      ]);
      return client.writeError('setLabels', { scheme: 'label', labels, baseRevision: 1 });
    }),
  );
  expect(errors.flatMap(({ code }) => code ?? [])).toEqual(['CONFLICT']);
  const winner = errors[0].code ? 1 : 0;
  const selection =
    'labelScheme { history { nodes { revision } } changes(since: 1) { nodes { document { key } after } } }';
  const expected = {
    history: { nodes: [6, 5, 4, 3, 2, 1].map((revision) => ({ revision })) },
    changes: {
      nodes: [winner, 2, 3, 4, 5, 6].map((row) => ({
        document: { key: `d${row}` },
        after: [`by${row < 6 ? row : winner}`],
      })),
    },
  };
  for (const client of clients.slice(0, 2)) expect((await client.read(selection)).labelScheme).toEqual(expected);

  await clients[0].write('revertGrouping', { grouping: 'label', revision: 1 });
  expect((await clients[1].read(selection)).labelScheme.changes.nodes).toEqual([]);
  await clients[1].write('revertGrouping', { grouping: 'label', revision: 6 });
  expect((await clients[0].read(selection)).labelScheme.changes).toEqual(expected.changes);
}

describe('on one server', () => {
  const server = useServer();

  test('every response reflects a committed state, no older than the last acknowledged write', async () => {
    for (let round = 0; round < ROUNDS; round++) await expectOnlyCommittedStates([server], SEED + round);
  }, 3_600_000);

  test('reads see a re-index atomically', () => expectAtomicReindex(server, server));

  test('reads do not wait for a write', () => expectReadsDuringWrite(server, server));

  test('exactly one of several concurrent writes of a name or key succeeds', () => expectOneSuccess([server]));

  test('concurrent sheets merge, and each is a version', () => expectMergedSheets([server]));
});

describeOnPostgres('on two servers that start and migrate together', () => {
  const servers = [new TestServer(), new TestServer()];
  let database: Awaited<ReturnType<typeof createDatabase>>;

  beforeAll(async () => {
    database = await createDatabase(process.env.TEST_DATABASE_URL!);
    await Promise.all(servers.map((server) => server.open({ env: { DATABASE_URL: database.url } })));
  });

  afterAll(async () => {
    await Promise.all(servers.map((server) => server.close()));
    await database.drop();
  });

  test("each sees the other's writes at once, while both add new words", async () => {
    for (let round = 0; round < ROUNDS; round++) await expectOnlyCommittedStates(servers, SEED + round);
  }, 3_600_000);

  test("one sees the other's re-index atomically", () => expectAtomicReindex(servers[0], servers[1]));

  test("reads do not wait for the other's write", () => expectReadsDuringWrite(servers[0], servers[1]));

  test('reads do not wait for a re-index', async () => {
    await uploadDocuments(servers[0], 'blocked', [{ text: 'red fox' }]);
    const clients = servers.map((server) => createCorpusClient(server, 'blocked'));
    const blocker = new pg.Client(database.url);
    await blocker.connect();
    await blocker.query('BEGIN; LOCK TABLE term_vector IN SHARE MODE');
    const reindexed = clients[0].write('updateCorpus', { analyzer: { maxNgram: 2 } });
    const blockedQuery = "SELECT FROM pg_locks WHERE relation = 'term_vector'::regclass AND NOT granted";
    await waitUntil(async () => expect((await blocker.query(blockedQuery)).rowCount).toBeGreaterThan(0));
    for (const client of clients) expect(await client.read('termCount')).toEqual({ termCount: 2 });
    await blocker.end();
    await reindexed;
    expect(await clients[1].read('termCount')).toEqual({ termCount: 3 });
  });

  test('exactly one of several concurrent writes of a name or key succeeds', () => expectOneSuccess(servers));

  test("concurrent sheets merge, and each server reverts the other's versions", () => expectMergedSheets(servers));
});

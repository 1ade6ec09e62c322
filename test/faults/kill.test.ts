// The process is killed while clients write. Each corpus must then reflect its last acknowledged write, or the next.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { randomInt, randomLcg } from 'd3-random';
import { waitUntil, toJsonLines, sendRequest, generateDocuments, uploadDocuments } from '../http/support.ts';
import { createCorpusClient } from '../model/client.ts';
import { BIN, startServer } from '../support/server.ts';
import { createTemporaryDirectory } from '../support/temporary-directory.ts';
import { useServer } from '../support/use-server.ts';
import {
  waitForMaintenance,
  EXTENDED_RUN,
  getInternalErrors,
  SEED,
  ORPHAN_ROWS_QUERY,
  queryDatabase,
  startStagedUpload,
} from './support.ts';

const KILL_COUNT = EXTENDED_RUN ? 50 : 3;
const pickInteger = (limit: number, source) => randomInt.source(source)(limit)();
const server = useServer();

/** Null if the corpus does not exist. */
type State = { key: string; text: string; groups: Record<string, string> }[] | null;

/** Returns a random write, and the state after it. */
function generateWrite(corpus: string, state: State, step: number, random): [() => Promise<unknown>, State] {
  if (state && state.length > 6000) return [() => server.graphql(`mutation { deleteCorpus(name: "${corpus}") }`), null];
  const kind = state ? pickInteger(5, random) : 0;
  const old = state ?? [];
  if (kind <= 1) {
    // Over 2,000 documents take several statements. Some replace older ones, with a word that is new.
    const documents = generateDocuments(1 + pickInteger(2600, random), 8, Math.floor(old.length * 0.9)).map(
      (document) => ({
        ...document,
        text: `${document.text} step${step}`,
      }),
    );
    const next = new Map(old.map((document) => [document.key, document]));
    for (const { key, text, labels } of documents)
      next.set(key, { key, text, groups: { ...next.get(key)?.groups, ...labels } });
    return [() => uploadDocuments(server, corpus, documents, '?onDuplicate=replace'), [...next.values()]];
  }
  const grouping = kind === 4 ? `run${step}` : 'label';
  const stride = kind === 4 ? 1 : 1 + pickInteger(500, random);
  const getGroup = (i) => `g${(i + step) % 7}`;
  const edits = old.flatMap(({ key }, i) => (i % stride === 0 ? [[key, getGroup(i)]] : []));
  const call =
    kind === 4
      ? `($keys: [ID!], $groups: [ID]!) { createRun(name: "${grouping}", clusters: $groups`
      : `($keys: [ID!], $groups: [[ID!]!]!) { setLabels(scheme: "label", labels: $groups`;
  const variables = { keys: edits.map(([key]) => key), groups: edits.map(([, name]) => (kind === 4 ? name : [name])) };
  return [
    () => server.graphql(`mutation ${call}, corpus: "${corpus}", keys: $keys) { name } }`, variables),
    old.map((each, i) => (i % stride === 0 ? { ...each, groups: { ...each.groups, [grouping]: getGroup(i) } } : each)),
  ];
}

async function readState(corpus: string): Promise<State> {
  const { status, body } = await sendRequest(server, 'GET', `/corpora/${corpus}/export`);
  if (status === 404) return null;
  const [{ groupings }, ...lines] = body
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  return lines.slice(0, -1).map(({ key, text, groups }) => ({
    key,
    text,
    groups: Object.fromEntries(groups.flatMap((name, i) => (name === null ? [] : [[groupings[i].name, name]]))),
  }));
}

/** An export reads neither term vectors nor the sizes of groups. */
async function expectCounts(corpus: string, state: NonNullable<State>) {
  const { terms, labelScheme } = (
    await server.graphql(`{ corpus(name: "${corpus}") {
      terms(first: 100000) { nodes { text documentFrequency } }
      labelScheme { groups { nodes { name size } } } } }`)
  ).corpus;
  const countItems = (items: string[]) =>
    new Map(Array.from(Map.groupBy(items, String), ([key, all]) => [key, all.length]));
  expect(new Map(terms.nodes.map(({ text, documentFrequency }) => [text, documentFrequency]))).toEqual(
    countItems(state.flatMap(({ text }) => [...new Set(text.split(' '))])),
  );
  expect(new Map(labelScheme.groups.nodes.map(({ name, size }) => [name, size]))).toEqual(
    countItems(state.map(({ groups }) => groups.label)),
  );
}

/** The history must have a version for each of `states` that changed the labels, and no other. */
async function expectHistory(corpus: string, states: NonNullable<State>[]) {
  const listChanges = (from: State, to: NonNullable<State>) =>
    to
      .map(({ key, groups }, index) => ({
        document: { key },
        before: from?.[index] ? [from[index].groups.label] : [],
        after: [groups.label],
      }))
      .filter(({ before, after }) => before[0] !== after[0]);
  // Every write to a corpus adds 1 to its revision, which starts at 1.
  const since = Math.ceil(states.length / 2);
  const { labelScheme } = await createCorpusClient(server, corpus).read(`labelScheme {
    history(first: 10000) { nodes { revision changedDocumentCount } }
    changes(since: ${since}, first: 10000) { nodes { document { key } before after } } }`);
  expect(labelScheme.history.nodes.toReversed()).toEqual(
    states
      .map((state, index) => ({
        revision: index + 1,
        changedDocumentCount: listChanges(states[index - 1], state).length,
      }))
      .filter(({ changedDocumentCount }) => changedDocumentCount > 0),
  );
  expect(labelScheme.changes.nodes).toEqual(listChanges(states[since - 1], states.at(-1)!));
}

test(
  `after each of ${KILL_COUNT} kills, every acknowledged write is stored with its version, and no write is partial`,
  async () => {
    const delayRandom = randomLcg(SEED);
    const clients = ['a', 'b'].map((corpus, i) => ({
      corpus,
      random: randomLcg(SEED + 1 + i),
      acknowledged: null as State,
      attempted: null as State,
      /** The state at each revision of the corpus. */
      states: [] as NonNullable<State>[],
    }));
    const acknowledge = (client: (typeof clients)[number], state: State) => {
      if (state !== client.acknowledged) client.states = state ? [...client.states, state] : [];
      client.acknowledged = state;
    };
    let step = 0;
    for (let kill = 0; kill < KILL_COUNT; kill++) {
      let isKilled = false;
      const { promise: firstWrite, resolve: onWrite } = Promise.withResolvers<void>();
      const writing = Promise.all(
        clients.map(async (client) => {
          while (!isKilled) {
            const [write, next] = generateWrite(client.corpus, client.acknowledged, step++, client.random);
            client.attempted = next;
            try {
              await write();
            } catch (error) {
              if (isKilled) return;
              throw error;
            }
            acknowledge(client, next);
            onWrite();
          }
        }),
      );
      await Promise.race([writing, firstWrite.then(() => sleep(pickInteger(EXTENDED_RUN ? 1500 : 400, delayRandom)))]);
      isKilled = true;
      await server.stop('SIGKILL');
      await writing;
      await server.start();

      for (const client of clients) {
        const actual = await readState(client.corpus);
        if (toJsonLines([actual]) !== toJsonLines([client.attempted])) expect(actual).toEqual(client.acknowledged);
        if (actual) await expectCounts(client.corpus, actual);
        // A write that changes nothing cannot be recognised by its state.
        const revision = (await createCorpusClient(server, client.corpus).read('revision'))?.revision ?? 0;
        if (revision !== client.states.length) acknowledge(client, client.attempted);
        expect(actual).toEqual(client.acknowledged);
        if (actual) await expectHistory(client.corpus, client.states);
      }
    }
    expect(getInternalErrors(server)).toEqual([]);
  },
  KILL_COUNT * 40_000,
);

test('maintenance rolls back the rows that killed writers had staged', async () => {
  await using killed = await startServer();
  await uploadDocuments(killed, 'existing', generateDocuments(3, 3));
  for (const corpus of ['existing', 'new']) await startStagedUpload(killed, corpus);
  await killed.stop('SIGKILL');
  expect((await queryDatabase(killed, ORPHAN_ROWS_QUERY))[0].count).toBeGreaterThan(2);

  await killed.start();
  await waitForMaintenance(killed, ORPHAN_ROWS_QUERY, ({ count }) => expect(count).toBe(0));
});

(EXTENDED_RUN ? test.each([0, 500, 1500, 3000]) : test.skip.each([0]))(
  'a first start that is killed %i ms into creating its database does not prevent the next start',
  async (ms) => {
    using directory = createTemporaryDirectory();
    const DATA_DIR = directory.path;
    using cleanup = new DisposableStack();
    const child = spawn(process.execPath, [BIN, 'serve'], { cwd: DATA_DIR, env: { DATA_DIR, PORT: '0' } });
    cleanup.defer(() => void child.kill('SIGKILL'));
    await waitUntil(() => expect(existsSync(join(DATA_DIR, 'database.new/base'))).toBe(true));
    await sleep(ms);
    child.kill('SIGKILL');
    await once(child, 'close');

    await using next = await startServer({ env: { DATA_DIR } });
    expect(await uploadDocuments(next, 'c', generateDocuments(3, 3))).toMatchObject({ documentCount: 3 });
  },
);

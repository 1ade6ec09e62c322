import { expect, test } from '@jest/globals';
import { EXTENDED_RUN } from '../faults/support.ts';
import { createTestCorpus } from '../model/client.ts';
import { MODEL_SEEDS, ModelHarness, SERVER_OPTIONS } from '../model/harness.ts';
import { isPadding } from '../model/inputs.ts';
import { drawDocument } from '../model/mutation-inputs.ts';
import { Random } from '../model/random.ts';
import { useServer } from '../support/use-server.ts';

const BLOCK_SIZE = 4096;
const server = useServer(SERVER_OPTIONS);

async function restartServer(signal: NodeJS.Signals) {
  await server.stop(signal);
  await server.start();
}

test.each(MODEL_SEEDS)(
  'the server matches the model across block boundaries, an emptied block and a restart, with seed %d',
  async (seed) => {
    const harness = new ModelHarness(server, seed);
    // The second block contains only padding, and the next documents to be added cross into the fourth.
    const hasContent = (position) => (position + 6) % BLOCK_SIZE < 12 && Math.floor(position / BLOCK_SIZE) !== 1;
    for (let round = 0; round < (EXTENDED_RUN ? 3 : 1); round++) {
      await harness.reset();
      await harness.populate(
        Array.from({ length: 3 * BLOCK_SIZE - 2 }, (_, position) =>
          hasContent(position) ? drawDocument(harness.inputs, `d${position}`) : { key: `padding${position}`, text: '' },
        ),
      );
      await harness.runSteps(EXTENDED_RUN ? 15 : 3);

      const keys = harness.state.corpora[0].documents.filter(isPadding).map(({ key }) => key);
      expect(await harness.runMutation('deleteDocuments', { keys })).toBe(true);
      await harness.checkQueries();
      await restartServer(harness.random.pick(['SIGTERM', 'SIGKILL']));
      await harness.runSteps(EXTENDED_RUN ? undefined : 4);
    }
  },
  3_600_000,
);

// The model is too slow for this many texts, so this test recomputes only the cell counts.
test('persisted count tables stay correct after writes and a restart', async () => {
  const random = new Random(1);
  const stored = new Map<string, { words: string[]; label?: string; cluster?: string }>();
  const corpus = await createTestCorpus(server);
  const sampleKeys = (count: number) => random.sample([...stored.keys()], count);

  async function upsertDocuments(keys: string[], prefix = 'w') {
    const documents = keys.map((key) => {
      const words = random.drawList(20, 40, () => prefix + random.drawInteger(0, random.pick([9, 199])));
      const label = random.pick(['a', 'b', 'c']);
      stored.set(key, { ...stored.get(key), words, label });
      return { key, text: words.join(' '), labels: [{ names: [label] }] };
    });
    await corpus.write('addDocuments', { documents, onDuplicate: 'REPLACE' });
  }

  async function deleteDocuments(keys: string[]) {
    for (const key of keys) stored.delete(key);
    await corpus.write('deleteDocuments', { keys });
  }

  async function setLabel(keys: string[], label?: string) {
    for (const key of keys) stored.get(key)!.label = label;
    await corpus.write('setLabels', { scheme: 'label', keys, labels: keys.map(() => (label ? [label] : [])) });
  }

  async function expectCorrectCounts() {
    const expected = {};
    const increment = (cell: string) => (expected[cell] = (expected[cell] ?? 0) + 1);
    for (const { words, label, cluster } of stored.values()) {
      if (label && cluster) increment(`${label} × ${cluster}`);
      if (label) for (const word of new Set(words)) increment(`${word} in ${label}`);
      if (cluster) for (const word of words) increment(`${word} in the run`);
    }
    const { byLabel, byRun, run } = await corpus.read(`
      byLabel: terms(first: 1000) { nodes { text distribution { shares { group { name } count } } } }
      byRun: terms(by: "run", first: 1000, orderBy: { metric: OCCURRENCES }) { nodes { text occurrences } }
      run(name: "run") { compare { cells { nodes { reference { name } candidate { name } count } } } }`);
    const cells = [
      ...run.compare.cells.nodes.map((cell) => [`${cell.reference.name} × ${cell.candidate.name}`, cell.count]),
      ...byLabel.nodes.flatMap(({ text, distribution }) =>
        distribution.shares.map((share) => [`${text} in ${share.group.name}`, share.count]),
      ),
      ...byRun.nodes.map(({ text, occurrences }) => [`${text} in the run`, occurrences]),
    ];
    expect(Object.fromEntries(cells)).toEqual(expected);
  }

  /** In a large corpus, `divergence` counts only its two groups, which is a separate code path. */
  async function expectCorrectProbabilities() {
    const createProbabilityMatcher = (name: string) => {
      const tokens = [...stored.values()].flatMap(({ words, label }) => (label === name ? words : []));
      return (text: string) => expect.closeTo(tokens.filter((word) => word === text).length / tokens.length, 12);
    };
    const [matchInA, matchInD] = ['a', 'd'].map(createProbabilityMatcher);
    const { labelScheme } = await corpus.read(`labelScheme { group(name: "a") {
      divergence(to: "d", smoothing: 0) { contributions(first: 5) { text probability otherProbability } } } }`);
    const { contributions } = labelScheme.group.divergence;
    expect(contributions).toHaveLength(5);
    expect(contributions).toEqual(
      contributions.map(({ text }) => ({ text, probability: matchInA(text), otherProbability: matchInD(text) })),
    );
  }

  const keys = Array.from({ length: 3 * BLOCK_SIZE }, (_, position) => `d${position}`);
  await upsertDocuments(keys);
  const clusters = [...stored.values()].map(
    (document) => (document.cluster = random.pick(['0', '1', '-1', undefined])) ?? null,
  );
  await corpus.write('createRun', { name: 'run', clusters });
  for (const applyWrite of [
    () => deleteDocuments(sampleKeys(50)),
    () => upsertDocuments([...sampleKeys(30), 'new'], 'fresh'),
    () => setLabel(sampleKeys(40), 'd').then(expectCorrectProbabilities),
    () =>
      setLabel(sampleKeys(40))
        .then(() => restartServer('SIGTERM'))
        .then(expectCorrectProbabilities),
    () => deleteDocuments(keys.slice(BLOCK_SIZE, 2 * BLOCK_SIZE).filter((key) => stored.has(key))),
    () => setLabel([...stored.keys()].slice(10), 'a'),
  ]) {
    await applyWrite();
    await expectCorrectCounts();
  }
});

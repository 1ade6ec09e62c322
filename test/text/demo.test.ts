import { expect, test } from '@jest/globals';
import { loadDemo } from '../../src/cli/demo.ts';
import { useServer } from '../support/use-server.ts';

const server = useServer({ args: ['--demo'] });

const CORPORA_QUERY = `{
  corpora { nodes { id name description documentCount labelScheme { name groupCount } runs { nodes { name groupCount } } } }
}`;
const listCorpora = async () => (await server.graphql(CORPORA_QUERY)).corpora.nodes;

test('the k-means runs agree with the eras, and the random run does not', async () => {
  const { corpus } = await server.graphql(
    '{ corpus(name: "sotu") { leaderboard { nodes { score run { algorithm } } } } }',
  );
  const scores = Object.groupBy(corpus.leaderboard.nodes, ({ run }) => run.algorithm);

  expect(scores.kmeans.filter(({ score }) => score > 0.2)).toHaveLength(6);
  expect(scores.random[0].score).toBeCloseTo(0);
});

test('no fragment of a contraction is listed once English stop words are excluded', async () => {
  const { corpus } = await server.graphql(`{
    corpus(name: "sotu") {
      all: terms(filter: { texts: ["s", "t", "ve", "ll", "re", "don", "a", "tonight"] }) { totalCount }
      filtered: terms(
        filter: { texts: ["s", "t", "ve", "ll", "re", "don", "a", "tonight"], excludeStopWordLanguages: ["en"] }
      ) { nodes { text } }
    }
  }`);
  expect(corpus).toEqual({ all: { totalCount: 8 }, filtered: { nodes: [{ text: 'tonight' }] } });
});

test('every passage has its year as numeric metadata', async () => {
  const { corpus } = await server.graphql(`{
    corpus(name: "sotu") {
      documentCount
      documents(where: { metadata: [{ field: "year", atLeast: 1790 }] }) { totalCount }
    }
  }`);
  expect(corpus.documents.totalCount).toBe(corpus.documentCount);
});

test('the Chinese corpus states its provenance', async () => {
  expect((await listCorpora()).find(({ name }) => name === 'zh-demo')).toMatchObject({
    description: expect.stringContaining('model-written and model-labelled'),
    labelScheme: { name: 'topic', groupCount: 5 },
  });
});

test('loading is idempotent, and completes an interrupted load', async () => {
  const initialCorpora = await listCorpora();
  await loadDemo(server.url, undefined);
  expect(await listCorpora()).toEqual(initialCorpora);

  const { runs } = initialCorpora.find(({ name }) => name === 'sotu');
  for (const { name } of runs.nodes) await server.graphql(`mutation { deleteRun(corpus: "sotu", name: "${name}") }`);
  await server.graphql('mutation { deleteCorpus(name: "zh-demo") }');
  await loadDemo(server.url, undefined);
  expect(await listCorpora()).toEqual(initialCorpora.map((corpus) => ({ ...corpus, id: expect.any(String) })));
});

test("a user's corpus of the same name is not modified", async () => {
  await server.graphql(`mutation {
    deleteCorpus(name: "sotu")
    createCorpus(name: "sotu") { id }
    addDocuments(corpus: "sotu", documents: [{ text: "mine" }]) { added }
  }`);
  await loadDemo(server.url, undefined);
  expect((await listCorpora()).find(({ name }) => name === 'sotu')).toMatchObject({
    documentCount: 1,
    runs: { nodes: [] },
  });
});

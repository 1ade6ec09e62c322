import { setTimeout as sleep } from 'node:timers/promises';
import { type Corpus, writeCorpus } from '../support/corpus.ts';
import { sendJson } from '../support/http.ts';
import { createRange } from '../support/measure.ts';
import { generateRuns } from '../support/runs.ts';
import { importCorpus, queryCorpus, type Server, storeGroupings } from '../support/server.ts';
import {
  createRandom,
  type Document,
  generateZipfianDocuments,
  HEADLINES,
  POSTS,
  scaleShape,
  type Shape,
} from '../support/synthetic.ts';

/** Stores its data, and returns a function that sends the request and resolves to "result" or an error code. */
export type HeavyCase = (server: Server, scale: number) => Promise<() => Promise<string>>;

const NAME = 'heavy';
const SHORT: Shape = { ...HEADLINES, documentCount: 100_000 };
const INTERVAL = 'confidenceInterval(bootstrap: { resamples: 10000 }) { low high }';
const REVIEW = `likelihoodGain coherence nearestGroups { similarity } representativeDocuments(first: 1) { snippet }
  terms(first: 5) { nodes { term { text } } }`;

const VOCABULARY_STATISTICS = `labelScheme {
  likelihoodGain predictions(subset: MISMATCHED) { totalCount }
  groups(first: 3) { nodes {
    nearestGroups { similarity }
    divergence(to: "topic-0") { kl contributions { text } }
    terms(first: 1, representation: UNDER) { nodes { qValue term { related { npmi } } } }
  } }
}`;

export const HEAVY_CASES: Record<string, HeavyCase> = {
  async 'A sample of every group of 2,000 runs, with its groups'(server, scale) {
    await storeRuns(server, await storeCorpus(server, { ...HEADLINES, documentCount: 5000 }, scale), 2000, 20);
    return () => sendCorpusQuery(server, 'groupings { groups { nodes { sample(size: 20) { key groups { name } } } } }');
  },
  async 'The tokens of 57,000 posts with bigrams'(server, scale) {
    await createCorpus(server, NAME, 2);
    await storeCorpus(server, { ...POSTS, documentCount: 57_000 }, scale);
    return () => sendCorpusQuery(server, 'documents(first: 100000) { nodes { tokens } }');
  },
  async 'Embeddings as the metadata of the documents of 2,000 terms'(server, scale) {
    const random = createRandom(0);
    await storeCorpus(server, { ...POSTS, documentCount: 5000 }, scale, () => ({
      metadata: { embedding: createRange(768).map(random) },
    }));
    return () => sendCorpusQuery(server, 'terms(first: 2000) { nodes { documents { nodes { metadata } } } }');
  },
  async '200 aliases of `terms` with different filters, on 3 million terms'(server, scale) {
    await createCorpus(server, NAME, 2);
    const { keys } = await storeCorpus(server, { ...POSTS, documentCount: 22_000 }, scale);
    const aliases = keys
      .slice(0, 200)
      .map(
        (key) =>
          `${key}: terms(first: 5, by: "topic", where: { keys: ["${key}", "${keys.at(-1)}"] }) { nodes { text } }`,
      );
    return () => sendCorpusQuery(server, aliases.join('\n'));
  },
  async '`terms` with 200 labels a document'(server, scale) {
    await storeCorpus(server, POSTS, scale, createTagger(200));
    return () => sendCorpusQuery(server, 'terms { nodes { text } }');
  },
  async 'A sample of each of 2,000 tags'(server, scale) {
    await storeCorpus(server, SHORT, scale, createTagger(5));
    return () => sendCorpusQuery(server, 'labelScheme { groups(first: 2000) { nodes { sample(size: 1) { key } } } }');
  },
  async 'A filter of 50,000 keys on each of 10,000 clusters'(server, scale) {
    const corpus = await storeCorpus(server, SHORT, scale);
    const [run] = await storeRuns(server, corpus, 1, 10_000);
    const fields = `run(name: "${run}") { groups(first: 10000) { nodes { distribution(where: { keys: $list }) { documentCount } } } }`;
    return () => sendCorpusQuery(server, fields, { type: 'String', values: corpus.keys.slice(0, 50_000) });
  },
  async '`containing` 5,000 terms on 20 books'(server, scale) {
    const words = createRange(Math.ceil(100_000 * scale)).map((index) => `w${index}`);
    await storeCorpus(server, { ...POSTS, documentCount: 20 }, 1, () => ({ text: words.join(' ') }));
    return () =>
      sendCorpusQuery(server, 'documents(where: { containing: $list }) { totalCount }', {
        type: 'String',
        values: words.slice(-5000),
      });
  },
  async 'A leaderboard of 40 runs with confidence intervals'(server, scale) {
    await storeRuns(server, await storeCorpus(server, SHORT, scale), 40, 100);
    return () => sendCorpusQuery(server, `leaderboard(first: 40) { nodes { comparison { ${INTERVAL} } } }`);
  },
  async 'An interval queued behind those of a client that disconnects'(server, scale) {
    const [run] = await storeRuns(server, await storeCorpus(server, SHORT, scale), 3, 400);
    return async () => {
      const body = JSON.stringify({
        query: `{ corpus(name: "${NAME}") { leaderboard { nodes { comparison { ${INTERVAL} } } } } }`,
      });
      const headers = { 'content-type': 'application/json' };
      fetch(`${server.url}/graphql`, { method: 'POST', headers, body, signal: AbortSignal.timeout(3000) }).catch(
        () => {},
      );
      await sleep(2000);
      return sendCorpusQuery(
        server,
        `run(name: "${run}") { compare { confidenceInterval(bootstrap: { resamples: 100 }) { low } } }`,
      );
    };
  },
  async 'Importing 40 corpora of one 8 MB document'(server, scale) {
    const corpus = await writeCorpus([createLargeDocument(scale)]);
    return async () => {
      for (const index of createRange(40)) await importCorpus(server, `${NAME}-${index}`, corpus);
      return 'result';
    };
  },
  async 'Importing and tokenizing one 8 MB document with trigrams'(server, scale) {
    await createCorpus(server, NAME, 3);
    const corpus = await writeCorpus([createLargeDocument(scale)]);
    return async () => {
      await importCorpus(server, NAME, corpus);
      return sendCorpusQuery(server, 'documents { nodes { tokens } }');
    };
  },
  async 'Deleting one document from a corpus with 2,000 runs'(server, scale) {
    await storeRuns(server, await storeCorpus(server, { ...HEADLINES, documentCount: 5000 }, scale), 2000, 20);
    return () => getOutcome(server, `mutation { deleteDocuments(corpus: "${NAME}", keys: ["d1"]) { deleted } }`);
  },
  async 'A review of each of 10,000 clusters'(server, scale) {
    const [run] = await storeRuns(server, await storeCorpus(server, SHORT, scale), 1, 10_000);
    return () => sendCorpusQuery(server, `run(name: "${run}") { groups(first: 10000) { nodes { ${REVIEW} } } }`);
  },
  async 'Every statistic that reads all of 3 million terms, and a second page'(server, scale) {
    await createCorpus(server, NAME, 2);
    await storeCorpus(server, { ...POSTS, documentCount: 22_000 }, scale);
    const getPage = (after: string): string =>
      `terms(first: 5000, orderBy: { metric: ENTROPY }, after: ${after}) { nodes { text } pageInfo { endCursor } }`;
    return async () => {
      const { terms } = await queryCorpus<{ terms: { pageInfo: { endCursor: string } } }>(
        server,
        NAME,
        getPage('null'),
      );
      return sendCorpusQuery(server, `${getPage(JSON.stringify(terms.pageInfo.endCursor))} ${VOCABULARY_STATISTICS}`);
    };
  },
  async 'Eight concurrent responses of 1.8 million values'(server, scale) {
    await storeCorpus(server, SHORT, scale);
    const fields = 'documents(first: 100000) { nodes { id key text metadata tokens groups { name size isNoise } } }';
    return async () => {
      const outcomes = await Promise.all(createRange(8).map(() => sendCorpusQuery(server, fields)));
      return outcomes.find((outcome) => outcome !== 'result') ?? 'result';
    };
  },
  async 'A leaderboard of 200 runs by coherence'(server, scale) {
    await storeRuns(server, await storeCorpus(server, POSTS, scale), 200, 100);
    return () => sendCorpusQuery(server, 'leaderboard(rankBy: { metric: COHERENCE }) { nodes { score } }');
  },
};

async function createCorpus(server: Server, name: string, maxNgram: number): Promise<void> {
  await server.graphql(`mutation { createCorpus(name: "${name}", analyzer: { maxNgram: ${maxNgram} }) { id } }`);
}

async function storeCorpus(
  server: Server,
  shape: Shape,
  scale: number,
  getOverrides: () => Partial<Document> = () => ({}),
): Promise<Corpus> {
  const corpus = await writeCorpus(
    generateZipfianDocuments(scaleShape(shape, scale)).map((document) => ({ ...document, ...getOverrides() })),
  );
  await importCorpus(server, NAME, corpus);
  return corpus;
}

/** Returns the names of the runs. */
async function storeRuns(
  server: Server,
  { labels }: Corpus,
  runCount: number,
  clusterCount: number,
): Promise<string[]> {
  const runs = generateRuns(labels, runCount, clusterCount);
  await storeGroupings(server, NAME, runs);
  return runs.map(({ name }) => name);
}

/** Gives each document `count` random tags out of 2,000. */
function createTagger(count: number): () => Partial<Document> {
  const random = createRandom(1);
  return () => ({ labels: { tags: createRange(count).map(() => `tag-${Math.floor(random() * 2000)}`) } });
}

function createLargeDocument(scale: number): Document {
  const texts = generateZipfianDocuments({ ...POSTS, documentCount: 8000 }).map(({ text }) => text);
  return {
    id: 'large',
    text: texts
      .toArray()
      .join(' ')
      .slice(0, 8e6 * scale),
    labels: { topic: 'large' },
  };
}

/** `list` is the variable `$list`. */
function sendCorpusQuery(server: Server, fields: string, list?: { type: string; values: string[] }): Promise<string> {
  const declaration = list ? `($list: [${list.type}!])` : '';
  return getOutcome(server, `query ${declaration} { corpus(name: "${NAME}") { ${fields} } }`, { list: list?.values });
}

/** Does not parse the response, since that would delay the small queries that this process times. */
async function getOutcome(server: Server, operation: string, variables?: object): Promise<string> {
  const { text } = await sendJson(`${server.url}/graphql`, 'POST', JSON.stringify({ query: operation, variables }));
  return /"extensions":\{"code":"(\w+)"/.exec(text)?.[1] ?? 'result';
}

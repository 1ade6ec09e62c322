import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { getIntrospectionQuery } from 'graphql';
import { LIMITS } from '../../src/common/limits.ts';
import { useServer } from '../support/use-server.ts';
import {
  startRequest,
  JSON_TYPE,
  toJsonLines,
  getPrometheusMetric,
  sendRequest,
  generateDocuments,
  repeatText,
  sendQuery,
  uploadDocuments,
  uploadRuns,
} from './support.ts';

const GZIP = { 'content-encoding': 'gzip' };
const buildCorpusQuery = (fields) => `{ corpus(name: "c") { ${fields} } }`;
const matchLimitError = (setting) => ({ code: 'LIMIT_EXCEEDED', message: expect.stringContaining(`(${setting})`) });

async function addCorpus(server, documentCount, wordCount) {
  const documents = generateDocuments(documentCount, wordCount);
  await uploadDocuments(server, 'c', documents);
  await uploadRuns(server, 'c', 3, documents, (index, run) => index % (run + 2));
}

test.each(['.env.example', 'docs/operations.md'])('%s documents every limit with its default', (file) => {
  const lines = readFileSync(new URL(`../../${file}`, import.meta.url), 'utf8').split('\n');
  for (const { setting, defaultValue } of Object.values(LIMITS)) {
    const line = lines.find((candidate) => new RegExp(`^(# |\\| \`)${setting}[=\`]`).test(candidate));
    expect(line?.replaceAll(',', '')).toMatch(new RegExp(`[= ]${defaultValue}( |$)`));
  }
});

describe('with the default limits', () => {
  const server = useServer();
  beforeAll(() => addCorpus(server, 60, 10));

  test.each([
    ['introspection', getIntrospectionQuery()],
    [
      'a full page of documents',
      buildCorpusQuery('documents(first: 100000) { nodes { key text metadata groups { name } } }'),
    ],
    [
      'a complete vocabulary',
      buildCorpusQuery('terms(first: 100000) { nodes { text chi2Max miAvg informationGain entropy } }'),
    ],
    [
      "a group's complete vocabulary",
      buildCorpusQuery(`labelScheme { group(name: "c0") {
        terms(first: 100000) { nodes { term { text } withTermInGroup withTermOutside chi2 pValue qValue pmi } } } }`),
    ],
    [
      'the terms of a thousand clusters',
      buildCorpusQuery(
        'run(name: "r0") { groups(first: 1000) { nodes { terms(first: 50) { nodes { term { text } chi2 } } } } }',
      ),
    ],
    [
      'a thousand terms by alias',
      buildCorpusQuery(
        repeatText(1000, (i) => `t${i}: term(text: "w${i}") { distribution { shares { group { name } count } } }`),
      ),
    ],
    [
      'a thousand runs with intervals',
      buildCorpusQuery(
        'leaderboard(first: 1000) { nodes { run { name } comparison { confidenceInterval { low high } } } }',
      ),
    ],
    [
      'a large contingency matrix',
      buildCorpusQuery(
        'run(name: "r0") { compare { matrix(maxRows: 1000, maxColumns: 1000) { rows { name } counts } } }',
      ),
    ],
  ])('%s passes', async (_, query) => {
    expect((await sendQuery(server, query)).json).toEqual({ data: expect.anything() });
  });

  const selectNestedPages = (size) => `terms(first: ${size}) { nodes { documents(first: ${size}) { nodes { key } } } }`;
  const buildDoublingFragments = (levels) =>
    repeatText(levels, (i) => `fragment F${i} on Corpus { ...F${i + 1} ...F${i + 1} }`) +
    `fragment F${levels} on Corpus { ${selectNestedPages(100)} }`;
  const selectNestedGroups = (levels) =>
    `${'group(name: "c0") { grouping {'.repeat(levels)} name ${'} }'.repeat(levels)}`;

  test.each([
    ['a page', 'MAX_FIRST', buildCorpusQuery('documents(first: 100001) { totalCount }')],
    [
      'a page by variable',
      'MAX_FIRST',
      `query ($n: Int) ${buildCorpusQuery('terms(first: $n) { totalCount }')}`,
      { n: 1e6 },
    ],
    ['nested pages', 'MAX_COST', buildCorpusQuery(selectNestedPages(2000))],
    [
      'nested pages by variable',
      'MAX_COST',
      `query ($n: Int) ${buildCorpusQuery(selectNestedPages('$n'))}`,
      { n: 2000 },
    ],
    [
      "nested pages by a variable's default",
      'MAX_COST',
      `query ($n: Int = 2000) ${buildCorpusQuery(selectNestedPages('$n'))}`,
    ],
    ['aliases', 'MAX_COST', buildCorpusQuery(repeatText(300, (i) => `a${i}: ${selectNestedPages(100)}`))],
    [
      'a fragment',
      'MAX_COST',
      `${buildCorpusQuery('...F')} fragment F on Corpus { ... on Corpus { ${selectNestedPages(2000)} } }`,
    ],
    ['fragments that double', 'MAX_COST', buildCorpusQuery('...F0') + buildDoublingFragments(8)],
    [
      'introspection many times over',
      'MAX_COST',
      `{ ${repeatText(500, (i) => `a${i}: __schema { types { fields { name args { name description type { name } } } } }`)} }`,
    ],
    ['nested fields', 'MAX_DEPTH', buildCorpusQuery(`labelScheme { ${selectNestedGroups(10)} }`)],
    [
      'fields nested beyond the stack size',
      'MAX_DEPTH',
      buildCorpusQuery(`labelScheme { ${selectNestedGroups(5000)} }`),
    ],
    ['lists nested beyond the stack size', 'MAX_DEPTH', buildCorpusQuery(`analyze(text: ${'['.repeat(20_000)})`)],
    [
      'fragments chained beyond the stack size',
      'MAX_QUERY_TOKENS',
      `${buildCorpusQuery('...F0')} ${repeatText(10_000, (i) => `fragment F${i} on Corpus { ...F${i + 1} }`)}`,
    ],
    [
      'a long list in the query',
      'MAX_QUERY_TOKENS',
      buildCorpusQuery(`terms(filter: { texts: [${'"a" '.repeat(1e5)}] })`),
    ],
    [
      'a confidence interval',
      'MAX_RESAMPLES',
      buildCorpusQuery('run(name: "r0") { compare { confidenceInterval(bootstrap: { resamples: 10001 }) { low } } }'),
    ],
  ])('%s is rejected by %s', async (_, setting, ...[query, variables]) => {
    expect(await sendQuery(server, query, variables)).toMatchObject(matchLimitError(setting));
  });

  test('the estimate is repeated when a variable changes', async () => {
    const query = `query ($n: Int) ${buildCorpusQuery(selectNestedPages('$n'))}`;
    expect((await sendQuery(server, query, { n: 1 })).code).toBeUndefined();
    expect(await sendQuery(server, query, { n: 2000 })).toMatchObject({ status: 400, ...matchLimitError('MAX_COST') });
  });

  test('a field is priced by its type, including the fields of an interface', async () => {
    const selectOnRuns = (field) => buildCorpusQuery(`runs(first: 10000) { nodes { ${field} } }`);
    expect(await sendQuery(server, selectOnRuns('coherence'))).toMatchObject(matchLimitError('MAX_COST'));
    const groupQuery = buildCorpusQuery('labelScheme { groups(first: 10000) { nodes { coherence } } }');
    expect((await sendQuery(server, groupQuery)).code).toBeUndefined();
  });

  test('a request is rejected by its Content-Length, before its body is read', async () => {
    const { request, response } = startRequest(server, 'POST', '/graphql', { ...JSON_TYPE, 'content-length': 2 ** 30 });
    request.flushHeaders();
    expect(await response).toMatchObject({ status: 413, ...matchLimitError('MAX_REQUEST_BYTES') });
    request.destroy();
  });

  test.each([
    ['/graphql', ' '],
    ['/corpora/new/documents', '\n'],
    ['/corpora/new/documents', '{"text":"a b c"}\n'],
  ])('%s rejects a gzip that repeats %j, before the body ends', async (path, part) => {
    const { request, response } = startRequest(server, 'POST', path, {
      ...JSON_TYPE,
      ...GZIP,
      connection: 'keep-alive',
    });
    request.write(Buffer.concat(Array(100).fill(gzipSync(part.repeat(2 ** 20 / part.length)))));
    expect(await response).toMatchObject({ status: 413, ...matchLimitError('MAX_UNPACKED_RATIO') });
    request.destroy();
    expect(await server.graphql('{ corpus(name: "new") { name } }')).toEqual({ corpus: null });
  });
});

describe('with low limits', () => {
  const CACHE_BYTES = 300_000;
  const server = useServer({
    env: {
      MAX_REQUEST_BYTES: '400000',
      MAX_DOCUMENT_BYTES: '1000',
      MAX_UNPACKED_BYTES: '500000',
      MAX_ANSWER_TEXT: '5000',
      MAX_SIMILARITY_RUNS: '2',
      CACHE_BYTES: String(CACHE_BYTES),
    },
  });
  beforeAll(() => addCorpus(server, 1000, 100));
  const padded = JSON.stringify({ query: '{ __typename }' }).padEnd(400_001);
  const oversizedDocument = { text: 'é'.repeat(501) };

  test.each([
    ['a request', 'MAX_REQUEST_BYTES', '/graphql', padded, {}],
    ['a request in chunks', 'MAX_REQUEST_BYTES', '/graphql', padded, { 'transfer-encoding': 'chunked' }],
    ['a compressed request', 'MAX_REQUEST_BYTES', '/graphql', gzipSync(padded), GZIP],
    ['a line', 'MAX_REQUEST_BYTES', '/corpora/new/documents', `${'{"text": ""}'.padEnd(400_001)}\n`, {}],
    [
      'a compressed upload',
      'MAX_UNPACKED_BYTES',
      '/corpora/new/documents',
      gzipSync('{"text":""}\n'.repeat(5e4)),
      GZIP,
    ],
    ['a text', 'MAX_DOCUMENT_BYTES', '/corpora/new/documents', toJsonLines([{ text: 'a' }, oversizedDocument]), {}],
    [
      'metadata',
      'MAX_DOCUMENT_BYTES',
      '/corpora/new/documents',
      toJsonLines([{ text: '', metadata: oversizedDocument }]),
      {},
    ],
  ])('%s is rejected by %s', async (_, setting, path, body, headers) => {
    const response = await sendRequest(server, 'POST', path, body, { ...JSON_TYPE, ...headers });
    expect(response).toMatchObject({ status: 413, ...matchLimitError(setting) });
    expect(await server.graphql('{ corpus(name: "new") { name } }')).toEqual({ corpus: null });
  });

  test.each([
    [
      'MAX_DOCUMENT_BYTES',
      `mutation { addDocuments(corpus: "c", documents: { text: "${oversizedDocument.text}" }) { added } }`,
    ],
    ['MAX_DOCUMENT_BYTES', buildCorpusQuery(`analyze(text: "${oversizedDocument.text}")`)],
    ['MAX_ANSWER_TEXT', buildCorpusQuery('documents { nodes { text } }')],
    ['MAX_SIMILARITY_RUNS', buildCorpusQuery('similarity { scores }')],
  ])('%s is enforced in GraphQL', async (setting, query) => {
    expect(await sendQuery(server, query)).toMatchObject(matchLimitError(setting));
  });

  test('the cache stays within CACHE_BYTES, and results are the same after eviction', async () => {
    const queryTerms = (below) => server.graphql(buildCorpusQuery(selectFilteredTerms(below)));
    const first = await queryTerms(500);
    const sizes: number[] = [];
    for (let below = 501; below < 520; below++) {
      await queryTerms(below);
      sizes.push(await getPrometheusMetric(server, 'corpuscope_cache_bytes'));
    }
    expect(Math.max(...sizes)).toBeLessThanOrEqual(CACHE_BYTES);
    expect(Math.max(...sizes)).toBeGreaterThan(CACHE_BYTES / 2);
    expect(await queryTerms(500)).toEqual(first);
  });
});

/** Each value of `below` is a distinct filter. */
function selectFilteredTerms(below) {
  return `terms(where: { metadata: { field: "n", below: ${below} } }, first: 3) { nodes { text documentFrequency } }`;
}

// GraphQL cannot serialize NaN or an infinity as a Float, so these tests detect them as internal errors too.
import { beforeAll, describe, expect, test } from '@jest/globals';
import { JSON_TYPE, sendQuery, sendRequest, toJsonLines, uploadDocuments } from '../http/support.ts';
import { Random } from '../model/random.ts';
import type { TestServer } from '../support/server.ts';
import { useServer } from '../support/use-server.ts';
import { createHeavyCorpus, generateHeavyQuery } from './heavy-queries.ts';
import { RequestGenerator } from './request-generator.ts';
import { EXTENDED_RUN, getDocumentCounts, getInternalErrors, SEED } from './support.ts';

const OPERATION_COUNT = EXTENDED_RUN ? 10_000 : 200;
const BODY_COUNT = EXTENDED_RUN ? 3000 : 150;
const HEAVY_QUERY_COUNT = EXTENDED_RUN ? 500 : 30;
const ROUND_SIZE = 100;

/** Returns a description of the failure, unless the response is a result or has only public error codes. */
function describeFailure({ status, json, body }) {
  const error = json.errors?.find(({ extensions }) => /^(INTERNAL|UNAVAILABLE|undefined)/.test(extensions?.code));
  if (error) return JSON.stringify(error);
  const isTimeout = json.errors?.[0].extensions.code === 'TIMEOUT';
  return (status >= 500 && !isTimeout) || (status >= 400 && !json.errors) ? `${status}: ${body}` : undefined;
}

function expectNoFailures(server: TestServer, failures: string[]) {
  const loggedErrors = [...new Set(getInternalErrors(server).map(({ err }) => err.stack))];
  expect({ failures: failures.slice(0, 5), loggedErrors }).toEqual({ failures: [], loggedErrors: [] });
}

describe('edge cases on small corpora', () => {
  const server = useServer({ env: { LOG_LEVEL: 'error' } });

  const DOCUMENTS = Array.from({ length: 12 }, (_, n) => ({
    key: `d${n}`,
    text: n === 11 ? '' : `all w${n % 3} w${n % 3} w${n % 5} ${n === 0 ? 'rare 体育' : ''}`,
    labels: { label: n === 10 ? null : n % 3, multi: [...new Set([n % 2, n % 3])] },
    metadata: { n, tag: n % 2 ? 'a' : [n] },
  }));
  const buildGroupingLines = (documents, suffix = '') => [
    {
      groupings: ['r0', 'r1', 'noise', 'single'].map((name, seed) => ({
        kind: 'run',
        name: name + suffix,
        params: { seed },
        metrics: { 0: seed },
        mode: 'create',
      })),
    },
    ...documents.map(({ key }, n) => ({ key, groups: [n % 3, n > 8 ? null : (n % 4) - 1, -1, n] })),
  ];

  /** Generated mutations delete and rename parts of the fixture, so each round recreates it. */
  async function resetFixture() {
    for (const name of Object.keys(await getDocumentCounts(server)))
      await server.graphql('mutation ($name: String!) { deleteCorpus(name: $name) }', { name });
    for (const [corpus, count] of Object.entries({ c: 12, tiny: 1, empty: 0 })) {
      const documents = DOCUMENTS.slice(0, count);
      await uploadDocuments(server, corpus, documents);
      await sendRequest(server, 'POST', `/corpora/${corpus}/groupings`, toJsonLines(buildGroupingLines(documents)));
    }
  }

  /** Resolves to the fraction of the requests that succeeded. */
  async function sendRequests(count, createRequest: (index: number) => Parameters<typeof sendRequest>) {
    const failures = [];
    let successCount = 0;
    for (let index = 0; index < count; index++) {
      if (index % ROUND_SIZE === 0) await resetFixture();
      const request = createRequest(index);
      const response = await sendRequest(...request);
      if (response.status === 200 && !response.json.errors) successCount++;
      const failure = describeFailure(response);
      if (failure)
        failures.push(`Request ${index} to ${request[2]}: ${failure} for ${String(request[3]).slice(0, 3000)}`);
    }
    expectNoFailures(server, failures);
    return successCount / count;
  }

  test(
    `${OPERATION_COUNT} generated operations cause no internal error`,
    async () => {
      const generator = new RequestGenerator(SEED);
      const successRate = await sendRequests(OPERATION_COUNT, (index) => {
        const kind = index % ROUND_SIZE > 60 && generator.random.drawBoolean(0.6) ? 'mutation' : 'query';
        return [server, 'POST', '/graphql', JSON.stringify(generator.generateOperation(kind)), JSON_TYPE];
      });
      expect(successRate).toBeGreaterThan(0.15);
    },
    OPERATION_COUNT * 600,
  );

  test(
    `${BODY_COUNT} malformed bodies cause no internal error`,
    async () => {
      const generator = new RequestGenerator(SEED);
      const { pick } = generator.random;
      await resetFixture();
      const { body: exported } = await sendRequest(server, 'GET', '/corpora/tiny/export');
      const exportLines = exported
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line));
      const header = {
        corpus: { description: 'Some', analyzer: { minLength: 1, stopWords: ['a'], stemmer: null, maxNgram: 2 } },
      };
      const where = { inGroups: [{ grouping: 'label', groups: ['0'] }], metadata: [{ field: 'n', below: 5 }] };

      const successRate = await sendRequests(BODY_COUNT, (index) => {
        const [method, path, lines] = pick([
          ['POST', '/graphql', [{ ...generator.generateOperation('query'), operationName: null, extensions: {} }]],
          ['POST', '/corpora/c/documents?onDuplicate=replace', DOCUMENTS.slice(0, 2)],
          [
            'POST',
            `/corpora/new${index}/documents`,
            [header, { id: 1, text: 'a b', labels: [{ scheme: 's', names: ['x'] }] }],
          ],
          ['POST', '/corpora/c/groupings', buildGroupingLines(DOCUMENTS.slice(0, 2), String(index))],
          ['PUT', `/corpora/new${index}`, exportLines],
          ['GET', `/corpora/${pick(['c', 'c', '%00', '%ff', '%'])}/export?where=`, [where]],
        ] as const);
        const { body, isGzip } = generator.generateMalformedBody(lines);
        if (method === 'GET') return [server, method, path + encodeURIComponent(body.subarray(0, 1000).toString())];
        return [server, method, path, body, { ...JSON_TYPE, ...(isGzip && { 'content-encoding': 'gzip' }) }];
      });
      expect(successRate).toBeGreaterThan(0.02);
      expect(successRate).toBeLessThan(0.5);
    },
    BODY_COUNT * 800,
  );
});

describe('heavy queries under a heap limit', () => {
  const CLIENT_COUNT = 3;
  const MEBIBYTE = 2 ** 20;
  // The size limits are about a tenth of their defaults.
  const server = useServer({
    env: {
      NODE_OPTIONS: '--max-old-space-size=384',
      LOG_LEVEL: 'error',
      MAX_COST: '200000',
      MAX_ANSWER_TEXT: String(24 * MEBIBYTE),
      CACHE_BYTES: String(96 * MEBIBYTE),
      WORKING_MEMORY_BYTES: String(48 * MEBIBYTE),
      DUCKDB_MEMORY_BYTES: String(48 * MEBIBYTE),
      QUERY_TIMEOUT_MS: '10000',
    },
  });
  beforeAll(() => createHeavyCorpus(server));

  /** Shrinks the query of `seed` until it passes the static cost estimate, so that it is executed close to the limit. */
  async function sendLargestAdmittedQuery(seed: number, maxSize = 100_000) {
    const { query, variables, description } = generateHeavyQuery(new Random(seed), maxSize);
    const response = await sendQuery(server, query, variables).catch((error) => ({ error }));
    if (maxSize === 1 || !response.message?.includes('estimated cost')) return { response, description };
    return sendLargestAdmittedQuery(seed, Math.ceil(Math.min(maxSize, 6000) / 3));
  }

  test(
    `${HEAVY_QUERY_COUNT} queries from ${CLIENT_COUNT} clients each end in a result or a public error code`,
    async () => {
      const random = new Random(SEED);
      const seeds = Array.from({ length: HEAVY_QUERY_COUNT }, () => random.drawInteger(0, 2 ** 30)).values();
      const failures = [];
      const outcomes = new Set<string>();
      async function runClient() {
        for (const seed of seeds) {
          const { response, description } = await sendLargestAdmittedQuery(seed);
          const failure = response.error
            ? `${response.error.message}\n${server.log.slice(-1500)}`
            : describeFailure(response);
          if (failure) failures.push(`Query ${seed}, ${description}: ${failure}`);
          outcomes.add(response.code ?? 'result');
        }
      }
      await Promise.all(Array.from({ length: CLIENT_COUNT }, runClient));
      // Whether a generated query reaches a limit before its timeout depends on the machine. This one always does.
      const tokenFields = 'a: tokens b: tokens c: tokens d: tokens e: tokens';
      const oversized = await sendQuery(
        server,
        `{ corpus(name: "heavy") { documents(first: 1000) { nodes { ${tokenFields} } } } }`,
      );
      outcomes.add(oversized.code);

      expectNoFailures(server, failures);
      expect(outcomes).not.toContain('GRAPHQL_VALIDATION_FAILED');
      expect([...outcomes]).toEqual(expect.arrayContaining(['result', 'LIMIT_EXCEEDED']));
      expect(await getDocumentCounts(server)).toHaveProperty('heavy');
    },
    HEAVY_QUERY_COUNT * 10_000,
  );
});

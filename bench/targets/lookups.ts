import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import autocannon from 'autocannon';
import { countByLabel } from '../peers/opensearch-terms.ts';
import { JVM_WARM_UP_SECONDS } from '../peers/opensearch.ts';
import { type Measurement, createRange, measureTime } from '../support/measure.ts';
import { endProcess } from '../support/processes.ts';
import { pickRandom, createRandom } from '../support/synthetic.ts';
import type { Job } from './job.ts';
import { type Fixture, TEXTS } from './fixture.ts';

type TermMatrix = { groups: { name: string }[]; counts: number[][] };

const TERM_COUNT = 1000;
const CONNECTIONS = 10;
const SECONDS = 4;

const MANY_TERMS = `query ($texts: [String!]!) {
  corpus(name: "${TEXTS}") { termMatrix(texts: $texts, exact: true) { groups { name } counts } }
}`;
const ONE_TERM = `query ($text: String!) { corpus(name: "${TEXTS}") { term(text: $text) { documentFrequency chi2Max } } }`;

export async function* createLookupJobs(fixture: Fixture): AsyncGenerator<Job> {
  const { server, corpus } = fixture;
  const [documents, openSearch] = [await fixture.getTerms(), await fixture.getOpenSearch()];
  async function measureTermMatrix(texts: string[]): Promise<Measurement> {
    const { value, output } = await measureTime(() => server.graphql(MANY_TERMS, { texts }));
    const { groups, counts }: TermMatrix = output.corpus.termMatrix;
    const labels = groups.map(({ name }) => corpus.labelNames.indexOf(name));
    const toCountsByLabel = (row: number[]): object =>
      Object.fromEntries(row.flatMap((count, index) => (count > 0 ? [[labels[index], count]] : [])));
    return { value, output: counts.map(toCountsByLabel) };
  }
  const measureOpenSearch = (texts: string[]): Promise<Measurement> =>
    measureTime(() => countByLabel(openSearch, texts));
  yield {
    title: 'Counts by group for 1,000 given terms, through `termMatrix`',
    warmUpSeconds: JVM_WARM_UP_SECONDS,
    measure: (round) => measureTermMatrix(sampleTerms(documents, TERM_COUNT, round)),
    peers: [
      {
        name: 'OpenSearch, `_msearch`',
        target: 5,
        measure: (round) => measureOpenSearch(sampleTerms(documents, TERM_COUNT, round)),
      },
    ],
    isEqual: isDeepStrictEqual,
  };

  await using stack = new AsyncDisposableStack();
  const script = join(import.meta.dirname, '../peers/plain-apollo.ts');
  const apollo = stack.adopt(fork(script, { env: { NODE_ENV: 'production' } }), endProcess);
  const [apolloUrl] = await once(apollo, 'message');
  stack.use(fixture.watch(apollo));
  yield {
    title: "Requests for one term's frequency and χ², each for another term",
    unit: 'perSecond',
    measure: (round) => {
      const texts = sampleTerms(documents, CONNECTIONS * TERM_COUNT, round);
      const bodies = texts.map((text) => ({ query: ONE_TERM, variables: { text } }));
      return measureRequestRate(`${server.url}/graphql`, bodies, '"chi2Max":');
    },
    peers: [
      {
        name: 'Plain Apollo, empty query',
        target: 0.5,
        measure: () => measureRequestRate(apolloUrl, Array(CONNECTIONS).fill({ query: '{ nothing }' }), '"nothing":'),
      },
    ],
  };
}

/** Distinct terms, sampled in proportion to their document frequency. */
function sampleTerms(documents: string[][], count: number, seed: number): string[] {
  const random = createRandom(seed);
  const draws = createRange(20 * count).flatMap(() => pickRandom(pickRandom(documents, random), random) ?? []);
  return [...new Set(draws)].slice(0, count);
}

/** Each connection cycles through its own subset of `bodies`, which are encoded in advance to keep the client cheap. */
async function measureRequestRate(url: string, bodies: object[], expected: string): Promise<Measurement<undefined>> {
  const subsets = Map.groupBy(bodies, (_, i) => i % CONNECTIONS).values();
  const request = { method: 'POST', headers: { 'content-type': 'application/json' } } as const;
  const { requests, errors, non2xx, mismatches } = await autocannon({
    url,
    ...request,
    connections: CONNECTIONS,
    duration: SECONDS,
    setupClient: (client) =>
      client.setRequests(subsets.next().value!.map((body) => ({ ...request, body: JSON.stringify(body) }))),
    verifyBody: (body) => String(body).includes(expected) && !String(body).includes('"errors"'),
  });
  if (errors + non2xx + mismatches > 0) throw new Error(`Requests to ${url} failed or had an unexpected response.`);
  return { value: requests.average, output: undefined };
}

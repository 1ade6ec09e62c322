import { expect } from '@jest/globals';
import { addCorpus } from './term-corpus.ts';

let corpusCount = 0;

/** Parses groups written as "a a b . a+b": a dot is no group, and a plus joins several labels. */
export const parseGroups = (text: string) => text.split(/ +/).map((name) => (name === '.' ? null : name));

export const repeatGroups = (groups: string, count: number) => Array(count).fill(groups).join(' ');

/**
 * Creates a corpus with keys 0, 1, 2, … and `labels` in the scheme `label`. Each of `runs` is its clusters, or an object
 * with the arguments of `createRun`.
 */
export async function createCorpusWithRuns(server, labels: string, runs: Record<string, string | object>, texts?) {
  const corpus = `runs-${corpusCount++}`;
  const rows = parseGroups(labels).map((names, index) => [
    texts?.[index] ?? `document ${index}`,
    ...(names?.split('+') ?? []),
  ]);
  const query = await addCorpus(server, corpus, rows);
  for (const [name, run] of Object.entries(runs)) {
    const { clusters, ...details } = typeof run === 'string' ? { clusters: run } : run;
    await server.graphql(
      `mutation ($corpus: String!, $name: String!, $clusters: [ID]!, $noise: ID = "-1", $algorithm: String, $params: JSON, $metrics: JSON, $tags: [String!]) {
        createRun(corpus: $corpus, name: $name, clusters: $clusters, noise: $noise, algorithm: $algorithm, params: $params, metrics: $metrics, tags: $tags) { name }
      }`,
      { corpus, name, clusters: parseGroups(clusters), ...details },
    );
  }
  return {
    name: corpus,
    /** Queries fields of the corpus. */
    query,
    /** Queries fields of a run's comparison. */
    queryComparison: async (run: string, fields: string, args = '') =>
      (await query(`run(name: "${run}") { compare${args && `(${args})`} { ${fields} } }`)).run.compare,
    /** Asserts that querying these fields of the corpus fails with this message and code. */
    async expectError(fields: string, message: RegExp, code = 'BAD_USER_INPUT') {
      const { errors } = await server.request(`{ corpus(name: "${corpus}") { ${fields} } }`);
      expect(errors?.[0]).toMatchObject({ message: expect.stringMatching(message), extensions: { code } });
    },
    /** Adds a label scheme with one label for each document. */
    async createScheme(scheme: string, schemeLabels: string) {
      const names = parseGroups(schemeLabels);
      for (const [label, indexes] of Map.groupBy(names.keys(), (index) => names[index])) {
        await server.graphql(
          `mutation ($corpus: String!, $scheme: String!, $label: String!, $keys: [String!]) {
            labelDocuments(corpus: $corpus, scheme: $scheme, label: $label, where: { keys: $keys }) { documentCount }
          }`,
          { corpus, scheme, label, keys: indexes.map(String) },
        );
      }
    },
  };
}

/** A copy of `value` in which every number is a matcher with a precision of `decimals` digits. */
export function expectCloseTo(value, decimals = 9) {
  if (typeof value === 'number') return expect.closeTo(value, decimals);
  if (value === null || typeof value !== 'object') return value;
  if (Array.isArray(value)) return value.map((item) => expectCloseTo(item, decimals));
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, expectCloseTo(item, decimals)]));
}

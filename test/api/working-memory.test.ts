import { beforeAll, expect, test } from '@jest/globals';
import { generateDocuments, getPrometheusMetric, uploadDocuments } from '../http/support.ts';
import { useServer } from '../support/use-server.ts';

// The term table of this corpus is larger than the half of the budget that a request may retain.
const constrained = useServer({ env: { WORKING_MEMORY_BYTES: '2000000', CACHE_BYTES: '2000000' } });
const unconstrained = useServer();

beforeAll(async () => {
  const documents = generateDocuments(600, 40).map((document, index) => ({
    ...document,
    labels: { label: `c${index % 7}`, tags: [`t${index % 11}`, `t${(index * 7) % 13}`] },
  }));
  await Promise.all([constrained, unconstrained].map((server) => uploadDocuments(server, 'c', documents)));
});

test('aliases whose tables exceed the working memory together give the same results as with enough memory', async () => {
  const aliases = Array.from(
    { length: 6 },
    (_, index) => `
      a${index}: terms(by: "${index % 2 ? 'label' : 'tags'}", first: 3, where: { metadata: [{ field: "n", atLeast: ${index} }] }) {
        totalCount
        nodes {
          text informationGain occurrences idf pValue
          distribution { shares(first: 2) { group { name } count } }
          associations(first: 2) { group { name } chi2 qValue logOddsZ }
          related(first: 2) { term { text chi2Max } }
          documents(first: 1) { totalCount }
        }
      }`,
  );
  const query = `{ corpus(name: "c") { ${aliases.join('')}
    groupings { coherence likelihoodGain groups { nodes {
      sample(size: 2) { key } representativeDocuments(first: 1) { key } terms(first: 2) { nodes { term { text } cTfIdf } }
    } } }
  } }`;
  expect(await constrained.graphql(query)).toEqual(await unconstrained.graphql(query));
  expect(await getPrometheusMetric(constrained, 'corpuscope_unretained_tables_total')).toBeGreaterThanOrEqual(
    aliases.length / 2,
  );
  expect(await getPrometheusMetric(unconstrained, 'corpuscope_unretained_tables_total')).toBe(0);
});

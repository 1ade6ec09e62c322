import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { parseJsonLosslessly } from '../../src/common/lossless-json.ts';
import { useTemporaryDirectory } from '../files/support.ts';
import { useServer } from '../support/use-server.ts';
import { createCliRunner } from './support.ts';

const embedded = useServer({ database: 'embedded' });
const other = useServer();
const { directory, write: writeFile } = useTemporaryDirectory();
const { expectSuccess, expectFailure } = createCliRunner(() => ({ cwd: directory }));

const name = fc.constantFrom('a', 'B', '猫', '-1', '1.0', ' x', '__proto__', '"\n');
const word = fc.constantFrom('running', 'runs', 'The', '北京大学', 'é', '😀', '\u2028', '\r\n', '\\');
const value = fc.oneof(name, fc.integer(), fc.constantFrom(null, true, 0.1, 1e300), fc.array(name));
const corpora = fc.record({
  analyzer: fc.constantFrom(
    null,
    { stemmer: 'en', maxNgram: 2 },
    { tokenizer: 'WHITESPACE', lowercase: false, stopWords: ['The'] },
  ),
  description: fc.option(name),
  noise: fc.option(name),
  documents: fc.array(
    fc.record({
      text: fc.array(word).map((words) => words.join(' ')),
      metadata: fc.option(fc.dictionary(name, value)),
      topics: fc.uniqueArray(name, { maxLength: 3 }),
      kind: name,
      cluster: fc.option(name),
    }),
    { minLength: 3, maxLength: 30, size: 'max' },
  ),
});

async function createCorpus(server, corpus, { analyzer, description, noise, documents }) {
  await server.graphql(
    `mutation ($corpus: String!, $analyzer: AnalyzerInput, $description: String, $documents: [DocumentInput!]!,
               $clusters: [ID]!, $noise: ID, $last: ID!, $titled: String!) {
      createCorpus(name: $corpus, analyzer: $analyzer, description: $description) { id }
      addDocuments(corpus: $corpus, documents: $documents) { added }
      createRun(corpus: $corpus, name: "run", clusters: $clusters, noise: $noise, algorithm: "k", params: { k: 2 }, tags: ["t"], notes: "n") { id }
      updateGroup(corpus: $corpus, grouping: "kind", name: $titled, title: "A title") { id }
      updateCorpus(name: $corpus, defaultLabelScheme: "kind") { id }
      deleteDocuments(corpus: $corpus, keys: ["0", $last]) { deleted }
    }`,
    {
      corpus,
      analyzer,
      description,
      noise,
      documents: documents.map(({ text, metadata, topics, kind }) => ({
        text,
        metadata,
        labels: [
          { scheme: 'topics', names: topics },
          { scheme: 'kind', names: [kind] },
        ],
      })),
      clusters: documents.map(({ cluster }) => cluster),
      last: documents.length - 1,
      titled: documents[1].kind,
    },
  );
}

/** Adds a document, to reveal the next generated key. Rounds scores to ten digits, because summation order may differ. */
async function queryResults(server, corpus) {
  const data = await server.graphql(
    `mutation ($corpus: String!) {
      addDocuments(corpus: $corpus, documents: [{ text: "one more" }]) {
        corpus {
          description createdAt documentCount termCount
          analyzer { tokenizer lowercase stopWords stemmer maxNgram }
          documents(first: 100) {
            nodes { key text tokens metadata kind: groups { name } topics: groups(by: "topics") { name } run: groups(by: "run") { name } }
          }
          labelSchemes { name isDefault isMultiLabel }
          groupings { name documentCount entropy groups { nodes { name title size isNoise } } }
          terms(by: "topics", first: 1000) { nodes { text documentFrequency occurrences chi2Max informationGain } }
          run(name: "run") {
            algorithm params tags notes createdAt
            compare(noise: AS_SINGLETONS) { coverage vMeasure adjustedRandIndex }
          }
        }
      }
    }`,
    { corpus },
  );
  return JSON.parse(JSON.stringify(data), (_, item) => (typeof item === 'number' ? Number(item.toFixed(10)) : item));
}

test('export, then restore on the other database, gives the same documents and statistics', async () => {
  let count = 0;
  const property = fc.asyncProperty(corpora, async (content) => {
    const corpus = `corpus ${count++}`;
    const [from, to, file] = count % 2 ? [embedded, other, 'out.jsonl'] : [other, embedded, 'out.jsonl.gz'];
    await createCorpus(from, corpus, content);
    await expectSuccess(['export', corpus, '--out', file, '--url', from.url]);
    await expectSuccess(['restore', file, '--url', to.url]);
    expect(await queryResults(to, corpus)).toEqual(await queryResults(from, corpus));
  });
  await fc.assert(property, { seed: 1, numRuns: 6 });
});

test('a failed export or restore leaves no partial file or corpus', async () => {
  const env = { CORPUSCOPE_URL: other.url };
  await expectSuccess(['import', 'small', '-'], { env, input: 'text\na\nb\n' });
  const exported = await expectSuccess(['export', 'small', '--out', '-'], { env });

  const backup = writeFile('backups/old', 'old');
  await expectFailure(['export', 'missing', '--out', backup], { env });
  expect([readFileSync(backup, 'utf8'), readdirSync(join(directory, 'backups'))]).toEqual(['old', ['old']]);

  expect(await expectFailure(['restore', '-'], { env, input: exported })).toContain('--as');
  await expectFailure(['restore', '-', '--as', 'copy'], { env, input: exported.replace(/[^\n]*\n$/, '') });
  expect(await expectSuccess(['restore', '-', '--as', 'copy'], { env, input: exported })).toContain(
    '"copy", with 2 documents',
  );
});

test('large numbers keep their value and type through query, documents, export and restore', async () => {
  const env = { CORPUSCOPE_URL: other.url };
  const variables = '{"metadata":{"float":1.7e18,"id":1234567890123456789,"tiny":5e-324}}';
  const expected = { float: 1.7e18, id: '1234567890123456789', tiny: 5e-324 };
  const mutation = `mutation ($metadata: JSON) {
    createCorpus(name: "numbers") { id }
    addDocuments(corpus: "numbers", documents: [{ text: "a", metadata: $metadata }]) { added }
  }`;
  await expectSuccess(['query', mutation, '--variables', variables], { env });
  const input = await expectSuccess('export numbers --out -', { env });
  await expectSuccess('restore - --as restored', { env, input });
  for (const format of ['csv', 'jsonl']) {
    const documents = await expectSuccess(`documents restored --format ${format} --where float=1.7e18`, { env });
    await expectSuccess(`import ${format} -`, { env, input: documents });
    const query = `{ corpus(name: "${format}") { documents { nodes { metadata } } } }`;
    const { data } = parseJsonLosslessly(await expectSuccess(['query', query], { env }));
    expect(data.corpus.documents.nodes).toEqual([{ metadata: expected }]);
  }
});

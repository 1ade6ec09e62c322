// Multi-label expansion, the bound on a count matrix, and long term lists, on both engines.
import { describe, expect, test } from '@jest/globals';
import { generateDocuments, uploadDocuments } from '../http/support.ts';
import { useServer } from '../support/use-server.ts';

describe.each(['duckdb', 'postgres'])('%s', (COUNT_ENGINE) => {
  // This allows 20,000 cells.
  const server = useServer({ env: { COUNT_ENGINE, WORKING_MEMORY_BYTES: '480000' } });
  const createDocuments = (count: number, labelCount: number) =>
    generateDocuments(count, 10).map((document, n) => ({
      ...document,
      labels: { label: Array.from({ length: 1 + (n % labelCount) }, (_, i) => `t${(n + 7 * i) % 100}`) },
    }));
  const requestTerms = (name: string, where?: object) =>
    server.request(
      `query ($name: String!, $where: DocumentFilter) { corpus(name: $name) { terms(where: $where, first: 2500) {
        nodes { text documentFrequency distribution { shares(first: 100) { group { name } count } } } } } }`,
      { name, where },
    );

  test('a document counts once for each of its labels and once in the total, also after an edit', async () => {
    const documents = createDocuments(200, 4);
    const expectCounts = async () => {
      const expected = {};
      for (const { text, labels } of documents) {
        for (const word of new Set(text.split(' '))) {
          for (const key of [word, ...labels.label.map((label) => `${word} in ${label}`)])
            expected[key] = (expected[key] ?? 0) + 1;
        }
      }
      const actual = (await requestTerms('small')).data.corpus.terms.nodes.flatMap(
        ({ text, documentFrequency, distribution }) => [
          [text, documentFrequency],
          ...distribution.shares.map(({ group, count }) => [`${text} in ${group.name}`, count]),
        ],
      );
      expect(Object.fromEntries(actual)).toEqual(expected);
    };
    await uploadDocuments(server, 'small', documents);
    await expectCounts();
    documents[3] = { ...documents[3], text: 'w0 new', labels: { label: ['t1', 'other'] } };
    await uploadDocuments(server, 'small', [documents[3]], '?onDuplicate=replace');
    await expectCounts();
  });

  test('a matrix beyond WORKING_MEMORY_BYTES is LIMIT_EXCEEDED, and a filter brings it within the limit', async () => {
    await uploadDocuments(server, 'wide', createDocuments(600, 20));
    expect((await requestTerms('wide')).errors).toMatchObject([
      { extensions: { code: 'LIMIT_EXCEEDED' }, message: expect.stringContaining('WORKING_MEMORY_BYTES') },
    ]);
    expect((await requestTerms('wide', { metadata: { field: 'n', below: 20 } })).errors).toBeUndefined();
  });

  test('`containing` accepts thousands of terms on long documents', async () => {
    const words = Array.from({ length: 30_000 }, (_, index) => `w${index}`);
    const texts = [words, words.toSpliced(4321, 1), words.toReversed()].map((list) => list.join(' '));
    await uploadDocuments(
      server,
      'books',
      texts.map((text, index) => ({ key: `b${index}`, text })),
    );
    const { corpus } = await server.graphql(
      'query ($where: DocumentFilter) { corpus(name: "books") { documents(where: $where) { nodes { key } } } }',
      { where: { containing: words.slice(0, 5000) } },
    );
    expect(corpus.documents.nodes).toEqual([{ key: 'b0' }, { key: 'b2' }]);
  });
});

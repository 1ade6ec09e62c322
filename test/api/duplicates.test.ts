import { expect, test } from '@jest/globals';
import { generateDocuments, uploadDocuments } from '../http/support.ts';
import { findDuplicateIndexes } from '../reference/duplicates.ts';
import { useServer } from '../support/use-server.ts';

// The vectors of the largest corpus take several partitions of this budget.
const server = useServer({ env: { WORKING_MEMORY_BYTES: '400000' } });

const queryCorpus = async (name: string, fields: string) =>
  (await server.graphql(`{ corpus(name: "${name}") { ${fields} } }`)).corpus;
const toKeys = ({ nodes }) => nodes.map(({ key }) => key);

async function listSets(name: string, args: string) {
  const fields = `duplicates(first: 1000, ${args}) { nodes { documents(first: 100) { nodes { key } } } }`;
  return (await queryCorpus(name, fields)).duplicates.nodes.map(({ documents }) => toKeys(documents));
}

test('`spanning` and `where` select whole sets, and documents without terms have no link', async () => {
  await uploadDocuments(server, 'small', [
    { key: 'a1', text: 'red green blue', labels: { topic: 'x', tags: ['p', 'q'] } },
    { key: 'b1', text: 'one two three', labels: { topic: 'x', tags: ['p', 'q'] } },
    { key: 'b2', text: 'Three, two, one, one!', labels: { tags: ['p'] } },
    { key: 'a2', text: 'red green blue', labels: { topic: 'y', tags: ['q', 'p'] } },
    { key: 'b3', text: 'one two three', labels: { topic: 'x' } },
    { key: 'e1', text: '' },
    { key: 'e2', text: '' },
  ]);
  const [pair, triple] = [
    ['a1', 'a2'],
    ['b1', 'b2', 'b3'],
  ];
  expect(await listSets('small', '')).toEqual([triple, pair]);
  expect(await listSets('small', 'spanning: "topic"')).toEqual([pair]);
  expect(await listSets('small', 'spanning: "tags"')).toEqual([triple]);
  expect(await listSets('small', 'where: { keys: ["a2", "e1"] }')).toEqual([pair]);
  const { duplicates, documents } = await queryCorpus(
    'small',
    `duplicates(first: 1) { totalCount documentCount nodes { size distribution(by: "tags") { documentCount shares { count } } } }
     documents(where: { deduplicate: 1 }) { nodes { key } }`,
  );
  expect(duplicates).toEqual({
    totalCount: 2,
    documentCount: 5,
    nodes: [{ size: 3, distribution: { documentCount: 2, shares: [{ count: 2 }, { count: 1 }] } }],
  });
  expect(toKeys(documents)).toEqual(['a1', 'b1', 'e1', 'e2']);
});

test('the cursor of one set of documents continues that set, and no other', async () => {
  await uploadDocuments(
    server,
    'paged',
    ['a', 'b', 'a', 'b', 'a'].map((letter, index) => ({ key: `k${index}`, text: letter.repeat(3) })),
  );
  const readSets = (first: number, args: string) =>
    queryCorpus(
      'paged',
      `duplicates(first: ${first}) { nodes { documents(${args}) { nodes { key } pageInfo { endCursor } } } }`,
    );
  const { endCursor } = (await readSets(1, 'first: 1')).duplicates.nodes[0].documents.pageInfo;
  expect(toKeys((await readSets(1, `after: "${endCursor}"`)).duplicates.nodes[0].documents)).toEqual(['k2', 'k4']);
  await expect(readSets(2, `after: "${endCursor}"`)).rejects.toThrow('BAD_USER_INPUT: Expected `after` to be a cursor');
});

test('a write that joins or splits a set changes the counts of documents that it does not touch', async () => {
  // With this many other documents, a count is updated incrementally after a write of one.
  await uploadDocuments(server, 'chain', [
    { key: 'left', text: 'aa bb cc dd left', labels: { topic: 'x' } },
    { key: 'right', text: 'aa bb cc dd right', labels: { topic: 'y' } },
    ...Array.from({ length: 200 }, (_, index) => ({ key: `k${index}`, text: `w${index}`, labels: { topic: 'z' } })),
  ]);
  async function countDeduplicated() {
    const where = 'where: { deduplicate: 0.8 }';
    const { documents, terms } = await queryCorpus(
      'chain',
      `documents(${where}) { totalCount } terms(${where}, filter: { texts: ["aa"] }) { documentCount nodes { documentFrequency } }`,
    );
    return [documents.totalCount, terms.documentCount, terms.nodes[0].documentFrequency];
  }
  expect(await countDeduplicated()).toEqual([202, 202, 2]);
  await uploadDocuments(server, 'chain', [{ key: 'middle', text: 'aa bb cc dd', labels: { topic: 'x' } }]);
  expect(await listSets('chain', 'threshold: 0.8')).toEqual([['left', 'right', 'middle']]);
  expect(await countDeduplicated()).toEqual([201, 201, 1]);
  await server.graphql('mutation { deleteDocuments(corpus: "chain", keys: ["middle"]) { deleted } }');
  expect(await listSets('chain', 'threshold: 0.8')).toEqual([]);
  expect(await countDeduplicated()).toEqual([202, 202, 2]);
});

test('a corpus whose vectors exceed the working memory has the sets that all pairs give', async () => {
  const texts = generateDocuments(200, 120).map(({ text }) => text.split(' '));
  const wordLists = [0, 9, 25].flatMap((cut) => texts.map((words, index) => words.slice((cut * (index % 5)) >> 1)));
  await uploadDocuments(
    server,
    'large',
    wordLists.map((words, index) => ({ key: String(index), text: words.join(' ') })),
  );
  const expected = findDuplicateIndexes(
    wordLists.map((words) => new Set(words)),
    0.85,
  );
  expect(new Set(expected.map(({ length }) => length)).size).toBeGreaterThan(1);
  expect(await listSets('large', 'threshold: 0.85')).toEqual(expected.map((indexes) => indexes.map(String)));
});

test.each([
  ['duplicates(threshold: 0.3) { totalCount }', 'Expected `threshold` to be from 0.5 to 1, but got 0.3.'],
  ['documents(where: { deduplicate: 90 }) { totalCount }', 'Expected `deduplicate` to be from 0.5 to 1, but got 90.'],
])('%s is rejected', async (fields, message) => {
  await uploadDocuments(server, 'invalid', [{ text: 'one' }]);
  await expect(queryCorpus('invalid', fields)).rejects.toThrow(`BAD_USER_INPUT: ${message}`);
});

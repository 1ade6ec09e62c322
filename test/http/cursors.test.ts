import { beforeAll, describe, expect, test } from '@jest/globals';
import { useServer } from '../support/use-server.ts';
import { generateDocuments, uploadDocuments } from './support.ts';

const server = useServer();

/** `LIST` stands for the connection field, which a test completes with its paging arguments. */
const LISTS = {
  terms: ['LIST', 'terms(', 'text'],
  'Group.terms': ['labelScheme { group(name: "c0") { LIST } }', 'terms(', 'term { text }'],
  groups: ['run(name: "r4") { LIST }', 'groups(', 'name'],
  cells: ['run(name: "r4") { compare { LIST } }', 'cells(', 'reference { name } candidate { name }'],
  matches: ['run(name: "r4") { compare { LIST } }', 'matches(', 'reference { name } candidate { name }'],
  leaderboard: ['LIST', 'leaderboard(orderBy: { metric: PURITY }', 'run { name }'],
  runs: ['LIST', 'runs(orderBy: { field: GROUP_COUNT }', 'name'],
  documents: ['LIST', 'documents(', 'key'],
  'Term.documents': ['term(text: "common") { LIST }', 'documents(', 'key'],
  'ContingencyCell.documents': [
    'run(name: "r2") { compare { cells(first: 1) { nodes { LIST } } } }',
    'documents(',
    'key',
  ],
};
const RANKED_LISTS = ['terms', 'Group.terms', 'groups', 'cells', 'matches', 'leaderboard', 'runs'];
const DOCUMENT_COUNT = 36;

function findPage(value) {
  return value && typeof value === 'object' ? (value.page ?? Object.values(value).map(findPage)[0]) : undefined;
}

async function fetchPage(corpus, [template, fieldStart, selection], first, after?) {
  const field = `page: ${fieldStart} first: ${first}, after: $after) {
    nodes { ${selection} } edges { cursor } pageInfo { endCursor }
  }`;
  const query = `query ($after: String) { corpus(name: "${corpus}") { ${template.replace('LIST', () => field)} } }`;
  const { data, errors } = await server.request(query, { after });
  const page = findPage(data);
  return { ...page, cursor: page?.pageInfo.endCursor, code: errors?.[0].extensions.code };
}

function createRun(corpus, name, getCluster) {
  const clusters = Array.from({ length: DOCUMENT_COUNT }, (_, index) => getCluster(index));
  return server.graphql(`mutation {
    createRun(corpus: "${corpus}", name: "${name}", clusters: [${clusters.join()}]) { name }
  }`);
}

async function createCorpus(name) {
  const documents = generateDocuments(DOCUMENT_COUNT, 3);
  await uploadDocuments(
    server,
    name,
    documents.map((document) => ({ ...document, text: `common ${document.text}` })),
  );
  for (const k of [2, 3, 4]) await createRun(name, `r${k}`, (index) => index % k);
}

beforeAll(async () => {
  for (const name of ['a', 'b']) await createCorpus(name);
});

describe.each(Object.keys(LISTS))('a cursor of %s', (name) => {
  const list = LISTS[name];

  test('continues from its item, with any page size', async () => {
    const { nodes, edges } = await fetchPage('a', list, 3);
    expect(nodes).toHaveLength(3);
    expect((await fetchPage('a', list, 1, edges[0].cursor)).nodes).toEqual([nodes[1]]);
    expect((await fetchPage('a', list, 2, (await fetchPage('a', list, 1)).cursor)).nodes).toEqual(nodes.slice(1));
  });

  test('is rejected by another corpus and by every other field', async () => {
    const { cursor } = await fetchPage('a', list, 1);
    expect((await fetchPage('b', list, 1, cursor)).code).toBe('BAD_USER_INPUT');
    for (const otherList of Object.values(LISTS).filter((candidate) => candidate !== list))
      expect((await fetchPage('a', otherList, 1, cursor)).code).toBe('BAD_USER_INPUT');
  });
});

test.each([
  ['another order', 'terms', 1, 'terms(', 'terms(orderBy: { metric: OCCURRENCES }'],
  ['another filter', 'documents', 1, 'documents(', 'documents(where: { containing: "common" }'],
  ['another group', 'Group.terms', 0, 'c0', 'c1'],
  ['another run', 'groups', 0, 'r4', 'r3'],
  ['another comparison', 'cells', 0, 'compare', 'compare(against: "r2")'],
  ['another cell', 'ContingencyCell.documents', 0, 'cells(', 'cells(reference: "c2" '],
])('a cursor is rejected with %s', async (_, name, partIndex, original, replacement) => {
  const list = LISTS[name];
  const otherList = list.with(partIndex, list[partIndex].replace(original, replacement));
  expect((await fetchPage('a', otherList, 1, (await fetchPage('a', list, 1)).cursor)).code).toBe('BAD_USER_INPUT');
});

test('a cursor is valid through any path to its parent, and null equals an omitted argument', async () => {
  const { cursor } = await fetchPage('a', LISTS.documents, 1);
  const otherList = ['... on Corpus { LIST }', 'documents(where: null', 'key'];
  expect((await fetchPage('a', otherList, 1, cursor)).nodes).toEqual([{ key: 'd1' }]);

  const groupsCursor = (await fetchPage('a', LISTS.groups, 1)).cursor;
  const groupsList = LISTS.groups.with(0, 'grouping(name: "r4") { LIST }');
  expect((await fetchPage('a', groupsList, 1, groupsCursor)).nodes).toEqual([{ name: '1' }]);
});

test.each(['', 'x', '.', 'e30'])('the payload %j is rejected', async (payload) => {
  const { cursor } = await fetchPage('a', LISTS.terms, 1);
  for (const after of [payload, cursor.replace(/\..*/, `.${payload}`)])
    expect((await fetchPage('a', LISTS.terms, 1, after)).code).toBe('BAD_USER_INPUT');
});

test('cursors survive a restart and writes that do not affect their lists', async () => {
  await createCorpus('unaffected');
  const lists = Object.values(LISTS);
  const pages = await Promise.all(lists.map((list) => fetchPage('unaffected', list, 2)));
  await server.graphql(`mutation {
    updateCorpus(name: "unaffected", description: "new") { name }
    setLabels(corpus: "unaffected", scheme: "other", keys: ["d0"], labels: [["x"]]) { name }
    updateGroup(corpus: "unaffected", grouping: "r4", name: "0", title: "Zero") { name }
  }`);
  await server.stop();
  await server.start();
  for (const [index, list] of lists.entries()) {
    const { nodes, edges } = pages[index];
    expect(await fetchPage('unaffected', list, 1, edges[0].cursor)).toMatchObject({ nodes: [nodes[1]] });
  }
});

describe('after a write that changes the rankings', () => {
  const cursors = {};
  beforeAll(async () => {
    await createCorpus('changed');
    for (const [name, list] of Object.entries(LISTS)) cursors[name] = (await fetchPage('changed', list, 1)).cursor;
    await createRun('changed', 'singletons', (index) => index);
    const keys = Array.from({ length: DOCUMENT_COUNT / 4 }, (_, index) => `d${index * 4}`);
    await server.graphql('mutation ($keys: [ID!]!) { deleteDocuments(corpus: "changed", keys: $keys) { deleted } }', {
      keys,
    });
  });

  test.each(RANKED_LISTS)('a cursor of %s is a CONFLICT', async (name) => {
    expect((await fetchPage('changed', LISTS[name], 1, cursors[name])).code).toBe('CONFLICT');
  });

  test('a cursor of documents continues, although its document was deleted', async () => {
    expect((await fetchPage('changed', LISTS.documents, 1, cursors['documents'])).nodes).toEqual([{ key: 'd1' }]);
  });
});

// Margins are from scikit-learn 1.9's MultinomialNB(alpha=0.1), refitted without each training document, and
// similarities from its cosine_similarity.
import { beforeAll, expect, test } from '@jest/globals';
import { generateDocuments, getStatementCount, uploadDocuments } from '../http/support.ts';
import { useServer } from '../support/use-server.ts';

const server = useServer();
const ROWS = [
  ['cat dog pet', 'a'],
  ['cat pet vet', 'a'],
  ['dog pet bone', 'a'],
  ['stock bond fund', 'b'],
  ['stock fund bank', 'b'],
  ['bond bank cat', 'b'],
  ['dog vet bone', 'b'],
  ['rain snow wind', 'c'],
  ['rain wind cat', 'c'],
  ['fund bank rare', '-1'],
  ['snow rain', null],
  ['unseen', null],
];

const createRun = (corpus, name, clusters) =>
  server.graphql(
    `mutation ($clusters: [ID]!) { createRun(corpus: "${corpus}", name: "${name}", clusters: $clusters) { name } }`,
    { clusters },
  );
const queryGrouping = async (name, fields, corpus = 'c') =>
  (await server.graphql(`{ corpus(name: "${corpus}") { grouping(name: "${name}") { ${fields} } } }`)).corpus.grouping;
const listPredictions = async (args) =>
  (
    await queryGrouping(
      'run',
      `predictions(${args}) { nodes { document { key } group { name } predictedGroup { name } margin } }`,
    )
  ).predictions.nodes.map(({ document, group, predictedGroup, margin }) => [
    document.key,
    group?.name,
    predictedGroup.name,
    margin,
  ]);
const closeTo = (value) => expect.closeTo(value, 10);

beforeAll(async () => {
  await uploadDocuments(
    server,
    'c',
    ROWS.map(([text, cluster], index) => ({ text, labels: { tags: index === 0 ? ['a', 'b'] : cluster } })),
  );
  await createRun(
    'c',
    'run',
    ROWS.map(([, cluster]) => cluster),
  );
  await createRun(
    'c',
    'no-noise',
    ROWS.map(([, cluster]) => (cluster === '-1' ? null : cluster)),
  );
});

test('MISMATCHED lists the documents whose terms predict another group', async () => {
  expect(await listPredictions('subset: MISMATCHED')).toEqual([['6', 'b', 'a', closeTo(4.526606811450814)]]);
});

test('UNASSIGNED lists noise and documents without a group, but not those without a known term', async () => {
  const noise = ['9', '-1', 'b', closeTo(3.9385285200628806)];
  expect(await listPredictions('subset: UNASSIGNED')).toEqual([
    ['10', undefined, 'c', closeTo(4.054243392581354)],
    noise,
  ]);
  expect(await listPredictions('subset: UNASSIGNED, where: { containing: ["bank"] }')).toEqual([noise]);
});

test('includeNoise: false leaves the noise cluster out of UNASSIGNED', async () => {
  expect((await listPredictions('subset: UNASSIGNED, includeNoise: false')).map(([key]) => key)).toEqual(['10']);
});

test('MISMATCHED lists the documents of rare labels last, across pages', async () => {
  const repeatDocument = (length, text, label) => Array.from({ length }, () => ({ text, labels: { label } }));
  await uploadDocuments(server, 'rare', [
    ...repeatDocument(9, 'cat dog pet vet', 'pets'),
    ...repeatDocument(10, 'stock bond', 'money'),
    ...repeatDocument(1, 'stock', 'pets'),
    ...repeatDocument(1, 'cat dog pet vet', 'rare'),
    ...repeatDocument(1, 'stock bond', 'rare'),
  ]);
  const queryPage = async (args) =>
    (
      await queryGrouping(
        'label',
        `predictions(subset: MISMATCHED, ${args}) { pageInfo { endCursor } nodes { group { name } margin } }`,
        'rare',
      )
    ).predictions;
  const first = await queryPage('first: 2');
  const nodes = [...first.nodes, ...(await queryPage(`after: "${first.pageInfo.endCursor}"`)).nodes];
  expect(nodes.map(({ group }) => group.name)).toEqual(['pets', 'rare', 'rare']);
  expect(nodes[1].margin).toBeGreaterThan(Math.max(nodes[0].margin, nodes[2].margin));
});

test('separability counts a mismatch, noise and unassigned documents as misses', async () => {
  // Of the nine documents with a cluster, only the one that MISMATCHED lists is a miss.
  const { separability, quality, likelihoodGain } = await queryGrouping('run', 'separability quality likelihoodGain');
  expect(separability).toBe(8 / 12);
  expect(quality).toEqual(closeTo(likelihoodGain * (8 / 12) ** 2));
  expect(await queryGrouping('tags', 'separability quality')).toEqual({ separability: null, quality: null });
});

test('separability scores the 5,000 documents in scope whose indexes have the lowest hashes', async () => {
  const length = 6000;
  const hashes = Array.from({ length }, (_, index) => (index * 2654435761) % 2 ** 32);
  const maxHash = hashes.toSorted((left, right) => left - right)[4999];
  // Unassigned documents are misses: all those outside the sample, and the two at its ends.
  const clusters = hashes.map((hash, index) => (hash >= maxHash || hash === 0 ? null : index % 2));
  const texts = ['outside', ...hashes.map((_, index) => (index % 2 ? 'odd' : 'even'))];
  await uploadDocuments(
    server,
    'sampled',
    texts.map((text) => ({ text })),
  );
  await createRun('sampled', 'run', [0, ...clusters]);
  expect(await queryGrouping('run', 'separability(where: { notContaining: ["outside"] })', 'sampled')).toEqual({
    separability: 4998 / 5000,
  });
});

test('representative documents are ordered by margin, with ties in corpus order', async () => {
  const { groups } = await queryGrouping('run', 'groups(orderBy: NAME) { nodes { representativeDocuments { key } } }');
  expect(groups.nodes.map((group) => group.representativeDocuments.map(({ key }) => key).join(' '))).toEqual([
    '9',
    '0 1 2',
    '3 4 5 6',
    '7 8',
  ]);
});

test('a multi-label scheme has no predictions, and represents a label by its single-label documents', async () => {
  const { errors } = await server.request(
    '{ corpus(name: "c") { labelScheme { predictions(subset: MISMATCHED) { totalCount } } } }',
  );
  expect(errors).toMatchObject([
    { extensions: { code: 'BAD_USER_INPUT' }, message: expect.stringContaining('multi-label') },
  ]);
  const { group } = await queryGrouping('tags', 'group(name: "a") { representativeDocuments { key } }');
  expect(group.representativeDocuments).toEqual([{ key: '1' }, { key: '2' }]);
});

test('nearest groups omit the noise cluster', async () => {
  const { group } = await queryGrouping('run', 'group(name: "b") { nearestGroups { group { name } similarity } }');
  expect(group.nearestGroups).toEqual([
    { group: { name: 'a' }, similarity: closeTo(0.2956509729644927) },
    { group: { name: 'c' }, similarity: closeTo(0.025680548097050306) },
  ]);
});

test('coherence is the mean NPMI of the top terms, and null for fewer than two', async () => {
  // The top terms of "c" are rain and wind, which always co-occur, and snow, which is in 1 of their 2 documents of 9.
  const npmiWithSnow = Math.log(9 / 2) / Math.log(9);
  expect(
    await queryGrouping('no-noise', 'group(name: "c") { three: coherence(topTerms: 3) one: coherence(topTerms: 1) }'),
  ).toEqual({
    group: { three: closeTo((1 + 2 * npmiWithSnow) / 3), one: null },
  });
});

test('likelihood gain leaves each posting out', async () => {
  // "c" has 6 of the 27 postings: rain and wind twice each, snow (df 1, so skipped), and cat (df 4) once.
  const expected = (4 * Math.log2((1 / 5 + 1 / 26) / (2 / 26)) + Math.log2(1 / 2)) / 6;
  expect(await queryGrouping('no-noise', 'group(name: "c") { likelihoodGain }')).toEqual({
    group: { likelihoodGain: closeTo(expected) },
  });
});

test('the SQL statements for a review of all clusters do not grow with the clusters', async () => {
  const countStatements = async (clusterCount) => {
    const corpus = `clusters-${clusterCount}`;
    const documents = generateDocuments(900, 12);
    await uploadDocuments(server, corpus, documents);
    await createRun(
      corpus,
      'run',
      documents.map((_, index) => index % clusterCount),
    );
    const before = await getStatementCount(server);
    const { groups } = await queryGrouping(
      'run',
      `groups(first: 400) { nodes {
        likelihoodGain coherence terms(first: 5) { nodes { term { text } } } nearestGroups(first: 1) { similarity }
        representativeDocuments(first: 1) { key snippet }
      } }`,
      corpus,
    );
    expect(groups.nodes).toHaveLength(clusterCount);
    return (await getStatementCount(server)) - before;
  };
  // Background maintenance may add a few statements to either count.
  expect(await countStatements(400)).toBeLessThanOrEqual((await countStatements(4)) + 12);
});

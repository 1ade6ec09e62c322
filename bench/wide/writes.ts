// Each mutation, and the reads that follow it or a restart. Here the repeat is a second write, or restart, of the kind.
import { createRange } from '../support/measure.ts';
import { waitUntilIdle } from '../support/processes.ts';
import { importCorpus, queryCorpus, toLiteral, runMutation, storeGroupings } from '../support/server.ts';
import { type Case, buildCorpusQuery, NAME, generateRun, PERCENT, storeNewGrouping, type Fixture } from './fixture.ts';

interface Write {
  name: string;
  /** The operation's variables, and its field. */
  declared: string;
  field: string;
  /** Does the untimed set-up and returns the variables. `uniqueName` is new each time. */
  variables: (uniqueName: string) => object | Promise<object>;
}

const READS = {
  terms: buildCorpusQuery('terms { nodes { text chi2Max } }'),
  leaderboard: buildCorpusQuery('leaderboard(multiLabel: EXCLUDE) { nodes { score } }'),
};
const CHANGES = '{ added replaced skipped deleted corpus { id } }';
let nameCount = 0;

export function createWriteCases(fixture: Fixture): Case[] {
  const { server } = fixture;
  const toCase = ({ name, declared, field, variables }: Write): Case => {
    const query = `mutation (${declared}) { ${field} }`;
    return {
      name,
      query,
      async prepare() {
        const values = await variables(`new${++nameCount}`);
        await waitUntilIdle(server.pid);
        return () => server.graphql(query, values);
      },
    };
  };
  const createReadsAfter = (event: Case): Case[] =>
    Object.entries(READS).map(([name, query]) => ({
      name: `${name} after ${event.name}`,
      async prepare(isFirst) {
        await server.graphql(query);
        await (
          await event.prepare(isFirst)
        )();
        return () => server.graphql(query);
      },
    }));

  const restart: Case = {
    name: 'corpuscope serve, restarted',
    async prepare() {
      await waitUntilIdle(server.pid);
      await server.stop();
      return () => server.start();
    },
  };
  const edits = [
    ...createDocumentWrites(fixture),
    ...createLabelWrites(fixture),
    ...createRunWrites(fixture),
    ...createCurationWrites(fixture),
  ].map(toCase);
  return [
    ...createCorpusWrites(fixture).map(toCase),
    ...[restart, ...edits].flatMap((writeCase) => [writeCase, ...createReadsAfter(writeCase)]),
  ];
}

function createNamedWrite(name: string, field: string, setUpCase?: (uniqueName: string) => Promise<unknown>): Write {
  return {
    name,
    declared: '$uniqueName: String!',
    field,
    variables: async (uniqueName) => (await setUpCase?.(uniqueName), { uniqueName }),
  };
}

function createCorpusWrites({ server, corpus }: Fixture): Write[] {
  return [
    createNamedWrite('createCorpus', 'createCorpus(name: $uniqueName) { id }'),
    createNamedWrite('deleteCorpus', 'deleteCorpus(name: $uniqueName)', (uniqueName) =>
      importCorpus(server, uniqueName, corpus),
    ),
  ];
}

function createDocumentWrites({ corpus, term, commonTerm }: Fixture): Write[] {
  const unused = corpus.keys.values();
  const labels = [{ names: [corpus.labelNames[0]] }];
  const createAddition = (name: string, keys: (uniqueName: string) => unknown[]): Write => ({
    name,
    declared: '$documents: [DocumentInput!]!',
    field: `addDocuments(corpus: "${NAME}", documents: $documents, onDuplicate: REPLACE) ${CHANGES}`,
    variables: (uniqueName) => ({
      documents: keys(uniqueName).map((key) => ({ key, text: `${term} ${commonTerm} ${uniqueName}`, labels })),
    }),
  });
  return [
    createAddition('addDocuments of 1', (uniqueName) => [uniqueName]),
    createAddition('addDocuments replacing 1', () => [unused.next().value]),
    createAddition('addDocuments of 1,000', (uniqueName) => createRange(1000).map((i) => `${uniqueName}-${i}`)),
    {
      name: 'deleteDocuments of 1',
      declared: '$key: ID!',
      field: `deleteDocuments(corpus: "${NAME}", keys: [$key]) ${CHANGES}`,
      variables: () => ({ key: unused.next().value }),
    },
    createNamedWrite(
      'updateCorpus of the description',
      `updateCorpus(name: "${NAME}", description: $uniqueName) { id }`,
    ),
    createNamedWrite(
      'updateCorpus of the analyzer',
      `updateCorpus(name: "${NAME}", analyzer: { stopWords: [$uniqueName] }) { id }`,
    ),
  ];
}

function createLabelWrites(fixture: Fixture): Write[] {
  const { server, corpus } = fixture;
  const [scheme, label, keys] = [corpus.scheme, corpus.labelNames[0], corpus.keys.slice(-1)];
  const inScheme = `corpus: "${NAME}", scheme: ${toLiteral(scheme)}`;
  const inGrouping = `corpus: "${NAME}", grouping: ${toLiteral(scheme)}`;
  const onePercent = `{ inGroups: [{ grouping: "${PERCENT}", groups: ["50"] }] }`;
  return [
    {
      name: 'setLabels of 1',
      declared: '$uniqueName: ID!',
      field: `setLabels(${inScheme}, keys: ${toLiteral(keys)}, labels: [[$uniqueName]]) { id }`,
      variables: (uniqueName) => ({ uniqueName }),
    },
    createNamedWrite(
      'labelDocuments of 1%',
      `labelDocuments(${inScheme}, where: ${onePercent}, label: $uniqueName, overwrite: true) { id }`,
    ),
    createNamedWrite(
      'updateGroup of a title',
      `updateGroup(${inGrouping}, name: ${toLiteral(label)}, title: $uniqueName) { id }`,
    ),
    createNamedWrite(
      'updateGroup merging 2',
      `updateGroup(${inGrouping}, name: $uniqueName, newName: ${toLiteral(label)}) { id }`,
      (uniqueName) =>
        runMutation(server, 'setLabels', { corpus: NAME, scheme, keys, labels: [[uniqueName]] }, '{ id }'),
    ),
    createNamedWrite('deleteLabelScheme', `deleteLabelScheme(corpus: "${NAME}", name: $uniqueName)`, (uniqueName) =>
      storeNewGrouping(fixture, 'labels', uniqueName),
    ),
    createNamedWrite(
      'deriveLabelScheme',
      `deriveLabelScheme(corpus: "${NAME}", name: $uniqueName, source: { field: "${PERCENT}" }) { id }`,
    ),
    {
      name: 'setLabels of all',
      declared: '$labels: [[ID!]!]!',
      field: `setLabels(${inScheme}, labels: $labels) { id }`,
      variables: async () => ({ labels: Array.from((await generateRun(fixture)).groups, (group) => [group]) }),
    },
  ];
}

function createRunWrites(fixture: Fixture): Write[] {
  return [
    {
      name: 'createRun',
      declared: '$uniqueName: String!, $clusters: [ID]!',
      field: `createRun(corpus: "${NAME}", name: $uniqueName, clusters: $clusters) { id }`,
      variables: async (uniqueName) => ({ uniqueName, clusters: [...(await generateRun(fixture)).groups] }),
    },
    {
      name: 'createRun replacing one',
      declared: '$clusters: [ID]!',
      field: `createRun(corpus: "${NAME}", name: ${toLiteral(fixture.run)}, clusters: $clusters, replace: true) { id }`,
      variables: async () => ({ clusters: [...(await generateRun(fixture)).groups] }),
    },
    {
      name: 'assignClusters of 1',
      declared: '$cluster: ID!',
      field: `assignClusters(corpus: "${NAME}", run: ${toLiteral(fixture.run)}, keys: ${toLiteral(fixture.corpus.keys.slice(-1))}, clusters: [$cluster]) { id }`,
      variables: (cluster) => ({ cluster }),
    },
    createNamedWrite(
      'setTitles',
      `setTitles(corpus: "${NAME}", grouping: ${toLiteral(fixture.run)}, groups: ["0"], titles: [$uniqueName]) { id }`,
    ),
    createNamedWrite(
      'updateRun',
      `updateRun(corpus: "${NAME}", name: ${toLiteral(fixture.run)}, notes: $uniqueName) { id }`,
    ),
    createNamedWrite('deleteRun', `deleteRun(corpus: "${NAME}", name: $uniqueName)`, (uniqueName) =>
      storeNewGrouping(fixture, 'run', uniqueName),
    ),
  ];
}

function createCurationWrites(fixture: Fixture): Write[] {
  const { server } = fixture;
  const [inCorpus, run] = [`corpus: "${NAME}"`, toLiteral(fixture.run)];
  const storeRun = (name: string): Promise<void> => storeNewGrouping(fixture, 'run', name);
  return [
    createNamedWrite('copyGrouping', `copyGrouping(${inCorpus}, grouping: ${run}, name: $uniqueName) { id }`),
    createNamedWrite('copyTitles', `copyTitles(${inCorpus}, from: ${run}, to: $uniqueName) { id }`, storeRun),
    createNamedWrite(
      'mergeGroups',
      `mergeGroups(${inCorpus}, grouping: $uniqueName, groups: ["1"], into: "0") { id }`,
      storeRun,
    ),
    {
      name: 'revertGrouping of a refit',
      declared: '$revision: Int!',
      field: `revertGrouping(${inCorpus}, grouping: ${run}, revision: $revision) { id }`,
      async variables() {
        const variables = await queryCorpus<{ revision: number }>(server, NAME, 'revision');
        await storeGroupings(server, NAME, [{ ...(await generateRun(fixture)), name: fixture.run, mode: 'replace' }]);
        return variables;
      },
    },
  ];
}

import { type Corpus, writeCorpus } from '../support/corpus.ts';
import { measureTime } from '../support/measure.ts';
import { waitForMaintenance, getPeakBytes, waitUntilIdle } from '../support/processes.ts';
import { generateRuns } from '../support/runs.ts';
import { queryCorpus, type Grouping, importCorpus, type Server, storeGroupings } from '../support/server.ts';
import type { CorpusSpec } from './corpora.ts';

/** The corpus under test, and names in it for the queries. */
export interface Fixture {
  server: Server;
  corpus: Corpus;
  id: string;
  /** The term with the highest χ². */
  term: string;
  /** Its most frequent term. */
  commonTerm: string;
  /** Its oldest run. */
  run: string;
  /** The cost to import the corpus and rank its terms. */
  setUp: { importTime: number; rankTime: number; peakBytes: number };
}

export interface Case {
  name: string;
  /** The GraphQL that it sends, which determines the schema coverage. */
  query?: string;
  /** Does the untimed part, and returns the work to time. */
  prepare(isFirst: boolean): Promise<() => Promise<unknown>>;
  /** The server is down from its first run until its clean-up. */
  stopsServer?: boolean;
  cleanUp?(): Promise<unknown>;
}

export const NAME = 'wide';
/** A label scheme and a metadata field that each partition the documents into a hundred parts, 0 to 99. */
export const PERCENT = 'percent';
/** A single-label scheme that omits one document in ten. */
export const LABELS_WITH_GAPS = 'with-gaps';
const RUN_COUNT = 10;

export async function createFixture(
  server: Server,
  { documents, runCount, maxNgram = 1 }: CorpusSpec,
): Promise<Fixture> {
  const corpus = await writeCorpus(
    Iterator.from(documents).map((document, i) => ({ ...document, metadata: { [PERCENT]: i % 100 } })),
  );
  await server.graphql(`mutation { createCorpus(name: "${NAME}", analyzer: { maxNgram: ${maxNgram} }) { id } }`);
  const imported = await measureTime(() => importCorpus(server, NAME, corpus));
  const ranked = await measureTime(() => findTopTerm(server, 'CHI2_MAX'));
  await waitUntilIdle(server.pid);
  const setUp = { importTime: imported.value, rankTime: ranked.value, peakBytes: getPeakBytes(server.pid) };

  const runs = generateRuns(corpus.labels, runCount ?? RUN_COUNT, corpus.labelNames.length);
  const percent: Grouping = { kind: 'labels', name: PERCENT, groups: corpus.labels.map((_, i) => i % 100) };
  await storeGroupings(server, NAME, [percent, ...runs]);
  const keys = corpus.keys.filter((_, i) => i % 10 > 0);
  const labels = Array.from(
    corpus.labels.filter((_, i) => i % 10 > 0),
    (label) => [label],
  );
  await server.graphql(
    `mutation ($keys: [ID!], $labels: [[ID!]!]!) { setLabels(corpus: "${NAME}", scheme: "${LABELS_WITH_GAPS}", keys: $keys, labels: $labels) { id } }`,
    { keys, labels },
  );
  const { id } = await queryCorpus<{ id: string }>(server, NAME, 'id');
  const commonTerm = await findTopTerm(server, 'DOCUMENT_FREQUENCY');
  await waitForMaintenance();
  await waitUntilIdle(server.pid);
  return { server, corpus, id, term: ranked.output, commonTerm, run: runs[0].name, setUp };
}

/** A run never seen before, with a cluster for each document that the corpus has by now. */
export async function generateRun({ server, corpus }: Fixture): Promise<Grouping> {
  const { documentCount } = await queryCorpus<{ documentCount: number }>(server, NAME, 'documentCount');
  const labels = new Int32Array(documentCount).map((_, i) => corpus.labels[i % corpus.labels.length]);
  return generateRuns(labels, 1, corpus.labelNames.length)[0];
}

export async function storeNewGrouping(fixture: Fixture, kind: Grouping['kind'], name: string): Promise<void> {
  const groups = [...(await generateRun(fixture)).groups];
  const [type, field, values] =
    kind === 'run'
      ? ['[ID]!', `createRun(corpus: "${NAME}", name: $name, clusters: $values)`, groups]
      : ['[[ID!]!]!', `setLabels(corpus: "${NAME}", scheme: $name, labels: $values)`, groups.map((group) => [group])];
  await fixture.server.graphql(`mutation ($name: String!, $values: ${type}) { ${field} { id } }`, { name, values });
}

export function buildCorpusQuery(fields: string): string {
  return `{ corpus(name: "${NAME}") { ${fields} } }`;
}

async function findTopTerm(server: Server, metric: string): Promise<string> {
  const fields = `terms(orderBy: { metric: ${metric} }, first: 1) { nodes { text } }`;
  return (await queryCorpus<{ terms: { nodes: { text: string }[] } }>(server, NAME, fields)).terms.nodes[0].text;
}

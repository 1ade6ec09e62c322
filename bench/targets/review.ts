// Reviewing a grouping with no reference: its coherence, and its suspected mislabels.
import { createRange, measureTime } from '../support/measure.ts';
import { queryCorpus, storeGroupings } from '../support/server.ts';
import { createNoisyCopy, createRandom } from '../support/synthetic.ts';
import { type Fixture, TEXTS } from './fixture.ts';
import type { Job } from './job.ts';

const CLUSTER_COUNT = 40;
const FLIPPED_FRACTION = 0.03;

/** gensim is given the top terms. In the first job, Corpuscope has to count and rank them too. */
export async function* createCoherenceJobs(fixture: Fixture): AsyncGenerator<Job<number>> {
  const { server, corpus } = fixture;
  const python = await fixture.getMatrixPython();
  await python.call('review.prepare_texts');
  const run = fixture.findRun(CLUSTER_COUNT) ?? createNoisyCopy(corpus.labels, CLUSTER_COUNT, 0);
  let runCount = 0;
  const storeRun = (): Promise<void> =>
    storeGroupings(server, TEXTS, [{ kind: 'run', name: `coherence-${++runCount}`, groups: run }]);
  const queryRun = async <Output>(fields: string): Promise<Output> =>
    (await queryCorpus<{ run: Output }>(server, TEXTS, `run(name: "coherence-${runCount}") { ${fields} }`)).run;

  async function storeRunAndListTopics(): Promise<string[][]> {
    await storeRun();
    type Cluster = { terms: { nodes: { term: { text: string } }[] } };
    const { groups } = await queryRun<{ groups: { nodes: Cluster[] } }>(
      'groups(first: 1000) { nodes { terms(first: 10) { nodes { term { text } } } } }',
    );
    return groups.nodes.map(({ terms }) => terms.nodes.map(({ term }) => term.text));
  }

  const topics = await storeRunAndListTopics();
  const job: Omit<Job<number>, 'title'> = {
    measure: () => measureTime(async () => (await queryRun<{ coherence: number }>('coherence')).coherence),
    peers: [
      {
        name: 'gensim',
        target: 15,
        unchecked: 'adds an epsilon',
        measure: () => python.call('review.compute_coherence', topics),
      },
    ],
    reference: async () => (await python.call<number>('review.compute_exact_coherence', topics)).output,
    isEqual: (actual, expected) => Math.abs(actual - expected) < 1e-9,
  };
  yield { ...job, title: `Coherence of a run of ${topics.length} clusters, new counts`, prepare: storeRun };
  yield {
    ...job,
    peers: [{ ...job.peers[0], target: 20 }],
    title: 'The same once its top terms have been listed',
    prepare: storeRunAndListTopics,
  };
}

/** The output of each side is the fraction of flipped labels among as many of its top suspects. */
export async function* createMislabelJobs(fixture: Fixture): AsyncGenerator<Job<number>> {
  const { server, corpus } = fixture;
  const python = await fixture.getMatrixPython();
  await python.call('review.prepare_matrix');
  const indexByKey = new Map(corpus.keys.map((key, index) => [key, index]));
  const labelCount = corpus.labelNames.length;
  let labels = corpus.labels;
  let flipCount = 0;
  let schemeCount = 0;

  function getPrecision(side: string, suspects: number[]): number {
    const precision = suspects.filter((index) => labels[index] !== corpus.labels[index]).length / flipCount;
    console.error(`  ${side}: ${(100 * precision).toFixed(1)}% of the top ${flipCount} suspects are flipped labels`);
    return precision;
  }

  async function findSuspects(): Promise<number[]> {
    const fields = `labelScheme(name: "flipped-${schemeCount}") { predictions(subset: MISMATCHED, first: ${flipCount}) { nodes { document { key } } } }`;
    type Output = { labelScheme: { predictions: { nodes: { document: { key: string } }[] } } };
    const { nodes } = (await queryCorpus<Output>(server, TEXTS, fields)).labelScheme.predictions;
    return nodes.map(({ document }) => indexByKey.get(document.key)!);
  }

  yield {
    title: `Suspected mislabels with ${100 * FLIPPED_FRACTION}% of the labels flipped, new counts`,
    warmUpSeconds: 0,
    async prepare(round) {
      const random = createRandom(round);
      labels = corpus.labels.map((label) =>
        random() < FLIPPED_FRACTION ? (label + 1 + Math.floor(random() * (labelCount - 1))) % labelCount : label,
      );
      flipCount = createRange(labels.length).filter((index) => labels[index] !== corpus.labels[index]).length;
      await storeGroupings(server, TEXTS, [{ kind: 'labels', name: `flipped-${++schemeCount}`, groups: labels }]);
    },
    measure: () => measureTime(async () => getPrecision('Corpuscope', await findSuspects())),
    peers: [
      {
        name: 'scikit-learn, five-fold logistic regression',
        target: 20,
        async measure() {
          const { value, output } = await python.call<number[]>('review.find_mislabels', [...labels], flipCount);
          return { value, output: getPrecision('scikit-learn', output) };
        },
      },
    ],
  };
}

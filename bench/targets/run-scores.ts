// Runs scored against labels and against each other. Only the groups matter here, so the documents have no text.
import { writeFile } from 'node:fs/promises';
import type { Python } from '../peers/python.ts';
import { writeCorpus } from '../support/corpus.ts';
import { formatCount } from '../support/markdown.ts';
import { measureTime } from '../support/measure.ts';
import { generateRuns } from '../support/runs.ts';
import { createTemporaryPath } from '../support/temporary-files.ts';
import { queryCorpus, type Grouping, importCorpus, runMutation, storeGroupings } from '../support/server.ts';
import { generateZipfianDocuments } from '../support/synthetic.ts';
import type { Job, Peer } from './job.ts';
import { areScoresEqual } from './equality.ts';
import type { Fixture } from './fixture.ts';

/** A labelled corpus whose runs both sides have loaded. */
interface Sweep extends AsyncDisposable {
  python: Python;
  /** Its number of documents, for a title. */
  size: string;
  labels: Int32Array;
  runs: Grouping[];
  replaceRuns(runs: Grouping[]): Promise<void>;
  queryCorpus<Output>(fields: string): Promise<Output>;
}

const NAME = 'sweep';
const GROUPS = 50;
const SIMILARITY_SHAPES = [
  { runCount: 30, documentCount: 100_000, pairStep: 1, target: 15 },
  { runCount: 500, documentCount: 20_000, pairStep: 100, target: 8 },
];

export async function* createVMeasureJobs(fixture: Fixture): AsyncGenerator<Job<number[]>> {
  await using sweep = await openSweep(fixture, 1_000_000, GROUPS);
  await sweep.replaceRuns(generateRuns(sweep.labels, 1, GROUPS));
  const getBeta = (round: number): number => 0.5 + round / 4;
  yield {
    title: `\`vMeasure(beta)\` of a run of ${sweep.size} documents, cached counts`,
    measure: (round) => measureTime(() => queryComparison(sweep, `vMeasure(beta: ${getBeta(round)})`)),
    peers: createReferencePeers(sweep, 20, (round) => [['vMeasure', getBeta(round)]]),
    isEqual: areScoresEqual,
  };
}

export async function* createThreeScoreJobs(fixture: Fixture): AsyncGenerator<Job<number[]>> {
  await using sweep = await openSweep(fixture, 1_000_000, GROUPS);
  yield {
    title: `V-measure, ARI and AMI of a run of ${sweep.size} documents, new counts`,
    prepare: () => sweep.replaceRuns(generateRuns(sweep.labels, 1, GROUPS)),
    measure: () => measureTime(() => queryComparison(sweep, 'vMeasure adjustedRandIndex adjustedMutualInformation')),
    peers: createReferencePeers(sweep, 40, () => [
      ['vMeasure', 1],
      ['adjustedRandIndex'],
      ['adjustedMutualInformation'],
    ]),
    isEqual: areScoresEqual,
  };
}

export async function* createLeaderboardJobs(fixture: Fixture): AsyncGenerator<Job<number[]>> {
  await using sweep = await openSweep(fixture, 100_000, GROUPS);
  async function rankRuns(metric: string, first: number): Promise<number[]> {
    const fields = `leaderboard(orderBy: { metric: ${metric} }, first: ${first}) { nodes { score run { name } } }`;
    type Output = { leaderboard: { nodes: { score: number; run: { name: string } }[] } };
    const { nodes } = (await sweep.queryCorpus<Output>(fields)).leaderboard;
    return sweep.runs.map(({ name }) => nodes.find(({ run }) => run.name === name)!.score);
  }
  yield {
    title: `Leaderboard of 100 runs of ${sweep.size} documents by AMI, new counts`,
    prepare: () => sweep.replaceRuns(generateRuns(sweep.labels, 100, GROUPS)),
    measure: () => measureTime(() => rankRuns('ADJUSTED_MUTUAL_INFORMATION', 100)),
    peers: createReferencePeers(sweep, 30, () => [['adjustedMutualInformation']]),
    isEqual: areScoresEqual,
  };
  yield {
    title: 'The same by ARI, new counts',
    prepare: () => sweep.replaceRuns(generateRuns(sweep.labels, 100, GROUPS)),
    measure: () => measureTime(() => rankRuns('ADJUSTED_RAND_INDEX', 100)),
    peers: createReferencePeers(sweep, 5, () => [['adjustedRandIndex']]),
    isEqual: areScoresEqual,
  };
  yield {
    title: 'The same by ARI, cached counts',
    measure: (round) => measureTime(() => rankRuns('ADJUSTED_RAND_INDEX', 100 + round)),
    peers: createReferencePeers(sweep, 20, () => [['adjustedRandIndex']]),
    isEqual: areScoresEqual,
  };
}

export async function* createSimilarityJobs(fixture: Fixture): AsyncGenerator<Job<number[]>> {
  for (const { runCount, documentCount, pairStep, target } of SIMILARITY_SHAPES) {
    await using sweep = await openSweep(fixture, documentCount, 20);
    const scorePairs = async (): Promise<number[]> => {
      const { similarity } = await sweep.queryCorpus<{ similarity: { scores: number[][] } }>('similarity { scores }');
      return similarity.scores.flatMap((row, i) => row.slice(i + 1)).filter((_, i) => i % pairStep === 0);
    };
    const note = pairStep > 1 ? ` (peers extrapolated from 1 pair in ${pairStep})` : '';
    yield {
      title: `ARI of every pair of ${runCount} runs of ${sweep.size} documents, new counts${note}`,
      warmUpSeconds: pairStep > 1 ? 0 : undefined,
      prepare: () => sweep.replaceRuns(generateRuns(sweep.labels, runCount, 20)),
      measure: () => measureTime(scorePairs),
      peers: createScorerPeers(target, async (scorer) => {
        const { value, output } = await sweep.python.call<number[]>('scores.score_run_pairs', scorer, pairStep);
        return { value: value * pairStep, output };
      }),
      isEqual: areScoresEqual,
    };
  }
}

export async function openSweep(fixture: Fixture, fullSize: number, labelCount: number): Promise<Sweep> {
  const { server } = fixture;
  const python = await fixture.getPython();
  const documentCount = Math.ceil(fullSize * fixture.scale);
  const corpus = await writeCorpus(generateZipfianDocuments({ documentCount, labelCount, meanWords: 0 }));
  const path = createTemporaryPath('groups');
  await importCorpus(server, NAME, corpus);
  return {
    python,
    size: formatCount(documentCount),
    labels: corpus.labels,
    runs: [],
    async replaceRuns(this: Sweep, runs) {
      for (const { name } of this.runs) await runMutation(server, 'deleteRun', { corpus: NAME, name });
      this.runs = runs;
      await storeGroupings(server, NAME, runs);
      await writeFile(path, [corpus.labels, ...runs.map(({ groups }) => groups)]);
      await python.call('scores.load_runs', path, documentCount);
    },
    queryCorpus: (fields) => queryCorpus(server, NAME, fields),
    [Symbol.asyncDispose]: () => runMutation(server, 'deleteCorpus', { name: NAME }),
  };
}

/** Fields of the first run's comparison with the labels. */
export async function queryComparison(sweep: Sweep, fields: string): Promise<number[]> {
  const query = `run(name: "${sweep.runs[0].name}") { compare { ${fields} } }`;
  return Object.values((await sweep.queryCorpus<{ run: { compare: Record<string, number> } }>(query)).run.compare);
}

function createReferencePeers(sweep: Sweep, target: number, scores: (round: number) => unknown[][]): Peer<number[]>[] {
  return createScorerPeers(target, (scorer, round) =>
    sweep.python.call('scores.score_against_labels', scorer, scores(round)),
  );
}

function createScorerPeers(
  target: number,
  measure: (scorer: string, round: number) => ReturnType<Peer<number[]>['measure']>,
): Peer<number[]>[] {
  return [
    { name: 'scikit-learn', target, measure: (round) => measure('scikit-learn', round) },
    { name: 'NumPy', measure: (round) => measure('NumPy', round) },
  ];
}

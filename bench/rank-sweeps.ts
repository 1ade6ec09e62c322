// Measures how well each score that needs no labels ranks a sweep, against the ranking by AMI with the real labels.
import { basename } from 'node:path';
import { program } from 'commander';
import { computeMean } from '../src/metrics/agreement/summary.ts';
import { RUN_METRICS } from '../src/metrics/groupings/run-metrics.ts';
import { Python } from './peers/python.ts';
import { readDocuments, selectSingleLabelDocuments, writeCorpus } from './support/corpus.ts';
import { printParagraph, printTable } from './support/markdown.ts';
import { parsePositiveInteger } from './support/options.ts';
import { importCorpus, openServer, queryCorpus, storeGroupings } from './support/server.ts';

interface Evaluation {
  /** Spearman's, over the runs that have a score. */
  readonly correlation: number;
  /** The best AMI of the sweep, minus that of the run that the score ranks first. */
  readonly loss: number;
}

const METRICS = Object.entries(RUN_METRICS).filter(([, { needsName }]) => !needsName);

const options = program
  .description('Clusters each corpus with scikit-learn, from the conda prefix that PEERS names, and ranks the runs.')
  .argument('<files...>', 'JSON Lines of {id, text, labels: {scheme: name}}, gzipped or not')
  .option('--documents <count>', 'the size of the seeded sample of each corpus', parsePositiveInteger, 3000)
  .parse()
  .opts<{ documents: number }>();

await using python = new Python();
await using server = await openServer({ database: 'embedded', env: { QUERY_TIMEOUT_MS: '3600000' } });

/** Returns the scores by run name, best first, without the runs that have none. */
async function readScores(corpus: string, ranking: string): Promise<Map<string, number>> {
  type Output = { leaderboard: { nodes: { score: number | null; run: { name: string } }[] } };
  const fields = `leaderboard(${ranking}, first: 100) { nodes { score run { name } } }`;
  const { nodes } = (await queryCorpus<Output>(server, corpus, fields)).leaderboard;
  return new Map(nodes.flatMap(({ run, score }) => (score === null ? [] : [[run.name, score]])));
}

async function evaluateMetric(corpus: string, metric: string, agreements: Map<string, number>): Promise<Evaluation> {
  const scores = await readScores(corpus, `rankBy: { metric: ${metric} }`);
  const rankedAgreements = Array.from(scores.keys(), (name) => agreements.get(name)!);
  const { output } = await python.call<number>('sweeps.compute_spearman', [...scores.values()], rankedAgreements);
  const evaluation = { correlation: output, loss: Math.max(...agreements.values()) - rankedAgreements[0] };
  console.error(`  ${metric} ranks ${scores.keys().next().value} first: ${formatEvaluation(evaluation)}`);
  return evaluation;
}

function formatEvaluation({ correlation, loss }: Evaluation): string {
  return `${correlation.toFixed(2)}; ${loss.toFixed(3)}`;
}

const sweeps = new Map<string, Evaluation[]>();
for (const file of program.args) {
  const documents = selectSingleLabelDocuments(readDocuments(file)).slice(0, options.documents);
  const corpus = await writeCorpus(documents);
  const texts = documents.map(({ text }) => text);
  for (const features of ['words', 'characters']) {
    const name = `sweep-${sweeps.size}`;
    const { output } = await python.call<Record<string, number[]>>('sweeps.fit_sweep', texts, features);
    await importCorpus(server, name, corpus);
    await storeGroupings(
      server,
      name,
      Object.entries(output).map(([run, clusters]) => ({ kind: 'run', name: run, groups: Int32Array.from(clusters) })),
    );
    const agreements = await readScores(name, 'orderBy: { metric: ADJUSTED_MUTUAL_INFORMATION }');
    const title = `${basename(file).split('.')[0]} (${corpus.labelNames.length} labels), ${features}`;
    console.error(`${title}: AMI ranks ${agreements.keys().next().value} first`);
    sweeps.set(title, await Array.fromAsync(METRICS, ([metric]) => evaluateMetric(name, metric, agreements)));
  }
}

const means = METRICS.map((_, index): Evaluation => {
  const computeFieldMean = (field: keyof Evaluation): number =>
    computeMean(Array.from(sweeps.values(), (evaluations) => evaluations[index][field]))!;
  return { correlation: computeFieldMean('correlation'), loss: computeFieldMean('loss') };
});
printParagraph('Each cell is the Spearman correlation with AMI; and the AMI lost by taking the top run, not the best.');
printTable(
  ['Sweep', ...METRICS.map(([, { field }]) => field)],
  Array.from(sweeps.set('Mean', means), ([title, evaluations]) => [title, ...evaluations.map(formatEvaluation)]),
);

// The speed targets: Corpuscope and its peers side by side. Exits non-zero if an output differs or a peer is missing.
import { InvalidArgumentError, program } from 'commander';
import { MissingPeerError } from './peers/prefix.ts';
import { describeCorpus, readDocuments, selectSingleLabelDocuments, writeCorpus } from './support/corpus.ts';
import { printMachine, printParagraph } from './support/markdown.ts';
import { FILE_HELP, parsePositiveInteger, scaleOption } from './support/options.ts';
import { openServer } from './support/server.ts';
import { createEditJobs } from './targets/edits.ts';
import { createResourceUsageJobs } from './targets/resource-usage.ts';
import { createAllGroupTermJobs, createClusterTermJobs, createGroupTermJobs } from './targets/group-terms.ts';
import { type Job, type Result, runJob } from './targets/job.ts';
import { createFirstLeaderboardJobs, createUpdatedLeaderboardJobs } from './targets/label-free-leaderboards.ts';
import { createDuplicateJobs } from './targets/duplicates.ts';
import { createLookupJobs } from './targets/lookups.ts';
import { createPhraseJobs } from './targets/phrases.ts';
import { printResults } from './targets/results.ts';
import {
  createLeaderboardJobs,
  createSimilarityJobs,
  createThreeScoreJobs,
  createVMeasureJobs,
} from './targets/run-scores.ts';
import { createSparseTableJobs } from './targets/sparse-table.ts';
import { Fixture } from './targets/fixture.ts';
import { createImportJobs, createTopTermJobs } from './targets/top-terms.ts';
import { createBaselineJobs } from './targets/baseline.ts';
import { createCoherenceJobs, createMislabelJobs } from './targets/review.ts';

const JOBS: Record<string, (fixture: Fixture) => AsyncIterable<Job>> = {
  import: createImportJobs,
  'top-terms': createTopTermJobs,
  'cluster-terms': createClusterTermJobs,
  'group-terms': createGroupTermJobs,
  'all-group-terms': createAllGroupTermJobs,
  lookups: createLookupJobs,
  phrases: createPhraseJobs,
  coherence: createCoherenceJobs,
  mislabels: createMislabelJobs,
  'v-measure': createVMeasureJobs,
  'three-scores': createThreeScoreJobs,
  leaderboard: createLeaderboardJobs,
  'updated-leaderboard': createUpdatedLeaderboardJobs,
  'first-leaderboard': createFirstLeaderboardJobs,
  similarity: createSimilarityJobs,
  duplicates: createDuplicateJobs,
  edits: createEditJobs,
  resources: createResourceUsageJobs,
  baseline: createBaselineJobs,
  sparse: createSparseTableJobs,
};

function parseJobNames(text: string): string[] {
  const names = text.split(',');
  if (names.every((name) => Object.hasOwn(JOBS, name))) return [...new Set(names)];
  throw new InvalidArgumentError(`Expected some of ${Object.keys(JOBS).join(',')}.`);
}

const options = program
  .description('Times Corpuscope beside its peers, which it finds in the conda prefix that PEERS names.')
  .argument('[file]', FILE_HELP)
  .option(
    '--runs <file>',
    "CSV of the corpus's keys and real runs, for cluster-terms (default: noisy copies of the labels)",
  )
  .option('--jobs <list>', 'the jobs to time', parseJobNames, Object.keys(JOBS))
  .option('--baseline <directory>', 'an installed checkout of an earlier commit, for the baseline job')
  .option('--repeats <count>', 'timed rounds for each median', parsePositiveInteger, 5)
  .addOption(scaleOption)
  .parse()
  .opts<{ runs?: string; baseline?: string; jobs: string[]; repeats: number; scale: number }>();
const [file] = program.args;

const corpus = await writeCorpus(selectSingleLabelDocuments(readDocuments(file, options.scale)));
await using server = await openServer({ database: 'embedded' });
await using fixture = new Fixture(server, corpus, options);

const results: Result[] = [];
const failures: string[] = [];
for (const name of options.jobs) {
  try {
    for await (const job of JOBS[name](fixture)) {
      console.error(job.title);
      results.push(await runJob(job, options.repeats, () => fixture.waitUntilIdle()));
      // Report progress, since the table is printed only at the end.
      const { corpuscopeValue, peerValues } = results.at(-1)!;
      console.error(
        `  Corpuscope ${corpuscopeValue.toPrecision(3)}, peers ${peerValues.map((value) => value.toPrecision(3)).join(', ') || 'none'}`,
      );
    }
  } catch (error) {
    if (!(error instanceof MissingPeerError)) console.error(error);
    failures.push(`The job ${name} is incomplete. ${(error as Error).message}`);
  }
}

printResults(results);
printParagraph(`Medians of ${options.repeats} rounds. Corpus: ${describeCorpus(file, corpus)}.`);
if (fixture.versions.length > 0) printParagraph(`Peers: ${fixture.versions.join(', ')}.`);
printMachine({ embedded: true });
failures.forEach(printParagraph);
if (failures.length > 0 || results.some(({ mismatchedPeers }) => mismatchedPeers.size > 0)) process.exitCode = 1;

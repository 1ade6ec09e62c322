// The flags of the commands that compute statistics.
import { type Command, Option } from 'commander';
import { createClientAction, createLazyAction } from './actions.ts';
import { addFileOptions } from './import-commands.ts';
import {
  collectRepeatedOption,
  createEnumOption,
  createFormatOption,
  createMultiLabelOption,
  createNoiseOption,
  createWhereOption,
  parseIntegerOption,
  parseJsonObjectOption,
  parseNumberOption,
} from './options.ts';

const format = createFormatOption();
const where = createWhereOption();
const noise = createNoiseOption();
const multiLabel = createMultiLabelOption('refuse');
const by = new Option('--by <grouping>', 'a label scheme or run (default: the default scheme)');
const against = new Option('--against <grouping>', 'the reference label scheme or run (default: the default scheme)');
const runMetric = new Option(
  '--metric <name>',
  'the score to rank by: a field of Comparison such as vMeasure, or consensus, likelihoodGain, coherence or ' +
    'metrics.NAME (default: adjustedMutualInformation, or consensus without labels)',
);
const ascending = new Option('--ascending', 'rank the lowest value of --metric metrics.NAME first');
const beta = new Option('--beta <number>', 'the weight of completeness in vMeasure').argParser(parseNumberOption);
const minDf = new Option('--min-df <n>', 'only terms in at least this many documents').argParser(parseIntegerOption);
const excludeStopWords = new Option(
  '--exclude-stop-words <language>',
  'exclude the terms of a stop list, such as en or zh; repeatable',
).argParser(collectRepeatedOption);

export function addAnalysisCommands(program: Command): void {
  addTermCommands(program);
  addRunCommands(program);
  addLabelCommands(program);
  program
    .command('report <corpus>')
    .description('write one HTML page about the runs, clusters and terms')
    .requiredOption('--out <file.html>', 'the output file; - for standard output')
    .option('--run <name>', 'the run to describe (default: the best one)')
    .option('--examples <n>', 'add this many representative passages to each cluster', parseIntegerOption)
    .option('--trend <scheme>', "plot each cluster's fraction over this scheme, such as one from derive-labels")
    .addOption(against)
    .addOption(runMetric)
    .addOption(ascending)
    .addOption(minDf)
    .addOption(excludeStopWords)
    .addOption(noise)
    .addOption(createMultiLabelOption('exclude'))
    .action(createClientAction(async () => (await import('./commands/report.ts')).writeReport));
  program
    .command('query')
    .description('send a GraphQL operation and print the complete response')
    .argument('<query>', 'the operation, a .graphql file, or - for standard input')
    .option('--variables <json>', 'its variables', parseJsonObjectOption)
    .action(createLazyAction(async () => (await import('./commands/query.ts')).runQuery));
}

function addTermCommands(program: Command): void {
  program
    .command('terms <corpus>')
    .description('rank the terms that distinguish groups, or one group')
    .addOption(by)
    .option('--group <name>', 'the name or title of one label or cluster')
    .addOption(new Option('--ungrouped', 'ignore labels, and count every document').conflicts(['by', 'group']))
    .option(
      '--metric <name>',
      'the field to rank by (default: informationGain; logLikelihoodRatio with --group; documentFrequency if ungrouped)',
    )
    .option('--first <n>', 'the number of terms', parseIntegerOption, 20)
    .addOption(where)
    .addOption(minDf)
    .addOption(excludeStopWords)
    .option('--smoothing <number>', 'added to each count, for miAvg, miMax and pmi', parseNumberOption)
    .option('--positive-only', 'ignore groups in which a term is under-represented, for chi2Avg and chi2Max')
    .addOption(format)
    .action(createClientAction(async () => (await import('./commands/terms.ts')).printTerms));
}

function addRunCommands(program: Command): void {
  program
    .command('leaderboard <corpus>')
    .description('rank the clustering runs, with or without labels')
    .addOption(against)
    .addOption(runMetric)
    .addOption(ascending)
    .addOption(beta)
    .addOption(
      new Option('--settings', 'one row for each setting: the runs that differ only in their seed').conflicts([
        'lead',
        'commonDocuments',
      ]),
    )
    .option('--first <n>', 'the number of rows (default: all)', parseIntegerOption)
    .addOption(where)
    .addOption(noise)
    .addOption(multiLabel)
    .option('--common-documents', 'score every run on only the documents that all runs cover')
    .option('--lead', "add the best run's lead over each other run, with its 95% interval and p-value")
    .addOption(format)
    .action(createClientAction(async () => (await import('./commands/leaderboard.ts')).printLeaderboard));
  program
    .command('clusters <corpus>')
    .description('describe each cluster of a run')
    .requiredOption('--run <name>', 'the run, or a label scheme')
    .addOption(
      new Option('--sort <order>', 'largest first, by name, or lowest likelihood gain first')
        .choices(['size', 'name', 'gain'])
        .default('size'),
    )
    .option('--terms <n>', 'the number of terms for each cluster', parseIntegerOption, 6)
    .addOption(minDf)
    .addOption(excludeStopWords)
    .addOption(format)
    .action(createClientAction(async () => (await import('./commands/clusters.ts')).printClusters));
  program
    .command('compare <corpus> <grouping>')
    .description('score a label scheme or run against another')
    .addOption(against)
    .addOption(
      createEnumOption(
        '--matching <method>',
        'how to pair groups (default: by-name for two label schemes that share a label, else optimal)',
        ['by-name', 'optimal'],
      ),
    )
    .option('--by-label', 'print only the precision, recall and F1 of each label')
    .addOption(beta)
    .addOption(where)
    .addOption(noise)
    .addOption(multiLabel)
    .addOption(format)
    .action(createClientAction(async () => (await import('./commands/compare.ts')).printComparison));
}

function addLabelCommands(program: Command): void {
  const mislabels = program
    .command('mislabels <corpus>')
    .description('list suspected mislabels')
    .option('--against <scheme>', 'the label scheme to check (default: the default scheme)')
    .option('--first <n>', 'the number of documents', parseIntegerOption, 100)
    .option(
      '--reviewed <file>',
      'skip the documents in this earlier output that still have the label shown there; repeatable',
      collectRepeatedOption,
    )
    .addOption(where)
    .addOption(format)
    .optionsGroup('Checking labels against clusters, instead of predicting them from terms:')
    .option('--run <name>', 'the run; one with many clusters finds the most')
    .option(
      '--min-share <number>',
      "the minimum fraction of a cluster's documents with its majority label (default: 0.8)",
      parseNumberOption,
    )
    .option('--min-support <n>', 'the minimum number of those documents (default: 5)', parseIntegerOption)
    .addOption(createMultiLabelOption('refuse'))
    .action(createLazyAction(async () => (await import('./commands/mislabels.ts')).printMislabels));
  addFileOptions(mislabels);
  program
    .command('predict <corpus>')
    .description('suggest a label or cluster for each unassigned or noise document')
    .addOption(by)
    .option('--min-margin <number>', 'only predictions with at least this margin', parseNumberOption)
    .option('--first <n>', 'the number of documents, highest margin first (default: all)', parseIntegerOption)
    .addOption(where)
    .addOption(format)
    .action(createClientAction(async () => (await import('./commands/predict.ts')).printPredictions));
}

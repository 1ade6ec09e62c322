// The flags of the commands that rank, describe and compare runs.
import { type Command, Option } from 'commander';
import { createClientAction } from './actions.ts';
import * as shared from './analysis-options.ts';
import { createEnumOption, createMultiLabelOption, createWhereOption, parseIntegerOption } from './options.ts';

export function addRunCommands(program: Command): void {
  program
    .command('leaderboard <corpus>')
    .summary('rank the clustering runs, with or without labels')
    .description(
      'Rank the clustering runs, with or without labels.\n\n' +
        '"clusters" does not count noise, and "unassigned" counts the documents that a run lacks. Read "coverage" with ' +
        'the score: a run that omits the hard documents scores higher. A setting\'s "stability" is the mean adjusted ' +
        'Rand index between its runs.\n\n' +
        'A run is marked "partial", and follows the others, if it assigns fewer than 80% as many documents as the ' +
        'largest run. It is marked "edited" if documents were moved after it was stored. "separability", beside ' +
        'quality, is the fraction of documents whose terms lead back to their own cluster.\n\n' +
        'With --lead, "lead" is the best run\'s score minus this one\'s, on the documents that both cover, and ' +
        '"leadLow" to "leadHigh" is its 95% interval. The test covers the sampling of documents, not the variance ' +
        'between seeds. Each row resamples the corpus, so limit a long sweep with --first.',
    )
    .addOption(shared.against)
    .addOption(shared.runMetric)
    .addOption(shared.ascending)
    .addOption(shared.beta)
    .addOption(
      new Option(
        '--settings',
        'one row for each setting: the runs whose params differ only in seed or random_state',
      ).conflicts(['lead', 'commonDocuments']),
    )
    .option('--first <n>', 'the number of rows (default: all)', parseIntegerOption)
    .addOption(shared.where)
    .addOption(shared.deduplicate)
    .addOption(shared.noise)
    .addOption(shared.multiLabel)
    .option('--common-documents', 'score and test every run on only the documents that all runs cover')
    .option('--lead', "test the best run's lead over each other run; needs a reference")
    .addOption(shared.format)
    .action(createClientAction(async () => (await import('./commands/leaderboard.ts')).printLeaderboard));
  program
    .command('clusters <corpus>')
    .summary('describe each cluster of a run, or each label')
    .description(
      'Describe each cluster of a run, or each label of a scheme.\n\n' +
        'A low "likelihoodGain" marks a weak cluster. "similarity" is the cosine between the terms of a cluster and ' +
        'its nearest one. CSV and JSON also have "terms": the top terms by log-likelihood ratio. To set titles, fill ' +
        'in the "title" column of the CSV and pass it to import-titles.',
    )
    .addOption(new Option('--run <name>', 'the run').conflicts('by'))
    .addOption(shared.by)
    .addOption(
      new Option('--sort <order>', 'largest first, by name, or lowest likelihood gain first')
        .choices(['size', 'name', 'gain'])
        .default('size'),
    )
    .option('--terms <n>', 'the number of keywords and terms for each cluster', parseIntegerOption, 6)
    .addOption(shared.where)
    .addOption(shared.deduplicate)
    .addOption(shared.minDf)
    .addOption(shared.excludeStopWords)
    .addOption(shared.format)
    .action(createClientAction(async () => (await import('./commands/clusters.ts')).printClusters));
  program
    .command('compare <corpus> <grouping>')
    .summary('score a label scheme or run against another')
    .description(
      'Score a label scheme or run against another.\n\n' +
        "The table shows the main scores and where the two differ. Matching by name adds Cohen's kappa, macro F1, and " +
        "each label's precision, recall and F1. CSV has every score, or with --by-label the labels. JSON is one " +
        'object with both.',
    )
    .addOption(shared.against)
    .option('--all', 'show every score in the table')
    .addOption(
      createEnumOption(
        '--matching <method>',
        'how to pair groups (default: by-name for two label schemes that share a label, else optimal)',
        ['by-name', 'optimal'],
      ),
    )
    .option('--by-label', 'print only the precision, recall and F1 of each label')
    .addOption(shared.beta)
    .addOption(shared.where)
    .addOption(shared.deduplicate)
    .addOption(shared.noise)
    .addOption(shared.multiLabel)
    .addOption(shared.format)
    .action(createClientAction(async () => (await import('./commands/compare.ts')).printComparison));
  program
    .command('match <corpus> <run>')
    .summary('list the clusters that continue, are new or are gone since another run')
    .description(
      'List which clusters of a run continue from an earlier run, which are new, and which are gone. ' +
        'The two may cover different documents.\n\n' +
        '"overlap" is the Jaccard index of two clusters on the documents that both runs assign, and "similarity" the ' +
        'cosine between their terms. For a cluster that is new or gone, that is the similarity to its "nearest" ' +
        'cluster in the other run. CSV and JSON also have "terms".',
    )
    .requiredOption('--against <run>', 'the earlier run, or a label scheme')
    .option('--copy-titles', 'first give each continued cluster that has no title the title of its predecessor')
    .option('--terms <n>', 'the number of keywords and terms for each cluster', parseIntegerOption, 6)
    .addOption(shared.format)
    .action(createClientAction(async () => (await import('./commands/match.ts')).printMatches));
  program
    .command('trends <corpus>')
    .summary('list the groups that grew and shrank')
    .description(
      "Compare each group's share of the documents of --where with its share of the baseline, greatest growth first.\n\n" +
        '"trend" is set if "qValue", which allows for testing every group, is at most 0.05. To select a period, create ' +
        'a scheme with derive-labels, and pass for example --where week=2026-W10 --baseline week=2026-W09.',
    )
    .addOption(shared.by)
    .addOption(createWhereOption().makeOptionMandatory())
    .addOption(
      createWhereOption(
        '--baseline <filter>',
        'the documents to compare with, written as --where is (default: all others)',
      ),
    )
    .addOption(shared.deduplicate)
    .addOption(shared.format)
    .action(createClientAction(async () => (await import('./commands/trends.ts')).printTrends));
  program
    .command('report <corpus>')
    .summary('write one HTML page about the clusters, runs and terms')
    .description(
      'Write one HTML page that says what the clusters of a run are, and how that run compares with the others. ' +
        'It runs no script, needs no network, and contains no document text unless --examples is given.',
    )
    .requiredOption('--out <file.html>', 'the output file; - for standard output')
    .option('--run <name>', 'the run to describe (default: the best one that is not partial)')
    .option('--examples <n>', "each cluster's row expands to this many representative passages", parseIntegerOption)
    .option('--trend <scheme>', "plot each cluster's fraction over this scheme, such as one from derive-labels")
    .addOption(shared.against)
    .addOption(shared.runMetric)
    .addOption(shared.ascending)
    .addOption(shared.where)
    .addOption(shared.deduplicate)
    .addOption(shared.minDf)
    .addOption(shared.excludeStopWords)
    .addOption(shared.noise)
    .addOption(createMultiLabelOption('exclude'))
    .action(createClientAction(async () => (await import('./commands/report.ts')).writeReport));
}

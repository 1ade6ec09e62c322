// The flags of the commands that analyze terms and documents.
import { type Command, Option } from 'commander';
import { DEFAULT_DUPLICATE_THRESHOLD } from '../common/graphql-operation.ts';
import { createClientAction, createLazyAction } from './actions.ts';
import * as shared from './analysis-options.ts';
import { addFileOptions } from './import-commands.ts';
import {
  collectRepeatedOption,
  createMultiLabelOption,
  parseIntegerOption,
  parseJsonObjectOption,
  parseNumberOption,
} from './options.ts';
import { addRunCommands } from './run-commands.ts';

export function addAnalysisCommands(program: Command): void {
  addTermCommands(program);
  addRunCommands(program);
  addDocumentCommands(program);
  program
    .command('query')
    .summary('send a GraphQL operation and print the complete response')
    .description(
      'Send a query or mutation, and print the complete response as JSON. Exits with 1 if that contains errors. ' +
        'A corpus or run that does not exist is null, not an error.',
    )
    .argument('<query>', 'the operation, a .graphql or .gql file, or - for standard input')
    .option('--variables <json>', 'its variables', parseJsonObjectOption)
    .action(createLazyAction(async () => (await import('./commands/query.ts')).runQuery));
}

function addTermCommands(program: Command): void {
  program
    .command('terms <corpus>')
    .summary('rank the terms that distinguish groups, or one group')
    .description(
      'Rank the terms that distinguish the groups of --by, or one group.\n\n' +
        'Documents with no group are excluded. Without --by, the terms are ungrouped if the selected documents have ' +
        'fewer than two labels in the default scheme. "topGroup" is the group in which a term is most ' +
        'over-represented. The table hides stop words; CSV and JSON list them, unless --exclude-stop-words is given.',
    )
    .addOption(shared.by)
    .option('--group <name>', 'the name or title of one label or cluster')
    .addOption(new Option('--ungrouped', 'ignore labels, and count every document').conflicts(['by', 'group']))
    .option(
      '--metric <name>',
      'a field of Term, or of Association with --group ' +
        '(default: informationGain; logLikelihoodRatio with --group; documentFrequency if ungrouped)',
    )
    .option('--first <n>', 'the number of terms', parseIntegerOption, 20)
    .addOption(shared.where)
    .addOption(shared.deduplicate)
    .addOption(shared.minDf)
    .addOption(shared.excludeStopWords)
    .addOption(new Option('--include-stop-words', 'show stop words in the table too').conflicts('excludeStopWords'))
    .option('--smoothing <number>', 'added to each count, for miAvg, miMax and pmi', parseNumberOption)
    .option('--positive-only', 'ignore groups in which a term is under-represented, for chi2Avg and chi2Max')
    .addOption(shared.format)
    .action(createClientAction(async () => (await import('./commands/terms.ts')).printTerms));
  program
    .command('term <corpus> <text>')
    .summary("print one word's or phrase's scores, groups and passages")
    .description(
      'Print the scores of one word or phrase, the groups in which it is most over-represented, and a few passages.\n\n' +
        'The text is analyzed as a document is. CSV has every score, or with --by-group the groups. JSON is one object ' +
        'with the scores, groups and passages.',
    )
    .option('--exact', 'take the text as the stored term that "terms" lists, such as a stem, without analyzing it')
    .addOption(shared.by)
    .addOption(new Option('--ungrouped', 'ignore labels, and count every document').conflicts(['by', 'byGroup']))
    .option('--all', 'show every score in the table')
    .option('--by-group', 'print only the groups')
    .option('--first <n>', 'the number of groups', parseIntegerOption, 10)
    .option('--examples <n>', 'the number of passages', parseIntegerOption, 3)
    .addOption(shared.where)
    .addOption(shared.deduplicate)
    .addOption(shared.format)
    .action(createClientAction(async () => (await import('./commands/term.ts')).printTerm));
}

function addDocumentCommands(program: Command): void {
  const mislabels = program
    .command('mislabels <corpus>')
    .summary('list suspected mislabels')
    .description(
      'List the documents whose terms predict another label than their own, highest margin first. ' +
        'The CSV has the complete texts; correct its labels and pass it to import-labels.',
    )
    .option('--against <scheme>', 'the label scheme to check (default: the default scheme)')
    .option('--first <n>', 'the number of documents', parseIntegerOption, 100)
    .option(
      '--reviewed <file>',
      'skip the documents in this earlier output that still have the label shown there; repeatable',
      collectRepeatedOption,
    )
    .addOption(shared.where)
    .addOption(shared.deduplicate)
    .addOption(shared.format)
    .optionsGroup('Checking labels against clusters, instead of predicting them from terms:')
    .option('--run <name>', 'the run; one with many clusters finds the most')
    .option(
      '--min-share <number>',
      "the minimum fraction of a cluster's labelled documents with its majority label (default: 0.8)",
      parseNumberOption,
    )
    .option('--min-support <n>', 'the minimum number of those documents (default: 5)', parseIntegerOption)
    .addOption(createMultiLabelOption('refuse'))
    .action(createLazyAction(async () => (await import('./commands/mislabels.ts')).printMislabels));
  addFileOptions(mislabels);
  program
    .command('predict <corpus>')
    .summary('suggest a label or cluster for each unassigned document')
    .description(
      'Suggest a group for each document that has none in --by, highest margin first. A document that shares no term ' +
        'with the assigned ones gets no suggestion. Pass the CSV to import-labels, or for a run to import-runs --append.',
    )
    .addOption(shared.by)
    .option('--include-noise', "also suggest a cluster for each of a run's noise documents")
    .option('--min-margin <number>', 'only predictions with at least this margin', parseNumberOption)
    .option('--first <n>', 'the number of documents (default: all)', parseIntegerOption)
    .addOption(shared.where)
    .addOption(shared.deduplicate)
    .addOption(shared.format)
    .action(createClientAction(async () => (await import('./commands/predict.ts')).printPredictions));
  program
    .command('duplicates <corpus>')
    .summary('list the sets of duplicate and near-duplicate documents')
    .description(
      'List the sets of duplicate and near-duplicate documents, largest first.\n\n' +
        'The table has a row for each set. CSV and JSON have a row for each document, with its labels in the default ' +
        'scheme and in --spanning; correct them in the CSV and pass it to import-labels. --where lists the whole sets ' +
        'that have a matching document.',
    )
    .option(
      '--threshold <number>',
      "the minimum Jaccard index of two documents' sets of terms, from 0.5 to 1",
      parseNumberOption,
      DEFAULT_DUPLICATE_THRESHOLD,
    )
    .option(
      '--spanning <grouping>',
      'only sets whose documents differ in this grouping: conflicting labels, or a leak between splits',
    )
    .option('--first <n>', 'the number of sets (default: 20 in a table, else all)', parseIntegerOption)
    .addOption(shared.where)
    .addOption(shared.format)
    .action(createClientAction(async () => (await import('./commands/duplicates.ts')).printDuplicates));
}

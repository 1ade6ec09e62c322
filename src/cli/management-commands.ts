// The flags of the commands that serve, list, edit, delete, export and restore.
import type { Command } from 'commander';
import { createClientAction, createLazyAction } from './actions.ts';
import { addEditOptions, addFileOptions } from './import-commands.ts';
import {
  createDeduplicateOption,
  createEnumOption,
  createFormatOption,
  createWhereOption,
  parseNumberOption,
} from './options.ts';

const YES_DESCRIPTION = 'skip the confirmation prompt on a terminal';

export function addManagementCommands(program: Command): void {
  program
    .command('serve')
    .description('serve the GraphQL API')
    .option('--demo', 'load the demo corpora', false)
    .action(createLazyAction(async () => (await import('./commands/serve.ts')).runServer));
  program
    .command('list')
    .description('list the corpora')
    .addOption(createFormatOption())
    .action(createClientAction(async () => (await import('./commands/list.ts')).listCorpora));
  program
    .command('runs <corpus>')
    .description('list the clustering runs')
    .addOption(createFormatOption())
    .action(createClientAction(async () => (await import('./commands/runs.ts')).listRuns));
  program
    .command('delete <corpus>')
    .description('delete a corpus with its labels and runs')
    .option('--yes', YES_DESCRIPTION)
    .action(createClientAction(async () => (await import('./commands/delete.ts')).deleteCorpus));
  program
    .command('delete-run <corpus> <run>')
    .description('delete a run with its titles')
    .option('--yes', YES_DESCRIPTION)
    .action(createClientAction(async () => (await import('./commands/delete-run.ts')).deleteRun));
}

export function addEditCommands(program: Command): void {
  const importTitles = program
    .command('import-titles <corpus> <file>')
    .summary("set the titles of a run's clusters")
    .description('Set titles from a file such as "clusters --format csv" writes. An empty cell clears a title.')
    .requiredOption('--run <name>', 'the run, or a label scheme')
    .option('--cluster <column>', 'the column of cluster names', 'cluster')
    .option('--title <column>', 'the column of titles', 'title')
    .action(createLazyAction(async () => (await import('./commands/import-titles.ts')).importTitles));
  addEditOptions(addFileOptions(importTitles).option('--dry-run', 'list the changes and store nothing'));

  const intervals = ['year', 'quarter', 'month', 'week', 'day'];
  program
    .command('derive-labels <corpus> <name>')
    .summary('create a label scheme that is computed from a metadata field')
    .description(
      'Create a read-only label scheme from a metadata field. It follows every later write of documents. ' +
        'Each distinct value is a label, unless --interval or --width groups the values.',
    )
    .requiredOption('--field <name>', 'the metadata field')
    .addOption(createEnumOption('--interval <unit>', 'group dates by this interval', intervals).conflicts('width'))
    .option('--time-zone <name>', 'first convert times with an offset to this IANA zone (default: dates as written)')
    .option('--width <number>', 'group numbers into buckets of this width', parseNumberOption)
    .action(createClientAction(async () => (await import('./commands/derive-labels.ts')).deriveLabels));
}

export function addExportCommands(program: Command): void {
  program
    .command('documents <corpus>')
    .description('print every document with its labels and clusters')
    .option('--run <name>', "include only this run, and add its clusters' titles")
    .option('--tokens', "add each document's terms")
    .addOption(createWhereOption())
    .addOption(createDeduplicateOption())
    .option('--label-separator <text>', 'the separator of several labels in a CSV cell (default: a JSON list)')
    .addOption(createFormatOption(['csv', 'jsonl']))
    .action(createClientAction(async () => (await import('./commands/documents.ts')).printDocuments));
  program
    .command('export <corpus>')
    .description('write a corpus with its labels and runs to one file')
    .requiredOption('--out <file>', 'the output file, gzipped if its name ends in .gz; - for standard output')
    .action(createClientAction(async () => (await import('./commands/export.ts')).exportCorpus));
  program
    .command('restore <file>')
    .description('create a corpus from a file that export wrote')
    .option('--as <name>', 'the name of the corpus (default: the name in the file)')
    .action(createLazyAction(async () => (await import('./commands/restore.ts')).restoreCorpus));
}

// The flags of the commands that list and undo the writes to a grouping, and that curate its groups.
import type { Command } from 'commander';
import { createClientAction } from './actions.ts';
import { format } from './analysis-options.ts';
import { parseIntegerOption } from './options.ts';

export function addCurationCommands(program: Command): void {
  program
    .command('history <corpus> <grouping>')
    .summary('list the versions of a label scheme or run, or what changed')
    .description('List the versions of a label scheme or run, newest first. Each write that changed it is one version.')
    .option('--changes', 'list the documents whose groups changed, with before and after')
    .option(
      '--since <revision>',
      'with --changes: compare with this revision (default: the version before the current one)',
      parseIntegerOption,
    )
    .option('--first <n>', 'the number of rows (default: all)', parseIntegerOption)
    .addOption(format)
    .action(createClientAction(async () => (await import('./commands/history.ts')).printHistory));
  program
    .command('revert <corpus> <grouping>')
    .summary('undo the last write to a label scheme or run')
    .description(
      'Undo the last write to a label scheme or run, or return to an earlier version. ' +
        'A revert is a new version, so a second revert undoes the first.',
    )
    .option('--to <revision>', 'a revision that history lists', parseIntegerOption)
    .addOption(format)
    .action(createClientAction(async () => (await import('./commands/revert.ts')).revertGrouping));
  program
    .command('copy <corpus> <grouping> <name>')
    .description('copy a label scheme or run')
    .option('--as-labels', "create a label scheme: a cluster's title becomes its label, and noise gets none")
    .option('--revision <n>', 'copy the version at this revision (default: the current one)', parseIntegerOption)
    .addOption(format)
    .action(createClientAction(async () => (await import('./commands/copy.ts')).copyGrouping));
  program
    .command('merge <corpus> <grouping> <group...>')
    .summary('merge clusters or labels')
    .description('Merge clusters or labels, given by name or title. "corpuscope revert" undoes it.')
    .requiredOption('--into <group>', 'the existing group that receives their documents; it keeps its title')
    .addOption(format)
    .action(createClientAction(async () => (await import('./commands/merge.ts')).mergeGroups));
}

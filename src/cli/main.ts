import { createRequire } from 'node:module';
import { debuglog } from 'node:util';
import { Command, Option } from 'commander';
import { UserError } from '../common/errors.ts';
import { addAnalysisCommands } from './analysis-commands.ts';
import { addCurationCommands } from './curation-commands.ts';
import { addImportCommands } from './import-commands.ts';
import { addEditCommands, addExportCommands, addManagementCommands } from './management-commands.ts';
import { printToStderr } from './terminal.ts';

const { version, description } = createRequire(import.meta.url)('../../package.json');

/** Parses `argv` and runs the command. On failure, prints the error and sets the exit code to 1. */
export async function main(argv: string[]): Promise<void> {
  const program = new Command('corpuscope')
    .description(description)
    .version(version)
    .addOption(
      new Option('--url <url>', 'the base URL of a server to use instead of the data directory').env('CORPUSCOPE_URL'),
    )
    .addOption(new Option('--token <token>', "the server's bearer token").env('CORPUSCOPE_TOKEN'))
    .configureHelp({ showGlobalOptions: true, subcommandTerm: (command) => command.name() })
    .helpCommand(false)
    .showHelpAfterError('(add --help to see the usage)');
  addManagementCommands(program.commandsGroup('Serve and manage:'));
  addImportCommands(program.commandsGroup('Import and edit:'));
  addEditCommands(program);
  addCurationCommands(program.commandsGroup('Curate and undo:'));
  addAnalysisCommands(program.commandsGroup('Analyze:'));
  addExportCommands(program.commandsGroup('Export and restore:'));

  // EPIPE only means that the reader, such as `head`, closed the pipe.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE') return;
    reportError(new UserError('UNAVAILABLE', `Cannot write to standard output: ${error.message}.`));
  });
  await program.parseAsync(argv).catch(reportError);
}

function reportError(error: unknown): void {
  const message = error instanceof Error ? error.message : String(error);
  const hint = error instanceof UserError ? '' : ' (NODE_DEBUG=corpuscope prints the stack trace)';
  printToStderr(`error: ${message}${hint}`);
  debuglog('corpuscope')('%O', error);
  process.exitCode = 1;
}

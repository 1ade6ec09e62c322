// Commander actions that import a command's module only when it runs, so that `--help` and other commands start fast.
import type { Command } from 'commander';
import type { Client } from './client.ts';

type Action = (this: Command) => Promise<void>;

/** Connects to the server, then calls the handler with the client, the positional arguments and the options. */
export function createClientAction(
  loadHandler: () => Promise<(client: Client, ...args: never[]) => Promise<void>>,
): Action {
  return createAction(async (command) => {
    const [{ connectToServer }, handler] = await Promise.all([import('./connect.ts'), loadHandler()]);
    await using connection = await connectToServer(command.optsWithGlobals());
    await handler(connection.client, ...(command.processedArgs as never[]), command.opts() as never);
  });
}

/**
 * Calls the handler with the positional arguments and the options, global ones included. The handler connects after
 * it has read its input, because the process that writes to its standard input may need the data directory lock too.
 */
export function createLazyAction(loadHandler: () => Promise<(...args: never[]) => Promise<void>>): Action {
  return createAction(async (command) => {
    const handler = await loadHandler();
    await handler(...(command.processedArgs as never[]), command.optsWithGlobals() as never);
  });
}

function createAction(runCommand: (command: Command) => Promise<void>): Action {
  return async function () {
    try {
      await runCommand(this);
    } catch (error) {
      const { translateServerError } = await import('./server-errors.ts');
      throw translateServerError(error, this);
    }
  };
}

import { UserError } from '../../common/errors.ts';
import { startServer } from '../../http/server.ts';
import { readSettings } from '../../common/settings.ts';
import { printDatabaseLocation } from '../connect.ts';
import { loadDemo } from '../demo.ts';
import { printLine } from '../terminal.ts';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM'];

/** Serves until SIGINT or SIGTERM. Repeating the signal exits immediately, which loses no acknowledged write. */
export async function runServer({ demo }: { demo: boolean }): Promise<void> {
  const settings = readSettings();
  if (demo && settings.readToken && !settings.writeToken)
    throw new UserError('FORBIDDEN', '--demo requires WRITE_TOKEN, but only READ_TOKEN is set.');
  printDatabaseLocation(settings);
  const server = await startServer(settings, demo ? { prepare: (url) => loadDemo(url, settings.writeToken) } : {});

  const { promise: stopped, resolve: stop } = Promise.withResolvers<unknown>();
  for (const signal of STOP_SIGNALS) process.once(signal, stop);
  printLine(`Corpuscope is ready at ${server.url}/graphql (without internet access: ${server.url}/graphiql)`);
  await stopped;
  await server.close();
}

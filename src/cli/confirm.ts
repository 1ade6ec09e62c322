import { createInterface } from 'node:readline';
import { createBadInputError } from '../common/errors.ts';
import { escapeControlCharacters } from './terminal.ts';

/** On a terminal, and without `--yes`, prompts the user and throws unless the reply is "y" or "yes". */
export async function confirmDeletion(subject: string, { yes }: { yes?: boolean }): Promise<void> {
  if (yes || !process.stdin.isTTY || !process.stderr.isTTY) return;
  process.stderr.write(`Delete ${escapeControlCharacters(subject)}? [y/N] `);
  using lines = createInterface({ input: process.stdin });
  const { value: reply = '' } = await lines[Symbol.asyncIterator]().next();
  if (!/^y(es)?$/i.test(reply.trim())) throw createBadInputError('Cancelled. Nothing was deleted.');
}

// Rewrites the server's error messages in terms of the command line.
import type { Command } from 'commander';
import { ServerError } from './client.ts';

/** GraphQL arguments whose flag is not simply their name in kebab case. */
const FLAGS_BY_ARGUMENT = new Map([
  ['orderBy', '--metric'],
  ['rankBy', '--metric'],
  ['minDocumentFrequency', '--min-df'],
  ['excludeStopWordLanguages', '--exclude-stop-words'],
]);

/**
 * Matches `name`, `name: value`, Variable "$name" and a bare camelCase name. It also matches quoted user text, so that
 * nothing inside the quotes is replaced.
 */
const ARGUMENT_REFERENCE = /`(?:\w+\.)*(\w+)(?:: ([\w.]+))?`|Variable "\$(\w+)"|\b([a-z]+[A-Z]\w*)|"(?:[^"\\]|\\.)*"/g;

/** Converts a GraphQL argument name to a flag: `minShare` to `--min-share`. */
export function toFlag(argument: string): string {
  return FLAGS_BY_ARGUMENT.get(argument) ?? `--${argument.replace(/[A-Z]/g, '-$&').toLowerCase()}`;
}

/** In the message of a `ServerError`, replaces each GraphQL argument for which `command` has a flag by that flag. */
export function translateServerError(error: unknown, command: Command): unknown {
  if (!(error instanceof ServerError)) return error;
  error.message = error.message.replace(
    ARGUMENT_REFERENCE,
    (match, argument?: string, value?: string, variable?: string, bareName?: string) => {
      const name = argument ?? variable ?? bareName;
      if (name === 'deriveLabelScheme') return '"corpuscope derive-labels"';
      const flags = name === 'revision' ? ['--revision', '--to'] : name ? [toFlag(name)] : [];
      const option = command.options.find(({ long }) => flags.includes(long!));
      if (!option) return match;
      return value && !option.isBoolean() ? `${option.long} ${value.toLowerCase().replaceAll('_', '-')}` : option.long!;
    },
  );
  return error;
}

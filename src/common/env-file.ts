import { readFileSync, statSync } from 'node:fs';
import { parseEnv, TextDecoder } from 'node:util';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { createBadInputError } from './errors.ts';

/** An assignment to a secret whose unquoted value starts with `#`, or has one with no space before it. */
const TRUNCATED_SECRET =
  /^\s*(?:export\s+)?(READ_TOKEN|WRITE_TOKEN|CORPUSCOPE_TOKEN|DATABASE_URL)[ \t]*=[ \t]*(?:[^\s'"`#](?:[^#\n]*[^\s#])?)?#/m;

/**
 * Adds the variables of the file at `path`, if there is one, to `env`. Variables that `env` already has are kept.
 * Throws if the file cannot be decoded, or if a `#` would silently truncate a secret.
 */
export function loadEnvFile(path: string, env: NodeJS.ProcessEnv): void {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return;
  const bytes = readFileSync(path);
  const text = new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8').decode(bytes);
  if (text.includes('\0')) {
    throw createBadInputError(
      `${path} contains NUL characters. Save it as UTF-8, or as UTF-16 with a byte-order mark.`,
    );
  }
  const name = TRUNCATED_SECRET.exec(text)?.[1];
  if (name) {
    throw createBadInputError(
      `The value of ${name} in ${path} contains an unquoted "#", which starts a comment. Put the value in quotes.`,
    );
  }
  for (const [key, value] of Object.entries(parseEnv(text))) env[key] ??= value;
}

// The parameters in the query string of a streaming route.
import type { Request } from 'express';
import { createBadInputError, formatQuotedList, quoteText } from '../common/errors.ts';

/** Rejects a parameter that is not among `names`: ignoring a misspelled `dryRun` would store the request. */
export function readQueryParameters<Name extends string>(
  { query }: Pick<Request, 'query'>,
  names: readonly Name[],
): Partial<Record<Name, string>> {
  for (const [name, value] of Object.entries(query)) {
    if (!names.includes(name as Name)) {
      const expected = names.length > 0 ? `only ${formatQuotedList(names, Infinity)}` : 'none';
      throw createBadInputError(`Unknown query parameter ${quoteText(name)}. This route takes ${expected}.`);
    }
    if (typeof value !== 'string') throw createBadInputError(`Expected the query parameter ${name} at most once.`);
  }
  return query as Partial<Record<Name, string>>;
}

export function parseBooleanParameter(name: string, value: string = 'false'): boolean {
  if (value === 'true' || value === 'false') return value === 'true';
  throw createBadInputError(`Expected ${name} to be true or false, but got ${quoteText(value)}.`);
}

import { distance } from 'fastest-levenshtein';
import { createBadInputError, formatQuotedList, quoteText, UserError } from '../common/errors.ts';

const MAX_NAME_LENGTH = 512;
const MAX_SUGGESTION_CANDIDATES = 20_000;

/** Whether PostgreSQL can store `text`: it contains no NUL and no lone surrogate. */
export function isStorable(text: string): boolean {
  return text.isWellFormed() && !text.includes('\0');
}

/** Replaces NUL and lone surrogates with U+FFFD. */
export function toStorable(text: string): string {
  return text.toWellFormed().replaceAll('\0', '\uFFFD');
}

export function toStorableOrNull(text: string | null | undefined): string | null {
  return text == null ? null : toStorable(text);
}

/** Returns `name`, or throws BAD_USER_INPUT if it is invalid. `subject` starts the message, as in "A key". */
export function checkName(subject: string, name: string): string {
  if (name === '') throw createBadInputError(`${subject} must not be empty.`);
  if (name.length > MAX_NAME_LENGTH && Array.from(name.slice(0, 2 * MAX_NAME_LENGTH + 1)).length > MAX_NAME_LENGTH) {
    throw createBadInputError(
      `${subject} must have at most ${MAX_NAME_LENGTH} characters, but got ${quoteText(name)}.`,
    );
  }
  if (!isStorable(name)) {
    throw createBadInputError(`${subject} must not contain NUL or a lone surrogate, but got ${quoteText(name)}.`);
  }
  return name;
}

/** Creates a NOT_FOUND error that suggests the most similar of `knownNames`. `kind` is a noun, such as "run". */
export function createNotFoundError(kind: string, name: string, knownNames: readonly string[]): UserError {
  const requested = name.slice(0, 100).toLowerCase();
  const nearestNames = knownNames
    .slice(0, MAX_SUGGESTION_CANDIDATES)
    .map((candidate) => ({ candidate, editCount: distance(requested, candidate.toLowerCase()) }))
    .sort((a, b) => a.editCount - b.editCount)
    .slice(0, 3)
    .map(({ candidate }) => candidate);
  const hint = nearestNames.length > 0 ? `Nearest names: ${formatQuotedList(nearestNames)}.` : 'None exists.';
  return new UserError('NOT_FOUND', `There is no ${kind} named ${quoteText(name)}. ${hint}`);
}

import { createBadInputError, quoteText } from '../common/errors.ts';

/** Validates that `value` is one of `choices`. Null selects the first choice. */
export function resolveChoice<Choice extends string>(
  name: string,
  value: Choice | null | undefined,
  choices: readonly Choice[],
): Choice {
  if (value == null) return choices[0];
  if (choices.includes(value)) return value;
  throw createBadInputError(`Expected \`${name}\` to be one of ${choices.join(', ')}, but got ${quoteText(value)}.`);
}

export function checkNumber(name: string, value: number, isValid: boolean, expected: string): void {
  if (!isValid) throw createBadInputError(`Expected \`${name}\` to be ${expected}, but got ${value}.`);
}

export function checkFraction(name: string, value: number): void {
  checkNumber(name, value, value >= 0 && value <= 1, 'from 0 to 1');
}

export function checkNonNegative(name: string, value: number): void {
  checkNumber(name, value, value >= 0, '0 or more');
}

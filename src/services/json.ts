import { createBadInputError, quoteText } from '../common/errors.ts';
import { assertJsonDepth } from '../common/lossless-json.ts';
import type { JsonObject } from '../store/catalog.ts';
import { isStorable, toStorable } from './name-validation.ts';

export type { JsonObject };

/** `toStorableJson` for a value that must be an object or null. `subject` starts the error message, as in "Metadata". */
export function toStorableObject(subject: string, value: unknown): JsonObject | null {
  const storable = toStorableJson(value) ?? null;
  if (storable === null || isObject(storable)) return storable;
  throw createBadInputError(`${subject} must be a JSON object, not ${quoteText(JSON.stringify(storable))}.`);
}

/**
 * Copies `value`, applying `toStorable` to its strings. Throws BAD_USER_INPUT for excessive nesting, an infinite number,
 * or a field name that PostgreSQL cannot store.
 */
export function toStorableJson(value: unknown): unknown {
  assertJsonDepth(value);
  return sanitizeJson(value);
}

/** Serialises with sorted field names, so that equal values give equal text. */
export function toCanonicalJson(value: unknown): string {
  return JSON.stringify(value, (_, item: unknown) =>
    isObject(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1))) : item,
  );
}

/** Objects match if `value` has every field of `subset`, recursively. Other values must be equal. */
export function containsJson(value: unknown, subset: unknown): boolean {
  if (!isObject(value) || !isObject(subset)) return toCanonicalJson(value) === toCanonicalJson(subset);
  return Object.entries(subset).every(
    ([field, item]) => Object.hasOwn(value, field) && containsJson(value[field], item),
  );
}

function sanitizeJson(value: unknown): unknown {
  if (typeof value === 'string') return toStorable(value);
  if (typeof value === 'number' && !Number.isFinite(value))
    throw createBadInputError(`Expected a JSON number of magnitude ${Number.MAX_VALUE} or less, but one is too large.`);
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(sanitizeJson);
  return Object.fromEntries(
    Object.entries(value).map(([field, item]) => {
      if (!isStorable(field))
        throw createBadInputError(`The field name ${quoteText(field)} contains NUL or an unpaired surrogate.`);
      return [field, sanitizeJson(item)];
    }),
  );
}

function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

// JSON that keeps large numbers intact. An integer literal past 2^53, such as a tweet id, is read as the string of its
// digits, because a double would round it. A double past 2^53 is therefore written with an exponent.
import { createBadInputError } from './errors.ts';

/** Converts the source text of a JSON number to a value. */
export type NumberParser = (source: string) => number | string;

const MAX_JSON_DEPTH = 64;
/** Extra levels for the request body or export record that encloses a value of the maximum depth. */
const ENVELOPE_DEPTH = 16;

export function isUnsafeNumber(value: number): boolean {
  return Math.abs(value) > Number.MAX_SAFE_INTEGER;
}

/** Returns the number that `source` denotes, or `source` itself if it is an integer literal past 2^53. */
export function parseNumberLosslessly(source: string): number | string {
  const value = Number(source);
  return isUnsafeNumber(value) && /^-?[1-9]\d*$/.test(source) ? source : value;
}

/**
 * Like `parseNumberLosslessly`, for export files. They quote every large integer, so unquoted digits in the form that
 * `JSON.stringify` gives a double are that double.
 */
export function parseExportedNumber(source: string): number | string {
  const value = Number(source);
  return String(value) === source ? value : parseNumberLosslessly(source);
}

/** `JSON.parse` with a depth limit. A reviver is slow, so `parseNumber` runs only if `json` has a number past 2^53. */
export function parseJsonLosslessly(json: string, parseNumber: NumberParser = parseNumberLosslessly): unknown {
  const value: unknown = JSON.parse(json);
  if (countUnsafeNumbers(value, MAX_JSON_DEPTH + ENVELOPE_DEPTH) === 0) return value;
  return JSON.parse(json, (_, item: unknown, context?: { source: string }) =>
    typeof item === 'number' ? parseNumber(context!.source) : item,
  );
}

/** `JSON.stringify`, except that `parseJsonLosslessly` reads every number back as a number. */
export function stringifyJsonLosslessly(value: unknown, indent?: number): string {
  return JSON.stringify(toLosslessJsonValue(value), undefined, indent);
}

/** Returns a value that `JSON.stringify` serialises as `stringifyJsonLosslessly` serialises `value`. */
export function toLosslessJsonValue(value: unknown): unknown {
  if (countUnsafeNumbers(value, Infinity) === 0) return value;
  return JSON.parse(JSON.stringify(value), (_, item: unknown) =>
    typeof item === 'number' && isUnsafeNumber(item) ? JSON.rawJSON(item.toExponential()) : item,
  );
}

/** Throws BAD_USER_INPUT if `value` is nested too deeply to be stored. */
export function assertJsonDepth(value: unknown): void {
  countUnsafeNumbers(value, MAX_JSON_DEPTH);
}

/** Also enforces `maxDepth`, so that later recursive code cannot overflow the stack. */
function countUnsafeNumbers(value: unknown, maxDepth: number): number {
  if (typeof value === 'number') return isUnsafeNumber(value) ? 1 : 0;
  if (typeof value !== 'object' || value === null) return 0;
  if (maxDepth === 0)
    throw createBadInputError(`Expected JSON to be nested at most ${MAX_JSON_DEPTH} deep, but it is deeper.`);
  let count = 0;
  if (Array.isArray(value)) {
    for (const item of value) if (typeof item !== 'string') count += countUnsafeNumbers(item, maxDepth - 1);
  } else {
    // `Object.values` is much slower on the objects that `JSON.parse` creates.
    for (const key in value) count += countUnsafeNumbers(value[key as keyof object], maxDepth - 1);
  }
  return count;
}

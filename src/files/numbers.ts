import { isUnsafeNumber, parseNumberLosslessly } from '../common/lossless-json.ts';
import type { DecimalMark } from './table.ts';

/** How R, NumPy and pandas write a missing number. */
export const MISSING_NUMBERS: ReadonlySet<string> = new Set(['NA', 'NaN', 'nan', '<NA>']);

const INTEGER = /^(0|[-−]?[1-9]\d*)$/;
/** `1.0` from pandas, `1.000000000000000000e+00` from NumPy and `1e+05` from R. */
const INTEGER_AS_FLOAT = /^-?((0|[1-9]\d*)\.0+|\d(\.\d+)?[eE]\+\d+)$/;
/** An exponent requires a decimal point or a sign, because `12e3` is more often an identifier than a number. */
const PLAIN_NUMBER = /^-?(0|[1-9]\d*)(\.\d+([eE][+-]?\d{1,3})?|[eE][+-]\d\d?)?$/;
/** Captures the sign, the integer part with any thousands separators, and the fraction with any exponent. */
const FORMATTED_NUMBERS = {
  '.': /^([-−]?)(\d+|[1-9]\d{0,2}(?:[,'’\u00a0\u202f]\d{3})+)(?:\.(\d+(?:[eE][+-]?\d+)?))?$/,
  ',': /^([-−]?)(\d+|[1-9]\d{0,2}(?:[.'’\u00a0\u202f]\d{3})+)(?:,(\d+(?:[eE][+-]?\d+)?))?$/,
};

/** Like `parseNumberLosslessly`, but a number that overflows a double, such as 1e999, also stays a string. */
export function parseJsonNumber(source: string): number | string {
  return Number.isFinite(Number(source)) ? parseNumberLosslessly(source) : source;
}

export function isMissingNumber(text: string): boolean {
  // The length check avoids hashing long texts.
  return text.length <= 4 && MISSING_NUMBERS.has(text);
}

export function isIntegerText(text: string): boolean {
  return INTEGER.test(text) || (INTEGER_AS_FLOAT.test(text) && Number.isSafeInteger(Number(text)));
}

/** Removes the float notation and the Unicode minus sign from a `text` for which `isIntegerText` is true. */
export function toIntegerDigits(text: string): string {
  return /[.e]/i.test(text) ? String(Number(text)) : text.replace('−', '-');
}

/** Returns `undefined` unless `text` is a number that converts without loss, unlike `007` or an integer past 2^53. */
export function parsePlainNumber(text: string): number | undefined {
  if (!PLAIN_NUMBER.test(text)) return undefined;
  const value = Number(text);
  return !isUnsafeNumber(value) || (Number.isFinite(value) && /e/i.test(text)) ? value : undefined;
}

/** Like `parsePlainNumber`, but with the given decimal mark, thousands separators and the Unicode minus sign. */
export function parseFormattedNumber(text: string, decimalMark: DecimalMark): number | undefined {
  const value = decimalMark === '.' || !text.includes('.') ? parsePlainNumber(text) : undefined;
  const match = value === undefined && FORMATTED_NUMBERS[decimalMark].exec(text);
  if (!match) return value;
  const [, sign, integerPart, fraction] = match;
  return parsePlainNumber(`${sign && '-'}${integerPart.replace(/\D/g, '')}${fraction ? `.${fraction}` : ''}`);
}

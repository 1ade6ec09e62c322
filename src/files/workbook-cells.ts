// Converts the cells of a worksheet to values.
import { formatDuration, formatLocalDateTime, formatTimeOfDay } from './dates.ts';
import { parseJsonNumber } from './numbers.ts';
import { InvalidCell } from './table.ts';

/** What a number stands for, according to its cell's number format. */
type NumberKind = 'number' | 'date' | 'time' | 'duration';

/** The parts of a workbook that its cells refer to. */
export interface CellContext {
  sharedStrings: string[];
  styles: NumberKind[];
  /** Dates count days from 1904 instead of 1900. */
  is1904: boolean;
  /** A formula's stored result 0 was never computed. */
  hasPlaceholderResults: boolean;
}

export interface CellElement {
  address: string;
  type: string | undefined;
  styleIndex: number;
  /** The stored value, or the inline string. */
  value: string | undefined;
  hasFormula: boolean;
}

const MILLISECONDS_PER_DAY = 86_400_000;
/** The serial numbers of 1970-01-01 and 10000-01-01 in the 1900 system, and of 1904-01-01, which is 0 in the other. */
const SERIAL_NUMBERS = { unixEpoch: 25_569, limit: 2_958_466, year1904: 1462 };

/** `code` is undefined for a built-in format. The ranges 27 to 36 and 50 to 58 are East Asian dates. */
export function classifyNumberFormat(id: number, code: string | undefined): NumberKind {
  if (code === undefined) {
    if (id === 46) return 'duration';
    if ([18, 19, 20, 21, 32, 33, 45, 47].includes(id)) return 'time';
    return (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58) ? 'date' : 'number';
  }
  const unquotedCode = code.replace(/"[^"]*"|[\\_*]./g, '');
  if (/\[(h+|m+|s+)\]/i.test(unquotedCode)) return 'duration';
  // Only the fraction of a second has digit placeholders in a date. Otherwise letters beside them are a unit.
  const [tokens] = unquotedCode.replace(/\[[^\]]*\]|(?<=s)[.,]0+/gi, '').split(';');
  if (/[0#?]|general|standard/i.test(tokens) || !/[ymdhs]/i.test(tokens)) return 'number';
  return /[hs]/i.test(tokens) && !/[yd]/i.test(tokens) ? 'time' : 'date';
}

/** Decodes `_x000D_` and the other escapes of characters that XML cannot contain. */
export function decodeEscapes(text: string): string {
  return text.replace(/_x([\dA-Fa-f]{4})_/g, (_, digits: string) => String.fromCharCode(Number.parseInt(digits, 16)));
}

/** Returns `null` for an empty cell, and `undefined` if the value is not valid for the cell's type. */
export function convertCell(
  { address, type, styleIndex, value, hasFormula }: CellElement,
  context: CellContext,
): unknown {
  if (type === 'e') return new InvalidCell(address, value || undefined);
  // A formula of a string type can have the empty string as its result.
  const isString = type === 'str' || type === 'inlineStr';
  const hasResult = value ? !(context.hasPlaceholderResults && value === '0') : value === '' && isString;
  if (hasFormula && !hasResult) return new InvalidCell(address);
  if (!value) return null;
  if (isString) return decodeEscapes(value);
  if (type === 's') return context.sharedStrings[Number(value)];
  if (type === 'b') return value === '1' || value === 'true';
  if (type === 'd') return value.replace(/T00:00:00(\.0+)?$/, '');
  if (Number.isNaN(Number(value))) return undefined;
  return (
    convertSerialNumber(Number(value), context.styles[styleIndex] ?? 'number', context.is1904) ?? parseJsonNumber(value)
  );
}

/** A serial number counts days. It has no time zone, and is precise to about a millisecond. */
function convertSerialNumber(days: number, kind: NumberKind, is1904: boolean): string | undefined {
  if (kind === 'number' || Math.abs(days) >= SERIAL_NUMBERS.limit) return undefined;
  const toNanoseconds = (dayCount: number): bigint => BigInt(Math.round(dayCount * MILLISECONDS_PER_DAY)) * 1_000_000n;
  if (kind === 'duration') return formatDuration(toNanoseconds(days));
  if (kind === 'time' && days >= 0 && days < 1) return formatTimeOfDay(toNanoseconds(days));
  // The 1900 system has a day 60, 1900-02-29, which did not exist.
  const offset = is1904 ? SERIAL_NUMBERS.year1904 : days > 0 && days < 60 ? 1 : 0;
  return formatLocalDateTime(toNanoseconds(days + offset - SERIAL_NUMBERS.unixEpoch));
}

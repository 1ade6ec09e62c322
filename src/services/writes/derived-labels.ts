// Maps the value of a metadata field to the labels of a derived scheme.
import { createBadInputError, quoteText } from '../../common/errors.ts';
import { isIsoDateTime } from '../../common/iso-date-time.ts';
import type { SchemeSource } from '../../store/catalog.ts';
import type { JsonObject } from '../json.ts';
import { toStorable } from '../name-validation.ts';

const MAX_LABEL_LENGTH = 512;

const INTERVAL_FORMATS = {
  YEAR: ({ year }) => pad(year, 4),
  QUARTER: ({ year, month }) => `${pad(year, 4)}-Q${Math.ceil(month / 3)}`,
  MONTH: ({ year, month }) => `${pad(year, 4)}-${pad(month, 2)}`,
  WEEK: ({ yearOfWeek, weekOfYear }) => `${pad(yearOfWeek!, 4)}-W${pad(weekOfYear!, 2)}`,
  DAY: ({ year, month, day }) => `${pad(year, 4)}-${pad(month, 2)}-${pad(day, 2)}`,
} satisfies Record<string, (date: Temporal.PlainDate) => string>;

type CalendarInterval = keyof typeof INTERVAL_FORMATS;
export const CALENDAR_INTERVALS = Object.keys(INTERVAL_FORMATS) as CalendarInterval[];

export interface SchemeSourceInput {
  readonly field: string;
  readonly interval?: CalendarInterval | null;
  readonly width?: number | null;
  readonly timeZone?: string | null;
}

export function toSchemeSource(input: SchemeSourceInput): SchemeSource {
  const { field, interval = null, width = null, timeZone = null } = input;
  if (interval !== null && width !== null) {
    throw createBadInputError(`Expected at most one of \`interval\` and \`width\`, but got ${interval} and ${width}.`);
  }
  if (width !== null && width <= 0)
    throw createBadInputError(`Expected \`width\` to be greater than 0, but got ${width}.`);
  if (timeZone !== null && interval === null)
    throw createBadInputError(
      `Expected \`interval\` with \`timeZone\` ${quoteText(timeZone)}, which applies only to dates.`,
    );
  return { field: toStorable(field), interval, width, timeZone: timeZone === null ? null : parseTimeZone(timeZone) };
}

function parseTimeZone(timeZone: string): string {
  try {
    return new Temporal.ZonedDateTime(0n, timeZone).timeZoneId;
  } catch {
    throw createBadInputError(
      `Expected \`timeZone\` to be an IANA name such as Europe/Berlin, but got ${quoteText(timeZone)}.`,
    );
  }
}

/** Returns the error for a `source` that labels no document, although one has `value` in its field. */
export function createNoLabelError({ field, interval, width }: SchemeSource, value: unknown): Error {
  let expected = 'a short string, a number, a boolean or a list of them';
  if (width !== null) expected = 'a number';
  if (interval !== null) expected = 'an ISO 8601 date ("corpuscope import --date-format" converts other dates)';
  return createBadInputError(
    `No document would get a label. Expected the metadata field ${quoteText(field)} to hold ${expected}, ` +
      `but it has values such as ${JSON.stringify(value).slice(0, 80)}.`,
  );
}

/** Returns no label for a value that does not fit `source`. */
export function deriveLabels(source: SchemeSource, metadata: JsonObject | null): string[] {
  const { field, interval, width, timeZone } = source;
  const value = metadata && Object.hasOwn(metadata, field) ? metadata[field] : null;
  if (interval !== null) {
    if (typeof value !== 'string' || !isIsoDateTime(value)) return [];
    return [INTERVAL_FORMATS[interval as CalendarInterval](toCalendarDate(value, timeZone))];
  }
  if (width !== null) return typeof value === 'number' ? [String(getBucketStart(value, width))] : [];
  return (Array.isArray(value) ? value : [value]).filter(isLabelValue).map(String);
}

function isLabelValue(value: unknown): boolean {
  if (typeof value !== 'string') return typeof value === 'number' || typeof value === 'boolean';
  return value !== '' && value.length <= 2 * MAX_LABEL_LENGTH && Array.from(value).length <= MAX_LABEL_LENGTH;
}

/** Returns the date as written, unless `dateTime` has an offset and `timeZone` is set. */
function toCalendarDate(dateTime: string, timeZone: string | null): Temporal.PlainDate {
  const hasOffset = /[Zz+-]/.test(dateTime.slice(10));
  if (!hasOffset || timeZone === null) return Temporal.PlainDate.from(dateTime.slice(0, 10));
  return Temporal.Instant.from(dateTime).toZonedDateTimeISO(timeZone).toPlainDate();
}

/** Returns `floor(value / width) * width` in exact decimal arithmetic. In binary, 0.3 / 0.1 is less than 3. */
function getBucketStart(value: number, width: number): number {
  const decimals = [value, width].map(toDecimal);
  const exponent = Math.min(decimals[0].exponent, decimals[1].exponent);
  const [dividend, divisor] = decimals.map((decimal) => decimal.digits * 10n ** BigInt(decimal.exponent - exponent));
  const remainder = ((dividend % divisor) + divisor) % divisor;
  return Number(`${dividend - remainder}e${exponent}`);
}

/** Returns the shortest decimal that denotes `value`, as `digits * 10 ** exponent`. */
function toDecimal(value: number): { digits: bigint; exponent: number } {
  const [mantissa, exponent] = value.toExponential().split('e');
  const [integerPart, fraction = ''] = mantissa.split('.');
  return { digits: BigInt(integerPart + fraction), exponent: Number(exponent) - fraction.length };
}

function pad(value: number, length: number): string {
  return String(value).padStart(length, '0');
}

import type { DateOrder } from './table.ts';

const MONTH_NAMES = 'january february march april may june july august september october november december'.split(' ');

const ISO_DATE = /^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d(:?\d\d)?)?)?$/;
const TIME = String.raw`(?:(?:,? |T)(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d)(?<fraction>\.\d{1,9})?)?(?:\s?(?<period>[ap])m)?(?: ?(?<offset>Z|UTC|GMT|[+-](?:0\d|1[0-4])(?::?[0-5]\d)?))?)?`;
/** `first` and `other` are the day and the month, in either order. */
const DATE_NOTATIONS = [
  String.raw`(?<first>\d\d?)(?<separator>[/.-])(?<other>\d\d?)\k<separator>(?<year>\d{4}|\d\d)`,
  String.raw`(?<year>\d{4})(?<separator>[/.-])(?<month>\d\d?)\k<separator>(?<day>\d\d?)`,
  String.raw`(?<year>\d{4})年(?<month>\d\d?)月(?<day>\d\d?)日`,
  String.raw`(?<day>\d\d?)[ -](?<monthName>[a-z]{3,9})\.?[ -](?<year>\d{4}|\d\d)`,
  String.raw`(?<monthName>[a-z]{3,9})\.? (?<day>\d\d?),? (?<year>\d{4})`,
];
const DATE = new RegExp(`^(?:${DATE_NOTATIONS.join('|')})${TIME}$`, 'i');
/** A necessary condition for `DATE` that is much faster to test. */
const DATE_PREFIX = /^(?:\d{1,4}[/. 年-]|[a-z]{3,9}\.? \d)/i;

function isIsoDate(text: string): boolean {
  return ISO_DATE.test(text);
}

/** Whether `text` has the syntax of a date that `parseDate` converts. It may still be out of range. */
export function isNonIsoDate(text: string): boolean {
  return DATE_PREFIX.test(text) && !isIsoDate(text) && DATE.test(text);
}

export function hasTwoDigitYear(text: string): boolean {
  return DATE.exec(text)?.groups!.year.length === 2;
}

/**
 * Converts a date, with an optional time and offset, to ISO 8601, or returns `undefined` if `text` is not a valid date.
 * `order` applies only if the day and the month are both numbers and precede the year.
 */
export function parseDate(text: string, order: DateOrder): string | undefined {
  if (isIsoDate(text)) return text;
  const fields: Partial<Record<string, string>> | undefined = DATE.exec(text)?.groups;
  if (!fields) return undefined;
  const [day = fields.day, month = fields.month] =
    order === 'dmy' ? [fields.first, fields.other] : [fields.other, fields.first];
  const { year = '', monthName, hour, minute, second = 0, fraction = '', period, offset = '' } = fields;
  try {
    const date = new Temporal.PlainDate(
      year.length === 4 ? Number(year) : expandYear(Number(year)),
      monthName ? MONTH_NAMES.findIndex((name) => name.startsWith(monthName.toLowerCase())) + 1 : Number(month),
      Number(day),
    ).toString();
    if (hour === undefined) return date;
    const hourOfDay = period ? (Number(hour) % 12) + (period.toLowerCase() === 'p' ? 12 : 0) : Number(hour);
    const time = new Temporal.PlainTime(hourOfDay, Number(minute), Number(second)).toString();
    return `${date}T${time}${fraction}${offset.replace(/^[a-z]+$/i, 'Z').replace(/(\d\d)(\d\d)$/, '$1:$2')}`;
  } catch (error) {
    if ((error as Error).name === 'RangeError') return undefined;
    throw error;
  }
}

/** Two-digit years cover 1969 to 2068, as in POSIX `strptime`. */
function expandYear(year: number): number {
  return year + (year < 69 ? 2000 : 1900);
}

/** Formats a time that has no time zone, given as nanoseconds since 1970. Midnight is formatted as a date. */
export function formatLocalDateTime(nanoseconds: bigint): string {
  return formatInstant(nanoseconds).replace(/(T00:00:00)?Z$/, '');
}

/** Formats nanoseconds since 1970 with the offset that `timeZone` has at that instant. */
export function formatInstant(nanoseconds: bigint, timeZone?: string): string {
  const instant = Temporal.Instant.fromEpochNanoseconds(nanoseconds);
  return instant.toString(timeZone === 'UTC' ? undefined : { timeZone });
}

export function formatTimeOfDay(nanoseconds: bigint): string {
  return formatInstant(nanoseconds).slice('1970-01-01T'.length, -1);
}

/** Formats an ISO 8601 duration whose largest unit is the hour, since a day has no fixed length. */
export function formatDuration(nanoseconds: bigint): string {
  const [seconds, fraction] = [Number(nanoseconds / 1_000_000_000n), Number(nanoseconds % 1_000_000_000n)];
  return Temporal.Duration.from({ seconds, nanoseconds: fraction }).round({ largestUnit: 'hours' }).toString();
}

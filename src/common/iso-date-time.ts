// The spellings of ISO 8601 dates and times that metadata may use.

const LEAP_YEAR = '[0-9]{2}(?:0[48]|[2468][048]|[13579][26])|(?:[02468][048]|[13579][26])00';
const MONTH_AND_DAY = '(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31';
const DATE = `(?!0000)(?:[0-9]{4}-(?:${MONTH_AND_DAY})|(?:${LEAP_YEAR})-02-29)`;
const TIME = '(?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:[.,][0-9]{1,9})?)?';
const OFFSET = '[Zz]|[+-](?:0[0-9]|1[0-4])(?::?[0-5][0-9])?';

/**
 * A date, optionally with a time and then a UTC offset. The syntax is common to JavaScript and PostgreSQL, and every
 * match is a date that exists, so a cast of it cannot fail.
 */
export const ISO_DATE_TIME_PATTERN = `^${DATE}(?:[Tt ]${TIME}(?:${OFFSET})?)?$`;

const ISO_DATE_TIME = new RegExp(ISO_DATE_TIME_PATTERN);

export function isIsoDateTime(text: string): boolean {
  return ISO_DATE_TIME.test(text);
}

// Reads the columns of `--date-format`, with Luxon's patterns.
import { DateTime, Settings } from 'luxon';
import { createBadInputError, quoteText } from '../common/errors.ts';
import { isIsoDateTime } from '../common/iso-date-time.ts';

/** Returns a date in ISO 8601, with the offset that `text` has, or `undefined` if `text` does not match the format. */
export type DateParser = (text: string) => string | undefined;

// As in POSIX `strptime`, and in the dates that are converted without a format.
Settings.twoDigitCutoffYear = 68;

const OPTIONS = { zone: 'utc', setZone: true, locale: 'en-US' };
const MILLISECONDS_BY_EPOCH_FORMAT = new Map([
  ['epoch-s', 1000],
  ['epoch-ms', 1],
]);

export function createDateParser(format: string): DateParser {
  const unit = MILLISECONDS_BY_EPOCH_FORMAT.get(format);
  if (unit) {
    return (text) =>
      /^-?\d+(\.\d+)?(e\+?\d+)?$/i.test(text)
        ? formatIso(DateTime.fromMillis(Math.round(Number(text) * unit), OPTIONS), true, true)
        : undefined;
  }
  if (format === 'rfc2822') return (text) => formatIso(DateTime.fromRFC2822(text, OPTIONS), true, true);

  const tokens = DateTime.expandFormat(format, OPTIONS).replace(/'[^']*'/g, '');
  const hasTime = /[Hh]/.test(tokens);
  // Luxon takes a missing year from the clock. It would read the `mm` of `dd/mm/yyyy` as minutes in January, and the
  // `MM` of `HH:MM` as the month.
  const isComplete = /[yk]/.test(tokens) && (/[ML]/.test(tokens) || !tokens.includes('d'));
  if (!isComplete || /[%Y]|[Hh][:.]?M/.test(tokens) || (tokens.includes('m') && !hasTime)) {
    throw createBadInputError(
      'Expected the format of --date-format to be epoch-s, epoch-ms, rfc2822 or a Luxon pattern such as ' +
        `"dd/MM/yyyy HH:mm" (y is the year, M the month and m the minute), but got ${quoteText(format)}.`,
    );
  }
  const parser = DateTime.buildFormatParser(format, OPTIONS);
  const hasOffset = /z/i.test(tokens);
  return (text) => {
    try {
      return formatIso(DateTime.fromFormatParser(text, parser, OPTIONS), hasTime || hasOffset, hasOffset);
    } catch (error) {
      // Luxon throws on contradictory tokens, such as `HH` with `a`.
      throw createBadInputError(`--date-format ${quoteText(format)} is invalid: ${(error as Error).message}.`);
    }
  };
}

function formatIso(date: DateTime, includeTime: boolean, includeOffset: boolean): string | undefined {
  const text = includeTime ? date.toISO({ suppressMilliseconds: true, includeOffset }) : date.toISODate();
  return text !== null && isIsoDateTime(text) ? text : undefined;
}

// A naive reference implementation of metadata types, conditions and derived labels.
import { compareNames } from './agreement.ts';
import { evaluateAll, requireValidInput, throwExpectedError, toCanonicalJson } from './expectations.ts';
import type { Corpus, Document, Grouping } from './state.ts';
import { compareCodePoints } from './terms.ts';

/** In the order of the enum `MetadataType`, which breaks ties. */
const TYPES = ['STRING', 'NUMBER', 'BOOLEAN', 'DATE_TIME', 'LIST', 'OBJECT'];
const OFFSET = /:\d\d(\.\d+)?[Z+-]/;

/** Returns the UTC date and time that `value` denotes, or undefined if it is not an ISO 8601 string. */
function parseDateTime(value: unknown) {
  if (typeof value !== 'string' || !/^\d{4}-\d\d-\d\d/.test(value)) return undefined;
  try {
    return OFFSET.test(value)
      ? Temporal.Instant.from(value).toZonedDateTimeISO('UTC').toPlainDateTime()
      : Temporal.PlainDateTime.from(value);
  } catch {
    return undefined;
  }
}

function getType(value: unknown) {
  if (parseDateTime(value)) return 'DATE_TIME';
  return Array.isArray(value) ? 'LIST' : (typeof value).toUpperCase();
}

export const listValues = ({ documents }: Corpus, field: string) =>
  documents.map(({ metadata }) => metadata?.[field]).filter((value) => value != null);

export function listMetadataFields(corpus: Corpus) {
  return [...new Set(corpus.documents.flatMap(({ metadata }) => Object.keys(metadata ?? {})))]
    .sort(compareNames)
    .map((name) => {
      const types = listValues(corpus, name).map(getType);
      const countType = (type) => types.filter((otherType) => otherType === type).length;
      const [type] = TYPES.toSorted((left, right) => countType(right) - countType(left));
      return { name, type, documentCount: types.length };
    })
    .filter(({ documentCount }) => documentCount > 0);
}

/** A field exists even if all its values are null, although `metadataFields` then omits it. */
export function requireMetadataField({ documents }: Corpus, field: string) {
  if (!documents.some(({ metadata }) => Object.hasOwn(metadata ?? {}, field)))
    throwExpectedError('NOT_FOUND', `unknown metadata field ${field}`);
}

/** Returns NaN, which fails every comparison, if `value` is not comparable with `bound`. */
function compareWithBound(value, bound) {
  const [valueTime, boundTime] = [value, bound].map(parseDateTime);
  if (boundTime) return valueTime ? Temporal.PlainDateTime.compare(valueTime, boundTime) : NaN;
  if (typeof value !== typeof bound) return NaN;
  return typeof value === 'number' ? value - bound : compareCodePoints(value, bound);
}

export function createMetadataPredicate(corpus: Corpus, { field, oneOf, atLeast, below }) {
  requireMetadataField(corpus, field);
  const validateBound = (bound) =>
    requireValidInput(
      bound == null || listValues(corpus, field).some((value) => !Number.isNaN(compareWithBound(value, bound))),
      `no value of ${field} has the type of ${bound}`,
    );
  evaluateAll(
    () => validateBound(atLeast),
    () => validateBound(below),
  );
  const isEqual = (value, option) =>
    parseDateTime(option) ? compareWithBound(value, option) === 0 : toCanonicalJson(value) === toCanonicalJson(option);
  return ({ metadata }: Document) =>
    Object.hasOwn(metadata ?? {}, field) &&
    (oneOf?.some((option) => isEqual(metadata[field], option)) ?? true) &&
    (atLeast == null || compareWithBound(metadata[field], atLeast) >= 0) &&
    (below == null || compareWithBound(metadata[field], below) < 0);
}

function toLocalDate(value: string, timeZone) {
  if (!timeZone || !OFFSET.test(value)) return Temporal.PlainDate.from(/^[\d-]+/.exec(value)![0]);
  const instant = parseDateTime(value)!.toZonedDateTime('UTC').epochMilliseconds;
  return Temporal.PlainDate.from(new Date(instant).toLocaleDateString('sv', { timeZone }));
}

function formatDateBucket(time: Temporal.PlainDate, interval: string) {
  const day = time.toString();
  return {
    YEAR: day.slice(0, 4),
    QUARTER: `${time.year}-Q${Math.ceil(time.month / 3)}`,
    MONTH: day.slice(0, 7),
    WEEK: `${time.yearOfWeek}-W${String(time.weekOfYear).padStart(2, '0')}`,
    DAY: day,
  }[interval]!;
}

/** Returns the labels of `document` in a scheme that is derived from `source`. */
export function deriveLabels({ metadata }: Document, source: NonNullable<Grouping['source']>) {
  const { field, interval, width, timeZone } = source;
  const value = metadata?.[field];
  if (interval) return getType(value) === 'DATE_TIME' ? [formatDateBucket(toLocalDate(value, timeZone), interval)] : [];
  if (width) return typeof value === 'number' ? [String(Math.floor(value / width) * width)] : [];
  return [value]
    .flat()
    .filter((element) => ['string', 'number', 'boolean'].includes(typeof element) && element !== '')
    .map(String);
}

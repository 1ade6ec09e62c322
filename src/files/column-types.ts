// Type inference for all input formats: one pass profiles every column, and the profiles determine the conversions.
import { quoteText } from '../common/errors.ts';
import { ColumnProfile } from './column-profile.ts';
import { isNonIsoDate, parseDate } from './dates.ts';
import { isPythonList } from './list-literals.ts';
import { isMissingNumber, parseFormattedNumber, parsePlainNumber, toIntegerDigits } from './numbers.ts';
import type { Column, ColumnType, DecimalMark, Row, Table } from './table.ts';

const MAX_NAME_LENGTH = 200;

/** The conversion of a column's strings to metadata, and the summary line that describes it. */
interface MetadataConversion {
  convert?: ColumnType['convertMetadata'];
  note?: string;
  ambiguousDateSample?: string;
}

/** Reads the whole table, unless it has column types already, and sets the `ColumnType` fields of its columns. */
export async function inferColumnTypes(table: Table): Promise<void> {
  if (table.hasColumnTypes) return;
  const missingValues = new Set(table.options.missing);
  const profiles: ColumnProfile[] = [];
  for await (const batch of table.readRows()) {
    while (profiles.length < table.columns.length) profiles.push(new ColumnProfile(table.isTyped, missingValues));
    for (const { cells } of batch) {
      const cellCount = Math.min(cells.length, profiles.length);
      for (let index = 0; index < cellCount; index++) profiles[index].add(cells[index]);
    }
  }
  const decimalMark = table.options.decimal ?? findCommonDecimalMark(table, profiles);
  for (const [index, profile] of profiles.entries()) {
    const column = table.columns[index];
    Object.assign(column, resolveColumnType(table, column, profile, decimalMark));
  }
  table.hasColumnTypes = true;
}

/**
 * Whether the value of some cell in `rows` of a typed table depends on its column's type. Most JSON and Parquet files
 * have no such cell, and are therefore imported in a single pass.
 */
export function dependsOnColumnTypes(table: Table, rows: readonly Row[]): boolean {
  if (table.options.missing !== undefined) return true;
  for (const [index, { role }] of table.columns.entries()) {
    if (role) continue;
    for (const { cells } of rows) {
      const cell = cells[index];
      if (typeof cell !== 'string') continue;
      if (isPythonList(cell) || isMissingNumber(cell) || isNonIsoDate(cell)) return true;
    }
  }
  return false;
}

/** The decimal mark of the columns that are numeric with only one mark, if those columns agree. */
function findCommonDecimalMark(table: Table, profiles: readonly ColumnProfile[]): DecimalMark | undefined {
  const marks = new Set(profiles.flatMap(({ numbers: { decimalMarks } }) => (decimalMarks[1] ? [] : decimalMarks)));
  if (table.delimiter === ',') marks.delete(',');
  return marks.size === 1 ? [...marks][0] : undefined;
}

function resolveColumnType(
  table: Table,
  column: Column,
  profile: ColumnProfile,
  decimalMark: DecimalMark | undefined,
): ColumnType {
  const { numbers, dates, valueCount, listCount, errorCell } = profile;
  const isNumeric = valueCount > 0 && (numbers.decimalMarks.length > 0 || numbers.isDigits);
  const hasListLiterals = !column.role && listCount > 0 && (listCount === valueCount || profile.hasQuotedListItems);
  // `1.000` is one thousand if the decimal mark is a comma.
  const isInteger = valueCount > 0 && numbers.isInteger && !(decimalMark === ',' && numbers.ambiguousSample);
  const hasNonTextType = isNumeric || hasListLiterals || (valueCount > 0 && dates.orders.length > 0);
  const {
    declared = [],
    inferred = [],
    retained = [],
  } = Object.groupBy(profile.missingCandidates, (value) => {
    if (table.options.missing?.includes(value)) return 'declared';
    return hasNonTextType && isMissingNumber(value) && !column.role ? 'inferred' : 'retained';
  });
  const { convert, note, ambiguousDateSample } =
    resolveDateConversion(table, profile) ??
    (table.isTyped ? {} : resolveNumberConversion(table, profile, decimalMark));
  const type: ColumnType = {
    missingValues: declared.length > 0 ? new Set(declared) : undefined,
    hasMissingNumbers: inferred.length > 0,
    isInteger,
    hasIntegerNotations: isInteger && numbers.floatNotationSample !== undefined,
    fractionSample: isNumeric && !isInteger ? numbers.fractionSample : undefined,
    isFreeText: profile.maxLength > MAX_NAME_LENGTH,
    hasListLiterals,
    isDate: valueCount > 0 && dates.orders.length > 0 && ambiguousDateSample === undefined,
    ambiguousDateSample,
    convertMetadata: convert,
  };

  const describeMissing = (value: string): string => `${quoteText(value)} is read as missing`;
  const notes = {
    all: declared.map(describeMissing),
    names: [...inferred.map(describeMissing), ...(column.role ? [] : describeNames(type, profile, retained[0]))],
    metadata: [...inferred.map(describeMissing), ...(note ? [note] : [])],
  };
  if (errorCell)
    notes.metadata.push(`error values are read as missing (${errorCell.errorValue} in ${errorCell.address})`);
  return { ...type, notes };
}

/** Summary lines for a column that is used for keys, labels or clusters. */
function describeNames(type: ColumnType, profile: ColumnProfile, missingCandidate: string | undefined): string[] {
  const { floatNotationSample, nonIntegerSample, integerCount } = profile.numbers;
  const notes = [];
  if (missingCandidate !== undefined) {
    const argument = /^\w+$/.test(missingCandidate) ? missingCandidate : `'${missingCandidate}'`;
    notes.push(`${quoteText(missingCandidate)} is kept as a value; if it means missing, pass --missing ${argument}`);
  } else if (nonIntegerSample !== undefined && integerCount * 2 > profile.valueCount) {
    notes.push(`most values are integers, but ${quoteText(nonIntegerSample)} is not, and is kept as written`);
  }
  if (type.hasListLiterals) notes.push(`cells such as ${quoteText(profile.listSample!)} are read as lists`);
  if (type.isInteger && floatNotationSample) {
    notes.push(`converted to integers (${quoteText(floatNotationSample)} to ${toIntegerDigits(floatNotationSample)})`);
  }
  return notes;
}

/** Returns `undefined` if the column does not start with dates that need conversion. */
function resolveDateConversion({ options }: Table, { dates }: ColumnProfile): MetadataConversion | undefined {
  const { sample, orders, ambiguousSample, mismatchSample } = dates;
  if (sample === undefined) return undefined;
  if (mismatchSample !== undefined) {
    return { note: `kept as text, because ${quoteText(mismatchSample)} is not a date like ${quoteText(sample)}` };
  }
  if (!options.dateOrder && (dates.hasTwoDigitYears || (ambiguousSample && orders.length === 2))) {
    const flags = orders.map((order) => `--date-order ${order}`).join(' or ');
    const note = `kept as text, because the date ${quoteText(ambiguousSample!)} is ambiguous; pass ${flags}`;
    return { note, ambiguousDateSample: ambiguousSample };
  }
  const order = orders.find((candidate) => candidate === options.dateOrder) ?? orders[0];
  const example = ambiguousSample ?? sample;
  return {
    convert: (text) => parseDate(text.trim(), order) ?? text,
    note: `dates are converted to ISO 8601 (${quoteText(example)} to ${parseDate(example, order)})`,
  };
}

function resolveNumberConversion(
  { delimiter }: Table,
  { numbers }: ColumnProfile,
  commonMark: DecimalMark | undefined,
): MetadataConversion {
  const { decimalMarks, identifierSample, formattedSample, ambiguousSample } = numbers;
  if (numbers.isDigits && identifierSample !== undefined) {
    return { note: `kept as text, because a number would not preserve the digits of ${quoteText(identifierSample)}` };
  }
  const createConverter = (mark: DecimalMark) => (text: string) => parseFormattedNumber(text.trim(), mark) ?? text;
  // In a column of both numbers and text, each cell is converted separately.
  if (decimalMarks.length === 0) {
    return { convert: commonMark === ',' ? createConverter(',') : (text) => parsePlainNumber(text.trim()) ?? text };
  }

  const mark = decimalMarks.find((candidate) => candidate === commonMark) ?? decimalMarks[0];
  const isAmbiguous = decimalMarks.length === 2 ? ambiguousSample !== undefined : mark === ',' && delimiter === ',';
  if (isAmbiguous && mark !== commonMark && formattedSample !== undefined) {
    const flags = decimalMarks.map((candidate) => `--decimal ${candidate}`).join(' or ');
    return { note: `kept as text, because the number ${quoteText(formattedSample)} is ambiguous; pass ${flags}` };
  }
  const convert = createConverter(mark);
  const sample = formattedSample ?? (mark === ',' ? ambiguousSample : undefined);
  return { convert, note: sample && `converted to numbers (${quoteText(sample)} to ${convert(sample)})` };
}

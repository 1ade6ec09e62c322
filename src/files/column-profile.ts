// Constant-size statistics about a column's values, from which column-types.ts derives its type.
import { hasTwoDigitYear, parseDate } from './dates.ts';
import { isPythonList } from './list-literals.ts';
import {
  isIntegerText,
  isMissingNumber,
  MISSING_NUMBERS,
  parseFormattedNumber,
  parsePlainNumber,
  toIntegerDigits,
} from './numbers.ts';
import { type DateOrder, type DecimalMark, InvalidCell } from './table.ts';

/** Values that often mean "missing", but can also be real labels. */
const MISSING_CANDIDATES = new Set([...MISSING_NUMBERS, 'N/A', 'n/a', '#N/A', 'NULL', 'null', 'None', '\\N']);
const SHORT_INTEGER = /^(0|-?[1-9]\d{0,14})$/;

class NumberProfile {
  /** The decimal marks with which every value is a number. */
  decimalMarks: DecimalMark[] = ['.', ','];
  integerCount = 0;
  nonIntegerSample: string | undefined;
  isInteger = true;
  isDigits = true;
  /** The first value with digits that a number would not preserve, such as `007`. */
  identifierSample: string | undefined;
  /** The first integer in a float notation. */
  floatNotationSample: string | undefined;
  /** The first number that is not in plain notation, such as `12,5`. */
  formattedSample: string | undefined;
  /** The first value that is a different number with each decimal mark, such as `1,000`. */
  ambiguousSample: string | undefined;
  fractionSample: string | undefined;

  addNumber(value: number): void {
    if (Number.isInteger(value)) {
      this.integerCount++;
      return;
    }
    this.isInteger = this.isDigits = false;
    this.fractionSample ??= String(value);
  }

  addNonNumber(): void {
    this.decimalMarks = [];
    this.isInteger = this.isDigits = false;
  }

  addText(text: string): void {
    const isInteger = isIntegerText(text);
    if (isInteger) this.integerCount++;
    else this.nonIntegerSample ??= text;
    if (!(this.decimalMarks.length > 0 || this.isInteger || this.isDigits)) return;
    const isPlain = parsePlainNumber(text) !== undefined;
    this.isInteger &&= isInteger;
    this.isDigits &&= /^-?\d+$/.test(text);
    if (this.isDigits && !isPlain) this.identifierSample ??= text;
    if (isInteger && toIntegerDigits(text) !== text) this.floatNotationSample ??= text;

    const values = this.decimalMarks.map((mark) => parseFormattedNumber(text, mark));
    if (values.includes(undefined)) {
      this.decimalMarks = this.decimalMarks.filter((_, index) => values[index] !== undefined);
    } else if (values.length === 2 && values[0] !== values[1]) this.ambiguousSample ??= text;
    if (!isPlain) this.formattedSample ??= text;
    if (values.some((value) => value !== undefined && !Number.isInteger(value))) this.fractionSample ??= text;
  }
}

class DateProfile {
  /** The orders in which every value is a date. */
  orders: DateOrder[] = ['dmy', 'mdy'];
  /** The first date that is not in ISO 8601. */
  sample: string | undefined;
  /** The first date whose order or century is not determined by its own notation. */
  ambiguousSample: string | undefined;
  hasTwoDigitYears = false;
  /** The value that made `orders` empty. */
  mismatchSample: string | undefined;

  add(text: string): void {
    if (this.orders.length === 0) return;
    const dates = this.orders.map((order) => parseDate(text, order));
    this.orders = this.orders.filter((_, index) => dates[index] !== undefined);
    if (this.orders.length === 0) this.mismatchSample = text;
    else if (dates[0] !== text) {
      this.sample ??= text;
      this.hasTwoDigitYears ||= hasTwoDigitYear(text);
      if (this.hasTwoDigitYears || (this.orders.length === 2 && dates[0] !== dates[1])) this.ambiguousSample ??= text;
    }
  }
}

export class ColumnProfile {
  readonly numbers = new NumberProfile();
  readonly dates = new DateProfile();
  /** The values found that are, or may be, markers for a missing value. */
  readonly missingCandidates = new Set<string>();
  /** Excludes empty cells, `MISSING_NUMBERS` and the values of `--missing`. */
  valueCount = 0;
  maxLength = 0;
  listCount = 0;
  listSample: string | undefined;
  hasQuotedListItems = false;
  errorCell: InvalidCell | undefined;
  readonly #isTyped: boolean;
  readonly #missingValues: ReadonlySet<string>;

  constructor(isTyped: boolean, missingValues: ReadonlySet<string>) {
    this.#isTyped = isTyped;
    this.#missingValues = missingValues;
  }

  add(cell: unknown): void {
    if (typeof cell === 'string') this.#addText(cell.trim());
    else if (cell instanceof InvalidCell) this.errorCell ??= cell.errorValue === undefined ? undefined : cell;
    else if (typeof cell === 'number' && this.#missingValues.has(String(cell))) this.#addText(String(cell));
    else if (cell != null) {
      this.valueCount++;
      if (typeof cell === 'number') this.numbers.addNumber(cell);
      else this.numbers.addNonNumber();
      this.dates.add(typeof cell === 'number' ? String(cell) : JSON.stringify(cell));
    }
  }

  #addText(text: string): void {
    if (text === '') return;
    // A fast path for files of clusters, which consist of millions of small integers.
    if (!this.#isTyped && this.#missingValues.size === 0 && SHORT_INTEGER.test(text)) {
      this.valueCount++;
      this.numbers.integerCount++;
      this.dates.add(text);
      return;
    }
    // The length check avoids hashing long texts.
    const isMissing = this.#missingValues.size > 0 && this.#missingValues.has(text);
    if (isMissing || (text.length <= 4 && MISSING_CANDIDATES.has(text))) {
      this.missingCandidates.add(text);
      if (isMissing || isMissingNumber(text)) return;
    }
    this.valueCount++;
    this.maxLength = Math.max(this.maxLength, text.length);
    if (this.#isTyped) this.numbers.addNonNumber();
    else this.numbers.addText(text);
    this.dates.add(text);
    if (isPythonList(text)) {
      this.listCount++;
      this.listSample ??= text;
      this.hasQuotedListItems ||= text.includes("'");
    }
  }
}

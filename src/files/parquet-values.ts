// Converts Parquet values to JSON, using the schema and the metadata that pandas and Hugging Face write to the footer.
import type { FileMetaData, SchemaElement, SchemaTree } from 'hyparquet';
import { createBadInputError, quoteText } from '../common/errors.ts';
import { parseNumberLosslessly } from '../common/lossless-json.ts';
import type { ArrowField } from './arrow-schema.ts';
import { KEY_NAMES, normalizeName } from './columns.ts';
import { formatDuration, formatInstant, formatLocalDateTime, formatTimeOfDay } from './dates.ts';
import { runDecoder } from './file-error.ts';
import { PANDAS_INDEX_NAME } from './keys.ts';
import { isObject, type ReadOptions } from './table.ts';

/** A column's type in Hugging Face's `datasets`. */
export type Feature = { _type?: string; names?: string[]; feature?: Feature } | [Feature];

type Converter = (value: unknown) => unknown;

interface RangeIndex {
  kind: 'range';
  name: string | null;
  start: number;
  stop: number;
  step: number;
}

export interface FooterMetadata {
  huggingface?: { info?: { features?: Record<string, Feature | undefined> } };
  pandas?: { index_columns?: (string | RangeIndex)[] };
}

const UNIT_NANOSECONDS = { MILLIS: 1_000_000n, MICROS: 1000n, NANOS: 1n };
const MAX_DECIMAL_SCALE = 400;

export function parseFooterMetadata(fileName: string, metadata: FileMetaData): Promise<FooterMetadata> {
  const entries = metadata.key_value_metadata?.filter(({ key }) => key === 'huggingface' || key === 'pandas') ?? [];
  return runDecoder(`${fileName} has invalid JSON in its Parquet footer`, () =>
    Object.fromEntries(entries.map(({ key, value }) => [key, value && JSON.parse(value)])),
  );
}

/**
 * pandas stores an evenly spaced integer index in the footer only. Returns its column name and a function from row
 * index to value, or `undefined` for the default index 0, 1, 2, which equals the generated keys.
 */
export function findRangeIndex(
  fileName: string,
  { pandas }: FooterMetadata,
  rowCount: number,
  options: ReadOptions,
): { name: string; getValue: (rowIndex: number) => number } | undefined {
  const range = pandas?.index_columns?.find((index) => typeof index === 'object' && index?.kind === 'range');
  if (typeof range !== 'object') return undefined;
  if (hasDefaultIndex({ pandas }) && !options.includesDefaultIndex) return undefined;
  const name = String(range.name ?? PANDAS_INDEX_NAME);
  if (Math.ceil((range.stop - range.start) / range.step) === rowCount) {
    return { name, getValue: (rowIndex) => range.start + rowIndex * range.step };
  }
  // The file contains only some rows of the data frame, such as one partition.
  if (options.key !== undefined || !KEY_NAMES.includes(normalizeName(name))) return undefined;
  throw createBadInputError(
    `${fileName} does not contain the values of its pandas index ${quoteText(name)}. ` +
      'Write it again with to_parquet(path, index=True), or pass --key or --no-key.',
  );
}

/** Creates the converter for a top-level column. `arrowFields` are the top-level fields of the Arrow schema. */
export function createValueConverter(node: SchemaTree, footer: FooterMetadata, arrowFields: ArrowField[]): Converter {
  const { name } = node.element;
  const classNames = getClassNames(footer.huggingface?.info?.features?.[name]);
  if (classNames) return (value) => toJson(value, classNames);
  return createNodeConverter(
    node,
    arrowFields.find((field) => field.name === name),
  );
}

function createNodeConverter(node: SchemaTree, arrowField: ArrowField | undefined): Converter {
  const convertItem =
    node.children.length > 0 ? createGroupConverter(node, arrowField) : createLeafConverter(node.element, arrowField);
  const convert: Converter = (value) =>
    value == null ? null : Array.isArray(value) ? value.map(convert) : convertItem(value);
  return convert;
}

/** hyparquet assembles a list as an array, and a map or a struct as an object. */
function createGroupConverter({ element, children }: SchemaTree, arrowField: ArrowField | undefined): Converter {
  const type = element.logical_type?.type ?? element.converted_type;
  const [repeated] = children;
  if (type === 'VARIANT') return toJson;
  if (type === 'LIST') {
    return createNodeConverter(
      repeated.children.length === 1 ? repeated.children[0] : repeated,
      arrowField?.children[0],
    );
  }
  const convertMapValue =
    type === 'MAP' && repeated.children.length === 2
      ? createNodeConverter(repeated.children[1], arrowField?.children[0]?.children[1])
      : undefined;
  const converters = new Map<string, Converter>();
  for (const child of convertMapValue ? [] : children) {
    const { name } = child.element;
    converters.set(
      name,
      createNodeConverter(
        child,
        arrowField?.children.find((field) => field.name === name),
      ),
    );
  }
  return (value) =>
    isObject(value)
      ? Object.fromEntries(
          Object.entries(value).map(([key, item]) => [key, (convertMapValue ?? converters.get(key) ?? toJson)(item)]),
        )
      : toJson(value);
}

/** Removes the annotation of a decimal or a timestamp from `element`, because hyparquet would round such a value. */
function createLeafConverter(element: SchemaElement, arrowField: ArrowField | undefined): Converter {
  const logicalType = element.logical_type ?? toLogicalType(element);
  const { durationUnit, timeZone } = arrowField ?? {};
  if (durationUnit) return (value) => formatDuration(BigInt(value as bigint) * durationUnit);
  if (element.type === 'FLOAT') return (value) => toJson(toShortestDecimal(value as number, Math.fround, 6));
  switch (logicalType?.type) {
    case 'FLOAT16':
      return (value) => toJson(toShortestDecimal(value as number, Math.f16round, 1));
    case 'DECIMAL':
      element.converted_type = element.logical_type = undefined;
      return (value) => convertDecimal(value as Uint8Array | string | bigint | number, logicalType.scale);
    case 'TIME':
      return (value) => formatTimeOfDay(BigInt(value as bigint) * UNIT_NANOSECONDS[logicalType.unit]);
    case 'TIMESTAMP':
      element.converted_type = element.logical_type = undefined;
      return (value) => {
        const nanoseconds = (value as bigint) * UNIT_NANOSECONDS[logicalType.unit];
        return logicalType.isAdjustedToUTC ? formatInstant(nanoseconds, timeZone) : formatLocalDateTime(nanoseconds);
      };
    default:
      return toJson;
  }
}

/** Older writers set only the deprecated converted type. */
function toLogicalType({
  converted_type: type,
  scale = 0,
  precision = 0,
}: SchemaElement): SchemaElement['logical_type'] {
  if (type === 'DECIMAL') return { type, scale, precision };
  const [, kind, unit] = /^(TIME|TIMESTAMP)_(MILLIS|MICROS)$/.exec(type ?? '') ?? [];
  return kind
    ? { type: kind as 'TIME' | 'TIMESTAMP', unit: unit as 'MILLIS' | 'MICROS', isAdjustedToUTC: true }
    : undefined;
}

/** Returns the decimal with the fewest digits that `round` maps to `value`, so that a 32-bit 0.1 is 0.1. */
function toShortestDecimal(value: number, round: (value: number) => number, minDigitCount: number): number {
  if (Number.isSafeInteger(value)) return value;
  for (let digitCount = minDigitCount; digitCount <= 9; digitCount++) {
    const decimal = Number(value.toPrecision(digitCount));
    if (round(decimal) === value) return decimal;
  }
  return value;
}

/** Returns a number if it has the same digits as the decimal, and otherwise a string of the digits. */
function convertDecimal(unscaled: Uint8Array | string | bigint | number, scale: number): number | string {
  // A variable-length byte array arrives as a string if it happens to be valid UTF-8.
  const bytes = typeof unscaled === 'string' || typeof unscaled === 'object' ? Buffer.from(unscaled) : undefined;
  const integer = bytes
    ? BigInt.asIntN(bytes.length * 8, BigInt(`0x0${bytes.toString('hex')}`))
    : BigInt(unscaled as bigint | number);
  const fractionLength = Math.min(Math.max(scale, 0), MAX_DECIMAL_SCALE);
  const digits = String(integer < 0n ? -integer : integer).padStart(fractionLength + 1, '0');
  const pointIndex = digits.length - fractionLength;
  const text = `${integer < 0n ? '-' : ''}${digits.slice(0, pointIndex)}.${digits.slice(pointIndex)}`.replace(
    /\.?0*$/,
    '',
  );
  if (!text.includes('.')) return parseNumberLosslessly(text);
  const numberDigits = Number(text)
    .toExponential()
    .replace(/e.*|\D/g, '');
  return numberDigits === text.replace(/^[-0.]+|\./g, '') ? Number(text) : text;
}

/** The names of a `ClassLabel` feature, or of a list of them. */
function getClassNames(feature: Feature | undefined): string[] | undefined {
  if (Array.isArray(feature)) return getClassNames(feature[0]);
  return feature?._type === 'ClassLabel' ? feature.names : feature && getClassNames(feature.feature);
}

/** Replaces the indexes in `value`, a number or a list, by the names of a `ClassLabel` feature. */
export function applyClassNames(value: unknown, feature: Feature | undefined): unknown {
  return toJson(value, getClassNames(feature));
}

function toJson(value: unknown, classNames?: string[]): unknown {
  if (typeof value === 'string') return value;
  if (value == null || Number.isNaN(value)) return null;
  if (Array.isArray(value)) return value.map((item) => toJson(item, classNames));
  if (classNames) return Number(value) === -1 ? null : (classNames[Number(value)] ?? toJson(value));
  if (typeof value === 'bigint') return parseNumberLosslessly(String(value));
  if (value === Infinity || value === -Infinity) return String(value);
  if (value instanceof Date)
    return Number.isNaN(value.getTime()) ? null : formatLocalDateTime(BigInt(value.getTime()) * 1_000_000n);
  if (value instanceof Uint8Array) return { base64: Buffer.from(value).toString('base64') };
  return isObject(value) ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, toJson(item)])) : value;
}

/** Whether the index is the unnamed range 0, 1, 2 that pandas gives a new data frame. */
export function hasDefaultIndex({ pandas }: FooterMetadata): boolean {
  const index = pandas?.index_columns?.[0];
  return typeof index === 'object' && index?.name === null && index.start === 0 && index.step === 1;
}

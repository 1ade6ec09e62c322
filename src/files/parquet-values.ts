// Converts Parquet values to JSON, using the schema and the metadata that pandas and Hugging Face write to the footer.
import type { FileMetaData, SchemaElement } from 'hyparquet';
import { createBadInputError, quoteText } from '../common/errors.ts';
import { parseNumberLosslessly } from '../common/lossless-json.ts';
import { KEY_NAMES, normalizeName } from './columns.ts';
import { formatDate } from './dates.ts';
import { runDecoder } from './file-error.ts';
import { PANDAS_INDEX_NAME } from './keys.ts';
import { isObject, type ReadOptions } from './table.ts';

/** A column's type in Hugging Face's `datasets`. */
export type Feature = { _type?: string; names?: string[]; feature?: Feature } | [Feature];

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
  if (range.name === null && range.start === 0 && range.step === 1 && !options.includesDefaultIndex) return undefined;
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

/**
 * Creates the converter for a top-level column. It removes a DECIMAL annotation from `element`, so that hyparquet
 * returns the unscaled integer instead of a rounded double.
 */
export function createValueConverter(element: SchemaElement, footer: FooterMetadata): (value: unknown) => unknown {
  const { logical_type: logicalType } = element;
  if (element.converted_type === 'DECIMAL' || logicalType?.type === 'DECIMAL') {
    const scale = logicalType?.type === 'DECIMAL' ? logicalType.scale : (element.scale ?? 0);
    element.converted_type = element.logical_type = undefined;
    return (value) => (value == null ? null : convertDecimal(value as Uint8Array | string | bigint | number, scale));
  }
  const classNames = getClassNames(footer.huggingface?.info?.features?.[element.name]);
  return (value) => toJson(value, classNames);
}

/** An integer is exact, as a digit string past 2^53. A fraction becomes the nearest double. */
function convertDecimal(unscaled: Uint8Array | string | bigint | number, scale: number): number | string {
  // A variable-length byte array arrives as a string if it happens to be valid UTF-8.
  const bytes = typeof unscaled === 'string' || typeof unscaled === 'object' ? Buffer.from(unscaled) : undefined;
  const integer = bytes
    ? BigInt.asIntN(bytes.length * 8, BigInt(`0x0${bytes.toString('hex')}`))
    : BigInt(unscaled as bigint | number);
  const divisor = 10n ** BigInt(Math.min(Math.max(scale, 0), 400));
  return integer % divisor === 0n ? parseNumberLosslessly(String(integer / divisor)) : Number(`${integer}e-${scale}`);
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
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? null : formatDate(value);
  if (value instanceof Uint8Array) return { base64: Buffer.from(value).toString('base64') };
  return isObject(value) ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, toJson(item)])) : value;
}

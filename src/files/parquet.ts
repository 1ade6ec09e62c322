import { isUtf8 } from 'node:buffer';
import { brotliDecompressSync, gunzipSync, zstdDecompressSync } from 'node:zlib';
import {
  type AsyncBuffer,
  type Compressors,
  type FileMetaData,
  parquetMetadataAsync,
  parquetScan,
  parquetSchema,
} from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { checkDecompressedSize } from '../common/decompression.ts';
import { quoteText } from '../common/errors.ts';
import type { Limits } from '../common/limits.ts';
import { parseArrowSchema } from './arrow-schema.ts';
import { formatInstant } from './dates.ts';
import { runDecoder } from './file-error.ts';
import type { Input } from './input.ts';
import { createValueConverter, findRangeIndex, hasDefaultIndex, parseFooterMetadata } from './parquet-values.ts';
import { createRecordTable, type NumberedValue } from './records.ts';
import { createRowError, generateBatchRanges, type ReadOptions, type Table } from './table.ts';

export async function readParquet(input: Input, options: ReadOptions): Promise<Table> {
  const attributes = { hasDefaultIndex: false };
  const table = await createRecordTable(input.name, 'Parquet', options, () => readRecords(input, options, attributes));
  return Object.assign(table, attributes);
}

/** Keeps one row group in memory at a time. It sets `attributes` from the footer before the first batch. */
async function* readRecords(
  input: Input,
  options: ReadOptions,
  attributes: Pick<Table, 'hasDefaultIndex'>,
): AsyncGenerator<NumberedValue[]> {
  const context = `${input.name} is a truncated or invalid Parquet file`;
  const file: AsyncBuffer = {
    byteLength: input.size,
    slice: async (start, end = input.size) => (await input.readRange(start, end)).buffer,
  };
  const metadata = await runDecoder(context, () => parquetMetadataAsync(file));
  checkDecompressedSize(input.name, getDeclaredSize(metadata), options.limits);
  const rowCount = Number(metadata.num_rows);
  const footer = await parseFooterMetadata(input.name, metadata);
  const rangeIndex = findRangeIndex(input.name, footer, rowCount, options);
  attributes.hasDefaultIndex = hasDefaultIndex(footer);
  const schema = await runDecoder(context, () => parquetSchema(metadata));
  const arrowSchema = metadata.key_value_metadata?.find(({ key }) => key === 'ARROW:schema')?.value;
  const arrowFields = arrowSchema ? await runDecoder(context, () => parseArrowSchema(arrowSchema)) : [];
  const fields = schema.children.map((node) => {
    const { name } = node.element;
    const convertValue = createValueConverter(node, footer, arrowFields);
    function convert(value: unknown, rowNumber: number): unknown {
      try {
        return convertValue(value);
      } catch (error) {
        // Temporal rejects an unknown time zone, and a time that is out of range.
        if ((error as Error).name !== 'RangeError') throw error;
        throw createRowError(
          input.name,
          rowNumber,
          `invalid time in column ${quoteText(name)}: ${(error as Error).message}`,
        );
      }
    }
    return { name, convert };
  });
  const scanOptions = {
    file,
    metadata,
    compressors: createBoundedCompressors(input.name, options.limits),
    // Only Spark's INT96 timestamps, which are in UTC, and those inside a variant reach the second parser.
    parsers: { stringFromBytes: decodeString, timestampFromNanoseconds: formatInstant },
  };
  const scan = await runDecoder(context, () => parquetScan(scanOptions));

  for (const range of scan.ranges) {
    const columns = await runDecoder(context, () =>
      Promise.all(fields.map(({ name }) => scan.readColumn({ column: name, ...range }))),
    );
    for (const [start, end] of generateBatchRanges(range.rowEnd - range.rowStart)) {
      yield Array.from({ length: end - start }, (_, offset) => {
        const rowIndex = range.rowStart + start + offset;
        const entries = fields.map(({ name, convert }, index) => [
          name,
          convert(columns[index][start + offset], rowIndex + 1),
        ]);
        if (rangeIndex && !fields.some(({ name }) => name === rangeIndex.name)) {
          entries.push([rangeIndex.name, rangeIndex.getValue(rowIndex)]);
        }
        return { number: rowIndex + 1, value: Object.fromEntries(entries) };
      });
      options.onProgress?.(input.name, (range.rowStart + end) / rowCount);
    }
  }
}

/** Returns `bytes` unchanged if they are not valid UTF-8. */
function decodeString(bytes: Uint8Array | undefined): string | Uint8Array | undefined {
  return bytes && isUtf8(bytes) ? Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength).toString() : bytes;
}

/** Counts each value as at least one byte, because run-length encoded values take almost no space until decoded. */
function getDeclaredSize({ row_groups }: FileMetaData): number {
  return row_groups
    .flatMap(({ columns }) => columns.map(({ meta_data }) => meta_data))
    .reduce((sum, chunk) => sum + Math.max(Number(chunk?.total_uncompressed_size), Number(chunk?.num_values)), 0);
}

/** The sizes in the footer can be wrong, so this also sums the page sizes, and stops zlib at each page's size. */
function createBoundedCompressors(name: string, limits: Limits): Compressors {
  const codecs: Compressors = {
    ...compressors,
    GZIP: (page, length) => gunzipSync(page, { maxOutputLength: length || 1 }),
    BROTLI: (page, length) => brotliDecompressSync(page, { maxOutputLength: length || 1 }),
    ZSTD: (page, length) => zstdDecompressSync(page, { maxOutputLength: length || 1 }),
  };
  let decompressedBytes = 0;
  return Object.fromEntries(
    Object.entries(codecs).map(([codec, decompress]) => [
      codec,
      (page: Uint8Array, length: number) => {
        decompressedBytes += length;
        checkDecompressedSize(name, decompressedBytes, limits);
        return new Uint8Array(decompress(page, length));
      },
    ]),
  );
}

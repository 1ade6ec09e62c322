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
import type { Limits } from '../common/limits.ts';
import { runDecoder } from './file-error.ts';
import type { Input } from './input.ts';
import { createValueConverter, findRangeIndex, parseFooterMetadata } from './parquet-values.ts';
import { createRecordTable, type NumberedValue } from './records.ts';
import { generateBatchRanges, type ReadOptions, type Table } from './table.ts';

export function readParquet(input: Input, options: ReadOptions): Promise<Table> {
  return createRecordTable(input.name, 'Parquet', options, () => readRecords(input, options));
}

/** Keeps one row group in memory at a time. */
async function* readRecords(input: Input, options: ReadOptions): AsyncGenerator<NumberedValue[]> {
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
  const schema = await runDecoder(context, () => parquetSchema(metadata));
  const fields = schema.children.map(({ element }) => ({
    name: element.name,
    convert: createValueConverter(element, footer),
  }));
  const scanOptions = {
    file,
    metadata,
    compressors: createBoundedCompressors(input.name, options.limits),
    parsers: { stringFromBytes: decodeString },
  };
  const scan = await runDecoder(context, () => parquetScan(scanOptions));

  for (const range of scan.ranges) {
    const columns = await runDecoder(context, () =>
      Promise.all(fields.map(({ name }) => scan.readColumn({ column: name, ...range }))),
    );
    for (const [start, end] of generateBatchRanges(range.rowEnd - range.rowStart)) {
      yield Array.from({ length: end - start }, (_, offset) => {
        const rowIndex = range.rowStart + start + offset;
        const entries = fields.map(({ name, convert }, index) => [name, convert(columns[index][start + offset])]);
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

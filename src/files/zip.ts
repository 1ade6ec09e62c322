import { ZipBuffer } from 'node:zlib';
import { checkDecompressedSize } from '../common/decompression.ts';
import { createBadInputError, formatQuotedList } from '../common/errors.ts';
import { createLimitError, type Limits, RATIO_FLOOR_BYTES } from '../common/limits.ts';
import { runDecoder } from './file-error.ts';
import { createInput, type Input } from './input.ts';

/** A zip file in memory. */
export interface ZipArchive {
  name: string;
  isWorkbook: boolean;
  /** Decompresses an entry and verifies its checksum. */
  readEntry: (path: string) => Promise<Buffer>;
  /** Throws unless the archive contains exactly one file that is not hidden. */
  openOnlyEntry: () => Promise<Input>;
}

/** Checks the sizes that the archive declares. An entry is never decompressed past its declared size. */
export async function openZipArchive(input: Input, limits: Limits): Promise<ZipArchive> {
  const { name } = input;
  const bytes = await input.readRange(0, input.size);
  const context = `${name} is a truncated or invalid xlsx workbook or zip archive`;
  const zip = await runDecoder(context, () => parseZip(bytes));
  const decompressedBytes = zip.values().reduce((sum, entry) => sum + entry.size, 0);
  const isWorkbook = zip.has('xl/workbook.xml');
  const advice = isWorkbook ? 'Save it as CSV.' : 'Extract it first.';
  checkDecompressedSize(name, decompressedBytes, limits);
  if (decompressedBytes > limits.workbookBytes) {
    throw createLimitError(limits, 'workbookBytes', `The decompressed size of ${name} in bytes`, advice);
  }

  const readEntry = (path: string): Promise<Buffer> =>
    runDecoder(context, () => zip.get(path).contentSync({ maxSize: limits.workbookBytes }));

  async function openOnlyEntry(): Promise<Input> {
    if (zip.has('mimetype')) {
      throw createBadInputError(`${name} is an OpenDocument file, which is not supported. Save it as xlsx or CSV.`);
    }
    const files = [...zip.keys()].filter((path) => !/\/$|(^|\/)(\.[^./]|__MACOSX\/)/.test(path));
    if (files.length !== 1) {
      const listing = files.length > 0 ? `: ${formatQuotedList(files)}. ${advice}` : '.';
      throw createBadInputError(`Expected one file in the zip archive ${name}, but found ${files.length}${listing}`);
    }
    if (decompressedBytes > Math.max(RATIO_FLOOR_BYTES, limits.compressionRatio * input.size)) {
      throw createLimitError(limits, 'compressionRatio', `The compression ratio of ${name}`, advice);
    }
    const content = await readEntry(files[0]);
    return createInput(`${name}/${files[0]}`, content.length, async (buffer, position) => ({
      bytesRead: content.copy(buffer, 0, position),
    }));
  }

  return { name, isWorkbook, readEntry, openOnlyEntry };
}

/** Node warns on first use that its zip reader is experimental, which the user cannot act on. */
function parseZip(bytes: Buffer): ZipBuffer {
  const emitWarning = process.emitWarning.bind(process);
  process.emitWarning = () => {};
  try {
    return new ZipBuffer(bytes);
  } finally {
    process.emitWarning = emitWarning;
  }
}

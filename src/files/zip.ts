import { unzipSync } from 'fflate';
import { checkDecompressedSize } from '../common/decompression.ts';
import { createBadInputError, formatQuotedList } from '../common/errors.ts';
import { createLimitError, type Limits, RATIO_FLOOR_BYTES } from '../common/limits.ts';
import { runDecoder } from './file-error.ts';
import { createInput, type Input } from './input.ts';

/** A zip file in memory. */
export interface ZipArchive {
  name: string;
  bytes: Buffer<ArrayBuffer>;
  isWorkbook: boolean;
  /** Decompresses the entries whose path satisfies `predicate`. */
  extractEntries: (predicate: (path: string) => boolean) => Promise<Record<string, Uint8Array>>;
  /** Throws unless the archive contains exactly one file that is not hidden. */
  openOnlyEntry: () => Promise<Input>;
}

/** Checks the sizes that the archive declares. fflate never decompresses an entry past its declared size. */
export async function openZipArchive(input: Input, limits: Limits): Promise<ZipArchive> {
  const { name } = input;
  const bytes = await input.readRange(0, input.size);
  const context = `${name} is a truncated or invalid xlsx workbook or zip archive`;
  const paths: string[] = [];
  let decompressedBytes = 0;
  await runDecoder(context, () =>
    unzipSync(bytes, {
      filter: (entry) => {
        paths.push(entry.name);
        decompressedBytes += entry.originalSize;
        return false;
      },
    }),
  );
  const isWorkbook = paths.includes('xl/workbook.xml');
  const advice = isWorkbook ? 'Save it as CSV.' : 'Extract it first.';
  checkDecompressedSize(name, decompressedBytes, limits);
  if (decompressedBytes > limits.workbookBytes) {
    throw createLimitError(limits, 'workbookBytes', `The decompressed size of ${name} in bytes`, advice);
  }

  const extractEntries: ZipArchive['extractEntries'] = (predicate) =>
    runDecoder(context, () => unzipSync(bytes, { filter: (entry) => predicate(entry.name) }));

  async function openOnlyEntry(): Promise<Input> {
    if (paths.includes('mimetype')) {
      throw createBadInputError(`${name} is an OpenDocument file, which is not supported. Save it as xlsx or CSV.`);
    }
    const files = paths.filter((path) => !/\/$|(^|\/)(\.[^./]|__MACOSX\/)/.test(path));
    if (files.length !== 1) {
      const listing = files.length > 0 ? `: ${formatQuotedList(files)}. ${advice}` : '.';
      throw createBadInputError(`Expected one file in the zip archive ${name}, but found ${files.length}${listing}`);
    }
    if (decompressedBytes > Math.max(RATIO_FLOOR_BYTES, limits.compressionRatio * input.size)) {
      throw createLimitError(limits, 'compressionRatio', `The compression ratio of ${name}`, advice);
    }
    const [content] = Object.values(await extractEntries((path) => path === files[0]));
    const source = Buffer.from(content.buffer, content.byteOffset, content.length);
    return createInput(`${name}/${files[0]}`, source.length, async (buffer, position) => ({
      bytesRead: source.copy(buffer, 0, position),
    }));
  }

  return { name, bytes, isWorkbook, extractEntries, openOnlyEntry };
}

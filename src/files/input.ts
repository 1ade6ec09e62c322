import { createReadStream, openSync, read, unlinkSync, writeFileSync } from 'node:fs';
import { open, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { decompressGzip } from '../common/decompression.ts';
import { createBadInputError } from '../common/errors.ts';
import { toFileError } from './file-error.ts';
import type { ReadOptions } from './table.ts';

/** A file's bytes, with random access. */
export interface Input {
  name: string;
  size: number;
  readRange: (start: number, end: number) => Promise<Buffer<ArrayBuffer>>;
}

const CHUNK_BYTES = 2 ** 18;

/** Opens a file, or standard input if `path` is `-`. */
export async function openInput(path: string): Promise<Input> {
  try {
    if (path === '-') return await spoolStream('standard input', process.stdin);
    const stats = await stat(path);
    if (!stats.isFile()) return await spoolStream(path, createReadStream(path));
    return createInput(path, stats.size, async (buffer, position) => {
      await using file = await open(path);
      return await file.read(buffer, { position });
    });
  } catch (error) {
    throw toFileError(`Cannot read ${path}`, error);
  }
}

/** Copies a stream that can be read only once to a temporary file, which is unlinked so that it cannot outlive the process. */
async function spoolStream(name: string, stream: AsyncIterable<Buffer>): Promise<Input> {
  const path = join(tmpdir(), `corpuscope-${crypto.randomUUID()}`);
  const descriptor = openSync(path, 'wx+', 0o600);
  unlinkSync(path);
  let size = 0;
  for await (const chunk of stream) {
    writeFileSync(descriptor, chunk);
    size += chunk.length;
  }
  return createInput(name, size, (buffer, position) => promisify(read)(descriptor, buffer, 0, buffer.length, position));
}

export function createInput(
  name: string,
  size: number,
  readInto: (buffer: Buffer, position: number) => Promise<{ bytesRead: number }>,
): Input {
  async function readRange(start: number, end: number): Promise<Buffer<ArrayBuffer>> {
    const buffer = Buffer.allocUnsafeSlow(Math.min(end, size) - start);
    const { bytesRead } = await readInto(buffer, start).catch((error: unknown) =>
      Promise.reject(toFileError(`Cannot read ${name}`, error)),
    );
    if (bytesRead < buffer.length) throw createBadInputError(`${name} was truncated while it was being read.`);
    return buffer;
  }
  return { name, size, readRange };
}

/** Reads the file's first bytes, which identify binary formats, as Latin-1. */
export async function readSignature(input: Input): Promise<string> {
  return (await input.readRange(0, 16)).toString('latin1');
}

/** Yields the file's content, decompressed if it is gzip. */
export async function* readBytes(input: Input, options: ReadOptions): AsyncGenerator<Buffer> {
  const chunks = readChunks(input, options);
  if (!(await readSignature(input)).startsWith('\x1f\x8b')) return yield* chunks;
  try {
    yield* decompressGzip(input.name, chunks, options.limits);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw code?.startsWith('Z_')
      ? createBadInputError(`${input.name} is truncated or invalid gzip: ${message}.`)
      : error;
  }
}

async function* readChunks({ name, size, readRange }: Input, { onProgress }: ReadOptions): AsyncGenerator<Buffer> {
  for (let start = 0; start < size; start += CHUNK_BYTES) {
    yield await readRange(start, start + CHUNK_BYTES);
    onProgress?.(name, Math.min(1, (start + CHUNK_BYTES) / size));
  }
}

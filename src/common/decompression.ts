// Limits on compressed data, shared by files and request bodies.
import { pipeline } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { createGunzip } from 'node:zlib';
import { createLimitError, RATIO_FLOOR_BYTES, type Limits } from './limits.ts';

const CHUNK_BYTES = 2 ** 18;
const READ_AHEAD_BYTES = 4 * CHUNK_BYTES;

export function checkDecompressedSize(name: string, bytes: number, limits: Limits): void {
  if (bytes > limits.decompressedBytes)
    throw createLimitError(limits, 'decompressedBytes', `The decompressed size of ${name} in bytes`);
}

/**
 * Decompresses `compressed`, enforcing the size and ratio limits. A segment whose compression ratio exceeds the limit
 * is buffered until it ends or is rejected. The caller never parses it, so the rejection takes only decompression time.
 */
export async function* decompressGzip(
  name: string,
  compressed: AsyncIterable<Buffer>,
  limits: Limits,
): AsyncGenerator<Buffer> {
  // Both highWaterMark and chunkSize let zlib's thread work ahead while the caller parses.
  const options = { chunkSize: CHUNK_BYTES, highWaterMark: READ_AHEAD_BYTES };
  const gunzip = createGunzip(options);
  const bufferedChunks: Buffer[] = [];
  // `allowedBytes` is the output that the input before the segment still allows.
  let segmentStart = { compressedBytes: 0, decompressedBytes: 0, allowedBytes: 0 };
  let decompressedBytes = 0;

  for await (const chunk of pipeline(compressed, gunzip, () => {}) as AsyncIterable<Buffer>) {
    checkDecompressedSize(name, (decompressedBytes += chunk.length), limits);
    bufferedChunks.push(chunk);
    const segmentBytes = decompressedBytes - segmentStart.decompressedBytes;
    const inputBytes = gunzip.bytesWritten - segmentStart.compressedBytes;
    const excessBytes = segmentBytes - segmentStart.allowedBytes - limits.compressionRatio * inputBytes;
    if (excessBytes <= 0) {
      // `bytesWritten` includes the input of chunks that zlib has produced and this loop has not received.
      const allowedBytes = Math.min(-excessBytes, READ_AHEAD_BYTES + CHUNK_BYTES);
      segmentStart = { compressedBytes: gunzip.bytesWritten, decompressedBytes, allowedBytes };
      yield* flushChunks(bufferedChunks);
    } else if (segmentBytes > RATIO_FLOOR_BYTES) {
      const subject = `The compression ratio of ${name}`;
      throw createLimitError(
        limits,
        'compressionRatio',
        subject,
        'If the data is that repetitive, decompress it first.',
      );
    }
  }
  yield* flushChunks(bufferedChunks);
}

/** Yields to the event loop between chunks, because no I/O separates them. */
async function* flushChunks(bufferedChunks: Buffer[]): AsyncGenerator<Buffer> {
  while (bufferedChunks.length > 0) {
    yield bufferedChunks.shift()!;
    if (bufferedChunks.length > 0) await setImmediate();
  }
}

import { randomUUID } from 'node:crypto';
import { createWriteStream, openSync, rmSync } from 'node:fs';
import { realpath, rename, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { toFileError } from './file-error.ts';

type Chunks = Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>;

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Replaces `path` only after all `chunks` are flushed to disk. If `path` ends in `.gz`, the content is gzipped. */
export async function writeFileAtomically(path: string, chunks: Chunks): Promise<void> {
  const writeChunks = (target: Writable): Promise<void> =>
    /\.gz$/i.test(path) ? pipeline(chunks, createGzip(), target) : pipeline(chunks, target);
  try {
    const existingStats = await stat(path).catch(() => undefined);
    // A device or a pipe must be written to, not replaced.
    if (existingStats && !existingStats.isFile()) return await writeChunks(createWriteStream(path));

    const target = existingStats ? await realpath(path) : path;
    const temporaryPath = join(dirname(target), `.${basename(target).slice(0, 50)}.${randomUUID()}.part`);
    using _ = registerCleanup(temporaryPath);
    // The stream would open the file asynchronously, possibly after an early failure has already run the cleanup.
    const fd = openSync(temporaryPath, 'wx', existingStats?.mode);
    await writeChunks(createWriteStream(temporaryPath, { fd, flush: true }));
    await rename(temporaryPath, target);
  } catch (error) {
    throw toFileError(`Cannot write ${path}`, error);
  }
}

/** Deletes `path` on disposal, or when a signal terminates the process. */
function registerCleanup(path: string): Disposable {
  function removeFile(): void {
    for (const signal of SIGNALS) process.off(signal, handleSignal);
    rmSync(path, { force: true });
  }
  function handleSignal(signal: NodeJS.Signals): void {
    removeFile();
    process.kill(process.pid, signal);
  }
  for (const signal of SIGNALS) process.on(signal, handleSignal);
  return { [Symbol.dispose]: removeFile };
}

// Durability and permissions for the files of the embedded database.
import { closeSync, fstatSync, fsyncSync, openSync } from 'node:fs';

/** Removes all permissions of the group and of others from a file mode. */
export function toPrivateMode(mode: number): number {
  return mode & ~0o077;
}

/**
 * Flushes the open file at `path` to disk. Windows fails with EPERM for a directory, which it cannot flush, and for a
 * read-only handle, which is then reopened for writing.
 */
export function syncDescriptor(descriptor: number, path: string): void {
  try {
    fsyncSync(descriptor);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EPERM') throw error;
    if (!fstatSync(descriptor).isDirectory()) withOpenFile(path, 'r+', fsyncSync);
  }
}

export function syncPath(path: string): void {
  withOpenFile(path, 'r', (descriptor) => syncDescriptor(descriptor, path));
}

function withOpenFile(path: string, flags: string, work: (descriptor: number) => void): void {
  const descriptor = openSync(path, flags);
  try {
    work(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

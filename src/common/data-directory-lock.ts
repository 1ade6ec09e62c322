import { chmodSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { DataDirectoryLockedError } from './errors.ts';

const LOCK_FILE = 'lock';
const URL_FILE = 'server-url';
const SQLITE_BUSY = 5;

export interface DirectoryLock {
  /** Publishes the URL of the server, so that the command line can connect to it. */
  writeServerUrl(url: string): void;
  release(): void;
}

/**
 * Locks `directory` with SQLite's file lock, which is portable and is released when the process dies. Throws
 * `DataDirectoryLockedError` if it is held. Opening and closing the lock file through `fs` would release the lock.
 */
export function lockDataDirectory(directory: string): DirectoryLock {
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  const lockFile = join(directory, LOCK_FILE);
  const lock = new DatabaseSync(lockFile, { timeout: 100 });
  // Any user who can read the lock file could lock it.
  if (statSync(lockFile).uid === process.getuid?.()) chmodSync(lockFile, 0o600);
  if (isBusy(lock, 'PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE')) {
    lock.close();
    throw new DataDirectoryLockedError(directory, readServerUrl(directory));
  }
  const urlFile = join(directory, URL_FILE);
  rmSync(urlFile, { force: true });
  return {
    writeServerUrl(url: string): void {
      writeFileSync(`${urlFile}.new`, url, { mode: 0o600 });
      renameSync(`${urlFile}.new`, urlFile);
    },
    release(): void {
      rmSync(urlFile, { force: true });
      lock.close();
    },
  };
}

/** Returns the URL of the running server that has locked `directory`, if it has published one. */
export function findServerUrl(directory: string): string | undefined {
  if (!existsSync(join(directory, LOCK_FILE))) return undefined;
  using lock = new DatabaseSync(join(directory, LOCK_FILE));
  return isBusy(lock, 'PRAGMA user_version') ? readServerUrl(directory) : undefined;
}

function isBusy(lock: DatabaseSync, statement: string): boolean {
  try {
    lock.exec(statement);
    return false;
  } catch (error) {
    if ((error as { errcode?: number }).errcode === SQLITE_BUSY) return true;
    throw error;
  }
}

function readServerUrl(directory: string): string | undefined {
  try {
    return readFileSync(join(directory, URL_FILE), 'utf8');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}

import { hash, randomBytes } from 'node:crypto';
import { chmodSync, existsSync, globSync, mkdirSync, readdirSync, rmSync, statfsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { lockDataDirectory, type DirectoryLock } from '../../../common/data-directory-lock.ts';
import { DataDirectoryLockedError } from '../../../common/errors.ts';
import type { Settings } from '../../../common/settings.ts';

const PRIVATE_DIRECTORY_MODE = 0o700;

/**
 * The files of the copies, named `ROOT/SLOT/CORPUS_ID-RANDOM.duckdb`. A process locks the first free slot, so processes
 * on one machine do not share files, and a restarted one finds its own. Nothing is created before `acquireSlot`.
 */
export class CopyDirectory {
  readonly #root: string;
  #slot: { path: string; lock: DirectoryLock } | undefined;

  constructor({ databaseUrl, dataDir, cacheDir }: Settings) {
    this.#root = databaseUrl
      ? join(cacheDir ?? getDefaultCacheDirectory(), `counts-${hashDatabaseAddress(databaseUrl)}`)
      : join(dataDir, 'counts');
  }

  /** Returns the path of this process's slot, and creates it if it is missing. */
  acquireSlot(): string {
    mkdirSync(this.#slot?.path ?? this.#root, { recursive: true, mode: PRIVATE_DIRECTORY_MODE });
    chmodSync(this.#root, PRIVATE_DIRECTORY_MODE);
    for (let index = 0; !this.#slot; index++) {
      const path = join(this.#root, String(index));
      try {
        this.#slot = { path, lock: lockDataDirectory(path) };
      } catch (error) {
        if (!(error instanceof DataDirectoryLockedError)) throw error;
      }
    }
    return this.#slot.path;
  }

  findFile(corpusId: number): string | undefined {
    if (!existsSync(this.#root)) return undefined;
    const slot = this.acquireSlot();
    const name = readdirSync(slot).find((name) => name.endsWith('.duckdb') && getCorpusId(name) === corpusId);
    return name && join(slot, name);
  }

  /** A path is never reused, so a damaged database that DuckDB has not yet released cannot write to its successor. */
  createFilePath(corpusId: number): string {
    return join(this.acquireSlot(), `${corpusId}-${randomBytes(6).toString('hex')}.duckdb`);
  }

  /** Throws unless `bytes` are free, because filling the disk could fail a write to the embedded database. */
  requireFreeSpace(bytes: number): void {
    const { bavail, bsize } = statfsSync(this.acquireSlot());
    if (bavail * bsize >= bytes) return;
    throw new Error(`A copy needs about ${bytes} bytes in ${this.#root}, but only ${bavail * bsize} are free.`);
  }

  /** The corpora that have a file in any slot. */
  listCorpusIds(): number[] {
    return [...new Set(globSync('*/*.duckdb*', { cwd: this.#root }).map(getCorpusId))];
  }

  /** Deletes a corpus's database and write-ahead log, in this process's slot or in all slots. */
  deleteFiles(corpusId: number, scope: 'own slot' | 'all slots'): void {
    const slots = scope === 'all slots' ? '*' : this.#slot && basename(this.#slot.path);
    if (!slots) return;
    for (const path of globSync(`${slots}/${corpusId}-*`, { cwd: this.#root })) {
      rmSync(join(this.#root, path), { force: true });
    }
  }

  close(): void {
    this.#slot?.lock.release();
  }
}

function getCorpusId(path: string): number {
  return Number.parseInt(basename(path));
}

function getDefaultCacheDirectory(): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  return join(XDG_CACHE_HOME || LOCALAPPDATA || join(homedir(), '.cache'), 'corpuscope');
}

/** The password is omitted, so that changing it keeps the copies. */
function hashDatabaseAddress(databaseUrl: string): string {
  return hash('sha256', databaseUrl.replace(/^(\w+:\/\/[^:@/]*):[^/]*@/, '$1@')).slice(0, 16);
}

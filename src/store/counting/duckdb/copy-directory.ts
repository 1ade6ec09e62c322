import { hash, randomBytes } from 'node:crypto';
import {
  chmodSync,
  existsSync,
  globSync,
  mkdirSync,
  readdirSync,
  rmdirSync,
  rmSync,
  statfsSync,
  statSync,
  utimesSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import pg from 'pg';
import { lockDataDirectory, type DirectoryLock } from '../../../common/data-directory-lock.ts';
import { DataDirectoryLockedError } from '../../../common/errors.ts';
import type { Settings } from '../../../common/settings.ts';

const PRIVATE_DIRECTORY_MODE = 0o700;
/** A slot in `CACHE_DIR` that no process has used for this long belongs to a database that was moved or dropped. */
const ABANDONED_SLOT_MS = 7 * 24 * 3_600_000;
const SWEEP_INTERVAL_MS = 3_600_000;
const SLOT_PATTERN = `counts-${'[0-9a-f]'.repeat(16)}/+([0-9])`;

/**
 * The files of the copies, named `ROOT/SLOT/CORPUS_ID-RANDOM.duckdb`. A process locks the first free slot, so processes
 * on one machine do not share files, and a restarted one finds its own. Nothing is created before `acquireSlot`.
 */
export class CopyDirectory {
  readonly #root: string;
  #slot: { path: string; lock: DirectoryLock } | undefined;
  #nextSweepAt: number;

  /** `schema` contains the tables of the database at `databaseUrl`. */
  constructor({ databaseUrl, dataDir, cacheDir }: Settings, schema: string | undefined) {
    this.#nextSweepAt = databaseUrl ? 0 : Infinity;
    this.#root = databaseUrl
      ? join(cacheDir ?? getDefaultCacheDirectory(), `counts-${hashDatabaseAddress(databaseUrl, schema)}`)
      : join(dataDir, 'counts');
  }

  /** Returns the path of this process's slot, and creates it if it is missing. */
  acquireSlot(): string {
    mkdirSync(this.#slot?.path ?? this.#root, { recursive: true, mode: PRIVATE_DIRECTORY_MODE });
    chmodSync(this.#root, PRIVATE_DIRECTORY_MODE);
    for (let index = 0; !this.#slot; index++) {
      const path = join(this.#root, String(index));
      const lock = tryLockSlot(path);
      this.#slot = lock && { path, lock };
      this.#touchSlot();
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

  /** Deletes the abandoned slots of any database in `CACHE_DIR`, at most once in `SWEEP_INTERVAL_MS`. */
  deleteAbandonedSlots(): void {
    if (performance.now() < this.#nextSweepAt) return;
    this.#nextSweepAt = performance.now() + SWEEP_INTERVAL_MS;
    this.#touchSlot();
    const cacheDirectory = dirname(this.#root);
    for (const name of globSync(SLOT_PATTERN, { cwd: cacheDirectory })) {
      const path = join(cacheDirectory, name);
      const lock = Date.now() - statSync(path).mtimeMs > ABANDONED_SLOT_MS ? tryLockSlot(path) : undefined;
      if (!lock) continue;
      lock.release();
      rmSync(path, { recursive: true, force: true });
      if (readdirSync(dirname(path)).length === 0) rmdirSync(dirname(path));
    }
  }

  close(): void {
    this.#slot?.lock.release();
  }

  /** A slot's modification time records its last use. */
  #touchSlot(): void {
    if (this.#slot && existsSync(this.#slot.path)) utimesSync(this.#slot.path, new Date(), new Date());
  }
}

/** Returns undefined if another process has locked the slot. */
function tryLockSlot(path: string): DirectoryLock | undefined {
  try {
    return lockDataDirectory(path);
  } catch (error) {
    if (error instanceof DataDirectoryLockedError) return undefined;
    throw error;
  }
}

function getCorpusId(path: string): number {
  return Number.parseInt(basename(path));
}

function getDefaultCacheDirectory(): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  return join(XDG_CACHE_HOME || LOCALAPPDATA || join(homedir(), '.cache'), 'corpuscope');
}

/** It omits the credentials and the connection's parameters, so that changing them keeps the copies. */
function hashDatabaseAddress(databaseUrl: string, schema: string | undefined): string {
  const { host, port, database } = new pg.Client(databaseUrl);
  return hash('sha256', JSON.stringify([host, port, database, schema])).slice(0, 16);
}

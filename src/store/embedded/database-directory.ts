// Creates, validates and repairs the directory in which PGlite stores its files.
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../common/errors.ts';
import { syncPath, toPrivateMode } from './file-system.ts';

/** The PostgreSQL major version in the pinned PGlite, which cannot open the files of another. */
const POSTGRES_VERSION = '19';

/** PostgreSQL requires these directories although they may be empty. A zip file or an object store can drop them. */
const REQUIRED_DIRECTORIES = `
  pg_commit_ts pg_dynshmem pg_logical/mappings pg_logical/snapshots pg_multixact/members pg_multixact/offsets pg_notify
  pg_replslot pg_serial pg_snapshots pg_stat pg_stat_tmp pg_subtrans pg_tblspc pg_twophase pg_wal/archive_status
  pg_wal/summaries`
  .trim()
  .split(/\s+/);

/**
 * Returns the path of the database directory in `dataDir`, ready to open. If there is none, `runInitdb` fills a
 * temporary directory, which is then renamed, so that an interrupted creation leaves no partial database.
 */
export async function prepareDatabaseDirectory(
  dataDir: string,
  runInitdb: (directory: string) => Promise<void>,
): Promise<string> {
  const directory = join(dataDir, 'database');
  if (!existsSync(directory)) {
    const temporary = `${directory}.new`;
    rmSync(temporary, { recursive: true, force: true });
    mkdirSync(temporary, { recursive: true, mode: 0o700 });
    await runInitdb(temporary);
    for (const path of listTree(temporary)) syncPath(path);
    renameSync(temporary, directory);
    syncPath(dataDir);
  }

  const version = readFileSync(join(directory, 'PG_VERSION'), 'utf8').trim();
  if (version !== POSTGRES_VERSION) {
    throw new UserError(
      'UNAVAILABLE',
      `${dataDir} was written by PostgreSQL ${version}, but this release embeds ${POSTGRES_VERSION}. ` +
        'Export its corpora with the release that wrote it, and restore them into a new data directory.',
    );
  }
  for (const name of REQUIRED_DIRECTORIES) mkdirSync(join(directory, name), { recursive: true, mode: 0o700 });
  restrictPermissions(directory);
  return directory;
}

/** Copies, and databases created by version 0.1.0, may be accessible to other users. */
function restrictPermissions(directory: string): void {
  const { mode } = statSync(directory);
  if (mode === toPrivateMode(mode) || process.platform === 'win32') return;
  for (const path of listTree(directory)) {
    const stats = statSync(path);
    // Only a file's owner may change its mode.
    if (stats.uid === process.getuid!() && !lstatSync(path).isSymbolicLink())
      chmodSync(path, toPrivateMode(stats.mode));
  }
}

/** Returns the paths of everything in `directory`, followed by `directory` itself. */
function listTree(directory: string): string[] {
  return [
    ...readdirSync(directory, { recursive: true, encoding: 'utf8' }).map((name) => join(directory, name)),
    directory,
  ];
}

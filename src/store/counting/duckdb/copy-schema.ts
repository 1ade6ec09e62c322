// The tables of one corpus's copy. As in PostgreSQL, a row belongs to the revisions in `[since, until)`.
import type { CatalogEntry, RevisionRef } from '../../catalog.ts';
import { getPostingCount } from '../../scan-batches.ts';
import { quoteLiteral, type Session } from './session.ts';

/** Increment it when the tables or the manifest change. */
const FORMAT_VERSION = 1;

/** Describes the tables. It is committed in the same transaction as their rows. */
export interface Manifest {
  /** The revisions that can be read, oldest first. Each is an ancestor of the next. */
  readonly revisions: readonly RevisionRef[];
  /** The next three describe the last revision. */
  readonly groupings: readonly number[];
  readonly nextPosition: number;
  readonly indexRevision: number;
}

export const EMPTY_MANIFEST: Manifest = { revisions: [], groupings: [], nextPosition: 0, indexRevision: 0 };

/** The postings and assignments of a corpus. */
export function estimateRowCount({ corpus, groupings }: CatalogEntry): number {
  return groupings.reduce(
    (sum, { documentCount }) => sum + documentCount,
    getPostingCount(corpus) + corpus.nextPosition,
  );
}

/** `catalog` is the name under which the file is attached. Assignments with code 0 have no row. */
export async function createTables(session: Session, catalog: string, duckDbVersion: string): Promise<void> {
  const defineColumns = (...names: string[]): string =>
    [...names, 'since', 'until'].map((name) => `${name} INTEGER NOT NULL USING COMPRESSION bitpacking`).join();
  await session.execute(`
    BEGIN;
    CREATE TABLE ${catalog}.posting (${defineColumns('position', 'term', 'repeats')});
    CREATE TABLE ${catalog}.assignment (${defineColumns('grouping_number', 'position', 'code')});
    CREATE TABLE ${catalog}.manifest AS
      SELECT ${buildFormatLiteral(duckDbVersion)} AS format, ${quoteLiteral(JSON.stringify(EMPTY_MANIFEST))} AS json;
    COMMIT`);
}

/** Throws if the file was written in another format or by another version of DuckDB. */
export async function readManifest(session: Session, catalog: string, duckDbVersion: string): Promise<Manifest> {
  const json = await session.queryText(`
    SELECT CASE format WHEN ${buildFormatLiteral(duckDbVersion)} THEN json ELSE error('Outdated format: ' || format) END
    FROM ${catalog}.manifest`);
  return JSON.parse(json) as Manifest;
}

export function buildManifestUpdate(catalog: string, manifest: Manifest): string {
  return `UPDATE ${catalog}.manifest SET json = ${quoteLiteral(JSON.stringify(manifest))}`;
}

function buildFormatLiteral(duckDbVersion: string): string {
  return quoteLiteral(`${FORMAT_VERSION}/${duckDbVersion}`);
}

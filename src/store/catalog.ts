// Reads the catalog: the corpus and grouping tables.
import { createIncompleteSchemaError } from './database-error.ts';
import type { Database } from './database.ts';
import type { Corpus } from './generated/client.ts';
import { raw, sql } from './sql.ts';
import { VERSIONED_TABLES } from './versioned-tables.ts';

export type JsonObject = Readonly<Record<string, unknown>>;

export interface CorpusRecord extends Readonly<Omit<Corpus, 'analyzer' | 'writerToken' | 'writerLockName'>> {
  readonly analyzer: unknown;
}

export interface RunRecord {
  readonly algorithm: string | null;
  readonly params: JsonObject | null;
  readonly metrics: Readonly<Record<string, number>> | null;
  readonly tags: readonly string[];
  readonly notes: string | null;
  readonly noise: string | null;
  readonly noiseCount: number;
  readonly isEdited: boolean;
}

/** The metadata field from which a label scheme is derived, and how its values are binned. */
export interface SchemeSource {
  readonly field: string;
  readonly interval: string | null;
  readonly width: number | null;
  readonly timeZone: string | null;
}

export interface GroupingRecord {
  readonly number: number;
  readonly name: string;
  readonly createdAt: Date;
  readonly revision: number;
  readonly documentCount: number;
  readonly groupCount: number;
  readonly codeCount: number;
  readonly isMultiLabel: boolean;
  /** Whether it is a label scheme that was created from the clusters of a run. */
  readonly isFromRun: boolean;
  /** Null unless the grouping is a derived label scheme. */
  readonly source: SchemeSource | null;
  /** Null for a label scheme. */
  readonly run: RunRecord | null;
}

/** A corpus and its groupings, oldest first, at one revision. */
export interface CatalogEntry {
  readonly corpus: CorpusRecord;
  readonly groupings: readonly GroupingRecord[];
}

/** Identifies a revision. A restore or a failover reuses `revision`, but never `revisionId`. */
export interface RevisionRef {
  readonly revision: number;
  readonly revisionId: string;
}

export interface CorpusRevisionInfo extends RevisionRef {
  readonly id: number;
  readonly name: string;
  /** Whether a write is in progress, or was interrupted and left staged rows. */
  readonly isDirty: boolean;
}

/** The number of the implicit grouping in which every document has code 1. */
export const ALL_DOCUMENTS = 0;

const REVISION_INFO_COLUMNS = raw('id, name, revision, revision_id AS "revisionId", writer IS NOT NULL AS "isDirty"');

/** `pg_restore` creates a table's primary key after loading its rows, so a table without one may be incomplete. */
const HAS_ALL_PRIMARY_KEYS = raw(
  ['corpus', 'grouping', 'label_scheme', 'clustering_run', 'grouping_version', 'change', ...VERSIONED_TABLES]
    .map((table) => `to_regclass('${table}_pkey') IS NOT NULL`)
    .join(' AND '),
);

/** Uses raw SQL because it runs once per request on a shared database. Throws `UNAVAILABLE` during a restore. */
export async function findRevisionInfo(
  database: Database,
  nameOrId: string | number,
  signal?: AbortSignal,
): Promise<CorpusRevisionInfo | undefined> {
  const condition = typeof nameOrId === 'string' ? sql`name = ${nameOrId}` : sql`id = ${nameOrId} AND name IS NOT NULL`;
  const [{ isComplete, ...info }] = await database.query<CorpusRevisionInfo & { isComplete: boolean }>(
    sql`
      SELECT ${REVISION_INFO_COLUMNS}, ${HAS_ALL_PRIMARY_KEYS} AS "isComplete"
      FROM (SELECT) AS one_row LEFT JOIN corpus ON ${condition}`,
    signal,
  );
  if (!isComplete) throw createIncompleteSchemaError();
  return info.id === null ? undefined : info;
}

export function listRevisionInfos(database: Database, signal?: AbortSignal): Promise<CorpusRevisionInfo[]> {
  return database.query(sql`SELECT ${REVISION_INFO_COLUMNS} FROM corpus WHERE name IS NOT NULL`, signal);
}

export async function loadCatalogEntry(database: Database, id: number): Promise<CatalogEntry | undefined> {
  const details = { omit: { corpusId: true, number: true } } as const;
  const record = await database.runTransaction(
    (prisma) =>
      prisma.corpus.findFirst({
        where: { id, name: { not: null } },
        omit: { writerToken: true, writerLockName: true },
        include: {
          groupings: {
            orderBy: { number: 'asc' },
            omit: { corpusId: true },
            include: { labelScheme: details, run: details },
          },
        },
      }),
    'RepeatableRead',
  );
  if (!record) return undefined;
  const { groupings, ...corpus } = record;
  return {
    corpus,
    groupings: groupings.map(({ labelScheme, run, ...grouping }) => ({
      ...grouping,
      isMultiLabel: labelScheme?.isMultiLabel ?? false,
      isFromRun: labelScheme?.isFromRun ?? false,
      source: (labelScheme?.source ?? null) as SchemeSource | null,
      run: run as RunRecord | null,
    })),
  };
}

export async function pingDatabase(database: Database): Promise<void> {
  await database.query(sql`SELECT`);
}

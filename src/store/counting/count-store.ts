// Keeps count matrices that were slow to compute in the table `stored_count`, for a restart or another server.
import { hash } from 'node:crypto';
import { promisify } from 'node:util';
import { deserialize, serialize } from 'node:v8';
import { constants, zstdCompress, zstdDecompress } from 'node:zlib';
import type { CorpusRecord, RevisionRef } from '../catalog.ts';
import { isAncestorRevision } from '../change-log.ts';
import type { Database } from '../database.ts';
import { runQuery, type ReadContext } from '../read-context.ts';
import { sql, type Sql } from '../sql.ts';

/** Part of each stored key. Increment it when the shape or meaning of a stored value changes. */
const FORMAT_VERSION = 2;
const PART_BYTES = 2 ** 21;
const ZSTD_PARAMETERS = { [constants.ZSTD_c_compressionLevel]: 1, [constants.ZSTD_c_checksumFlag]: 1 };
/** About 50 ms of counting in PostgreSQL. */
const MIN_STORED_WORK = 200_000;

/** When reusing an earlier count is faster than counting again. */
export interface ReusePolicy {
  readonly storesOnlyLongLived: boolean;
  /** If a larger fraction of the documents has changed, a recount is faster than an incremental update. */
  readonly maxIncrementalFraction: number;
}

export interface StoredCount<T> {
  readonly value: T;
  /** The corpus at the revision at which the value was computed. */
  readonly corpus: CorpusRecord;
  /** The latest corpus revision at which the value is known to be correct. */
  validAt: number;
}

export class CountStore {
  readonly #database: Database;
  readonly #maxBytes: number;
  readonly #policy: ReusePolicy;
  readonly #pendingWrites: Map<string, () => Promise<void>> = new Map();
  #isTrimDue: boolean = true;

  constructor(database: Database, maxBytes: number, policy: ReusePolicy) {
    this.#database = database;
    this.#maxBytes = maxBytes;
    this.#policy = policy;
  }

  /** The count reads about `work` array elements. A long-lived one is likely to be the first needed after a restart. */
  shouldStore(work: number, isLongLived: boolean): boolean {
    return work >= MIN_STORED_WORK && (isLongLived || !this.#policy.storesOnlyLongLived);
  }

  shouldUpdate(changedCount: number, documentCount: number): boolean {
    return changedCount <= Math.ceil(this.#policy.maxIncrementalFraction * documentCount);
  }

  /** The next `flush` writes `value`, which must not be modified. */
  save(corpus: RevisionRef & { id: number }, key: string, value: unknown): void {
    this.#pendingWrites.set(`${corpus.id}/${key}`, () => this.#write(corpus, key, value));
  }

  /** Writes the saved values, and then enforces `maxBytes`. */
  async flush(): Promise<void> {
    for (const [id, write] of Array.from(this.#pendingWrites)) {
      this.#pendingWrites.delete(id);
      await write();
    }
    await this.#trim();
  }

  async #write({ id, revision, revisionId }: RevisionRef & { id: number }, key: string, value: unknown): Promise<void> {
    const database = this.#database;
    const serialized = serialize(value);
    const options = { chunkSize: getChunkSize(serialized), pledgedSrcSize: serialized.length, params: ZSTD_PARAMETERS };
    const data = await promisify(zstdCompress)(serialized, options);
    const partCount = Math.ceil(data.length / PART_BYTES);
    for (let part = 0; part < partCount; part++) {
      // The commit is asynchronous, because a value that a crash loses can be counted again.
      const statement = sql`
        INSERT INTO stored_count (corpus_id, key, revision, revision_id, part, part_count, data)
        SELECT id, ${hashKey(key)}, ${revision}, ${revisionId}, ${part}, ${partCount},
          ${data.subarray(part * PART_BYTES, (part + 1) * PART_BYTES)}
        FROM corpus, set_config('synchronous_commit', 'off', true) WHERE id = ${id} AND name IS NOT NULL
        ON CONFLICT DO NOTHING`;
      await database.enqueueBulkQuery(() => database.query(statement));
      this.#isTrimDue = true;
    }
  }

  /** Returns the latest value for `key` whose revision is that of `context` or a proven ancestor of it. */
  async load<T>(context: ReadContext, key: string): Promise<StoredCount<T> | undefined> {
    const hasKey = sql`corpus_id = ${context.corpus.id} AND key = ${hashKey(key)}`;
    const [latest] = await runQuery<(RevisionRef & { partCount: number }) | undefined>(
      context,
      () => sql`
        SELECT revision, revision_id AS "revisionId", part_count AS "partCount" FROM stored_count
        WHERE ${hasKey} AND revision <= ${context.revision}
        GROUP BY revision, revision_id, part_count HAVING count(*) = part_count ORDER BY revision DESC LIMIT 1`,
    );
    if (!latest || !(await isAncestorRevision(this.#database, latest, context.corpus))) return undefined;
    const { revision, revisionId, partCount } = latest;
    const parts: Buffer[] = [];
    for (let part = 0; part < partCount; part++) {
      const buildStatement = (): Sql =>
        sql`SELECT data FROM stored_count WHERE ${hasKey} AND revision_id = ${revisionId} AND part = ${part}`;
      const [row] = await runQuery<{ data: Buffer } | undefined>(context, buildStatement);
      if (!row) return undefined;
      parts.push(row.data);
    }
    const data = Buffer.concat(parts);
    try {
      const serialized = await promisify(zstdDecompress)(data, { chunkSize: getChunkSize(data) });
      return { value: deserialize(serialized), corpus: { ...context.corpus, revision, revisionId }, validAt: revision };
    } catch {
      // Two servers stored different parts of one value concurrently, or a later version of Node.js serialized it.
      return undefined;
    }
  }

  /** Deletes the values that have a successor, and the oldest ones beyond `maxBytes`. */
  async #trim(): Promise<void> {
    if (!this.#isTrimDue) return;
    this.#isTrimDue = false;
    await this.#database.query(sql`
      DELETE FROM stored_count WHERE (corpus_id, key, revision) IN (
        SELECT corpus_id, key, revision FROM (
          SELECT corpus_id, key, revision, max(revision) OVER (PARTITION BY corpus_id, key) AS latest,
                 sum(octet_length(data)) OVER (ORDER BY stored_at DESC) AS bytes
          FROM stored_count) x
        WHERE revision < latest OR bytes > ${this.#maxBytes})`);
  }
}

function hashKey(key: string): string {
  return hash('sha256', `${FORMAT_VERSION}/${key}`, 'base64url');
}

/** Each chunk is one task in the thread pool, but a large fixed size would waste an allocation on each small value. */
function getChunkSize(data: Buffer): number {
  return Math.max(data.length, constants.Z_DEFAULT_CHUNK);
}

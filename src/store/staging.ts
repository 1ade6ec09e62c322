import { randomUUID } from 'node:crypto';
import { UserError } from '../common/errors.ts';
import type { RevisionRef } from './catalog.ts';
import type { CountFeed } from './counting/count-engine.ts';
import type { Database, Query } from './database.ts';
import { raw, sql, type Sql } from './sql.ts';
import type { VersionedTable } from './versioned-tables.ts';

/** The `until` of a row that has not been superseded. */
export const MAX_REVISION = 2 ** 31 - 1;

/** How many statements may be pending while the caller prepares the next. */
const PIPELINE_DEPTH = 3;
/** A statement with a parameter larger than this runs long enough to delay a short query. */
const LARGE_PARAMETER_BYTES = 100_000;

/**
 * Stages the rows of one write under the next revision, which no reader sees until it is published. Statements run
 * sequentially on the connection that holds the write lock.
 */
export class Staging {
  readonly database: Database;
  readonly corpusId: number;
  readonly revision: number;
  /** The id that the write will publish. */
  readonly revisionId: string = randomUUID();
  /** The id of the revision that the write is based on. */
  readonly parentRevisionId: string;
  /** Receives a copy of the staged rows, if the count engine keeps one. */
  countFeed?: CountFeed;
  /** Stored in `corpus.writer`. Staging and publishing fail once another writer has replaced it. */
  readonly token: string = randomUUID();
  readonly supersededBlocks: Set<number> = new Set();
  supersededKilobytes: number = 0;
  readonly #query: Query;
  readonly #lockName: string;
  readonly #pending: Promise<unknown>[] = [];
  #lastStatement: Promise<unknown> | undefined;

  constructor(database: Database, query: Query, lockName: string, corpus: RevisionRef & { id: number }) {
    this.database = database;
    this.corpusId = corpus.id;
    this.revision = corpus.revision + 1;
    this.parentRevisionId = corpus.revisionId;
    this.#query = query;
    this.#lockName = lockName;
  }

  /** Whether any statement may have reached the database. */
  get hasBegun(): boolean {
    return this.#lastStatement !== undefined;
  }

  /** Resolves once the pipeline has capacity. A failure rejects a later call, and skips all later statements. */
  async enqueue(statement: Sql): Promise<void> {
    this.#pending.push(this.query(statement));
    if (this.#pending.length > PIPELINE_DEPTH) await this.#pending.shift();
  }

  query<Row>(statement: Sql): Promise<Row[]> {
    const isLarge = statement.values.some((value) => value instanceof Buffer && value.length > LARGE_PARAMETER_BYTES);
    const rows = this.flush().then(async () => {
      if (isLarge) await this.database.yieldToShortQueries();
      return this.database.engine === 'embedded' ? this.#query<Row>(statement) : this.#queryWithToken<Row>(statement);
    });
    rows.catch(() => {});
    this.#lastStatement = rows;
    return rows;
  }

  /** Resolves when the token is stored and all statements so far have finished. */
  flush(): Promise<unknown> {
    return (this.#lastStatement ??= this.#acquireToken());
  }

  async supersede(table: VersionedTable, condition: Sql, kilobytes: number): Promise<void> {
    this.supersededKilobytes += kilobytes;
    await this.enqueue(sql`
      UPDATE ${raw(table)} SET until = ${this.revision}
      WHERE corpus_id = ${this.corpusId} AND until = ${MAX_REVISION} AND since < ${this.revision} AND ${condition}`);
  }

  /** Marks the corpus as having no staged rows. */
  async releaseToken(): Promise<void> {
    await this.flush();
    await this.#query(sql`
      UPDATE corpus SET writer = NULL, writer_lock = NULL WHERE id = ${this.corpusId} AND writer = ${this.token}`);
  }

  async #acquireToken(): Promise<void> {
    const updated = await this.#query(sql`
      UPDATE corpus SET writer = ${this.token}, writer_lock = ${this.#lockName}
      WHERE id = ${this.corpusId} AND revision_id = ${this.parentRevisionId} RETURNING id`);
    if (updated.length === 0) throw createLockLostError();
  }

  /** Runs `statement` only if the corpus still has the token. The row lock keeps that true until the commit. */
  async #queryWithToken<Row>(statement: Sql): Promise<Row[]> {
    try {
      // Several statements in one round trip cannot have parameters. Neither value comes from a user.
      const corpora = await this.#query(
        raw(`BEGIN; SELECT FROM corpus WHERE id = ${this.corpusId} AND writer = '${this.token}' FOR SHARE`),
      );
      if (corpora.length === 0) throw createLockLostError();
      const rows = await this.#query<Row>(statement);
      await this.#query(sql`COMMIT`);
      return rows;
    } catch (error) {
      await this.#query(sql`ROLLBACK`).catch(() => {});
      throw error;
    }
  }
}

export function createLockLostError(): UserError {
  return new UserError(
    'UNAVAILABLE',
    'The write lost its lock on the corpus, and nothing was stored. Retry the write.',
  );
}

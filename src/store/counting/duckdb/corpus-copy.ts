import { chmod } from 'node:fs/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Logger } from 'pino';
import { UserError } from '../../../common/errors.ts';
import { findRevisionInfo, type CatalogEntry, type RevisionRef } from '../../catalog.ts';
import { isAncestorRevision } from '../../change-log.ts';
import type { Database } from '../../database.ts';
import type { ReadContext, RevisionLease } from '../../read-context.ts';
import type { CopyDirectory } from './copy-directory.ts';
import {
  buildManifestUpdate,
  createTables,
  EMPTY_MANIFEST,
  estimateRowCount,
  readManifest,
  type Manifest,
} from './copy-schema.ts';
import type { Instance } from './instance.ts';
import { copyChanges } from './read-changes.ts';
import { RevisionWriter } from './revision-writer.ts';
import { quoteLiteral } from './session.ts';

/** After a failed rebuild, as on a full disk, PostgreSQL counts for this long before the next attempt. */
const RETRY_DELAY_MS = 30_000;
/** The compressed size on disk, roughly. */
const BYTES_PER_ROW = 5;

export interface CopyEnvironment {
  readonly database: Database;
  readonly directory: CopyDirectory;
  readonly log: Logger;
  /** Aborts when the engine closes. */
  readonly signal: AbortSignal;
  getInstance(): Promise<Instance>;
  /** Replaces `instance` if an error has invalidated it. */
  checkInstance(instance: Instance): Promise<void>;
}

/** A file that is attached to an instance under the name `catalog`. */
export interface Attachment {
  readonly instance: Instance;
  readonly catalog: string;
  manifest: Manifest;
}

/** Gives `writer` the rows of a revision, and returns its catalog entry, or undefined to roll back. */
type RevisionProducer = (writer: RevisionWriter) => Promise<CatalogEntry | undefined>;

let attachmentCount = 0;

/** The copy of one corpus. Attaching, synchronising, committing and purging take a lock; reading takes none. */
export class CorpusCopy {
  /** Set when the corpus is deleted, so that a request that still reads it does not start a rebuild. */
  isDeleted: boolean = false;
  readonly #withLock: LimitFunction = pLimit(1);
  readonly #corpusId: number;
  readonly #environment: CopyEnvironment;
  readonly #feeds: Set<{ baseRevision: number; done: Promise<void> }> = new Set();
  /** The revisions that running statements read, which `purge` must keep. */
  readonly #pins: Set<{ revision: number }> = new Set();
  #attachment: Attachment | undefined;
  #isCheckpointDue: boolean = false;
  #retryAt: number = 0;
  #synchronizationCount: number = 0;

  constructor(corpusId: number, environment: CopyEnvironment) {
    this.#corpusId = corpusId;
    this.#environment = environment;
  }

  get isSynchronizing(): boolean {
    return this.#synchronizationCount > 0;
  }

  /** Whether there is a file, current or not. It does not load DuckDB. */
  exists(): boolean {
    try {
      return this.#attachment !== undefined || this.#environment.directory.findFile(this.#corpusId) !== undefined;
    } catch {
      // The next synchronisation logs the error.
      return false;
    }
  }

  hasRevision({ revisionId }: RevisionRef): boolean {
    return this.#attachment?.manifest.revisions.some((known) => known.revisionId === revisionId) ?? false;
  }

  /** Keeps `revision` in the copy until the result is disposed. Returns undefined if the copy lacks it. */
  pin(revision: RevisionRef): (Disposable & { attachment: Attachment }) | undefined {
    if (!this.hasRevision(revision)) return undefined;
    const pin = { revision: revision.revision };
    this.#pins.add(pin);
    return { attachment: this.#attachment!, [Symbol.dispose]: () => void this.#pins.delete(pin) };
  }

  /**
   * Tries to add the revision of `lease` from PostgreSQL, disposes `lease`, and never rejects. It adds nothing if the
   * copy already has a descendant of that revision.
   */
  async synchronize(lease: RevisionLease): Promise<void> {
    using _lease = lease;
    await this.waitForFeeds(lease.entry.corpus.revision);
    this.#synchronizationCount++;
    await this.#withLock(() => this.#synchronizeOrLog(lease));
    this.#synchronizationCount--;
  }

  /**
   * Adds the revision that `produce` returns, if the copy's last revision is `base`, and never rejects. `produce` lasts
   * as long as a client's upload, so it runs without the lock.
   */
  async append(base: CatalogEntry, produce: RevisionProducer): Promise<void> {
    const { revision, revisionId, nextPosition } = base.corpus;
    const { promise: done, resolve } = Promise.withResolvers<void>();
    const feed = { baseRevision: revision, done };
    this.#feeds.add(feed);
    let attachment: Attachment | undefined;
    try {
      await this.waitForFeeds(revision);
      attachment = await this.#withLock(async () => {
        const existing = await this.#attachExisting();
        if (existing?.manifest.revisions.at(-1)?.revisionId === revisionId) return existing;
        if (nextPosition > 0) return undefined;
        await this.discard();
        return this.#attach(undefined);
      });
      if (attachment) await this.#writeRevision(attachment, revision + 1, produce, this.#withLock);
    } catch (error) {
      await this.handleFailure(error, attachment);
    } finally {
      this.#feeds.delete(feed);
      resolve();
    }
  }

  /** Waits for the writes whose base is older than `revision`. They have ended, so their feeds are about to. */
  async waitForFeeds(revision: number): Promise<void> {
    for (const { baseRevision, done } of this.#feeds) if (baseRevision < revision) await done;
  }

  async waitForLock(): Promise<void> {
    await this.#withLock(() => {});
  }

  /** Deletes the rows that only revisions before `oldestRevision` have. It does nothing while the copy is changing. */
  async purge(oldestRevision: number): Promise<void> {
    if (this.#feeds.size + this.#withLock.activeCount + this.#withLock.pendingCount > 0) return;
    await this.#withLock(async () => {
      try {
        await this.#deleteSupersededRows(oldestRevision);
        await this.#checkpointIfDue();
      } catch (error) {
        await this.handleFailure(error);
      }
    });
  }

  /** Logs `error` and deletes the copy, unless it has been replaced since `attachment` failed. */
  async handleFailure(error: unknown, attachment: Attachment | undefined = this.#attachment): Promise<void> {
    const { log, signal } = this.#environment;
    if (signal.aborted || attachment !== this.#attachment) return;
    log.warn({ err: error, corpusId: this.#corpusId }, 'discarding the DuckDB copy after an error');
    await this.discard().catch((err: unknown) => log.warn({ err }, 'cannot delete the DuckDB copy'));
  }

  /** Deletes the copy. Running statements either finish on the open file or fail. */
  async discard(): Promise<void> {
    const attachment = this.#attachment;
    this.#attachment = undefined;
    const detaching = attachment?.instance
      .execute(`DETACH ${attachment.catalog}`)
      .catch(() => this.#environment.checkInstance(attachment.instance));
    try {
      this.#environment.directory.deleteFiles(this.#corpusId, 'own slot');
    } finally {
      await detaching;
    }
  }

  /** Forgets the attachment to an instance that is no longer usable. The file is attached again on its next use. */
  forgetInstance(instance: Instance): void {
    if (this.#attachment?.instance === instance) this.#attachment = undefined;
  }

  async #deleteSupersededRows(oldestRevision: number): Promise<void> {
    const attachment = this.#attachment;
    if (!attachment || attachment.manifest.revisions.length < 2) return;
    const { instance, catalog, manifest } = attachment;
    const pinned = Array.from(this.#pins, ({ revision }) => revision);
    const horizon = Math.min(oldestRevision, manifest.revisions.at(-1)!.revision, ...pinned);
    const revisions = manifest.revisions.filter(({ revision }) => revision >= horizon);
    if (revisions.length === manifest.revisions.length) return;
    attachment.manifest = { ...manifest, revisions };
    await instance.execute(`
      BEGIN;
      DELETE FROM ${catalog}.posting WHERE since < ${manifest.indexRevision <= horizon ? manifest.indexRevision : 0};
      DELETE FROM ${catalog}.posting WHERE until <= ${horizon};
      DELETE FROM ${catalog}.assignment WHERE until <= ${horizon};
      ${buildManifestUpdate(catalog, attachment.manifest)};
      COMMIT`);
    this.#isCheckpointDue = true;
  }

  /** Frees the blocks of deleted rows. DuckDB rejects this while a statement that may still read them is running. */
  async #checkpointIfDue(): Promise<void> {
    if (!this.#isCheckpointDue || !this.#attachment) return;
    try {
      await this.#attachment.instance.execute(`CHECKPOINT ${this.#attachment.catalog}`);
      this.#isCheckpointDue = false;
    } catch (error) {
      if (!String(error).includes('Cannot CHECKPOINT')) throw error;
    }
  }

  async #synchronizeOrLog(lease: RevisionLease): Promise<void> {
    const { database, directory, log, signal } = this.#environment;
    const { corpus } = lease.entry;
    if (this.isDeleted || signal.aborted || performance.now() < this.#retryAt) return;
    let isRebuild = false;
    try {
      const existing = await this.#attachExisting();
      const head = existing?.manifest.revisions.at(-1);
      if (existing && head) {
        if (this.hasRevision(corpus) || (await isAncestorRevision(database, corpus, { ...head, id: corpus.id })))
          return;
        if (await isAncestorRevision(database, head, corpus)) return await this.#copy(existing, lease, head.revision);
      }
      isRebuild = true;
      const details = { corpus: corpus.name, revision: corpus.revision };
      const startTime = performance.now();
      log.info({ ...details, reason: head ? 'stale' : 'missing' }, 'rebuilding the DuckDB copy');
      await this.discard();
      directory.requireFreeSpace(BYTES_PER_ROW * estimateRowCount(lease.entry));
      await this.#copy(await this.#attach(undefined), lease, 0);
      log.info({ ...details, durationMs: Math.round(performance.now() - startTime) }, 'rebuilt the DuckDB copy');
    } catch (error) {
      // PostgreSQL is unavailable or the lease has expired, which says nothing about the copy.
      if (error instanceof UserError) return log.warn({ err: error }, 'cannot synchronize the DuckDB copy');
      if (isRebuild) this.#retryAt = performance.now() + RETRY_DELAY_MS;
      await this.handleFailure(error);
    }
  }

  #copy(attachment: Attachment, { entry, assertReadable }: RevisionLease, baseRevision: number): Promise<void> {
    const { database, signal } = this.#environment;
    const { corpus } = entry;
    const limiter = pLimit(database.bulkConcurrency);
    const context: ReadContext = { database, corpus, revision: corpus.revision, signal, limiter, assertReadable };
    return this.#writeRevision(attachment, corpus.revision, async (writer) => {
      await copyChanges(context, entry, baseRevision, writer);
      // If the database was restored meanwhile, the rows belong to another revision with the same number.
      const current = await findRevisionInfo(database, corpus.id);
      return current && (await isAncestorRevision(database, corpus, current)) ? entry : undefined;
    });
  }

  /** Rolls back if `produce` returns undefined, or if the copy has changed by the time `withLock` calls back. */
  async #writeRevision(
    attachment: Attachment,
    revision: number,
    produce: RevisionProducer,
    withLock: (commit: () => Promise<void>) => Promise<void> = (commit) => commit(),
  ): Promise<void> {
    const { instance, catalog, manifest } = attachment;
    using session = await instance.connect(this.#environment.signal);
    await session.execute('BEGIN');
    const writer = new RevisionWriter(session, catalog, manifest, revision);
    const entry = await produce(writer);
    await withLock(async () => {
      const isUnchanged = attachment === this.#attachment && attachment.manifest === manifest;
      if (entry && isUnchanged) attachment.manifest = await writer.commit(entry);
      else await session.execute('ROLLBACK');
    });
  }

  /** Returns undefined if there is no file, or if it cannot be opened, in which case it is deleted. */
  async #attachExisting(): Promise<Attachment | undefined> {
    try {
      const path = this.#attachment ? undefined : this.#environment.directory.findFile(this.#corpusId);
      if (path) await this.#attach(path);
    } catch (error) {
      await this.handleFailure(error);
    }
    return this.#attachment;
  }

  /** Creates a file if `existingPath` is undefined. */
  async #attach(existingPath: string | undefined): Promise<Attachment> {
    const instance = await this.#environment.getInstance();
    const path = existingPath ?? this.#environment.directory.createFilePath(this.#corpusId);
    const attachment = { instance, catalog: `copy_${attachmentCount++}`, manifest: EMPTY_MANIFEST };
    this.#attachment = attachment;
    using session = await instance.connect();
    await session.execute(`ATTACH ${quoteLiteral(path)} AS ${attachment.catalog} (TYPE duckdb)`);
    if (existingPath) {
      attachment.manifest = await readManifest(session, attachment.catalog, instance.version);
    } else {
      await chmod(path, 0o600);
      await createTables(session, attachment.catalog, instance.version);
    }
    return attachment;
  }
}

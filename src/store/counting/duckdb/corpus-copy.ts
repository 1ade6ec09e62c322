import pLimit, { type LimitFunction } from 'p-limit';
import { UserError } from '../../../common/errors.ts';
import { findRevisionInfo, type CatalogEntry, type RevisionRef } from '../../catalog.ts';
import { isAncestorRevision } from '../../change-log.ts';
import type { ReadContext, RevisionLease } from '../../read-context.ts';
import { CopyFile, type Attachment, type CopyEnvironment } from './copy-file.ts';
import { estimateRowCount } from './copy-schema.ts';
import { copyChanges } from './read-changes.ts';
import { RevisionWriter } from './revision-writer.ts';

/** The compressed size on disk, roughly. */
const BYTES_PER_ROW = 5;
/** Each feed is one transaction. Once this many are unfinished, further writes join the backlog. */
const MAX_FEEDS = 2;

/** Gives `writer` the rows of a revision, and returns its catalog entry, or undefined to roll back. */
type RevisionProducer = (writer: RevisionWriter) => Promise<CatalogEntry | undefined>;

/** The copy of one corpus. Attaching, synchronising, committing and purging take a lock; reading takes none. */
export class CorpusCopy {
  readonly file: CopyFile;
  /** Set when the corpus is deleted, so that a request that still reads it does not start a rebuild. */
  isDeleted: boolean = false;
  /** The `performance.now()` of the last count or write. */
  usedAt: number = 0;
  readonly #withLock: LimitFunction = pLimit(1);
  readonly #environment: CopyEnvironment;
  readonly #feeds: Set<{ baseRevision: number; done: Promise<void> }> = new Set();
  /** The revisions that running statements read, which `purge` must keep. */
  readonly #pins: Set<{ revision: number }> = new Set();
  /** The lease on the latest of the writes that were not fed. */
  #backlog: { lease: RevisionLease } | undefined;
  #synchronizationCount: number = 0;

  constructor(corpusId: number, environment: CopyEnvironment) {
    this.file = new CopyFile(corpusId, environment);
    this.#environment = environment;
  }

  get isSynchronizing(): boolean {
    return this.#synchronizationCount > 0;
  }

  get isBacklogged(): boolean {
    return this.#backlog !== undefined || this.#feeds.size >= MAX_FEEDS;
  }

  get isIdle(): boolean {
    return this.#feeds.size + this.#pins.size === 0 && !this.#isLocked;
  }

  hasRevision({ revisionId }: RevisionRef): boolean {
    return this.file.attachment?.manifest.revisions.some((known) => known.revisionId === revisionId) ?? false;
  }

  /** Keeps `revision` in the copy until the result is disposed. Returns undefined if the copy lacks it. */
  pin(revision: RevisionRef): (Disposable & { attachment: Attachment }) | undefined {
    if (!this.hasRevision(revision)) return undefined;
    const pin = { revision: revision.revision };
    this.#pins.add(pin);
    this.usedAt = performance.now();
    return { attachment: this.file.attachment!, [Symbol.dispose]: () => void this.#pins.delete(pin) };
  }

  /**
   * Tries to add the revision of `lease` from PostgreSQL, disposes `lease`, and never rejects. It adds nothing if the
   * copy already has a descendant of that revision.
   */
  async synchronize(lease: RevisionLease): Promise<void> {
    using _lease = lease;
    await this.waitForFeeds(lease.entry.corpus.revision);
    this.#synchronizationCount++;
    await this.#withLock(() => this.#synchronizeOrLog(lease, { mayRebuild: true }));
    this.#synchronizationCount--;
  }

  /**
   * Merges a published write into the backlog, which is copied from PostgreSQL in one transaction once the copy is free.
   * It disposes `lease`.
   */
  addToBacklog(lease: RevisionLease): void {
    if (this.#backlog) {
      this.#backlog.lease[Symbol.dispose]();
      this.#backlog.lease = lease;
      return;
    }
    const backlog = (this.#backlog = { lease });
    void this.waitForFeeds(lease.entry.corpus.revision).then(async () => {
      // Waiting counts go first, because the backlog may skip their revisions.
      do await this.waitForLock();
      while (this.#isLocked);
      if (this.#backlog === backlog) await this.#copyBacklog();
    });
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
      if (this.#backlog?.lease.entry.corpus.revisionId === revisionId) await this.#copyBacklog();
      attachment = await this.#withLock(async () => {
        const existing = await this.file.attachExisting();
        if (existing?.manifest.revisions.at(-1)?.revisionId === revisionId) return existing;
        return nextPosition > 0 ? undefined : this.file.recreate(0);
      });
      if (attachment) await this.#writeRevision(attachment, revision + 1, produce, this.#withLock);
    } catch (error) {
      await this.file.handleFailure(error, attachment);
    } finally {
      this.usedAt = performance.now();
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
    if (this.#feeds.size > 0 || this.#isLocked || !this.file.attachment) return;
    await this.#withLock(() => this.#purgeUnpinned(oldestRevision));
  }

  /** Closes the file of an idle copy. It is purged first, because maintenance skips a detached file. */
  detach(): Promise<void> {
    return this.#withLock(async () => {
      await this.#purgeUnpinned(Infinity);
      if (this.#feeds.size + this.#pins.size === 0) await this.file.detach();
    });
  }

  get #isLocked(): boolean {
    return this.#withLock.activeCount + this.#withLock.pendingCount > 0;
  }

  #purgeUnpinned(oldestRevision: number): Promise<void> {
    return this.file.purge(Math.min(oldestRevision, ...this.#pins.values().map(({ revision }) => revision)));
  }

  async #copyBacklog(): Promise<void> {
    using lease = this.#backlog!.lease;
    this.#backlog = undefined;
    await this.#withLock(() => this.#synchronizeOrLog(lease, { mayRebuild: false }));
  }

  async #synchronizeOrLog(lease: RevisionLease, { mayRebuild }: { mayRebuild: boolean }): Promise<void> {
    const { database, log, signal } = this.#environment;
    const { corpus } = lease.entry;
    if (this.isDeleted || signal.aborted || this.file.isRebuildDelayed) return;
    let isRebuild = false;
    try {
      const existing = await this.file.attachExisting();
      const head = existing?.manifest.revisions.at(-1);
      if (existing && head) {
        if (this.hasRevision(corpus) || (await isAncestorRevision(database, corpus, { ...head, id: corpus.id })))
          return;
        if (await isAncestorRevision(database, head, corpus)) return await this.#copy(existing, lease, head.revision);
      }
      if (!mayRebuild) return;
      isRebuild = true;
      const details = { corpus: corpus.name, revision: corpus.revision };
      const startTime = performance.now();
      log.info({ ...details, reason: head ? 'stale' : 'missing' }, 'rebuilding the DuckDB copy');
      await this.#copy(await this.file.recreate(BYTES_PER_ROW * estimateRowCount(lease.entry)), lease, 0);
      log.info({ ...details, durationMs: Math.round(performance.now() - startTime) }, 'rebuilt the DuckDB copy');
    } catch (error) {
      // PostgreSQL is unavailable or the lease has expired, which says nothing about the copy.
      if (error instanceof UserError) return log.warn({ err: error }, 'cannot synchronize the DuckDB copy');
      if (isRebuild) this.file.delayRebuild();
      await this.file.handleFailure(error);
    } finally {
      this.usedAt = performance.now();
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
      const isUnchanged = attachment === this.file.attachment && attachment.manifest === manifest;
      if (entry && isUnchanged) attachment.manifest = await writer.commit(entry);
      else await session.execute('ROLLBACK');
    });
  }
}

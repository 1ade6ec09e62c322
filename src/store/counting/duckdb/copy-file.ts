import { chmod } from 'node:fs/promises';
import type { Logger } from 'pino';
import type { Database } from '../../database.ts';
import type { CopyDirectory } from './copy-directory.ts';
import { buildManifestUpdate, createTables, EMPTY_MANIFEST, readManifest, type Manifest } from './copy-schema.ts';
import type { Instance } from './instance.ts';
import { quoteLiteral } from './session.ts';

/** An error within this time of the previous one is taken to be repeatable, so that a rebuild would not fix it. */
const REPEATED_FAILURE_MS = 3_600_000;
/** After a repeated error, as on a full disk, PostgreSQL counts for this long before the next rebuild. */
const RETRY_DELAY_MS = 30_000;

export interface CopyEnvironment {
  readonly database: Database;
  readonly directory: CopyDirectory;
  readonly log: Logger;
  /** Aborts when the engine closes. */
  readonly signal: AbortSignal;
  getInstance(): Promise<Instance>;
  /** Replaces `instance` if an error has invalidated it. */
  checkInstance(instance: Instance): Promise<void>;
  /** Calls `register` once one more file may be attached. From then on, that file must count as attached. */
  reserveAttachment(register: () => void): Promise<void>;
}

/** A file that is attached to an instance under the name `catalog`. */
export interface Attachment {
  readonly instance: Instance;
  readonly catalog: string;
  manifest: Manifest;
}

let attachmentCount = 0;

/** The database file of one copy: attaching, detaching, purging and recovery from errors. */
export class CopyFile {
  readonly #corpusId: number;
  readonly #environment: CopyEnvironment;
  #attachment: Attachment | undefined;
  #isCheckpointDue: boolean = false;
  #failedAt: number = -Infinity;
  #retryAt: number = 0;

  constructor(corpusId: number, environment: CopyEnvironment) {
    this.#corpusId = corpusId;
    this.#environment = environment;
  }

  get attachment(): Attachment | undefined {
    return this.#attachment;
  }

  get isRebuildDelayed(): boolean {
    return performance.now() < this.#retryAt;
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

  /** Returns undefined if there is no file, or if it cannot be opened, in which case it is deleted. */
  async attachExisting(): Promise<Attachment | undefined> {
    try {
      const path = this.#attachment ? undefined : this.#environment.directory.findFile(this.#corpusId);
      if (path) await this.#attach(path);
    } catch (error) {
      await this.handleFailure(error);
    }
    return this.#attachment;
  }

  /** Replaces the file with an empty one, if the disk has `requiredBytes` free. */
  async recreate(requiredBytes: number): Promise<Attachment> {
    await this.discard();
    this.#environment.directory.requireFreeSpace(requiredBytes);
    return this.#attach(undefined);
  }

  /** Closes the file. Running statements either finish on it or fail. */
  async detach(): Promise<void> {
    const attachment = this.#attachment;
    this.#attachment = undefined;
    await attachment?.instance
      .execute(`DETACH ${attachment.catalog}`)
      .catch(() => this.#environment.checkInstance(attachment.instance));
  }

  /** Detaches and deletes the file. */
  async discard(): Promise<void> {
    const detaching = this.detach();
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

  delayRebuild(): void {
    this.#retryAt = performance.now() + RETRY_DELAY_MS;
  }

  /** Logs `error` and deletes the file, unless it has been replaced since `attachment` failed. */
  async handleFailure(error: unknown, attachment: Attachment | undefined = this.#attachment): Promise<void> {
    const { log, signal } = this.#environment;
    if (signal.aborted || attachment !== this.#attachment) return;
    if (this.#hasFailedRecently) this.delayRebuild();
    this.#failedAt = performance.now();
    log.warn({ err: error, corpusId: this.#corpusId }, 'discarding the DuckDB copy after an error');
    await this.discard().catch((err: unknown) => log.warn({ err }, 'cannot delete the DuckDB copy'));
  }

  /**
   * Returns whether the count is worth retrying. The first error may mean that the file is damaged. If the rebuilt file
   * fails too, the statement is at fault, and the file is kept for other statements.
   */
  async handleCountFailure(error: unknown, attachment: Attachment): Promise<boolean> {
    const { log } = this.#environment;
    const details = { err: error, corpusId: this.#corpusId };
    if (String(error).includes('Out of Memory Error')) {
      log.warn(details, 'counting in PostgreSQL, since DUCKDB_MEMORY_BYTES is too low');
      return false;
    }
    if (attachment === this.#attachment && this.#hasFailedRecently) {
      log.warn(details, 'counting in PostgreSQL, since the rebuilt DuckDB copy fails too');
      await this.#environment.checkInstance(attachment.instance);
      return false;
    }
    await this.handleFailure(error, attachment);
    return true;
  }

  /** Deletes the rows that only revisions before `oldestRevision` have, and never rejects. */
  async purge(oldestRevision: number): Promise<void> {
    try {
      await this.#deleteSupersededRows(oldestRevision);
      await this.#checkpointIfDue();
    } catch (error) {
      await this.handleFailure(error);
    }
  }

  get #hasFailedRecently(): boolean {
    return performance.now() - this.#failedAt < REPEATED_FAILURE_MS;
  }

  async #deleteSupersededRows(oldestRevision: number): Promise<void> {
    const attachment = this.#attachment;
    if (!attachment || attachment.manifest.revisions.length < 2) return;
    const { instance, catalog, manifest } = attachment;
    const horizon = Math.min(oldestRevision, manifest.revisions.at(-1)!.revision);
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

  /** Creates a file if `existingPath` is undefined. */
  async #attach(existingPath: string | undefined): Promise<Attachment> {
    const instance = await this.#environment.getInstance();
    const path = existingPath ?? this.#environment.directory.createFilePath(this.#corpusId);
    const attachment = { instance, catalog: `copy_${attachmentCount++}`, manifest: EMPTY_MANIFEST };
    await this.#environment.reserveAttachment(() => (this.#attachment = attachment));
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

import { quoteText, UserError } from '../../common/errors.ts';
import {
  findRevisionInfo,
  listRevisionInfos,
  loadCatalogEntry,
  type CatalogEntry,
  type CorpusRevisionInfo,
  type GroupingRecord,
} from '../../store/catalog.ts';
import { LEASE_SECONDS, renewRevisionLease } from '../../store/change-log.ts';
import type { Database } from '../../store/database.ts';
import type { PublishedRevision } from '../../store/publish.ts';
import { isStorable } from '../name-validation.ts';
import { createLineage, LineageTracker } from './lineage-tracker.ts';

/** Shorter than the lease in the database, to allow for the duration of a commit or a statement. */
const LEASE_MS = (LEASE_SECONDS - 10) * 1000;
/** A lease is renewed once less than this remains. */
const RENEWAL_THRESHOLD_MS = LEASE_MS * 0.7;

/** An immutable catalog entry: a corpus and its groupings at one revision. */
export class Snapshot implements CatalogEntry {
  readonly corpus: CatalogEntry['corpus'];
  readonly groupings: readonly GroupingRecord[];
  readonly groupingsByName: ReadonlyMap<string, GroupingRecord>;
  readonly groupingsByNumber: ReadonlyMap<number, GroupingRecord>;
  /** Equal for two snapshots only if one descends from the other. Revision numbers are unique within a lineage. */
  readonly lineage: string;
  /** On a shared database, the `performance.now()` after which another server may garbage-collect its rows. */
  readableUntil: number = 0;

  constructor({ corpus, groupings }: CatalogEntry, lineage: string = createLineage()) {
    this.corpus = corpus;
    this.groupings = groupings;
    this.groupingsByName = new Map(groupings.map((grouping) => [grouping.name, grouping]));
    this.groupingsByNumber = new Map(groupings.map((grouping) => [grouping.number, grouping]));
    this.lineage = lineage;
  }
}

/** Caches the latest snapshot of each corpus, counts references to snapshots, and renews their read leases. */
export class SnapshotRegistry {
  readonly #database: Database;
  /** On the embedded database this process is the only writer, so a cached snapshot needs no validation. */
  readonly #isOnlyWriter: boolean;
  readonly #lineages: LineageTracker;
  readonly #latestById: Map<number, Snapshot> = new Map();
  readonly #idsByName: Map<string, number> = new Map();
  readonly #referenceCounts: Map<Snapshot, number> = new Map();
  readonly #publishingIds: Set<number> = new Set();
  #publishCount: number = 0;

  constructor(database: Database) {
    this.#database = database;
    this.#isOnlyWriter = database.engine === 'embedded';
    this.#lineages = new LineageTracker(database);
  }

  /** Returns the current snapshot of a corpus, which the caller must release, or undefined if there is none. */
  async acquire(nameOrId: string | number, signal?: AbortSignal): Promise<Snapshot | undefined> {
    const isName = typeof nameOrId === 'string';
    if (isName && !isStorable(nameOrId)) return undefined;
    const cached = this.#latestById.get(isName ? (this.#idsByName.get(nameOrId) ?? -1) : nameOrId);
    if (cached && this.#isOnlyWriter && !this.#publishingIds.has(cached.corpus.id)) return this.retain(cached);

    const requestedAt = performance.now();
    const info = await findRevisionInfo(this.#database, nameOrId, signal);
    if (!info) return cached && this.#evict(cached.corpus.id);
    const snapshot = await this.#getOrLoad(info);
    // The corpus was deleted or renamed between the two queries.
    if (!snapshot || (isName && snapshot.corpus.name !== nameOrId)) return this.acquire(nameOrId, signal);
    snapshot.readableUntil = Math.max(snapshot.readableUntil, requestedAt + LEASE_MS);
    return this.retain(snapshot);
  }

  list(signal?: AbortSignal): Promise<CorpusRevisionInfo[]> {
    return listRevisionInfos(this.#database, signal);
  }

  retain(snapshot: Snapshot): Snapshot {
    this.#referenceCounts.set(snapshot, (this.#referenceCounts.get(snapshot) ?? 0) + 1);
    return snapshot;
  }

  release(snapshot: Snapshot): void {
    const referenceCount = this.#referenceCounts.get(snapshot)! - 1;
    if (referenceCount > 0) this.#referenceCounts.set(snapshot, referenceCount);
    else this.#referenceCounts.delete(snapshot);
  }

  /** Runs `commit` and returns the snapshot that it published. Meanwhile `acquire` queries the database. */
  async publish({ corpus: { id } }: CatalogEntry, commit: () => Promise<PublishedRevision>): Promise<Snapshot> {
    const startedAt = performance.now();
    let published: PublishedRevision;
    this.#publishingIds.add(id);
    try {
      published = await commit();
    } finally {
      this.#evict(id);
      this.#publishCount++;
      this.#publishingIds.delete(id);
    }
    const snapshot = new Snapshot(
      published,
      this.#lineages.resolvePublished(published.corpus, published.parentRevisionId),
    );
    snapshot.readableUntil = startedAt + LEASE_MS;
    if (published.corpus.name === null) this.#lineages.delete(id);
    else this.#setLatest(snapshot);
    return snapshot;
  }

  /** Throws `UNAVAILABLE` if the snapshot's lease has expired, since its rows may have been garbage-collected. */
  assertSnapshotReadable({ corpus, readableUntil }: Snapshot): void {
    if (this.#isOnlyWriter || performance.now() < readableUntil) return;
    throw new UserError(
      'UNAVAILABLE',
      `The read lease on revision ${corpus.revision} of corpus ${quoteText(corpus.name ?? '')} expired. Retry the request.`,
    );
  }

  /** Returns the oldest revision of a corpus that this process retains, or `Infinity` if there is none. */
  getOldestRevisionInUse(corpusId: number): number {
    const inUse = this.#referenceCounts.keys().filter(({ corpus }) => corpus.id === corpusId);
    return inUse.reduce((oldest, { corpus }) => Math.min(oldest, corpus.revision), Infinity);
  }

  /** Renews the leases of the retained snapshots. Must be called every few seconds. */
  async renewLeases(): Promise<void> {
    if (this.#isOnlyWriter) return;
    for (const snapshot of this.#referenceCounts.keys().toArray()) {
      const requestedAt = performance.now();
      if (snapshot.readableUntil - requestedAt > RENEWAL_THRESHOLD_MS) continue;
      if (await renewRevisionLease(this.#database, snapshot.corpus)) snapshot.readableUntil = requestedAt + LEASE_MS;
    }
  }

  /** Returns the snapshot of `revisionId`, or of a revision that has replaced it since. */
  async #getOrLoad({ id, revisionId }: CorpusRevisionInfo): Promise<Snapshot | undefined> {
    const cached = this.#latestById.get(id);
    if (cached?.corpus.revisionId === revisionId) return cached;
    const publishCount = this.#publishCount;
    const entry = await loadCatalogEntry(this.#database, id);
    if (!entry) return undefined;
    const snapshot = new Snapshot(entry, await this.#lineages.resolveLoaded(entry.corpus));
    if (publishCount === this.#publishCount) this.#setLatest(snapshot);
    return snapshot;
  }

  #setLatest(snapshot: Snapshot): void {
    this.#evict(snapshot.corpus.id);
    this.#latestById.set(snapshot.corpus.id, snapshot);
    this.#idsByName.set(snapshot.corpus.name!, snapshot.corpus.id);
  }

  #evict(id: number): undefined {
    const name = this.#latestById.get(id)?.corpus.name;
    if (name != null && this.#idsByName.get(name) === id) this.#idsByName.delete(name);
    this.#latestById.delete(id);
  }
}

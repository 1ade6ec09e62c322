import { Readable } from 'node:stream';
import type { PositionList } from '../../../collections/position-list.ts';
import type { CatalogEntry } from '../../catalog.ts';
import type { RevisionLease } from '../../read-context.ts';
import type { CodeBlock, CountFeed, TermVectorRows } from '../count-engine.ts';
import { estimateRowCount } from './copy-schema.ts';
import type { CorpusCopy } from './corpus-copy.ts';
import type { RevisionWriter } from './revision-writer.ts';

/** The write waits for DuckDB once this many rows are queued. */
const MAX_QUEUED_ROWS = 2_000_000;
/** A write to a corpus of up to this many rows builds a missing copy. For a larger one, the next count does. */
const MAX_BASE_ROWS = 400_000;

interface Operation {
  readonly rowCount: number;
  readonly apply: (writer: RevisionWriter) => Promise<void> | void;
}

/** Passes the rows of one write to the copy in the background. If it gives up, the next count synchronises the copy. */
export class CopyFeed implements CountFeed {
  readonly #copy: CorpusCopy;
  readonly #base: CatalogEntry;
  readonly #minRowCount: number;
  readonly #queue: Readable = new Readable({ objectMode: true, read: () => {} });
  #state: 'buffering' | 'waiting for lock' | 'writing' | 'closed' = 'buffering';
  #queuedRowCount: number = 0;
  #resumeWrite: (() => void) | undefined;
  #published: CatalogEntry | undefined;

  /** A corpus with fewer than `minRowCount` rows gets no copy. */
  constructor(copy: CorpusCopy, base: CatalogEntry, minRowCount: number) {
    this.#copy = copy;
    this.#base = base;
    this.#minRowCount = minRowCount;
  }

  addVectors(vectors: TermVectorRows): Promise<void> {
    return this.#enqueue({ rowCount: vectors.terms.length, apply: (writer) => writer.addVectors(vectors) });
  }

  addCodeBlocks(blocks: readonly CodeBlock[]): Promise<void> {
    const rowCount = blocks.reduce((sum, { codes }) => sum + codes.length, 0);
    return this.#enqueue({ rowCount, apply: (writer) => writer.addCodeBlocks(blocks) });
  }

  supersedeGrouping(grouping: number): Promise<void> {
    return this.#enqueue({ rowCount: 0, apply: (writer) => writer.supersedeGrouping(grouping) });
  }

  deleteDocuments(positions: PositionList): Promise<void> {
    return this.#enqueue({ rowCount: 0, apply: (writer) => writer.deleteDocuments(positions) });
  }

  commit(entry: CatalogEntry, acquireLease: () => RevisionLease): Promise<void> {
    if (entry.corpus.name === null) {
      this.#copy.isDeleted = true;
      return this.abort();
    }
    if (this.#state === 'closed') return Promise.resolve();
    this.#published = entry;
    this.#queue.push(null);
    if (this.#state !== 'buffering') return Promise.resolve();
    if (this.#copy.isBacklogged) this.#copy.addToBacklog(acquireLease());
    else if (this.#copy.file.exists()) this.#startWriting();
    return Promise.resolve();
  }

  abort(): Promise<void> {
    if (!this.#published) this.#close();
    return Promise.resolve();
  }

  async #enqueue(operation: Operation): Promise<void> {
    if (this.#state === 'closed') return;
    this.#queue.push(operation);
    this.#queuedRowCount += operation.rowCount;
    if (this.#state === 'buffering') {
      const baseRowCount = estimateRowCount(this.#base);
      if (baseRowCount + this.#queuedRowCount < this.#minRowCount) return;
      if (this.#copy.isBacklogged && this.#queuedRowCount <= MAX_QUEUED_ROWS) return;
      if (baseRowCount > 0 && baseRowCount <= MAX_BASE_ROWS) await this.#synchronizeBase();
      if (this.#state === 'buffering') this.#startWriting();
    }
    if (this.#queuedRowCount <= MAX_QUEUED_ROWS) return;
    // A rebuild must not delay a write.
    if (this.#state === 'waiting for lock' && this.#copy.isSynchronizing) this.#close();
    else await new Promise<void>((resolve) => (this.#resumeWrite = resolve));
  }

  /** The write in progress keeps its base readable, so this needs no lease of its own. */
  async #synchronizeBase(): Promise<void> {
    if (this.#copy.hasRevision(this.#base.corpus) || this.#copy.isSynchronizing) return;
    const lease: RevisionLease = { entry: this.#base, assertReadable: () => {}, [Symbol.dispose]: () => {} };
    await this.#copy.synchronize(lease);
  }

  #startWriting(): void {
    this.#state = 'waiting for lock';
    void this.#copy.append(this.#base, (writer) => this.#drainQueue(writer)).then(() => this.#close());
  }

  /** Returns undefined if the write is aborted. */
  async #drainQueue(writer: RevisionWriter): Promise<CatalogEntry | undefined> {
    if (this.#state === 'closed') return undefined;
    this.#state = 'writing';
    try {
      for await (const { rowCount, apply } of this.#queue as AsyncIterable<Operation>) {
        await apply(writer);
        this.#queuedRowCount -= rowCount;
        if (this.#queuedRowCount <= MAX_QUEUED_ROWS) this.#resumeWrite?.();
      }
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ERR_STREAM_PREMATURE_CLOSE') throw error;
    }
    return this.#published;
  }

  #close(): void {
    this.#state = 'closed';
    this.#queuedRowCount = 0;
    this.#queue.destroy();
    this.#resumeWrite?.();
  }
}

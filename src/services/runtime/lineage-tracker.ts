import { randomUUID } from 'node:crypto';
import type { CorpusRecord, RevisionRef } from '../../store/catalog.ts';
import { isAncestorRevision } from '../../store/change-log.ts';
import type { Database } from '../../store/database.ts';

interface LineageHead extends RevisionRef {
  readonly id: number;
  readonly lineage: string;
}

export function createLineage(): string {
  return randomUUID().slice(-12);
}

/**
 * Assigns each revision a lineage: an id that two revisions share only if one descends from the other. A lineage is
 * extended only at its head, so a history that diverges after a restore or a failover gets a new one.
 */
export class LineageTracker {
  readonly #database: Database;
  readonly #headsByCorpusId: Map<number, LineageHead> = new Map();

  constructor(database: Database) {
    this.#database = database;
  }

  /** Returns the lineage of a revision that was loaded from the database. */
  async resolveLoaded(corpus: CorpusRecord): Promise<string> {
    const head = this.#headsByCorpusId.get(corpus.id);
    if (!head) return this.#setHead(corpus, createLineage());
    if (corpus.revision <= head.revision && (await isAncestorRevision(this.#database, corpus, head))) {
      return head.lineage;
    }
    const isDescendant = await isAncestorRevision(this.#database, head, corpus);
    if (this.#headsByCorpusId.get(corpus.id) !== head) return this.resolveLoaded(corpus);
    return this.#setHead(corpus, isDescendant ? head.lineage : createLineage());
  }

  /** Returns the lineage of a revision that this process has just published. It runs no query, so it cannot fail. */
  resolvePublished(corpus: CorpusRecord, parentRevisionId: string): string {
    const head = this.#headsByCorpusId.get(corpus.id);
    if (head && [parentRevisionId, corpus.revisionId].includes(head.revisionId)) {
      return this.#setHead(corpus, head.lineage);
    }
    return this.#setHead(corpus, createLineage());
  }

  delete(corpusId: number): void {
    this.#headsByCorpusId.delete(corpusId);
  }

  #setHead({ id, revision, revisionId }: CorpusRecord, lineage: string): string {
    this.#headsByCorpusId.set(id, { id, revision, revisionId, lineage });
    return lineage;
  }
}

// Writes corpora directly through the store, and keeps a naive model of each revision next to them.
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { pino } from 'pino';
import { readSettings } from '../../src/common/settings.ts';
import { supersedeGrouping } from '../../src/store/assignments.ts';
import { ALL_DOCUMENTS, type CatalogEntry } from '../../src/store/catalog.ts';
import { stageCodeBlocks } from '../../src/store/code-blocks.ts';
import type { CountEngine } from '../../src/store/counting/count-engine.ts';
import { openCountEngine } from '../../src/store/counting/open-count-engine.ts';
import type { Database } from '../../src/store/database.ts';
import { supersedeRows } from '../../src/store/documents.ts';
import { rollBackStagedRows } from '../../src/store/garbage-collection.ts';
import { openDatabase } from '../../src/store/open-database.ts';
import { createDraftCorpus, publishRevision } from '../../src/store/publish.ts';
import { HistoryUpdate } from '../../src/store/save-history.ts';
import type { ReadContext, RevisionLease } from '../../src/store/read-context.ts';
import { BLOCK_SIZE, getBlockIndex, getBlockIndexes } from '../../src/store/scan-batches.ts';
import { Staging } from '../../src/store/staging.ts';
import { VectorBatch } from '../../src/store/term-index.ts';
import { createDatabase } from '../support/server.ts';

export const CODE_COUNT = 7;
export const VOCABULARY_SIZE = 40;

/** Occurrences by term id. */
export type ModelDocument = Map<number, number>;

export interface Revision {
  entry: CatalogEntry;
  documents: Map<number, ModelDocument>;
  /** The nonzero code of each position, by grouping number. */
  codes: Map<number, Map<number, number>>;
}

export interface Change {
  /** Null deletes the document. */
  documents?: Map<number, ModelDocument | null>;
  /** Null deletes the grouping. */
  codes?: Map<number, Map<number, number> | null>;
  isReindex?: boolean;
  /** The write stages its rows, and then rolls back. */
  isAborted?: boolean;
}

export class StoreFixture {
  database!: Database;
  readonly directory = mkdtempSync(join(tmpdir(), 'corpuscope-counting-'));
  readonly logMessages: string[] = [];
  readonly leases = new Set<RevisionLease>();
  readonly #engines = new Set<CountEngine>();
  #env: Record<string, string> = { DATA_DIR: join(this.directory, 'data') };
  #dropDatabase?: () => Promise<unknown>;
  #corpusCount = 0;

  async open() {
    const { TEST_DATABASE_URL, TEST_TEMPLATE_DIR } = process.env;
    if (TEST_DATABASE_URL) {
      const { url, drop } = await createDatabase(TEST_DATABASE_URL);
      this.#env.DATABASE_URL = url;
      this.#dropDatabase = drop;
    } else {
      cpSync(TEST_TEMPLATE_DIR!, this.#env.DATA_DIR, { recursive: true });
    }
    this.database = await openDatabase(readSettings(this.#env), pino({ enabled: false }));
  }

  /** Engines with the same `name` share a directory. */
  async openEngine(name: string, env: Record<string, string>) {
    const directory = join(this.directory, name);
    const settings = readSettings({ ...this.#env, DATA_DIR: directory, CACHE_DIR: directory, ...env });
    const log = pino({}, { write: (line: string) => void this.logMessages.push(JSON.parse(line).msg) });
    const engine = await openCountEngine(this.database, settings, log);
    this.#engines.add(engine);
    return engine;
  }

  async closeEngine(engine: CountEngine) {
    this.#engines.delete(engine);
    await engine.close();
  }

  async close() {
    for (const engine of this.#engines) await engine.close();
    await this.database.close();
    await this.#dropDatabase?.();
    rmSync(this.directory, { recursive: true, force: true });
  }

  createContext({ entry }: Revision, signal = new AbortController().signal): ReadContext {
    return {
      database: this.database,
      corpus: entry.corpus,
      revision: entry.corpus.revision,
      signal,
      limiter: pLimit(2),
      assertReadable() {},
      acquireLease: () => this.#acquireLease(entry),
    };
  }

  #acquireLease(entry: CatalogEntry): RevisionLease {
    const lease = { entry, assertReadable() {}, [Symbol.dispose]: () => void this.leases.delete(lease) };
    this.leases.add(lease);
    return lease;
  }

  async createCorpus(): Promise<Revision> {
    const name = `corpus-${this.#corpusCount++}`;
    const corpus = { ...(await createDraftCorpus(this.database, name, {})), name };
    return { entry: { corpus, groupings: [] }, documents: new Map(), codes: new Map([[ALL_DOCUMENTS, new Map()]]) };
  }

  /** Only `engine` is fed. To any other engine, this is another server's write. */
  async write(base: Revision, change: Change, engine?: CountEngine): Promise<Revision> {
    const createStaging = () => new Staging(this.database, this.database.query, 'lock', base.entry.corpus);
    const staging = createStaging();
    staging.countFeed = engine?.openFeed(base.entry);
    const next = applyChange(base, change);
    const positions = Int32Array.from(change.documents?.keys() ?? []).sort();

    await supersedeRows(staging, 'term_vector', positions);
    const batch = new VectorBatch();
    for (const [position, document] of change.documents ?? []) if (document) batch.add(position, toVector(document));
    if (change.documents?.values().some(Boolean)) await batch.stage(staging);

    for (const grouping of new Set([...base.codes.keys(), ...next.codes.keys()])) {
      const [before, after] = [base.codes.get(grouping) ?? new Map(), next.codes.get(grouping)];
      if (!after) {
        await supersedeGrouping(staging, grouping, 0);
        continue;
      }
      const changed = [...before.keys(), ...after.keys()].filter((key) => before.get(key) !== after.get(key));
      const blocks = getBlockIndexes(changed).map((block) => {
        const codes = Int32Array.from({ length: BLOCK_SIZE }, (_, i) => after.get(block * BLOCK_SIZE + i) ?? 0);
        return { grouping, block, codes, isStored: true };
      });
      if (blocks.length > 0) await stageCodeBlocks(staging, blocks);
    }

    if (change.isAborted) {
      await staging.flush();
      await staging.countFeed?.abort();
      const cleanup = createStaging();
      await rollBackStagedRows(cleanup);
      await cleanup.releaseToken();
      return base;
    }
    const entry = await publishRevision(
      staging,
      base.entry,
      next.entry,
      change.isReindex ? undefined : positions,
      new HistoryUpdate([], Infinity),
    );
    await staging.countFeed?.commit(entry, () => this.#acquireLease(entry));
    return { ...next, entry };
  }
}

function applyChange(base: Revision, change: Change): Revision {
  const revision = base.entry.corpus.revision + 1;
  const documents = new Map(base.documents);
  const codes = new Map(base.codes.entries().map(([grouping, byPosition]) => [grouping, new Map(byPosition)]));
  const changedGroupings = new Set(change.codes?.keys());
  for (const [grouping, edits] of change.codes ?? []) {
    if (!edits) codes.delete(grouping);
    for (const [position, code] of edits ?? []) {
      const byPosition = codes.getOrInsert(grouping, new Map());
      if (code === 0) byPosition.delete(position);
      else byPosition.set(position, code);
    }
  }
  for (const [position, document] of change.documents ?? []) {
    if (document) {
      documents.set(position, document);
      codes.get(ALL_DOCUMENTS)!.set(position, 1);
    } else {
      documents.delete(position);
      for (const [grouping, byPosition] of codes) if (byPosition.delete(position)) changedGroupings.add(grouping);
    }
  }

  const nextPosition = documents.keys().reduce((end, key) => Math.max(end, key + 1), base.entry.corpus.nextPosition);
  const blockPostings = Array.from({ length: Math.ceil(nextPosition / BLOCK_SIZE) }, () => 0);
  for (const [position, { size }] of documents) blockPostings[getBlockIndex(position)] += size;
  const corpus = {
    ...base.entry.corpus,
    ...(change.documents && { documentsRevision: revision }),
    ...(change.isReindex && { indexRevision: revision }),
    revision,
    nextPosition,
    blockPostings,
    documentCount: documents.size,
    vocabularySize: VOCABULARY_SIZE,
  };
  const groupings = [...codes].slice(1).map(
    ([number, { size }]) =>
      base.entry.groupings.find((old) => old.number === number && !changedGroupings.has(number)) ?? {
        number,
        revision,
        name: String(number),
        createdAt: new Date(0),
        documentCount: size,
        groupCount: CODE_COUNT - 1,
        codeCount: CODE_COUNT,
        isMultiLabel: false,
        run: null,
      },
  );
  return { entry: { corpus, groupings }, documents, codes };
}

function toVector(document: ModelDocument) {
  const entries = [...document].sort((a, b) => b[1] - a[1]);
  return {
    terms: Int32Array.from(entries, ([term]) => term),
    repeats: Int32Array.from(entries, ([, occurrences]) => occurrences - 1).filter((repeats) => repeats > 0),
  };
}

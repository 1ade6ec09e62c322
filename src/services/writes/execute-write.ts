// The life cycle of a write: lock the corpus, stage the changes, then publish them or roll them back.
import { quoteText, UserError } from '../../common/errors.ts';
import { findRevisionInfo, type CatalogEntry } from '../../store/catalog.ts';
import type { Query } from '../../store/database.ts';
import { rollBackStagedRows } from '../../store/garbage-collection.ts';
import { createDraftCorpus, publishRevision } from '../../store/publish.ts';
import { HistoryUpdate } from '../../store/save-history.ts';
import { Staging } from '../../store/staging.ts';
import { ANALYZER_VERSION, DEFAULT_ANALYZER, mergeAnalyzer, type AnalyzerInput } from '../../text/analyzer-settings.ts';
import { checkName, isStorable, toStorableOrNull } from '../name-validation.ts';
import type { CorpusView } from '../runtime/corpus-view.ts';
import type { RequestContext } from '../runtime/request-context.ts';
import { Snapshot } from '../runtime/snapshot-registry.ts';
import { WriteTransaction } from './write-transaction.ts';

export interface CorpusSetup {
  readonly description?: string | null;
  readonly analyzer?: AnalyzerInput | null;
}

export interface CorpusCreation extends CorpusSetup {
  /** Whether to write to an existing corpus of the name, instead of throwing CONFLICT. */
  readonly mayExist: boolean;
}

export type WriteFunction<T> = (write: WriteTransaction) => T | Promise<T>;

export interface WriteResult<T> {
  /** The corpus after the write. For a discarded write, that is the unchanged corpus. */
  readonly view: CorpusView;
  /** The catalog entry that the write published, or would have published if it was discarded. */
  readonly entry: CatalogEntry;
  readonly result: T;
}

/**
 * Calls `work` while holding the write lock of the corpus `name`, and atomically publishes what it stages. If `work`
 * throws or discards the write, nothing is stored. With `creation`, a missing corpus is created by the same write.
 */
export function executeWrite<T>(
  request: RequestContext,
  name: string,
  work: WriteFunction<T>,
  creation?: CorpusCreation,
): Promise<WriteResult<T>> {
  const { database, writerLocks, maintenance } = request.runtime;
  if (creation || !isStorable(name)) checkName('The corpus name', name);

  return request.runWithoutDeadline(() =>
    writerLocks.withLock(name, request.signal, async (query) => {
      maintenance.markDirty();
      request.clearViews();
      const existing = await findRevisionInfo(database, name);
      if (existing && creation && !creation.mayExist) throw createCorpusExistsError(name);
      const view =
        !existing && creation ? await createDraftView(request, name, creation) : await request.requireCorpus(name);
      try {
        return await stageAndPublish(request, view, query, existing?.isDirty ?? false, work);
      } finally {
        request.clearViews();
        maintenance.markDirty();
      }
    }),
  );
}

export function createCorpusExistsError(name: string): UserError {
  return new UserError('CONFLICT', `A corpus named ${quoteText(name)} already exists.`);
}

async function createDraftView(request: RequestContext, name: string, setup: CorpusSetup): Promise<CorpusView> {
  const analyzer = mergeAnalyzer(DEFAULT_ANALYZER, setup.analyzer);
  const corpus = await createDraftCorpus(request.runtime.database, name, analyzer, ANALYZER_VERSION);
  const description = toStorableOrNull(setup.description);
  const snapshot = new Snapshot({ corpus: { ...corpus, name, description }, groupings: [] });
  snapshot.readableUntil = Infinity;
  return request.createView(snapshot);
}

/** `isDirty` means that an interrupted write has left staged rows. */
async function stageAndPublish<T>(
  request: RequestContext,
  view: CorpusView,
  query: Query,
  isDirty: boolean,
  work: WriteFunction<T>,
): Promise<WriteResult<T>> {
  const { corpus } = view;
  const { database, countEngine, snapshots, cache, log } = request.runtime;
  const createStaging = (): Staging => new Staging(database, query, corpus.name!, corpus);
  const staging = createStaging();
  if (isDirty) await rollBackStagedRows(staging);
  staging.countFeed = countEngine.openFeed(view.snapshot);
  using write = new WriteTransaction(view, staging);
  let isPublished = false;
  try {
    const result = await work(write);
    const entry = await write.finish();
    request.signal.throwIfAborted();
    if (write.isDiscarded) return { view, entry, result };
    const history = new HistoryUpdate(write.versions, view.limits.historyBytes);
    const publishedView = request.createView(
      await snapshots.publish(entry, () =>
        publishRevision(staging, view.snapshot, entry, write.changedPositions, history),
      ),
    );
    isPublished = true;
    await staging.countFeed?.commit(publishedView.snapshot, publishedView.store.acquireLease!);
    write.populateCache(publishedView);
    if (entry.corpus.name === null) cache.deleteNamespace(publishedView.snapshot.lineage);
    return { view: publishedView, entry, result };
  } finally {
    if (!isPublished) {
      await rollBack(staging, createStaging()).catch((error: unknown) =>
        log.warn({ err: error }, 'rollback of a write failed and will be retried by maintenance'),
      );
    }
  }
}

/** `cleanup` takes a new token. That fails if the write was committed after all, so no published row is deleted. */
async function rollBack(staging: Staging, cleanup: Staging): Promise<void> {
  await staging.countFeed?.abort();
  if (staging.hasBegun) await staging.flush().catch(() => {});
  else if (staging.revision > 1) return;
  await rollBackStagedRows(cleanup);
  await cleanup.releaseToken();
}

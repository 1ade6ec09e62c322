// Re-indexes a corpus whose terms were produced by an older version of the analyzer.
import { addAbortListener } from 'node:events';
import pLimit, { type LimitFunction } from 'p-limit';
import type { CorpusRecord } from '../../store/catalog.ts';
import { ANALYZER_VERSION } from '../../text/analyzer-settings.ts';
import type { CorpusView } from '../runtime/corpus-view.ts';
import { RequestContext } from '../runtime/request-context.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { getAnalyzerSettings } from '../terms/analyzer.ts';
import { executeWrite } from './execute-write.ts';

/** Fewer than the writer connections, so that writes to other corpora still get one. */
const MAX_CONCURRENT_UPGRADES = 4;

interface UpgradeJob {
  readonly completion: Promise<void>;
  readonly controller: AbortController;
}

const queues = new WeakMap<
  Runtime,
  { readonly limiter: LimitFunction; readonly jobsByName: Map<string, UpgradeJob> }
>();

export function isIndexOutdated({ analyzerVersion }: CorpusRecord): boolean {
  return analyzerVersion < ANALYZER_VERSION;
}

/**
 * Returns a view of the same corpus with a current index, or undefined if the corpus is deleted meanwhile. Concurrent
 * requests wait for one job, which continues if they time out or disconnect.
 */
export async function upgradeIndex(request: RequestContext, view: CorpusView): Promise<CorpusView | undefined> {
  if (!isIndexOutdated(view.corpus)) return view;
  const { promise: aborted, reject } = Promise.withResolvers<never>();
  using _abortListener = addAbortListener(request.signal, () => reject(request.signal.reason));
  await Promise.race([getOrStartJob(request.runtime, view.corpus.name!).completion, aborted]);
  request.clearViews();
  const latest = await request.findCorpus(view.corpus.id);
  return latest && upgradeIndex(request, latest);
}

/** Stops this server's upgrade of the corpus `name`, if there is one, so that it releases the write lock. */
export function cancelIndexUpgrade(runtime: Runtime, name: string): void {
  queues.get(runtime)?.jobsByName.get(name)?.controller.abort();
}

/** Resolves once this server runs no upgrade. Call it before closing `runtime`. */
export async function drainIndexUpgrades(runtime: Runtime, action: 'finish' | 'cancel'): Promise<void> {
  const jobs = [...(queues.get(runtime)?.jobsByName.values() ?? [])];
  if (action === 'cancel') for (const { controller } of jobs) controller.abort();
  await Promise.allSettled(jobs.map(({ completion }) => completion));
}

function getOrStartJob(runtime: Runtime, name: string): UpgradeJob {
  const { limiter, jobsByName } = queues.getOrInsertComputed(runtime, () => ({
    limiter: pLimit(MAX_CONCURRENT_UPGRADES),
    jobsByName: new Map(),
  }));
  return jobsByName.getOrInsertComputed(name, () => {
    const controller = new AbortController();
    const completion = limiter(() => runJob(runtime, name, controller.signal)).finally(() => jobsByName.delete(name));
    return { completion, controller };
  });
}

async function runJob(runtime: Runtime, name: string, signal: AbortSignal): Promise<void> {
  using context = new RequestContext(runtime, signal);
  const log = runtime.log.child({ corpus: name, analyzerVersion: ANALYZER_VERSION });
  try {
    const { result: startedAt } = await executeWrite(context, name, async (write) => {
      const { corpus } = write.view;
      // Another server may have finished the upgrade while this one waited for the lock.
      if (!isIndexOutdated(corpus)) return write.discard();
      const now = performance.now();
      log.info({ documentCount: corpus.documentCount }, 're-indexing a corpus for a new analyzer version');
      await write.reindex(getAnalyzerSettings(corpus));
      return now;
    });
    if (startedAt !== undefined) log.info({ ms: Math.round(performance.now() - startedAt) }, 're-indexing finished');
  } catch (error) {
    // The corpus is being deleted, or was deleted or renamed. The waiting requests look it up again.
    if (signal.aborted || (error as { code?: string }).code === 'NOT_FOUND') return;
    log.warn({ err: error }, 're-indexing failed and will be retried by the next request');
    throw error;
  }
}

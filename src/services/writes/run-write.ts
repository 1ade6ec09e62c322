import type { RequestContext } from '../runtime/request-context.ts';
import { executeWrite, type CorpusCreation, type WriteFunction, type WriteResult } from './execute-write.ts';
import { isIndexOutdated, upgradeIndex } from './index-upgrade.ts';

/** Like `executeWrite`, but first re-indexes a corpus whose terms were produced by an older analyzer version. */
export async function runWrite<T>(
  request: RequestContext,
  name: string,
  work: WriteFunction<T>,
  creation?: CorpusCreation,
): Promise<WriteResult<T>> {
  for (;;) {
    const { view, entry, result } = await executeWrite(
      request,
      name,
      async (write) => (isIndexOutdated(write.view.corpus) ? write.discard() : { value: await work(write) }),
      creation,
    );
    if (result) return { view, entry, result: result.value };
    await request.runWithoutDeadline(() => upgradeIndex(request, view));
  }
}

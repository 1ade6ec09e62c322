import { isDeepStrictEqual } from 'node:util';
import { findRevisionInfo } from '../../store/catalog.ts';
import { mergeAnalyzer } from '../../text/analyzer-settings.ts';
import { requireGrouping } from '../groupings/grouping-lookup.ts';
import { checkName, toStorableOrNull } from '../name-validation.ts';
import type { CorpusView } from '../runtime/corpus-view.ts';
import type { RequestContext } from '../runtime/request-context.ts';
import { getAnalyzerSettings } from '../terms/analyzer.ts';
import { createCorpusExistsError, executeWrite, type CorpusSetup } from './execute-write.ts';
import { cancelIndexUpgrade } from './index-upgrade.ts';
import { runWrite } from './run-write.ts';

export interface CorpusUpdate extends CorpusSetup {
  readonly newName?: string | null;
  readonly defaultLabelScheme?: string | null;
}

export async function createCorpus(
  request: RequestContext,
  name: string,
  { description, analyzer }: CorpusSetup,
): Promise<CorpusView> {
  return (await executeWrite(request, name, () => {}, { description, analyzer, mayExist: false })).view;
}

export async function updateCorpus(request: RequestContext, name: string, update: CorpusUpdate): Promise<CorpusView> {
  const { newName, description, defaultLabelScheme } = update;
  const { view } = await runWrite(request, name, async (write) => {
    const { corpus, snapshot } = write.view;
    if (newName != null && newName !== name) {
      write.updateCorpus({ name: checkName('The corpus name', newName) });
      if (await findRevisionInfo(request.runtime.database, newName)) throw createCorpusExistsError(newName);
    }
    if (description !== undefined) write.updateCorpus({ description: toStorableOrNull(description) });
    if (defaultLabelScheme === null) write.setDefaultScheme();
    else if (defaultLabelScheme !== undefined) {
      write.setDefaultScheme(requireGrouping(snapshot, defaultLabelScheme, 'label scheme'));
    }
    const settings = getAnalyzerSettings(corpus);
    const newSettings = mergeAnalyzer(settings, update.analyzer);
    if (!isDeepStrictEqual(newSettings, { ...settings })) await write.reindex(newSettings);
  });
  return view;
}

/** The name becomes available at once. The rows are garbage-collected when no request reads them. */
export async function deleteCorpus(request: RequestContext, name: string): Promise<CorpusView> {
  cancelIndexUpgrade(request.runtime, name);
  return (await executeWrite(request, name, (write) => write.updateCorpus({ name: null }))).view;
}

// Sets the titles of groups.
import {
  attachLineNumber,
  createBadInputError,
  quoteText,
  runWithLineNumber,
  type SourceLine,
} from '../../common/errors.ts';
import { getGroupIndex } from '../groupings/group.ts';
import { requireGrouping } from '../groupings/grouping-lookup.ts';
import { toStorableOrNull } from '../name-validation.ts';
import { listCounterparts } from '../review/counterparts.ts';
import type { CorpusView } from '../runtime/corpus-view.ts';
import type { RequestContext } from '../runtime/request-context.ts';
import { shouldYield, yieldToEventLoop } from '../runtime/scheduler.ts';
import type { Batches } from './document-writer.ts';
import { EditMerge, loadBaseVersion, resolveBase, type EditOptions } from './edit-merge.ts';
import { runWrite } from './run-write.ts';

export interface TitleInput extends SourceLine {
  readonly group: string;
  readonly title?: string | null;
}

interface TitlesSummary {
  /** The number of titles that were set, and the number that were cleared. */
  readonly changed: number;
  readonly removed: number;
  readonly skipped: number;
  readonly changes?: { readonly group: string; readonly before: string | null; readonly after: string | null }[];
}

export async function setTitles(
  request: RequestContext,
  corpus: string,
  grouping: string,
  inputs: Batches<TitleInput>,
  options: EditOptions,
): Promise<{ view: CorpusView; summary: TitlesSummary; baseRevision: number | undefined }> {
  const { view, result } = await runWrite(request, corpus, async (write) => {
    write.operation = 'setTitles';
    if (options.isDryRun) write.discard();
    const record = requireGrouping(write.view.snapshot, grouping);
    const groupIndex = await getGroupIndex(write.view, record);
    const changeSet = await write.editGrouping(record);
    const baseRevision = await resolveBase(write.view, options);
    const baseVersion = await loadBaseVersion(write.view, changeSet, baseRevision);
    const merge = new EditMerge<string, string | null>(record, baseVersion, options);
    const seenNames = new Set<string>();
    const counts = { changed: 0, removed: 0 };
    for await (const batch of inputs) {
      for (const input of batch) {
        const { group } = input;
        if (seenNames.has(group)) {
          throw attachLineNumber(createBadInputError(`Duplicate name in \`groups\`: ${quoteText(group)}.`), input.line);
        }
        seenNames.add(group);
        if (shouldYield()) await yieldToEventLoop(request.signal);
        const title = toStorableOrNull(input.title);
        const storedTitle = groupIndex.find(group)?.title ?? null;
        if (!merge.acceptValue(group, baseVersion?.getTitle(group), storedTitle, title)) continue;
        changeSet.setTitle(runWithLineNumber(input, () => groupIndex.get(group)).code, title);
        if (title !== storedTitle) counts[title === null ? 'removed' : 'changed']++;
      }
    }
    await merge.assertNoConflicts('group', (group) => group);
    const changes = merge.changes.map(({ id, stored, sent }) => ({ group: id, before: stored, after: sent }));
    const summary = { ...counts, skipped: merge.skippedCount, changes: options.isDryRun ? changes : undefined };
    return { summary, baseRevision };
  });
  return { view, ...result };
}

/** Gives each group of `to` that has no title that of its counterpart in `from`. */
export async function copyTitles(
  request: RequestContext,
  corpus: string,
  from: string,
  to: string,
): Promise<CorpusView> {
  const written = await runWrite(request, corpus, async (write) => {
    write.operation = 'copyTitles';
    const { view } = write;
    const [source, target] = await Promise.all(
      [from, to].map((name) => getGroupIndex(view, requireGrouping(view.snapshot, name))),
    );
    const changeSet = await write.editGrouping(target.grouping);
    const counterparts = await listCounterparts(view, target.grouping, source.grouping);
    for (const [index, sourceIndex] of counterparts.entries()) {
      const { code, title } = target.at(index);
      if (!title && sourceIndex >= 0) changeSet.setTitle(code, source.at(sourceIndex).title ?? title);
    }
  });
  return written.view;
}

// Creates, changes and deletes runs and label schemes.
import { createBadInputError, quoteText } from '../../common/errors.ts';
import type { GroupingRecord } from '../../store/catalog.ts';
import { readMetadataField } from '../../store/documents.ts';
import { getFilterPositions } from '../counts/filter.ts';
import { resolveFilter, type DocumentFilter } from '../documents/document-filter.ts';
import { requireMetadataField } from '../documents/metadata.ts';
import { findGrouping, requireGrouping, type GroupingKind } from '../groupings/grouping-lookup.ts';
import type { CorpusView } from '../runtime/corpus-view.ts';
import type { RequestContext } from '../runtime/request-context.ts';
import { shouldYield, yieldToEventLoop } from '../runtime/scheduler.ts';
import { assignGroups, type AssignmentChunks } from './assign-groups.ts';
import { createNoLabelError, deriveLabels, toSchemeSource, type SchemeSourceInput } from './derived-labels.ts';
import { mergeAssignments, resolveBase, type DocumentChange, type EditOptions } from './edit-merge.ts';
import type { WriteResult } from './execute-write.ts';
import type { GroupingChangeSet } from './grouping-change-set.ts';
import { toRunRecord, type RunAttributes } from './run-attributes.ts';
import { storeRefit, type ReplacementLosses } from './run-replacement.ts';
import { runWrite } from './run-write.ts';
import type { WriteTransaction } from './write-transaction.ts';

export const RUN_MODES = ['create', 'replace', 'append'] as const;

export interface GroupingInput extends RunAttributes {
  readonly kind: 'run' | 'labels';
  readonly name: string;
  /** For a run. The default is `create`. With `append`, the run's attributes are kept. */
  readonly mode?: (typeof RUN_MODES)[number] | null;
}

interface GroupingSummary
  extends Pick<GroupingRecord, 'name' | 'documentCount' | 'groupCount'>, Partial<ReplacementLosses> {
  /** The number of documents that got different groups, and the number that lost all of theirs. */
  readonly changed: number;
  readonly removed: number;
  /** The number of values that were not edited since the base revision, and differ from the stored ones. */
  readonly skipped: number;
  readonly changes?: DocumentChange[];
}

interface LabelDocumentsArgs {
  readonly scheme: string;
  readonly where: DocumentFilter;
  readonly label: string;
  readonly overwrite: boolean;
}

interface RunUpdate extends Pick<RunAttributes, 'tags' | 'notes' | 'metrics'> {
  readonly name: string;
  readonly newName?: string | null;
}

/** Writes the assignments of several runs and label schemes atomically. A base revision does not apply to a new run. */
export async function writeGroupings(
  request: RequestContext,
  corpus: string,
  inputs: readonly GroupingInput[],
  chunks: AssignmentChunks,
  options: EditOptions = {},
): Promise<{ view: CorpusView; summaries: GroupingSummary[]; baseRevision: number | undefined }> {
  const details = new Map<GroupingChangeSet, Partial<GroupingSummary>>();
  const { view, entry, result } = await runWrite(request, corpus, async (write) => {
    if (options.isDryRun) write.discard();
    const baseRevision = await resolveBase(write.view, options);
    const changeSetsByName = new Map<string, GroupingChangeSet>();
    for (const input of inputs) {
      if (changeSetsByName.has(input.name))
        throw createBadInputError(`Duplicate grouping name in the request: ${quoteText(input.name)}.`);
      changeSetsByName.set(input.name, await openChangeSet(write, input));
    }
    const changeSets = [...changeSetsByName.values()];
    const needsMerge = ({ isNew, record }: GroupingChangeSet): boolean =>
      (baseRevision !== undefined || Boolean(options.isDryRun)) && !(isNew && record.run);
    // The other patches stay in memory for the comparisons below.
    const stagedEarly = changeSets.filter((changeSet) => !changeSet.isReplacement && !needsMerge(changeSet));
    await assignGroups(write.view, changeSets, chunks, (blockIndexes) => write.stagePatches(stagedEarly, blockIndexes));
    for (const changeSet of changeSets) {
      if (changeSet.isReplacement) details.set(changeSet, await storeRefit(write, changeSet));
      if (needsMerge(changeSet))
        details.set(changeSet, await mergeAssignments(write.view, changeSet, baseRevision, options));
    }
    return { changeSets, baseRevision };
  });

  const recordsByNumber = new Map(entry.groupings.map((record) => [record.number, record]));
  const summaries = result.changeSets.map((changeSet) => {
    const { name, documentCount, groupCount } = recordsByNumber.get(changeSet.record.number)!;
    const counts = { changed: changeSet.changedCount, removed: changeSet.removedCount, skipped: 0 };
    return { name, documentCount, groupCount, ...counts, ...details.get(changeSet) };
  });
  return { view, summaries, baseRevision: result.baseRevision };
}

export async function labelDocuments(
  request: RequestContext,
  corpus: string,
  { scheme, where, label, overwrite }: LabelDocumentsArgs,
): Promise<CorpusView> {
  const written = await runWrite(request, corpus, async (write) => {
    const { view } = write;
    write.operation = 'labelDocuments';
    const selectors = [...(where.inGroups ?? []), ...(where.notInGroups ?? [])];
    const isFromRun = selectors.some(({ grouping }) => findGrouping(view.snapshot, grouping, 'run'));
    const changeSet = await write.editLabelScheme(scheme, isFromRun);
    const code = changeSet.getOrCreateCode(label);
    const isUnlabelled = { kind: 'notIn', grouping: changeSet.record.number } as const;
    const filter = (await resolveFilter(view, where)).and(
      view.snapshot,
      overwrite || changeSet.isNew ? [] : [isUnlabelled],
    );
    for (const position of await getFilterPositions(view, filter)) changeSet.patch.set(position, code);
  });
  return written.view;
}

export async function deriveLabelScheme(
  request: RequestContext,
  corpus: string,
  name: string,
  sourceInput: SchemeSourceInput,
): Promise<CorpusView> {
  const source = toSchemeSource(sourceInput);
  const written = await runWrite(request, corpus, async (write) => {
    const { view } = write;
    const changeSet = write.createGrouping({ name, source });
    await requireMetadataField(view, source.field);
    let hasLabel = false;
    let sampleValue: unknown;
    for await (const documents of readMetadataField(view.store, source.field)) {
      for (const { position, metadata } of documents) {
        const labels = deriveLabels(source, metadata);
        changeSet.assignGroups(position, labels);
        hasLabel ||= labels.length > 0;
        sampleValue ??= metadata?.[source.field];
        if (shouldYield()) await yieldToEventLoop(view.signal);
      }
    }
    if (!hasLabel && sampleValue != null) throw createNoLabelError(source, sampleValue);
  });
  return written.view;
}

export async function updateRun(request: RequestContext, corpus: string, update: RunUpdate): Promise<CorpusView> {
  const written = await runWrite(request, corpus, async (write) => {
    write.operation = 'updateRun';
    const record = requireGrouping(write.view.snapshot, update.name, 'run');
    const stored = record.run!;
    const { tags = stored.tags, notes = stored.notes, metrics = stored.metrics } = update;
    const { noiseCount, isEdited } = stored;
    const run = { ...toRunRecord({ ...stored, tags, notes, metrics }), noiseCount, isEdited };
    const updated = { ...record, name: update.newName ?? update.name, run };
    write.updateGrouping(updated);
    // Of these attributes, only the metrics belong to a version.
    if (update.metrics !== undefined) (await write.editGrouping(updated)).setRun(run);
  });
  return written.view;
}

export function deleteGrouping(
  request: RequestContext,
  corpus: string,
  name: string,
  kind: GroupingKind,
): Promise<WriteResult<GroupingRecord>> {
  return runWrite(request, corpus, async (write) => {
    const grouping = requireGrouping(write.view.snapshot, name, kind);
    await write.deleteGrouping(grouping);
    return grouping;
  });
}

async function openChangeSet(write: WriteTransaction, input: GroupingInput): Promise<GroupingChangeSet> {
  const { kind, name, mode } = input;
  const { snapshot } = write.view;
  if (kind === 'labels') return write.editLabelScheme(name);
  if (mode === 'append') return write.editGrouping(requireGrouping(snapshot, name, 'run'));
  const replaced = mode === 'replace' ? findGrouping(snapshot, name, 'run') : undefined;
  if (!replaced) return write.createGrouping({ name, run: toRunRecord(input) });
  const { tags = replaced.run!.tags, notes = replaced.run!.notes } = input;
  return write.draftReplacement(replaced, toRunRecord({ ...input, tags, notes }));
}

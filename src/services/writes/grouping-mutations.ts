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
import type { WriteResult } from './execute-write.ts';
import type { GroupingChangeSet } from './grouping-change-set.ts';
import { toRunRecord, type RunAttributes } from './run-attributes.ts';
import { reconcileReplacedRun, type AssignmentChanges } from './run-replacement.ts';
import { runWrite } from './run-write.ts';
import type { WriteTransaction } from './write-transaction.ts';

export const RUN_MODES = ['create', 'replace', 'append'] as const;

export interface GroupingInput extends RunAttributes {
  readonly kind: 'run' | 'labels';
  readonly name: string;
  /** For a run. The default is `create`. With `append`, the run's attributes are kept. */
  readonly mode?: (typeof RUN_MODES)[number] | null;
}

type GroupingSummary = Pick<GroupingRecord, 'name' | 'documentCount' | 'groupCount'> & AssignmentChanges;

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

/** Writes the assignments of several runs and label schemes atomically. A dry run stores nothing. */
export async function writeGroupings(
  request: RequestContext,
  corpus: string,
  inputs: readonly GroupingInput[],
  chunks: AssignmentChunks,
  isDryRun: boolean = false,
): Promise<{ view: CorpusView; summaries: GroupingSummary[] }> {
  const replacementChanges = new Map<GroupingChangeSet, AssignmentChanges>();
  const { view, entry, result } = await runWrite(request, corpus, async (write) => {
    if (isDryRun) write.discard();
    const changeSets = new Map<string, GroupingChangeSet>();
    for (const input of inputs) {
      if (changeSets.has(input.name))
        throw createBadInputError(`Duplicate grouping name in the request: ${quoteText(input.name)}.`);
      changeSets.set(input.name, await openChangeSet(write, input));
    }
    const all = [...changeSets.values()];
    const findReplaced = ({ isNew, record }: GroupingChangeSet): GroupingRecord | undefined =>
      isNew ? write.view.snapshot.groupingsByNumber.get(record.number) : undefined;
    // The patch of a replacement stays in memory for the comparison below.
    const stagedEarly = all.filter((changeSet) => !findReplaced(changeSet));
    await assignGroups(write.view, all, chunks, (blockIndexes) => write.stagePatches(stagedEarly, blockIndexes));
    for (const changeSet of all) {
      const replaced = findReplaced(changeSet);
      if (replaced) replacementChanges.set(changeSet, await reconcileReplacedRun(write.view, replaced, changeSet));
    }
    return all;
  });

  const recordsByNumber = new Map(entry.groupings.map((record) => [record.number, record]));
  const summaries = result.map((changeSet) => {
    const { name, documentCount, groupCount } = recordsByNumber.get(changeSet.record.number)!;
    const changes = replacementChanges.get(changeSet) ?? {
      changed: changeSet.changedCount,
      removed: changeSet.removedCount,
    };
    return { name, documentCount, groupCount, ...changes };
  });
  return { view, summaries };
}

export async function labelDocuments(
  request: RequestContext,
  corpus: string,
  { scheme, where, label, overwrite }: LabelDocumentsArgs,
): Promise<CorpusView> {
  const written = await runWrite(request, corpus, async (write) => {
    const { view } = write;
    const changeSet = await write.editLabelScheme(scheme);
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
  const written = await runWrite(request, corpus, (write) => {
    const record = requireGrouping(write.view.snapshot, update.name, 'run');
    const stored = record.run!;
    const { tags = stored.tags, notes = stored.notes, metrics = stored.metrics } = update;
    const run = { ...toRunRecord({ ...stored, tags, notes, metrics }), noiseCount: stored.noiseCount };
    write.updateGrouping({ ...record, name: update.newName ?? update.name, run });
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
  return write.resetGrouping({ ...replaced, run: toRunRecord({ ...input, tags, notes }) });
}

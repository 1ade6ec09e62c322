// Writes a version of a grouping again: over the grouping, or as a new one.
import { createBadInputError, quoteText } from '../../common/errors.ts';
import type { GroupingRecord, RunRecord } from '../../store/catalog.ts';
import { requireGrouping } from '../groupings/grouping-lookup.ts';
import { splitGroupKey, type GroupKey } from '../history/group-key.ts';
import { checkRevision, PastVersion } from '../history/past-version.ts';
import type { CorpusView } from '../runtime/corpus-view.ts';
import type { RequestContext } from '../runtime/request-context.ts';
import type { GroupingChangeSet } from './grouping-change-set.ts';
import { getVersionedAttributes } from './record-version.ts';
import { toRunRecord } from './run-attributes.ts';
import { compareWithReplaced } from './run-replacement.ts';
import { runWrite } from './run-write.ts';
import { assertNotDerived } from './write-transaction.ts';

interface GroupingCopy {
  readonly grouping: string;
  readonly name: string;
  readonly kind?: 'LABEL_SCHEME' | 'RUN' | null;
  readonly revision?: number | null;
}

export async function revertGrouping(
  request: RequestContext,
  corpus: string,
  name: string,
  revision: number,
): Promise<CorpusView> {
  const written = await runWrite(request, corpus, async (write) => {
    write.operation = 'revertGrouping';
    const { view } = write;
    const record = requireGrouping(view.snapshot, name);
    const version = await PastVersion.load(view, record, checkRevision(view, 'revision', revision), 'restore');
    const run = getRunAt(record, version);
    // Undoing a replacement is one too: the cluster names change their meaning again.
    const changeSet = await (version.isReplaced ? write.draftReplacement(record, run!) : write.editGrouping(record));
    const assignKey = createKeyAssigner(changeSet, splitGroupKey);
    if (version.isReplaced) {
      await version.visitAssignedDocuments(assignKey);
      await compareWithReplaced(view, changeSet);
      await write.replaceGrouping(changeSet);
    } else {
      await version.visitChangedDocuments(assignKey);
      if (changeSet.patch.blocks.size > 0) assertNotDerived(record);
      if (run) changeSet.setRun(run);
    }
    restoreTitles(changeSet, version);
  });
  return written.view;
}

export async function copyGrouping(request: RequestContext, corpus: string, copy: GroupingCopy): Promise<CorpusView> {
  const written = await runWrite(request, corpus, async (write) => {
    write.operation = 'copyGrouping';
    const { view } = write;
    const source = requireGrouping(view.snapshot, copy.grouping);
    const revision = checkRevision(view, 'revision', copy.revision ?? source.revision);
    const version = await PastVersion.load(view, source, revision, 'restore');
    const sourceRun = getRunAt(source, version);
    const isRun = copy.kind ? copy.kind === 'RUN' : sourceRun !== null;
    const changeSet = write.createGrouping({
      name: copy.name,
      run: isRun ? (sourceRun ?? toRunRecord({ noise: null })) : null,
      isFromRun: !isRun && (sourceRun !== null || source.isFromRun),
    });

    if (sourceRun && !isRun) {
      const toLabels = (cluster: GroupKey): string[] =>
        cluster === sourceRun.noise ? [] : [version.getTitle(cluster) || cluster];
      return version.visitAssignedDocuments(createKeyAssigner(changeSet, toLabels));
    }
    await version.visitAssignedDocuments(createKeyAssigner(changeSet, splitGroupKey));
    if (isRun && changeSet.codebook.sets.size > 0) {
      throw createBadInputError(
        `Expected one label for each document to copy ${quoteText(source.name)} as a run, but some have several.`,
      );
    }
    restoreTitles(changeSet, version);
  });
  return written.view;
}

/** Tags and notes belong to no version, so they are the current ones. */
function getRunAt({ run }: GroupingRecord, version: PastVersion): RunRecord | null {
  return run && { ...run, ...getVersionedAttributes(version.run!) };
}

/** Returns a function that gives a document the groups `getNames(key)`. */
function createKeyAssigner(
  changeSet: GroupingChangeSet,
  getNames: (key: GroupKey) => string[],
): (position: number, key: GroupKey) => void {
  const codesByKey = new Map<GroupKey, number>();
  const createCode = (key: GroupKey): number =>
    changeSet.getOrCreateSetCode(getNames(key).map((name) => changeSet.getOrCreateCode(name)));
  return (position, key) => changeSet.patch.set(position, codesByKey.getOrInsertComputed(key, createCode));
}

function restoreTitles(changeSet: GroupingChangeSet, version: PastVersion): void {
  changeSet.codebook.names.forEach((name, code) => changeSet.setTitle(code, version.getTitle(name)));
}

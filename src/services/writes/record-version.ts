// Turns a finished change set into a version of its grouping.
import { isDeepStrictEqual } from 'node:util';
import type { GroupingRecord, RunRecord } from '../../store/catalog.ts';
import type { VersionedRunAttributes } from '../../store/history.ts';
import type { NewVersion } from '../../store/save-history.ts';
import { createEmptyCodebook, getTitlesByName } from '../groupings/codebook.ts';
import type { GroupingChangeSet } from './grouping-change-set.ts';

/**
 * `record` is the result of `changeSet.finish`, and `nextPosition` that of the corpus before the write. Returns undefined
 * if the write has left the grouping as it was.
 */
export function createVersion(
  changeSet: GroupingChangeSet,
  record: GroupingRecord,
  nextPosition: number,
  operation: string = getDefaultOperation(changeSet),
): NewVersion | undefined {
  const { previous, isReplacement, renamedCodes } = changeSet;
  const oldTitles = getTitlesByName(previous?.codebook ?? createEmptyCodebook());
  const newTitles = getTitlesByName(changeSet.codebook);
  const changedTitles = [...new Set([...oldTitles.keys(), ...newTitles.keys()])]
    .filter((group) => oldTitles.get(group) !== newTitles.get(group))
    .map((group) => [group, oldTitles.get(group) ?? null] as const);
  const version = {
    grouping: record.number,
    operation,
    changedDocumentCount: changeSet.changedCount + changeSet.removedCount,
    changedTitleCount: changedTitles.length,
    assignments: changeSet.previousCodes.toBuffer(),
  };
  if (!previous) return { ...version, delta: { nextPosition, isCreation: true } };

  const run = previous.record.run ? getVersionedAttributes(previous.record.run) : undefined;
  if (isReplacement) {
    return { ...version, delta: { nextPosition, replacedNames: previous.codebook.names, titles: [...oldTitles], run } };
  }
  const isRunChanged = run !== undefined && !hasSameAttributes(run, record.run!);
  if (version.changedDocumentCount + version.changedTitleCount === 0 && !isRunChanged) return undefined;
  const delta = {
    nextPosition,
    renamedCodes: renamedCodes.length > 0 ? renamedCodes : undefined,
    titles: changedTitles.length > 0 ? changedTitles : undefined,
    run: isRunChanged ? run : undefined,
  };
  return { ...version, delta };
}

export function hasSameAttributes(first: VersionedRunAttributes, second: RunRecord): boolean {
  return isDeepStrictEqual(getVersionedAttributes(first), getVersionedAttributes(second), { skipPrototype: true });
}

export function getVersionedAttributes(run: VersionedRunAttributes): VersionedRunAttributes {
  const { algorithm, params, metrics, noise, isEdited } = run;
  return { algorithm, params, metrics, noise, isEdited };
}

function getDefaultOperation({ isNew, record }: GroupingChangeSet): string {
  if (record.run) return isNew ? 'createRun' : 'assignClusters';
  return record.source ? 'deriveLabelScheme' : 'setLabels';
}

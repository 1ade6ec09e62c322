// Renames labels, and merges labels or clusters.
import { getRowColumns } from '../../collections/sparse-table.ts';
import { createBadInputError, quoteText } from '../../common/errors.ts';
import { getPositionsByCode } from '../counts/tables.ts';
import { getCodesContainingLabels } from '../groupings/codebook.ts';
import { getGroupIndex, toGroup, type Group } from '../groupings/group.ts';
import { requireGrouping } from '../groupings/grouping-lookup.ts';
import { toStorableOrNull } from '../name-validation.ts';
import type { CorpusReader } from '../runtime/corpus-reader.ts';
import type { RequestContext } from '../runtime/request-context.ts';
import { shouldYield, yieldToEventLoop } from '../runtime/scheduler.ts';
import type { GroupingChangeSet } from './grouping-change-set.ts';
import { runWrite } from './run-write.ts';
import { assertNotDerived } from './write-transaction.ts';

interface GroupUpdate {
  readonly grouping: string;
  readonly name: string;
  readonly newName?: string | null;
  readonly title?: string | null;
}

interface GroupMerge {
  readonly grouping: string;
  readonly groups: readonly string[];
  readonly into: string;
}

export async function updateGroup(
  request: RequestContext,
  corpus: string,
  { grouping, name, newName, title }: GroupUpdate,
): Promise<Group> {
  const { view } = await runWrite(request, corpus, async (write) => {
    write.operation = 'updateGroup';
    const record = requireGrouping(write.view.snapshot, grouping);
    const groupIndex = await getGroupIndex(write.view, record);
    const changeSet = await write.editGrouping(record);
    let { code } = groupIndex.get(name);
    if (newName != null && newName !== name) {
      if (record.run) {
        throw createBadInputError(
          `\`newName\` applies only to labels. Set the title of cluster ${quoteText(name)} instead.`,
        );
      }
      assertNotDerived(record);
      const target = groupIndex.find(newName);
      if (target) await mergeCodes(write.view, changeSet, [code], target.code);
      else changeSet.renameLabel(code, newName);
      code = target?.code ?? code;
    }
    if (title !== undefined) changeSet.setTitle(code, toStorableOrNull(title));
  });
  return toGroup(view, (await getGroupIndex(view, requireGrouping(view.snapshot, grouping))).get(newName ?? name));
}

/** The target keeps its title. It may be among `groups`. */
export async function mergeGroups(
  request: RequestContext,
  corpus: string,
  { grouping, groups, into }: GroupMerge,
): Promise<Group> {
  const { view } = await runWrite(request, corpus, async (write) => {
    write.operation = 'mergeGroups';
    const record = requireGrouping(write.view.snapshot, grouping);
    assertNotDerived(record);
    const groupIndex = await getGroupIndex(write.view, record);
    const target = groupIndex.get(into);
    const codes = groups.map((name) => groupIndex.get(name).code).filter((code) => code !== target.code);
    await mergeCodes(write.view, await write.editGrouping(record), codes, target.code);
  });
  return toGroup(view, (await getGroupIndex(view, requireGrouping(view.snapshot, grouping))).get(into));
}

async function mergeCodes(
  reader: CorpusReader,
  changeSet: GroupingChangeSet,
  sourceCodes: readonly number[],
  targetCode: number,
): Promise<void> {
  const sources = new Set(sourceCodes);
  const positionsByCode = await getPositionsByCode(reader, changeSet.record);
  for (const code of getCodesContainingLabels(changeSet.codebook, sourceCodes)) {
    const positions = getRowColumns(positionsByCode, code);
    if (positions.length === 0) continue;
    const labels = changeSet.codebook.sets.get(code) ?? [code];
    const mergedCode = changeSet.getOrCreateSetCode(labels.map((label) => (sources.has(label) ? targetCode : label)));
    for (const position of positions) changeSet.patch.set(position, mergedCode);
    if (shouldYield()) await yieldToEventLoop(reader.signal);
  }
}

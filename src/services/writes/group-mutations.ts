// Renames and merges labels, and sets the titles of groups.
import { getRowColumns } from '../../collections/sparse-table.ts';
import { createBadInputError, quoteText } from '../../common/errors.ts';
import { getPositionsByCode } from '../counts/tables.ts';
import { getCodesContainingLabels } from '../groupings/codebook.ts';
import { getGroupIndex, toGroup, type Group } from '../groupings/group.ts';
import { requireGrouping } from '../groupings/grouping-lookup.ts';
import { toStorableOrNull } from '../name-validation.ts';
import type { CorpusReader } from '../runtime/corpus-reader.ts';
import type { CorpusView } from '../runtime/corpus-view.ts';
import type { RequestContext } from '../runtime/request-context.ts';
import { shouldYield, yieldToEventLoop } from '../runtime/scheduler.ts';
import { assertEqualLengths } from './assign-groups.ts';
import type { GroupingChangeSet } from './grouping-change-set.ts';
import { runWrite } from './run-write.ts';
import { assertNotDerived } from './write-transaction.ts';

interface GroupUpdate {
  readonly grouping: string;
  readonly name: string;
  readonly newName?: string | null;
  readonly title?: string | null;
}

interface TitlesUpdate {
  readonly grouping: string;
  readonly groups: readonly string[];
  readonly titles: readonly (string | null | undefined)[];
}

export async function updateGroup(
  request: RequestContext,
  corpus: string,
  { grouping, name, newName, title }: GroupUpdate,
): Promise<Group> {
  const { view } = await runWrite(request, corpus, async (write) => {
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
      if (target) await mergeLabels(write.view, changeSet, code, target.code);
      else changeSet.renameLabel(code, newName);
      code = target?.code ?? code;
    }
    if (title !== undefined) changeSet.setTitle(code, toStorableOrNull(title));
  });
  return toGroup(view, (await getGroupIndex(view, requireGrouping(view.snapshot, grouping))).get(newName ?? name));
}

export async function setTitles(
  request: RequestContext,
  corpus: string,
  { grouping, groups, titles }: TitlesUpdate,
): Promise<CorpusView> {
  assertEqualLengths({ groups, titles });
  const { view } = await runWrite(request, corpus, async (write) => {
    const record = requireGrouping(write.view.snapshot, grouping);
    const groupIndex = await getGroupIndex(write.view, record);
    const changeSet = await write.editGrouping(record);
    const seenNames = new Set<string>();
    for (const [index, name] of groups.entries()) {
      if (seenNames.has(name)) throw createBadInputError(`Duplicate name in \`groups\`: ${quoteText(name)}.`);
      seenNames.add(name);
      changeSet.setTitle(groupIndex.get(name).code, toStorableOrNull(titles[index]));
      if (shouldYield()) await yieldToEventLoop(request.signal);
    }
  });
  return view;
}

async function mergeLabels(
  reader: CorpusReader,
  changeSet: GroupingChangeSet,
  sourceCode: number,
  targetCode: number,
): Promise<void> {
  const positionsByCode = await getPositionsByCode(reader, changeSet.record);
  for (const code of getCodesContainingLabels(changeSet.codebook, [sourceCode])) {
    const positions = getRowColumns(positionsByCode, code);
    if (positions.length === 0) continue;
    const labels = changeSet.codebook.sets.get(code) ?? [code];
    const mergedCode = changeSet.getOrCreateSetCode(labels.map((label) => (label === sourceCode ? targetCode : label)));
    for (const position of positions) changeSet.patch.set(position, mergedCode);
    if (shouldYield()) await yieldToEventLoop(reader.signal);
  }
}

// The groups that are more or less frequent in one set of documents than in another.
import { createBadInputError, quoteText } from '../../common/errors.ts';
import { computeStableSum } from '../../metrics/entropy.ts';
import { listGroupShiftsInSteps, type GroupShift as Shift } from '../../metrics/groupings/shifts.ts';
import type { GroupingRecord } from '../../store/catalog.ts';
import { getDocumentCounts } from '../counts/tables.ts';
import { resolveFilter, type DocumentFilter } from '../documents/document-filter.ts';
import { getGroupIndex, toGroup, type Group } from '../groupings/group.ts';
import type { CorpusView } from '../runtime/corpus-view.ts';
import { runSteps } from '../runtime/run-steps.ts';

export type GroupShift = Omit<Shift, 'group'> & { readonly group: Group };

interface ShiftArgs {
  readonly where: DocumentFilter;
  readonly baseline?: DocumentFilter | null;
  readonly first: number;
}

/** Throws BAD_USER_INPUT if the foreground or the baseline has no document with a group. */
export async function listShifts(view: CorpusView, grouping: GroupingRecord, args: ShiftArgs): Promise<GroupShift[]> {
  const [where, baseline] = await Promise.all([resolveFilter(view, args.where), resolveFilter(view, args.baseline)]);
  const filters = [where, baseline, where.and(view.snapshot, baseline.conditions)];
  const [groups, inWhere, inBaseline, inBoth] = await Promise.all([
    getGroupIndex(view, grouping),
    ...filters.map((filter) => getDocumentCounts(view, grouping, filter)),
  ]);
  const inBaselineOnly = Float64Array.from(inBaseline, (count, code) => count - inBoth[code]);
  const [foreground, background] = [inWhere, inBaselineOnly].map((countsByCode) => ({
    counts: groups.toGroupCounts(countsByCode),
    documentCount: computeStableSum(countsByCode),
  }));
  const subject = `a document with a group in ${quoteText(grouping.name)}`;
  if (foreground.documentCount === 0)
    throw createBadInputError(`Expected \`where\` to match ${subject}, but it matches none.`);
  if (background.documentCount === 0) {
    throw createBadInputError(
      `Expected the baseline to have ${subject}, but ${args.baseline ? '`baseline` matches none outside `where`' : '`where` matches them all'}.`,
    );
  }
  const shifts = await runSteps(view.signal, listGroupShiftsInSteps(foreground, background, args.first));
  return shifts.map((shift) => ({ ...shift, group: toGroup(view, groups.at(shift.group)) }));
}

import { listNearestGroups } from '../../metrics/groupings/nearest-groups.ts';
import { Filter } from '../counts/filter.ts';
import { toGroup, type Group } from '../groupings/group.ts';
import { getTermScope } from '../terms/term-scope.ts';

export interface GroupSimilarity {
  readonly group: Group;
  readonly similarity: number;
}

/** Returns the `limit` other groups with the most similar terms, without the noise cluster. */
export async function getNearestGroups({ view, grouping, index }: Group, limit: number): Promise<GroupSimilarity[]> {
  const scope = await getTermScope(view, grouping, Filter.NONE);
  const groups = scope.groups!;
  const nearest = await scope.termTable.useInSteps((table) =>
    listNearestGroups(table, index, groups.noise?.index, limit),
  );
  return nearest.map(({ group, similarity }) => ({ group: toGroup(view, groups.at(group)), similarity }));
}

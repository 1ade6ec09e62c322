import type { GroupingRecord } from '../../store/catalog.ts';
import { createRequestMemo, type CorpusView } from '../runtime/corpus-view.ts';
import { loadGroupIndex, type GroupIndex, type GroupInfo } from './group-index.ts';

/** A group as one request reads it. */
export interface Group extends GroupInfo {
  readonly view: CorpusView;
}

const memoizeGroupIndex = createRequestMemo<Promise<GroupIndex>>();

/** Like `loadGroupIndex`, but memoized for the request. */
export function getGroupIndex(view: CorpusView, grouping: GroupingRecord): Promise<GroupIndex> {
  return memoizeGroupIndex(view, grouping.number, () => loadGroupIndex(view, grouping));
}

export function toGroup(view: CorpusView, info: GroupInfo): Group {
  return { ...info, view };
}

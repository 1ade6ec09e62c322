import { memoizePerRequest, type CorpusView } from '../runtime/corpus-view.ts';
import { loadGroupIndex, type GroupInfo } from './group-index.ts';

/** A group as one request reads it. */
export interface Group extends GroupInfo {
  readonly view: CorpusView;
}

/** Like `loadGroupIndex`, but memoized for the request. */
export const getGroupIndex = memoizePerRequest(loadGroupIndex, (_, { number }) => number);

export function toGroup(view: CorpusView, info: GroupInfo): Group {
  return { ...info, view };
}

import pLimit from 'p-limit';
import type { GroupingRecord } from '../../store/catalog.ts';
import type { Document } from '../documents/document.ts';
import { memoizePerRequest, type CorpusView } from '../runtime/corpus-view.ts';
import { splitGroupKey } from './group-key.ts';
import { checkRevision, PastVersion, type DocumentVisitor } from './past-version.ts';

export { listVersions, type VersionSummary } from '../../store/history.ts';

export interface AssignmentChange {
  readonly document: Document;
  readonly before: string[];
  readonly after: string[];
}

/** A past version takes up to 4 bytes a document, and one request may ask for the changes of every run. */
const getLimiter = memoizePerRequest(() => pLimit(2));

/**
 * Compares `grouping` with its version at revision `since`, by default the previous one. Returns the first `maxCount`
 * changes beyond `afterPosition`, and as `offset` the number of those up to it.
 */
export async function listChanges(
  view: CorpusView,
  grouping: GroupingRecord,
  since: number | null | undefined,
  afterPosition: number,
  maxCount: number,
): Promise<{ items: AssignmentChange[]; offset: number; totalCount: number }> {
  const revision = checkRevision(view, 'since', since ?? grouping.revision - 1);
  const page = { items: [] as AssignmentChange[], offset: 0, totalCount: 0 };
  const addChange: DocumentVisitor = (position, pastKey, currentKey) => {
    page.totalCount++;
    if (position <= afterPosition) page.offset++;
    else if (page.items.length < maxCount) {
      page.items.push({
        document: { view, position },
        before: splitGroupKey(pastKey),
        after: splitGroupKey(currentKey),
      });
    }
  };
  await getLimiter(view)(async () =>
    (await PastVersion.load(view, grouping, revision, 'compare')).visitChangedDocuments(addChange),
  );
  return page;
}

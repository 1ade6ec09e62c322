// What the commands that read or add to a grouping's history share.
import { collectPages, requireResult } from '../common/graphql-operation.ts';
import type { Client } from './client.ts';
import { type VersionFragment, VersionsDocument } from './generated/operations.ts';

/** Returns the newest `maxCount` versions of `grouping`, newest first. */
export function listVersions(
  client: Client,
  corpus: string,
  grouping: string,
  maxCount: number,
): Promise<VersionFragment[]> {
  return collectPages(maxCount, 10_000, async (paging) => {
    const data = await client.graphql(VersionsDocument, { corpus, grouping, ...paging });
    return requireResult(data.corpus?.grouping).history;
  });
}

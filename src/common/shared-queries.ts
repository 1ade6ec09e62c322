// What both the command line and the report request, in pages of bounded cost.
import * as api from './generated/operations.ts';
import { appendItems, collectPages, getPageSize, type GraphqlClient, requireResult } from './graphql-operation.ts';

export type RankingVariables = api.LeaderboardQueryVariables;

export interface Leaderboard {
  rankedBy: string;
  /** Best first. */
  entries: api.EntryFragment[];
}

type DescriptionVariables = Omit<api.GroupDescriptionsQueryVariables, 'hasPassages'> & {
  termCount: number;
  passageCount: number;
};

export async function countDocuments(
  client: GraphqlClient,
  corpus: string,
  where: api.DocumentFilter | undefined,
): Promise<number> {
  return requireResult((await client.graphql(api.DocumentCountDocument, { corpus, where })).corpus).documents
    .totalCount;
}

/** Returns the filter for the documents that pass `where` and have no group in `grouping`. */
export function selectUnassigned(where: api.DocumentFilter, grouping: string): api.DocumentFilter {
  return { ...where, notInGroups: appendItems(where.notInGroups, { grouping }) };
}

export async function fetchLeaderboard(
  client: GraphqlClient,
  variables: RankingVariables,
  maxCount: number = Infinity,
): Promise<Leaderboard> {
  let rankedBy!: string;
  const entries = await collectPages(maxCount, 1000, async (paging) => {
    const data = await client.graphql(api.LeaderboardDocument, { ...variables, ...paging });
    const page = requireResult(data.corpus?.leaderboard);
    rankedBy = page.rankedBy;
    return page;
  });
  return { rankedBy, entries };
}

export async function fetchSettings(
  client: GraphqlClient,
  variables: RankingVariables,
  first: number,
): Promise<api.SettingFragment[]> {
  return requireResult((await client.graphql(api.SettingsDocument, { ...variables, first })).corpus?.settings);
}

export async function fetchAdvantage(
  client: GraphqlClient,
  variables: api.AdvantageQueryVariables,
): Promise<api.AdvantageFragment | null> {
  return requireResult((await client.graphql(api.AdvantageDocument, variables)).corpus?.run).advantage;
}

export function fetchGroupDescriptions(
  client: GraphqlClient,
  variables: DescriptionVariables,
  maxCount: number = Infinity,
): Promise<api.GroupDescriptionFragment[]> {
  const { termCount, passageCount } = variables;
  const hasPassages = passageCount > 0;
  return collectPages(maxCount, getPageSize(termCount + passageCount), async (paging) => {
    const data = await client.graphql(api.GroupDescriptionsDocument, { ...variables, hasPassages, ...paging });
    return requireResult(data.corpus?.grouping).groups;
  });
}

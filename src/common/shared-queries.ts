// What both the command line and the report request, in pages of bounded cost.
import * as api from './generated/operations.ts';
import { appendItems, collectPages, getPageSize, type GraphqlClient, requireResult } from './graphql-operation.ts';

export type RankingVariables = api.LeaderboardQueryVariables;

export interface Leaderboard {
  rankedBy: string;
  /** Best first. */
  entries: api.EntryFragment[];
}

/** Each detail is fetched only if its count is positive, or its flag is set. */
interface DescriptionOptions {
  corpus: string;
  grouping: string;
  where?: api.DocumentFilter;
  groupOrder?: 'SIZE' | 'NAME';
  termFilter?: api.TermFilter;
  termCount?: number;
  keywordCount?: number;
  passageCount?: number;
  hasScores?: boolean;
  hasSurfaceForms?: boolean;
}

export async function countDocuments(
  client: GraphqlClient,
  corpus: string,
  where: api.DocumentFilter | undefined,
): Promise<number> {
  return requireResult((await client.graphql(api.DocumentCountDocument, { corpus, where })).corpus).documents
    .totalCount;
}

export async function countDuplicates(
  client: GraphqlClient,
  variables: api.DuplicateCountsQueryVariables,
): Promise<api.DuplicateCountsFragment> {
  return requireResult((await client.graphql(api.DuplicateCountsDocument, variables)).corpus?.duplicates);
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
  hasStability: boolean,
): Promise<api.SettingFragment[]> {
  return requireResult(
    (await client.graphql(api.SettingsDocument, { ...variables, first, hasStability })).corpus?.settings,
  );
}

export async function fetchAdvantage(
  client: GraphqlClient,
  variables: api.AdvantageQueryVariables,
): Promise<api.AdvantageFragment | null> {
  return requireResult((await client.graphql(api.AdvantageDocument, variables)).corpus?.run).advantage;
}

/** Returns the first `maxCount` groups that have a document that passes `where`. Their `size` counts those documents. */
export async function fetchGroupDescriptions(
  client: GraphqlClient,
  options: DescriptionOptions,
  maxCount: number = Infinity,
): Promise<api.GroupDescriptionFragment[]> {
  const { where, groupOrder, termCount = 0, keywordCount = 0, passageCount = 0 } = options;
  const variables = {
    hasScores: false,
    hasSurfaceForms: false,
    ...options,
    hasWhere: where !== undefined,
    hasTerms: termCount > 0,
    hasKeywords: keywordCount > 0,
    hasPassages: passageCount > 0,
    termCount,
    keywordCount,
    passageCount,
  };
  const pageSize = getPageSize(termCount + keywordCount + passageCount);
  const groups = await collectPages(where ? Infinity : maxCount, pageSize, async (paging) => {
    const data = await client.graphql(api.GroupDescriptionsDocument, { ...variables, ...paging });
    return requireResult(data.corpus?.grouping).groups;
  });
  if (!where) return groups;
  const selected = groups
    .map((group) => ({ ...group, size: group.selected!.totalCount }))
    .filter(({ size }) => size > 0);
  if (groupOrder !== 'NAME') selected.sort((left, right) => right.size - left.size);
  return selected.slice(0, maxCount);
}

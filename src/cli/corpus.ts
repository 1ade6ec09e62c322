// Looks up a corpus, its groupings and their groups by the names given on the command line.
import { createBadInputError, formatQuotedList, quoteText, UserError } from '../common/errors.ts';
import { collectPages, requireResult } from '../common/graphql-operation.ts';
import type { Client } from './client.ts';
import {
  CorpusNamesDocument,
  CorpusOutlineDocument,
  type CorpusOutlineFragment,
  GroupByNameDocument,
  type GroupFragment,
  GroupsDocument,
} from './generated/operations.ts';
import { printToStderr } from './terminal.ts';

export type CorpusOutline = CorpusOutlineFragment;
type GroupingOutline = CorpusOutline['groupings'][number];

const MAX_LISTED_NAMES = 20;
export const GROUPING_NOUNS = { LabelScheme: 'label scheme', ClusteringRun: 'run' };

export async function findCorpus(client: Client, corpus: string): Promise<CorpusOutline | null> {
  return (await client.graphql(CorpusOutlineDocument, { corpus })).corpus;
}

export async function requireCorpus(client: Client, name: string): Promise<CorpusOutline> {
  const corpus = await findCorpus(client, name);
  if (corpus) return corpus;
  throw createNotFoundError('corpus', name, (await client.graphql(CorpusNamesDocument)).corpora.nodes);
}

/** Throws NOT_FOUND, listing the candidates, unless `corpus` has a grouping called `name`, of `kind` if that is given. */
export function requireGrouping(corpus: CorpusOutline, name: string, kind?: GroupingOutline['kind']): GroupingOutline {
  const candidates = corpus.groupings.filter((grouping) => kind === undefined || grouping.kind === kind);
  const grouping = candidates.find((candidate) => candidate.name === name);
  if (grouping) return grouping;
  const error = createNotFoundError(kind ? GROUPING_NOUNS[kind] : 'label scheme or run', name, candidates);
  if (kind !== 'ClusteringRun') error.message += ' To group by a metadata field, use "corpuscope derive-labels".';
  throw error;
}

/** Returns the grouping called `name`, the value of `flag`, or the default scheme if the flag was omitted. */
export function resolveGrouping(corpus: CorpusOutline, name: string | undefined, flag: string): GroupingOutline {
  if (name !== undefined) return requireGrouping(corpus, name);
  const scheme = corpus.labelSchemes.find(({ isDefault }) => isDefault);
  if (!scheme) {
    throw createBadInputError(`${flag} is required, because ${quoteText(corpus.name)} has no default label scheme.`);
  }
  printDefaultScheme(corpus, flag);
  return requireGrouping(corpus, scheme.name);
}

/** Reports which scheme is used in place of `flag`, if the corpus has more than one. */
export function printDefaultScheme({ labelSchemes }: CorpusOutline, flag: string): void {
  const scheme = labelSchemes.find(({ isDefault }) => isDefault);
  if (scheme && labelSchemes.length > 1) {
    printToStderr(`Using the label scheme ${quoteText(scheme.name)}; ${flag} selects another`);
  }
}

export function listGroups(client: Client, corpus: string, grouping: string): Promise<GroupFragment[]> {
  return collectPages(Infinity, 10_000, async (paging) => {
    const data = await client.graphql(GroupsDocument, { corpus, grouping, ...paging });
    return requireResult(data.corpus?.grouping).groups;
  });
}

/** Returns the name of the group that has `nameOrTitle` as its name or, failing that, as its title. */
export async function resolveGroupName(
  client: Client,
  corpus: string,
  grouping: string,
  nameOrTitle: string,
): Promise<string> {
  const data = await client.graphql(GroupByNameDocument, { corpus, grouping, group: nameOrTitle });
  if (data.corpus?.grouping?.group) return nameOrTitle;

  const groups = await listGroups(client, corpus, grouping);
  const names = groups.filter(({ title }) => title === nameOrTitle).map(({ name }) => name);
  if (names.length === 1) return names[0];
  if (names.length > 1) {
    throw createBadInputError(
      `The title ${quoteText(nameOrTitle)} is ambiguous in ${quoteText(grouping)}. ` +
        `Use one of the group names ${formatQuotedList(names)}.`,
    );
  }
  const candidates = groups.map(({ name, title }) => ({ name: title ?? name }));
  throw createNotFoundError(`group of ${quoteText(grouping)} with the name or title`, nameOrTitle, candidates);
}

export function createNotFoundError(noun: string, name: string, candidates: readonly { name: string }[]): UserError {
  const names = candidates.map((candidate) => candidate.name);
  const available = names.length > 0 ? `Available: ${formatQuotedList(names, MAX_LISTED_NAMES)}.` : 'None exists yet.';
  return new UserError('NOT_FOUND', `There is no ${noun} ${quoteText(name)}. ${available}`);
}

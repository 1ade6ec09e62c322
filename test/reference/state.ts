// The model of everything that a server stores, as plain JSON. `serial` is an object's identity and creation order.
import { compareNames } from './agreement.ts';
import { throwExpectedError } from './expectations.ts';

export interface Document {
  serial: number;
  key: string;
  text: string;
  metadata: any;
  /** Group names, keyed by the grouping's `serial`. */
  groups: Record<number, string[]>;
  /** The write that added it, and the groups that it had then. */
  added?: { revision: number; groups: Record<number, string[]> };
}

export interface Version {
  revision: number;
  operation: string;
  isReplacement: boolean;
  /** Group names, keyed by the document's `serial`. */
  groups: Record<number, string[]>;
  titles: Grouping['titles'];
  attributes: object;
  changedDocumentCount: number;
  changedTitleCount: number;
}

export interface Grouping {
  serial: number;
  type: 'LabelScheme' | 'ClusteringRun';
  name: string;
  /** Every group name that it has had. A group's index is its identity, which a rename preserves. */
  groupNames: string[];
  /** The titles of its groups. A group without one may be absent. */
  titles: { name: string; title?: string | null }[];
  source?: { field: string; interval?: string | null; width?: number | null; timeZone?: string | null };
  /** Oldest first. */
  versions: Version[];
  /** Set while a mutation replaces the run. */
  isReplaced?: boolean;
  isFromRun?: boolean;
  isEdited?: boolean;
  noise?: string | null;
  algorithm?: string | null;
  params?: any;
  metrics?: Record<string, number> | null;
  tags?: string[];
  notes?: string | null;
}

export interface Corpus {
  serial: number;
  name: string;
  revision: number;
  description: string | null;
  analyzer: any;
  documents: Document[];
  groupings: Grouping[];
  /** The scheme that `updateCorpus` made the default. */
  defaultSchemeSerial: number | null;
  nextKey: number;
  hasGeneratedKeys?: boolean;
}

export interface State {
  corpora: Corpus[];
  /** The number of serials allocated. */
  serials: number;
}

export const findByName = <Item extends { name: string }>(items: Item[], name: string) =>
  items.find((item) => item.name === name);

export const requireByName = <Item extends { name: string }>(items: Item[], name: string) =>
  findByName(items, name) ?? throwExpectedError('NOT_FOUND', `unknown name ${name}`);

export const listSerials = (items: { serial: number }[]) => items.map(({ serial }) => serial);

export const listSchemes = (corpus: Corpus) => corpus.groupings.filter(({ type }) => type === 'LabelScheme');
export const listRuns = (corpus: Corpus) => corpus.groupings.filter(({ type }) => type === 'ClusteringRun');

export const findDefaultScheme = (corpus: Corpus): Grouping | undefined =>
  listSchemes(corpus).find(({ serial }) => serial === corpus.defaultSchemeSerial) ??
  listSchemes(corpus).find(({ source, isFromRun }) => !source && !isFromRun);

/** Resolves a `by` or `against` argument. Undefined if it is omitted and there is no default scheme. */
export const resolveGrouping = (corpus: Corpus, name?: string | null) =>
  name == null ? findDefaultScheme(corpus) : requireByName(corpus.groupings, name);

export const requireGrouping = (corpus: Corpus, name?: string | null) =>
  resolveGrouping(corpus, name) ?? throwExpectedError('BAD_USER_INPUT', 'the corpus has no default scheme');

export const getGroups = (document: Document, grouping: Grouping) => document.groups[grouping.serial] ?? [];

export const isNoise = (document: Document, grouping: Grouping) =>
  getGroups(document, grouping).includes(grouping.noise!);

export const listAssigned = (documents: Document[], grouping: Grouping) =>
  documents.filter((document) => getGroups(document, grouping).length > 0);

export const listMembers = (documents: Document[], grouping: Grouping, group: string) =>
  documents.filter((document) => getGroups(document, grouping).includes(group));

/** Returns the groups that contain any of `documents`, by descending count. */
export function countByGroup(documents: Document[], grouping: Grouping) {
  const names = documents.flatMap((document) => getGroups(document, grouping));
  return [...Map.groupBy(names, (name) => name)]
    .map(([name, { length }]) => ({ name, count: length }))
    .sort((left, right) => right.count - left.count || compareNames(left.name, right.name));
}

/** Returns the default scheme if `documents` have at least two of its labels. */
export function findImplicitScheme(corpus: Corpus, documents: Document[]) {
  const scheme = findDefaultScheme(corpus);
  return scheme && countByGroup(documents, scheme).length >= 2 ? scheme : undefined;
}

export const requireGroup = (corpus: Corpus, grouping: Grouping, name: string) =>
  requireByName(countByGroup(corpus.documents, grouping), name).name;

export function requireDocuments(corpus: Corpus, keys: string[]) {
  const documentsByKey = new Map(corpus.documents.map((document) => [document.key, document]));
  return keys.map((key) => documentsByKey.get(key) ?? throwExpectedError('NOT_FOUND', `unknown document key ${key}`));
}

// The steps that the reference mutations share.
import { compareNames } from './agreement.ts';
import { requireValidInput, throwExpectedError } from './expectations.ts';
import { findByName, getGroups, type Corpus, type Document, type Grouping, type State } from './state.ts';

export type CorpusMutations = Record<string, (state: State, corpus: Corpus, args: any) => unknown>;

export function validateName(name: string) {
  requireValidInput(
    name.length >= 1 && name.length <= 512 && name.isWellFormed() && !name.includes('\0'),
    'invalid name',
  );
}

/** `renamedItem` may have `name` already. */
export function validateNewName(items: { name: string }[], name: string, renamedItem?: object) {
  validateName(name);
  if (![undefined, renamedItem].includes(findByName(items, name))) throwExpectedError('CONFLICT', `${name} is in use`);
}

export function addGrouping(state: State, corpus: Corpus, type: Grouping['type'], name: string): Grouping {
  validateNewName(corpus.groupings, name);
  corpus.groupings.push({ serial: state.serials++, type, name, groupNames: [], titles: [], versions: [] });
  return corpus.groupings.at(-1)!;
}

export const normalizeGroups = (names: string[]) => [...new Set(names)].sort(compareNames);

export function setGroups(document: Document, grouping: Grouping, names: string[]) {
  for (const name of names) if (!grouping.groupNames.includes(name)) grouping.groupNames.push(name);
  const [cluster] = getGroups(document, grouping);
  if (grouping.type === 'ClusteringRun' && cluster !== undefined && cluster !== names[0]) grouping.isEdited = true;
  document.groups[grouping.serial] = normalizeGroups(names);
}

export function setTitle(grouping: Grouping, name: string, title?: string | null) {
  grouping.titles = [...grouping.titles.filter((entry) => entry.name !== name), { name, title }];
}

// Codes mean nothing across a rename or a replacement, so versions are compared by the names of a document's groups.
import type { Codebook } from '../groupings/codebook.ts';
import { compareNames } from '../name-ordering.ts';

/** No name contains it. */
const SEPARATOR = '\0';

/** The sorted names of one document's groups, as one string. It is empty for no group. */
export type GroupKey = string;

export function joinGroupNames(names: readonly string[]): GroupKey {
  return names.toSorted(compareNames).join(SEPARATOR);
}

export function splitGroupKey(key: GroupKey): string[] {
  return key === '' ? [] : key.split(SEPARATOR);
}

/** Returns the key of each code. */
export function listGroupKeys({ names, sets }: Pick<Codebook, 'names' | 'sets'>): GroupKey[] {
  const keys = names.slice();
  for (const [code, labels] of sets) keys[code] = joinGroupNames(labels.map((label) => names[label]));
  return keys;
}

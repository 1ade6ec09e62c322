// Finds the groupings of a snapshot by name.
import { createBadInputError, quoteText } from '../../common/errors.ts';
import { ALL_DOCUMENTS, type GroupingRecord } from '../../store/catalog.ts';
import { createNotFoundError } from '../name-validation.ts';
import type { Snapshot } from '../runtime/snapshot-registry.ts';

export type { GroupingRecord };
export type GroupingKind = 'run' | 'label scheme';

/** Oldest first. */
export function listGroupings(snapshot: Snapshot, kind?: GroupingKind): readonly GroupingRecord[] {
  return snapshot.groupings.filter((grouping) => isOfKind(grouping, kind));
}

export function findGrouping(snapshot: Snapshot, name: string, kind?: GroupingKind): GroupingRecord | undefined {
  const grouping = snapshot.groupingsByName.get(name);
  return grouping && isOfKind(grouping, kind) ? grouping : undefined;
}

/** Like `findGrouping`, but throws NOT_FOUND if there is none. */
export function requireGrouping(snapshot: Snapshot, name: string, kind?: GroupingKind): GroupingRecord {
  const grouping = findGrouping(snapshot, name, kind);
  if (grouping) return grouping;
  const knownNames = listGroupings(snapshot, kind).map((known) => known.name);
  throw createNotFoundError(kind ?? 'label scheme or run', name, knownNames);
}

export function findDefaultScheme(snapshot: Snapshot): GroupingRecord | undefined {
  return snapshot.groupingsByNumber.get(snapshot.corpus.defaultScheme ?? ALL_DOCUMENTS);
}

/** Returns the grouping named `name`, or without a name the default scheme. Throws if there is neither. */
export function requireGroupingOrDefault(
  snapshot: Snapshot,
  argumentName: string,
  name: string | null | undefined,
): GroupingRecord {
  const grouping = name == null ? findDefaultScheme(snapshot) : requireGrouping(snapshot, name);
  if (grouping) return grouping;
  throw createBadInputError(
    `Expected \`${argumentName}\` to name a grouping, because the corpus ${quoteText(snapshot.corpus.name!)} has no default label scheme.`,
  );
}

function isOfKind({ run }: GroupingRecord, kind: GroupingKind | undefined): boolean {
  return kind === undefined || (kind === 'run') === (run !== null);
}

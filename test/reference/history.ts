// A naive history: every version is a complete copy of its grouping.
import { requireValidInput, throwExpectedError, toCanonicalJson } from './expectations.ts';
import { findByName, getGroups, type Corpus, type Document, type Grouping, type Version } from './state.ts';

const EMPTY_VERSION = { groups: {}, titles: [], attributes: undefined };

const isEqual = (left: unknown, right: unknown) => toCanonicalJson(left) === toCanonicalJson(right);

export const getTitle = (owner: Pick<Grouping, 'titles'>, name: string) =>
  findByName(owner.titles, name)?.title ?? null;

/**
 * Adds a version to each grouping that the mutation `operation` has changed. A refit that changes nothing is none, but a
 * revert across a refit always is one.
 */
export function recordVersions(corpus: Corpus, operation: string) {
  for (const document of corpus.documents)
    document.added ??= { revision: corpus.revision, groups: { ...document.groups } };
  for (const grouping of corpus.groupings) {
    const { algorithm, params, metrics, noise, isEdited, isReplaced = false } = grouping;
    delete grouping.isReplaced;
    const previous = grouping.versions.at(-1) ?? EMPTY_VERSION;
    const assigned = corpus.documents.filter((document) => getGroups(document, grouping).length > 0);
    const groups = Object.fromEntries(assigned.map((document) => [document.serial, getGroups(document, grouping)]));
    const serials = Object.keys({ ...previous.groups, ...groups });
    const titledNames = [...new Set([...previous.titles, ...grouping.titles].map(({ name }) => name))];
    const version = {
      revision: corpus.revision,
      operation,
      isReplacement: isReplaced,
      groups,
      titles: grouping.titles,
      attributes: { algorithm, params, metrics, noise, isEdited },
      changedDocumentCount: serials.filter((serial) => !isEqual(previous.groups[serial], groups[serial])).length,
      changedTitleCount: titledNames.filter((name) => getTitle(previous, name) !== getTitle(grouping, name)).length,
    };
    const isUnchanged =
      version.changedDocumentCount + version.changedTitleCount === 0 &&
      isEqual(previous.attributes, version.attributes);
    if (!isUnchanged || (isReplaced && operation === 'revertGrouping')) grouping.versions.push(version);
  }
}

export function validateRevision(corpus: Corpus, revision: number) {
  requireValidInput(revision >= 0, 'the revision is negative');
  if (revision > corpus.revision) throwExpectedError('NOT_FOUND', 'the revision is in the future');
}

function findVersion(corpus: Corpus, grouping: Grouping, revision: number) {
  validateRevision(corpus, revision);
  return grouping.versions.findLast((version) => version.revision <= revision);
}

export const requireVersion = (corpus: Corpus, grouping: Grouping, revision: number) =>
  findVersion(corpus, grouping, revision) ?? throwExpectedError('NOT_FOUND', 'the grouping did not exist yet');

export const isReplacedSince = (grouping: Grouping, revision: number) =>
  revision >= grouping.versions[0].revision &&
  grouping.versions.some((version) => version.revision > revision && version.isReplacement);

/** Returns the groups that a revert to `version` gives `document`. */
export const getRestoredGroups = (document: Document, grouping: Grouping, version: Version): string[] =>
  (document.added!.revision > version.revision
    ? document.added!.groups[grouping.serial]
    : version.groups[document.serial]) ?? [];

export function listChanges(corpus: Corpus, grouping: Grouping, since: number) {
  const { groups } = findVersion(corpus, grouping, since) ?? EMPTY_VERSION;
  return corpus.documents
    .map((document) => ({ document, before: groups[document.serial] ?? [], after: getGroups(document, grouping) }))
    .filter(({ before, after }) => !isEqual(before, after));
}

/** Returns whether to store the value `sent`. `getValue` reads that value from a version. */
export function isEdit(
  corpus: Corpus,
  grouping: Grouping,
  baseRevision: number | null | undefined,
  sent: unknown,
  getValue: (version: Pick<Version, 'groups' | 'titles'>) => unknown,
) {
  if (baseRevision == null || grouping.versions.length === 0) return true;
  const base = getValue(findVersion(corpus, grouping, baseRevision) ?? EMPTY_VERSION);
  const stored = getValue(grouping.versions.at(-1)!);
  if (isEqual(sent, base)) return false;
  if (isReplacedSince(grouping, baseRevision) || (!isEqual(stored, base) && !isEqual(stored, sent)))
    throwExpectedError('CONFLICT', 'the value was changed since the base revision');
  return true;
}

import type { GroupingRecord } from '../../store/catalog.ts';
import { containsJson, toCanonicalJson, toStorableObject, type JsonObject } from '../json.ts';
import { compareCodePoints } from '../name-ordering.ts';
import type { CorpusView } from '../runtime/corpus-view.ts';
import { listGroupings, requireGrouping } from './grouping-lookup.ts';

export interface RunFilter {
  readonly names?: readonly string[] | null;
  readonly algorithm?: string | null;
  readonly tags?: readonly string[] | null;
  readonly params?: unknown;
}

export interface ParamChange {
  readonly name: string;
  readonly reference: unknown;
  readonly candidate: unknown;
}

/** Returns the runs that pass `filter`: in the order of `filter.names` if it is given, else oldest first. */
export function findRuns(view: CorpusView, filter: RunFilter | null | undefined): GroupingRecord[] {
  const { names, algorithm, tags } = filter ?? {};
  const params = toStorableObject('`filter.params`', filter?.params);
  const runs = names
    ? [...new Set(names)].map((name) => requireGrouping(view.snapshot, name, 'run'))
    : listGroupings(view.snapshot, 'run');
  return runs.filter(
    ({ run }) =>
      (algorithm == null || run!.algorithm === algorithm) &&
      (!tags || (tags.length > 0 && tags.every((tag) => run!.tags.includes(tag)))) &&
      (!params || containsJson(run!.params ?? {}, params)),
  );
}

/**
 * Copies `params` without the entries whose dotted path, or a suffix of it, is in `ignoredPaths`. `random_state` thus
 * matches `umap.random_state`, whether that is nested or a single key, and scikit-learn's `kmeans__random_state`.
 */
export function omitParams(params: JsonObject, ignoredPaths: ReadonlySet<string>): JsonObject {
  // A longer suffix cannot match, so long keys cost no more than short ones.
  const maxLength = ignoredPaths.values().reduce((length, path) => Math.max(length, path.length), 0) + '__'.length;
  const isIgnored = (path: string): boolean => {
    const suffix = path.slice(-maxLength);
    return suffix
      .matchAll(/\.|__/g)
      .some((separator) => ignoredPaths.has(suffix.slice(separator.index + separator[0].length)));
  };
  const copyValue = (value: unknown, path: string): unknown => {
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map((item) => copyValue(item, path));
    const entries = Object.entries(value).filter(([key]) => !isIgnored(`${path}.${key}`));
    return Object.fromEntries(entries.map(([key, item]) => [key, copyValue(item, `${path}.${key}`)]));
  };
  return copyValue(params, '') as JsonObject;
}

/** The params that differ between two runs, sorted by name. Empty unless both sides are runs. */
export function listParamChanges(reference: GroupingRecord, candidate: GroupingRecord): ParamChange[] {
  if (!reference.run || !candidate.run) return [];
  const [referenceParams, candidateParams] = [reference.run, candidate.run].map(
    ({ params }) => new Map(Object.entries(params ?? {})),
  );
  return [...new Set([...referenceParams.keys(), ...candidateParams.keys()])]
    .sort(compareCodePoints)
    .map((name) => ({
      name,
      reference: referenceParams.get(name) ?? null,
      candidate: candidateParams.get(name) ?? null,
    }))
    .filter((change) => toCanonicalJson(change.reference) !== toCanonicalJson(change.candidate));
}

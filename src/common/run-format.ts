// How the command line and the report describe a clustering run.
import type { GroupFragment } from './generated/operations.ts';
import { truncateEnd } from './text-format.ts';

const MAX_UNABRIDGED_LENGTH = 36;
const MAX_SUMMARY_LENGTH = 80;

interface RunParams {
  algorithm: string | null;
  params: unknown;
}

export interface RunFlags {
  isPartial?: boolean;
  isEdited?: boolean;
}

/** Returns the words that say why a run's score is not comparable with the others. */
export function listRunMarks({ isPartial, isEdited }: RunFlags): string[] {
  return [...(isPartial ? ['partial'] : []), ...(isEdited ? ['edited'] : [])];
}

/** Returns the number of clusters of `run`, not counting its noise cluster. */
export function countClusters(run: { groupCount: number; noiseCount: number }): number {
  return run.groupCount - (run.noiseCount > 0 ? 1 : 0);
}

export function formatGroupName({ name, title, isNoise }: GroupFragment): string {
  return `${name}${isNoise ? ' (noise)' : ''}${title ? `: ${title}` : ''}`;
}

/** Returns each param of `run` with its text, "name=value". */
function listParams({ params }: RunParams): [name: string, text: string][] {
  return Object.entries(params ?? {}).map(([name, value]) => [
    name,
    `${name}=${typeof value === 'string' ? value : JSON.stringify(value)}`,
  ]);
}

/** Formats all params of `run` as "k=5 seed=0". */
export function formatParams(run: RunParams): string {
  return listParams(run)
    .map(([, text]) => text)
    .join(' ');
}

/**
 * Returns a function that summarizes the params of one of `runs`. A long list, such as scikit-learn's, is reduced to
 * the params that vary among the runs of the same algorithm, followed by the number of omitted ones.
 */
export function createParamsSummarizer(runs: readonly RunParams[]): (run: RunParams) => string {
  const getKey = ({ algorithm }: RunParams, name: string): string => JSON.stringify([algorithm, name]);
  const distinctValues = new Map<string, Set<string>>();
  for (const run of runs) {
    for (const [name, text] of listParams(run)) distinctValues.getOrInsert(getKey(run, name), new Set()).add(text);
  }
  return (run) => {
    const allParams = formatParams(run);
    if (allParams.length <= MAX_UNABRIDGED_LENGTH) return allParams;
    const params = listParams(run);
    const varying = params.filter(([name]) => distinctValues.get(getKey(run, name))!.size > 1);
    if (varying.length === 0) return truncateEnd(allParams, MAX_UNABRIDGED_LENGTH);
    const summary = truncateEnd(varying.map(([, text]) => text).join(' '), MAX_SUMMARY_LENGTH);
    return varying.length < params.length ? `${summary} (+${params.length - varying.length} more)` : summary;
  };
}

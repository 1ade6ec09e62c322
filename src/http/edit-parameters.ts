// The query parameters of the routes that store edited labels, clusters and titles.
import { createBadInputError, quoteText } from '../common/errors.ts';
import { enforceLimit, type Limits } from '../common/limits.ts';
import type { EditOptions } from '../services/writes/edit-merge.ts';
import { parseBooleanParameter } from './query-parameters.ts';

export const EDIT_PARAMETERS = ['base', 'force', 'dryRun', 'maxChanges'] as const;

export function parseEditOptions(
  limits: Limits,
  {
    base,
    force,
    dryRun,
    maxChanges = String(Math.min(100, limits.first)),
  }: Partial<Record<(typeof EDIT_PARAMETERS)[number], string>>,
): EditOptions {
  if (!/^\d+$/.test(maxChanges)) {
    throw createBadInputError(`Expected maxChanges to be an integer of 0 or more, but got ${quoteText(maxChanges)}.`);
  }
  const isDryRun = parseBooleanParameter('dryRun', dryRun);
  enforceLimit(limits, 'first', Number(maxChanges), 'maxChanges');
  return { base, isForced: parseBooleanParameter('force', force), isDryRun, maxChanges: Number(maxChanges) };
}

/** Tells the client whether its `base` was used. */
export function describeBase({ base }: EditOptions, baseRevision: number | undefined): string | undefined {
  if (base === undefined) return undefined;
  return baseRevision === undefined ? 'otherCorpus' : 'merged';
}

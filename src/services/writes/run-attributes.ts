// Validates what a client stores with a run.
import { createBadInputError, quoteText } from '../../common/errors.ts';
import type { RunRecord } from '../../store/catalog.ts';
import { toStorableObject } from '../json.ts';
import { checkName, toStorableOrNull } from '../name-validation.ts';

export interface RunAttributes {
  readonly noise?: string | null;
  readonly algorithm?: string | null;
  readonly params?: unknown;
  readonly metrics?: unknown;
  readonly tags?: readonly string[] | null;
  readonly notes?: string | null;
}

export function toRunRecord({ noise = '-1', algorithm, params, metrics, tags, notes }: RunAttributes): RunRecord {
  return {
    noise: noise === null ? null : checkName('`noise`', noise),
    algorithm: toStorableOrNull(algorithm),
    params: toStorableObject('`params`', params),
    metrics: toMetrics(metrics),
    tags: [...new Set(tags)].map((tag) => checkName('A tag', tag)),
    notes: toStorableOrNull(notes),
    noiseCount: 0,
    isEdited: false,
  };
}

function toMetrics(input: unknown): RunRecord['metrics'] {
  const metrics = toStorableObject('`metrics`', input);
  for (const [name, value] of Object.entries(metrics ?? {})) {
    checkName('A metric name', name);
    if (typeof value === 'number') continue;
    throw createBadInputError(
      `Expected ${quoteText(name)} in \`metrics\` to be a finite number, but got ${typeof value === 'string' ? quoteText(value) : JSON.stringify(value).slice(0, 80)}.`,
    );
  }
  return metrics as RunRecord['metrics'];
}

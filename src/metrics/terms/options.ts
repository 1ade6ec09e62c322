import { convertFromNats, type InformationUnit } from '../entropy.ts';
import { checkNonNegative, resolveChoice } from '../validation.ts';

/** The parameters of term metrics. Each metric ignores those of the others; null selects the default. */
export interface TermScoreOptions {
  readonly unit?: InformationUnit | null;
  readonly positiveOnly?: boolean | null;
  readonly yates?: boolean | null;
  readonly weighted?: boolean | null;
  readonly smoothing?: number | null;
  readonly prior?: number | null;
}

export type ResolvedOptions = { readonly [Name in keyof TermScoreOptions]-?: NonNullable<TermScoreOptions[Name]> };

/** Larger pseudocounts are clamped to this value. That changes no score, and keeps their squares finite. */
const MAX_PSEUDOCOUNT = 1e100;

export function resolveOptions(options: TermScoreOptions): ResolvedOptions {
  return {
    unit: resolveChoice('unit', options.unit, ['BITS', 'NATS']),
    positiveOnly: options.positiveOnly ?? false,
    yates: options.yates ?? false,
    weighted: options.weighted ?? true,
    smoothing: resolvePseudocount('smoothing', options.smoothing ?? 0),
    prior: resolvePseudocount('prior', options.prior ?? 1000),
  };
}

function resolvePseudocount(name: string, value: number): number {
  checkNonNegative(name, value);
  return Math.min(value, MAX_PSEUDOCOUNT);
}

/** Converts `score` from nats to `unit` if `hasUnit`, and maps NaN and infinities to null. */
export function convertScore(score: number, hasUnit: boolean, { unit }: ResolvedOptions): number | null {
  if (!Number.isFinite(score)) return null;
  return hasUnit ? convertFromNats(score, unit) : score;
}

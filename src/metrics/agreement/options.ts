import type { InformationUnit } from '../entropy.ts';
import { checkNumber, resolveChoice } from '../validation.ts';

type Normalization = 'MARGINAL' | 'JOINT';
export type AverageMethod = 'ARITHMETIC' | 'GEOMETRIC' | 'MIN' | 'MAX';

/** The parameters of agreement metrics. Each metric ignores those of the others; null selects the default. */
export interface AgreementOptions {
  readonly beta?: number | null;
  readonly normalization?: Normalization | null;
  readonly average?: AverageMethod | null;
  readonly unit?: InformationUnit | null;
}

export type ResolvedOptions = { readonly [Name in keyof AgreementOptions]-?: NonNullable<AgreementOptions[Name]> };

export function resolveOptions(options: AgreementOptions): ResolvedOptions {
  const beta = options.beta ?? 1;
  checkNumber('beta', beta, beta >= 0 && beta < Infinity, '0 or more');
  return {
    beta,
    normalization: resolveChoice('normalization', options.normalization, ['MARGINAL', 'JOINT']),
    average: resolveChoice('average', options.average, ['ARITHMETIC', 'GEOMETRIC', 'MIN', 'MAX']),
    unit: resolveChoice('unit', options.unit, ['BITS', 'NATS']),
  };
}

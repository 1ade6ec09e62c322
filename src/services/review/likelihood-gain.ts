import type { InformationUnit } from '../../metrics/entropy.ts';
import {
  computeLikelihoodGainsInSteps,
  getMeanLikelihoodGain,
  type LikelihoodGains,
} from '../../metrics/groupings/likelihood-gain.ts';
import { defineDerivedValue } from '../runtime/derived-value.ts';
import { runSteps } from '../runtime/run-steps.ts';
import type { TermScope } from '../terms/term-scope.ts';
import { termTables, type TermTableSpec } from '../terms/term-table.ts';

export const likelihoodGains = defineDerivedValue<TermTableSpec, LikelihoodGains>({
  name: 'likelihood-gains',
  getKey: ({ key }) => key,
  getInputs: ({ inputs }) => inputs,
  getByteSize: ({ sums }) => 2 * sums.byteLength,
  estimatePeakBytes: (reader, spec) => termTables.estimatePeakBytes(reader, spec),
  compute: async (shared, spec) =>
    runSteps(shared.signal, computeLikelihoodGainsInSteps(await termTables.get(shared, spec))),
});

/** Returns the likelihood gain of the group with index `groupIndex`, or without it of the scope's whole grouping. */
export function getLikelihoodGain(
  scope: TermScope,
  unit?: InformationUnit,
  groupIndex?: number,
): Promise<number | null> {
  return likelihoodGains.open(scope.view, scope).use((gains) => getMeanLikelihoodGain(gains, groupIndex, unit));
}

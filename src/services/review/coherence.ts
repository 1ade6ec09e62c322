import { sumCellsInSteps } from '../../collections/sparse-operations.ts';
import { createBadInputError } from '../../common/errors.ts';
import type { Steps } from '../../common/steps.ts';
import { computeMean } from '../../metrics/agreement/index.ts';
import { computeCoherence, type TopTerms } from '../../metrics/groupings/coherence.ts';
import { rankGroupTermsInSteps, type TermTable } from '../../metrics/terms/index.ts';
import { getFilterPositionsOrAll } from '../counts/filter.ts';
import type { SharedContext } from '../runtime/corpus-reader.ts';
import { defineDerivedValue } from '../runtime/derived-value.ts';
import { runSteps } from '../runtime/run-steps.ts';
import { runCooperatively } from '../runtime/scheduler.ts';
import { getScopeFilter, type TermScope } from '../terms/term-scope.ts';
import { termTables } from '../terms/term-table.ts';

/** The number of pairs grows with its square. */
const MAX_TOP_TERMS = 100;

/** All groups are scored together, so that the number of statements does not depend on how many are requested. */
const groupCoherences = defineDerivedValue<{ scope: TermScope; topTerms: number }, Float64Array>({
  name: 'coherences',
  getKey: ({ scope, topTerms }) => `${scope.key}/${topTerms}`,
  getInputs: ({ scope }) => scope.inputs,
  getByteSize: ({ byteLength }) => byteLength,
  estimatePeakBytes: (reader, { scope }) => termTables.estimatePeakBytes(reader, scope),
  compute: (shared, { scope, topTerms }) => computeCoherences(shared, scope, topTerms),
});

/** Returns the coherence of the group with index `groupIndex`, or without it the mean over all groups but noise. */
export async function getCoherence(scope: TermScope, topTerms: number, groupIndex?: number): Promise<number | null> {
  if (topTerms < 0 || topTerms > MAX_TOP_TERMS) {
    throw createBadInputError(`Expected \`topTerms\` to be from 0 to ${MAX_TOP_TERMS}, but got ${topTerms}.`);
  }
  const coherences = await groupCoherences.open(scope.view, { scope, topTerms }).use((values) => values);
  if (groupIndex !== undefined) return Number.isNaN(coherences[groupIndex]) ? null : coherences[groupIndex];
  const noiseIndex = scope.groups!.noise?.index;
  return computeMean(Array.from(coherences).filter((value, index) => index !== noiseIndex && !Number.isNaN(value)));
}

function* selectTopTermsInSteps({ vocabulary }: TermScope, table: TermTable, limit: number): Steps<TopTerms[]> {
  const selection = { limit, compareText: (a: number, b: number): number => vocabulary.terms.compare(a, b) };
  const topTermsByGroup: TopTerms[] = [];
  for (const group of table.groupSizes.keys()) {
    const { terms } = yield* rankGroupTermsInSteps(table, group, 'OVER', { metric: 'LOG_LIKELIHOOD_RATIO' }, selection);
    const documentFrequencies = Float64Array.from(terms, (term) => table.documentFrequencies[term]);
    topTermsByGroup.push({ terms, documentFrequencies });
    yield;
  }
  return topTermsByGroup;
}

async function computeCoherences(shared: SharedContext, scope: TermScope, limit: number): Promise<Float64Array> {
  const { countEngine, store, corpus, signal } = shared;
  const table = await termTables.get(shared, scope);
  const topTermsByGroup = await runSteps(signal, selectTopTermsInSteps(scope, table, limit));
  const termSets = topTermsByGroup.map(({ terms }) => Array.from(terms)).filter((terms) => terms.length > 1);
  const within = await getFilterPositionsOrAll(shared, getScopeFilter(scope));
  const parts =
    termSets.length === 0 ? [] : await Array.fromAsync(countEngine.countCooccurrences(store, termSets, within));
  const cooccurrences = await runSteps(signal, sumCellsInSteps(parts, corpus.vocabularySize, corpus.vocabularySize));
  const coherences = topTermsByGroup.map((topTerms) =>
    runCooperatively(signal, () => computeCoherence(topTerms, cooccurrences, table.documentCount)),
  );
  return Float64Array.from(await Promise.all(coherences));
}

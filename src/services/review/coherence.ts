import { sumCellsInSteps } from '../../collections/sparse-operations.ts';
import { createBadInputError } from '../../common/errors.ts';
import type { Steps } from '../../common/steps.ts';
import { computeMean } from '../../metrics/agreement/index.ts';
import { computeCoherence, type TopTerms } from '../../metrics/groupings/coherence.ts';
import { rankGroupTerms, type TermTable } from '../../metrics/terms/index.ts';
import { getFilterPositionsOrAll, type Filter } from '../counts/filter.ts';
import { CACHE_KEYS } from '../runtime/cache-keys.ts';
import type { SharedContext } from '../runtime/corpus-reader.ts';
import { createRequestMemo } from '../runtime/corpus-view.ts';
import { runSteps } from '../runtime/run-steps.ts';
import { runCooperatively } from '../runtime/scheduler.ts';
import { countScopeDocuments, getScopeFilter, type TermScope } from '../terms/term-scope.ts';

/** The number of pairs grows with its square. */
const MAX_TOP_TERMS = 100;

const memoizeCoherences = createRequestMemo<Promise<Float64Array>>();

/** Returns the coherence of the group with index `groupIndex`, or without it the mean over all groups but noise. */
export async function getCoherence(scope: TermScope, topTerms: number, groupIndex?: number): Promise<number | null> {
  if (topTerms < 0 || topTerms > MAX_TOP_TERMS) {
    throw createBadInputError(`Expected \`topTerms\` to be from 0 to ${MAX_TOP_TERMS}, but got ${topTerms}.`);
  }
  const coherences = await memoizeCoherences(scope.view, `${scope.key}/${topTerms}`, () =>
    loadCoherences(scope, topTerms),
  );
  if (groupIndex !== undefined) return Number.isNaN(coherences[groupIndex]) ? null : coherences[groupIndex];
  const noiseIndex = scope.groups!.noise?.index;
  return computeMean(Array.from(coherences).filter((value, index) => index !== noiseIndex && !Number.isNaN(value)));
}

/** Scores all groups together, so that the number of statements does not depend on how many are requested. */
async function loadCoherences(scope: TermScope, limit: number): Promise<Float64Array> {
  const { view, version } = scope;
  const key = CACHE_KEYS.coherences(scope.key, limit);
  const cached = view.findCachedValue(key, version);
  if (cached) return cached;
  const topTermsByGroup = await scope.termTable.useInSteps((table) => selectTopTerms(scope, table, limit));
  const [filter, documentCount] = [getScopeFilter(scope), await countScopeDocuments(scope)];
  return view.getOrCompute(key, version, (shared) => computeCoherences(shared, filter, topTermsByGroup, documentCount));
}

function* selectTopTerms({ vocabulary }: TermScope, table: TermTable, limit: number): Steps<TopTerms[]> {
  const selection = { limit, compareText: (a: number, b: number): number => vocabulary.terms.compare(a, b) };
  const topTermsByGroup: TopTerms[] = [];
  for (const group of table.groupSizes.keys()) {
    const { terms } = yield* rankGroupTerms(table, group, 'OVER', { metric: 'LOG_LIKELIHOOD_RATIO' }, selection);
    const documentFrequencies = Float64Array.from(terms, (term) => table.documentFrequencies[term]);
    topTermsByGroup.push({ terms, documentFrequencies });
    yield;
  }
  return topTermsByGroup;
}

async function computeCoherences(
  shared: SharedContext,
  filter: Filter,
  topTermsByGroup: readonly TopTerms[],
  documentCount: number,
): Promise<Float64Array> {
  const { countEngine, store, corpus, signal } = shared;
  const termSets = topTermsByGroup.map(({ terms }) => Array.from(terms)).filter((terms) => terms.length > 1);
  const within = await getFilterPositionsOrAll(shared, filter);
  const parts =
    termSets.length === 0 ? [] : await Array.fromAsync(countEngine.countCooccurrences(store, termSets, within));
  const cooccurrences = await runSteps(signal, sumCellsInSteps(parts, corpus.vocabularySize, corpus.vocabularySize));
  const coherences = topTermsByGroup.map((topTerms) =>
    runCooperatively(signal, () => computeCoherence(topTerms, cooccurrences, documentCount)),
  );
  return Float64Array.from(await Promise.all(coherences));
}

import type { InformationUnit } from '../../metrics/entropy.ts';
import {
  computeLikelihoodGains,
  getMeanLikelihoodGain,
  type LikelihoodGains,
} from '../../metrics/groupings/likelihood-gain.ts';
import { CACHE_KEYS } from '../runtime/cache-keys.ts';
import { createRequestMemo } from '../runtime/corpus-view.ts';
import type { TermScope } from '../terms/term-scope.ts';

const memoizeGains = createRequestMemo<Promise<LikelihoodGains>>();

/** Returns the likelihood gain of the group with index `groupIndex`, or without it of the scope's whole grouping. */
export async function getLikelihoodGain(
  scope: TermScope,
  unit?: InformationUnit,
  groupIndex?: number,
): Promise<number | null> {
  return getMeanLikelihoodGain(await memoizeGains(scope.view, scope, () => loadGains(scope)), groupIndex, unit);
}

async function loadGains({ view, key, version, termTable }: TermScope): Promise<LikelihoodGains> {
  const cacheKey = CACHE_KEYS.likelihoodGains(key);
  const gains = view.findCachedValue(cacheKey, version) ?? (await termTable.useInSteps(computeLikelihoodGains));
  view.setCacheEntry(cacheKey, version, gains);
  return gains;
}

import { copyString } from '../collections/code-units.ts';
import type { Steps } from '../common/steps.ts';
import type { Analyzer } from './analyzer.ts';
import type { PhraseSet } from './phrase-set.ts';

export type SpellingCounts = Map<string, number>;

/** Counts how `phrases` are written in `text`, normalized. `getCounts` returns undefined for a phrase to skip. */
export function* countSpellingsInSteps(
  analyzer: Analyzer,
  text: string,
  phrases: PhraseSet,
  getCounts: (phraseIndex: number) => SpellingCounts | undefined,
): Steps<void> {
  const stripped = (yield* analyzer.stripInSteps(text)).text;
  yield* phrases.findInSteps(analyzer.createWordReader(stripped), (phraseIndex, getRange) => {
    const counts = getCounts(phraseIndex);
    if (!counts) return;
    const { start, end } = getRange();
    addSpelling(counts, analyzer.normalizeText(stripped.slice(start, end)));
  });
}

export function addSpelling(counts: SpellingCounts, normalizedText: string): void {
  const spelling = normalizedText.replace(/\s+/g, ' ');
  counts.set(spelling, (counts.get(spelling) ?? 0) + 1);
}

/** Of equally common spellings, returns the one that was counted first. */
export function findCommonestSpelling(counts: SpellingCounts): string | undefined {
  let [commonest, maxCount]: [string | undefined, number] = [undefined, 0];
  for (const [spelling, count] of counts) if (count > maxCount) [commonest, maxCount] = [spelling, count];
  return commonest && copyString(commonest);
}

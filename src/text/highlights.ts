import type { Steps } from '../common/steps.ts';
import type { Analyzer } from './analyzer.ts';
import type { PhraseSet } from './phrase-set.ts';
import type { TextRange } from './range-list.ts';

/** Returns the range of the match of `phrases` in `text` that ends first, if there is one. */
export function* findFirstMatchInSteps(
  analyzer: Analyzer,
  text: string,
  phrases: PhraseSet,
): Steps<TextRange | undefined> {
  let range: TextRange | undefined;
  yield* analyzer.findPhrasesInSteps(text, phrases, (_, getRange) => {
    range = getRange();
    return true;
  });
  return range;
}

/** Returns the ranges of `phrases` in `text`. Of overlapping matches, the leftmost is kept, and then the longest. */
export function* listHighlightsInSteps(analyzer: Analyzer, text: string, phrases: PhraseSet): Steps<TextRange[]> {
  const ranges: TextRange[] = [];
  // Matches arrive by end, so a match covers every kept range that does not start before it.
  yield* analyzer.findPhrasesInSteps(text, phrases, (_, getRange) => {
    const range = getRange();
    const previousIndex = ranges.findLastIndex(({ start }) => start < range.start);
    if (previousIndex >= 0 && ranges[previousIndex].end > range.start) return;
    ranges.length = previousIndex + 1;
    ranges.push(range);
  });
  return ranges;
}

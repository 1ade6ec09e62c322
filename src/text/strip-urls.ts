import { createRequire } from 'node:module';
import type * as linkifyIt from 'linkify-it';
import type { Steps } from '../common/steps.ts';
import { blankRangesInSteps, RangeList } from './range-list.ts';

const require = createRequire(import.meta.url);
let linkifier: linkifyIt.LinkifyIt | undefined;

/**
 * The runs that are searched for links. Unspaced text ends a run, because nothing else separates it from a link. The
 * length is bounded, because the library matches by backtracking.
 */
const RUNS = /[^\s\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}\uff01-\uff20]{1,4096}/gu;
const LINK_MARKER = /[@/]|www\./i;
const CODE_UNITS_PER_STEP = 4096;

/** Replaces URLs and e-mail addresses with spaces. A bare host name, such as `Amazon.com`, is kept. */
export function* stripUrlsInSteps(text: string): Steps<string> {
  if (!LINK_MARKER.test(text)) return text;
  linkifier ??= new (require('linkify-it') as typeof linkifyIt).LinkifyIt({ fuzzyLink: true, urlAuth: true });
  const ranges = new RangeList();
  let stepEnd = CODE_UNITS_PER_STEP;
  for (const { 0: run, index: offset } of text.matchAll(RUNS)) {
    if (offset >= stepEnd) {
      stepEnd = offset + CODE_UNITS_PER_STEP;
      yield;
    }
    if (!LINK_MARKER.test(run)) continue;
    for (const { raw, index, lastIndex } of linkifier.match(run) ?? []) {
      if (LINK_MARKER.test(raw)) ranges.push(offset + index, offset + lastIndex);
    }
  }
  return yield* blankRangesInSteps(text, [ranges]);
}

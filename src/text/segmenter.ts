import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { Jieba } from '@node-rs/jieba';
import { LRUCache } from 'lru-cache';

const require = createRequire(import.meta.url);

const HAN = /\p{sc=Han}/u;
const OTHER_UNSPACED_SCRIPTS = /[\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const COMMON_HAN_AND_ASCII = /^[\u4e00-\u9fff\w]+$/;

/** The characters of unspaced scripts, Latin letters and digits, with their marks. */
const SEGMENTABLE_PARTS =
  /(?!\p{M})[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Latin}\p{N}\p{M}_]+/gu;

/**
 * Jieba selects the most probable segmentation. This frequency exceeds 883,634² / 60,101,967, that of its most frequent
 * character occurring twice, so a dictionary word is more probable than any split of that word.
 */
const DICTIONARY_WORD_FREQUENCY = 13_000;

/** The approximate native memory of one jieba instance. */
export const JIEBA_BYTE_SIZE = 64 * 2 ** 20;

/** Keyed by the user dictionary, in jieba's format. An instance takes about 0.2 s to build. */
const jiebaCache = new LRUCache<string, Jieba>({
  max: 4,
  memoMethod: (userDictionary) => {
    const library = require('@node-rs/jieba') as { Jieba: typeof Jieba };
    const jieba = library.Jieba.withDict(readFileSync(require.resolve('@node-rs/jieba/dict.txt')));
    if (userDictionary) jieba.loadDict(Buffer.from(userDictionary));
    return jieba;
  },
});

let unicodeSegmenter: Intl.Segmenter | undefined;

/** Splits a run of word characters into segments whose concatenation is the run. */
export type Segmenter = (run: string) => string[];

export function hasUnspacedScript(text: string): boolean {
  return HAN.test(text) || OTHER_UNSPACED_SCRIPTS.test(text);
}

/**
 * Creates a segmenter. Han text goes to jieba with `dictionary` if `usesJieba`, and otherwise to `Intl.Segmenter`. The
 * text of a spaced script, such as Hangul beside Han, stays one segment.
 */
export function createSegmenter(usesJieba: boolean, dictionary: readonly string[]): Segmenter {
  let jieba: Jieba | undefined;

  function segmentPart(part: string): string[] {
    if (usesJieba && !OTHER_UNSPACED_SCRIPTS.test(part)) {
      jieba ??= jiebaCache.memo(dictionary.map((word) => `${word} ${DICTIONARY_WORD_FREQUENCY}\n`).join(''));
      return jieba.cut(part, true);
    }
    // ICU selects its dictionary by script, so the locale is fixed to be independent of the host's.
    unicodeSegmenter ??= new Intl.Segmenter('en', { granularity: 'word' });
    return Array.from(unicodeSegmenter.segment(part), ({ segment }) => segment);
  }

  return (run) => {
    if (!hasUnspacedScript(run)) return [run];
    // Most runs skip the slower searches below.
    if (jieba && COMMON_HAN_AND_ASCII.test(run)) return jieba.cut(run, true);
    const segments: string[] = [];
    let end = 0;
    SEGMENTABLE_PARTS.lastIndex = 0;
    for (let match; (match = SEGMENTABLE_PARTS.exec(run));) {
      const [part] = match;
      if (part.length === run.length) return segmentPart(run);
      if (!hasUnspacedScript(part)) continue;
      if (match.index > end) segments.push(run.slice(end, match.index));
      for (const segment of segmentPart(part)) segments.push(segment);
      end = match.index + part.length;
    }
    if (end < run.length) segments.push(run.slice(end));
    return segments;
  };
}

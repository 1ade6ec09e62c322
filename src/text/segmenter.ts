import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { Jieba } from '@node-rs/jieba';
import { LRUCache } from 'lru-cache';

const require = createRequire(import.meta.url);

const HAN = /\p{sc=Han}/u;
const OTHER_UNSPACED_SCRIPTS = /[\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;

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

/** Creates a segmenter. Han text goes to jieba with `dictionary` if `usesJieba`, and otherwise to `Intl.Segmenter`. */
export function createSegmenter(usesJieba: boolean, dictionary: readonly string[]): Segmenter {
  let jieba: Jieba | undefined;
  return (run) => {
    if (!OTHER_UNSPACED_SCRIPTS.test(run)) {
      if (!HAN.test(run)) return [run];
      if (usesJieba) {
        jieba ??= jiebaCache.memo(dictionary.map((word) => `${word} ${DICTIONARY_WORD_FREQUENCY}\n`).join(''));
        return jieba.cut(run, true);
      }
    }
    // ICU selects its dictionary by script, so the locale is fixed to be independent of the host's.
    unicodeSegmenter ??= new Intl.Segmenter('en', { granularity: 'word' });
    return Array.from(unicodeSegmenter.segment(run), ({ segment }) => segment);
  };
}

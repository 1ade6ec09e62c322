import { Jieba } from '@node-rs/jieba';
import { dict } from '@node-rs/jieba/dict.js';
import { stem } from 'multilingual-stemmer';

const jieba = Jieba.withDict(dict);
const segmenter = new Intl.Segmenter('en', { granularity: 'word' });

function segmentRun(run, language) {
  const hasHan = /\p{sc=Han}/u.test(run);
  if (/[\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u.test(run) || (hasHan && language === 'ja')) {
    return [...segmenter.segment(run)].map(({ segment }) => segment);
  }
  return hasHan ? jieba.cut(run, true) : [run];
}

function mapCharacter(character, tokenizer) {
  const codePoint = character.codePointAt(0);
  if (codePoint < 0x80 || (codePoint >= 0x2e80 && codePoint <= 0x2fdf)) return character;
  if (codePoint === 0x200b || (tokenizer === 'STANDARD' && /\p{S}/u.test(character))) return ' ';
  return codePoint === 0x640 || /\p{DI}/u.test(character) ? '' : character;
}

export function naiveNormalize(text, { tokenizer, lowercase, language }) {
  const normalized = Array.from(text, (character) => mapCharacter(character, tokenizer))
    .join('')
    .normalize('NFKC')
    .replaceAll('\u0e4d\u0e32', '\u0e33');
  if (!lowercase) return normalized;
  // Case is mapped word by word, because the lower case of a sigma depends on its position in the word.
  return normalized.replace(/[\p{Cased}\p{M}]+/gu, (word) =>
    word.replaceAll('İ', 'i').toLocaleLowerCase(language ?? 'en'),
  );
}

/** A reference implementation of the documented steps, on strings. */
export function naiveAnalyze(text, settings) {
  const { tokenizer, minLength, stopWords, stemmer, maxNgram, language } = settings;
  const normalized = naiveNormalize(text, settings);
  const stripLeadingMarks = (token) => token.replace(/^\p{M}+/u, '');
  const tokens =
    tokenizer === 'WHITESPACE'
      ? normalized.split(/\p{White_Space}+/u)
      : (normalized.match(/[\p{L}\p{M}\p{N}_]+/gu) ?? []).flatMap((run) =>
          segmentRun(stripLeadingMarks(run), language),
        );
  const stopTokens = stopWords
    .map((word) => naiveNormalize(word, settings))
    .flatMap((word) => (tokenizer === 'STANDARD' ? word.split("'") : word));
  const words = tokens
    .map(stripLeadingMarks)
    .filter((token) => Array.from(token).length >= minLength && Array.from(token).length <= 255)
    .filter((token) => !stopTokens.includes(token))
    .map((token) => (stemmer ? stem(stemmer, token) : token));
  const terms = [];
  for (let size = 1; size <= maxNgram; size++) {
    for (let index = 0; index + size <= words.length; index++) terms.push(words.slice(index, index + size).join(' '));
  }
  return terms;
}

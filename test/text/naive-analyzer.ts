import { Jieba } from '@node-rs/jieba';
import { dict } from '@node-rs/jieba/dict.js';
import { stem } from 'multilingual-stemmer';

const jieba = Jieba.withDict(dict);
const segmenter = new Intl.Segmenter('en', { granularity: 'word' });

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}]/u;
const SEGMENTABLE =
  /^[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}\p{sc=Latin}\p{N}_]/u;

/** Splits `run` where the script changes, and joins the neighbours that have no unspaced character. */
function segmentRun(run, language) {
  const parts = [];
  for (const character of run.match(/\P{M}\p{M}*/gu) ?? []) {
    if (parts.length > 0 && SEGMENTABLE.test(parts.at(-1)) === SEGMENTABLE.test(character))
      parts.push(parts.pop() + character);
    else parts.push(character);
  }
  const joined = [];
  for (const part of parts) {
    joined.push(joined.length > 0 && !UNSPACED.test(joined.at(-1) + part) ? joined.pop() + part : part);
  }
  return joined.flatMap((part) => segmentPart(part, language));
}

function segmentPart(run, language) {
  const hasHan = /\p{sc=Han}/u.test(run);
  if (
    /[\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}]/u.test(run) ||
    (hasHan && language === 'ja')
  ) {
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
  let normalized = Array.from(text, (character) => mapCharacter(character, tokenizer))
    .join('')
    .normalize('NFKC')
    .replaceAll('\u0e4d\u0e32', '\u0e33');
  if (language === 'ar') normalized = normalized.replace(/[\u064b-\u065f\u0670]/g, '').replace(/[آأإ]/g, 'ا');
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

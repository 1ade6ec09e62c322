import { stem, type IsoCode } from 'multilingual-stemmer';

// prettier-ignore
export const STEMMER_LANGUAGES: readonly IsoCode[] = [
  'ar', 'ca', 'cs', 'da', 'de', 'el', 'en', 'eo', 'es', 'et', 'eu', 'fa', 'fi', 'fr', 'ga', 'hi', 'hu',
  'hy', 'id', 'it', 'lt', 'ne', 'nl', 'no', 'pl', 'pt', 'ro', 'ru', 'sr', 'st', 'sv', 'ta', 'tr', 'yi',
];

/** Returns the Snowball stem of `word`, or `word` itself if `language` is null or the stem is empty. */
export function stemWord(word: string, language: string | null): string {
  return (language !== null && stem(language as IsoCode, word)) || word;
}

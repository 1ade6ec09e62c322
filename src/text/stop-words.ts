import { createRequire } from 'node:module';
import { createBadInputError, quoteText } from '../common/errors.ts';
import { FUNCTION_WORDS } from './function-words.ts';
import { getLanguageCode } from './languages.ts';
import { normalizeText, type NormalizationOptions } from './normalization.ts';

const require = createRequire(import.meta.url);

/**
 * The modules of @orama/stopwords that are in use, by ISO 639-1 code. Most are the Snowball project's lists. Its other
 * modules contain content words, lack frequent function words or are wrongly encoded.
 */
// prettier-ignore
const PACKAGE_MODULES: Record<string, string> = {
  da: 'danish', de: 'german', en: 'english', fi: 'finnish', fr: 'french', ga: 'irish', hy: 'armenian', id: 'indonesian',
  it: 'italian', ja: 'japanese', nl: 'dutch', no: 'norwegian', pt: 'portuguese', sv: 'swedish', ta: 'tamil',
};

const STOP_LIST_LANGUAGES = Object.keys({ ...PACKAGE_MODULES, ...FUNCTION_WORDS }).sort();

/** The apostrophe, and the characters that are typed in its place. */
const APOSTROPHES = /['’‘`´＇]/;

/** @throws BAD_USER_INPUT, naming `parameterName`, if one of `languages` has no built-in stop list. */
export function assertStopListsExist(languages: readonly string[], parameterName: string): void {
  const unknownLanguage = languages.find((language) => !STOP_LIST_LANGUAGES.includes(language));
  if (unknownLanguage === undefined) return;
  throw createBadInputError(
    `Expected each of ${parameterName} to be one of ${STOP_LIST_LANGUAGES.join(', ')}, ` +
      `but got ${quoteText(unknownLanguage)}.`,
  );
}

/** Returns the built-in list of an analyzer's language. English and Chinese stand in if it has none. */
export function getDefaultStopWordLanguages(settings: Parameters<typeof getLanguageCode>[0]): string[] {
  const code = getLanguageCode(settings);
  return code !== undefined && STOP_LIST_LANGUAGES.includes(code) ? [code] : ['en', 'zh'];
}

/** Returns the entries of the built-in stop lists of `languages`, in lower case and not normalized. */
export function loadStopLists(languages: readonly string[]): string[] {
  return [...new Set(languages)].flatMap((language) => {
    const moduleName = PACKAGE_MODULES[language];
    const packageWords = moduleName ? (require(`@orama/stopwords/${moduleName}`).stopwords as string[]) : [];
    return [...packageWords, ...(FUNCTION_WORDS[language]?.match(/\S+/g) ?? [])];
  });
}

/** Returns the tokens that the stop words `entries` drop. Where symbols separate tokens, apostrophes split an entry. */
export function normalizeStopWords(entries: readonly string[], options: NormalizationOptions): Set<string> {
  const words = options.separatesAtSymbols ? entries.flatMap((entry) => entry.split(APOSTROPHES)) : entries;
  return new Set(words.map((word) => normalizeText(word, options).trim()).filter((word) => word !== ''));
}

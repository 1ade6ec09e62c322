/** Languages in which `I` is the upper case of `ı`. */
const TURKIC_LANGUAGES = new Set(['tr', 'az']);

/** Scripts whose Han text jieba segments badly, because its dictionary is in Simplified Chinese. */
const NON_JIEBA_SCRIPTS = new Set(['Jpan', 'Hant']);

/** Whether `tag` is a well-formed BCP 47 tag of a language that ICU has a name for, unlike `jp` or `turkish`. */
export function isKnownLanguageTag(tag: string): boolean {
  try {
    const languageNames = new Intl.DisplayNames('en', { type: 'language', fallback: 'none' });
    return languageNames.of(new Intl.Locale(tag).language) !== undefined;
  } catch (error) {
    if (error instanceof RangeError) return false;
    throw error;
  }
}

/** Returns the ISO 639 code of an analyzer's `language`, which defaults to that of its stemmer. */
export function getLanguageCode(settings: { language: string | null; stemmer: string | null }): string | undefined {
  const tag = settings.language ?? settings.stemmer;
  return tag === null ? undefined : new Intl.Locale(tag).language;
}

export function hasTurkicCaseMapping(code: string | undefined): boolean {
  return code !== undefined && TURKIC_LANGUAGES.has(code);
}

/** Whether jieba segments Han text in the language `tag`. The script may be implied, as `Hant` is by `zh-TW`. */
export function isSegmentedByJieba(tag: string | null): boolean {
  return tag === null || !NON_JIEBA_SCRIPTS.has(new Intl.Locale(tag).maximize().script ?? '');
}

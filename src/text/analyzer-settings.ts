import { z } from 'zod';
import { createBadInputError, formatQuotedList, quoteText } from '../common/errors.ts';
import { isKnownLanguageTag, isSegmentedByJieba } from './languages.ts';
import { toNfkc } from './normalization.ts';
import { STEMMER_LANGUAGES } from './stemmer.ts';
import { assertStopListsExist } from './stop-words.ts';
import { compilePatterns, MAX_PATTERN_COUNT, MAX_PATTERN_LENGTH, MAX_TOTAL_PATTERN_LENGTH } from './strip-patterns.ts';

/** The version of the rules that turn text into terms. An index that another version built must be rebuilt. */
export const ANALYZER_VERSION = 3;

/** In code points. */
export const MAX_TOKEN_LENGTH = 255;

const MAX_NGRAM = 3;
const WORD_CHARACTERS_ONLY = /^[\p{L}\p{M}\p{N}_]+$/u;

function createIntegerSchema(max: number): z.ZodInt {
  return z.int(`an integer from 1 to ${max}`).min(1).max(max);
}

const stringSchema = z
  .string('a string')
  .refine((text) => text.isWellFormed() && !text.includes('\0'), 'a string with no NUL or lone surrogate');
const stringListSchema = z.array(stringSchema, 'a list of strings');

/** Settings also arrive as plain JSON, in an import, so types are validated. A message states the expected value. */
const settingsSchema = z.strictObject(
  {
    tokenizer: z.enum(['STANDARD', 'WHITESPACE'], 'STANDARD or WHITESPACE'),
    lowercase: z.boolean('true or false'),
    minLength: createIntegerSchema(MAX_TOKEN_LENGTH),
    stopWords: stringListSchema,
    stopWordLanguages: stringListSchema,
    stemmer: z.enum<readonly string[]>(STEMMER_LANGUAGES, `one of ${STEMMER_LANGUAGES.join(', ')}`).nullable(),
    maxNgram: createIntegerSchema(MAX_NGRAM),
    dictionary: stringListSchema,
    language: z
      .string('a string')
      .refine(isKnownLanguageTag, 'a BCP 47 language tag, such as "tr", "ja" or "zh-Hant"')
      .transform((tag) => Intl.getCanonicalLocales(tag)[0])
      .nullable(),
    stripHtml: z.boolean('true or false'),
    stripUrls: z.boolean('true or false'),
    stripPatterns: z
      .array(stringSchema.max(MAX_PATTERN_LENGTH, `at most ${MAX_PATTERN_LENGTH} characters long`), 'a list of strings')
      .max(MAX_PATTERN_COUNT, `a list of at most ${MAX_PATTERN_COUNT} patterns`)
      .refine(
        (patterns) => patterns.join('').length <= MAX_TOTAL_PATTERN_LENGTH,
        `at most ${MAX_TOTAL_PATTERN_LENGTH} characters in total`,
      ),
  },
  'an object',
);

export type AnalyzerSettings = z.output<typeof settingsSchema>;

export type AnalyzerInput = { [Field in keyof AnalyzerSettings]?: AnalyzerSettings[Field] | null };

export const DEFAULT_ANALYZER: Readonly<AnalyzerSettings> = {
  tokenizer: 'STANDARD',
  lowercase: true,
  minLength: 1,
  stopWords: [],
  stopWordLanguages: [],
  stemmer: null,
  maxNgram: 1,
  dictionary: [],
  language: null,
  stripHtml: false,
  stripUrls: false,
  stripPatterns: [],
};

/** Converts settings from the database. A setting that did not exist when they were stored has its default value. */
export function toAnalyzerSettings(stored: unknown): AnalyzerSettings {
  return { ...DEFAULT_ANALYZER, ...(stored as Partial<AnalyzerSettings>) };
}

function formatIssue(issue: z.core.$ZodIssue): string {
  if (issue.code === 'unrecognized_keys') {
    const names = Object.keys(DEFAULT_ANALYZER).join(', ');
    return `Unknown analyzer setting ${formatQuotedList(issue.keys)}. Expected one of: ${names}.`;
  }
  const received = JSON.stringify(issue.input).slice(0, 80);
  return `Expected ${z.core.toDotPath(['analyzer', ...issue.path])} to be ${issue.message}, but got ${received}.`;
}

function validateDictionary({ dictionary, language }: AnalyzerSettings): void {
  // The segmenter receives one run of word characters at a time, so no other entry could ever match.
  const invalidWords = dictionary.filter((word) => !WORD_CHARACTERS_ONLY.test(toNfkc(word)));
  if (invalidWords.length > 0) {
    throw createBadInputError(
      'Expected each word of analyzer.dictionary to contain only letters, marks, digits and _, ' +
        `but got ${formatQuotedList(invalidWords)}.`,
    );
  }
  if (dictionary.length > 0 && !isSegmentedByJieba(language)) {
    throw createBadInputError(
      `Expected analyzer.dictionary to be empty, because the segmenter for analyzer.language ${quoteText(language!)} ` +
        `accepts no dictionary, but got ${formatQuotedList(dictionary)}.`,
    );
  }
}

/**
 * Applies `input` to `base`. An omitted setting keeps its value, and null resets a setting, or all of them.
 *
 * @throws BAD_USER_INPUT if the result is invalid.
 */
export function mergeAnalyzer(base: AnalyzerSettings, input: AnalyzerInput | null | undefined = {}): AnalyzerSettings {
  if (input === null) return { ...DEFAULT_ANALYZER };
  let merged: unknown = input;
  if (typeof input === 'object' && !Array.isArray(input)) {
    const changes = Object.entries(input)
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => [name, value ?? DEFAULT_ANALYZER[name as keyof AnalyzerSettings]]);
    merged = { ...toAnalyzerSettings(base), ...Object.fromEntries(changes) };
  }
  const { data: settings, error } = settingsSchema.safeParse(merged, { reportInput: true });
  if (error) throw createBadInputError(formatIssue(error.issues[0]));
  assertStopListsExist(settings.stopWordLanguages, 'analyzer.stopWordLanguages');
  validateDictionary(settings);
  compilePatterns(settings.stripPatterns);
  return settings;
}

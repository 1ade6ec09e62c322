// Removes the matches of users' patterns. RE2 makes one search linear in the text; the limits here bound the rest.
import { createRequire } from 'node:module';
import type * as re2js from 're2js';
import { createBadInputError, quoteText, UserError } from '../common/errors.ts';
import type { Steps } from '../common/steps.ts';
import { blankRangesInSteps, RangeList } from './range-list.ts';

const require = createRequire(import.meta.url);

export const MAX_PATTERN_COUNT = 20;
/** Compilation cannot be interrupted, and takes up to 50 µs for each character. */
export const MAX_PATTERN_LENGTH = 500;
export const MAX_TOTAL_PATTERN_LENGTH = 2000;
/** In RE2 instructions. A counted repetition is compiled to that many copies. */
const MAX_PROGRAM_SIZE = 1000;

/** A search cannot be interrupted, and takes up to one step for each instruction and code unit. */
const MAX_STEPS_PER_SEARCH = 2 ** 23;

/**
 * The time for all matches of one pattern in one text. A pattern that reads far past each match, such as `a*b|a`, takes
 * quadratic time. One search is charged at most `MAX_CHARGED_MS`, so that a pause of the process does not count.
 */
const BASE_TIMEOUT_MS = 1000;
const TIMEOUT_MS_PER_CODE_UNIT = 0.005;
const MAX_CHARGED_MS = 100;
const STEP_MS = 2;

export type StripPattern = re2js.RE2JS;

/** @throws BAD_USER_INPUT if one of `patterns` is invalid or too large. */
export function compilePatterns(patterns: readonly string[]): StripPattern[] {
  return patterns.map((pattern, index) => {
    const { RE2JS, RE2JSException } = require('re2js') as typeof re2js;
    const createError = (expected: string, reason: string): UserError =>
      createBadInputError(
        `Expected analyzer.stripPatterns[${index}] to ${expected}, but got ${quoteText(pattern)} (${reason}).`,
      );
    let compiled: StripPattern;
    try {
      compiled = RE2JS.compile(pattern, RE2JS.MULTILINE);
    } catch (error) {
      if (!(error instanceof RE2JSException)) throw error;
      throw createError('be in RE2 syntax, which has no lookaround or backreferences', error.message);
    }
    if (compiled.programSize() > MAX_PROGRAM_SIZE) {
      throw createError(
        `compile to at most ${MAX_PROGRAM_SIZE} instructions`,
        `${compiled.programSize()} instructions`,
      );
    }
    return compiled;
  });
}

/**
 * Replaces the matches of `patterns` with spaces. Each pattern is matched against `text` itself.
 *
 * @throws LIMIT_EXCEEDED if a pattern is too slow on `text`.
 */
export function* stripPatternsInSteps(text: string, patterns: readonly StripPattern[]): Steps<string> {
  const rangeLists: RangeList[] = [];
  for (const pattern of patterns) rangeLists.push(yield* findMatchesInSteps(text, pattern));
  return yield* blankRangesInSteps(text, rangeLists);
}

/** A long text is searched in windows that overlap by half, so a match longer than half a window may be cut or missed. */
function* findMatchesInSteps(text: string, pattern: StripPattern): Steps<RangeList> {
  const ranges = new RangeList();
  const windowLength = Math.floor(MAX_STEPS_PER_SEARCH / pattern.programSize());
  let remainingMs = BASE_TIMEOUT_MS + TIMEOUT_MS_PER_CODE_UNIT * text.length;
  let stepStart = performance.now();

  for (let start = 0; start < text.length;) {
    // The window includes the preceding code unit, which `^`, `\A` and `\b` depend on.
    const offset = Math.max(0, start - 1);
    const matcher = pattern.matcher(text.slice(offset, start + windowLength));
    const startLimit = start + windowLength >= text.length ? text.length : start + (windowLength >> 1);
    for (let isFound = matcher.find(start - offset); ; isFound = matcher.find()) {
      const elapsedMs = performance.now() - stepStart;
      if (elapsedMs > STEP_MS) {
        if ((remainingMs -= Math.min(elapsedMs, MAX_CHARGED_MS)) < 0) throw createTimeoutError(text, pattern);
        yield;
        stepStart = performance.now();
      }
      if (!isFound || offset + matcher.start() >= startLimit) break;
      start = offset + matcher.end();
      if (matcher.end() > matcher.start()) ranges.push(offset + matcher.start(), start);
    }
    start = Math.max(start, startLimit);
  }
  return ranges;
}

function createTimeoutError(text: string, pattern: StripPattern): UserError {
  return new UserError(
    'LIMIT_EXCEEDED',
    `The pattern ${quoteText(pattern.pattern())} of analyzer.stripPatterns is too slow on the text ${quoteText(text)} ` +
      `(${text.length} code units). Simplify it, so that it does not read far past each match.`,
  );
}

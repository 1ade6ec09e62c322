import type { TextRange } from './range-list.ts';

/** In code points. A word that crosses the edge of a snippet is omitted, unless more than this would be lost. */
const MAX_OMITTED_LENGTH = 20;

type Direction = 1 | -1;

/** Moves from `index` by at most `maxCount` code points, and returns the new index and the number of code points. */
function skipCodePoints(
  text: string,
  index: number,
  direction: Direction,
  maxCount: number,
): { index: number; count: number } {
  const limit = direction > 0 ? text.length : 0;
  let count = 0;
  for (; count < maxCount && index !== limit; count++) {
    const isSurrogatePair = (text.codePointAt(direction > 0 ? index : index - 2) ?? 0) > 0xffff;
    index += isSurrogatePair ? 2 * direction : direction;
  }
  return { index, count };
}

/** Returns the edge of a context of at most `maxCount` code points from `start`, at white space if some is near. */
function findContextEdge(text: string, start: number, direction: Direction, maxCount: number): number {
  const { index: edge, count } = skipCodePoints(text, start, direction, maxCount);
  let index = edge;
  for (let omittedCount = 0; omittedCount <= Math.min(count, MAX_OMITTED_LENGTH); omittedCount++) {
    const nextCharacter = text[direction > 0 ? index : index - 1];
    if (nextCharacter === undefined || /\s/.test(nextCharacter)) return index;
    index = skipCodePoints(text, index, -direction as Direction, 1).index;
  }
  return edge;
}

/** Returns a substring of `text` of at most `length` code points: around `match`, or from the start if there is none. */
export function extractSnippet(text: string, length: number, match?: TextRange): string {
  if (!match) return text.slice(0, skipCodePoints(text, 0, 1, length).index);

  const matchText = text.slice(match.start, match.end);
  const visibleMatch = skipCodePoints(matchText, 0, 1, length);
  const contextLength = length - visibleMatch.count;
  if (contextLength === 0) return matchText.slice(0, visibleMatch.index);

  const maxAfterCount = skipCodePoints(text, match.end, 1, contextLength).count;
  const maxBeforeCount = Math.max(contextLength >> 1, contextLength - maxAfterCount);
  const beforeCount = skipCodePoints(text, match.start, -1, maxBeforeCount).count;
  return text.slice(
    findContextEdge(text, match.start, -1, beforeCount),
    findContextEdge(text, match.end, 1, contextLength - beforeCount),
  );
}

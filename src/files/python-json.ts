// Python's `json` module writes NaN, Infinity and -Infinity, which are not JSON.
import { parseJsonLosslessly } from '../common/lossless-json.ts';
import { parseJsonNumber } from './numbers.ts';

/** A string, which may be cut off by the end of the text, or a non-finite literal. */
const STRING_OR_LITERAL = /"[^"\\]*(?:\\[^][^"\\]*)*"?|-?Infinity|NaN/g;
/** A suffix that the next chunk may complete to a literal or an escape sequence. */
const INCOMPLETE_SUFFIX = /(?:-?I[nfity]{0,6}|-|(?<!Na)Na?|\\)$/;

/** Like `parseJsonLosslessly`, but reads NaN as null, and the infinities as the strings "Infinity" and "-Infinity". */
export function parsePythonJson(json: string): unknown {
  try {
    return parseJsonLosslessly(json, parseJsonNumber);
  } catch (error) {
    const standardJson = replaceLiterals(json);
    if (standardJson === json) throw error;
    return parseJsonLosslessly(standardJson, parseJsonNumber);
  }
}

/** Applies the replacements of `parsePythonJson` to a stream of JSON text. */
export async function* replaceNonFiniteLiterals(chunks: AsyncIterable<string>): AsyncGenerator<string> {
  let suffix = '';
  let isInsideString = false;
  for await (const chunk of chunks) {
    const prefix: string = isInsideString ? '"' : '';
    const text = prefix + suffix + chunk;
    let end = text.length - (INCOMPLETE_SUFFIX.exec(text.slice(-'-Infinity'.length))?.[0].length ?? 0);
    // A run of backslashes is never split, so that its parity is preserved.
    while (text[end - 1] === '\\') end--;
    suffix = text.slice(end);
    const completeText = text.slice(0, end);
    isInsideString = endsInsideString(completeText);
    yield replaceLiterals(completeText).slice(prefix.length);
  }
  yield suffix;
}

function replaceLiterals(json: string): string {
  if (!json.includes('NaN') && !json.includes('Infinity')) return json;
  return json.replace(STRING_OR_LITERAL, (match) => {
    if (match[0] === '"') return match;
    return match === 'NaN' ? 'null' : `"${match}"`;
  });
}

function endsInsideString(json: string): boolean {
  let isInside = false;
  for (let index = json.indexOf('"'); index >= 0; index = json.indexOf('"', index + 1)) {
    let backslashCount = 0;
    while (json[index - backslashCount - 1] === '\\') backslashCount++;
    if (backslashCount % 2 === 0) isInside = !isInside;
  }
  return isInside;
}

// Lists of names inside one text cell.

const PYTHON_ITEM = String.raw`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|-?\d+(?![\d.])`;
/** NumPy separates items with white space, and Python with commas. */
const PYTHON_LIST = new RegExp(String.raw`^\[\s*(?:(?:${PYTHON_ITEM})\s*(?:,\s*)?)*\]$`);
const PYTHON_ITEMS = new RegExp(PYTHON_ITEM, 'g');
const PYTHON_ESCAPE = /\\(x[\da-f]{2}|u[\da-f]{4}|U000[\da-f]{5}|.)/g;
const CONTROL_ESCAPES: Record<string, string | undefined> = { n: '\n', r: '\r', t: '\t' };

/** Parses a JSON list of strings, such as `["a","b"]`. */
export function parseJsonList(text: string): string[] | undefined {
  if (!text.startsWith('["')) return undefined;
  try {
    const list: unknown[] = JSON.parse(text);
    return list.every((name) => typeof name === 'string') ? list : undefined;
  } catch {
    return undefined;
  }
}

export function isPythonList(text: string): boolean {
  return text.startsWith('[') && PYTHON_LIST.test(text);
}

/** Parses a `text` for which `isPythonList` is true, such as `['a', 'b']`, `[1 2]` or `[]`. */
export function parsePythonList(text: string): string[] {
  return (text.match(PYTHON_ITEMS) ?? []).map((item) =>
    /^['"]/.test(item) ? item.slice(1, -1).replace(PYTHON_ESCAPE, decodeEscape) : item,
  );
}

function decodeEscape(_: string, escape: string): string {
  if (escape.length > 1) return String.fromCodePoint(Number.parseInt(escape.slice(1), 16));
  return CONTROL_ESCAPES[escape] ?? escape;
}

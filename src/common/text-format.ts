// Formatting shared by the report and the command line. Every command loads this module, so it has no imports.

/** Control characters, line and paragraph separators, and bidirectional formatting characters. */
export const CONTROL_CHARACTERS = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

export function formatInteger(value: number): string {
  return Math.round(value).toLocaleString('en');
}

/** Formats `count` with the singular or plural of `noun`: "1 run", "18,846 documents". */
export function formatCount(count: number, noun: string): string {
  return `${formatInteger(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** Formats `fraction` as a percentage. Only exactly 0 and 1 become 0% and 100%. */
export function formatPercent(fraction: number | null): string {
  if (fraction === null) return '–';
  if (fraction > 0 && fraction < 0.01) return '<1%';
  return fraction > 0.99 && fraction < 1 ? '>99%' : `${Math.round(100 * fraction)}%`;
}

/** Truncates `text` to `maxLength` code points, the last of which is then an ellipsis. */
export function truncateEnd(text: string, maxLength: number): string {
  const characters = Array.from(text);
  return characters.length > maxLength ? `${characters.slice(0, maxLength - 1).join('')}…` : text;
}

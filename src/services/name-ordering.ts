const DECIMAL_NUMBER = /^-?\d+(\.\d+)?$/;

export function compareCodePoints(a: string, b: string): number {
  let index = 0;
  while (index < a.length && a.charCodeAt(index) === b.charCodeAt(index)) index++;
  return (a.codePointAt(index) ?? -1) - (b.codePointAt(index) ?? -1);
}

/** The primary sort key of a name: its value if it is a decimal number, and otherwise `Infinity`. */
export function getNumericValue(name: string): number {
  return DECIMAL_NUMBER.test(name) ? Number(name) : Infinity;
}

/** Orders numbers by value, then other names by code point. */
export function compareNames(a: string, b: string): number {
  return getNumericValue(a) - getNumericValue(b) || compareCodePoints(a, b);
}

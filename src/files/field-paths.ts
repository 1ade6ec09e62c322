// Paths to the nested fields of a record, such as `data.text`, `answers.0.value` or `labels.*.name`.
import { isObject } from './table.ts';

/** Stands for every item of a list. */
const WILDCARD = '*';
const COMMON_FIELDS = ['name', 'label', 'content', 'text', 'value', 'title'];

/** Returns the part of `path` before its first wildcard, or `undefined` if it has none. */
export function getListPath(path: string): string | undefined {
  return /^(.+?)\.\*(\.|$)/.exec(path)?.[1];
}

/** Returns the value at `path` and deletes it from its object, so that it is not also stored as metadata. */
export function extractField(parent: unknown, [key, ...path]: string[]): unknown {
  if (key === WILDCARD && Array.isArray(parent)) {
    const values = parent.map((item) => (path.length === 0 ? item : extractField(item, path)));
    if (values.length > 0 && values.every((value) => value === undefined)) return undefined;
    if (path.length === 0 || parent.every(isEmpty)) parent.length = 0;
    return values.flat().filter((value) => value != null);
  }
  if (typeof parent !== 'object' || parent === null || !Object.hasOwn(parent, key)) return undefined;
  const child: unknown = Reflect.get(parent, key);
  if (child === null && path[0] === WILDCARD) return null;
  const value = path.length === 0 ? child : extractField(child, path);
  if ((path.length === 0 || (value !== undefined && isEmpty(child))) && isObject(parent)) delete parent[key];
  return value;
}

/** Returns the path from the field `name` to a string inside its `value`, or `undefined` if there is none. */
export function suggestPath(name: string, value: unknown): string | undefined {
  if (typeof value === 'string') return name;
  if (Array.isArray(value)) return suggestPath(`${name}.${WILDCARD}`, value[0]);
  if (!isObject(value)) return undefined;
  const fields = new Set([...COMMON_FIELDS, ...Object.keys(value)]);
  return fields
    .values()
    .map((field) => suggestPath(`${name}.${field}`, value[field]))
    .find((path) => path !== undefined);
}

function isEmpty(value: unknown): boolean {
  return typeof value === 'object' && value !== null && Object.keys(value).length === 0;
}

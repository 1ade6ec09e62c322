/** Caches results by the identity of the argument, in a WeakMap, so that the argument stays structured-cloneable. */
export function memoize<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const results = new WeakMap<Key, Value>();
  return (key) => results.getOrInsertComputed(key, compute);
}

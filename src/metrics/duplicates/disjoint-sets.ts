/** A union-find structure over the integers from 0 to `size`, with path halving. */
export class DisjointSets {
  readonly #parents: Int32Array;

  constructor(size: number) {
    this.#parents = new Int32Array(size);
    for (let item = 0; item < size; item++) this.#parents[item] = item;
  }

  /** Returns the smallest item of the set that contains `item`. */
  findRoot(item: number): number {
    const parents = this.#parents;
    for (; parents[item] !== item; item = parents[item]) parents[item] = parents[parents[item]];
    return item;
  }

  /** Returns the root of the merged set. */
  mergeSets(first: number, second: number): number {
    const [firstRoot, secondRoot] = [this.findRoot(first), this.findRoot(second)];
    return (this.#parents[Math.max(firstRoot, secondRoot)] = Math.min(firstRoot, secondRoot));
  }
}

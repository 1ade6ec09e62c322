import { randomLcg } from 'd3-random';

/** A seeded pseudorandom generator. Ranges include both bounds. */
export class Random {
  #next: () => number;

  constructor(seed: number) {
    this.#next = randomLcg(Math.imul(seed, 0x9e3779b1) >>> 0);
  }

  drawBoolean = (probability: number) => this.#next() < probability;

  drawInteger = (min: number, max: number) => min + Math.floor(this.#next() * (max - min + 1));

  pick = <Item>(items: readonly Item[]) => items[this.drawInteger(0, items.length - 1)];

  drawList = <Item>(minLength: number, maxLength: number, createItem: (index: number) => Item) =>
    Array.from({ length: this.drawInteger(minLength, maxLength) }, (_, index) => createItem(index));

  /** Samples without replacement, in random order. The result is shorter than `minLength` if `items` is. */
  sample = <Item>(items: readonly Item[], minLength: number, maxLength = minLength) => {
    const remaining = [...items];
    return this.drawList(minLength, maxLength, () =>
      remaining.splice(this.drawInteger(0, remaining.length - 1), 1),
    ).flat() as Item[];
  };

  /** Returns `createValue()` with `probability`. Otherwise returns undefined or, less often, null. */
  drawOptional = <Value>(probability: number, createValue: () => Value) => {
    if (this.drawBoolean(probability)) return createValue();
    return this.drawBoolean(0.15) ? null : undefined;
  };
}

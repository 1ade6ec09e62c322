/** The meaning of each code of a grouping. A code never changes its meaning, and code 0 means no group. */
export interface Codebook {
  /** The name of a label or cluster, by code. Empty for a set of labels. */
  readonly names: string[];
  /** The number of documents with each code. */
  readonly sizes: number[];
  /** Maps each code that stands for several labels to the codes of those labels. */
  readonly sets: Map<number, readonly number[]>;
  readonly titles: Map<number, string>;
}

export function createEmptyCodebook(): Codebook {
  return { names: [''], sizes: [0], sets: new Map(), titles: new Map() };
}

/** Returns the number of documents with each label, alone or in a set, by code. The entry of a set is 0. */
export function getLabelSizes({ sets }: Codebook, codeSizes: ArrayLike<number>): Float64Array {
  const sizes = Float64Array.from(codeSizes);
  for (const [code, labels] of sets) {
    for (const label of labels) sizes[label] += codeSizes[code];
    sizes[code] = 0;
  }
  return sizes;
}

export function getTitlesByName({ names, titles }: Codebook): Map<string, string> {
  return new Map(titles.entries().map(([code, title]) => [names[code], title]));
}

/** Returns `labels`, and the codes of the sets that contain any of them. */
export function getCodesContainingLabels({ sets }: Codebook, labels: readonly number[]): number[] {
  const requested = new Set(labels);
  const setCodes = sets.keys().filter((code) => sets.get(code)!.some((label) => requested.has(label)));
  return [...requested, ...setCodes];
}

/** Includes the group order that is derived from the codebook. */
export function getCodebookByteSize({ names, sets, titles }: Codebook): number {
  const nameBytes = names.reduce((bytes, name) => bytes + 80 + 2 * name.length, 0);
  const setBytes = sets.values().reduce((bytes, labels) => bytes + 100 + 8 * labels.length, 0);
  return nameBytes + setBytes + titles.values().reduce((bytes, title) => bytes + 80 + 2 * title.length, 0);
}

// Seeded data: the same on every run and machine.
import { randomLcg, randomLogNormal } from 'd3-random';

export interface Document {
  id: string;
  text: string;
  labels: Record<string, string | string[] | null>;
  metadata?: object;
}

export interface Shape {
  documentCount: number;
  labelCount: number;
  meanWords: number;
}

/** Near 20 Newsgroups in documents, vocabulary and postings. */
export const POSTS: Shape = { documentCount: 18_846, labelCount: 20, meanWords: 220 };
export const HEADLINES: Shape = { documentCount: 1_000_000, labelCount: 20, meanWords: 12 };

const VOCABULARY_SIZE = 200_000;
/** The fraction of a document's words that come from its label's own distribution. */
const TOPICAL_FRACTION = 0.15;
const SYLLABLES = Array.from('bdfghjklmnprstvz').flatMap((consonant) =>
  Array.from('aeiou', (vowel) => consonant + vowel),
);

export function scaleShape(shape: Shape, scale: number): Shape {
  return { ...shape, documentCount: Math.ceil(shape.documentCount * scale) };
}

/** Numbers in [0, 1). The seed is scrambled, since the generator's streams from small seeds are related. */
export function createRandom(seed: number): () => number {
  return randomLcg(Math.abs(Math.sin(seed + 1) * 1e4) % 1);
}

export function pickRandom<Item>(items: ArrayLike<Item>, random: () => number): Item {
  return items[Math.floor(random() * items.length)];
}

/** Log-normal lengths, and words by Zipf's law: the chance of a word is in proportion to 1 / its rank. */
export function* generateZipfianDocuments({ documentCount, labelCount, meanWords }: Shape): Generator<Document> {
  const random = createRandom(-100);
  const length = randomLogNormal.source(random)(Math.log(meanWords) - 0.32, 0.8);
  for (let i = 0; i < documentCount; i++) {
    const label = Math.floor(random() * labelCount);
    const words = Array.from({ length: meanWords && Math.ceil(length()) }, () => {
      const rank = Math.floor(VOCABULARY_SIZE ** random());
      return generateWord(random() < TOPICAL_FRACTION ? rank + 500 + 37 * label : rank);
    });
    yield { id: `d${i}`, text: words.join(' '), labels: { topic: `topic-${label}` } };
  }
}

/** A run: the labels, with between 10% and 90% of the documents, depending on the seed, moved to a random cluster. */
export function createNoisyCopy(labels: Int32Array, clusterCount: number, seed: number): Int32Array {
  const random = createRandom(seed);
  const noise = 0.1 + 0.8 * random();
  return renumberGroups(labels.map((label) => (random() < noise ? random() * clusterCount : label % clusterCount)));
}

/** The same partition with groups 0, 1, … in order of appearance, so that no number stands for an empty group. */
export function renumberGroups(groups: Iterable<unknown>): Int32Array {
  const codes = new Map<unknown, number>();
  return Int32Array.from(groups, (group) => codes.getOrInsert(group, codes.size));
}

function generateWord(rank: number): string {
  const syllable = SYLLABLES[rank % SYLLABLES.length];
  return rank < SYLLABLES.length ? syllable : syllable + generateWord(Math.floor(rank / SYLLABLES.length));
}

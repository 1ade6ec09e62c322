import { readDocuments } from '../support/corpus.ts';
import {
  type Document,
  HEADLINES,
  POSTS,
  scaleShape,
  type Shape,
  generateZipfianDocuments,
} from '../support/synthetic.ts';

export interface CorpusSpec {
  documents: Iterable<Document>;
  runCount?: number;
  maxNgram?: number;
}

export const SHAPES: Record<string, (scale: number) => CorpusSpec> = {
  'many-labels': (scale) => createSyntheticSpec({ ...HEADLINES, documentCount: 100_000, labelCount: 5000 }, scale),
  'long-documents': (scale) => createSyntheticSpec({ ...POSTS, documentCount: 500, meanWords: 20_000 }, scale),
  'many-runs': (scale) => ({ ...createSyntheticSpec({ ...HEADLINES, documentCount: 20_000 }, scale), runCount: 500 }),
  bigrams: (scale) => ({ ...createSyntheticSpec(POSTS, scale), maxNgram: 2 }),
};

const BIGRAMS_OF = 'bigrams:';

/** `argument` is a shape, a number of short documents, a file, or bigrams:FILE. */
export function resolveCorpusSpec(argument: string, scale: number): CorpusSpec {
  if (Object.hasOwn(SHAPES, argument)) return SHAPES[argument](scale);
  if (/^\d+$/.test(argument)) return createSyntheticSpec({ ...HEADLINES, documentCount: Number(argument) }, 1);
  if (argument.startsWith(BIGRAMS_OF))
    return { documents: readDocuments(argument.slice(BIGRAMS_OF.length)), maxNgram: 2 };
  return { documents: readDocuments(argument) };
}

function createSyntheticSpec(shape: Shape, scale: number): CorpusSpec {
  return { documents: generateZipfianDocuments(scaleShape(shape, scale)) };
}

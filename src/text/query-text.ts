import type { Phrase } from './phrase-set.ts';

/** In code units. A text of this length is analyzed as one chunk. */
export const MAX_QUERY_LENGTH = 4096;
/** Matching takes up to this many steps for each word of a document. */
export const MAX_PHRASE_WORDS = 64;

/** The analysis of a text that a person typed. */
export interface QueryText {
  readonly words: Phrase;
  /** What precedes the first word or follows the last, apart from white space. If there is no word, the entire text. */
  readonly droppedText: string;
}

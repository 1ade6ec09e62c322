import { StringTable } from '../collections/string-table.ts';
import type { Steps } from '../common/steps.ts';
import type { TextRange } from './range-list.ts';
import type { Chunk, WordReader } from './word-reader.ts';

/** Consecutive analyzed words. A single word is a phrase too. */
export type Phrase = readonly string[];

/** Receives a match, and returns true to end the search. `getRange` is valid only during the call. */
export type MatchVisitor = (phraseIndex: number, getRange: () => TextRange) => boolean | void;

interface TrieNode {
  /** By word id. */
  readonly children: Map<number, TrieNode>;
  readonly phraseIndexes: number[];
}

/** A prefix of a phrase that ends at the current word, and the origin of its first token. */
interface PartialMatch {
  node: TrieNode;
  readonly chunk: Chunk;
  readonly tokenStart: number;
}

function createNode(): TrieNode {
  return { children: new Map(), phraseIndexes: [] };
}

/** Finds any number of phrases in one pass over a text's words. */
export class PhraseSet {
  readonly #words: StringTable = new StringTable();
  readonly #root: TrieNode = createNode();

  constructor(phrases: readonly Phrase[]) {
    for (const [index, phrase] of phrases.entries()) {
      let node = this.#root;
      for (const word of phrase) node = node.children.getOrInsertComputed(this.#words.add(word), createNode);
      node.phraseIndexes.push(index);
    }
  }

  /** Visits every match, overlapping ones included, by end and then by start. `reader` must not form n-grams. */
  *findInSteps(reader: WordReader, visit: MatchVisitor): Steps<void> {
    const matches: PartialMatch[] = [];
    while (!reader.isDone) {
      if (this.#scanChunk(reader, matches, visit)) return;
      if (!reader.isDone) yield;
    }
  }

  /** Returns whether `visit` ended the search. */
  #scanChunk(reader: WordReader, matches: PartialMatch[], visit: MatchVisitor): boolean {
    const { units, ranges, tokenRanges } = reader.readChunk();
    const { bounds, count } = ranges;
    const { chunk } = reader;
    for (let index = 0; index < count; index++) {
      const wordId = this.#words.findUnits(units, bounds[2 * index], bounds[2 * index + 1]);
      if (wordId < 0) {
        if (matches.length > 0) matches.length = 0;
        continue;
      }
      matches.push({ node: this.#root, chunk, tokenStart: tokenRanges.bounds[2 * index] });
      const tokenEnd = tokenRanges.bounds[2 * index + 1];
      if (extendMatches(matches, wordId, chunk, tokenEnd, visit)) return true;
    }
    return false;
  }
}

/** Keeps the `matches` that `wordId` continues, and visits the complete ones. Returns whether `visit` ended the search. */
function extendMatches(
  matches: PartialMatch[],
  wordId: number,
  chunk: Chunk,
  tokenEnd: number,
  visit: MatchVisitor,
): boolean {
  let keptCount = 0;
  for (const match of matches) {
    const node = match.node.children.get(wordId);
    if (!node) continue;
    match.node = node;
    matches[keptCount++] = match;
    for (const phraseIndex of node.phraseIndexes) {
      const getRange = (): TextRange => ({
        start: match.chunk.getSourceRange(match.tokenStart).start,
        end: chunk.getSourceRange(tokenEnd - 1).end,
      });
      if (visit(phraseIndex, getRange) === true) return true;
    }
  }
  matches.length = keptCount;
  return false;
}

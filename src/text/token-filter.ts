import { LRUCache } from 'lru-cache';
import { CodeUnits, ensureCapacity } from '../collections/code-units.ts';
import { StringTable } from '../collections/string-table.ts';
import { RangeList } from './range-list.ts';
import { stemWord } from './stemmer.ts';
import type { TokenBuffer } from './tokenizer.ts';

const SPACE = Uint16Array.of(0x20);
const STOP_WORD = -1;
const MAX_MEMO_BYTES = 32 * 2 ** 20;

/** The results of one filter for the tokens that it has processed. */
class StemMemo {
  readonly tokens: StringTable = new StringTable();
  readonly stems: StringTable = new StringTable();
  /** By id in `tokens`: the id in `stems`, or `STOP_WORD`. */
  stemIds: Int32Array = new Int32Array(0);

  get byteSize(): number {
    return this.tokens.byteSize + this.stems.byteSize + this.stemIds.byteLength;
  }
}

/** Only the most recently used filters have a memo, so that memory does not grow with the number of analyzers. */
const memoCache = new LRUCache<TokenFilter, StemMemo>({ max: 4 });

/** The words that remain of a chunk's tokens. Each n-gram of them is a contiguous range of `units`. */
export interface WordBuffer extends TokenBuffer {
  /** For each word, the range of its token in the normalized chunk. */
  readonly tokenRanges: RangeList;
}

/** All filters share this buffer, whose size is bounded by the chunk length. */
const output: WordBuffer = { units: new CodeUnits(), ranges: new RangeList(), tokenRanges: new RangeList() };

/** Records the word at `[start, end)` of the output, appends a space, and returns the offset of the next word. */
function endWord(start: number, end: number, tokenStart: number, tokenEnd: number): number {
  output.ranges.push(start, end);
  output.tokenRanges.push(tokenStart, tokenEnd);
  return output.units.copy(SPACE, 0, 1, end);
}

/** Drops stop words, stems the other tokens, and joins them with spaces. */
export class TokenFilter {
  readonly #stopWords: ReadonlySet<string>;
  readonly #stemmer: string | null;

  constructor(stopWords: ReadonlySet<string>, stemmer: string | null) {
    this.#stopWords = stopWords;
    this.#stemmer = stemmer;
  }

  /**
   * Returns `leadingWords`, unchanged and with empty token ranges, followed by the words of `tokens`. The next call of
   * any filter overwrites the result.
   */
  filterTokens({ units, ranges: { bounds, count } }: TokenBuffer, leadingWords: readonly string[]): WordBuffer {
    output.ranges.count = output.tokenRanges.count = 0;
    let offset = 0;
    if (leadingWords.length > 0) output.units.write(leadingWords.join(' '));
    for (const word of leadingWords) offset = endWord(offset, offset + word.length, 0, 0);

    const memo = this.#stopWords.size > 0 || this.#stemmer !== null ? this.#getMemo() : undefined;
    for (let index = 0; index < count; index++) {
      const start = bounds[2 * index];
      const end = bounds[2 * index + 1];
      if (memo) {
        const stemId = this.#getStemId(memo, units, start, end);
        if (stemId !== STOP_WORD) offset = endWord(offset, memo.stems.copyTo(stemId, output.units, offset), start, end);
      } else {
        offset = endWord(offset, output.units.copy(units.array, start, end, offset), start, end);
      }
    }
    return output;
  }

  #getMemo(): StemMemo {
    let memo = memoCache.get(this);
    if (!memo || memo.byteSize > MAX_MEMO_BYTES) memoCache.set(this, (memo = new StemMemo()));
    return memo;
  }

  #getStemId(memo: StemMemo, units: CodeUnits, start: number, end: number): number {
    const nextId = memo.tokens.size;
    const id = memo.tokens.addUnits(units, start, end);
    if (id === nextId) {
      const token = units.read(start, end);
      memo.stemIds = ensureCapacity(memo.stemIds, id + 1);
      memo.stemIds[id] = this.#stopWords.has(token) ? STOP_WORD : memo.stems.add(stemWord(token, this.#stemmer));
    }
    return memo.stemIds[id];
  }
}

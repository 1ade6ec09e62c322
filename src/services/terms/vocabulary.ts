import { StringTable } from '../../collections/string-table.ts';
import { readVocabulary } from '../../store/term-index.ts';
import { CACHE_KEYS, type Vocabulary } from '../runtime/cache-keys.ts';
import type { CorpusReader } from '../runtime/corpus-reader.ts';
import { createRequestMemo, type CorpusView } from '../runtime/corpus-view.ts';
import { shouldYield, yieldToEventLoop } from '../runtime/scheduler.ts';

export type { Vocabulary };

/** The tables that have an open `VocabularyAppender`. */
const lockedTables = new WeakSet<StringTable>();
const memoizeVocabulary = createRequestMemo<Promise<Vocabulary>>();

export function getVocabulary(view: CorpusView): Promise<Vocabulary> {
  const { vocabularySize: size, indexRevision } = view.corpus;
  return memoizeVocabulary(view, 'vocabulary', () =>
    view.getOrCompute(CACHE_KEYS.vocabulary(indexRevision), size, async (shared, previous) => {
      if (previous && previous.value.size > size) return { terms: previous.value.terms, size };
      using appender = await openVocabularyAppender(shared, previous?.value);
      return appender.commit();
    }),
  );
}

/** Returns the id of the term with exactly this spelling, or −1. */
export function findTerm({ terms, size }: Vocabulary, text: string): number {
  const id = terms.find(text);
  return id < size ? id : -1;
}

export function cacheVocabulary(reader: CorpusReader, vocabulary: Vocabulary): void {
  reader.setCacheEntry(CACHE_KEYS.vocabulary(reader.corpus.indexRevision), vocabulary.size, vocabulary);
}

/** Exclusive access for appending to a table of terms. Disposal removes the terms that were not committed. */
export class VocabularyAppender implements Disposable {
  readonly terms: StringTable;
  #committedSize: number;

  constructor(terms: StringTable = new StringTable()) {
    this.terms = terms;
    this.#committedSize = terms.size;
    lockedTables.add(terms);
  }

  commit(): Vocabulary {
    this.#committedSize = this.terms.size;
    return { terms: this.terms, size: this.#committedSize };
  }

  [Symbol.dispose](): void {
    this.terms.truncate(this.#committedSize);
    lockedTables.delete(this.terms);
  }
}

/** Returns an appender with all terms of the reader's revision. It extends `base` unless another appender has done so. */
export async function openVocabularyAppender(
  reader: CorpusReader,
  base: Vocabulary | undefined,
): Promise<VocabularyAppender> {
  const canExtendBase = base && !lockedTables.has(base.terms) && base.terms.size === base.size;
  using cleanup = new DisposableStack();
  const appender = cleanup.use(new VocabularyAppender(canExtendBase ? base.terms : undefined));
  for await (const terms of readVocabulary(reader.store, appender.terms.size)) {
    for (const term of terms) appender.terms.add(term);
    if (shouldYield()) await yieldToEventLoop(reader.signal);
  }
  cleanup.move();
  return appender;
}

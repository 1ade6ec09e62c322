import { StringTable } from '../../collections/string-table.ts';
import { readVocabulary } from '../../store/term-index.ts';
import type { CorpusReader } from '../runtime/corpus-reader.ts';
import { memoizePerRequest } from '../runtime/corpus-view.ts';
import { defineDerivedValue, DOCUMENT_INPUTS } from '../runtime/derived-value.ts';
import { shouldYield, yieldToEventLoop } from '../runtime/scheduler.ts';

/** The revisions of a corpus share one append-only table of terms. Each reads its first `size` entries. */
export interface Vocabulary {
  readonly terms: StringTable;
  readonly size: number;
}

/** The tables that have an open `VocabularyAppender`. */
const lockedTables = new WeakSet<StringTable>();

export const vocabularies = defineDerivedValue<void, Vocabulary>({
  name: 'vocabulary',
  getKey: (_, { corpus }) => corpus.indexRevision,
  getInputs: () => DOCUMENT_INPUTS,
  getByteSize: ({ terms }) => terms.byteSize,
  compute: async (shared, _, previous) => {
    const size = shared.corpus.vocabularySize;
    if (previous && previous.value.size >= size) return { terms: previous.value.terms, size };
    using appender = await openVocabularyAppender(shared, previous?.value);
    return appender.commit();
  },
});

export const getVocabulary = memoizePerRequest((view) => vocabularies.get(view));

/** Returns the id of the term with exactly this spelling, or −1. */
export function findTerm({ terms, size }: Vocabulary, text: string): number {
  const id = terms.find(text);
  return id < size ? id : -1;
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

// The public id of a revision. It starts with a letter, so that a spreadsheet keeps it as text.
import { createBadInputError, quoteText, UserError } from '../../common/errors.ts';
import type { CorpusRecord } from '../../store/catalog.ts';
import { findRevisionId } from '../../store/history.ts';
import type { CorpusReader } from '../runtime/corpus-reader.ts';

const REVISION_ID = /^r(\d{1,9})-([\da-f]{8})-[\da-f]{12}$/;
const DELETE_COLUMN_ADVICE = 'Delete the column "corpuscope revision" to apply every cell as it is.';

/** The first 8 and the last 12 digits of a version 4 UUID are random. */
export function formatRevisionId({
  uid,
  revision,
  revisionId,
}: Pick<CorpusRecord, 'uid' | 'revision' | 'revisionId'>): string {
  return `r${revision}-${uid.slice(0, 8)}-${revisionId.slice(-12)}`;
}

/**
 * Returns the number of the revision `id`, or undefined if it is of another corpus. Throws NOT_FOUND if the history
 * does not have it: it is too old, or a restore of the database has given its number to another revision.
 */
export async function resolveRevisionId({ corpus, store }: CorpusReader, id: string): Promise<number | undefined> {
  const [, digits, corpusPrefix] = REVISION_ID.exec(id) ?? [];
  if (!digits) {
    throw createBadInputError(
      `Expected a revision id such as ${formatRevisionId(corpus)}, but got ${quoteText(id)}. ${DELETE_COLUMN_ADVICE}`,
    );
  }
  if (!corpus.uid.startsWith(corpusPrefix)) return undefined;
  const revision = Number(digits);
  const revisionId = await findRevisionId(store, revision);
  if (revisionId && formatRevisionId({ ...corpus, revision, revisionId }) === id) return revision;
  throw new UserError(
    'NOT_FOUND',
    `The revision ${id} of ${quoteText(corpus.name!)} is no longer kept, so edited cells cannot be told from others. ${DELETE_COLUMN_ADVICE}`,
  );
}

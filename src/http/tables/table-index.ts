// Compares a data frame's unnamed index with the keys of a corpus, before its rows are matched by position.
import type { IncomingMessage } from 'node:http';
import { z } from 'zod';
import { findIndexMismatch } from '../../files/identity.ts';
import { findPositions } from '../../services/documents/keys.ts';
import type { RequestContext } from '../../services/runtime/request-context.ts';
import { readJsonLines } from '../body.ts';
import { parseLine } from '../ndjson-schemas.ts';
import { toStoredCorpus } from './stored-corpus.ts';

interface IndexComparison {
  documentCount: number;
  /** The values are exactly the keys, in corpus order. */
  isKeyList: boolean;
  /** The values are all keys, in any order. */
  hasOnlyKeys?: boolean;
  /** The first document whose key is the value of another row. Only if there is one value for each document. */
  mismatch?: { rowIndex: number; key: string };
}

const lineSchema = z.strictObject({ values: z.array(z.string()) });

/** Each line of the body has some of the index's `values`. It stores nothing. */
export async function compareIndex(
  context: RequestContext,
  name: string,
  request: IncomingMessage,
): Promise<IndexComparison> {
  await using batches = readJsonLines(request, context.limits);
  const view = await context.requireCorpus(name);
  const { documentCount } = view.corpus;
  const values: string[] = [];
  for await (const lines of batches) {
    for (const line of lines) for (const value of parseLine(lineSchema, line).values) values.push(value);
    if (values.length > documentCount) break;
  }
  if (values.length !== documentCount) return { documentCount, isKeyList: false };
  const positions = await findPositions(view, values);
  const isKeyList = positions.every((position, row) => position > (row === 0 ? -1 : positions[row - 1]));
  const mayMismatch = !isKeyList && positions.some((position) => position >= 0);
  const mismatch = mayMismatch ? await findIndexMismatch(values, toStoredCorpus(name, view)) : undefined;
  return { documentCount, isKeyList, hasOnlyKeys: !positions.includes(-1), mismatch };
}

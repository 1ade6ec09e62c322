// What the commands that list documents share.
import { collectPages, requireResult } from '../common/graphql-operation.ts';
import type { Client } from './client.ts';
import {
  type DocumentTextFragment,
  PredictionsDocument,
  type PredictionsQuery,
  type PredictionsQueryVariables,
} from './generated/operations.ts';
import { type Format, toTextCell } from './output.ts';

type Grouping = NonNullable<NonNullable<PredictionsQuery['corpus']>['grouping']>;
type Prediction = NonNullable<Grouping['predictions']>['nodes'][number];

export const DOCUMENT_PAGE_SIZE = 5000;

/** A table needs only a snippet of each document (`isSnippet`); other formats have the complete text. */
export function toDocumentTextCell(format: Format, { text, snippet }: DocumentTextFragment): string {
  return toTextCell(format, text ?? snippet!);
}

/** Returns the first `maxCount` predictions, highest margin first. */
export function listPredictions(
  client: Client,
  variables: PredictionsQueryVariables,
  maxCount: number,
): Promise<Prediction[]> {
  return collectPages(maxCount, DOCUMENT_PAGE_SIZE, async (paging) => {
    const data = await client.graphql(PredictionsDocument, { ...variables, ...paging });
    return requireResult(data.corpus?.grouping?.predictions);
  });
}

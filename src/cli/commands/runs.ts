import { collectPages, requireResult } from '../../common/graphql-operation.ts';
import { countClusters } from '../../common/run-format.ts';
import type { Client } from '../client.ts';
import { requireCorpus } from '../corpus.ts';
import { RunsDocument } from '../generated/operations.ts';
import { createParamsColumn, type Format, printColumns, toMarkedNameCell } from '../output.ts';

export async function listRuns(client: Client, corpus: string, { format }: { format: Format }): Promise<void> {
  await requireCorpus(client, corpus);
  const runs = await collectPages(Infinity, 1000, async (paging) => {
    return requireResult((await client.graphql(RunsDocument, { corpus, ...paging })).corpus).runs;
  });
  await printColumns(format, runs, {
    run: ({ name, isEdited }) => toMarkedNameCell(format, name, { isEdited }),
    clusters: countClusters,
    documents: ({ documentCount }) => documentCount,
    noise: ({ noiseCount }) => noiseCount,
    unassigned: ({ unassignedCount }) => unassignedCount,
    createdAt: ({ createdAt }) => (format === 'table' ? createdAt.slice(0, 'YYYY-MM-DD'.length) : createdAt),
    algorithm: ({ algorithm }) => algorithm,
    params: createParamsColumn(format, runs),
    tags: ({ tags }) => tags,
    metrics: ({ metrics }) => metrics as object | null,
    ...(format !== 'table' && { isEdited: ({ isEdited }) => isEdited }),
  });
}

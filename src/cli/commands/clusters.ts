import { quoteText } from '../../common/errors.ts';
import { fetchGroupDescriptions } from '../../common/shared-queries.ts';
import type { Client } from '../client.ts';
import { requireCorpus, resolveGrouping } from '../corpus.ts';
import {
  printExcludedCount,
  resolveWhere,
  type SelectionOptions,
  type TermFilterOptions,
  toTermFilter,
} from '../filters.ts';
import type { GroupDescriptionFragment } from '../generated/operations.ts';
import { type Format, printColumns, toGroupCell, toTextCell, toWordListCell } from '../output.ts';
import { createRevisionColumn } from '../sheet-revision.ts';
import { printToStderr } from '../terminal.ts';

interface ClustersOptions extends SelectionOptions, TermFilterOptions {
  run?: string;
  by?: string;
  sort: 'size' | 'name' | 'gain';
  terms: number;
  format: Format;
}

export async function printClusters(client: Client, corpusName: string, options: ClustersOptions): Promise<void> {
  const { sort, format } = options;
  const isTable = format === 'table';
  const corpus = await requireCorpus(client, corpusName);
  const run = resolveGrouping(corpus, options.run ?? options.by, '--run or --by').name;
  const where = await resolveWhere(client, corpus, options);
  const clusters = await fetchGroupDescriptions(client, {
    corpus: corpusName,
    grouping: run,
    where,
    groupOrder: sort === 'name' ? 'NAME' : 'SIZE',
    keywordCount: options.terms,
    termCount: isTable ? 0 : options.terms,
    termFilter: toTermFilter(options),
    hasScores: true,
    passageCount: 1,
  });
  if (sort === 'gain') {
    clusters.sort((a, b) => (a.likelihoodGain ?? -Number.MAX_VALUE) - (b.likelihoodGain ?? -Number.MAX_VALUE));
  }

  await printExcludedCount(client, corpus, run, where);
  const noise = clusters.find(({ isNoise }) => isNoise);
  if (noise) printToStderr(`Cluster ${quoteText(noise.name)} is noise.`);
  const keywordsColumn = {
    keywords: ({ keywords = [] }: GroupDescriptionFragment) => toWordListCell(format, keywords),
  };
  await printColumns(format, clusters, {
    cluster: ({ name }) => toGroupCell(format, name),
    ...((!isTable || clusters.some(({ title }) => title !== null)) && { title: ({ title }) => title }),
    size: ({ size }) => size,
    ...(isTable
      ? keywordsColumn
      : { terms: ({ terms }) => toWordListCell(format, terms?.nodes.map(({ term }) => term.text) ?? []) }),
    likelihoodGain: ({ likelihoodGain }) => likelihoodGain ?? null,
    nearestCluster: ({ nearestGroups }) => nearestGroups?.at(0)?.group.name ?? null,
    similarity: ({ nearestGroups }) => nearestGroups?.at(0)?.similarity ?? null,
    passage: ({ representativeDocuments: documents }) =>
      documents?.length ? toTextCell(format, documents[0].snippet) : null,
    ...keywordsColumn,
    ...(await createRevisionColumn(format, { client, corpus, groupings: [run] })),
  });
}

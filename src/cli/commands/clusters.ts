import { quoteText } from '../../common/errors.ts';
import { collectPages } from '../../common/graphql-operation.ts';
import type { Client } from '../client.ts';
import { requireCorpus, requireGrouping, requireResult } from '../corpus.ts';
import { printExcludedCount, type TermFilterOptions, toTermFilter } from '../filters.ts';
import { ClustersDocument } from '../generated/operations.ts';
import { type Format, printColumns, toGroupCell, toTextCell } from '../output.ts';
import { printToStderr } from '../terminal.ts';

interface ClustersOptions extends TermFilterOptions {
  run: string;
  sort: 'size' | 'name' | 'gain';
  terms: number;
  format: Format;
}

/** Bounds the estimated cost of one request, which grows with the number of clusters times `--terms`. */
const MAX_TERMS_PER_PAGE = 100_000;
const MAX_PAGE_SIZE = 5000;

export async function printClusters(client: Client, corpusName: string, options: ClustersOptions): Promise<void> {
  const { run, sort, format } = options;
  const corpus = await requireCorpus(client, corpusName);
  requireGrouping(corpus, run);
  const variables = {
    corpus: corpusName,
    run,
    orderBy: sort === 'name' ? 'NAME' : 'SIZE',
    terms: options.terms,
    filter: toTermFilter(options),
  } as const;
  const pageSize = Math.min(MAX_PAGE_SIZE, Math.ceil(MAX_TERMS_PER_PAGE / options.terms));
  const clusters = await collectPages(Infinity, pageSize, async (paging) => {
    const data = await client.graphql(ClustersDocument, { ...variables, ...paging });
    return requireResult(data.corpus?.grouping).groups;
  });
  if (sort === 'gain') {
    clusters.sort((a, b) => (a.likelihoodGain ?? -Number.MAX_VALUE) - (b.likelihoodGain ?? -Number.MAX_VALUE));
  }

  await printExcludedCount(client, corpus, run, undefined);
  const noise = clusters.find(({ isNoise }) => isNoise);
  if (noise) printToStderr(`Cluster ${quoteText(noise.name)} is noise.`);
  await printColumns(format, clusters, {
    cluster: ({ name }) => toGroupCell(format, name),
    title: ({ title }) => title,
    size: ({ size }) => size,
    terms: ({ terms }) => {
      const texts = terms?.nodes.map(({ term }) => term.text) ?? [];
      return format === 'json' ? texts : texts.join(', ');
    },
    likelihoodGain: ({ likelihoodGain }) => likelihoodGain,
    nearestCluster: ({ nearestGroups }) => nearestGroups.at(0)?.group.name ?? null,
    similarity: ({ nearestGroups }) => nearestGroups.at(0)?.similarity ?? null,
    passage: ({ representativeDocuments: [document] }) => (document ? toTextCell(format, document.snippet) : null),
  });
}

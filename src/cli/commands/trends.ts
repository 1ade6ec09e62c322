import { requireResult } from '../../common/graphql-operation.ts';
import { fetchGroupDescriptions } from '../../common/shared-queries.ts';
import { formatCount, formatInteger } from '../../common/text-format.ts';
import type { Client } from '../client.ts';
import { requireCorpus, resolveGrouping } from '../corpus.ts';
import { printExcludedCount, resolveWhere, type SelectionOptions } from '../filters.ts';
import { ShiftsDocument } from '../generated/operations.ts';
import type { WhereOption } from '../options.ts';
import { type Format, printColumns, toGroupCell, toWordListCell } from '../output.ts';
import { printToStderr } from '../terminal.ts';

interface TrendsOptions extends SelectionOptions {
  by?: string;
  baseline?: WhereOption;
  format: Format;
}

const MAX_SIGNIFICANT_Q_VALUE = 0.05;
const KEYWORD_COUNT = 4;

export async function printTrends(client: Client, corpusName: string, options: TrendsOptions): Promise<void> {
  const { format } = options;
  const corpus = await requireCorpus(client, corpusName);
  const { name: grouping, kind, groupCount } = resolveGrouping(corpus, options.by, '--by');
  const where = (await resolveWhere(client, corpus, options))!;
  const baseline = await resolveWhere(client, corpus, { ...options, where: options.baseline }, '--baseline');
  const variables = { corpus: corpusName, grouping };
  const data = await client.graphql(ShiftsDocument, { ...variables, where, baseline, first: groupCount });
  const shifts = requireResult(data.corpus?.grouping?.shifts);
  // A label describes itself, but a cluster's name is a number.
  const isRun = kind === 'ClusteringRun';
  const clusters = isRun ? await fetchGroupDescriptions(client, { ...variables, keywordCount: KEYWORD_COUNT }) : [];
  const keywordsByName = new Map(clusters.map(({ name, keywords }) => [name, keywords]));

  await printExcludedCount(client, corpus, grouping, where);
  const [count, baselineCount] = (['count', 'baselineCount'] as const).map((field) =>
    shifts.reduce((sum, shift) => sum + shift[field], 0),
  );
  // A document with several labels is in several rows.
  if (!corpus.labelSchemes.some(({ name, isMultiLabel }) => name === grouping && isMultiLabel))
    printToStderr(`Comparing ${formatCount(count, 'document')} with a baseline of ${formatInteger(baselineCount)}`);
  await printColumns(format, shifts, {
    group: ({ group }) => toGroupCell(format, group.name),
    ...((format !== 'table' || shifts.some(({ group }) => group.title !== null)) && {
      title: ({ group }) => group.title,
    }),
    trend: ({ qValue, share, baselineShare }) =>
      qValue > MAX_SIGNIFICANT_Q_VALUE ? null : share > baselineShare ? 'grew' : 'shrank',
    count: ({ count }) => count,
    share: ({ share }) => share,
    baselineCount: ({ baselineCount }) => baselineCount,
    baselineShare: ({ baselineShare }) => baselineShare,
    logLikelihoodRatio: ({ logLikelihoodRatio }) => logLikelihoodRatio,
    qValue: ({ qValue }) => qValue,
    ...(isRun && { keywords: ({ group }) => toWordListCell(format, keywordsByName.get(group.name) ?? []) }),
  });
}

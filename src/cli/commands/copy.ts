import { quoteText } from '../../common/errors.ts';
import { countClusters } from '../../common/run-format.ts';
import { formatCount } from '../../common/text-format.ts';
import type { Client } from '../client.ts';
import { GROUPING_NOUNS, requireCorpus, requireGrouping } from '../corpus.ts';
import { CopyGroupingDocument } from '../generated/operations.ts';
import { type Format, printOutcome } from '../output.ts';

interface CopyOptions {
  asLabels?: boolean;
  revision?: number;
  format: Format;
}

export async function copyGrouping(
  client: Client,
  corpus: string,
  grouping: string,
  name: string,
  { asLabels, revision, format }: CopyOptions,
): Promise<void> {
  requireGrouping(await requireCorpus(client, corpus), grouping);
  const variables = { corpus, grouping, name, kind: asLabels ? 'LABEL_SCHEME' : undefined, revision } as const;
  const copy = (await client.graphql(CopyGroupingDocument, variables)).copyGrouping;
  const [groups, noun] = copy.kind === 'ClusteringRun' ? [countClusters(copy), 'cluster'] : [copy.groupCount, 'label'];
  const kind = GROUPING_NOUNS[copy.kind];
  const summary =
    `Copied ${quoteText(grouping)} to the ${kind} ${quoteText(name)}: ` +
    `${formatCount(groups, noun)} on ${formatCount(copy.documentCount, 'document')}.`;
  await printOutcome(format, summary, { grouping: name, kind, groups, documents: copy.documentCount });
}

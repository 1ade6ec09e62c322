import { quoteText } from '../../common/errors.ts';
import { formatCount } from '../../common/text-format.ts';
import type { Client } from '../client.ts';
import { requireCorpus } from '../corpus.ts';
import { DeriveLabelSchemeDocument, type MetadataSourceInput } from '../generated/operations.ts';
import { printLine } from '../terminal.ts';

export async function deriveLabels(
  client: Client,
  corpus: string,
  name: string,
  source: MetadataSourceInput,
): Promise<void> {
  await requireCorpus(client, corpus);
  const data = await client.graphql(DeriveLabelSchemeDocument, { corpus, name, source });
  const { groupCount, documentCount, unassignedCount } = data.deriveLabelScheme;
  const size = `${formatCount(groupCount, 'label')} on ${formatCount(documentCount, 'document')}`;
  printLine(`Derived ${quoteText(name)} from the metadata field ${quoteText(source.field)}: ${size}.`);
  if (unassignedCount > 0) {
    printLine(`No label for ${formatCount(unassignedCount, 'document')}: the value is missing or has another type.`);
  }
}

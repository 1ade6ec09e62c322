import { formatCount, formatInteger } from '../../common/text-format.ts';
import type { Client } from '../client.ts';
import { requireCorpus, resolveGrouping } from '../corpus.ts';
import { countUnassignedDocuments, resolveWhere, type SelectionOptions } from '../filters.ts';
import { type Format, toGroupCell } from '../output.ts';
import { listPredictions, toDocumentTextCell } from '../predictions.ts';
import { printSheet } from '../sheet-revision.ts';
import { printToStderr } from '../terminal.ts';

interface PredictOptions extends SelectionOptions {
  by?: string;
  includeNoise?: boolean;
  minMargin?: number;
  first?: number;
  format: Format;
}

/** The predictions' column is named after the grouping, so that the import commands read the CSV without flags. */
export async function printPredictions(client: Client, corpusName: string, options: PredictOptions): Promise<void> {
  const { format, minMargin = 0, first = Infinity } = options;
  const corpus = await requireCorpus(client, corpusName);
  const outline = resolveGrouping(corpus, options.by, '--by');
  const grouping = outline.name;
  const where = await resolveWhere(client, corpus, options);
  const variables = {
    corpus: corpusName,
    grouping,
    subset: 'UNASSIGNED',
    where,
    includeNoise: options.includeNoise ?? false,
    isSnippet: format === 'table',
  } as const;
  const predictions = (await listPredictions(client, variables, first)).filter(({ margin }) => margin >= minMargin);

  const noiseCount = predictions.filter(({ group }) => group).length;
  const unassignedCount = await countUnassignedDocuments(client, corpus, grouping, where);
  const assignedCount = formatInteger(predictions.length - noiseCount);
  if (unassignedCount > 0 || noiseCount === 0) {
    printToStderr(`Suggesting a group for ${assignedCount} of ${formatCount(unassignedCount, 'unassigned document')}.`);
  }
  if (noiseCount > 0) printToStderr(`Suggesting a cluster for ${formatCount(noiseCount, 'noise document')}.`);
  if (outline.kind === 'ClusteringRun' && outline.noiseCount > 0 && !options.includeNoise) {
    printToStderr('Noise is left as it is; --include-noise suggests clusters for it.');
  }
  const hasTitles = predictions.some(({ predictedGroup }) => predictedGroup.title !== null);
  await printSheet(
    format,
    { client, corpus, groupings: [grouping] },
    ['key', grouping, ...(hasTitles ? ['clusterTitle'] : []), 'margin', 'text'],
    predictions.map(({ document, predictedGroup, margin }) => [
      document.key,
      toGroupCell(format, predictedGroup.name),
      ...(hasTitles ? [predictedGroup.title] : []),
      margin,
      toDocumentTextCell(format, document),
    ]),
  );
}

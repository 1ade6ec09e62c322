import { createBadInputError, quoteText } from '../../common/errors.ts';
import { requireResult } from '../../common/graphql-operation.ts';
import { countDocuments } from '../../common/shared-queries.ts';
import { formatCount, formatInteger } from '../../common/text-format.ts';
import { AGREEMENT_METRICS } from '../../metrics/agreement/agreement-metrics.ts';
import type { Client } from '../client.ts';
import { requireCorpus, requireGrouping, resolveGrouping } from '../corpus.ts';
import { resolveWhere, type SelectionOptions } from '../filters.ts';
import {
  ComparisonDocument,
  type GroupMatching,
  type MultiLabelPolicy,
  type NoisePolicy,
} from '../generated/operations.ts';
import { replaceScoreSelection } from '../metric.ts';
import { type Format, printColumns, printScores } from '../output.ts';
import { printJson, printLine, printToStderr } from '../terminal.ts';
import { printConfusions, printRegroupings } from './compare-differences.ts';

interface CompareOptions extends SelectionOptions {
  against?: string;
  matching?: GroupMatching;
  all?: boolean;
  byLabel?: boolean;
  beta?: number;
  noise: NoisePolicy;
  multiLabel: MultiLabelPolicy;
  format: Format;
}

/** The scores that a table shows without `--all`, in this order. */
const MAIN_SCORES = [
  'adjustedMutualInformation',
  'adjustedRandIndex',
  'vMeasure',
  'homogeneity',
  'completeness',
  'accuracy',
  'cohenKappa',
  'macroF1',
  'coverage',
  'noiseRatio',
];

export async function printComparison(
  client: Client,
  corpusName: string,
  grouping: string,
  options: CompareOptions,
): Promise<void> {
  const { noise, multiLabel, byLabel, beta, format } = options;
  const corpus = await requireCorpus(client, corpusName);
  const candidate = requireGrouping(corpus, grouping);
  const reference = resolveGrouping(corpus, options.against, '--against');
  const where = await resolveWhere(client, corpus, options);
  const variables = { corpus: corpusName, grouping, against: reference.name, where, noise, multiLabel };
  const selections = Object.values(AGREEMENT_METRICS).map(({ field }) =>
    field === 'vMeasure' && beta !== undefined ? `${field}(beta: ${beta})` : field,
  );
  const data = await client.graphql(replaceScoreSelection(ComparisonDocument, selections.join(' ')), {
    ...variables,
    matching: options.matching,
    labelCount: options.matching === 'OPTIMAL' ? 0 : Math.min(100_000, candidate.groupCount + reference.groupCount),
    withScores: !byLabel,
  });
  const { matching, documentCount, labelScores, ...allScores } = requireResult(data.corpus?.grouping?.compare);
  const isByName = matching === 'BY_NAME';
  if (byLabel && !isByName) {
    throw createBadInputError('--by-label requires two label schemes that share a label, or --matching by-name.');
  }

  const totalCount = await countDocuments(client, corpusName, where);
  printToStderr(
    `Comparing ${quoteText(grouping)} with ${quoteText(reference.name)} on ${formatCount(documentCount, 'document')}` +
      (totalCount > documentCount ? ` (${formatInteger(totalCount - documentCount)} excluded)` : '') +
      `, with groups matched ${isByName ? 'by name' : 'optimally'}`,
  );

  const labels = labelScores.map(({ name, ...scores }) => ({ label: name, ...scores }));
  const printLabels = (): Promise<void> =>
    printColumns(format, labels, {
      label: ({ label }) => label,
      support: ({ support }) => support,
      precision: ({ precision }) => precision,
      recall: ({ recall }) => recall,
      f1: ({ f1 }) => f1,
    });
  if (byLabel) return printLabels();

  const { cohenKappa, macroF1, ...partitionScores } = allScores;
  const scores = isByName ? { cohenKappa, macroF1, ...partitionScores } : partitionScores;
  if (format === 'json') return printJson({ documentCount, matching, scores, labels });
  await printScores(format, scores, options.all ? undefined : MAIN_SCORES);
  if (format !== 'table') return;
  if (!isByName) return printRegroupings(client, variables);
  printLine('');
  await printLabels();
  await printConfusions(client, variables, labels.length);
}

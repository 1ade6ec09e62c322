import { createBadInputError, quoteText } from '../../common/errors.ts';
import { requireResult } from '../../common/graphql-operation.ts';
import { formatCount, formatInteger } from '../../common/text-format.ts';
import type { Client } from '../client.ts';
import { connectToServer, type ConnectOptions } from '../connect.ts';
import { requireCorpus, requireGrouping, resolveGrouping } from '../corpus.ts';
import { printExcludedCount, resolveWhere, type SelectionOptions } from '../filters.ts';
import {
  ClusterMislabelsDocument,
  type DocumentFilter,
  type DocumentTextFragment,
  type MultiLabelPolicy,
} from '../generated/operations.ts';
import type { FileFlags } from '../input-reader.ts';
import { type Format, toGroupCell } from '../output.ts';
import { listPredictions, toDocumentTextCell } from '../predictions.ts';
import { openReviewedTables, readReviewedLabels } from '../reviewed-labels.ts';
import { printSheet } from '../sheet-revision.ts';
import { printToStderr } from '../terminal.ts';

interface MislabelsOptions extends ConnectOptions, FileFlags, SelectionOptions {
  run?: string;
  against?: string;
  minShare?: number;
  minSupport?: number;
  first: number;
  reviewed?: string[];
  multiLabel: MultiLabelPolicy;
  format: Format;
}

interface Scope {
  corpus: string;
  grouping: string;
  where: DocumentFilter | undefined;
  isSnippet: boolean;
}

interface SuspectedMislabel {
  document: DocumentTextFragment;
  label: string;
  suggestedLabel: string;
  /** The margin, or with `--run` the cluster's share and support. */
  evidence: number[];
}

/** The labels' column is named after their scheme, so that `import-labels` reads the edited CSV without flags. */
export async function printMislabels(corpusName: string, options: MislabelsOptions): Promise<void> {
  const { run, first, format } = options;
  rejectRunFlagsWithoutRun(options);
  const reviewedTables = await openReviewedTables(options);

  await using connection = await connectToServer(options);
  const { client } = connection;
  const corpus = await requireCorpus(client, corpusName);
  const scheme = resolveGrouping(corpus, options.against, '--against').name;
  if (run !== undefined) requireGrouping(corpus, run, 'ClusteringRun');
  const reviewed = await readReviewedLabels(reviewedTables, scheme);
  const where = await resolveWhere(client, corpus, options);
  const scope = { corpus: corpusName, grouping: scheme, where, isSnippet: format === 'table' };

  const maxCount = first + reviewed.size;
  const candidates = await (run === undefined
    ? findByPrediction(client, scope, maxCount)
    : findByCluster(client, { ...scope, run }, maxCount, options));
  const unreviewed = candidates.filter(({ document, label }) => !reviewed.get(document.key)?.has(label));

  await printExcludedCount(client, corpus, scheme, where);
  const skippedCount = candidates.length - unreviewed.length;
  if (skippedCount > 0) printToStderr(`Skipped ${formatCount(skippedCount, 'reviewed document')}.`);
  if (unreviewed.length >= first) printToStderr(`Showing the first ${formatInteger(first)}; --first sets the limit.`);
  else if (unreviewed.length === 0) {
    const advice = run === undefined ? '' : ' Try a run with more clusters, or a lower --min-share.';
    printToStderr(`No suspected mislabels in ${quoteText(scheme)}.${advice}`);
  }
  const evidenceHeadings = run === undefined ? ['margin'] : ['clusterShare', 'clusterSupport'];
  await printSheet(
    format,
    { client, corpus, groupings: [scheme] },
    ['key', scheme, 'suggestedLabel', ...evidenceHeadings, 'text'],
    unreviewed
      .slice(0, first)
      .map(({ document, label, suggestedLabel, evidence }) => [
        document.key,
        toGroupCell(format, label),
        toGroupCell(format, suggestedLabel),
        ...evidence,
        toDocumentTextCell(format, document),
      ]),
  );
}

function rejectRunFlagsWithoutRun({ run, minShare, minSupport, multiLabel }: MislabelsOptions): void {
  if (run !== undefined) return;
  if (minShare !== undefined) throw createBadInputError('--min-share requires --run.');
  if (minSupport !== undefined) throw createBadInputError('--min-support requires --run.');
  if (multiLabel === 'EXCLUDE') throw createBadInputError('--multi-label exclude requires --run.');
}

async function findByPrediction(client: Client, scope: Scope, maxCount: number): Promise<SuspectedMislabel[]> {
  const predictions = await listPredictions(client, { ...scope, subset: 'MISMATCHED' }, maxCount);
  return predictions.map(({ document, group, predictedGroup, margin }) => ({
    document,
    label: group!.name,
    suggestedLabel: predictedGroup.name,
    evidence: [margin],
  }));
}

async function findByCluster(
  client: Client,
  scope: Scope & { run: string },
  first: number,
  { minShare, minSupport, multiLabel }: MislabelsOptions,
): Promise<SuspectedMislabel[]> {
  const data = await client.graphql(ClusterMislabelsDocument, { ...scope, minShare, minSupport, multiLabel, first });
  const { suspectedMislabels } = requireResult(data.corpus?.run?.compare);
  return suspectedMislabels.map(({ document, label, suggestedLabel, share, support }) => ({
    document,
    label: label.name,
    suggestedLabel: suggestedLabel.name,
    evidence: [share, support],
  }));
}

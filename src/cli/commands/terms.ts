import { createBadInputError } from '../../common/errors.ts';
import { collectPages } from '../../common/graphql-operation.ts';
import { ASSOCIATION_METRICS } from '../../metrics/terms/association-metrics.ts';
import { TERM_METRICS } from '../../metrics/terms/term-metrics.ts';
import type { Client } from '../client.ts';
import {
  type CorpusOutline,
  printDefaultScheme,
  requireCorpus,
  requireResult,
  resolveGrouping,
  resolveGroupName,
} from '../corpus.ts';
import {
  describeExcludedDocuments,
  printExcludedCount,
  resolveWhere,
  type SelectionOptions,
  type TermFilterOptions,
  toTermFilter,
} from '../filters.ts';
import { CorpusTermsDocument, GroupTermsDocument } from '../generated/operations.ts';
import { buildFieldSelection, findMetric, replaceScoreSelection } from '../metric.ts';
import { type Format, printColumns } from '../output.ts';
import { printToStderr } from '../terminal.ts';

interface TermsOptions extends TermFilterOptions, SelectionOptions {
  by?: string;
  group?: string;
  ungrouped?: boolean;
  metric?: string;
  first: number;
  smoothing?: number;
  positiveOnly?: boolean;
  format: Format;
}

const PAGE_SIZE = 10_000;

export async function printTerms(client: Client, corpusName: string, options: TermsOptions): Promise<void> {
  const corpus = await requireCorpus(client, corpusName);
  if (options.group === undefined) return printCorpusTerms(client, corpus, options);
  return printGroupTerms(client, corpus, options.group, options);
}

/** Without `--by`, the server decides from the documents in scope whether to use the default scheme. */
async function printCorpusTerms(client: Client, corpus: CorpusOutline, options: TermsOptions): Promise<void> {
  const { by, ungrouped, smoothing, positiveOnly } = options;
  const { metric, field } = findMetric(TERM_METRICS, options.metric ?? 'informationGain');
  const selection = await buildFieldSelection(client, 'Term', field, { smoothing, positiveOnly });
  const operation = replaceScoreSelection(CorpusTermsDocument, `score: ${selection}`);
  const variables = {
    corpus: corpus.name,
    by,
    ungrouped,
    where: await resolveWhere(client, corpus, options),
    filter: toTermFilter(options),
    orderBy: options.metric === undefined ? undefined : { metric, smoothing, positiveOnly },
  };
  let scope!: { grouping: { name: string } | null; excludedCount: number };
  const terms = await collectPages(options.first, PAGE_SIZE, async (paging) => {
    const page = requireResult((await client.graphql(operation, { ...variables, ...paging })).corpus?.terms);
    scope = page.scope;
    return page;
  });

  const { grouping, excludedCount } = scope;
  if (!grouping && options.metric !== undefined && terms.some(({ score }) => score === null)) {
    throw createBadInputError(
      `--metric ${field} requires groups, but the terms are ungrouped. Name a grouping with --by.`,
    );
  }
  if (grouping && by === undefined) printDefaultScheme(corpus, '--by');
  if (grouping && excludedCount > 0) {
    printToStderr(`${describeExcludedDocuments(excludedCount, grouping.name)} --ungrouped counts every document.`);
  }
  if (!grouping && !ungrouped && corpus.labelSchemes.some(({ isDefault }) => isDefault)) {
    printToStderr('The documents have fewer than two labels in the default scheme, so the terms are ungrouped.');
  }
  const hasTitles = terms.some(({ associations }) => associations.at(0)?.group.title);
  await printColumns(options.format, terms, {
    term: ({ text }) => text,
    ...((grouping || options.metric !== undefined) && { [field]: ({ score }) => score }),
    documentFrequency: ({ documentFrequency }) => documentFrequency,
    ...(grouping && { topGroup: ({ associations }) => associations.at(0)?.group.name ?? null }),
    ...(hasTitles && { topGroupTitle: ({ associations }) => associations.at(0)?.group.title ?? null }),
  });
}

async function printGroupTerms(
  client: Client,
  corpus: CorpusOutline,
  nameOrTitle: string,
  options: TermsOptions,
): Promise<void> {
  const { smoothing, positiveOnly } = options;
  const by = resolveGrouping(corpus, options.by, '--by').name;
  const { metric, field } = findMetric(ASSOCIATION_METRICS, options.metric ?? 'logLikelihoodRatio');
  const selection = await buildFieldSelection(client, 'Association', field, { smoothing, positiveOnly });
  const operation = replaceScoreSelection(GroupTermsDocument, `score: ${selection}`);
  const variables = {
    corpus: corpus.name,
    by,
    group: await resolveGroupName(client, corpus.name, by, nameOrTitle),
    where: await resolveWhere(client, corpus, options),
    filter: toTermFilter(options),
    orderBy: { metric, smoothing },
  };
  const associations = await collectPages(options.first, PAGE_SIZE, async (paging) => {
    const data = await client.graphql(operation, { ...variables, ...paging });
    return requireResult(data.corpus?.grouping?.group?.terms);
  });
  await printExcludedCount(client, corpus, by, variables.where);
  await printColumns(options.format, associations, {
    term: ({ term }) => term.text,
    [field]: ({ score }) => score,
    withTermInGroup: ({ withTermInGroup }) => withTermInGroup,
    withTermOutside: ({ withTermOutside }) => withTermOutside,
  });
}

import { createBadInputError } from '../../common/errors.ts';
import { collectPages, requireResult } from '../../common/graphql-operation.ts';
import { ASSOCIATION_METRICS } from '../../metrics/terms/association-metrics.ts';
import { TERM_METRICS } from '../../metrics/terms/term-metrics.ts';
import type { Client } from '../client.ts';
import { type CorpusOutline, requireCorpus, resolveGrouping, resolveGroupName } from '../corpus.ts';
import {
  printExcludedCount,
  printTermScope,
  resolveWhere,
  type SelectionOptions,
  type TermFilterOptions,
  toTermFilter,
} from '../filters.ts';
import { CorpusTermsDocument, GroupTermsDocument, type TermScopeFragment } from '../generated/operations.ts';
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
  includeStopWords?: boolean;
  format: Format;
}

const PAGE_SIZE = 10_000;

export async function printTerms(client: Client, corpusName: string, options: TermsOptions): Promise<void> {
  const corpus = await requireCorpus(client, corpusName);
  const hidesStopWords = options.format === 'table' && !options.includeStopWords && !options.excludeStopWords;
  const excludeStopWords = hidesStopWords ? corpus.analyzer.defaultStopWordLanguages : options.excludeStopWords;
  const listOptions = { ...options, excludeStopWords };
  if (options.group === undefined) await printCorpusTerms(client, corpus, listOptions);
  else await printGroupTerms(client, corpus, options.group, listOptions);
  if (hidesStopWords)
    printToStderr(`The table hides stop words (${excludeStopWords!.join(', ')}); --include-stop-words shows them.`);
}

/** Whether `term` is a stem that its documents spell differently. Only a table requests `surfaceForm`. */
function isRespelled({ text, surfaceForm = text }: { text: string; surfaceForm?: string }): boolean {
  return surfaceForm !== text;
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
    isTable: options.format === 'table',
    orderBy: options.metric === undefined ? undefined : { metric, smoothing, positiveOnly },
  };
  let scope!: TermScopeFragment;
  const terms = await collectPages(options.first, PAGE_SIZE, async (paging) => {
    const page = requireResult((await client.graphql(operation, { ...variables, ...paging })).corpus?.terms);
    scope = page.scope;
    return page;
  });

  const { grouping } = scope;
  if (!grouping && options.metric !== undefined && terms.some(({ score }) => score === null)) {
    throw createBadInputError(
      `--metric ${field} requires groups, but the terms are ungrouped. Name a grouping with --by.`,
    );
  }
  printTermScope(corpus, scope, options);
  const hasTitles = terms.some(({ associations }) => associations.at(0)?.group.title);
  await printColumns(options.format, terms, {
    term: ({ text }) => text,
    ...(terms.some(isRespelled) && { surfaceForm: ({ surfaceForm }) => surfaceForm! }),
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
    isTable: options.format === 'table',
    orderBy: { metric, smoothing },
  };
  const associations = await collectPages(options.first, PAGE_SIZE, async (paging) => {
    const data = await client.graphql(operation, { ...variables, ...paging });
    return requireResult(data.corpus?.grouping?.group?.terms);
  });
  await printExcludedCount(client, corpus, by, variables.where);
  await printColumns(options.format, associations, {
    term: ({ term }) => term.text,
    ...(associations.some(({ term }) => isRespelled(term)) && { surfaceForm: ({ term }) => term.surfaceForm! }),
    [field]: ({ score }) => score,
    withTermInGroup: ({ withTermInGroup }) => withTermInGroup,
    withTermOutside: ({ withTermOutside }) => withTermOutside,
  });
}

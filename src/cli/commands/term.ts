import { quoteText, UserError } from '../../common/errors.ts';
import { requireResult } from '../../common/graphql-operation.ts';
import { formatCount, formatInteger } from '../../common/text-format.ts';
import { TERM_METRICS } from '../../metrics/terms/term-metrics.ts';
import type { Client } from '../client.ts';
import { requireCorpus } from '../corpus.ts';
import { printTermScope, resolveWhere, type SelectionOptions } from '../filters.ts';
import { TermDocument } from '../generated/operations.ts';
import { replaceScoreSelection } from '../metric.ts';
import { type Format, printColumns, printScores } from '../output.ts';
import { escapeControlCharacters, printJson, printLine, printToStderr } from '../terminal.ts';

interface TermOptions extends SelectionOptions {
  by?: string;
  ungrouped?: boolean;
  exact?: boolean;
  all?: boolean;
  byGroup?: boolean;
  first: number;
  examples: number;
  format: Format;
}

/** The scores that a table shows without `--all`, in this order. */
const UNGROUPED_SCORES = ['documentFrequency', 'occurrences', 'idf'];
const MAIN_SCORES = [...UNGROUPED_SCORES, 'informationGain', 'chi2Max', 'pValue'];

export async function printTerm(client: Client, corpusName: string, text: string, options: TermOptions): Promise<void> {
  const { by, ungrouped, exact, format } = options;
  const corpus = await requireCorpus(client, corpusName);
  const where = await resolveWhere(client, corpus, options);
  const fields = Object.values(TERM_METRICS).map(({ field }) => field);
  const data = await client.graphql(replaceScoreSelection(TermDocument, fields.join(' ')), {
    corpus: corpusName,
    text,
    exact,
    by,
    ungrouped,
    where,
    groupCount: options.first,
    passageCount: options.examples,
  });
  const { term } = requireResult(data.corpus);
  if (!term) throw new UserError('NOT_FOUND', `No ${where ? 'selected ' : ''}document has ${quoteText(text)}.`);
  const { text: storedText, scope, associations, documents, ...scores } = term;
  printTermScope(corpus, scope, options);

  const groups = associations.map(({ group, withTermInGroup, withoutTermInGroup, ...association }) => ({
    group: group.name,
    title: group.title,
    withTermInGroup,
    fractionOfGroup: withTermInGroup / (withTermInGroup + withoutTermInGroup),
    ...association,
  }));
  const passages = documents.nodes.map(({ key, snippet }) => ({ key, passage: snippet }));
  const printGroups = (): Promise<void> =>
    printColumns(format, groups, {
      group: ({ group }) => group,
      ...((format !== 'table' || groups.some(({ title }) => title !== null)) && { title: ({ title }) => title }),
      withTermInGroup: ({ withTermInGroup }) => withTermInGroup,
      fractionOfGroup: ({ fractionOfGroup }) => fractionOfGroup,
      isOverRepresented: ({ isOverRepresented }) => isOverRepresented,
      logLikelihoodRatio: ({ logLikelihoodRatio }) => logLikelihoodRatio,
      qValue: ({ qValue }) => qValue,
    });
  if (options.byGroup) return printGroups();
  if (format === 'json') return printJson({ term: storedText, scores, groups, passages });

  const count = `${formatInteger(documents.totalCount)} of ${formatCount(scope.documentCount, 'document')}`;
  printToStderr(`The term ${quoteText(storedText)} is in ${count}.`);
  await printScores(format, scores, options.all ? undefined : scope.grouping ? MAIN_SCORES : UNGROUPED_SCORES);
  if (format !== 'table') return;
  if (groups.length > 0) {
    printLine('');
    await printGroups();
  }
  for (const { key, passage } of passages) printLine(`\n${escapeControlCharacters(`${key}: ${passage}`)}`);
}

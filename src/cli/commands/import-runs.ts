import { createBadInputError, formatQuotedList, quoteText, UserError } from '../../common/errors.ts';
import { formatCount, formatInteger } from '../../common/text-format.ts';
import { planRuns, type RunOptions } from '../../files/groupings.ts';
import { openInput } from '../../files/input.ts';
import { openTable } from '../../files/open-table.ts';
import { type ConnectOptions, connectToServer } from '../connect.ts';
import { requireCorpus } from '../corpus.ts';
import { describeEdits, type EditFlags } from '../edits.ts';
import { type GroupingResult, importGroupings } from '../import-groupings.ts';
import { type FileFlags, InputReader } from '../input-reader.ts';
import { printLine } from '../terminal.ts';

interface ImportRunsOptions extends ConnectOptions, FileFlags, EditFlags, RunOptions {
  about?: string;
  noise?: string | false;
  replace?: boolean;
  append?: boolean;
}

export async function importRuns(corpus: string, file: string, options: ImportRunsOptions): Promise<void> {
  const { append, replace } = options;
  if (options.force && !append)
    throw createBadInputError('--force requires --append. To overwrite a run, pass --replace.');
  const reader = new InputReader({ ...options, includesDefaultIndex: true }, options.run);
  const table = await reader.runPhase('Reading', () => openTable(file, reader.options));
  const aboutInput = options.about === undefined ? undefined : await openInput(options.about);

  await using connection = await connectToServer(options);
  const { client } = connection;
  const outline = await requireCorpus(client, corpus);
  const { groupings } = outline;
  const existingRuns = groupings.filter(({ kind }) => kind === 'ClusteringRun').map(({ name }) => name);
  // With --append, a file from `predict` or `documents` has other columns too.
  const targetRuns = !append ? [] : options.name === undefined ? existingRuns : [options.name];
  const plan = await reader.runPhase('Reading', () => planRuns(table, options, targetRuns));
  const unknownRun = append && plan.groupings.find(({ name }) => !existingRuns.includes(name));
  if (unknownRun) {
    throw createBadInputError(
      `--append requires an existing run, but ${quoteText(corpus)} has no run ${quoteText(unknownRun.name)}. ` +
        'Select the column with --run, and name its run with --name.',
    );
  }
  const details = aboutInput && (await (await import('../../files/run-details.ts')).readRunDetails(aboutInput, plan));
  const mode = append ? 'append' : replace ? 'replace' : undefined;
  const noise = options.noise === false ? null : options.noise;
  const getHeaderFields = (name: string): object => ({ ...details?.get(name), noise, mode });

  const results = await importGroupings(client, {
    corpus: outline,
    plan,
    reader,
    getHeaderFields,
    flags: options,
  }).catch((error: unknown) => {
    if (!mode && error instanceof UserError && error.code === 'CONFLICT') {
      error.message += ' To change an existing run, pass --replace or --append.';
    }
    throw error;
  });
  const verb = append ? 'Updated' : replace ? 'Stored' : 'Added';
  printLine(`${verb} ${formatCount(results.length, 'run')} ${mode ? 'in' : 'to'} ${quoteText(corpus)}.`);
  for (const result of results) {
    const { name, documentCount: assignedCount, groupCount, changed, removed } = result;
    const totals = `${formatCount(assignedCount, 'document')} in ${formatCount(groupCount, 'cluster')}`;
    const change = append ? `changed ${formatInteger(changed)}, removed ${formatInteger(removed)}` : 'replaced';
    printLine(`  ${quoteText(name)}: ${totals}${existingRuns.includes(name) ? ` (${change})` : ''}`);
    for (const line of append ? describeEdits(result) : describeLosses(result)) printLine(`  ${line}`);
  }
}

function describeLosses({ droppedTitles = [], droppedParams = [] }: GroupingResult): string[] {
  const lines = droppedTitles.map(
    ({ group, title }) => `  Dropped the title ${quoteText(title)}: no new cluster continues ${quoteText(group)}.`,
  );
  if (droppedParams.length > 0) {
    lines.push(`  Dropped the params ${formatQuotedList(droppedParams, Infinity)}; --about sets the new ones.`);
  }
  return lines;
}

import { createBadInputError, formatQuotedList, quoteText } from '../../common/errors.ts';
import { formatCount, formatInteger } from '../../common/text-format.ts';
import { type LabelOptions, planLabels } from '../../files/groupings.ts';
import { openTable } from '../../files/open-table.ts';
import { type ConnectOptions, connectToServer } from '../connect.ts';
import { listGroups, requireCorpus } from '../corpus.ts';
import { describeEdits, type EditFlags } from '../edits.ts';
import { importGroupings } from '../import-groupings.ts';
import { type FileFlags, InputReader } from '../input-reader.ts';
import { trackNewLabels } from '../new-labels.ts';
import { describeSimilarLabels } from '../summary.ts';
import { printLine } from '../terminal.ts';

export async function importLabels(
  corpus: string,
  file: string,
  options: ConnectOptions & FileFlags & EditFlags & LabelOptions,
): Promise<void> {
  const reader = new InputReader({ ...options, includesDefaultIndex: true }, options.label);
  const table = await reader.runPhase('Reading', () => openTable(file, reader.options));

  await using connection = await connectToServer(options);
  const { client } = connection;
  const outline = await requireCorpus(client, corpus);
  const { labelSchemes } = outline;
  const existingSchemes = labelSchemes.map(({ name }) => name);
  const labelsByScheme = new Map<string, Set<string>>();
  async function listStoredLabels(scheme: string): Promise<Set<string>> {
    const labels = new Set((await listGroups(client, corpus, scheme)).map(({ name }) => name));
    labelsByScheme.set(scheme, labels);
    return labels;
  }
  const plan = await reader.runPhase('Reading', () => planLabels(table, options, existingSchemes, listStoredLabels));
  const { derived = [], editable = [] } = Object.groupBy(plan.groupings, ({ name }) =>
    labelSchemes.some((scheme) => scheme.name === name && scheme.source) ? 'derived' : 'editable',
  );
  const skipNotes = derived.map(
    ({ name }) => `Skipped ${quoteText(name)}: the scheme is derived from metadata and is read-only.`,
  );
  if (editable.length === 0) throw createBadInputError(`${table.name} has no labels to import. ${skipNotes.join(' ')}`);
  plan.groupings = editable;

  for (const { name } of editable) {
    if (existingSchemes.includes(name) && !labelsByScheme.has(name)) await listStoredLabels(name);
  }
  const tracker = trackNewLabels(plan, labelsByScheme);
  const { dryRun } = options;
  const results = await importGroupings(client, {
    corpus: outline,
    plan,
    reader,
    onBatch: tracker.addBatch,
    flags: options,
  });
  for (const result of results) {
    const { name, changed, removed, groupCount, documentCount: labelledCount } = result;
    const scheme = existingSchemes.includes(name) ? quoteText(name) : `${quoteText(name)} (new)`;
    const changes = `changed ${formatInteger(changed)}, removed ${formatInteger(removed)}`;
    const totals = `${formatCount(groupCount, 'label')} on ${formatCount(labelledCount, 'document')}`;
    printLine(`${scheme}: ${changes}. It ${dryRun ? 'would have' : 'now has'} ${totals}.`);
    if (existingSchemes.includes(name)) describeEdits(result).forEach(printLine);
  }
  for (const { name, storedLabels, newLabels } of tracker.schemes) {
    if (newLabels.size === 0) continue;
    const note = storedLabels
      ? `New in ${quoteText(name)}: ${formatQuotedList([...newLabels], 20)}.`
      : describeSimilarLabels(name, newLabels);
    if (note) printLine(note);
  }
  skipNotes.forEach(printLine);
}

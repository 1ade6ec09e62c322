import { quoteText, UserError } from '../../common/errors.ts';
import { formatCount, formatInteger } from '../../common/text-format.ts';
import { formatColumnFlag } from '../../files/cells.ts';
import {
  type DocumentOptions,
  type DocumentPlan,
  type DocumentRecord,
  planDocuments,
  readDocuments,
} from '../../files/documents.ts';
import { KeySet } from '../../files/keys.ts';
import { openTable } from '../../files/open-table.ts';
import { rejectAmbiguousDates, rejectKeylessAppend, type StoredCorpus } from '../../files/stored-corpus.ts';
import { drainIterable, isBlank } from '../../files/table.ts';
import { type Client, getCorpusPath } from '../client.ts';
import { type ConnectOptions, connectToServer, hasData } from '../connect.ts';
import { findCorpus } from '../corpus.ts';
import { type FileFlags, InputReader, locateServerError, toJsonLines } from '../input-reader.ts';
import { createStoredCorpus } from '../stored-corpus.ts';
import { describeMetadataSamples, describeSimilarLabels, describeTable, findUnusedColumns } from '../summary.ts';
import { printLine } from '../terminal.ts';

interface ImportOptions extends ConnectOptions, FileFlags, DocumentOptions {
  analyzer?: object;
  append?: boolean;
  onDuplicate: string;
}

interface ImportResult {
  added: number;
  replaced: number;
  skipped: number;
  documentCount: number;
}

/** Counts of what the files contain, for the summary. */
interface InputStatistics {
  documentCount: number;
  emptyTextCount: number;
  schemes: Map<string, { labels: Set<string>; documentCount: number }>;
}

export async function importDocuments(corpus: string, files: string[], options: ImportOptions): Promise<void> {
  const reader = new InputReader(options, [...(options.text ?? []), ...(options.label ?? [])]);
  const plans = await reader.runPhase('Reading', async () => {
    const tables = [];
    for (const file of files) tables.push(await openTable(file, reader.options));
    return planDocuments(tables, options);
  });

  const statistics: InputStatistics = { documentCount: 0, emptyTextCount: 0, schemes: new Map() };
  if (options.dryRun) {
    await using connection = hasData(options) ? await connectToServer(options) : undefined;
    const storedCorpus = connection && (await checkCorpus(connection.client, corpus, plans, options));
    await reader.runPhase('Checking', () =>
      drainIterable(readAllDocuments(plans, storedCorpus, statistics, new KeySet())),
    );
    const outcome = `Dry run: read ${formatCount(statistics.documentCount, 'document')} and stored nothing.`;
    return printSummary(plans, statistics, outcome);
  }

  await using connection = await connectToServer(options, { create: true });
  const { client } = connection;
  const storedCorpus = await checkCorpus(client, corpus, plans, options);
  const result = await reader.runPhase('Importing', () =>
    uploadDocuments(client, storedCorpus, plans, statistics, options),
  );
  printSummary(plans, statistics, describeResult(corpus, result));
}

async function checkCorpus(
  client: Client,
  name: string,
  plans: DocumentPlan[],
  { append, key }: ImportOptions,
): Promise<StoredCorpus> {
  const corpus = createStoredCorpus(client, name, await findCorpus(client, name));
  if (!append) rejectKeylessAppend(plans, corpus);
  // In an empty corpus, that index equals the keys that would be generated, but a later file's index can refer to it.
  const [plan] = plans;
  plan.usesDefaultIndex =
    plan.table.hasDefaultIndex && plans.length === 1 && corpus.documentCount === 0 && key !== false;
  return corpus;
}

async function* readAllDocuments(
  plans: DocumentPlan[],
  corpus: StoredCorpus | undefined,
  statistics: InputStatistics,
  seenKeys?: KeySet,
): AsyncGenerator<DocumentRecord[]> {
  for (const plan of plans) {
    for await (const batch of readDocuments(plan, seenKeys)) {
      for (const document of batch) countDocument(statistics, document);
      yield batch;
    }
  }
  await rejectAmbiguousDates(plans, corpus);
}

function countDocument(statistics: InputStatistics, { text, labels = [] }: DocumentRecord): void {
  statistics.documentCount++;
  if (isBlank(text)) statistics.emptyTextCount++;
  for (const { scheme, names } of labels) {
    const counts = statistics.schemes.getOrInsertComputed(scheme, () => ({ labels: new Set(), documentCount: 0 }));
    if (names.length > 0) counts.documentCount++;
    for (const name of names) counts.labels.add(name);
  }
}

async function uploadDocuments(
  client: Client,
  corpus: StoredCorpus,
  plans: DocumentPlan[],
  statistics: InputStatistics,
  { analyzer, onDuplicate }: ImportOptions,
): Promise<ImportResult> {
  const headerLines = analyzer ? [{ corpus: { analyzer } }] : [];
  async function* generateBody(): AsyncGenerator<string> {
    yield toJsonLines(headerLines);
    for await (const batch of readAllDocuments(plans, corpus, statistics)) yield toJsonLines(batch);
  }
  // Every data frame's index starts again, so it does not identify stored documents unless `--key` selects it.
  const indexColumn = plans.find(({ isIndexKey }) => isIndexKey)?.keyColumn;
  try {
    const path = `${getCorpusPath(corpus.name, 'documents')}?onDuplicate=${indexColumn ? 'refuse' : onDuplicate}`;
    return await client.upload('POST', path, generateBody());
  } catch (error) {
    if (error instanceof UserError && error.code === 'CONFLICT' && (error.line ?? 0) > headerLines.length) {
      const flags = indexColumn
        ? `key is the unnamed index, so --on-duplicate requires ${formatColumnFlag('--key', indexColumn)}`
        : 'flag is --on-duplicate';
      error.message += ` The ${flags}; if these are different documents, pass --no-key --append instead.`;
    }
    const tables = plans.map(({ table }) => table);
    throw await locateServerError(error, tables, headerLines.length);
  }
}

function describeResult(corpus: string, { added, replaced, skipped, documentCount }: ImportResult): string {
  const otherChanges = Object.entries({ replaced, skipped })
    .filter(([, count]) => count > 0)
    .map(([verb, count]) => `, ${verb} ${formatInteger(count)}`);
  const total = `${quoteText(corpus)} now has ${formatCount(documentCount, 'document')}`;
  return `Added ${formatCount(added, 'document')}${otherChanges.join('')}. ${total}.`;
}

function printSummary(plans: DocumentPlan[], statistics: InputStatistics, outcome: string): void {
  for (const { table, keyColumn, textColumns, getSchemes, dateFormats, metadataSamples } of plans) {
    for (const column of dateFormats.keys()) {
      const example = metadataSamples.get(column)?.text;
      const metadata = example ? [`dates are converted to ISO 8601 (the first is ${example})`] : [];
      column.notes = { all: [], names: [], ...column.notes, metadata };
    }
    const labelColumns = getSchemes().flatMap(({ columns }) => columns);
    const unusedColumns = findUnusedColumns(table, [keyColumn, ...textColumns, ...labelColumns]);
    const roles = {
      key: keyColumn ? [keyColumn] : 'none, so documents are numbered',
      text: textColumns,
      labels: labelColumns.length > 0 ? labelColumns : 'none (select a column with --label)',
      metadata: table.columns.filter((column) => metadataSamples.has(column)),
      omitted: unusedColumns.filter(({ role }) => role === 'runs'),
    };
    printLine(describeTable(table, roles, (column) => describeMetadataSamples(column, metadataSamples.get(column)!)));
  }
  printLine(outcome);
  for (const [scheme, { labels, documentCount }] of statistics.schemes) {
    printLine(
      `  ${quoteText(scheme)}: ${formatCount(labels.size, 'label')} on ${formatCount(documentCount, 'document')}`,
    );
    const warning = describeSimilarLabels(scheme, labels);
    if (warning) printLine(warning);
  }
  if (statistics.emptyTextCount > 0)
    printLine(`  ${formatCount(statistics.emptyTextCount, 'document')} with an empty text`);
}

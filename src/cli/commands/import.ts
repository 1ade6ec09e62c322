import { createBadInputError, quoteText, UserError } from '../../common/errors.ts';
import { formatCount, formatInteger } from '../../common/text-format.ts';
import {
  type DocumentOptions,
  type DocumentPlan,
  type DocumentRecord,
  planDocuments,
  readDocuments,
} from '../../files/documents.ts';
import { KeySet } from '../../files/keys.ts';
import { openTable } from '../../files/open-table.ts';
import { drainIterable, isBlank } from '../../files/table.ts';
import { type Client, getCorpusPath } from '../client.ts';
import { type ConnectOptions, connectToServer, hasData } from '../connect.ts';
import { findCorpus } from '../corpus.ts';
import { type FileFlags, InputReader, locateServerError, toJsonLines } from '../input-reader.ts';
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
    if (connection) await rejectKeylessAppend(connection.client, corpus, plans, options);
    await reader.runPhase('Checking', () => drainIterable(readAllDocuments(plans, statistics, new KeySet())));
    const outcome = `Dry run: read ${formatCount(statistics.documentCount, 'document')} and stored nothing.`;
    return printSummary(plans, statistics, outcome);
  }

  await using connection = await connectToServer(options, { create: true });
  const { client } = connection;
  await rejectKeylessAppend(client, corpus, plans, options);
  const result = await reader.runPhase('Importing', () => uploadDocuments(client, corpus, plans, statistics, options));
  printSummary(plans, statistics, describeResult(corpus, result));
}

/** Without keys, duplicates cannot be detected, so adding to a non-empty corpus requires `--append`. */
async function rejectKeylessAppend(
  client: Client,
  corpus: string,
  plans: DocumentPlan[],
  { append }: ImportOptions,
): Promise<void> {
  const keylessPlan = plans.find(({ keyColumn }) => !keyColumn);
  if (!keylessPlan || append) return;
  const { documentCount = 0 } = (await findCorpus(client, corpus)) ?? {};
  if (documentCount === 0) return;
  throw createBadInputError(
    `${quoteText(corpus)} has ${formatCount(documentCount, 'document')} already, and ${keylessPlan.table.name} has no ` +
      'keys to detect duplicates by. Pass --append to add its documents anyway, or select a column with --key.',
  );
}

async function* readAllDocuments(
  plans: DocumentPlan[],
  statistics: InputStatistics,
  seenKeys?: KeySet,
): AsyncGenerator<DocumentRecord[]> {
  for (const plan of plans) {
    for await (const batch of readDocuments(plan, seenKeys)) {
      for (const document of batch) countDocument(statistics, document);
      yield batch;
    }
  }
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
  corpus: string,
  plans: DocumentPlan[],
  statistics: InputStatistics,
  { analyzer, onDuplicate }: ImportOptions,
): Promise<ImportResult> {
  const headerLines = analyzer ? [{ corpus: { analyzer } }] : [];
  async function* generateBody(): AsyncGenerator<string> {
    yield toJsonLines(headerLines);
    for await (const batch of readAllDocuments(plans, statistics)) yield toJsonLines(batch);
  }
  try {
    const path = `${getCorpusPath(corpus, 'documents')}?onDuplicate=${onDuplicate}`;
    return await client.upload('POST', path, generateBody());
  } catch (error) {
    if (error instanceof UserError && error.code === 'CONFLICT' && (error.line ?? 0) > headerLines.length) {
      error.message += ' The flag is --on-duplicate; if these are different documents, pass --no-key --append instead.';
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
  for (const { table, keyColumn, textColumns, getSchemes, metadataSamples } of plans) {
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

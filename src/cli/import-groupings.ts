// The upload step shared by `import-runs` and `import-labels`.
import { createBadInputError, quoteText, UserError } from '../common/errors.ts';
import { formatCount } from '../common/text-format.ts';
import { type AssignmentRecord, type GroupingPlan, readAssignments } from '../files/groupings.ts';
import { findIndexColumn } from '../files/keys.ts';
import { type Client, getCorpusPath } from './client.ts';
import { type InputReader, locateServerError, toJsonLines } from './input-reader.ts';
import { describeTable, findUnusedColumns } from './summary.ts';
import { printLine } from './terminal.ts';

interface GroupingResult {
  name: string;
  documentCount: number;
  groupCount: number;
  changed: number;
  removed: number;
}

interface GroupingImport {
  corpus: string;
  documentCount: number;
  plan: GroupingPlan;
  reader: InputReader;
  /** Returns additional fields for a grouping in the request's header line. */
  getHeaderFields?: (name: string) => object;
  /** Called once for each batch of rows. */
  onBatch?: (batch: AssignmentRecord[]) => void;
  dryRun: boolean | undefined;
}

/** Uploads the groupings of a table and prints its summary. In a dry run, the server computes the result but stores nothing. */
export async function importGroupings(client: Client, job: GroupingImport): Promise<GroupingResult[]> {
  const { table, kind, keyColumn, groupings } = job.plan;
  const results = await job.reader.runPhase(job.dryRun ? 'Checking' : 'Importing', () => uploadGroupings(client, job));
  const columns = groupings.flatMap((grouping) => grouping.columns);
  printLine(
    describeTable(table, {
      key: keyColumn ? [keyColumn] : 'none, so rows are in corpus order',
      [kind === 'run' ? 'runs' : 'labels']: columns,
      omitted: findUnusedColumns(table, [keyColumn, ...columns]),
    }),
  );
  if (job.dryRun) printLine('Dry run: stored nothing. The import would have this result:');
  return results;
}

async function uploadGroupings(client: Client, job: GroupingImport): Promise<GroupingResult[]> {
  const { table, kind, keyColumn, groupings } = job.plan;
  async function* generateBody(): AsyncGenerator<string> {
    yield toJsonLines([{ groupings: groupings.map(({ name }) => ({ ...job.getHeaderFields?.(name), kind, name })) }]);
    for await (const batch of readValidatedAssignments(job)) yield toJsonLines(batch);
  }
  try {
    const path = getCorpusPath(job.corpus, 'groupings') + (job.dryRun ? '?dryRun=true' : '');
    return (await client.upload<{ groupings: GroupingResult[] }>('POST', path, generateBody())).groupings;
  } catch (error) {
    if (error instanceof UserError && error.code === 'NOT_FOUND' && keyColumn && keyColumn === findIndexColumn(table)) {
      error.message += ' The index column was used as the key; if the rows are in corpus order, pass --no-key.';
    }
    throw await locateServerError(error, [table], 1);
  }
}

/** Without keys, the row count must equal the document count. Excess rows are counted for the error, but not sent. */
async function* readValidatedAssignments(job: GroupingImport): AsyncGenerator<AssignmentRecord[]> {
  const { corpus, documentCount, plan, onBatch } = job;
  let rowCount = 0;
  for await (const batch of readAssignments(plan)) {
    rowCount += batch.length;
    onBatch?.(batch);
    if (plan.keyColumn || rowCount <= documentCount) yield batch;
  }
  if (plan.keyColumn || rowCount === documentCount) return;
  const hasHeader = plan.table.columns.some(({ isNamed }) => isNamed);
  const isOffByHeader = !plan.table.isTyped && rowCount === documentCount + (hasHeader ? -1 : 1);
  const advice = hasHeader
    ? ' If its first row is data, pass --no-header.'
    : ' If its first row is a header, pass --header.';
  throw createBadInputError(
    `${plan.table.name} has ${formatCount(rowCount, 'row')} and no keys, but ${quoteText(corpus)} has ` +
      `${formatCount(documentCount, 'document')}.${isOffByHeader ? advice : ''}`,
  );
}

// The upload step shared by `import-runs` and `import-labels`.
import { UserError } from '../common/errors.ts';
import { encodeGroupColumn } from '../common/group-columns.ts';
import type { AssignmentRecord, GroupingPlan } from '../files/groupings.ts';
import { checkRowIdentity, readCountedAssignments } from '../files/identity.ts';
import { type Client, getCorpusPath } from './client.ts';
import { type InputReader, locateServerError, toJsonLines } from './input-reader.ts';
import { createStoredCorpus } from './stored-corpus.ts';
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

const ROWS_PER_LINE = 1024;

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
  const { table, kind, keyColumn, index, groupings } = job.plan;
  const corpus = createStoredCorpus(client, job.corpus, job.documentCount);
  await checkRowIdentity(job.plan, corpus);
  async function* generateBody(): AsyncGenerator<string> {
    yield toJsonLines([{ groupings: groupings.map(({ name }) => ({ ...job.getHeaderFields?.(name), kind, name })) }]);
    for await (const batch of readCountedAssignments(job.plan, corpus)) {
      job.onBatch?.(batch);
      for (let start = 0; start < batch.length; start += ROWS_PER_LINE) {
        yield toColumnLine(batch.slice(start, start + ROWS_PER_LINE));
      }
    }
  }
  try {
    const path = getCorpusPath(job.corpus, 'groupings') + (job.dryRun ? '?dryRun=true' : '');
    return (await client.upload<{ groupings: GroupingResult[] }>('POST', path, generateBody())).groupings;
  } catch (error) {
    if (error instanceof UserError && error.code === 'NOT_FOUND' && keyColumn && index) {
      error.message += ' The index column was used as the key; if the rows are in corpus order, pass --no-key.';
    }
    throw await locateServerError(error, [table], 1);
  }
}

function toColumnLine(rows: readonly AssignmentRecord[]): string {
  const keys = rows[0].key === undefined ? undefined : rows.map(({ key }) => key);
  const columns = rows[0].groups.map((_, index) => encodeGroupColumn(rows.length, (row) => rows[row].groups[index]));
  return toJsonLines([{ keys, columns }]);
}

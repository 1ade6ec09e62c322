// The upload step shared by `import-runs` and `import-labels`.
import { UserError } from '../common/errors.ts';
import { encodeGroupColumn } from '../common/group-columns.ts';
import type { AssignmentRecord, GroupingPlan } from '../files/groupings.ts';
import { checkRowIdentity, readCountedAssignments } from '../files/identity.ts';
import { createKeyReader } from '../files/keys.ts';
import { readRevisionId } from '../files/revision-column.ts';
import { type Client, getCorpusPath } from './client.ts';
import type { CorpusOutline } from './corpus.ts';
import {
  describeBase,
  describeUnknownRows,
  type EditFlags,
  type EditResult,
  formatEditQuery,
  locateConflicts,
} from './edits.ts';
import { type InputReader, locateServerError, toJsonLines } from './input-reader.ts';
import { createStoredCorpus } from './stored-corpus.ts';
import { describeTable, findUnusedColumns } from './summary.ts';
import { printLine } from './terminal.ts';

export interface GroupingResult extends EditResult {
  name: string;
  documentCount: number;
  groupCount: number;
  /** What a replaced run had, and the new one lacks. */
  droppedTitles?: { group: string; title: string }[];
  droppedParams?: string[];
}

interface GroupingResponse {
  base?: string;
  groupings: GroupingResult[];
}

interface GroupingImport {
  corpus: CorpusOutline;
  plan: GroupingPlan;
  reader: InputReader;
  /** Returns additional fields for a grouping in the request's header line. */
  getHeaderFields?: (name: string) => object;
  /** Called once for each batch of rows. */
  onBatch?: (batch: AssignmentRecord[]) => void;
  flags: EditFlags;
}

const ROWS_PER_LINE = 1024;

/** Uploads the groupings of a table and prints its summary. In a dry run, the server computes the result but stores nothing. */
export async function importGroupings(client: Client, job: GroupingImport): Promise<GroupingResult[]> {
  const { table, kind, keyColumn, groupings } = job.plan;
  const { dryRun } = job.flags;
  const response = await job.reader.runPhase(dryRun ? 'Checking' : 'Importing', () => uploadGroupings(client, job));
  const columns = groupings.flatMap((grouping) => grouping.columns);
  printLine(
    describeTable(table, {
      key: keyColumn ? [keyColumn] : 'none, so rows are in corpus order',
      [kind === 'run' ? 'runs' : 'labels']: columns,
      omitted: findUnusedColumns(table, [keyColumn, ...columns]),
    }),
  );
  describeBase(response.base).forEach(printLine);
  if (dryRun) printLine('Dry run: stored nothing. The import would have this result:');
  return response.groupings;
}

async function uploadGroupings(client: Client, job: GroupingImport): Promise<GroupingResponse> {
  const { table, kind, keyColumn, index, groupings, editedNames } = job.plan;
  const { dryRun, force, maxChanges } = job.flags;
  const base = groupings.some(({ name }) => editedNames.includes(name)) ? await readRevisionId(table) : undefined;
  const corpus = createStoredCorpus(client, job.corpus.name, job.corpus);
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
    const path = getCorpusPath(corpus.name, 'groupings') + formatEditQuery({ base, dryRun, force, maxChanges });
    return await client.upload('POST', path, generateBody());
  } catch (error) {
    const readKey = keyColumn ? createKeyReader(table, keyColumn) : () => undefined;
    // Of the errors with this code, only that for unknown keys has a line.
    if (error instanceof UserError && error.code === 'NOT_FOUND' && error.line !== undefined && keyColumn) {
      if (index)
        error.message += ' The index column was used as the key; if the rows are in corpus order, pass --no-key.';
      else if (base) error.message += await describeUnknownRows(table, corpus, readKey);
    }
    throw await locateServerError(await locateConflicts(error, table, readKey), [table], 1);
  }
}

function toColumnLine(rows: readonly AssignmentRecord[]): string {
  const keys = rows[0].key === undefined ? undefined : rows.map(({ key }) => key);
  const columns = rows[0].groups.map((_, index) => encodeGroupColumn(rows.length, (row) => rows[row].groups[index]));
  return toJsonLines([{ keys, columns }]);
}

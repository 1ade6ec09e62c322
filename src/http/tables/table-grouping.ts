// Stores a run or labels from the columns `key`, if there is one, and `value`, as `import-runs` and `import-labels` do.
import type { IncomingMessage } from 'node:http';
import { z } from 'zod';
import { createBadInputError } from '../../common/errors.ts';
import { type GroupingPlan, planLabels, planRuns, readAssignments } from '../../files/groupings.ts';
import type { KeyOption } from '../../files/keys.ts';
import type { Table } from '../../files/table.ts';
import { loadGroupIndex } from '../../services/groupings/group-index.ts';
import { requireGrouping } from '../../services/groupings/grouping-lookup.ts';
import type { CorpusView } from '../../services/runtime/corpus-view.ts';
import type { RequestContext } from '../../services/runtime/request-context.ts';
import type { AssignmentChunk } from '../../services/writes/assign-groups.ts';
import { writeGroupings } from '../../services/writes/grouping-mutations.ts';
import { groupingsLineSchema } from '../ndjson-schemas.ts';
import { TableBody, tableFields } from './table-body.ts';

const headerSchema = z.strictObject({
  ...tableFields,
  grouping: groupingsLineSchema.shape.groupings.element,
  hasKeys: z.boolean(),
  baseRevision: z.int().optional(),
});

type Header = z.output<typeof headerSchema>;

export async function postGroupingTable(
  context: RequestContext,
  name: string,
  request: IncomingMessage,
): Promise<object> {
  await using body = await TableBody.receive(context, request);
  const header = await body.readHeader(headerSchema);
  const { grouping, hasKeys } = header;
  return await body.useTable(grouping.kind === 'run' ? 'clusters' : 'labels', header, async (table) => {
    const view = await context.requireCorpus(name);
    const chunks = table
      ? readAssignmentChunks(await planTable(table, header, view))
      : [{ rowCount: 0, keys: hasKeys ? [] : null, getGroups: () => null }];
    const { summaries } = await writeGroupings(context, name, [grouping], chunks, { base: header.baseRevision });
    return { groupings: summaries };
  });
}

async function planTable(table: Table, header: Header, view: CorpusView): Promise<GroupingPlan> {
  const { grouping, hasKeys, oneHot, labelSeparator } = header;
  const key: KeyOption = hasKeys && 'key';
  if (grouping.kind === 'run') {
    const plan = await planRuns(table, { key, run: ['value'], name: grouping.name }, [grouping.name]);
    const [{ fractionSample }] = plan.groupings[0].columns;
    if (fractionSample === undefined) return plan;
    throw createBadInputError(`Expected a cluster to be a string or an integer, but got ${fractionSample}.`);
  }
  const schemeNames = view.snapshot.groupings.filter(({ run }) => !run).map(({ name }) => name);
  const options = oneHot ? { key, oneHot, label: [] } : { key, labelSeparator, label: ['value'], name: grouping.name };
  return planLabels(table, options, schemeNames, async (scheme) => {
    const groups = await loadGroupIndex(view, requireGrouping(view.snapshot, scheme));
    return Array.from({ length: groups.count }, (_, index) => groups.at(index).name);
  });
}

async function* readAssignmentChunks(plan: GroupingPlan): AsyncGenerator<AssignmentChunk> {
  let line = 1;
  for await (const rows of readAssignments(plan)) {
    yield {
      rowCount: rows.length,
      keys: plan.keyColumn && rows.map(({ key }) => key!),
      getGroups: (row) => rows[row].groups[0],
      lines: rows.map(() => ++line),
    };
  }
}

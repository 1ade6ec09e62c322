// The lines after the header of the groupings route: each has one document, or the columns of many.
import { z } from 'zod';
import { attachLineNumber, createBadInputError } from '../common/errors.ts';
import { decodeGroupIndexes } from '../common/group-columns.ts';
import type { AssignmentChunk } from '../services/writes/assign-groups.ts';
import type { GroupNames } from '../services/writes/grouping-change-set.ts';
import { hasField, type Line } from './body.ts';
import { createGroupsSchema, isGroupEntry, nameSchema, parseLine, type GroupingKinds } from './ndjson-schemas.ts';

type ChunkReader = (lines: readonly Line[]) => Iterable<AssignmentChunk>;

/** The first line determines the form of all. */
export async function* readAssignmentChunks(
  body: AsyncIterable<Line[]>,
  groupings: GroupingKinds,
): AsyncGenerator<AssignmentChunk> {
  let readChunks: ChunkReader | undefined;
  let isKeyed: boolean | undefined;
  for await (const lines of body) {
    if (lines.length === 0) continue;
    readChunks ??= hasField(lines[0], 'columns') ? createColumnReader(groupings) : createRowReader(groupings);
    for (const chunk of readChunks(lines)) {
      if ((isKeyed ??= Boolean(chunk.keys)) !== Boolean(chunk.keys)) throw createMixedKeysError(chunk.lines![0]);
      yield chunk;
    }
  }
}

function createRowReader(groupings: GroupingKinds): ChunkReader {
  const schema = z.strictObject({ key: nameSchema.nullish(), groups: createGroupsSchema(groupings) });
  return function* (lines) {
    const rows = lines.map((line) => parseLine(schema, line));
    const isKeyed = rows[0].key != null;
    const inconsistentRow = rows.findIndex(({ key }) => (key != null) !== isKeyed);
    if (inconsistentRow >= 0) throw createMixedKeysError(lines[inconsistentRow].line);
    yield {
      rowCount: rows.length,
      keys: isKeyed ? rows.map(({ key }) => key!) : null,
      getGroups: (row, groupingIndex) => rows[row].groups[groupingIndex],
      lines: lines.map(({ line }) => line),
    };
  };
}

/** An error about a row has the number of the line that the row would have had to itself. */
function createColumnReader(groupings: GroupingKinds): ChunkReader {
  const columnSchema = z.strictObject({ values: z.custom<GroupNames[]>(Array.isArray), indexes: z.string() });
  const schema = z.strictObject({
    keys: z.array(nameSchema).nullish(),
    columns: z.array(columnSchema).length(groupings.length),
  });
  let nextLine: number | undefined;
  return function* (lines) {
    for (const { value, line: lineNumber, byteLength } of lines) {
      const line = (nextLine ??= lineNumber);
      const { keys, columns } = parseLine(schema, { value, line, byteLength });
      let rowCount = keys?.length;
      const indexes = columns.map((column, index) => {
        const decoded = decodeGroupIndexes(column);
        const hasValidValues = column.values.every((entry) => isGroupEntry(entry, groupings[index].kind));
        if (hasValidValues && decoded && decoded.length === (rowCount ??= decoded.length)) return decoded;
        const problem = hasValidValues
          ? '"indexes" to be the Base64 of one index into "values" for each row'
          : '"values" to have only names, null and, for a label scheme, lists of names';
        throw attachLineNumber(createBadInputError(`In columns.${index}: Expected ${problem}.`), line);
      });
      nextLine += rowCount!;
      yield {
        rowCount: rowCount!,
        keys,
        getGroups: (row, groupingIndex) => columns[groupingIndex].values[indexes[groupingIndex][row]],
        lines: new Int32Array(rowCount!).map((_, row) => line + row),
      };
    }
  };
}

function createMixedKeysError(line: number): unknown {
  return attachLineNumber(createBadInputError('Expected a "key" on every line or on none.'), line);
}

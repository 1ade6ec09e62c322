// The file that `import-runs --about` names.
import { text } from 'node:stream/consumers';
import { z } from 'zod';
import { createBadInputError, formatQuotedList, quoteText } from '../common/errors.ts';
import { describeValue } from './cells.ts';
import { runDecoder } from './file-error.ts';
import type { GroupingPlan } from './groupings.ts';
import type { Input } from './input.ts';
import { parsePythonJson } from './python-json.ts';
import { isObject } from './table.ts';
import { readText } from './text.ts';

const runDetailsSchema = z.strictObject({
  algorithm: z.string().nullish(),
  params: z.custom(isObject, 'Expected an object').nullish(),
  // Null, which Python's NaN is read as, means that the metric could not be computed.
  metrics: z
    .record(z.string(), z.number('Expected a finite number').nullable())
    .transform((metrics) => Object.fromEntries(Object.entries(metrics).filter(([, value]) => value !== null)))
    .nullish(),
  tags: z.array(z.string()).nullish(),
  notes: z.string().nullish(),
});
const FIELD_NAMES = Object.keys(runDetailsSchema.shape).join(', ');

/** Reads and validates a JSON object from run name to run details. */
export async function readRunDetails(input: Input, { table, groupings }: GroupingPlan): Promise<Map<string, object>> {
  const json = await text(readText(input, { limits: table.options.limits }));
  const detailsByRun = await runDecoder(`${input.name} is not valid JSON`, () => parsePythonJson(json));
  if (!isObject(detailsByRun)) {
    throw createBadInputError(
      `Expected ${input.name} to contain an object from run name to {${FIELD_NAMES}}, but found ${describeValue(detailsByRun)}.`,
    );
  }

  const runNames = groupings.map(({ name }) => name);
  const knownNames = new Set([...runNames, ...table.columns.map(({ name }) => name)]);
  const unknownRunNames = Object.keys(detailsByRun).filter((name) => !knownNames.has(name));
  if (unknownRunNames.length > 0) {
    throw createBadInputError(
      `${input.name} describes ${formatQuotedList(unknownRunNames)}, but the runs in ${table.name} are ${formatQuotedList(runNames)}.`,
    );
  }
  return new Map(
    Object.entries(detailsByRun).map(([name, details]) => {
      const { data, error } = runDetailsSchema.safeParse(details);
      if (data) return [name, data];
      const [{ path, message }] = error.issues;
      const location = [quoteText(name), ...path].join('.');
      throw createBadInputError(`${input.name}, ${location}: ${message}. The fields of a run are ${FIELD_NAMES}.`);
    }),
  );
}

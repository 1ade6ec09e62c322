// Validates the lines of the streamed request bodies.
import { z } from 'zod';
import { attachLineNumber, createBadInputError } from '../common/errors.ts';
import { EXPORT_FORMAT, type ExportedDocument } from '../services/corpus-export.ts';
import { CALENDAR_INTERVALS } from '../services/writes/derived-labels.ts';
import type { LabelledDocument } from '../services/writes/document-mutations.ts';
import type { GroupNames } from '../services/writes/grouping-change-set.ts';
import { RUN_MODES } from '../services/writes/grouping-mutations.ts';
import type { Line } from './body.ts';

export type GroupingKinds = readonly { readonly kind: 'run' | 'labels' }[];

export const nameSchema = z.custom<string | number>(isName, 'Expected a string or an integer').transform(String);
const timeSchema = z.iso.datetime().transform((text) => new Date(text));
const setupFields = { description: z.string().nullish(), analyzer: z.looseObject({}).nullish() };

const labelListSchema = z.array(z.strictObject({ scheme: z.string().nullish(), names: z.array(nameSchema) }));
// Not a `z.record`, which would drop a scheme named `__proto__`.
const labelObjectSchema = z
  .custom<Record<string, GroupNames>>(
    (value) => typeof value === 'object' && value && !Array.isArray(value) && Object.values(value).every(isGroupNames),
  )
  .transform((labels) => Object.entries(labels).map(([scheme, names]) => ({ scheme, names: toNameList(names) })));

export const setupLineSchema = z.strictObject({ corpus: z.strictObject(setupFields) });

export const documentLineSchema = z
  .strictObject({
    key: nameSchema.nullish(),
    id: nameSchema.nullish(),
    text: z.string(),
    labels: z
      .union([labelObjectSchema, labelListSchema], 'Expected [{scheme, names}] or an object from scheme to names')
      .nullish(),
    metadata: z.unknown().optional(),
  })
  .refine(({ key, id }) => key == null || id == null, 'Expected "key" or "id", but not both')
  .transform(({ key, id, text, labels, metadata }): LabelledDocument => ({ key: key ?? id, text, labels, metadata }));

const schemeSchema = z.strictObject({ kind: z.literal('labels'), name: z.string() });
const runAttributeFields = {
  noise: nameSchema.nullish(),
  algorithm: z.string().nullish(),
  params: z.unknown().optional(),
  metrics: z.unknown().optional(),
  tags: z.array(z.string()).nullish(),
  notes: z.string().nullish(),
};
const runSchema = z.strictObject({ kind: z.literal('run'), name: z.string(), ...runAttributeFields });

const uploadedRunSchema = runSchema
  .extend({ mode: z.enum(RUN_MODES).nullish() })
  .refine(
    (run) => run.mode !== 'append' || Object.keys(runAttributeFields).every((field) => !(field in run)),
    `Expected none of ${Object.keys(runAttributeFields).join(', ')} with the mode "append", which keeps those of the run`,
  );

export const groupingsLineSchema = z.strictObject({
  groupings: z.array(z.discriminatedUnion('kind', [schemeSchema, uploadedRunSchema])).min(1),
});

export const titleLineSchema = z.strictObject({ group: nameSchema, title: z.string().nullable() });

const exportedGroupingFields = { createdAt: timeSchema, titles: z.array(z.tuple([z.string(), z.string()])) };
const sourceSchema = z
  .strictObject({
    field: z.string(),
    interval: z.enum(CALENDAR_INTERVALS).nullish(),
    width: z.number().nullish(),
    timeZone: z.string().nullish(),
  })
  // Exports of version 0.2.0 omit `timeZone`, and their dates are bucketed in UTC.
  .transform((source) => ({ timeZone: source.interval ? 'UTC' : null, ...source }));

export const exportHeaderSchema = z.object({
  format: z.literal(EXPORT_FORMAT.format, 'Expected a Corpuscope export'),
  version: z.literal(EXPORT_FORMAT.version, `This release reads only version ${EXPORT_FORMAT.version}`),
  corpus: z.object({
    ...setupFields,
    name: z.string(),
    createdAt: timeSchema,
    defaultLabelScheme: z.string().nullable(),
    nextKey: z
      .int()
      .min(0)
      .max(2 ** 30),
    hasGeneratedKeys: z.boolean().optional(),
  }),
  groupings: z.array(
    z.discriminatedUnion('kind', [
      schemeSchema.extend({
        ...exportedGroupingFields,
        source: sourceSchema.nullish(),
        isFromRun: z.boolean().optional(),
      }),
      runSchema.extend({ ...exportedGroupingFields, isEdited: z.boolean().optional() }),
    ]),
  ),
});

export const exportTrailerSchema = z.strictObject({ documentCount: z.int() });

export function createExportedDocumentSchema(groupings: GroupingKinds): z.ZodType<ExportedDocument> {
  return z.object({
    key: z.string(),
    text: z.string(),
    metadata: z.unknown().optional(),
    groups: createGroupsSchema(groupings),
  });
}

export function parseLine<Schema extends z.ZodType>(schema: Schema, { value, line }: Line): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues;
  const location = path.length > 0 ? `In ${path.join('.').slice(0, 200)}: ` : '';
  throw attachLineNumber(createBadInputError(`${location}${message.slice(0, 300)}.`), line);
}

/** Checks the entries in one loop, which is many times faster than a schema for each entry. */
export function createGroupsSchema(groupings: GroupingKinds): z.ZodType<GroupNames[]> {
  const findInvalidIndex = (groups: unknown[]): number =>
    groups.findIndex((entry, index) => !isGroupEntry(entry, groupings[index].kind));
  const hasAllEntries = (value: unknown): value is unknown[] =>
    Array.isArray(value) && value.length === groupings.length;
  return z.custom<GroupNames[]>((value) => hasAllEntries(value) && findInvalidIndex(value) < 0, {
    error: ({ input }) => {
      if (!hasAllEntries(input)) return `Expected a list with one entry for each of the ${groupings.length} groupings`;
      const index = findInvalidIndex(input);
      const expected = groupings[index].kind === 'run' ? 'one cluster' : 'a label, a list of labels';
      return `Expected entry ${index} to be ${expected} or null, but got ${JSON.stringify(input[index])}`;
    },
  });
}

/** Whether `entry` is valid as the groups of one document in a grouping of `kind`. */
export function isGroupEntry(entry: unknown, kind: 'run' | 'labels'): boolean {
  return entry === null || isName(entry) || (kind === 'labels' && isGroupNames(entry));
}

function isName(value: unknown): boolean {
  return typeof value === 'string' || Number.isSafeInteger(value);
}

function isGroupNames(value: unknown): boolean {
  return value === null || isName(value) || (Array.isArray(value) && value.every(isName));
}

function toNameList(names: GroupNames): string[] {
  if (names === null) return [];
  return typeof names === 'object' ? names.map(String) : [String(names)];
}

// Lists the metadata fields of a corpus, and validates conditions on them.
import { createBadInputError, formatQuotedList, quoteText, UserError } from '../../common/errors.ts';
import { isIsoDateTime } from '../../common/iso-date-time.ts';
import type { GroupingRecord } from '../../store/catalog.ts';
import {
  countMetadataValues,
  findMetadataValue,
  type MetadataField,
  type MetadataTest,
  type MetadataValueKind,
} from '../../store/metadata.ts';
import { findGrouping, requireGrouping } from '../groupings/grouping-lookup.ts';
import { toStorableJson } from '../json.ts';
import { compareNames } from '../name-ordering.ts';
import { toStorable } from '../name-validation.ts';
import type { CorpusReader } from '../runtime/corpus-reader.ts';
import { defineDerivedValue, DOCUMENT_INPUTS } from '../runtime/derived-value.ts';

export interface MetadataCondition {
  readonly field: string;
  readonly oneOf?: readonly unknown[] | null;
  readonly atLeast?: unknown;
  readonly below?: unknown;
}

const MAX_LISTED_FIELDS = 20;
const KIND_DESCRIPTIONS = { number: 'a number', dateTime: 'an ISO 8601 date', string: 'a string' };

const metadataFields = defineDerivedValue<void, MetadataField[]>({
  name: 'metadata-fields',
  getKey: () => '',
  getInputs: () => DOCUMENT_INPUTS,
  getByteSize: (fields) => fields.reduce((bytes, { name }) => bytes + 100 + 2 * name.length, 0),
  compute: async ({ store }) => (await countMetadataValues(store)).sort((a, b) => compareNames(a.name, b.name)),
});

const valuePresence = defineDerivedValue<{ field: string; kind: MetadataValueKind }, boolean>({
  name: 'has-metadata-value',
  getKey: ({ field, kind }) => `${kind}/${field}`,
  getInputs: () => DOCUMENT_INPUTS,
  getByteSize: () => 0,
  compute: async ({ store }, { field, kind }) => (await findMetadataValue(store, field, kind)) !== undefined,
});

/** Returns the fields that have a value other than null in some document, sorted by name. */
export function listMetadataFields(reader: CorpusReader): Promise<MetadataField[]> {
  return metadataFields.get(reader);
}

/** Throws NOT_FOUND if no document has `field`. */
export async function requireMetadataField(reader: CorpusReader, field: string): Promise<void> {
  if (await valuePresence.get(reader, { field, kind: 'any' })) return;
  const names = (await listMetadataFields(reader)).map(({ name }) => name);
  const hint =
    names.length > 0 ? `The fields are ${formatQuotedList(names, MAX_LISTED_FIELDS)}.` : 'The corpus has no metadata.';
  throw new UserError('NOT_FOUND', `No document has the metadata field ${quoteText(field)}. ${hint}`);
}

/** Throws if the condition could match nothing because of a misspelled field or a bound of the wrong type. */
export async function resolveMetadataCondition(
  reader: CorpusReader,
  condition: MetadataCondition,
): Promise<MetadataTest> {
  const field = toStorable(condition.field);
  const test = {
    field,
    oneOf: condition.oneOf?.map((option) => toStorableJson(option)),
    atLeast: parseBound(field, 'atLeast', condition.atLeast),
    below: parseBound(field, 'below', condition.below),
  };
  await requireMetadataField(reader, field);
  for (const argumentName of ['atLeast', 'below'] as const) {
    const bound = test[argumentName];
    if (bound !== undefined) await checkBoundType(reader, field, argumentName, bound);
  }
  return test;
}

/** Like `requireGrouping`, but if `name` is a metadata field, the error says how to group by it. */
export async function resolveGroupingArgument(reader: CorpusReader, name: string): Promise<GroupingRecord> {
  if (
    findGrouping(reader.snapshot, name) ||
    !(await valuePresence.get(reader, { field: toStorable(name), kind: 'any' }))
  ) {
    return requireGrouping(reader.snapshot, name);
  }
  throw new UserError(
    'NOT_FOUND',
    `There is no label scheme or run named ${quoteText(name)}, but there is such a metadata field. To group by it, use \`deriveLabelScheme\`.`,
  );
}

function parseBound(field: string, argumentName: string, input: unknown): string | number | undefined {
  const bound = toStorableJson(input) ?? undefined;
  if (bound === undefined || typeof bound === 'string' || typeof bound === 'number') return bound;
  throw createBadInputError(
    `Expected \`${argumentName}\` on the metadata field ${quoteText(field)} to be a number or a string, but got ${quoteText(JSON.stringify(bound))}.`,
  );
}

async function checkBoundType(
  reader: CorpusReader,
  field: string,
  argumentName: string,
  bound: string | number,
): Promise<void> {
  const kind = typeof bound === 'number' ? 'number' : isIsoDateTime(bound) ? 'dateTime' : 'string';
  if (await valuePresence.get(reader, { field, kind })) return;
  const example = await findMetadataValue(reader.store, field, 'notNull');
  throw createBadInputError(
    `\`${argumentName}\` is ${KIND_DESCRIPTIONS[kind]}, ${typeof bound === 'number' ? bound : quoteText(bound)}, but no value of the metadata field ${quoteText(field)} is. ` +
      `One of its values is ${example ?? 'null'}.`,
  );
}

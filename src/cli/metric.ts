// Resolves `--metric`, and the flags that are arguments of a metric.
import { createBadInputError, quoteText } from '../common/errors.ts';
import type { Operation } from '../common/graphql-operation.ts';
import type { Client } from './client.ts';
import { FieldArgumentsDocument } from './generated/operations.ts';
import { toFlag } from './server-errors.ts';

/**
 * Returns the enum value and the field name of the metric called `name`, ignoring letter case, `_` and `-`.
 * The error for an unknown name lists the registry's fields, followed by `otherChoices`.
 */
export function findMetric<Metric extends string>(
  registry: Record<Metric, { readonly field: string }>,
  name: string,
  otherChoices: string[] = [],
): { metric: Metric; field: string } {
  const normalize = (text: string): string => text.replace(/[_-]/g, '').toLowerCase();
  const entries = (Object.keys(registry) as Metric[]).map((metric) => ({ metric, field: registry[metric].field }));
  const match = entries.find(({ metric, field }) => [metric, field].map(normalize).includes(normalize(name)));
  if (match) return match;
  const choices = [...entries.map(({ field }) => field), ...otherChoices];
  throw createBadInputError(`Expected --metric to be one of ${choices.join(', ')}, but got ${quoteText(name)}.`);
}

/**
 * Returns the selection of `field` of the GraphQL `type`, with those of `args` that are defined. Throws if the field
 * lacks one of them, because `orderBy` would silently ignore it.
 */
export async function buildFieldSelection(
  client: Client,
  type: string,
  field: string,
  args: Record<string, number | boolean | undefined>,
): Promise<string> {
  const definedArgs = Object.entries(args).filter(([, value]) => value !== undefined);
  if (definedArgs.length === 0) return field;
  const typeFields = (await client.graphql(FieldArgumentsDocument, { type })).type!.fields!;
  for (const [argument] of definedArgs) {
    const acceptingFields = typeFields
      .filter((typeField) => typeField.args.some(({ name }) => name === argument))
      .map(({ name }) => name);
    if (acceptingFields.includes(field)) continue;
    const applicability = acceptingFields.length > 0 ? `applies to ${acceptingFields.join(', ')}` : 'does not apply';
    throw createBadInputError(`${toFlag(argument)} ${applicability}, but --metric is ${field}.`);
  }
  return `${field}(${definedArgs.map(([argument, value]) => `${argument}: ${value}`).join(', ')})`;
}

/** Replaces the placeholder selection `score: FIELD` in `operation`, because variables cannot select a field. */
export function replaceScoreSelection<Data, Variables>(
  operation: Operation<Data, Variables>,
  selection: string,
): Operation<Data, Variables> {
  return operation.replace(/\bscore:\w+/, selection);
}

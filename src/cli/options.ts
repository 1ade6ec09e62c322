// Flags that several commands share, and the parsers of their values.
import { InvalidArgumentError, Option } from 'commander';
import { DEFAULT_DUPLICATE_THRESHOLD } from '../common/graphql-operation.ts';
import { parseJsonLosslessly } from '../common/lossless-json.ts';
import { isObject } from '../files/table.ts';

/** The `--where` flags of a command: at most one JSON filter, and any number of NAME=VALUE conditions. */
export interface WhereOption {
  filter?: object;
  conditions: { name: string; value: string }[];
}

const MAX_GRAPHQL_INT = 2 ** 31 - 1;
const WHERE_DESCRIPTION =
  'only documents with this label, cluster or metadata value, such as split=train (repeatable), ' +
  'or that match a DocumentFilter, such as {"containing":["war"]}';

export function collectRepeatedOption(value: string, previous: string[] = []): string[] {
  return [...previous, value];
}

export function parseIntegerOption(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= MAX_GRAPHQL_INT) return Number(text);
  throw new InvalidArgumentError(`Expected an integer from 0 to ${MAX_GRAPHQL_INT}.`);
}

export function parseNumberOption(text: string): number {
  if (text.trim() === '' || !Number.isFinite(Number(text))) throw new InvalidArgumentError('Expected a number.');
  return Number(text);
}

export function parseJsonObjectOption(text: string): object {
  let value: unknown;
  try {
    value = parseJsonLosslessly(text);
  } catch (error) {
    throw new InvalidArgumentError(`Expected a JSON object. ${(error as Error).message}`);
  }
  if (!isObject(value)) throw new InvalidArgumentError('Expected a JSON object.');
  return value;
}

function collectWhereOption(text: string, previous: WhereOption | undefined): WhereOption {
  const { filter, conditions = [] } = previous ?? {};
  if (text.trimStart().startsWith('{')) {
    if (filter) throw new InvalidArgumentError('Expected at most one JSON filter. Combine the two into one object.');
    return { filter: parseJsonObjectOption(text), conditions };
  }
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('Expected NAME=VALUE, such as split=train, or a DocumentFilter in JSON.');
  return { filter, conditions: [...conditions, { name, value }] };
}

/** The first of `formats` is the default. */
export function createFormatOption(formats: string[] = ['table', 'csv', 'json']): Option {
  return new Option('--format <format>', 'the output format').choices(formats).default(formats[0]);
}

export function createWhereOption(flags: string = '--where <filter>', description: string = WHERE_DESCRIPTION): Option {
  return new Option(flags, description).argParser(collectWhereOption);
}

export function createDeduplicateOption(): Option {
  const description = 'of each set that "duplicates" lists at this threshold, keep only the first document';
  return new Option('--deduplicate [threshold]', description)
    .preset(String(DEFAULT_DUPLICATE_THRESHOLD))
    .argParser(parseNumberOption);
}

export function createNoiseOption(): Option {
  const choices = ['as-cluster', 'as-singletons', 'exclude'];
  return createEnumOption('--noise <policy>', "how to score a run's noise", choices, 'as-cluster');
}

export function createMultiLabelOption(defaultChoice: 'refuse' | 'exclude'): Option {
  const description = 'how to handle documents with several labels';
  return createEnumOption('--multi-label <policy>', description, ['refuse', 'exclude'], defaultChoice);
}

/** Creates an option whose value is a GraphQL enum value: both `as-cluster` and `AS_CLUSTER` parse to AS_CLUSTER. */
export function createEnumOption(
  flags: string,
  description: string,
  choices: string[],
  defaultChoice?: string,
): Option {
  const toEnumValue = (choice: string): string => choice.toUpperCase().replaceAll('-', '_');
  const option = new Option(flags, description).choices(choices);
  if (defaultChoice) option.default(toEnumValue(defaultChoice), JSON.stringify(defaultChoice));
  const validateChoice = option.parseArg!;
  return option.argParser((text) => toEnumValue(validateChoice(text.toLowerCase().replaceAll('_', '-'), '')));
}

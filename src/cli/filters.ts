// Converts the flags that select documents and terms to the API's filters.
import { quoteText } from '../common/errors.ts';
import { appendItems, requireResult } from '../common/graphql-operation.ts';
import { isUnsafeNumber, stringifyJsonLosslessly } from '../common/lossless-json.ts';
import { countDocuments, selectUnassigned } from '../common/shared-queries.ts';
import { formatCount } from '../common/text-format.ts';
import type { Client } from './client.ts';
import {
  type CorpusOutline,
  createNotFoundError,
  printDefaultScheme,
  requireGrouping,
  resolveGroupName,
} from './corpus.ts';
import {
  type DocumentFilter,
  MetadataFieldsDocument,
  type TermFilter,
  type TermScopeFragment,
} from './generated/operations.ts';
import type { WhereOption } from './options.ts';
import { printToStderr } from './terminal.ts';

export interface SelectionOptions {
  where?: WhereOption;
  deduplicate?: number;
}

export interface TermFilterOptions {
  minDf?: number;
  excludeStopWords?: string[];
}

export function toTermFilter({ minDf, excludeStopWords }: TermFilterOptions): TermFilter {
  return { minDocumentFrequency: minDf, excludeStopWordLanguages: excludeStopWords };
}

/**
 * Combines `--deduplicate` and the `--where` flags, which errors call `flag`. In NAME=VALUE, NAME is a grouping if the corpus has one of that name, and otherwise
 * a metadata field. Values for the same name are alternatives; conditions on different names must all hold.
 */
export async function resolveWhere(
  client: Client,
  corpus: CorpusOutline,
  { where, deduplicate }: SelectionOptions,
  flag: string = '--where',
): Promise<DocumentFilter | undefined> {
  if (!where && deduplicate === undefined) return undefined;
  const filter: DocumentFilter = { ...where?.filter, ...(deduplicate !== undefined && { deduplicate }) };
  for (const [name, conditions] of Map.groupBy(where?.conditions ?? [], (condition) => condition.name)) {
    const values = conditions.map(({ value }) => value);
    if (corpus.groupings.some((grouping) => grouping.name === name)) {
      const groups = await Promise.all(values.map((value) => resolveGroupName(client, corpus.name, name, value)));
      filter.inGroups = appendItems(filter.inGroups, { grouping: name, groups });
    } else {
      await requireMetadataField(client, corpus, name, flag);
      filter.metadata = appendItems(filter.metadata, { field: name, oneOf: values.flatMap(listMetadataValues) });
    }
  }
  return filter;
}

/** Returns the flags that select documents, as they were given. */
export function formatSelection({ where, deduplicate }: SelectionOptions): string {
  const filters = where?.conditions.map(({ name, value }) => `${name}=${value}`) ?? [];
  if (where?.filter) filters.push(stringifyJsonLosslessly(where.filter));
  const flags = filters.map((filter) => `--where ${filter}`);
  return [...flags, ...(deduplicate === undefined ? [] : [`--deduplicate ${deduplicate}`])].join(' ');
}

async function requireMetadataField(client: Client, corpus: CorpusOutline, name: string, flag: string): Promise<void> {
  const data = await client.graphql(MetadataFieldsDocument, { corpus: corpus.name });
  const fields = requireResult(data.corpus).metadataFields;
  if (fields.some((field) => field.name === name)) return;
  throw createNotFoundError(`label scheme, run or metadata field for ${flag}`, name, [...fields, ...corpus.groupings]);
}

/** A flag has no type, so `text` matches the string and also the number or boolean that it spells. */
function listMetadataValues(text: string): unknown[] {
  if (text === 'true' || text === 'false') return [text, text === 'true'];
  const isNumber = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i.test(text) && Number.isFinite(Number(text));
  const wouldRound = /^-?\d+$/.test(text) && isUnsafeNumber(Number(text));
  return isNumber && !wouldRound ? [text, Number(text)] : [text];
}

/** Counts the documents that pass `where` and have no group in `grouping`. */
export async function countUnassignedDocuments(
  client: Client,
  corpus: CorpusOutline,
  grouping: string,
  where: DocumentFilter | undefined,
): Promise<number> {
  const { unassignedCount } = requireGrouping(corpus, grouping);
  if (unassignedCount === 0 || !where) return unassignedCount;
  return countDocuments(client, corpus.name, selectUnassigned(where, grouping));
}

/** Reports how many documents pass `where` but are excluded from a result because they have no group in `grouping`. */
export async function printExcludedCount(
  client: Client,
  corpus: CorpusOutline,
  grouping: string,
  where: DocumentFilter | undefined,
): Promise<void> {
  const excludedCount = await countUnassignedDocuments(client, corpus, grouping, where);
  if (excludedCount > 0) printToStderr(describeExcludedDocuments(excludedCount, grouping));
}

/** Reports the scheme that the server chose for a list of terms, and the documents that it excluded. */
export function printTermScope(
  corpus: CorpusOutline,
  { grouping, excludedCount }: TermScopeFragment,
  { by, ungrouped }: { by?: string; ungrouped?: boolean },
): void {
  if (grouping && by === undefined) printDefaultScheme(corpus, '--by');
  if (grouping && excludedCount > 0) {
    printToStderr(`${describeExcludedDocuments(excludedCount, grouping.name)} --ungrouped counts every document.`);
  }
  if (!grouping && !ungrouped && corpus.labelSchemes.some(({ isDefault }) => isDefault)) {
    printToStderr('The documents have fewer than two labels in the default scheme, so the terms are ungrouped.');
  }
}

function describeExcludedDocuments(count: number, grouping: string): string {
  return `The result excludes ${formatCount(count, 'document')} with no group in ${quoteText(grouping)}.`;
}

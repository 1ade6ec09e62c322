import { collectPages, requireResult } from '../../common/graphql-operation.ts';
import { countDuplicates } from '../../common/shared-queries.ts';
import { formatCount, formatInteger } from '../../common/text-format.ts';
import type { Client } from '../client.ts';
import { requireCorpus, requireGrouping } from '../corpus.ts';
import { resolveWhere, type SelectionOptions } from '../filters.ts';
import {
  type DuplicateDocumentFragment,
  type DuplicateSetPageFragment,
  DuplicateSetsDocument,
  type DuplicateSetsQueryVariables,
} from '../generated/operations.ts';
import { type Format, printRows, toGroupListCell } from '../output.ts';
import { DOCUMENT_PAGE_SIZE, toDocumentTextCell } from '../predictions.ts';
import { printSheet, type SheetSource } from '../sheet-revision.ts';
import { printToStderr } from '../terminal.ts';

interface DuplicatesOptions extends SelectionOptions {
  threshold: number;
  spanning?: string;
  first?: number;
  format: Format;
}

type DuplicateSet = DuplicateDocumentFragment[];
type GroupingColumn = [name: string, getGroupNames: (document: DuplicateDocumentFragment) => string[]];

const DEFAULT_TABLE_SETS = 20;
const MAX_LISTED_KEYS = 2;
const MAX_LISTED_GROUPS = 3;

/** The labels' column is named after their scheme, so that `import-labels` reads the edited CSV without flags. */
export async function printDuplicates(client: Client, corpusName: string, options: DuplicatesOptions): Promise<void> {
  const { threshold, spanning, format } = options;
  const { first = format === 'table' ? DEFAULT_TABLE_SETS : Infinity } = options;
  const corpus = await requireCorpus(client, corpusName);
  if (spanning !== undefined) requireGrouping(corpus, spanning);
  const scheme = corpus.labelSchemes.find(({ name, isDefault }) => isDefault && name !== spanning)?.name;
  const selection = { corpus: corpusName, threshold, spanning, where: await resolveWhere(client, corpus, options) };
  const details = { scheme, hasScheme: scheme !== undefined, hasSpanning: spanning !== undefined };
  const { setCount, documentCount } = await countDuplicates(client, selection);
  const sets = await listSets(client, { ...selection, ...details, isSnippet: format === 'table' }, first);

  printToStderr(`Found ${formatCount(setCount, 'set')} of duplicates, with ${formatCount(documentCount, 'document')}.`);
  if (sets.length < setCount)
    printToStderr(`Showing the largest ${formatInteger(sets.length)}; --first sets the limit.`);
  const columns: GroupingColumn[] = [];
  if (scheme !== undefined) columns.push([scheme, ({ labels }) => labels!.map(({ name }) => name)]);
  if (spanning !== undefined) columns.push([spanning, ({ spanned }) => spanned!.map(({ name }) => name)]);
  const source = { client, corpus, groupings: columns.map(([name]) => name) };
  await (format === 'table' ? printSets(sets, columns) : printDocuments(format, source, sets, columns));
}

/** Returns the first `maxCount` sets. Sizes descend, so the last set of a page bounds those of the next page. */
async function listSets(
  client: Client,
  variables: DuplicateSetsQueryVariables,
  maxCount: number,
): Promise<DuplicateSet[]> {
  const fetchPage = async (paging: Partial<DuplicateSetsQueryVariables>): Promise<DuplicateSetPageFragment> =>
    requireResult((await client.graphql(DuplicateSetsDocument, { ...variables, ...paging })).corpus?.duplicates);
  let documentCount = DOCUMENT_PAGE_SIZE;
  return collectPages(maxCount, DOCUMENT_PAGE_SIZE, async ({ first, after }) => {
    const setCount = Math.min(first, Math.floor(DOCUMENT_PAGE_SIZE / documentCount));
    const { nodes, pageInfo } = await fetchPage({ first: setCount, after, documentCount });
    documentCount = Math.min(DOCUMENT_PAGE_SIZE, nodes.at(-1)?.size ?? 1);
    const sets = await Array.fromAsync(nodes, ({ documents: firstPage }) =>
      // A set with a second page is the only set of its request.
      collectPages(Infinity, DOCUMENT_PAGE_SIZE, async ({ first: documentCount, after: afterDocument }) =>
        afterDocument === null
          ? firstPage
          : requireResult((await fetchPage({ first: 1, after, documentCount, afterDocument })).nodes[0]).documents,
      ),
    );
    return { nodes: sets, pageInfo };
  });
}

function printSets(sets: DuplicateSet[], columns: GroupingColumn[]): Promise<void> {
  const abridge = (items: string[], maxCount: number): string[] =>
    items.length > maxCount ? [...items.slice(0, maxCount), '…'] : items;
  const describeGroups = (names: string[]): string[] =>
    [...Map.groupBy(names, (name) => name)]
      .sort(([, left], [, right]) => right.length - left.length)
      .map(([name, occurrences]) => `${name} (${formatInteger(occurrences.length)})`);
  return printRows(
    'table',
    ['set', 'size', ...columns.map(([name]) => name), 'keys', 'text'],
    sets.map((documents, index) => [
      index + 1,
      documents.length,
      ...columns.map(([, getGroupNames]) =>
        abridge(describeGroups(documents.flatMap(getGroupNames)), MAX_LISTED_GROUPS),
      ),
      abridge(
        documents.map(({ key }) => key),
        MAX_LISTED_KEYS,
      ),
      toDocumentTextCell('table', documents[0]),
    ]),
  );
}

function printDocuments(
  format: Format,
  source: SheetSource,
  sets: DuplicateSet[],
  columns: GroupingColumn[],
): Promise<void> {
  return printSheet(
    format,
    source,
    ['key', ...columns.map(([name]) => name), 'duplicateSet', 'setSize', 'text'],
    sets.flatMap((documents, index) =>
      documents.map((document) => [
        document.key,
        ...columns.map(([, getGroupNames]) => toGroupListCell(format, getGroupNames(document))),
        index + 1,
        documents.length,
        toDocumentTextCell(format, document),
      ]),
    ),
  );
}

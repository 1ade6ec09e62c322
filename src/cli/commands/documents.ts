import { stringifyJsonLosslessly } from '../../common/lossless-json.ts';
import { formatNames, METADATA_HEADING, REVISION_HEADING } from '../../files/export-csv-format.ts';
import { formatCsvHeader, formatCsvRows } from '../../files/write-csv.ts';
import type { Client } from '../client.ts';
import { type CorpusOutline, requireCorpus, requireGrouping } from '../corpus.ts';
import { type ExportHeader, parseTrailer, readExportLines } from '../export-stream.ts';
import { resolveWhere, type SelectionOptions } from '../filters.ts';
import { printData } from '../terminal.ts';

interface DocumentsOptions extends SelectionOptions {
  run?: string;
  tokens?: boolean;
  labelSeparator?: string;
  format: 'csv' | 'jsonl';
}

interface ExportedDocument {
  key: string;
  text: string;
  metadata?: object | null;
  groups: (string | string[] | null)[];
  tokens?: string[];
}

interface GroupingColumn {
  name: string;
  /** The grouping's index in `ExportedDocument.groups`. */
  index: number;
  isMultiLabel: boolean;
}

interface Layout {
  schemes: GroupingColumn[];
  runs: GroupingColumn[];
  /** Returns the title of a document's cluster. Defined only with `--run`. */
  getClusterTitle: ((document: ExportedDocument) => string | null) | undefined;
}

interface Formatter {
  header: string;
  formatBatch: (documents: ExportedDocument[]) => string;
}

export async function printDocuments(client: Client, corpusName: string, options: DocumentsOptions): Promise<void> {
  const corpus = await requireCorpus(client, corpusName);
  if (options.run !== undefined) requireGrouping(corpus, options.run, 'ClusteringRun');
  const where = await resolveWhere(client, corpus, options);
  const query = {
    revisionId: 'true',
    ...(options.tokens && { tokens: 'true' }),
    ...(where && { where: stringifyJsonLosslessly(where) }),
  };

  async function* generateChunks(): AsyncGenerator<string> {
    let formatter: Formatter | undefined;
    for await (const lines of readExportLines(client, corpusName, query)) {
      if (!formatter) {
        const header: ExportHeader = JSON.parse(lines.shift()!);
        const layout = createLayout(header, corpus, options.run);
        formatter =
          options.format === 'csv'
            ? createCsvFormatter(layout, header.revisionId!, options)
            : createJsonLinesFormatter(layout);
        yield formatter.header;
      }
      const documentLines = lines.filter((line) => parseTrailer(line) === undefined);
      yield formatter.formatBatch(documentLines.map((line) => JSON.parse(line)));
    }
  }
  await printData(generateChunks());
}

/** The default scheme comes first, so that it is the default again after an import. */
function createLayout(header: ExportHeader, { labelSchemes }: CorpusOutline, runName: string | undefined): Layout {
  const columns = header.groupings.map((grouping, index) => ({
    ...grouping,
    index,
    isMultiLabel: labelSchemes.some(({ name, isMultiLabel }) => isMultiLabel && name === grouping.name),
  }));
  const getSortKey = ({ name }: GroupingColumn): number => (name === header.corpus.defaultLabelScheme ? 0 : 1);
  const schemes = columns.filter(({ kind }) => kind === 'labels').sort((a, b) => getSortKey(a) - getSortKey(b));
  const runs = columns.filter(({ kind }) => kind === 'run');
  const run = runs.find(({ name }) => name === runName);
  if (!run) return { schemes, runs, getClusterTitle: undefined };
  const titles = new Map<unknown, string>(run.titles);
  return { schemes, runs: [run], getClusterTitle: ({ groups }) => titles.get(groups[run.index]) ?? null };
}

function listGroupNames({ groups }: ExportedDocument, { index }: GroupingColumn): string[] {
  const names = groups[index] ?? [];
  return typeof names === 'string' ? [names] : names;
}

function createCsvFormatter(
  layout: Layout,
  revisionId: string,
  { tokens, labelSeparator }: DocumentsOptions,
): Formatter {
  const { schemes, runs, getClusterTitle } = layout;
  const formatGroups = (columns: GroupingColumn[], document: ExportedDocument): string[] =>
    columns.map((column) => formatNames(listGroupNames(document, column), labelSeparator));
  const toRow = (document: ExportedDocument): (string | null)[] => [
    document.key,
    document.text,
    ...formatGroups(schemes, document),
    document.metadata ? stringifyJsonLosslessly(document.metadata) : '',
    ...formatGroups(runs, document),
    ...(getClusterTitle ? [getClusterTitle(document)] : []),
    // A JSON list, because an n-gram contains spaces.
    ...(tokens ? [JSON.stringify(document.tokens)] : []),
    revisionId,
  ];
  return {
    header: formatCsvHeader([
      'key',
      'text',
      ...schemes.map(({ name }) => name),
      METADATA_HEADING,
      ...runs.map(({ name }) => name),
      ...(getClusterTitle ? ['clusterTitle'] : []),
      ...(tokens ? ['tokens'] : []),
      REVISION_HEADING,
    ]),
    formatBatch: (documents) => formatCsvRows(documents.map(toRow)),
  };
}

function createJsonLinesFormatter({ schemes, runs, getClusterTitle }: Layout): Formatter {
  const toGroupsByName = (columns: GroupingColumn[], document: ExportedDocument): object | undefined => {
    const entries = columns.map((column) => [
      column.name,
      column.isMultiLabel ? listGroupNames(document, column) : document.groups[column.index],
    ]);
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  };
  const formatLine = (document: ExportedDocument): string =>
    stringifyJsonLosslessly({
      key: document.key,
      text: document.text,
      labels: toGroupsByName(schemes, document),
      metadata: document.metadata ?? undefined,
      runs: toGroupsByName(runs, document),
      clusterTitle: getClusterTitle?.(document),
      tokens: document.tokens,
    });
  return { header: '', formatBatch: (documents) => documents.map((document) => `${formatLine(document)}\n`).join('') };
}

// Adds the rows of a table as documents, as `corpuscope import` does.
import type { IncomingMessage } from 'node:http';
import { z } from 'zod';
import { UserError } from '../../common/errors.ts';
import { type DocumentPlan, planDocuments, readDocuments } from '../../files/documents.ts';
import { findKeyColumn } from '../../files/keys.ts';
import { rejectAmbiguousDates, rejectKeylessAppend, type StoredCorpus } from '../../files/stored-corpus.ts';
import type { Table } from '../../files/table.ts';
import { getGeneratedKeyRanges } from '../../services/documents/key-scans.ts';
import type { CorpusView } from '../../services/runtime/corpus-view.ts';
import type { RequestContext } from '../../services/runtime/request-context.ts';
import { addDocuments, type LabelledDocument } from '../../services/writes/document-mutations.ts';
import { setupLineSchema } from '../ndjson-schemas.ts';
import { toStoredCorpus } from './stored-corpus.ts';
import { TableBody, tableFields } from './table-body.ts';

const headerSchema = setupLineSchema.extend({
  ...tableFields,
  text: z.array(z.string()).min(1).optional(),
  key: z.union([z.string(), z.literal(false)]).optional(),
  /** The column of a named pandas index. It is the key if no column has a default key name. */
  indexName: z.string().optional(),
  label: z.array(z.string()).optional(),
  missing: z.array(z.string()).optional(),
  dateOrder: z.enum(['dmy', 'mdy']).optional(),
  dateFormat: z.array(z.strictObject({ column: z.string(), format: z.string() })).optional(),
  onDuplicate: z.enum(['REFUSE', 'SKIP', 'REPLACE']).default('REFUSE'),
  append: z.boolean().optional(),
});

export async function postDocumentTable(
  context: RequestContext,
  name: string,
  request: IncomingMessage,
): Promise<object> {
  await using body = await TableBody.receive(context, request);
  const header = await body.readHeader(headerSchema);
  return await body.useTable('documents', header, async (table) => {
    const storedView = await context.findCorpus(name);
    const corpus = toStoredCorpus(name, storedView);
    const plan = table && (await planTable(table, header, storedView));
    if (plan && !header.append) rejectKeylessAppend([plan], corpus);
    // Every data frame's index starts again, so it does not identify stored documents.
    const policy = plan?.isIndexKey ? 'REFUSE' : header.onDuplicate;
    const documents = plan ? readNumberedDocuments(plan, corpus) : [];
    const { view, result } = await addDocuments(context, name, documents, policy, header.corpus).catch(
      (error: unknown) => Promise.reject(explainKeyConflict(error, plan)),
    );
    const { added, replaced, skipped } = result;
    const keyRanges = plan?.keyColumn ? null : await getGeneratedKeyRanges(view, added);
    return { added, replaced, skipped, documentCount: view.corpus.documentCount, keyRanges };
  });
}

async function planTable(
  table: Table,
  header: z.output<typeof headerSchema>,
  view: CorpusView | undefined,
): Promise<DocumentPlan> {
  const key = header.key ?? ((await findKeyColumn(table, undefined)) ? undefined : header.indexName);
  const [plan] = await planDocuments([table], { ...header, key });
  const schemeNames = new Set(view?.snapshot.groupings.filter(({ run }) => !run).map(({ name }) => name));
  // A column's name is put in lower case, unless a scheme has exactly that name.
  const getSchemes: DocumentPlan['getSchemes'] = () =>
    plan.getSchemes().map((source) => {
      const [{ name }] = source.columns;
      return schemeNames.has(name) && name.toLowerCase() === source.name ? { ...source, name } : source;
    });
  return { ...plan, getSchemes };
}

async function* readNumberedDocuments(plan: DocumentPlan, corpus: StoredCorpus): AsyncGenerator<LabelledDocument[]> {
  let line = 1;
  for await (const batch of readDocuments(plan))
    yield batch.map((document) => Object.assign(document, { line: ++line }));
  await rejectAmbiguousDates([plan], corpus);
}

function explainKeyConflict(error: unknown, plan: DocumentPlan | undefined): unknown {
  if (!(error instanceof UserError && error.code === 'CONFLICT' && error.line !== undefined)) return error;
  error.message = !plan?.isIndexKey
    ? `${error.message} The argument is --on-duplicate.`
    : "The frame has no key column, so its index gives the keys, but the corpus has a document with this row's already. " +
      'If these are new documents, pass frame.reset_index(drop=True) and --append. If the index does identify the ' +
      'stored documents, name it, as in frame.rename_axis("key").';
  return error;
}

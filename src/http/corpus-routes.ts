// The routes that stream JSON Lines, for bodies of any length.
import express, { type Request, type Response } from 'express';
import { once } from 'node:events';
import { attachLineNumber, createBadInputError, quoteText } from '../common/errors.ts';
import { parseExportedNumber, stringifyJsonLosslessly } from '../common/lossless-json.ts';
import type { Settings } from '../common/settings.ts';
import { createReadOnlyError } from '../graphql/apollo.ts';
import { parseFilter } from '../graphql/parse-filter.ts';
import { exportCorpus, type ExportedDocument } from '../services/corpus-export.ts';
import { resolveFilter } from '../services/documents/document-filter.ts';
import { scanDocumentKeys } from '../services/documents/key-scans.ts';
import type { RequestContext } from '../services/runtime/request-context.ts';
import type { Runtime } from '../services/runtime/runtime.ts';
import { restoreCorpus } from '../services/writes/corpus-restore.ts';
import { addDocuments, type LabelledDocument } from '../services/writes/document-mutations.ts';
import { writeGroupings } from '../services/writes/grouping-mutations.ts';
import { upgradeIndex } from '../services/writes/index-upgrade.ts';
import { setTitles, type TitleInput } from '../services/writes/title-mutations.ts';
import { authenticateRequest } from './access.ts';
import { readAssignmentChunks } from './assignment-lines.ts';
import { hasField, readJsonLines, type Line } from './body.ts';
import { describeBase, EDIT_PARAMETERS, parseEditOptions } from './edit-parameters.ts';
import {
  createExportedDocumentSchema,
  documentLineSchema,
  exportHeaderSchema,
  exportTrailerSchema,
  groupingsLineSchema,
  parseLine,
  setupLineSchema,
  titleLineSchema,
} from './ndjson-schemas.ts';
import { openRequestContext } from './open-request-context.ts';
import { parseBooleanParameter, readQueryParameters } from './query-parameters.ts';

type CorpusRequest = Request<{ name: string }>;
type LineBatches = AsyncGenerator<Line[]>;

const DUPLICATE_POLICIES = ['REFUSE', 'SKIP', 'REPLACE'] as const;
const RESPONSE_CHUNK_LENGTH = 2 ** 16;

export function createCorpusRoutes(runtime: Runtime, settings: Settings): express.Router {
  const createUploadHandler =
    (storeBody: (context: RequestContext, request: CorpusRequest, lines: LineBatches) => Promise<object>) =>
    async (request: CorpusRequest, response: Response): Promise<void> => {
      if (authenticateRequest(request, settings) !== 'write') throw createReadOnlyError();
      using context = openRequestContext(runtime, response);
      await using lines = readJsonLines(
        request,
        runtime.limits,
        request.method === 'PUT' ? parseExportedNumber : undefined,
      );
      response.json(await storeBody(context, request, lines));
    };
  const createDownloadHandler =
    (listRecords: (context: RequestContext, request: CorpusRequest) => Promise<AsyncIterable<object>>) =>
    async (request: CorpusRequest, response: Response): Promise<void> => {
      authenticateRequest(request, settings);
      using context = openRequestContext(runtime, response);
      await sendJsonLines(context, response, await listRecords(context, request));
    };

  return express
    .Router()
    .post('/corpora/:name/documents', createUploadHandler(postDocuments))
    .post('/corpora/:name/groupings', createUploadHandler(postGroupings))
    .post('/corpora/:name/titles', createUploadHandler(postTitles))
    .put('/corpora/:name', createUploadHandler(putCorpus))
    .get('/corpora/:name/export', createDownloadHandler(getExport))
    .get('/corpora/:name/keys', createDownloadHandler(getKeys));
}

async function postDocuments(context: RequestContext, request: CorpusRequest, lines: LineBatches): Promise<object> {
  const { onDuplicate = 'refuse' } = readQueryParameters(request, ['onDuplicate']);
  const policy = DUPLICATE_POLICIES.find((known) => known === onDuplicate.toUpperCase());
  if (!policy) {
    throw createBadInputError(`Expected onDuplicate to be refuse, skip or replace, but got ${quoteText(onDuplicate)}.`);
  }
  const { header, body } = await splitHeader(lines, (line) => hasField(line, 'corpus') && !hasField(line, 'text'));
  const setup = header ? parseLine(setupLineSchema, header).corpus : {};

  async function* parseDocuments(): AsyncGenerator<LabelledDocument[]> {
    for await (const batch of body) yield batch.map((line) => addSource(parseLine(documentLineSchema, line), line));
  }
  const { view, result } = await addDocuments(context, request.params.name, parseDocuments(), policy, setup);
  const { added, replaced, skipped } = result;
  return { added, replaced, skipped, documentCount: view.corpus.documentCount };
}

async function postGroupings(context: RequestContext, request: CorpusRequest, lines: LineBatches): Promise<object> {
  const options = parseEditOptions(context.limits, readQueryParameters(request, EDIT_PARAMETERS));
  const { header, body } = await splitHeader(lines);
  if (!header) throw createBadInputError('Expected a first line that lists the groupings, but the body is empty.');
  const { groupings } = parseLine(groupingsLineSchema, header);
  const chunks = readAssignmentChunks(body, groupings);
  const { summaries, baseRevision } = await writeGroupings(context, request.params.name, groupings, chunks, options);
  return { base: describeBase(options, baseRevision), groupings: summaries };
}

async function postTitles(context: RequestContext, request: CorpusRequest, lines: LineBatches): Promise<object> {
  const { grouping, ...parameters } = readQueryParameters(request, ['grouping', ...EDIT_PARAMETERS]);
  if (grouping === undefined) throw createBadInputError('Expected the query parameter grouping, but got none.');
  const options = parseEditOptions(context.limits, parameters);

  async function* parseTitles(): AsyncGenerator<TitleInput[]> {
    for await (const batch of lines) yield batch.map((line) => addSource(parseLine(titleLineSchema, line), line));
  }
  const { summary, baseRevision } = await setTitles(context, request.params.name, grouping, parseTitles(), options);
  return { base: describeBase(options, baseRevision), ...summary };
}

async function putCorpus(context: RequestContext, request: CorpusRequest, lines: LineBatches): Promise<object> {
  readQueryParameters(request, []);
  const { header, body } = await splitHeader(lines);
  if (!header) throw createBadInputError('Expected an export, but the body is empty.');
  const exportHeader = parseLine(exportHeaderSchema, header);
  const documentSchema = createExportedDocumentSchema(exportHeader.groupings);

  async function* parseDocuments(): AsyncGenerator<ExportedDocument[]> {
    let documentCount = 0;
    let expectedCount: number | undefined;
    for await (const batch of body) {
      const documents: ExportedDocument[] = [];
      for (const line of batch) {
        if (expectedCount !== undefined) {
          throw attachLineNumber(
            createBadInputError('Unexpected record after the `documentCount` trailer.'),
            line.line,
          );
        }
        if (hasField(line, 'documentCount')) expectedCount = parseLine(exportTrailerSchema, line).documentCount;
        else documents.push(addSource(parseLine(documentSchema, line), line));
      }
      documentCount += documents.length;
      yield documents;
    }
    if (expectedCount === undefined) {
      throw createBadInputError(
        `The export is truncated: it ends after ${documentCount} documents, without the \`documentCount\` trailer.`,
      );
    }
    if (expectedCount !== documentCount) {
      throw createBadInputError(
        `Expected ${expectedCount} documents, as the export's trailer states, but got ${documentCount}.`,
      );
    }
  }
  const { corpus, snapshot } = await restoreCorpus(context, request.params.name, exportHeader, parseDocuments());
  return { name: corpus.name, documentCount: corpus.documentCount, groupingCount: snapshot.groupings.length };
}

async function getExport(context: RequestContext, request: CorpusRequest): Promise<AsyncIterable<object>> {
  const parameters = readQueryParameters(request, ['where', 'tokens', 'revisionId']);
  const where = parseFilter(parameters.where);
  const includeTokens = parseBooleanParameter('tokens', parameters.tokens);
  const includeRevisionId = parseBooleanParameter('revisionId', parameters.revisionId);
  let view = await context.requireCorpus(request.params.name);
  // Only a filter reads the stored terms.
  if (where) view = (await upgradeIndex(context, view)) ?? (await context.requireCorpus(request.params.name));
  return exportCorpus(view, await resolveFilter(view, where), { includeTokens, includeRevisionId });
}

/** Each line is a list of `{key, text}` in corpus order, and the last is the trailer of an export. */
async function getKeys(context: RequestContext, request: CorpusRequest): Promise<AsyncIterable<object>> {
  const includeText = parseBooleanParameter('text', readQueryParameters(request, ['text']).text);
  const view = await context.requireCorpus(request.params.name);
  async function* generateRecords(): AsyncGenerator<object> {
    for await (const batch of scanDocumentKeys(view, includeText)) yield batch.map(({ key, text }) => ({ key, text }));
    yield { documentCount: view.corpus.documentCount };
  }
  return generateRecords();
}

async function sendJsonLines(
  context: RequestContext,
  response: Response,
  records: AsyncIterable<object>,
): Promise<void> {
  response.type('application/x-ndjson').setTimeout(context.limits.stalledMs);
  let chunk = '';
  for await (const record of records) {
    chunk += `${stringifyJsonLosslessly(record)}\n`;
    if (chunk.length < RESPONSE_CHUNK_LENGTH) continue;
    if (!response.write(chunk)) {
      await once(response, 'drain', { signal: context.signal }).catch(() => context.signal.throwIfAborted());
    }
    chunk = '';
  }
  response.end(chunk);
}

/** Returns the first line as `header`, if there is one and `isHeader` accepts it, and all other lines as `body`. */
async function splitHeader(
  lines: LineBatches,
  isHeader: (line: Line) => boolean = () => true,
): Promise<{ header: Line | undefined; body: LineBatches }> {
  let next = await lines.next();
  while (!next.done && next.value.length === 0) next = await lines.next();
  const firstBatch: Line[] = next.done ? [] : next.value;
  const header = firstBatch.length > 0 && isHeader(firstBatch[0]) ? firstBatch.shift() : undefined;
  async function* readBody(): LineBatches {
    yield firstBatch;
    yield* lines;
  }
  return { header, body: readBody() };
}

function addSource<Document extends object>(document: Document, { line, byteLength }: Line): Document {
  return Object.assign(document, { line, byteLength });
}
